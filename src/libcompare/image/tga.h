// Decodes Truevision TGA files, versions 1 and 2, to 8-bit images.
#pragma once

#include "image/image.h"

// The format has no signature. Returns true if the header's fields are consistent.
bool rf_tga_has_valid_header(const struct byte_buffer *file);
// `image` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_tga_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
