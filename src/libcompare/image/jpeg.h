// Decodes JPEG files to 8-bit RGB through libjpeg. The orientation and color profile are recorded, but not applied.
#pragma once

#include "image/image.h"

bool rf_jpeg_has_signature(const struct byte_buffer *file);
// `image` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_jpeg_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
// Also accepts a sequential file that has all its pixels but no end marker.
[[nodiscard]] bool rf_jpeg_decode_leniently(const struct byte_buffer *file, struct image *image,
                                            struct rf_error *error);
