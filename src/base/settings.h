// Values for the parameters of a scene or shader, as NAME=VALUE strings. A zeroed list is empty, and owns its strings.
#pragma once

#include <stddef.h>

struct setting {
    char *name, *value;     // `value` is nullptr for a flag that was given without one
    bool from_unknown_flag; // given as --NAME, so it may be a misspelled flag
};

struct settings {
    struct setting *items;
    size_t count, capacity;
};

// Copies `name` and `value`, and replaces any earlier value for `name`.
void rf_settings_set_value(struct settings *settings, const char *name, const char *value, bool from_unknown_flag);
// Returns nullptr if `name` is not set.
const struct setting *rf_settings_find(const struct settings *settings, const char *name);
void rf_settings_finish(struct settings *settings);
