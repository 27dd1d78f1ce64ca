#include "script/declaration.h"

static constexpr char DECLARATION_METATABLE[] = "declaration";

// The addresses are metatable keys, which scripts cannot access.
static const char kind_key, location_key, visited_key;

void rf_declaration_push_table(lua_State *lua, int index, const char *kind) {
    if (!lua_isnoneornil(lua, index) && !lua_istable(lua, index))
        rf_script_raise_format(lua, RF_ERROR_INVALID_ARGUMENT, "%s takes a table of fields, as in %s { ... }, not a %s",
                               kind, kind, luaL_typename(lua, index));
    bool has_fields = lua_istable(lua, index);
    lua_newtable(lua);
    for (lua_pushnil(lua); has_fields && lua_next(lua, index); lua_rawset(lua, -4)) {
        lua_pushvalue(lua, -2);
        lua_insert(lua, -2);
    }
    lua_pop(lua, !has_fields);
    lua_createtable(lua, 0, 4);
    luaL_getmetatable(lua, DECLARATION_METATABLE);
    lua_setfield(lua, -2, "__index");
    lua_pushstring(lua, kind);
    lua_setfield(lua, -2, "__metatable");
    lua_pushstring(lua, kind);
    lua_rawsetp(lua, -2, &kind_key);
    rf_script_push_source_location(lua);
    lua_rawsetp(lua, -2, &location_key);
    lua_setmetatable(lua, -2);
}

static const char *get_metatable_string(lua_State *lua, int index, const char *key) {
    if (!lua_istable(lua, index) || !lua_getmetatable(lua, index))
        return nullptr;
    lua_rawgetp(lua, -1, key);
    const char *text = lua_tostring(lua, -1);
    lua_pop(lua, 2);
    return text;
}

const char *rf_declaration_get_kind(lua_State *lua, int index) {
    const char *kind = get_metatable_string(lua, index, &kind_key);
    return kind ? kind : "";
}

const char *rf_declaration_enter_scope(struct loader *loader) {
    const char *previous_location = loader->source_location,
               *location = get_metatable_string(loader->lua, -1, &location_key);
    if (location && !loader->is_loaded) {
        loader->source_location = rf_scene_copy_string(loader->scene, location);
        lua_getmetatable(loader->lua, -1);
        lua_pushliteral(loader->lua, "");
        lua_rawsetp(loader->lua, -2, &visited_key);
        lua_pop(loader->lua, 1);
    }
    return previous_location;
}

bool rf_declaration_is_visited(lua_State *lua, int index) {
    return get_metatable_string(lua, index, &visited_key);
}

static int construct_declaration(lua_State *lua) {
    rf_declaration_push_table(lua, 1, lua_tostring(lua, lua_upvalueindex(1)));
    if (lua_toboolean(lua, lua_upvalueindex(2)) && !rf_loader_get_from_state(lua)->is_loaded)
        rf_loader_append_to_registry(rf_loader_get_from_state(lua), REGISTRY_OBJECTS);
    return 1;
}

void rf_declaration_register_constructor(struct loader *loader, const char *kind, bool is_object) {
    lua_pushstring(loader->lua, kind);
    lua_pushboolean(loader->lua, is_object);
    lua_pushcclosure(loader->lua, construct_declaration, 2);
    lua_setglobal(loader->lua, kind);
}

static int add_children(lua_State *lua) {
    if (lua_gettop(lua) < 2)
        rf_script_raise_format(lua, RF_ERROR_MISSING_VALUE,
                               "add needs a colon and an object, as in meadow:add(sphere { ... })");
    luaL_checktype(lua, 1, LUA_TTABLE);
    for (int i = 2; i <= lua_gettop(lua); i++) {
        if (!*rf_declaration_get_kind(lua, i))
            rf_script_raise_format(lua, RF_ERROR_INVALID_ARGUMENT, "add takes objects such as sphere { ... }, not a %s",
                                   luaL_typename(lua, i));
        lua_pushvalue(lua, i);
        lua_rawseti(lua, 1, (lua_Integer)lua_rawlen(lua, 1) + 1);
    }
    return lua_gettop(lua) - 1;
}

void rf_declaration_register_metatable(struct loader *loader) {
    luaL_newmetatable(loader->lua, DECLARATION_METATABLE);
    lua_pushcfunction(loader->lua, add_children);
    lua_setfield(loader->lua, -2, "add");
    lua_pop(loader->lua, 1);
}
