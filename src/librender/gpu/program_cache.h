// The GL programs of a command list, by key. Each is compiled on first use, and owned by the cache.
#pragma once

#include "command/command_list.h"
#include "gpu/program.h"

struct program {
    GLuint id;                  // 0 until first use
    const char *loop_file_name; // see program_desc
    LIST(GLint) locations;      // by uniform slot, looked up on first use
};

// A zeroed struct is ready once `provider` is set.
struct program_cache {
    struct resource_provider provider;
    LIST(struct program) programs; // by program_key.index
    bool had_driver_cache_miss;    // a program took too long to have come from the driver's disk cache
};

// Makes the program current. Returns it, valid until the next call, or nullptr on error.
[[nodiscard]] struct program *rf_program_cache_bind_program(struct program_cache *cache, struct program_key key,
                                                            struct rf_error *error);
static inline bool rf_program_cache_has_program(const struct program_cache *cache, struct program_key key) {
    return key.index < cache->programs.count && cache->programs.items[key.index].id;
}

// Deletes the program at index `destination`, and moves the one at `source` there, unless the two are equal.
void rf_program_cache_move_program(struct program_cache *cache, size_t source, size_t destination);
void rf_program_cache_finish(struct program_cache *cache);
// Returns the location of the uniform in `slot` of `list`, or -1 if `program` lacks it.
GLint rf_program_find_uniform(struct program *program, const struct command_list *list, uniform_slot slot);
