#include "script/purity.h"

#include <string.h>

#include "base/hash.h"

// A breadth-first traversal. Recursion could overflow the C stack on a long chain of tables.
struct traversal {
    lua_State *lua;
    int visited_stack_index, queue_stack_index;
    lua_Integer queued_count;
};

// Returns a shallow hash of the value at `index`, and enqueues the value if it is an unvisited table or Lua function.
static uint64_t visit_value(struct traversal *traversal, int index) {
    lua_State *lua = traversal->lua;
    int type = lua_type(lua, index);
    size_t length = 0;
    if (type == LUA_TSTRING) {
        const char *text = lua_tolstring(lua, index, &length);
        return rf_hash_compute_u64(text, length, 0);
    }
    if (type == LUA_TNUMBER) {
        double number = lua_tonumber(lua, index);
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        return bits;
    }
    const void *address = lua_topointer(lua, index);
    if (type == LUA_TTABLE || (type == LUA_TFUNCTION && !lua_iscfunction(lua, index))) {
        index = lua_absindex(lua, index);
        if (lua_rawgetp(lua, traversal->visited_stack_index, address) == LUA_TNIL) {
            lua_pushboolean(lua, 1);
            lua_rawsetp(lua, traversal->visited_stack_index, address);
            lua_pushvalue(lua, index);
            lua_rawseti(lua, traversal->queue_stack_index, ++traversal->queued_count);
        }
        lua_pop(lua, 1);
    }
    return (uint64_t)(uintptr_t)address + 2 * (uint64_t)type + (uint64_t)lua_toboolean(lua, index);
}

static uint64_t hash_combine(uint64_t a, uint64_t b) {
    b ^= rf_random_generate_u64(&a);
    return rf_random_generate_u64(&b);
}

// Hashes the table or function on top of the stack. The sum is independent of the order of iteration.
static uint64_t hash_members(struct traversal *traversal) {
    lua_State *lua = traversal->lua;
    uint64_t sum = 0;
    if (lua_isfunction(lua, -1)) {
        for (int i = 1; lua_getupvalue(lua, -1, i); i++, lua_pop(lua, 1))
            sum += hash_combine((uint64_t)i, visit_value(traversal, -1));
        return sum;
    }
    if (lua_getmetatable(lua, -1)) {
        sum = visit_value(traversal, -1);
        lua_pop(lua, 1);
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        sum += hash_combine(visit_value(traversal, -2), visit_value(traversal, -1));
    return sum;
}

uint64_t rf_purity_hash_reachable_state(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    lua_createtable(lua, 0, 64);
    lua_createtable(lua, 64, 0);
    struct traversal traversal = {
        .lua = lua, .visited_stack_index = lua_absindex(lua, -2), .queue_stack_index = lua_absindex(lua, -1)};
    uint64_t sum = visit_value(&traversal, index);
    for (lua_Integer queue_index = 1; queue_index <= traversal.queued_count; queue_index++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, traversal.queue_stack_index, queue_index);
        sum += hash_combine((uint64_t)(uintptr_t)lua_topointer(lua, -1), hash_members(&traversal));
    }
    lua_pop(lua, 2);
    return sum;
}
