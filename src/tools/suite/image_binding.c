#include "suite/image_binding.h"

#include <math.h>
#include <string.h>

#include "compare/operand.h"
#include "image/metadata.h"
#include "report/image_comparison.h"
#include "suite/flicker.h"
#include "suite/lua_values.h"
#include "suite/region.h"

static constexpr char RULES_REGISTRY_KEY[] = "comparison rules";

static constexpr char IMAGE_METATABLE[] = "image";

struct image *rf_image_binding_push(lua_State *lua, int width, int height, int channel_count,
                                    enum rf_sample_type type) {
    return rf_raster_push(
        lua, IMAGE_METATABLE,
        (struct image){.width = width, .height = height, .channel_count = channel_count, .type = type});
}

struct image *rf_image_binding_check(lua_State *lua, int index) {
    return luaL_checkudata(lua, index, IMAGE_METATABLE);
}

static const struct image *check_second_image(lua_State *lua, const struct image *image) {
    const struct image *other = rf_image_binding_check(lua, 2);
    rf_raster_check_size(lua, image, other);
    luaL_argcheck(lua, other->channel_count == image->channel_count, 2, "only one of the images has an alpha channel");
    return other;
}

// Returns a sample in levels, where 255 is full scale. 16-bit and float samples give fractional levels.
static double get_sample_level(const struct image *image, size_t sample) {
    return image->type == RF_SAMPLE_U8    ? image->pixels[sample]
           : image->type == RF_SAMPLE_U16 ? image->pixels_u16[sample] / 257.0
                                          : 255.0 * image->pixels_f32[sample];
}

static size_t get_sample_index(const struct image *image, int x, int y) {
    return (size_t)y * rf_image_get_samples_per_row(image) + (size_t)x * (size_t)image->channel_count;
}

static int get_pixel(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1);
    double x = floor(luaL_checknumber(lua, 2)), y = floor(luaL_checknumber(lua, 3));
    if (!(x >= 0 && y >= 0 && x < image->width && y < image->height))
        rf_script_raise_format(lua, RF_ERROR_OUT_OF_RANGE, "the pixel (%g, %g) is outside the %dx%d image", x, y,
                               image->width, image->height);
    for (size_t c = 0; c < 4; c++)
        lua_pushnumber(lua, c < (size_t)image->channel_count
                                ? get_sample_level(image, get_sample_index(image, (int)x, (int)y) + c)
                                : 255);
    return 4;
}

// Pushes the RGB statistics of `image`, minus `other` unless that is nullptr, within `region` unless that is nullptr.
static int push_statistics(lua_State *lua, const struct image *image, const struct image *other,
                           const struct image *region) {
    double sums[3] = {0, 0, 0}, magnitude_sum = 0, min_level = INFINITY, max_level = -INFINITY, pixel_count = 0;
    for (size_t i = 0; i < rf_image_get_pixel_count(image); i++)
        for (size_t c = 0; c < 3 && (!region || region->pixels[i]); c++) {
            size_t sample = i * (size_t)image->channel_count + c;
            double level = get_sample_level(image, sample), other_level = other ? get_sample_level(other, sample) : 0;
            level = level == other_level ? 0 : level - other_level; // equal infinities do not differ
            sums[c] += level;
            magnitude_sum += fabs(level);
            min_level = MIN(min_level, level);
            max_level = MAX(max_level, level);
            pixel_count += c == 0;
        }
    if (pixel_count == 0)
        rf_script_raise_format(lua, RF_ERROR_EMPTY_INPUT, "the region is empty, so there is nothing to measure");
    if (isnan(magnitude_sum)) // so that every comparison with a limit fails
        min_level = max_level = NAN;
    lua_newtable(lua);
    for (int c = 0; c < 3; c++)
        rf_lua_set_number_field(lua, (const char *[]){"red", "green", "blue"}[c], sums[c] / pixel_count);
    rf_lua_set_number_field(lua, "mean", magnitude_sum / pixel_count / 3);
    rf_lua_set_number_field(lua, "min", min_level);
    rf_lua_set_number_field(lua, "max", max_level);
    rf_lua_set_number_field(lua, "worst", fmax(max_level, -min_level));
    return 1;
}

static int compute_statistics(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1);
    return push_statistics(lua, image, nullptr, rf_region_get_optional(lua, 2, image));
}

static int compute_difference_statistics(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1);
    return push_statistics(lua, image, check_second_image(lua, image), rf_region_get_optional(lua, 3, image));
}

static bool pixels_differ(const struct image *a, size_t index_a, const struct image *b, size_t index_b,
                          double threshold) {
    for (size_t c = 0; c < (size_t)a->channel_count; c++)
        if (get_sample_level(a, index_a + c) != get_sample_level(b, index_b + c) &&
            !(fabs(get_sample_level(a, index_a + c) - get_sample_level(b, index_b + c)) <= threshold))
            return true;
    return false;
}

static int select_changed_pixels(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1), *other = check_second_image(lua, image);
    double threshold = luaL_optnumber(lua, 3, 0);
    struct image *region = rf_region_push(lua, image->width, image->height);
    for (size_t i = 0, channel_count = (size_t)image->channel_count; i < rf_image_get_pixel_count(image); i++)
        region->pixels[i] = pixels_differ(image, i * channel_count, other, i * channel_count, threshold);
    return 1;
}

static int select_edge_pixels(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1);
    double threshold = luaL_optnumber(lua, 2, 4);
    struct image *region = rf_region_push(lua, image->width, image->height);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++)
            for (int is_vertical = 0; is_vertical < 2; is_vertical++) {
                int next_x = MIN(x + !is_vertical, image->width - 1), next_y = MIN(y + is_vertical, image->height - 1);
                if (pixels_differ(image, get_sample_index(image, x, y), image, get_sample_index(image, next_x, next_y),
                                  threshold))
                    *rf_image_get_pixel(region, x, y) = *rf_image_get_pixel(region, next_x, next_y) = 1;
            }
    return 1;
}

