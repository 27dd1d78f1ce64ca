#include "options/flags.h"

#include <string.h>

const struct flag *rf_flags_find(const struct flag *flags, const char *name) {
    for (; flags->name; flags++)
        if (strcmp(flags->name, name) == 0)
            return flags;
    return nullptr;
}

static const struct flag_group *find_group(const struct flag_group *groups, const char *flag_name) {
    for (; groups->flags; groups++)
        if (rf_flags_find(groups->flags, flag_name))
            return groups;
    return nullptr;
}

bool rf_flags_contain(const struct flag_group *groups, const char *name) {
    return find_group(groups, name) != nullptr;
}

static bool set_number(const struct flag *flag, void *field, const char *text, struct rf_error *error) {
    bool is_integer = flag->kind == FLAG_INTEGER;
    double number = 0;
    if (!rf_string_parse_number_in_range(text, flag->min, flag->max, is_integer, &number, error))
        return false;
    if (is_integer)
        *(int *)field = (int)number;
    else
        *(double *)field = number;
    return true;
}

static bool set_choice(const struct flag *flag, int *field, const char *text, struct rf_error *error) {
    *field = rf_string_find_choice(text, flag->choices);
    if (*field >= 0)
        return true;
    struct suggestion suggestion = {.unknown_name = text};
    rf_suggestion_add_candidates(&suggestion, flag->choices);
    return FAIL(error, RF_ERROR_UNKNOWN_NAME, "choose from: %s", suggestion.candidates);
}

static bool check_not_empty(const char *text, struct rf_error *error) {
    if (!*text)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "the value is empty");
    return true;
}

bool rf_flag_parse_value(const struct flag *flag, void *values, const char *text, struct rf_error *error) {
    void *field = (char *)values + flag->offset;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)field = true;
        return true;
    case FLAG_STRING:
    case FLAG_FILE:
        *(const char **)field = text;
        return check_not_empty(text, error);
    case FLAG_NUMBER:
    case FLAG_INTEGER:
        return set_number(flag, field, text, error);
    case FLAG_CHOICE:
        return set_choice(flag, field, text, error);
    case FLAG_CUSTOM:
        break;
    }
    return flag->parse(text, field, error);
}

bool rf_flag_set_value(const struct flag *flag, void *values, const char *text, struct rf_error *error) {
    if (!rf_flag_parse_value(flag, values, text, error))
        return FAIL_WITH_CONTEXT(error, "--%s %s", flag->name, text);
    return true;
}

void rf_flags_add_suggestions(const struct flag_group *groups, struct suggestion *suggestion) {
    for (; groups->flags; groups++)
        for (const struct flag *flag = groups->flags; flag->name; flag++)
            rf_suggestion_add_candidate(suggestion, flag->name);
}

// `value` is the text after "=", or nullptr, in which case a flag that needs a value advances `*argv` to consume one.
static bool parse_flag(const struct flag_group *groups, const char *name, const char *value, char *const **argv,
                       struct settings *unknown_flags, struct rf_error *error) {
    const struct flag_group *group = find_group(groups, name);
    const struct flag *flag = group ? rf_flags_find(group->flags, name) : nullptr;
    if (flag && flag->kind == FLAG_SWITCH) {
        if (value)
            return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "--%s takes no value, but has '%s'", name, value);
        return rf_flag_set_value(flag, group->values, "", error);
    }
    if (!value && (*argv)[1] && strncmp((*argv)[1], "--", 2) != 0)
        value = *++*argv;
    if (flag && !value)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "--%s needs a value: --%s %s", name, name, flag->value_name);
    if (flag)
        return rf_flag_set_value(flag, group->values, value, error);
    if (unknown_flags) {
        rf_settings_set_value(unknown_flags, name, value, true);
        return true;
    }
    struct suggestion suggestion = {.unknown_name = name};
    rf_flags_add_suggestions(groups, &suggestion);
    return FAIL(error, RF_ERROR_UNKNOWN_NAME, "unknown flag --%s; %s", name, rf_suggestion_format_message(&suggestion));
}

