// options/rule_flags: from flags to struct rf_compare_options, and back.
#include "options/rule_flags.h"
#include "support.h"

// `words` is split at spaces.
static bool resolve_flags(struct rule_settings *settings, char *words, struct rf_error *error) {
    const struct flag_group groups[] = {
        {.flags = rf_rule_flag_table, .values = settings}, {.flags = rf_limit_flag_table, .values = settings}, {}};
    char *argv[16] = {};
    for (size_t i = 0; words; i++)
        argv[i] = strsep(&words, " ");
    *settings = rf_rule_settings_get_defaults();
    if (!rf_flags_parse(groups, argv, &(struct string_list){}, nullptr, error))
        return false;
    return rf_rule_settings_resolve(settings, error);
}

#define ALL_FLAGS "--profile cross-driver --flip --max-mean-levels 0.25 --ignore 1,2,3,4 --mask mask.png"

TEST(flags_fill_the_options_and_format_back) {
    struct rule_settings settings;
    struct rf_error error;
    write_image("mask.png", create_test_image(5, 6, 3));
    assert_success(resolve_flags(&settings, (char[]){ALL_FLAGS}, &error), &error);
    const struct rf_compare_options *options = &settings.options;
    assert_true(options->profile == RF_PROFILE_CROSS_DRIVER && options->compute_flip);
    assert_true(options->limits[RF_METRIC_MEAN] == 0.25 && isnan(options->limits[RF_METRIC_BIAS]));
    assert_true(options->ignored_rect_count == 1 && options->ignored_rects[0].height == 4);
    assert_true(options->mask.width == 5 && options->mask.height == 6);
    struct byte_buffer text = {};
    rf_rule_settings_format_flags(&settings, &text);
    assert_string_equal(rf_string_from_buffer(&text), ALL_FLAGS);
    LIST_FREE(text);
    rf_rule_settings_finish(&settings);
}

TEST(invalid_flags_are_rejected) {
    struct {
        char words[48];
        enum rf_error_code code;
        const char *text;
    } cases[] = {{"--max-changed-pixels 9 --profile exact", RF_ERROR_CONFLICTING_OPTIONS, "--max-changed-pixels"},
                 {"--ignore 1,2,0,4", RF_ERROR_INVALID_ARGUMENT, "--ignore"},
                 {"--mask missing.png", RF_ERROR_FILE_NOT_FOUND, "missing.png"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rule_settings settings;
        struct rf_error error;
        assert_error_code(resolve_flags(&settings, cases[i].words, &error), &error, cases[i].code);
        assert_error_mentions(&error, cases[i].text);
        rf_rule_settings_finish(&settings);
    }
}

TEST_MAIN(TEST_ENTRY(flags_fill_the_options_and_format_back), TEST_ENTRY(invalid_flags_are_rejected))
