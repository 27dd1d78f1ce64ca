// Decodes PNG files. Samples are returned as stored: gamma and color profiles are not applied. Palette and gray images
// become RGB, and any transparency becomes an alpha channel. All checksums are verified. On failure `image` is zeroed.
#pragma once

#include "image/image.h"

[[nodiscard]] bool rf_png_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
[[nodiscard]] bool rf_png_decode_file(const char *path, struct image *image, struct rf_error *error);
// The reference for rf_png_decode, without its fast path.
[[nodiscard]] bool rf_png_decode_with_libpng(const struct byte_buffer *file, struct image *image,
                                             struct rf_error *error);
