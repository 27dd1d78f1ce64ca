#include "compare/options.h"

#include <math.h>

// docs/testing.md explains these limits.
static const double profile_limits[][RF_METRIC_COUNT] = {
    [RF_PROFILE_DEFAULT] = {1, 1, 4.5, INFINITY, INFINITY, INFINITY},
    [RF_PROFILE_EXACT] = {0, 0, 0, 0, 0, 0},
    [RF_PROFILE_CROSS_DRIVER] = {40, 4.5, INFINITY, INFINITY, INFINITY, INFINITY},
    [RF_PROFILE_LOSSY] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY},
};

struct rf_compare_options rf_compare_get_default_options(void) {
    return (struct rf_compare_options){.profile = RF_PROFILE_DEFAULT, .limits = {NAN, NAN, NAN, NAN, NAN, NAN}};
}

bool rf_compare_options_are_exact(const struct rf_compare_options *options) {
    for (enum rf_metric metric = 0; metric < RF_METRIC_COUNT; metric++)
        if (options->limits[metric] == 0)
            return true;
    return options->profile == RF_PROFILE_EXACT;
}

double rf_compare_options_get_limit(const struct rf_compare_options *options, enum rf_metric metric) {
    return isnan(options->limits[metric]) ? profile_limits[options->profile][metric] : options->limits[metric];
}

enum rf_metric rf_compare_options_find_conflict(const struct rf_compare_options *options) {
    for (enum rf_metric metric = 0; metric < RF_METRIC_COUNT; metric++)
        if (options->limits[metric] > 0 && rf_compare_options_are_exact(options))
            return metric;
    return RF_METRIC_COUNT;
}

bool rf_compare_options_exclude_pixels(const struct rf_compare_options *options) {
    return options->mask.pixels || options->ignored_rect_count;
}

const char *rf_metric_get_name(enum rf_metric metric) {
    static const char *const names[RF_METRIC_COUNT] = {
        [RF_METRIC_OUTLIER] = "outlier-levels",      [RF_METRIC_BIAS] = "bias-levels",
        [RF_METRIC_WINDOW] = "window-levels",        [RF_METRIC_MEAN] = "mean-levels",
        [RF_METRIC_MAX_DIFFERENCE] = "pixel-levels", [RF_METRIC_CHANGED_PIXELS] = "changed-pixels",
    };
    return names[metric];
}
