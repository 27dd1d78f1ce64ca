// Flag tables: parsing, duplicate detection and help text.
#include <string.h>

#include "options/flags.h"
#include "support.h"

struct options {
    bool verbose;
    int jobs, mode;
    const char *name;
    struct shard shard;
    struct string_list filters;
};

static const struct flag FLAGS[] = {
    {"verbose", nullptr, "prints more", FLAG_SWITCH, offsetof(struct options, verbose)},
    {"jobs", "N", "worker count", FLAG_INTEGER, offsetof(struct options, jobs), .min = 1, .max = 8},
    {"mode", "a|b", "mode", FLAG_CHOICE, offsetof(struct options, mode),
     .choices = (const char *const[]){"a", "b", nullptr}},
    {"name", "NAME", "name", FLAG_STRING, offsetof(struct options, name)},
    {"shard", "K/N", "shard", FLAG_CUSTOM, offsetof(struct options, shard), .parse = rf_flags_parse_shard},
    {"filter", "TEXT", "filter", FLAG_CUSTOM, offsetof(struct options, filters), .parse = rf_flags_parse_list,
     .is_repeatable = true},
    {},
};

#define ARGV(...) ((char *const *)(const char *const[]){__VA_ARGS__, nullptr})
#define GROUPS(options) ((struct flag_group[]){{.flags = FLAGS, .values = (options)}, {}})

TEST(flags_fill_their_fields) {
    struct options options = {};
    struct string_list operands = {};
    struct settings unknown_flags = {};
    struct rf_error error;
    char *const *argv = ARGV("--verbose", "input", "--jobs=3", "--mode", "B", "--shard", "2/5", "--filter=x",
                             "--filter=y", "--speed", "2", "--speed", "-4", "--", "--name");
    assert_success(rf_flags_parse(GROUPS(&options), argv, &operands, &unknown_flags, &error), &error);
    assert_true(options.verbose);
    assert_int_equal(options.jobs, 3);
    assert_int_equal(options.mode, 1);
    assert_int_equal(options.shard.index, 2);
    assert_int_equal(options.filters.count, 2);
    assert_int_equal(operands.count, 2);
    assert_string_equal(operands.items[1], "--name");
    assert_int_equal(unknown_flags.count, 1);
    assert_string_equal(rf_settings_find(&unknown_flags, "speed")->value, "-4");
    rf_settings_finish(&unknown_flags);
    rf_string_list_finish(&operands);
    rf_string_list_finish(&options.filters);
}

TEST(invalid_flags_have_specific_codes) {
    static const struct {
        const char *argument;
        enum rf_error_code code;
        const char *mention;
    } cases[] = {
        {"--job=1", RF_ERROR_UNKNOWN_NAME, "'jobs'"},      {"--mode=c", RF_ERROR_UNKNOWN_NAME, "a, b"},
        {"--jobs", RF_ERROR_MISSING_VALUE, "--jobs N"},    {"--name=", RF_ERROR_MISSING_VALUE, "--name"},
        {"--jobs=9", RF_ERROR_OUT_OF_RANGE, "--jobs 9"},   {"--jobs=1.5", RF_ERROR_INVALID_ARGUMENT, "1.5"},
        {"--shard=3/2", RF_ERROR_INVALID_ARGUMENT, "3/2"}, {"--verbose=yes", RF_ERROR_INVALID_ARGUMENT, "yes"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct options options = {};
        struct rf_error error;
        bool ok = rf_flags_parse(GROUPS(&options), ARGV(cases[i].argument), nullptr, nullptr, &error);
        assert_error_code(ok, &error, cases[i].code);
        assert_error_mentions(&error, cases[i].mention);
    }
}

TEST(conflicting_values_are_detected) {
    const struct flag_group *groups = GROUPS(nullptr);
    struct rf_error error;
    assert_success(rf_flags_check_duplicates(
                       groups, ARGV("--jobs=1", "--jobs", "1", "--set", "jobs=2", "--filter=a", "--filter=b"), &error),
                   &error);
    assert_error_code(rf_flags_check_duplicates(groups, ARGV("--jobs=1", "--jobs", "2"), &error), &error,
                      RF_ERROR_CONFLICTING_OPTIONS);
    assert_error_code(rf_flags_check_duplicates(groups, ARGV("--speed=1", "--set", "speed=2"), &error), &error,
                      RF_ERROR_CONFLICTING_OPTIONS);
}

TEST(help_aligns_descriptions) {
    struct byte_buffer text = {};
    rf_flags_format_help(GROUPS(nullptr), &text);
    assert_non_null(strstr(rf_string_from_buffer(&text), "\n  --jobs N                    worker count\n"));
    LIST_FREE(text);
}

TEST_MAIN(TEST_ENTRY(flags_fill_their_fields), TEST_ENTRY(invalid_flags_have_specific_codes),
          TEST_ENTRY(conflicting_values_are_detected), TEST_ENTRY(help_aligns_descriptions))
