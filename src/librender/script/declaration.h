// Declarations: Lua tables whose metatable records their kind, such as "sphere", and their source location.
#pragma once

#include "script/loader.h"

// Creates the table of the methods of all declarations. Call this first.
void rf_declaration_register_metatable(struct loader *loader);
// Defines a global function that creates declarations of `kind`. With `is_object`, they are added to REGISTRY_OBJECTS.
void rf_declaration_register_constructor(struct loader *loader, const char *kind, bool is_object);
// Pushes a declaration with a shallow copy of the fields of the table at `index`, which may be nil.
void rf_declaration_push_table(lua_State *lua, int index, const char *kind);
// Returns the kind of the declaration at `index`, or "" for any other value.
const char *rf_declaration_get_kind(lua_State *lua, int index);
// Marks the declaration on top of the stack as visited, and sets loader->source_location to its location. Returns the
// previous location, for the caller to restore.
const char *rf_declaration_enter_scope(struct loader *loader);
// Returns true if rf_declaration_enter_scope was called for the declaration at `index`.
bool rf_declaration_is_visited(lua_State *lua, int index);
