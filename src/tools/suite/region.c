#include "suite/region.h"

#include <math.h>

static constexpr char REGION_METATABLE[] = "region";

struct image *rf_region_push(lua_State *lua, int width, int height) {
    return rf_raster_push(lua, REGION_METATABLE, (struct image){.width = width, .height = height, .channel_count = 1});
}

static const struct image *check_region(lua_State *lua, int index) {
    return luaL_checkudata(lua, index, REGION_METATABLE);
}

const struct image *rf_region_get_optional(lua_State *lua, int index, const struct image *image) {
    if (lua_isnoneornil(lua, index))
        return nullptr;
    rf_raster_check_size(lua, check_region(lua, index), image);
    return check_region(lua, index);
}

// rasterize_shape(frame_width, frame_height, x, y, width, height, is_ellipse): a rectangle, or its inscribed ellipse.
static int rasterize_shape(lua_State *lua) {
    double half_width = luaL_checknumber(lua, 5) / 2, half_height = luaL_checknumber(lua, 6) / 2;
    double center_x = luaL_checknumber(lua, 3) + half_width, center_y = luaL_checknumber(lua, 4) + half_height;
    bool is_ellipse = lua_toboolean(lua, 7);
    struct image *region = rf_region_push(lua, (int)lua_tointeger(lua, 1), (int)lua_tointeger(lua, 2));
    for (int y = 0; y < region->height; y++)
        for (int x = 0; x < region->width; x++) {
            double u = fabs(x + 0.5 - center_x) / half_width, v = fabs(y + 0.5 - center_y) / half_height;
            *rf_image_get_pixel(region, x, y) = is_ellipse ? u * u + v * v <= 1 : u <= 1 && v <= 1;
        }
    return 1;
}

// Bit 2a + b of `truth_table` is the result for a pixel with the value a in argument 1 and b in argument 2.
static int combine_regions(lua_State *lua, unsigned truth_table) {
    const struct image *a = check_region(lua, 1), *b = check_region(lua, 2);
    rf_raster_check_size(lua, a, b);
    struct image *result = rf_region_push(lua, a->width, a->height);
    for (size_t i = 0; i < rf_image_get_pixel_count(a); i++)
        result->pixels[i] = truth_table >> (2 * a->pixels[i] + b->pixels[i]) & 1;
    return 1;
}

static int intersect_regions(lua_State *lua) {
    return combine_regions(lua, 0b1000);
}

static int unite_regions(lua_State *lua) {
    return combine_regions(lua, 0b1110);
}

static int subtract_regions(lua_State *lua) {
    return combine_regions(lua, 0b0100);
}

static int invert_region(lua_State *lua) {
    return combine_regions(lua, 0b0001); // Lua passes a unary operator's operand twice
}

// Dilates (`value` 1) or erodes (`value` 0) with a square structuring element, in two separable passes.
static int apply_morphology(lua_State *lua, uint8_t value) {
    const struct image *source = check_region(lua, 1);
    double requested_radius = luaL_optnumber(lua, 2, 1);
    if (!(requested_radius >= 0 && requested_radius <= 1000))
        rf_script_raise_format(lua, RF_ERROR_OUT_OF_RANGE, "the radius is %g; expected 0 to 1000 pixels",
                               requested_radius);
    int radius = (int)ceil(requested_radius);
    for (int is_vertical = 0; is_vertical < 2; is_vertical++) {
        struct image *destination = rf_region_push(lua, source->width, source->height);
        for (int y = 0; y < source->height; y++)
            for (int x = 0; x < source->width; x++) {
                bool found = false;
                for (int offset = -radius; offset <= radius && !found; offset++)
                    found = *rf_image_get_pixel(source, CLAMP(x + !is_vertical * offset, 0, source->width - 1),
                                                CLAMP(y + is_vertical * offset, 0, source->height - 1)) == value;
                *rf_image_get_pixel(destination, x, y) = found == value;
            }
        source = destination;
    }
    return 1;
}

static int dilate_region(lua_State *lua) {
    return apply_morphology(lua, 1);
}

static int erode_region(lua_State *lua) {
    return apply_morphology(lua, 0);
}

static lua_Integer compute_moments(const struct image *region, double *sum_x, double *sum_y) {
    lua_Integer count = 0;
    for (int y = 0; y < region->height; y++)
        for (int x = 0; x < region->width; x++)
            if (*rf_image_get_pixel(region, x, y)) {
                count++;
                *sum_x += x + 0.5;
                *sum_y += y + 0.5;
            }
    return count;
}

static int compute_area(lua_State *lua) {
    lua_pushinteger(lua, compute_moments(check_region(lua, 1), &(double){}, &(double){}));
    return 1;
}

static int compute_centroid(lua_State *lua) {
    double x = 0, y = 0, count = (double)compute_moments(check_region(lua, 1), &x, &y);
    lua_pushnumber(lua, x / count); // NaN for an empty region, which fails any comparison
    lua_pushnumber(lua, y / count);
    return 2;
}

static int contains_point(lua_State *lua) {
    const struct image *region = check_region(lua, 1);
    double x = luaL_checknumber(lua, 2), y = luaL_checknumber(lua, 3);
    lua_pushboolean(lua, x >= 0 && y >= 0 && x < region->width && y < region->height &&
                             *rf_image_get_pixel(region, (int)x, (int)y));
    return 1;
}

void rf_region_register(lua_State *lua) {
    static const luaL_Reg methods[] = {{"__band", intersect_regions}, {"__bor", unite_regions},
                                       {"__sub", subtract_regions},   {"__bnot", invert_region},
                                       {"grow", dilate_region},       {"shrink", erode_region},
                                       {"area", compute_area},        {"center", compute_centroid},
                                       {"contains", contains_point},  {}};
    rf_raster_define_metatable(lua, REGION_METATABLE, methods);
    lua_pushcfunction(lua, rasterize_shape);
    lua_setfield(lua, -2, "rasterize_shape");
}
