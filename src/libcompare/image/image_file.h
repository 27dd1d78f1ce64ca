// Reads image files: compared images, textures and panoramas. The content identifies the format, except that a compared
// TGA file, which has no signature, is identified by its extension.
#pragma once

#include "image/image.h"

// The extensions of image files, including some unsupported formats. Terminated by nullptr.
extern const char *const rf_image_file_extensions[];

bool rf_image_file_has_image_extension(const char *path);
// Returns true for the extension of an image format that cannot be compared.
bool rf_image_file_has_unsupported_extension(const char *path);
// Returns true for the extension of a format with float samples.
bool rf_image_file_has_float_extension(const char *path);
// Both return the samples as stored but upright, with the metadata of image/metadata.h, and name `path` in errors. On
// failure `image` is zeroed.
[[nodiscard]] bool rf_image_file_decode(const struct byte_buffer *file, const char *path, struct image *image,
                                        struct rf_error *error);
[[nodiscard]] bool rf_image_file_read(const char *path, struct image *image, struct rf_error *error);
// Returns the first frame, page or layer, of at most MAX_IMAGE_DIMENSION pixels per side. Exif orientation is ignored,
// because texture coordinates refer to the stored pixels. On failure `image` is zeroed.
[[nodiscard]] bool rf_image_file_decode_texture(const struct byte_buffer *file, struct image *image,
                                                struct rf_error *error);
// Returns true for a PNG or EXR file whose software tag equals `program`.
bool rf_image_file_has_software_tag(const char *path, const char *program);
