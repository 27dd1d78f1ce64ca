#include "script/field.h"

#include <string.h>

#include "image/image.h"

// Describes the value on top of the stack. May push the result.
static const char *describe_value(lua_State *lua) {
    const char *kind = rf_declaration_get_kind(lua, -1);
    if (lua_type(lua, -1) == LUA_TSTRING)
        return lua_pushfstring(lua, "'%s'", lua_tostring(lua, -1));
    if (*kind || lua_isfunction(lua, -1))
        return lua_pushfstring(lua, "a %s", *kind ? kind : "function");
    if (!lua_istable(lua, -1))
        return luaL_tolstring(lua, -1, nullptr);
    if (!lua_rawlen(lua, -1))
        return "a table with no list items";
    return lua_pushfstring(lua, "a list of %d", (int)lua_rawlen(lua, -1));
}

[[noreturn]] static void reject_value(struct loader *loader, enum rf_error_code code, const struct field *field,
                                      const char *expected) {
    const char *actual = describe_value(loader->lua);
    if (loader->is_loaded)
        rf_loader_raise_error(loader, code, field->name, "'%s' must be %s, not %s, at time %g", field->name, expected,
                              actual, loader->time_sample.scene_time);
    rf_loader_raise_error(loader, code, field->name, "'%s' must be %s, not %s", field->name, expected, actual);
}

void rf_field_raise_value_error(struct loader *loader, const struct field *field, const char *expected) {
    reject_value(loader, RF_ERROR_INVALID_ARGUMENT, field, expected);
}

void rf_field_call_function(struct loader *loader, uint64_t salt) {
    // Reseeding for each function and time makes math.random independent of the order of evaluation.
    loader->script.random_state =
        rf_hash_compute_u64(&loader->time_sample.local_time, sizeof(double), loader->scene->seed ^ salt << 32);
    lua_pushnumber(loader->lua, loader->time_sample.local_time);
    lua_pushnumber(loader->lua, loader->time_sample.time_scale);
    lua_pushnumber(loader->lua, loader->time_sample.scene_time);
    lua_call(loader->lua, 3, 1);
}

void rf_field_read_or_bind(struct loader *loader, const struct field *field, void *value) {
    lua_State *lua = loader->lua;
    if (lua_isfunction(lua, -1) && !field->is_constant && !loader->is_loaded) {
        LIST_PUSH(loader->bindings,
                  (struct field_binding){.field = *field, .value = value, .source_location = loader->source_location});
        rf_loader_push_registry_table(loader, REGISTRY_FUNCTIONS);
        lua_insert(lua, -2);
        lua_rawseti(lua, -2, (lua_Integer)loader->bindings.count);
    } else {
        if (lua_isfunction(lua, -1) && !field->is_constant)
            rf_field_call_function(loader, 0);
        field->read(loader, field, value);
    }
    lua_pop(lua, 1);
}

static const struct field *find_field(const struct field_set *sets, size_t set_count, const char *name) {
    for (size_t i = 0; i < set_count; i++)
        for (const struct field *field = sets[i].fields; field && field->name; field++)
            if (field->name[0] == name[0] && strcmp(field->name, name) == 0)
                return field;
    return nullptr;
}

[[noreturn]] static void raise_unknown_field(struct loader *loader, const struct field_set *sets, size_t set_count,
                                             const char *kind, const char *name) {
    if (strcmp(name, "shadow") == 0)
        rf_loader_raise_error(loader, RF_ERROR_UNKNOWN_NAME, name,
                              "%s has no field 'shadow', which is for directional, point and spot lights; objects have "
                              "'casts_shadow' and 'receives_shadow'",
                              kind);
    struct suggestion suggestion = {.unknown_name = name};
    for (size_t i = 0; i < set_count; i++)
        for (const struct field *field = sets[i].fields; field && field->name; field++)
            rf_suggestion_add_candidate(&suggestion, field->name);
    rf_loader_raise_error(loader, RF_ERROR_UNKNOWN_NAME, name, "%s has no field '%s'; %s", kind, name,
                          rf_suggestion_format_message(&suggestion));
}

