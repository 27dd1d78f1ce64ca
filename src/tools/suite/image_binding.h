// Images as Lua userdata, in the layout and color encoding of struct image. docs/testing.md lists their methods, which
// measure in levels (255 is full scale) and count pixels from the top left.
#pragma once

#include "image/image.h"
#include "script/script.h"

// Defines the image and region metatables, and adds the functions that create regions to the table on top of the stack.
void rf_image_binding_register(lua_State *lua);
// Sets the rules by which is_flat judges, and whose ignore_alpha `matches` applies. They are borrowed until the next
// call. nullptr selects the defaults.
void rf_image_binding_set_rules(lua_State *lua, const struct rf_compare_options *rules);
// Pushes a zeroed image, which Lua owns.
struct image *rf_image_binding_push(lua_State *lua, int width, int height, int channel_count, enum rf_sample_type type);
// Raises a Lua error unless the argument at `index` is an image.
struct image *rf_image_binding_check(lua_State *lua, int index);
