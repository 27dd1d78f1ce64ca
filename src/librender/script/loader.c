#include "script/loader.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <string.h>

// Lua reports only the line of a call, so this searches the source from `first_line` for an assignment to the field.
static long find_field_line(const char *source, long first_line, const char *field_name) {
    constexpr long MAX_SEARCH_LINES = 60;
    size_t length = strlen(field_name);
    long line = 1;
    for (const char *cursor = source; *cursor && line < first_line + MAX_SEARCH_LINES; line += *cursor++ == '\n') {
        if (line < first_line || strncmp(cursor, field_name, length) != 0 ||
            (cursor > source && (isalnum((unsigned char)cursor[-1]) || strchr("_.", cursor[-1]))))
            continue;
        const char *after = cursor + length + strspn(cursor + length, " \t");
        if (after[0] == '=' && after[1] != '=')
            return line;
    }
    return first_line;
}

static void add_source_location(struct loader *loader, const char *field_name, struct rf_error *error) {
    lua_State *lua = loader->lua;
    int top = lua_gettop(lua);
    long line = strtol(strrchr(loader->source_location, ':') + 1, nullptr, 10);
    rf_loader_push_registry_table(loader, REGISTRY_SOURCES);
    const char *file = rf_script_push_location_file(lua, loader->source_location);
    if (field_name && lua_getfield(lua, -2, file) == LUA_TSTRING)
        line = find_field_line(lua_tostring(lua, -1), line, field_name);
    rf_error_add_context(error, "%s:%ld", file, line);
    lua_settop(lua, top);
}

void rf_loader_raise_error(struct loader *loader, enum rf_error_code code, const char *field_name, const char *format,
                           ...) {
    struct rf_error error = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    add_source_location(loader, field_name, &error);
    rf_script_raise_error(loader->lua, &error);
}

void rf_loader_forward_error(struct loader *loader, const char *field_name, const struct rf_error *error) {
    rf_loader_raise_error(loader, error->code, field_name, "%s", error->message);
}

void rf_loader_add_warning(struct loader *loader, const char *field_name, const char *text) {
    struct rf_error warning;
    if (loader->is_loaded || rf_input_is_built_in(loader->source_location))
        return;
    // The cache key prevents a loop of declarations from searching the source for the same line repeatedly.
    lua_pushfstring(loader->lua, "warning %s %s", loader->source_location, field_name ? field_name : "");
    if (!rf_loader_get_cached(loader, -1)) {
        rf_loader_set_cached(loader, -1, loader);
        rf_error_set(&warning, RF_OK, "%s", text);
        add_source_location(loader, field_name, &warning);
        rf_scene_add_warning(loader->scene, warning.message);
    }
    lua_pop(loader->lua, 1);
}

void rf_loader_reserve_memory(struct loader *loader, size_t count, size_t size) {
    size_t bytes = 0;
    if (ckd_mul(&bytes, count, size) || bytes > SCRIPT_MAX_MEMORY_BYTES - loader->reserved_bytes)
        rf_loader_raise_error(loader, RF_ERROR_LIMIT_EXCEEDED, nullptr,
                              "the shapes, instances, points and painted textures need at least %.0f MB, and the limit "
                              "is %zu MB; use fewer or smaller ones",
                              ceil(((double)loader->reserved_bytes + (double)count * (double)size) / (1 << 20)),
                              SCRIPT_MAX_MEMORY_BYTES >> 20);
    loader->reserved_bytes += bytes;
}

void *rf_loader_get_cached(struct loader *loader, int key_index) {
    key_index = lua_absindex(loader->lua, key_index);
    rf_loader_push_registry_table(loader, REGISTRY_CACHE);
    lua_pushvalue(loader->lua, key_index);
    lua_rawget(loader->lua, -2);
    void *object = lua_touserdata(loader->lua, -1);
    lua_pop(loader->lua, 2);
    return object;
}

void rf_loader_set_cached(struct loader *loader, int key_index, const void *object) {
    key_index = lua_absindex(loader->lua, key_index);
    rf_loader_push_registry_table(loader, REGISTRY_CACHE);
    lua_pushvalue(loader->lua, key_index);
    lua_pushlightuserdata(loader->lua, (void *)object);
    lua_rawset(loader->lua, -3);
    lua_pop(loader->lua, 1);
}

const char *rf_loader_push_resolved_path(struct loader *loader, const char *name) {
    char *path = rf_input_resolve_path(rf_script_push_location_file(loader->lua, loader->source_location), name);
    lua_pop(loader->lua, 1);
    const char *pushed = lua_pushstring(loader->lua, path);
    free(path);
    return pushed;
}

void rf_loader_append_to_registry(struct loader *loader, enum registry_table table) {
    rf_loader_push_registry_table(loader, table);
    lua_pushvalue(loader->lua, -2);
    lua_rawseti(loader->lua, -2, (lua_Integer)lua_rawlen(loader->lua, -2) + 1);
    lua_pop(loader->lua, 1);
}
