// Quantizes two 16-bit or float images of equal size and format to 8-bit images for the metrics.
// A step is one unit of the images' own precision: 1/65535 of full scale, or about 1/1024 of a stop for floats.
// docs/testing.md explains the rules.
#pragma once

#include "image/image.h"

struct quantized_pair {
    struct image levels[2];        // both images over their full range; logarithmic for floats
    struct image step_differences; // STEP_DIFFERENCE_BIAS plus the clamped difference in steps
    size_t changed_pixel_count;    // at full precision
    struct rf_image_rect bounds;   // of the changed pixels
    size_t nonfinite_count;        // samples that are NaN, or infinite in only one image
    struct rf_image_rect first_nonfinite;
};

constexpr int STEP_DIFFERENCE_BIAS = 128;

// Differences are counted in units of 1 << step_shift steps.
void rf_quantized_pair_init(struct quantized_pair *pair, const struct image *expected, const struct image *actual,
                            int step_shift);
void rf_quantized_pair_finish(struct quantized_pair *pair);
