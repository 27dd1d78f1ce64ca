// Compares two images in memory. The tools and the public entry points both call this module.
// <render-frames/compare.h> describes the views, the options and the verdict. All arguments must already be valid.
#pragma once

#include "compare/diagnosis.h"
#include "compare/layers.h"
#include "compare/structure.h"
#include "image/image_view.h"

// A zeroed comparison has a failing verdict without metrics.
struct comparison {
    struct rf_verdict verdict;
    struct comparison_notes notes;
    struct fingerprint fingerprints[2]; // of the expected and then the actual image, if `verdict.has_metrics`
    struct codec_allowance allowance;   // applies to RF_VERDICT_DEFECT
    // Owned. Empty unless `create_images` was set and the sizes are equal:
    struct image difference_map;   // on failure: one 8-bit channel, each pixel's largest difference in levels or steps
    struct image difference_image; // on failure: the expected image in light gray, with differences from yellow to red
    struct image heatmap;          // if the options request FLIP: its error as 8-bit RGB
};

// Returns true if it reached a verdict, whether or not that passes. Fails with RF_ERROR_SIZE_MISMATCH for a mask of
// another size and with RF_ERROR_EMPTY_INPUT if every pixel is excluded, and then leaves `comparison` zeroed.
// Copies an input only to convert or to mask it.
[[nodiscard]] bool rf_comparison_init(struct comparison *comparison, const struct rf_image_view *expected,
                                      const struct rf_image_view *actual, const struct rf_compare_options *options,
                                      bool create_images, struct rf_error *error);
// The same for decoded files. Also compares their metadata, and names layers in the reason.
[[nodiscard]] bool rf_comparison_init_from_images(struct comparison *comparison, const struct image *expected,
                                                  const struct image *actual, const struct rf_compare_options *options,
                                                  bool create_images, struct rf_error *error);
// Frees the three images.
void rf_comparison_finish(struct comparison *comparison);
