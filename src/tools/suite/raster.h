// The Lua userdata that images and regions share: a struct image followed by its pixels, all owned by Lua.
#pragma once

#include "image/image.h"
#include "script/script.h"

// Pushes zeroed pixels with the size, channel count and sample type of `format`.
struct image *rf_raster_push(lua_State *lua, const char *metatable, struct image format);
// Also defines the fields `width` and `height`. Reading an unknown field raises an error.
void rf_raster_define_metatable(lua_State *lua, const char *metatable, const luaL_Reg *methods);
// Raises RF_ERROR_SIZE_MISMATCH unless the sizes are equal.
void rf_raster_check_size(lua_State *lua, const struct image *a, const struct image *b);
