// Decodes PGM and PPM files, ASCII or binary and with any maxval, and PFM files, to RGB. Needs the "C" locale.
#pragma once

#include "image/image.h"

bool rf_netpbm_has_signature(const struct byte_buffer *file);
// `image` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_netpbm_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
