// A hash set of byte strings, which it copies. A zeroed set is empty.
#pragma once

#include <jansson.h>

struct name_set {
    json_t *members;
};

static inline bool rf_name_set_contains(const struct name_set *set, const char *name) {
    return json_object_get(set->members, name) != nullptr;
}

// Returns false if the set already contains `name`.
static inline bool rf_name_set_add(struct name_set *set, const char *name) {
    if (rf_name_set_contains(set, name))
        return false;
    if (!set->members)
        set->members = json_object();
    json_object_set_new_nocheck(set->members, name, json_true());
    return true;
}

static inline void rf_name_set_finish(struct name_set *set) {
    json_decref(set->members);
    set->members = nullptr;
}
