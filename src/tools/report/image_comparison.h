// Compares two decoded images under the rules that the flags set.
#pragma once

#include "compare/comparison.h"
#include "options/rule_flags.h"

// Calls rf_comparison_init_from_images, and names the mask file in an error about the mask. `rules` must be resolved.
[[nodiscard]] static inline bool rf_image_comparison_init(struct comparison *comparison, const struct image *expected,
                                                          const struct image *actual, const struct rule_settings *rules,
                                                          bool create_images, struct rf_error *error) {
    if (rf_comparison_init_from_images(comparison, expected, actual, &rules->options, create_images, error))
        return true;
    if (error->code == RF_ERROR_SIZE_MISMATCH)
        rf_error_add_context(error, "%s", rules->mask_path);
    return false;
}
