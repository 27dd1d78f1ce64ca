#include "compare/verdict_status.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/string_utils.h"
#include "compare/options.h"

void rf_verdict_set_status(struct rf_verdict *verdict, enum rf_verdict_status status, const char *format, ...) {
    verdict->status = status;
    verdict->passed =
        status == RF_VERDICT_IDENTICAL || status == RF_VERDICT_WITHIN_LIMITS || status == RF_VERDICT_GOLDEN_UPDATED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->reason, sizeof verdict->reason, format, arguments);
    va_end(arguments);
}

void rf_verdict_fail_at_pixel(struct rf_verdict *verdict, enum rf_verdict_status status, const char *description,
                              struct rf_image_rect position, const struct layer_stack *stack) {
    struct byte_buffer text = {};
    rf_layer_stack_append_position(stack, position.x, position.y, &text);
    verdict->worst_region = position;
    rf_verdict_set_status(verdict, status, "%s, first at %s", description, rf_string_from_buffer(&text));
    LIST_FREE(text);
}

void rf_verdict_append_reason(struct rf_verdict *verdict, const char *clause) {
    size_t length = strlen(verdict->reason);
    snprintf(verdict->reason + length, sizeof verdict->reason - length, "; %s", clause);
}

void rf_verdict_append_zero_alpha_reason(struct rf_verdict *verdict) {
    rf_verdict_append_reason(verdict, "alpha is 0 in every pixel of an image, so the colors were compared as stored");
}

static enum rf_metric find_exceeded_metric(const struct rf_metrics *metrics, const struct rf_compare_options *options) {
    enum rf_metric metric = 0;
    while (metric < RF_METRIC_COUNT && metrics->values[metric] <= rf_compare_options_get_limit(options, metric))
        metric++;
    return metric;
}

bool rf_metrics_are_within_limits(const struct rf_metrics *metrics, const struct rf_compare_options *options) {
    return !rf_compare_options_are_exact(options) && find_exceeded_metric(metrics, options) == RF_METRIC_COUNT;
}

static void append_change_summary(struct byte_buffer *text, const struct rf_metrics *metrics, bool is_high_bit_depth,
                                  const struct layer_stack *stack) {
    double changed_count = metrics->values[RF_METRIC_CHANGED_PIXELS];
    double max_difference = metrics->values[RF_METRIC_MAX_DIFFERENCE];
    struct rf_image_rect bounds = metrics->bounds;
    rf_string_append_format(text, "%.0f pixel%s changed", changed_count, changed_count == 1 ? "" : "s");
    if (is_high_bit_depth && max_difference <= 1)
        rf_string_append_format(text, ", by less than 8 bits would show");
    else
        rf_string_append_format(text, ", by up to %.0f level%s", max_difference, max_difference == 1 ? "" : "s");
    if (!bounds.width || bounds.y / stack->layer_height != (bounds.y + bounds.height - 1) / stack->layer_height)
        return;
    // The bounds of 8-bit images omit differences of one level, which the count includes.
    bool is_subset = !is_high_bit_depth && changed_count != (double)bounds.width * bounds.height;
    rf_string_append_format(text, "%s within %dx%d at ", is_subset ? "; those above 1 level are" : ",", bounds.width,
                            bounds.height);
    rf_layer_stack_append_position(stack, bounds.x, bounds.y, text);
}

static void set_failure(struct rf_verdict *verdict, enum rf_verdict_status status,
                        const struct rf_compare_options *options, bool is_high_bit_depth,
                        const struct layer_stack *stack) {
    static const char *const window_descriptions[RF_WINDOW_METRIC_COUNT] = {
        [RF_METRIC_OUTLIER] = "something differs",
        [RF_METRIC_BIAS] = "a surface's color differs",
        [RF_METRIC_WINDOW] = "edges differ",
    };
    // Under exact options every difference fails, so the reason names no metric.
    enum rf_metric metric = rf_compare_options_are_exact(options) ? RF_METRIC_COUNT : verdict->exceeded_metric;
    bool is_window_metric = (int)metric < RF_WINDOW_METRIC_COUNT;
    struct byte_buffer text = {};
    if (verdict->diagnosis)
        rf_string_append_format(&text, "%s: ", rf_diagnosis_get_description(verdict->diagnosis));
    else if (is_window_metric)
        rf_string_append_format(&text, "%s: ", window_descriptions[metric]);
    append_change_summary(&text, &verdict->metrics, is_high_bit_depth, stack);
    if (metric < RF_METRIC_COUNT)
        rf_string_append_format(&text, "; %s is %.3g and the limit %g", rf_metric_get_name(metric),
                                verdict->metrics.values[metric], rf_compare_options_get_limit(options, metric));
    if (is_window_metric) {
        verdict->worst_region = verdict->metrics.worst_windows[metric];
        rf_string_append_format(&text, ", worst at ");
        // A window that straddles two layers belongs to the one that has the changes.
        rf_layer_stack_append_position(
            stack, verdict->worst_region.x,
            MAX(verdict->worst_region.y, verdict->metrics.bounds.y / stack->layer_height * stack->layer_height), &text);
    }
    rf_verdict_set_status(verdict, status, "%s", rf_string_from_buffer(&text));
    LIST_FREE(text);
}

static void set_success(struct rf_verdict *verdict, enum rf_verdict_status status, const char *summary) {
    if (verdict->ignored_fraction > 0)
        rf_verdict_set_status(verdict, status, "%s outside the %.3g%% that is ignored", summary,
                              100 * verdict->ignored_fraction);
    else
        rf_verdict_set_status(verdict, status, "%s", summary);
}

void rf_verdict_decide_status(struct rf_verdict *verdict, const struct fingerprint fingerprints[2],
                              const struct rf_compare_options *options, bool is_high_bit_depth,
                              const struct layer_stack *stack) {
    bool is_within_limits = rf_metrics_are_within_limits(&verdict->metrics, options);
    verdict->exceeded_metric = find_exceeded_metric(&verdict->metrics, options);
    if (!verdict->worst_region.width)
        verdict->worst_region = verdict->metrics.worst_windows[RF_METRIC_WINDOW];
    if (verdict->metrics.values[RF_METRIC_CHANGED_PIXELS] == 0) {
        set_success(verdict, RF_VERDICT_IDENTICAL, "identical");
        return;
    }
    if (is_within_limits && !verdict->diagnosis) {
        set_success(verdict, RF_VERDICT_WITHIN_LIMITS, "within the limits");
        return;
    }
    // A limit of 0 on any metric is a limit of 0 on the changed pixels.
    if (!is_within_limits && verdict->exceeded_metric == RF_METRIC_COUNT)
        verdict->exceeded_metric = RF_METRIC_CHANGED_PIXELS;
    if (!verdict->diagnosis)
        verdict->diagnosis = rf_diagnosis_classify_mismatch(&fingerprints[0], &fingerprints[1]);
    set_failure(verdict, is_within_limits ? RF_VERDICT_DEFECT : RF_VERDICT_LIMIT_EXCEEDED, options, is_high_bit_depth,
                stack);
}
