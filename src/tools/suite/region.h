// Sets of pixels as Lua userdata: one 8-bit channel of 0 or 1, top row first. A shape covers a pixel if it contains the
// pixel's center.
#pragma once

#include "suite/raster.h"

// Defines the metatable, and adds rasterize_shape to the table on top of the stack.
void rf_region_register(lua_State *lua);
// Pushes an empty region, which Lua owns.
struct image *rf_region_push(lua_State *lua, int width, int height);
// Returns the region argument at `index`, which must have the size of `image`, or nullptr if the argument is absent.
const struct image *rf_region_get_optional(lua_State *lua, int index, const struct image *image);
