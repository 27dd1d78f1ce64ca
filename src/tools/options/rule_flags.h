// The comparison flags that image-diff and render-test share, and their conversion to struct rf_compare_options.
#pragma once

#include "image/image.h"
#include "options/flags.h"

// Start from rf_rule_settings_get_defaults, parse flags into the struct, and call rf_rule_settings_resolve.
struct rule_settings {
    struct rf_compare_options options; // once resolved, borrows `ignored_rects` and `mask`
    LIST(struct rf_image_rect) ignored_rects;
    const char *mask_path; // borrowed; or nullptr
    struct image mask;
};

// Both tables fill a struct rule_settings. The first row of rf_rule_flag_table is --profile, whose choices are in the
// order of enum rf_profile. The rows of rf_limit_flag_table are in the order of enum rf_metric.
extern const struct flag rf_rule_flag_table[], rf_limit_flag_table[];

struct rule_settings rf_rule_settings_get_defaults(void);
// Completes `options`, which includes reading the mask file. Fails with RF_ERROR_CONFLICTING_OPTIONS for a limit that
// can have no effect.
[[nodiscard]] bool rf_rule_settings_resolve(struct rule_settings *settings, struct rf_error *error);
// Appends the shell-quoted flags that reproduce `settings`.
void rf_rule_settings_format_flags(const struct rule_settings *settings, struct byte_buffer *text);
void rf_rule_settings_finish(struct rule_settings *settings);
