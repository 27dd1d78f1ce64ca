#include "compare/comparison.h"

#include "base/string_utils.h"
#include "compare/flip.h"
#include "compare/lossy.h"
#include "compare/metadata_comparison.h"
#include "compare/metrics.h"
#include "compare/operand.h"
#include "compare/options.h"
#include "compare/precision.h"
#include "compare/structure.h"
#include "compare/verdict_status.h"

// Under the cross-driver profile, a step is 2 to this power times the images' own precision.
static constexpr int CROSS_DRIVER_STEP_SHIFT = 6;

// Looks for the defects that the metrics miss: a one-pixel shift, and those that the profile has rules for.
static void find_defect(struct comparison *comparison, const struct image *expected, const struct image *actual,
                        const struct rf_compare_options *options) {
    struct rf_verdict *verdict = &comparison->verdict;
    if (verdict->metrics.values[RF_METRIC_MAX_DIFFERENCE] > 1)
        verdict->diagnosis = rf_diagnosis_detect_shift(expected, actual);
    if (verdict->diagnosis || !verdict->metrics.bounds.width)
        return;
    if (!rf_metrics_are_within_limits(&verdict->metrics, options))
        return;
    struct structural_defect defect = {};
    if (options->profile == RF_PROFILE_CROSS_DRIVER)
        defect = rf_structure_find_defect(expected, actual, &verdict->metrics);
    else if (options->profile == RF_PROFILE_LOSSY)
        defect = rf_lossy_find_defect(expected, actual);
    verdict->diagnosis = defect.diagnosis;
    comparison->allowance = defect.allowance;
    if (defect.diagnosis)
        verdict->worst_region = defect.bounds;
}

// Raises the outlier and bias metrics to their values in steps, where those exceed the values in levels.
static void measure_step_differences(struct rf_metrics *metrics, const struct image *step_differences) {
    struct image zero_differences;
    rf_image_init(&zero_differences, step_differences->width, step_differences->height,
                  step_differences->channel_count);
    memset(zero_differences.pixels, STEP_DIFFERENCE_BIAS, rf_image_get_sample_count(&zero_differences));
    struct rf_metrics step_metrics = rf_metrics_compute(&zero_differences, step_differences);
    for (enum rf_metric metric = RF_METRIC_OUTLIER; metric <= RF_METRIC_BIAS; metric++)
        if (step_metrics.values[metric] > metrics->values[metric]) {
            metrics->values[metric] = step_metrics.values[metric];
            metrics->worst_windows[metric] = step_metrics.worst_windows[metric];
        }
    rf_image_finish(&zero_differences);
}

// `measure_steps` is false if one input had only 8 bits or was lossy, so that its steps are quantization error.
static struct rf_metrics measure_quantized_pair(const struct quantized_pair *pair, bool measure_steps) {
    struct rf_metrics metrics = rf_metrics_compute(&pair->levels[0], &pair->levels[1]);
    metrics.values[RF_METRIC_CHANGED_PIXELS] = (double)pair->changed_pixel_count;
    metrics.bounds = pair->bounds;
    if (measure_steps && pair->changed_pixel_count)
        measure_step_differences(&metrics, &pair->step_differences);
    return metrics;
}

// `step_differences` has no pixels for 8-bit inputs.
static void build_difference_map(struct image *map, const struct image *expected, const struct image *actual,
                                 const struct image *step_differences) {
    rf_image_init(map, expected->width, expected->height, 1);
    for (size_t i = 0, sample = 0; i < rf_image_get_pixel_count(map); i++) {
        int difference = 0;
        for (int c = 0; c < expected->channel_count; c++, sample++) {
            int steps = step_differences->pixels ? abs(step_differences->pixels[sample] - STEP_DIFFERENCE_BIAS) : 0;
            difference = MAX(difference, MAX(steps, abs(expected->pixels[sample] - actual->pixels[sample])));
        }
        map->pixels[i] = (uint8_t)difference;
    }
}