bool rf_flags_parse(const struct flag_group *groups, char *const *argv, struct string_list *operands,
                    struct settings *unknown_flags, struct rf_error *error) {
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        const char *argument = strcmp(*argv, "-h") == 0 ? "--help" : *argv;
        if (strncmp(argument, "--", 2) != 0) {
            rf_string_list_append(operands, argument);
            continue;
        }
        const char *equals_sign = strchr(argument, '=');
        char *name = rf_string_format("%.*s", (int)strcspn(argument + 2, "="), argument + 2);
        bool ok = parse_flag(groups, name, equals_sign ? equals_sign + 1 : nullptr, &argv, unknown_flags, error);
        free(name);
        if (!ok)
            return false;
    }
    for (argv += *argv != nullptr; *argv; argv++) // everything after "--" is an operand
        rf_string_list_append(operands, *argv);
    return true;
}

static bool is_flag_repeatable(const struct flag_group *groups, const char *name) {
    const struct flag_group *group = find_group(groups, name);
    const struct flag *flag = group ? rf_flags_find(group->flags, name) : nullptr;
    return flag && (flag->is_repeatable || flag->kind == FLAG_SWITCH);
}

// Records `assignment`, which is NAME=VALUE or set=NAME=VALUE and is split in place.
static bool record_assignment(const struct flag_group *groups, char *assignment, struct settings *seen,
                              struct rf_error *error) {
    bool is_set_flag = strncmp(assignment, "set=", 4) == 0 && strchr(assignment + 4, '=');
    char *name = assignment + (is_set_flag ? 4 : 0), *value = strchr(name, '=');
    *value++ = 0;
    if (is_set_flag && rf_flags_contain(groups, name))
        name = assignment; // keeps a parameter distinct from the flag of the same name
    const struct setting *previous = rf_settings_find(seen, name);
    if (previous && strcmp(previous->value, value) != 0 && !is_flag_repeatable(groups, name))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--%s is given twice, as %s and as %s", name, previous->value,
                    value);
    rf_settings_set_value(seen, name, value, false);
    return true;
}

bool rf_flags_check_duplicates(const struct flag_group *groups, char *const *argv, struct rf_error *error) {
    [[gnu::cleanup(rf_settings_finish)]] struct settings seen = {};
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (strncmp(*argv, "--", 2) != 0)
            continue;
        char *assignment = strchr(*argv, '=') ? rf_string_duplicate(*argv + 2)
                                              : rf_string_format("%s=%s", *argv + 2, argv[1] ? argv[1] : "");
        bool ok = record_assignment(groups, assignment, &seen, error);
        free(assignment);
        if (!ok)
            return false;
    }
    return true;
}

bool rf_flags_parse_list(const char *text, void *list, struct rf_error *error) {
    rf_string_list_append(list, text);
    return check_not_empty(text, error);
}

void rf_flags_format_help(const struct flag_group *groups, struct byte_buffer *text) {
    constexpr int HELP_COLUMN = 30;
    for (; groups->flags; groups++) {
        if (groups->title)
            rf_string_append_format(text, "\n%s:\n", groups->title);
        for (const struct flag *flag = groups->flags; flag->name; flag++) {
            size_t start = text->count;
            rf_string_append_format(text, "  --%s%s%s", flag->name, flag->value_name ? " " : "",
                                    flag->value_name ? flag->value_name : "");
            int padding = HELP_COLUMN - (int)(text->count - start);
            rf_string_append_format(text, "%s%*s%s\n", padding < 2 ? "\n" : "", padding < 2 ? HELP_COLUMN : padding, "",
                                    flag->help);
        }
    }
}

bool rf_flags_parse_shard(const char *text, void *shard, struct rf_error *error) {
    int parts[2];
    if (!rf_string_parse_integers(text, '/', 2, parts) || parts[0] < 1 || parts[0] > parts[1])
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected K/N with K from 1 to N, such as 2/8");
    *(struct shard *)shard = (struct shard){.index = parts[0], .count = parts[1]};
    return true;
}
