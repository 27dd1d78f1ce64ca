#include "script/sandbox.h"

#include <lualib.h>
#include <math.h>

#include "base/hash.h"

// The addresses are keys in the registry, which neither scripts nor the purity check can access.
static const char metatables_key, traversals_key;

static void clear_tracked_metatables(lua_State *lua) {
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &metatables_key);
}

// Finalizers run outside the time limit, and the content of a weak table depends on when the collector runs.
static void check_metatable(lua_State *lua, int index, const char *location) {
    static const char *const forbidden_keys[] = {"__gc", "__mode"};
    index = lua_absindex(lua, index);
    for (size_t i = 0; i < ARRAY_SIZE(forbidden_keys); i++, lua_pop(lua, 1)) {
        lua_pushstring(lua, forbidden_keys[i]);
        if (lua_rawget(lua, index) != LUA_TNIL) {
            struct rf_error error;
            rf_error_set(&error, RF_ERROR_UNSUPPORTED_FEATURE,
                         "%s: __gc and __mode are not available; remove %s from the metatable", location,
                         forbidden_keys[i]);
            rf_script_raise_error(lua, &error);
        }
    }
}

// track_metatable(table) checks the table now, and records it for check_tracked_metatables.
static int track_metatable(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &metatables_key);
    lua_pushvalue(lua, 1);
    rf_script_push_source_location(lua);
    check_metatable(lua, 1, lua_tostring(lua, -1));
    lua_rawset(lua, -3);
    return 0;
}

static void check_tracked_metatables(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &metatables_key);
    lua_pushnil(lua);
    for (bool is_first = true; lua_next(lua, -2); lua_pop(lua, 1), is_first = false) {
        if (is_first)
            clear_tracked_metatables(lua);
        check_metatable(lua, -2, lua_tostring(lua, -1));
    }
}

// get_traversals() returns the weak-keyed table that holds the state of next() for each table.
static int push_traversal_table(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &traversals_key);
    return 1;
}

static void create_traversal_table(lua_State *lua) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushliteral(lua, "k");
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, -2);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &traversals_key);
}

// Replaces math.random, with the same arguments.
static int generate_random_number(lua_State *lua) {
    uint64_t *state = &rf_script_get_from_state(lua)->random_state;
    if (lua_gettop(lua) == 0) {
        lua_pushnumber(lua, rf_random_generate_double(state));
        return 1;
    }
    if (lua_gettop(lua) == 1 && luaL_checkinteger(lua, 1) == 0) {
        lua_pushinteger(lua, (lua_Integer)rf_random_generate_u64(state));
        return 1;
    }
    lua_Integer min = lua_gettop(lua) > 1 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer max = luaL_checkinteger(lua, MIN(lua_gettop(lua), 2));
    luaL_argcheck(lua, min <= max, 1, "interval is empty");
    uint64_t range = (uint64_t)max - (uint64_t)min + 1; // 0 for all 64-bit integers
    uint64_t bits = rf_random_generate_u64(state);
    uint64_t result = (uint64_t)min + (range ? bits % range : bits);
    lua_pushinteger(lua, (lua_Integer)result);
    return 1;
}

static int set_random_seed(lua_State *lua) {
    double seed = luaL_optnumber(lua, 1, 0);
    rf_script_get_from_state(lua)->random_state = rf_hash_compute_u64(&seed, sizeof seed, 0);
    return 0;
}

static double hash_lattice_point(uint64_t x, uint64_t y, uint64_t z) {
    uint64_t state = x * 0xD1B54A32D192ED03U + y * 0xABC98388FB8FAC03U + z * 0x8CB92BA72F3D8DD7U;
    return rf_random_generate_double(&state);
}

// noise(x, y, z) returns value noise from 0 to 1. `y` and `z` default to 0.
static int evaluate_value_noise(lua_State *lua) {
    uint64_t cell[3];
    double weights[3], sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        double coordinate = axis ? luaL_optnumber(lua, axis + 1, 0) : luaL_checknumber(lua, 1);
        double fraction = coordinate - floor(coordinate);
        luaL_argcheck(lua, fabs(coordinate) < 1e15, axis + 1, "not a finite number");
        cell[axis] = (uint64_t)(int64_t)floor(coordinate);
        weights[axis] = fraction * fraction * (3 - 2 * fraction);
    }
    for (unsigned corner = 0; corner < 8; corner++) {
        double weight = 1;
        for (unsigned axis = 0; axis < 3; axis++)
            weight *= corner >> axis & 1 ? weights[axis] : 1 - weights[axis];
        sum +=
            weight * hash_lattice_point(cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1), cell[2] + (corner >> 2));
    }
    lua_pushnumber(lua, sum);
    return 1;
}

// get_serial_number(value) returns 0 unless the value is a table or a closure.
static int get_serial_number(lua_State *lua) {
    bool is_allocated =
        lua_istable(lua, 1) || (lua_isfunction(lua, 1) && (!lua_iscfunction(lua, 1) || lua_getupvalue(lua, 1, 1)));
    lua_pushinteger(lua, is_allocated ? (lua_Integer)rf_script_get_serial_number(lua_topointer(lua, 1)) : 0);
    return 1;
}

static int print_line(lua_State *lua) {
    const struct script_host *host = &rf_script_get_from_state(lua)->host;
    const char *line = luaL_checkstring(lua, 1);
    if (host->print)
        host->print(host->context, line);
    return 0;
}

// tag_error(kind, message) returns the message, which gets the error code of `kind` if it is raised.
static int tag_error(lua_State *lua) {
    static const char *const kinds[] = {"unknown_name", "unsupported_feature", nullptr};
    static constexpr enum rf_error_code codes[] = {RF_ERROR_UNKNOWN_NAME, RF_ERROR_UNSUPPORTED_FEATURE};
    struct rf_error *raised = &rf_script_get_from_state(lua)->raised_error;
    if (!rf_error_is_system(raised->code))
        rf_error_set(raised, codes[luaL_checkoption(lua, 1, nullptr, kinds)], "%s", luaL_checkstring(lua, 2));
    return 1;
}

static int open_libraries(lua_State *lua) {
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_MATHLIBNAME, luaopen_math},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_UTF8LIBNAME, luaopen_utf8}};
    static const luaL_Reg native_functions[] = {
        {"random", generate_random_number},
        {"randomseed", set_random_seed},
        {"noise", evaluate_value_noise},
        {"get_serial_number", get_serial_number},
        {"print", print_line},
        {"tag_error", tag_error},
        {"track_metatable", track_metatable},
        {"get_traversals", push_traversal_table},
        {},
    };
    static const unsigned char source[] = {
#embed "sandbox.lua" suffix(, 0)
    };
    for (size_t i = 0; i < ARRAY_SIZE(libraries); i++)
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
    clear_tracked_metatables(lua);
    create_traversal_table(lua);
    rf_script_compile_library(lua, "sandbox.lua", source);
    luaL_newlib(lua, native_functions);
    lua_call(lua, 1, 0);
    return 0;
}

void rf_sandbox_init_script(struct script *script, void *owner, double timeout_seconds) {
    rf_script_init(
        script, owner, timeout_seconds,
        (struct script_environment){.open_libraries = open_libraries, .check_after_call = check_tracked_metatables});
}
