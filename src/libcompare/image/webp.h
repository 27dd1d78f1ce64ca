// Decodes WebP files to 8-bit RGBA with straight alpha, through libwebpdemux, which is loaded on first use.
#pragma once

#include "image/image.h"

bool rf_webp_has_signature(const struct byte_buffer *file);
// The first decodes only the first frame, and the second stacks all frames as layers. On failure `image` is zeroed.
[[nodiscard]] bool rf_webp_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
[[nodiscard]] bool rf_webp_decode_frames(const struct byte_buffer *file, struct image *image, struct rf_error *error);
