#include "suite/lua_values.h"

bool rf_lua_get_boolean_field(lua_State *lua, const char *key) {
    lua_getfield(lua, -1, key);
    bool value = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return value;
}

double rf_lua_get_number_field(lua_State *lua, const char *key, double fallback) {
    double value = lua_getfield(lua, -1, key) == LUA_TNUMBER ? lua_tonumber(lua, -1) : fallback;
    lua_pop(lua, 1);
    return value;
}

char *rf_lua_get_string_field(lua_State *lua, const char *key) {
    char *value = lua_getfield(lua, -1, key) == LUA_TSTRING ? rf_string_duplicate(lua_tostring(lua, -1)) : nullptr;
    lua_pop(lua, 1);
    return value;
}

void rf_lua_get_string_list_field(lua_State *lua, const char *key, struct string_list *list) {
    if (lua_getfield(lua, -1, key) == LUA_TTABLE)
        rf_lua_read_string_list(lua, lua_gettop(lua), list);
    lua_pop(lua, 1);
}

void rf_lua_read_string_list(lua_State *lua, int index, struct string_list *list) {
    for (lua_Integer i = 1; lua_rawgeti(lua, index, i) == LUA_TSTRING; i++) {
        rf_string_list_append(list, lua_tostring(lua, -1));
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void read_capture(lua_State *lua, struct source_capture *capture) {
    capture->frames_per_second = rf_lua_get_number_field(lua, "fps", 0);
    capture->seed = (int)rf_lua_get_number_field(lua, "seed", 0);
    rf_lua_get_string_list_field(lua, "input", &capture->input);
    lua_getfield(lua, -1, "frames");
    for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) == LUA_TNUMBER; i++, lua_pop(lua, 1))
        LIST_PUSH(capture->frame_indices, (size_t)lua_tointeger(lua, -1));
    lua_pop(lua, 2);
}

void rf_lua_read_image_source(lua_State *lua, struct image_source *source) {
    rf_lua_get_string_list_field(lua, "paths", &source->paths);
    rf_lua_get_string_list_field(lua, "command", &source->command);
    rf_lua_get_string_list_field(lua, "environment", &source->environment);
    source->timeout_seconds = rf_lua_get_number_field(lua, "timeout", 0);
    source->uses_display = rf_lua_get_boolean_field(lua, "display");
    if (lua_getfield(lua, -1, "capture") == LUA_TTABLE)
        read_capture(lua, &source->capture);
    lua_pop(lua, 1);
    if (!source->paths.count && !source->command.count)
        luaL_error(lua, "'command' is empty; give the program and its arguments");
}

void rf_lua_set_string_field(lua_State *lua, const char *key, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, key);
}

void rf_lua_set_number_field(lua_State *lua, const char *key, double number) {
    lua_pushnumber(lua, number);
    lua_setfield(lua, -2, key);
}

void rf_lua_set_integer_field(lua_State *lua, const char *key, lua_Integer number) {
    lua_pushinteger(lua, number);
    lua_setfield(lua, -2, key);
}

void rf_lua_push_string_list(lua_State *lua, const struct string_list *list) {
    lua_newtable(lua);
    for (size_t i = 0; i < list->count; i++) {
        lua_pushstring(lua, list->items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

void rf_lua_push_json(lua_State *lua, const json_t *value) {
    luaL_checkstack(lua, 3, nullptr);
    if (json_is_string(value))
        lua_pushstring(lua, json_string_value(value));
    else if (json_is_integer(value))
        lua_pushinteger(lua, json_integer_value(value));
    else if (json_is_real(value))
        lua_pushnumber(lua, json_real_value(value));
    else if (json_is_boolean(value))
        lua_pushboolean(lua, json_is_true(value));
    else if (json_is_array(value) || json_is_object(value))
        lua_newtable(lua);
    else
        lua_pushnil(lua);
    for (size_t i = 0; i < json_array_size(value); i++) {
        rf_lua_push_json(lua, json_array_get(value, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    const char *key = nullptr;
    json_t *member = nullptr;
    json_object_foreach ((json_t *)value, key, member) {
        rf_lua_push_json(lua, member);
        lua_setfield(lua, -2, key);
    }
}
