// Decodes Windows and OS/2 BMP files: indexed, run-length encoded, or with bit fields. Fields of more than 8 bits give
// a 16-bit image.
#pragma once

#include "image/image.h"

bool rf_bmp_has_signature(const struct byte_buffer *file);
// `image` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_bmp_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
