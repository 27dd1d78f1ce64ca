// Conversions between Lua values and C values for the suite's built-in library. Any of them may raise a Lua error, so
// the caller must own the destination outside the Lua call.
#pragma once

#include "base/json.h"
#include "script/script.h"
#include "suite/image_source.h"

// The get functions read the field `key` of the table on top of the stack, and leave the stack unchanged.
bool rf_lua_get_boolean_field(lua_State *lua, const char *key);
// Returns `fallback` if the field is not a number.
double rf_lua_get_number_field(lua_State *lua, const char *key, double fallback);
// Returns a copy that the caller frees, or nullptr if the field is not a string.
[[nodiscard]] char *rf_lua_get_string_field(lua_State *lua, const char *key);
// Appends the items of an array of strings. A missing field is an empty array.
void rf_lua_get_string_list_field(lua_State *lua, const char *key, struct string_list *list);

// Appends the items of the array of strings at the absolute stack `index`.
void rf_lua_read_string_list(lua_State *lua, int index, struct string_list *list);
// Fills a zeroed `source` from the table on top of the stack, which resolve_source in sources.lua returned.
void rf_lua_read_image_source(lua_State *lua, struct image_source *source);

// The set functions write the field `key` of the table on top of the stack. A nullptr `text` writes nil.
void rf_lua_set_string_field(lua_State *lua, const char *key, const char *text);
void rf_lua_set_number_field(lua_State *lua, const char *key, double number);
void rf_lua_set_integer_field(lua_State *lua, const char *key, lua_Integer number);

void rf_lua_push_string_list(lua_State *lua, const struct string_list *list);
// Objects and arrays become tables, and null becomes nil.
void rf_lua_push_json(lua_State *lua, const json_t *value);
