#include "script/uniforms.h"

#include <string.h>

#include "glsl/uniforms.h"
#include "script/texture.h"

// Does not convert through float, which would round integers above 2^24.
static void read_integer_uniform(struct loader *loader, const struct field *field, void *value) {
    lua_State *lua = loader->lua;
    double number = lua_isboolean(lua, -1)             ? lua_toboolean(lua, -1)
                    : lua_type(lua, -1) == LUA_TNUMBER ? round(lua_tonumber(lua, -1))
                                                       : NAN;
    if (!(number >= INT32_MIN && number <= UINT32_MAX))
        rf_field_raise_value_error(loader, field, "a number that fits 32 bits, true or false");
    *(uint32_t *)value = (uint32_t)(int64_t)number;
}

static void read_uniform(struct loader *loader, const struct field *field, void *value) {
    lua_State *lua = loader->lua;
    int component_count = field->component_count, length = field->array_length;
    // An array is read element by element, and an integer vector component by component.
    int part_count = length > 1 ? length : field->is_integer ? component_count : 1;
    const struct field number = {.name = field->name};
    const struct field part = {.name = field->name,
                               .read = read_uniform,
                               .is_integer = field->is_integer,
                               .component_count = component_count * length / part_count,
                               .array_length = 1};
    float *numbers = value;
    char expected[48];
    snprintf(expected, sizeof expected, "a list of %d", length > 1 ? length : component_count);
    if (part_count > 1) {
        rf_field_check_list_length(loader, field, (size_t)part_count, (size_t)part_count, expected);
        for (int i = 0; i < part_count; i++, numbers += part.component_count) {
            lua_rawgeti(lua, -1, i + 1);
            rf_field_read_or_bind(loader, &part, numbers);
        }
    } else if (field->is_integer) {
        read_integer_uniform(loader, field, value);
    } else if (component_count == 1 && lua_isboolean(lua, -1)) {
        *numbers = (float)lua_toboolean(lua, -1);
    } else if (component_count == 1) {
        rf_field_read_number(loader, &number, numbers);
    } else if ((component_count == 3 || component_count == 4) && lua_type(lua, -1) == LUA_TSTRING) {
        numbers[component_count - 1] = 1;
        rf_field_read_color(loader, &number, numbers);
    } else {
        rf_field_read_number_list(loader, &number, numbers, component_count, component_count, expected);
    }
}

static void declare_uniforms(struct loader *loader, struct material *material, const struct shader *shader) {
    for (size_t i = 0; shader && i < shader->uniforms.count; i++) {
        struct uniform uniform = shader->uniforms.items[i], *existing = nullptr;
        LIST_FOR_EACH (other, material->uniforms)
            if (strcmp(other->name, uniform.name) == 0)
                existing = other;
        if (uniform.type == UNIFORM_VOLUME)
            rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, "shader",
                                  "the uniform '%s' is a sampler3D, which materials do not support; use a sampler2D",
                                  uniform.name);
        if (existing)
            existing->used |= uniform.used;
        else
            rf_uniform_allocate_values(loader->scene, LIST_ADD(material->uniforms, uniform));
    }
}

static void reject_unknown_uniforms(struct loader *loader, const struct material *material) {
    lua_State *lua = loader->lua;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        struct suggestion suggestion = {.unknown_name = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "?"};
        bool is_declared = false;
        LIST_FOR_EACH (uniform, material->uniforms) {
            const char *root_name = lua_pushlstring(lua, uniform->name, strcspn(uniform->name, ".["));
            is_declared |= strcmp(root_name, suggestion.unknown_name) == 0;
            rf_suggestion_add_candidate(&suggestion, root_name);
            lua_pop(lua, 1);
        }
        if (!is_declared)
            rf_loader_raise_error(loader, RF_ERROR_UNKNOWN_NAME, suggestion.unknown_name,
                                  "the shader has no uniform '%s'; %s", suggestion.unknown_name,
                                  rf_suggestion_format_message(&suggestion));
    }
}

// Pushes the member that a GLSL name such as "lights[0].color" selects from the table on top of the stack, or nil.
// Lua lists are 1-based. Returns the Lua type.
static int push_member(lua_State *lua, const char *name) {
    for (lua_pushvalue(lua, -1); *name; name += strspn(name, "].")) {
        bool is_index = *name == '[';
        name += is_index;
        size_t length = strcspn(name, "[].");
        if (is_index)
            lua_pushinteger(lua, strtol(name, nullptr, 10) + 1);
        else
            lua_pushlstring(lua, name, length);
        if (lua_istable(lua, -2)) {
            lua_gettable(lua, -2);
        } else {
            lua_pop(lua, 1);
            lua_pushnil(lua);
        }
        lua_remove(lua, -2);
        name += length;
    }
    return lua_type(lua, -1);
}

void rf_material_read_uniforms(struct loader *loader, struct material *material) {
    lua_State *lua = loader->lua;
    declare_uniforms(loader, material, material->shader);
    declare_uniforms(loader, material, material->vertex_shader);
    int texture_count = 0;
    LIST_FOR_EACH (uniform, material->uniforms)
        texture_count += !uniform->component_count;
    if (texture_count > MAX_UNIFORM_TEXTURES)
        rf_loader_raise_error(
            loader, RF_ERROR_LIMIT_EXCEEDED, "shader",
            "the material's shaders declare %d textures, and the limit is %d; combine some into an atlas",
            texture_count, MAX_UNIFORM_TEXTURES);
    if (lua_istable(lua, -1))
        reject_unknown_uniforms(loader, material);
    else if (!lua_isnil(lua, -1))
        rf_field_raise_value_error(loader, &(struct field){.name = "uniforms"}, "a table of names and values");
    LIST_FOR_EACH (uniform, material->uniforms) {
        bool has_value = push_member(lua, uniform->name) != LUA_TNIL;
        if (!has_value && uniform->used)
            rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, nullptr,
                                  "the shader's uniform '%s' has no value; add uniforms = { %.*s = ... }",
                                  uniform->name, (int)strcspn(uniform->name, ".["), uniform->name);
        if (!has_value)
            lua_pop(lua, 1);
        else if (uniform->component_count)
            rf_field_read_or_bind(loader,
                                  &(struct field){.name = uniform->name,
                                                  .read = read_uniform,
                                                  .is_integer = rf_uniform_is_integer(uniform),
                                                  .component_count = uniform->component_count,
                                                  .array_length = uniform->element_count},
                                  uniform->floats);
        else
            rf_field_read_or_bind(loader,
                                  &(struct field){.name = uniform->name,
                                                  .read = rf_field_read_texture,
                                                  .is_cube_map = uniform->type == UNIFORM_CUBE,
                                                  .is_constant = true},
                                  &uniform->texture);
    }
}
