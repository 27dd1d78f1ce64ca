#include "suite/raster.h"

#include <string.h>

struct image *rf_raster_push(lua_State *lua, const char *metatable, struct image format) {
    size_t size = rf_image_get_pixel_count(&format) * rf_image_get_bytes_per_pixel(&format);
    struct image *image = lua_newuserdatauv(lua, sizeof format + size, 0);
    *image = format;
    image->pixels = memset(image + 1, 0, size);
    luaL_setmetatable(lua, metatable);
    return image;
}

static int index_raster(lua_State *lua) {
    const struct image *image = lua_touserdata(lua, 1);
    const char *key = luaL_checkstring(lua, 2);
    if (strcmp(key, "width") == 0 || strcmp(key, "height") == 0)
        lua_pushinteger(lua, *key == 'w' ? image->width : image->height);
    else if (*key == '_' || lua_getfield(lua, lua_upvalueindex(1), key) == LUA_TNIL)
        rf_script_raise_format(lua, RF_ERROR_UNKNOWN_NAME, "the %s has no field or method '%s'",
                               image->channel_count == 1 ? "region" : "image", key);
    return 1;
}

void rf_raster_define_metatable(lua_State *lua, const char *metatable, const luaL_Reg *methods) {
    luaL_newmetatable(lua, metatable);
    luaL_setfuncs(lua, methods, 0);
    lua_pushvalue(lua, -1);
    lua_pushcclosure(lua, index_raster, 1);
    lua_setfield(lua, -2, "__index");
    lua_pushstring(lua, metatable);
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 1);
}

void rf_raster_check_size(lua_State *lua, const struct image *a, const struct image *b) {
    if (a->width != b->width || a->height != b->height)
        rf_script_raise_format(lua, RF_ERROR_SIZE_MISMATCH, "the sizes differ: %dx%d and %dx%d", a->width, a->height,
                               b->width, b->height);
}
