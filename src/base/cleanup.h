// Attributes that release a local variable at the end of its scope. A Lua error (longjmp) skips them.
#pragma once

#include "base/memory.h"

static inline void rf_cleanup_string(char **text) {
    free(*text);
}

static inline void rf_cleanup_buffer(struct byte_buffer *buffer) {
    LIST_FREE(*buffer);
}

#define AUTO_STRING [[gnu::cleanup(rf_cleanup_string)]]
#define AUTO_BUFFER [[gnu::cleanup(rf_cleanup_buffer)]]