static void reject_unknown_fields(struct loader *loader, const struct field_set *sets, size_t set_count,
                                  bool has_list) {
    lua_State *lua = loader->lua;
    const char *kind = *rf_declaration_get_kind(lua, -1) ? rf_declaration_get_kind(lua, -1) : "this table";
    lua_Integer length = has_list ? (lua_Integer)lua_rawlen(lua, -1) : 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING) {
            if (lua_tointeger(lua, -2) < 1 || lua_tointeger(lua, -2) > length)
                rf_loader_raise_error(loader, RF_ERROR_INVALID_ARGUMENT, nullptr,
                                      "%s has a value without a name; write name = value", kind);
            continue;
        }
        const char *name = lua_tostring(lua, -2);
        if (!find_field(sets, set_count, name))
            raise_unknown_field(loader, sets, set_count, kind, name);
    }
}

static int push_raw_field(lua_State *lua, int table, const char *name) {
    lua_pushstring(lua, name);
    return lua_rawget(lua, table);
}

void rf_field_read_table(struct loader *loader, const struct field_set *sets, size_t set_count, bool has_list,
                         int override_index) {
    lua_State *lua = loader->lua;
    int table = lua_gettop(lua);
    luaL_checkstack(lua, 24, nullptr);
    reject_unknown_fields(loader, sets, set_count, has_list);
    for (size_t i = 0; i < set_count; i++)
        for (const struct field *field = sets[i].fields; field && field->name; field++) {
            bool is_overridden = override_index && push_raw_field(lua, override_index, field->name) != LUA_TNIL;
            // If several sets have the name, the first one reads it.
            if (!is_overridden && push_raw_field(lua, table, field->name) != LUA_TNIL &&
                find_field(sets, set_count, field->name) == field)
                rf_field_read_or_bind(loader, field, (char *)sets[i].values + field->offset);
            lua_settop(lua, table);
        }
}

static double check_number(struct loader *loader, const struct field *field, bool is_integer) {
    bool has_range = field->min != 0 || field->max != 0;
    double number = lua_tonumber(loader->lua, -1);
    bool has_valid_type = lua_type(loader->lua, -1) == LUA_TNUMBER && (!is_integer || number == floor(number));
    if (has_valid_type && (has_range ? number >= field->min && number <= field->max : fabs(number) <= 1e12))
        return number;
    char expected[96] = "a finite number";
    if (has_range)
        snprintf(expected, sizeof expected, "%s from %g to %g", is_integer ? "an integer" : "a number", field->min,
                 field->max);
    reject_value(loader, has_valid_type ? RF_ERROR_OUT_OF_RANGE : RF_ERROR_INVALID_ARGUMENT, field, expected);
}

void rf_field_read_number(struct loader *loader, const struct field *field, void *value) {
    *(float *)value = (float)check_number(loader, field, false);
}

void rf_field_read_integer(struct loader *loader, const struct field *field, void *value) {
    *(int *)value = (int)check_number(loader, field, true);
}

void rf_field_read_boolean(struct loader *loader, const struct field *field, void *value) {
    if (!lua_isboolean(loader->lua, -1))
        rf_field_raise_value_error(loader, field, "true or false");
    *(bool *)value = lua_toboolean(loader->lua, -1);
}

void rf_field_read_enum(struct loader *loader, const struct field *field, void *value) {
    bool is_string = lua_type(loader->lua, -1) == LUA_TSTRING;
    int choice = is_string ? rf_string_find_choice(lua_tostring(loader->lua, -1), field->choices) : -1;
    if (choice < 0) {
        struct suggestion suggestion = {.unknown_name = ""};
        rf_suggestion_add_candidates(&suggestion, field->choices);
        snprintf(suggestion.message, sizeof suggestion.message, "one of %s", suggestion.candidates);
        reject_value(loader, is_string ? RF_ERROR_UNKNOWN_NAME : RF_ERROR_INVALID_ARGUMENT, field, suggestion.message);
    }
    *(int *)value = choice;
}

void rf_field_read_string(struct loader *loader, const struct field *field, void *value) {
    if (lua_type(loader->lua, -1) != LUA_TSTRING)
        rf_field_raise_value_error(loader, field, "a string");
    *(const char **)value = rf_scene_copy_string(loader->scene, lua_tostring(loader->lua, -1));
}

void rf_field_skip_value(struct loader *, const struct field *, void *) {}