void rf_image_binding_set_rules(lua_State *lua, const struct rf_compare_options *rules) {
    lua_pushlightuserdata(lua, (void *)rules);
    lua_setfield(lua, LUA_REGISTRYINDEX, RULES_REGISTRY_KEY);
}

static struct rf_compare_options get_rules(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, RULES_REGISTRY_KEY);
    const struct rf_compare_options *rules = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return rules ? *rules : rf_compare_get_default_options();
}

static int is_flat(lua_State *lua) {
    const struct rf_compare_options rules = get_rules(lua);
    lua_pushboolean(lua, rf_operand_is_blank(rf_image_binding_check(lua, 1), &rules));
    return 1;
}

// actual:matches(expected, profile): returns whether the comparison passes, and the reason.
static int compare_with_expected(lua_State *lua) {
    const struct image *actual = rf_image_binding_check(lua, 1), *expected = rf_image_binding_check(lua, 2);
    struct rule_settings rules = rf_rule_settings_get_defaults();
    rules.options.profile = (enum rf_profile)luaL_checkoption(lua, 3, "default", rf_rule_flag_table->choices);
    rules.options.ignore_alpha = get_rules(lua).ignore_alpha;
    struct comparison comparison;
    struct rf_error error;
    if (!rf_image_comparison_init(&comparison, expected, actual, &rules, false, &error))
        rf_script_raise_error(lua, &error);
    lua_pushboolean(lua, comparison.verdict.passed);
    lua_pushstring(lua, comparison.verdict.reason);
    rf_comparison_finish(&comparison);
    return 2;
}

// select_pixels_by_color(image, set): returns the region of pixels whose color, as 0xRRGGBB, is a key of the set.
static int select_pixels_by_color(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1);
    struct image *region = rf_region_push(lua, image->width, image->height);
    for (size_t i = 0; i < rf_image_get_pixel_count(image); i++) {
        region->pixels[i] = lua_rawgeti(lua, 2, rf_image_get_packed_rgb(image, i)) != LUA_TNIL;
        lua_pop(lua, 1);
    }
    return 1;
}

// select_non_finite_pixels(image): returns the region of pixels that contain NaN or infinity.
static int select_non_finite_pixels(lua_State *lua) {
    const struct image *image = rf_image_binding_check(lua, 1);
    struct image *region = rf_region_push(lua, image->width, image->height);
    for (size_t i = 0; i < rf_image_get_sample_count(image); i++)
        if (!isfinite(rf_image_get_normalized_sample(image, i)))
            region->pixels[i / (size_t)image->channel_count] = 1;
    return 1;
}

// find_flash(levels, block_pixels, motion_pixels, frame...): returns the levels of the flash in the third of five
// frames, or 0, and then its x, y and size. The first and the last frame may be nil.
static int find_flash(lua_State *lua) {
    constexpr int first_argument = 4;
    const struct image *center = rf_image_binding_check(lua, first_argument + FLICKER_CENTER_INDEX);
    const struct image *frames[FLICKER_WINDOW_SIZE] = {};
    for (int i = 0; i < FLICKER_WINDOW_SIZE; i++) {
        if (abs(i - FLICKER_CENTER_INDEX) > 1 && lua_isnoneornil(lua, first_argument + i))
            continue;
        frames[i] = rf_image_binding_check(lua, first_argument + i);
        rf_raster_check_size(lua, center, frames[i]);
        if (frames[i]->channel_count != center->channel_count)
            rf_script_raise_format(lua, RF_ERROR_SIZE_MISMATCH, "consecutive frames have %d and %d channels",
                                   center->channel_count, frames[i]->channel_count);
    }
    struct flicker_limits limits = {.levels = (float)luaL_checknumber(lua, 1),
                                    .block_pixels = (float)luaL_checknumber(lua, 2),
                                    .motion_pixels = (float)luaL_checknumber(lua, 3)};
    double start_seconds = rf_script_get_cpu_seconds();
    struct flash flash = rf_flicker_find_flash(frames, limits);
    rf_script_extend_timeout(rf_script_get_from_state(lua), start_seconds);
    lua_pushnumber(lua, flash.levels);
    lua_pushinteger(lua, flash.x);
    lua_pushinteger(lua, flash.y);
    lua_pushinteger(lua, flash.block_pixels);
    return 4;
}

// The pixels are part of the userdata.
static int release_metadata(lua_State *lua) {
    rf_image_discard_metadata(rf_image_binding_check(lua, 1));
    return 0;
}

void rf_image_binding_register(lua_State *lua) {
    static const luaL_Reg methods[] = {{"pixel", get_pixel},
                                       {"statistics", compute_statistics},
                                       {"minus", compute_difference_statistics},
                                       {"changes", select_changed_pixels},
                                       {"edges", select_edge_pixels},
                                       {"is_flat", is_flat},
                                       {"matches", compare_with_expected},
                                       {"__gc", release_metadata},
                                       {}};
    rf_raster_define_metatable(lua, IMAGE_METATABLE, methods);
    lua_pushcfunction(lua, select_pixels_by_color);
    lua_setfield(lua, -2, "select_pixels_by_color");
    lua_pushcfunction(lua, select_non_finite_pixels);
    lua_setfield(lua, -2, "select_non_finite_pixels");
    lua_pushcfunction(lua, find_flash);
    lua_setfield(lua, -2, "find_flash");
    rf_region_register(lua);
}
