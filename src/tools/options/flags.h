// Table-driven command-line flags: one table provides parsing, help text and "did you mean" suggestions.
#pragma once

#include "base/settings.h"
#include "base/string_utils.h"

// The comments give the type of the field at `offset`.
enum flag_kind : int {
    FLAG_SWITCH,  // bool
    FLAG_STRING,  // const char *, borrowed
    FLAG_FILE,    // as FLAG_STRING, for a value that may be a path
    FLAG_NUMBER,  // double, from min to max
    FLAG_INTEGER, // int, from min to max
    FLAG_CHOICE,  // an enum: the index in `choices`
    FLAG_CUSTOM,  // any type, filled by `parse`
};

// A table of flags ends with a row that has no name.
struct flag {
    const char *name;
    const char *value_name; // the placeholder in the help text
    const char *help;
    enum flag_kind kind;
    size_t offset;
    double min, max;
    const char *const *choices;
    bool (*parse)(const char *text, void *field, struct rf_error *error);
    bool is_repeatable; // values accumulate
};

// A table and the struct that it fills. A list of groups ends with one that has no flags.
struct flag_group {
    const char *title;
    const struct flag *flags;
    void *values;
};

// Shard `index` (1-based) of `count`.
struct shard {
    int index, count;
};

const struct flag *rf_flags_find(const struct flag *flags, const char *name);
bool rf_flags_contain(const struct flag_group *groups, const char *name);
[[nodiscard]] bool rf_flag_parse_value(const struct flag *flag, void *values, const char *text, struct rf_error *error);
// As rf_flag_parse_value, with the flag's name and `text` as the error's context.
[[nodiscard]] bool rf_flag_set_value(const struct flag *flag, void *values, const char *text, struct rf_error *error);
// Parses the nullptr-terminated `argv`, which excludes the program name. Positional arguments are appended to
// `operands`. Unknown flags are stored in `unknown_flags`, or fail with RF_ERROR_UNKNOWN_NAME if that is nullptr.
[[nodiscard]] bool rf_flags_parse(const struct flag_group *groups, char *const *argv, struct string_list *operands,
                                  struct settings *unknown_flags, struct rf_error *error);
// Fails with RF_ERROR_CONFLICTING_OPTIONS if a non-repeatable flag or a parameter has two different values.
[[nodiscard]] bool rf_flags_check_duplicates(const struct flag_group *groups, char *const *argv,
                                             struct rf_error *error);
// A `parse` callback that appends to a struct string_list.
bool rf_flags_parse_list(const char *text, void *list, struct rf_error *error);
void rf_flags_add_suggestions(const struct flag_group *groups, struct suggestion *suggestion);
void rf_flags_format_help(const struct flag_group *groups, struct byte_buffer *text);
// A `parse` callback that reads K/N into a struct shard.
bool rf_flags_parse_shard(const char *text, void *shard, struct rf_error *error);
