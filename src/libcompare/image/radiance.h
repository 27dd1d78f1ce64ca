// Decodes Radiance HDR files to float RGB, with either run-length encoding and any scanline order. Needs the "C"
// locale.
#pragma once

#include "image/image.h"

// The name of the attribute of a file whose samples are CIE XYZ.
constexpr char RADIANCE_COLOR_MODEL_ATTRIBUTE[] = "color model";

bool rf_radiance_has_signature(const struct byte_buffer *file);
// `image` must start zeroed, and the caller finishes it even on failure.
[[nodiscard]] bool rf_radiance_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error);
