#include "options/rule_flags.h"

#include "compare/options.h"
#include "image/image_file.h"
#include "image/image_view.h"

static const char *const profile_names[] = {
    [RF_PROFILE_DEFAULT] = "default",
    [RF_PROFILE_EXACT] = "exact",
    [RF_PROFILE_CROSS_DRIVER] = "cross-driver",
    [RF_PROFILE_LOSSY] = "lossy",
    nullptr,
};

static bool parse_ignored_rect(const char *text, void *context, struct rf_error *error) {
    struct rule_settings *settings = context;
    int numbers[4];
    if (!rf_string_parse_integers(text, ',', 4, numbers) || !numbers[2] || !numbers[3])
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "expected X,Y,W,H in pixels from the top left, with W and H above 0, such as 0,0,200,40");
    LIST_PUSH(settings->ignored_rects,
              (struct rf_image_rect){.x = numbers[0], .y = numbers[1], .width = numbers[2], .height = numbers[3]});
    return true;
}

#define SETTING_OFFSET(member) offsetof(struct rule_settings, member)
#define LIMIT_OFFSET(metric) SETTING_OFFSET(options.limits[metric])

const struct flag rf_rule_flag_table[] = {
    {"profile", "NAME", "exact, default (another CPU or Mesa), cross-driver or lossy", FLAG_CHOICE,
     SETTING_OFFSET(options.profile), .choices = profile_names},
    {"flip", nullptr, "also computes FLIP; for floats, HDR-FLIP", FLAG_SWITCH, SETTING_OFFSET(options.compute_flip)},
    {"ignore", "X,Y,W,H", "excludes a rectangle; may be repeated", FLAG_CUSTOM, 0, .parse = parse_ignored_rect,
     .is_repeatable = true},
    {"ignore-alpha", nullptr, "compares only the colors, as stored", FLAG_SWITCH, SETTING_OFFSET(options.ignore_alpha)},
    {"mask", "FILE", "excludes pixels where this image is not black or transparent", FLAG_FILE,
     SETTING_OFFSET(mask_path)},
    {},
};

const struct flag rf_limit_flag_table[] = {
    {"max-outlier-levels", "N", "in an 8x8 window, beyond what moved edges explain", FLAG_NUMBER,
     LIMIT_OFFSET(RF_METRIC_OUTLIER), 0, 255},
    {"max-bias-levels", "N", "mean signed difference in a 16x16 window", FLAG_NUMBER, LIMIT_OFFSET(RF_METRIC_BIAS), 0,
     255},
    {"max-window-levels", "N", "mean absolute difference in an 8x8 window", FLAG_NUMBER, LIMIT_OFFSET(RF_METRIC_WINDOW),
     0, 255},
    {"max-mean-levels", "N", "mean absolute difference over the image", FLAG_NUMBER, LIMIT_OFFSET(RF_METRIC_MEAN), 0,
     255},
    {"max-pixel-levels", "N", "difference in any one pixel", FLAG_NUMBER, LIMIT_OFFSET(RF_METRIC_MAX_DIFFERENCE), 0,
     255},
    {"max-changed-pixels", "N", "number of pixels that differ", FLAG_NUMBER, LIMIT_OFFSET(RF_METRIC_CHANGED_PIXELS), 0,
     1e9},
    {},
};

struct rule_settings rf_rule_settings_get_defaults(void) {
    return (struct rule_settings){.options = rf_compare_get_default_options()};
}

bool rf_rule_settings_resolve(struct rule_settings *settings, struct rf_error *error) {
    struct rf_compare_options *options = &settings->options;
    enum rf_metric conflict = rf_compare_options_find_conflict(options);
    if (conflict != RF_METRIC_COUNT)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--%s allows a difference of %g, but --profile exact or a limit of 0 allows none; remove one",
                    rf_limit_flag_table[conflict].name, options->limits[conflict]);
    options->ignored_rects = settings->ignored_rects.items;
    options->ignored_rect_count = settings->ignored_rects.count;
    if (!settings->mask_path)
        return true;
    rf_image_finish(&settings->mask);
    if (!rf_image_file_read(settings->mask_path, &settings->mask, error))
        return false;
    options->mask = rf_image_get_view(&settings->mask);
    return true;
}

void rf_rule_settings_format_flags(const struct rule_settings *settings, struct byte_buffer *text) {
    const struct rf_compare_options *options = &settings->options;
    rf_string_append_format(text, "%s--profile %s%s%s", text->count ? " " : "", profile_names[options->profile],
                            options->compute_flip ? " --flip" : "", options->ignore_alpha ? " --ignore-alpha" : "");
    for (enum rf_metric metric = 0; metric < RF_METRIC_COUNT; metric++)
        if (!isnan(options->limits[metric]))
            rf_string_append_format(text, " --%s %.15g", rf_limit_flag_table[metric].name, options->limits[metric]);
    LIST_FOR_EACH (rect, settings->ignored_rects)
        rf_string_append_format(text, " --ignore %d,%d,%d,%d", rect->x, rect->y, rect->width, rect->height);
    if (settings->mask_path) {
        rf_string_append_format(text, " --mask");
        rf_string_append_shell_argument(text, settings->mask_path);
    }
}

void rf_rule_settings_finish(struct rule_settings *settings) {
    LIST_FREE(settings->ignored_rects);
    rf_image_finish(&settings->mask);
}
