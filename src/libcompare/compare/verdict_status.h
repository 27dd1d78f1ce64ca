// Derives a verdict's status and reason from its metrics.
#pragma once

#include "compare/diagnosis.h"
#include "compare/layers.h"

// Returns false for exact options, which allow no difference.
bool rf_metrics_are_within_limits(const struct rf_metrics *metrics, const struct rf_compare_options *options);
// Completes a verdict that has its metrics, its ignored fraction, and any shift or structural diagnosis.
// `fingerprints` holds the expected and then the actual image's. `is_high_bit_depth` is true above 8 bits per sample.
void rf_verdict_decide_status(struct rf_verdict *verdict, const struct fingerprint fingerprints[2],
                              const struct rf_compare_options *options, bool is_high_bit_depth,
                              const struct layer_stack *stack);
// Sets `status`, `passed` and `reason`.
void rf_verdict_set_status(struct rf_verdict *verdict, enum rf_verdict_status status, const char *format, ...)
    PRINTF_LIKE(3);
// Fails the verdict because of the pixel at `position`. The reason is `description`, followed by that position.
void rf_verdict_fail_at_pixel(struct rf_verdict *verdict, enum rf_verdict_status status, const char *description,
                              struct rf_image_rect position, const struct layer_stack *stack);
// Appends a clause to `reason`.
void rf_verdict_append_reason(struct rf_verdict *verdict, const char *clause);
void rf_verdict_append_zero_alpha_reason(struct rf_verdict *verdict);
