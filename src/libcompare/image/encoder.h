// Image file encoders. Each function appends to `file`. Only PNG accepts 16-bit samples; exr.h encodes floats.
#pragma once

#include "image/image.h"

// Optimized for speed, for frames.
void rf_png_encode(const struct image *image, struct byte_buffer *file);
// Optimized for size, for files under version control.
void rf_png_encode_max_compression(const struct image *image, struct byte_buffer *file);
// `quality` is from 1 to 100.
void rf_jpeg_encode(const struct image *image, int quality, struct byte_buffer *file);
// Binary PPM, without alpha.
void rf_ppm_encode(const struct image *image, struct byte_buffer *file);
