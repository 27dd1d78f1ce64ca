// Loads image files as RGBA8 textures and as panoramas. A texture owns its new pixels. Float images are encoded as
// sRGB, unless the texture's is_linear is already set.
#pragma once

#include "image/image.h"
#include "scene/environment.h"
#include "scene/scene.h"

// Copies the rows of the 8-bit RGB or RGBA `image` to `destination` as RGBA, in reverse order if `flip` is set.
void rf_texture_copy_rows(uint8_t *destination, const struct image *image, bool flip);
// Both functions set the size and pixels of `texture`, with rows from bottom to top.
[[nodiscard]] bool rf_texture_decode(const struct byte_buffer *file, struct texture *texture, struct rf_error *error);
[[nodiscard]] bool rf_texture_load(struct scene *scene, const char *path, struct texture *texture,
                                   struct rf_error *error);
// Loads one face of a cube map. Face 0 must be loaded first, and sets the size. Rows run from top to bottom, as
// OpenGL's faces do, unless `flip` is set.
[[nodiscard]] bool rf_texture_load_cube_face(struct scene *scene, const char *path, int face, bool flip,
                                             struct texture *texture, struct rf_error *error);
// Loads an equirectangular image as finite, non-negative radiance, which the caller frees. Integer samples are decoded
// from sRGB, and alpha is ignored.
[[nodiscard]] bool rf_texture_load_panorama(struct scene *scene, const char *path, struct panorama *panorama,
                                            struct rf_error *error);
