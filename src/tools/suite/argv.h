// Operations on command lines that are stored as string lists.
#pragma once

#include <string.h>

#include "base/string_utils.h"

static inline bool rf_argv_is_equal(const struct string_list *a, const struct string_list *b) {
    if (a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (strcmp(a->items[i], b->items[i]) != 0)
            return false;
    return true;
}

[[nodiscard]] static inline struct string_list rf_argv_copy(const struct string_list *source) {
    struct string_list copy = {};
    LIST_FOR_EACH (argument, *source)
        rf_string_list_append(&copy, *argument);
    return copy;
}
