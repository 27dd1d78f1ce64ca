// Encodes 8-bit PNG files through ISA-L: several times as fast as libpng, with slightly larger output.
#pragma once

#include "image/image.h"

// Appends to `file`.
void rf_png_encode_fast(const struct image *image, struct byte_buffer *file);
