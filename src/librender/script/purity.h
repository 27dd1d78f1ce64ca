// Detection of impure Lua functions: those that modify reachable state, and so may return different results for the
// same time.
#pragma once

#include <lua.h>
#include <stdint.h>

// Hashes all that is reachable from the value at `index` through tables, metatables and upvalues. The hash includes
// addresses, so it is comparable only within one Lua state. May raise a Lua error.
uint64_t rf_purity_hash_reachable_state(lua_State *lua, int index);