static void render_difference_image(struct image *image, const struct image *expected, const struct image *map) {
    rf_image_init(image, expected->width, expected->height, 3);
    for (size_t i = 0; i < rf_image_get_pixel_count(expected); i++) {
        const uint8_t *rgb = expected->pixels + i * (size_t)expected->channel_count;
        int difference = map->pixels[i];
        if (difference)
            memcpy(image->pixels + 3 * i,
                   (uint8_t[]){255, (uint8_t)MAX(232 - 8 * difference, 0), difference > 1 ? 0 : 150}, 3);
        else
            memset(image->pixels + 3 * i, 190 + (rgb[0] + 2 * rgb[1] + rgb[2]) / 16, 3);
    }
}

static struct rf_image_rect compute_nonzero_bounds(const struct image *map) {
    struct rf_image_rect bounds = {};
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++)
            if (*rf_image_get_pixel(map, x, y))
                bounds = rf_image_rect_compute_union(bounds,
                                                     (struct rf_image_rect){.x = x, .y = y, .width = 1, .height = 1});
    return bounds;
}

static void create_failure_images(struct comparison *comparison, const struct image *expected,
                                  const struct image *actual, const struct image *step_differences) {
    build_difference_map(&comparison->difference_map, expected, actual, step_differences);
    render_difference_image(&comparison->difference_image, expected, &comparison->difference_map);
    // The bounds omit differences of one level, so they are empty if only those caused the failure.
    if (!comparison->verdict.metrics.bounds.width)
        comparison->verdict.metrics.bounds = compute_nonzero_bounds(&comparison->difference_map);
}

// Completes a comparison that has its metrics. `expected` and `actual` are 8-bit, and `pair` is zeroed for 8-bit
// inputs.
static void complete_comparison(struct comparison *comparison, const struct image *expected, const struct image *actual,
                                const struct quantized_pair *pair, const struct rf_compare_options *options,
                                const struct layer_stack *stack, bool create_images) {
    struct rf_verdict *verdict = &comparison->verdict;
    verdict->has_metrics = true;
    verdict->metrics.values[RF_METRIC_MEAN] /= 1 - verdict->ignored_fraction;
    comparison->fingerprints[0] = rf_fingerprint_compute(expected);
    comparison->fingerprints[1] = rf_fingerprint_compute(actual);
    find_defect(comparison, expected, actual, options);
    rf_verdict_decide_status(verdict, comparison->fingerprints, options, pair->step_differences.pixels, stack);
    if (pair->nonfinite_count) {
        char *description = rf_string_format("NaN or infinity in %zu sample%s", pair->nonfinite_count,
                                             pair->nonfinite_count == 1 ? "" : "s");
        rf_verdict_fail_at_pixel(verdict, RF_VERDICT_NONFINITE, description, pair->first_nonfinite, stack);
        free(description);
    }
    if (create_images && !verdict->passed)
        create_failure_images(comparison, expected, actual, &pair->step_differences);
}

// The metrics measure the distance between two values, which means nothing for IDs.
static void check_ids(struct comparison *comparison, const struct image *expected, const struct image *actual,
                      const struct quantized_pair *pair, const struct layer_stack *stack, bool create_images) {
    if (comparison->verdict.status != RF_VERDICT_WITHIN_LIMITS)
        return;
    struct rf_image_rect position = rf_layer_stack_find_changed_id(stack, expected, actual);
    if (!position.width)
        return;
    rf_verdict_fail_at_pixel(&comparison->verdict, RF_VERDICT_ID_MISMATCH, "integer samples differ", position, stack);
    if (create_images)
        create_failure_images(comparison, &pair->levels[0], &pair->levels[1], &pair->step_differences);
}

