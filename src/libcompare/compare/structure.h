// Distinguishes structural defects from the differences between rasterizers. Rasterizer differences are confined to
// high-contrast regions, are zero-mean over wide areas and along lines, and blur or sharpen edges without moving them.
// docs/testing.md explains the limits.
#pragma once

#include "image/image.h"

// What a codec can explain in some frames of a video. Only the lossy profile sets these.
struct codec_allowance {
    bool is_marginal;  // the limits are only just exceeded
    bool may_be_drift; // edges have moved, but by less than half a pixel
};

struct structural_defect {
    enum rf_diagnosis diagnosis;
    struct rf_image_rect bounds;
    struct codec_allowance allowance;
};

// The images are 8-bit with equal size and channel count, and `metrics` describes their difference.
// Returns RF_DIAGNOSIS_NONE as the diagnosis if there is no defect.
struct structural_defect rf_structure_find_defect(const struct image *expected, const struct image *actual,
                                                  const struct rf_metrics *metrics);
