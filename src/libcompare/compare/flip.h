// The FLIP perceptual error at 67.0206 pixels per degree, after Andersson et al.: "FLIP: A Difference Evaluator for
// Alternating Images" (2020), and for floats "Visualizing Errors in Rendered High Dynamic Range Images" (2021).
#pragma once

#include "image/image.h"

// The images have equal size and format; alpha is ignored. Unless `heatmap` is nullptr, it receives the error of each
// pixel as 8-bit RGB, and the caller finishes it.
struct rf_flip_error rf_flip_compute_error(const struct image *expected, const struct image *actual,
                                           struct image *heatmap);
