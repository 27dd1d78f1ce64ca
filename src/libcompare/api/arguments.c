#include "api/arguments.h"

#include <stdckdint.h>

#include "compare/options.h"
#include "image/image.h"

bool rf_arguments_check_path(const char *path, const char *name, struct rf_error *error) {
    if (!path || !*path)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "%s is %s; pass a path", name, path ? "empty" : "null");
    return true;
}

static bool check_layout(const struct rf_image_view *view, struct rf_error *error) {
    ptrdiff_t sample_size = (ptrdiff_t)1 << view->type, extent = 0;
    ptrdiff_t row_size = sample_size * view->width * view->channel_count;
    if (view->row_stride > -row_size && view->row_stride < row_size)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "row_stride is %td, but a row has %td bytes", view->row_stride,
                    row_size);
    if (ckd_mul(&extent, view->row_stride, view->height))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "row_stride is %td, so %d rows exceed the address space",
                    view->row_stride, view->height);
    if (view->row_stride % sample_size || (uintptr_t)view->pixels % (uintptr_t)sample_size)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "pixels (%p) and row_stride (%td) must be multiples of the sample size, %td", view->pixels,
                    view->row_stride, sample_size);
    return true;
}

static bool check_view(const struct rf_image_view *view, struct rf_error *error) {
    if (!view || !view->pixels)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "%s is null", view ? "pixels" : "the view");
    if (!rf_image_check_size(view->width, view->height, error))
        return false;
    if (view->channel_count != 1 && view->channel_count != 3 && view->channel_count != 4)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "channel_count is %d; expected 1, 3 or 4", view->channel_count);
    if ((unsigned)view->type > RF_SAMPLE_F32)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "type is %d; expected RF_SAMPLE_U8, RF_SAMPLE_U16 or RF_SAMPLE_F32",
                    (int)view->type);
    return check_layout(view, error);
}

bool rf_arguments_check_view(const struct rf_image_view *view, const char *name, struct rf_error *error) {
    if (!check_view(view, error))
        return FAIL_WITH_CONTEXT(error, "%s", name);
    return true;
}

static bool check_limits(const struct rf_compare_options *options, struct rf_error *error) {
    if ((unsigned)options->profile > RF_PROFILE_LOSSY)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "options.profile is %d; expected an RF_PROFILE_* value",
                    (int)options->profile);
    for (enum rf_metric metric = 0; metric < RF_METRIC_COUNT; metric++)
        if (options->limits[metric] < 0)
            return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                        "the limit on %s is %g; expected 0 or more, or NaN for the profile's limit",
                        rf_metric_get_name(metric), options->limits[metric]);
    enum rf_metric conflict = rf_compare_options_find_conflict(options);
    if (conflict != RF_METRIC_COUNT)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "the limit on %s is %g, but RF_PROFILE_EXACT or a limit of 0 allows no difference; start from "
                    "rf_compare_get_default_options()",
                    rf_metric_get_name(conflict), options->limits[conflict]);
    return true;
}

static bool check_ignored_rects(const struct rf_compare_options *options, struct rf_error *error) {
    if (options->ignored_rect_count && !options->ignored_rects)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "options.ignored_rects is null, but ignored_rect_count is %zu",
                    options->ignored_rect_count);
    for (size_t i = 0; i < options->ignored_rect_count; i++) {
        struct rf_image_rect rect = options->ignored_rects[i];
        if (rect.x < 0 || rect.y < 0 || rect.width < 0 || rect.height < 0)
            return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                        "options.ignored_rects[%zu] is %dx%d at (%d, %d); no member may be negative", i, rect.width,
                        rect.height, rect.x, rect.y);
    }
    return true;
}

bool rf_arguments_resolve_options(const struct rf_compare_options *argument, struct rf_compare_options *options,
                                  struct rf_error *error) {
    *options = argument ? *argument : rf_compare_get_default_options();
    if (!check_limits(options, error) || !check_ignored_rects(options, error))
        return false;
    if (!options->mask.pixels)
        return true;
    return rf_arguments_check_view(&options->mask, "options.mask", error);
}