size_t rf_field_check_list_length(struct loader *loader, const struct field *field, size_t min_count, size_t max_count,
                                  const char *expected) {
    if (!lua_istable(loader->lua, -1))
        rf_field_raise_value_error(loader, field, expected);
    size_t count = lua_rawlen(loader->lua, -1);
    if (count > max_count && min_count < max_count)
        reject_value(loader, RF_ERROR_LIMIT_EXCEEDED, field, expected);
    if (count < min_count || count > max_count)
        rf_field_raise_value_error(loader, field, expected);
    return count;
}

int rf_field_read_number_list(struct loader *loader, const struct field *field, float *numbers, int min_count,
                              int max_count, const char *expected) {
    int count = (int)rf_field_check_list_length(loader, field, (size_t)min_count, (size_t)max_count, expected);
    struct field element = *field;
    element.read = rf_field_read_number;
    for (int i = 0; i < count; i++) {
        lua_rawgeti(loader->lua, -1, i + 1);
        rf_field_read_or_bind(loader, &element, &numbers[i]);
    }
    return count;
}

void rf_field_read_vec3(struct loader *loader, const struct field *field, void *value) {
    rf_field_read_number_list(loader, field, ((vec3s *)value)->raw, 3, 3, "a list of three numbers, { x, y, z }");
}

void rf_field_read_scale(struct loader *loader, const struct field *field, void *value) {
    if (lua_type(loader->lua, -1) == LUA_TNUMBER)
        *(vec3s *)value = glms_vec3_broadcast((float)check_number(loader, field, false));
    else
        rf_field_read_number_list(loader, field, ((vec3s *)value)->raw, 3, 3, "a number, or a list of three");
}

void rf_field_read_vec2(struct loader *loader, const struct field *field, void *value) {
    float *pair = value;
    if (lua_type(loader->lua, -1) == LUA_TNUMBER)
        pair[0] = pair[1] = (float)check_number(loader, field, false);
    else
        rf_field_read_number_list(loader, field, pair, 2, 2, "a number, or a list of two");
}

// Returns true for three integers whose maximum is from 17 to 255. An HDR color that bright is rarely written in
// integers, and rgb() returns floats.
static bool is_probably_8bit_color(lua_State *lua) {
    constexpr lua_Integer MAX_PLAUSIBLE_HDR_VALUE = 16;
    lua_Integer max_value = 0;
    for (int i = 1; i <= 3; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        max_value = lua_isinteger(lua, -1) ? MAX(max_value, lua_tointeger(lua, -1)) : LUA_MAXINTEGER;
    }
    return max_value > MAX_PLAUSIBLE_HDR_VALUE && max_value <= UINT8_MAX;
}

void rf_field_read_color(struct loader *loader, const struct field *field, void *value) {
    static const char expected[] = "a color: \"#rrggbb\" in sRGB, or { r, g, b } in linear RGB";
    float *color = ((vec3s *)value)->raw;
    if (lua_type(loader->lua, -1) != LUA_TSTRING) {
        struct field channel = {.name = field->name, .max = 1e6, .is_constant = field->is_constant};
        rf_field_read_number_list(loader, &channel, color, 3, 3, expected);
        if (is_probably_8bit_color(loader->lua))
            rf_loader_add_warning(
                loader, field->name,
                "this color seems to range from 0 to 255, but a list is linear RGB, where 1 is white; write "
                "\"#rrggbb\", or rgb(color, factor) for an HDR color");
        return;
    }
    if (!rf_srgb_parse_hex(lua_tostring(loader->lua, -1), color))
        rf_field_raise_value_error(loader, field, expected);
    for (int i = 0; i < 3; i++)
        color[i] = rf_srgb_to_linear(color[i]);
}

void rf_field_read_points(struct loader *loader, const struct field *field, void *value) {
    char expected[64];
    snprintf(expected, sizeof expected, "a list of up to %d points, each { x, y%s }", field->array_length,
             field->component_count == 2 ? "" : ", z");
    struct point_list *points = value;
    size_t count = rf_field_check_list_length(loader, field, 0, (size_t)field->array_length, expected);
    rf_loader_reserve_memory(loader, count - MIN(count, points->capacity), sizeof *points->items);
    LIST_RESIZE(*points, count);
    for (size_t i = 0; i < count; i++, lua_pop(loader->lua, 1)) {
        lua_rawgeti(loader->lua, -1, (lua_Integer)i + 1);
        points->items[i] = VEC3(0, 0, 0);
        rf_field_read_number_list(loader, &(struct field){.name = field->name, .is_constant = true},
                                  points->items[i].raw, field->component_count, 3, expected);
    }
}
