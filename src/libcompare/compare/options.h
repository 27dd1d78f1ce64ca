// Queries on struct rf_compare_options, which <render-frames/compare.h> describes.
#pragma once

#include <render-frames/compare.h>

// Returns true if the profile or a limit of 0 requires identical images.
bool rf_compare_options_are_exact(const struct rf_compare_options *options);
// Returns the explicit limit on `metric`, or else the profile's.
double rf_compare_options_get_limit(const struct rf_compare_options *options, enum rf_metric metric);
// Returns a metric whose positive limit has no effect because the options are exact, or RF_METRIC_COUNT.
enum rf_metric rf_compare_options_find_conflict(const struct rf_compare_options *options);
// Returns true if there is a mask or an ignored rectangle.
bool rf_compare_options_exclude_pixels(const struct rf_compare_options *options);
// Returns the name that reasons use for `metric`, such as "bias-levels".
const char *rf_metric_get_name(enum rf_metric metric);
