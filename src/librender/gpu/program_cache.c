#include "gpu/program_cache.h"

#include "base/system.h"

static constexpr GLint LOCATION_UNKNOWN = -2;

static bool compile_program(struct program_cache *cache, struct program_key key, struct program *program,
                            struct rf_error *error) {
    // A program from the driver's cache takes a fifth of this time, and nearly any other takes longer.
    constexpr double max_cached_seconds = 0.003;
    struct program_desc desc = cache->provider.describe_program(cache->provider.context, key);
    double start_seconds = rf_system_get_monotonic_seconds();
    program->id = rf_program_create(desc, error);
    cache->had_driver_cache_miss |= rf_system_get_monotonic_seconds() - start_seconds > max_cached_seconds;
    program->loop_file_name = desc.loop_file_name;
    return program->id != 0;
}

struct program *rf_program_cache_bind_program(struct program_cache *cache, struct program_key key,
                                              struct rf_error *error) {
    if (!cache->programs.count)
        rf_program_warm_up_compiler();
    while (cache->programs.count <= key.index)
        LIST_PUSH(cache->programs, (struct program){});
    struct program *program = &cache->programs.items[key.index];
    if (!program->id && !compile_program(cache, key, program, error))
        return nullptr;
    glUseProgram(program->id);
    return program;
}

static void delete_program(struct program *program) {
    glDeleteProgram(program->id);
    LIST_FREE(program->locations);
    *program = (struct program){};
}

void rf_program_cache_move_program(struct program_cache *cache, size_t source, size_t destination) {
    while (cache->programs.count <= MAX(source, destination))
        LIST_PUSH(cache->programs, (struct program){});
    delete_program(&cache->programs.items[destination]);
    cache->programs.items[destination] = cache->programs.items[source];
    cache->programs.items[source] = (struct program){};
}

void rf_program_cache_finish(struct program_cache *cache) {
    LIST_FOR_EACH (program, cache->programs)
        delete_program(program);
    LIST_FREE(cache->programs);
}

static GLint query_uniform_location(GLuint program, const char *name) {
    GLint location = glGetUniformLocation(program, name);
    if (location >= 0)
        return location;
    char *alias = rf_string_format("%s" UNIFORM_ALIAS_SUFFIX, name);
    location = glGetUniformLocation(program, alias);
    free(alias);
    return location;
}

GLint rf_program_find_uniform(struct program *program, const struct command_list *list, uniform_slot slot) {
    while (program->locations.count <= slot)
        LIST_PUSH(program->locations, LOCATION_UNKNOWN);
    GLint *location = &program->locations.items[slot];
    if (*location == LOCATION_UNKNOWN)
        *location = query_uniform_location(program->id, list->uniform_names.items[slot]);
    return *location;
}