static bool compare_operands(struct comparison *comparison, struct cow_image *expected, struct cow_image *actual,
                             const struct rf_compare_options *options, const struct layer_stack *stack,
                             bool create_images, struct rf_error *error) {
    struct rf_verdict *verdict = &comparison->verdict;
    bool measure_steps = expected->image.type != RF_SAMPLE_U8 && actual->image.type != RF_SAMPLE_U8 &&
                         options->profile != RF_PROFILE_LOSSY;
    size_t excluded_count = 0;
    bool has_zero_alpha = rf_operands_convert_to_common_format(expected, actual, options);
    if (rf_compare_options_exclude_pixels(options) &&
        !rf_operands_exclude_pixels(expected, actual, options, stack->layer_height, &excluded_count, error))
        return false;
    verdict->ignored_fraction = (double)excluded_count / (double)rf_image_get_pixel_count(&expected->image);
    if (options->compute_flip)
        verdict->flip =
            rf_flip_compute_error(&expected->image, &actual->image, create_images ? &comparison->heatmap : nullptr);
    struct quantized_pair pair = {};
    if (expected->image.type == RF_SAMPLE_U8) {
        verdict->metrics = rf_metrics_compute(&expected->image, &actual->image);
        complete_comparison(comparison, &expected->image, &actual->image, &pair, options, stack, create_images);
    } else {
        rf_quantized_pair_init(&pair, &expected->image, &actual->image,
                               options->profile == RF_PROFILE_CROSS_DRIVER ? CROSS_DRIVER_STEP_SHIFT : 0);
        verdict->metrics = measure_quantized_pair(&pair, measure_steps);
        complete_comparison(comparison, &pair.levels[0], &pair.levels[1], &pair, options, stack, create_images);
        check_ids(comparison, &expected->image, &actual->image, &pair, stack, create_images);
        rf_quantized_pair_finish(&pair);
    }
    if (!verdict->passed)
        rf_layer_stack_add_notes(stack, &expected->image, &actual->image, &comparison->notes);
    if (has_zero_alpha)
        rf_verdict_append_zero_alpha_reason(verdict);
    return true;
}

static bool compare_views(struct comparison *comparison, const struct rf_image_view *expected,
                          const struct rf_image_view *actual, const struct rf_compare_options *options,
                          const struct layer_stack *stack, bool create_images, struct rf_error *error) {
    *comparison = (struct comparison){};
    if (expected->width != actual->width || expected->height != actual->height) {
        int divisor = expected->height % stack->count || actual->height % stack->count ? 1 : stack->count;
        rf_verdict_set_status(&comparison->verdict, RF_VERDICT_SIZE_MISMATCH,
                              "the sizes differ: expected %dx%d, actual %dx%d", expected->width,
                              expected->height / divisor, actual->width, actual->height / divisor);
        return true;
    }
    struct cow_image expected_operand, actual_operand;
    rf_cow_image_init(&expected_operand, expected);
    rf_cow_image_init(&actual_operand, actual);
    bool ok = compare_operands(comparison, &expected_operand, &actual_operand, options, stack, create_images, error);
    rf_cow_image_finish(&expected_operand);
    rf_cow_image_finish(&actual_operand);
    return ok;
}

bool rf_comparison_init(struct comparison *comparison, const struct rf_image_view *expected,
                        const struct rf_image_view *actual, const struct rf_compare_options *options,
                        bool create_images, struct rf_error *error) {
    const struct layer_stack stack = rf_layer_stack_create(nullptr, expected->height);
    return compare_views(comparison, expected, actual, options, &stack, create_images, error);
}

bool rf_comparison_init_from_images(struct comparison *comparison, const struct image *expected,
                                    const struct image *actual, const struct rf_compare_options *options,
                                    bool create_images, struct rf_error *error) {
    const struct rf_image_view expected_view = rf_image_get_view(expected), actual_view = rf_image_get_view(actual);
    const struct image *layered = expected->metadata && expected->metadata->layers.count ? expected : actual;
    const struct layer_stack stack = rf_layer_stack_create(layered->metadata, layered->height);
    if (!compare_views(comparison, &expected_view, &actual_view, options, &stack, create_images, error))
        return false;
    rf_metadata_compare(expected, actual, rf_compare_options_are_exact(options), &comparison->verdict,
                        &comparison->notes);
    return true;
}

void rf_comparison_finish(struct comparison *comparison) {
    rf_image_finish(&comparison->difference_map);
    rf_image_finish(&comparison->difference_image);
    rf_image_finish(&comparison->heatmap);
}
