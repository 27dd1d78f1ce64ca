// Decodes TIFF files to upright images at their stored precision, through libtiff, which is loaded on first use.
#pragma once

#include "image/image.h"

bool rf_tiff_has_signature(const struct byte_buffer *file);
// The first decodes only the first page, and the second stacks all pages as layers. On failure `image` is zeroed.
[[nodiscard]] bool rf_tiff_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
[[nodiscard]] bool rf_tiff_decode_pages(const struct byte_buffer *file, struct image *image, struct rf_error *error);
