#include "suite/case_rules.h"

#include <string.h>

#include "options/glob.h"

static bool parse_flags(struct string_list *argv, struct rule_settings *rules, struct rf_error *error) {
    const struct flag_group groups[] = {
        {.flags = rf_rule_flag_table, .values = rules}, {.flags = rf_limit_flag_table, .values = rules}, {}};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list operands = {};
    return rf_flags_parse(groups, rf_string_list_get_argv(argv), &operands, nullptr, error);
}

// --profile exact applies to a whole suite, including cases with limits of their own, which it then overrides. So the
// limits are hidden from the check for conflicts that image-diff applies.
static bool resolve_settings(struct rule_settings *rules, struct rf_error *error) {
    const struct rf_compare_options parsed = rules->options, defaults = rf_compare_get_default_options();
    memcpy(rules->options.limits, defaults.limits, sizeof defaults.limits);
    if (!rf_rule_settings_resolve(rules, error))
        return false;
    memcpy(rules->options.limits, parsed.limits, sizeof parsed.limits);
    return true;
}

bool rf_case_rules_resolve(struct case_state *state, const char *image_name, struct rule_settings *rules) {
    const char *profile = state->suite->request->profile;
    if (profile && !rf_flag_set_value(rf_rule_flag_table, rules, profile, state->error))
        return false;
    if (!parse_flags(&state->setup.rule_argv, rules, state->error))
        return false;
    LIST_FOR_EACH (item, state->setup.image_rules) {
        if (!image_name || !rf_glob_match_path(item->pattern, image_name))
            continue;
        item->is_used = true;
        if (!parse_flags(&item->argv, rules, state->error))
            return FAIL_WITH_CONTEXT(state->error, "rules['%s']", item->pattern);
    }
    return resolve_settings(rules, state->error);
}

bool rf_case_rules_match_image(const struct case_state *state, const char *image_name) {
    LIST_FOR_EACH (item, state->setup.image_rules)
        if (rf_glob_match_path(item->pattern, image_name))
            return true;
    return false;
}

const char *rf_case_rules_find_unused_pattern(const struct case_state *state) {
    LIST_FOR_EACH (item, state->setup.image_rules)
        if (!item->is_used)
            return item->pattern;
    return nullptr;
}
