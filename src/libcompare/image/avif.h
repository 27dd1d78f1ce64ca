// Decodes AVIF files to upright RGB or RGBA with straight alpha, through libavif, which is loaded on first use. Files
// of 10 or 12 bits give 16-bit images.
#pragma once

#include "image/image.h"

// The name of the attribute of a file that is encoded with PQ or HLG.
constexpr char HDR_TRANSFER_ATTRIBUTE[] = "HDR transfer function";

bool rf_avif_has_signature(const struct byte_buffer *file);
// The first decodes only the first frame, and the second stacks all frames as layers. `image` must start zeroed, and
// the caller finishes it even on failure.
[[nodiscard]] bool rf_avif_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
[[nodiscard]] bool rf_avif_decode_frames(const struct byte_buffer *file, struct image *image, struct rf_error *error);
