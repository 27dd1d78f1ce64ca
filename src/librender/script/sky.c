#include "script/sky.h"

#include <string.h>

#include "base/file.h"
#include "glsl/shader.h"
#include "image/image.h"
#include "script/environment.h"
#include "script/texture.h"
#include "script/uniforms.h"

static void read_stop_color(struct loader *loader, const struct field *field, void *value) {
    vec3s color;
    rf_field_read_color(loader, &(struct field){.name = field->name, .is_constant = true}, &color);
    for (int i = 0; i < 3; i++)
        ((vec4s *)value)->raw[i] = rf_srgb_from_linear(color.raw[i]);
}

// A stop is a color, or { position, color } with a position from 0 at the top of the frame to 1 at the bottom.
static void read_gradient(struct loader *loader, const struct field *field, struct sky *sky) {
    const struct field color = {.name = field->name, .read = read_stop_color};
    const struct field position = {
        .name = field->name, .read = rf_field_read_number, .min = 0, .max = 1, .is_constant = true};
    rf_field_read_table(loader, nullptr, 0, true, 0);
    sky->stop_count = (int)rf_field_check_list_length(loader, field, 1, MAX_SKY_STOPS, "a gradient of 1 to 8 colors");
    for (int i = 0; i < sky->stop_count; i++) {
        sky->stops[i].w = (float)i / (float)MAX(sky->stop_count - 1, 1);
        if (lua_rawgeti(loader->lua, -1, i + 1) == LUA_TTABLE && lua_rawlen(loader->lua, -1) == 2) {
            lua_rawgeti(loader->lua, -1, 1);
            rf_field_read_or_bind(loader, &position, &sky->stops[i].w);
            lua_rawgeti(loader->lua, -1, 2);
            lua_remove(loader->lua, -2);
        }
        rf_field_read_or_bind(loader, &color, &sky->stops[i]);
        if (i && sky->stops[i].w <= sky->stops[i - 1].w)
            rf_loader_raise_error(loader, RF_ERROR_INVALID_ARGUMENT, nullptr,
                                  "gradient stop %d is at %g, after one at %g; positions must increase from 0 at the "
                                  "top to 1 at the bottom",
                                  i + 1, (double)sky->stops[i].w, (double)sky->stops[i - 1].w);
    }
}

static void read_sky_shader(struct loader *loader, const struct field *field, void *value) {
    const char *name = nullptr;
    struct rf_error error;
    rf_field_read_string(loader, field, &name);
    const char *path = rf_loader_push_resolved_path(loader, name);
    const struct shader *shader = rf_shader_load(loader->scene, path, "sky", STAGE_FRAGMENT, &error);
    if (!shader)
        rf_loader_forward_error(loader, field->name, &error);
    if (!rf_string_list_contains(&shader->defined_names, "sky"))
        rf_loader_raise_error(loader, RF_ERROR_SHADER, field->name, "%s must define vec3 sky(vec3 direction)", path);
    *(const struct shader **)value = shader;
    lua_pop(loader->lua, 1);
}

// { shader = ..., uniforms = ... }
static const struct material *read_sky_material(struct loader *loader) {
    static const struct field fields[] = {
        {"shader", read_sky_shader, offsetof(struct material, shader), .is_constant = true},
        {"uniforms", rf_field_skip_value, .is_constant = true},
        {}};
    struct material *material = rf_scene_add_material(loader->scene);
    rf_field_read_table(loader, &(struct field_set){.fields = fields, .values = material}, 1, false, 0);
    lua_getfield(loader->lua, -1, "uniforms");
    rf_material_read_uniforms(loader, material);
    lua_pop(loader->lua, 1);
    return material;
}

static bool has_shader(lua_State *lua) {
    if (!lua_istable(lua, -1))
        return false;
    bool is_present = lua_getfield(lua, -1, "shader") != LUA_TNIL;
    lua_pop(lua, 1);
    return is_present;
}

void rf_field_read_sky(struct loader *loader, const struct field *field, void *value) {
    struct sky *sky = value;
    const char *kind = rf_declaration_get_kind(loader->lua, -1);
    const char *outer_location = rf_declaration_enter_scope(loader);
    const char *name = lua_type(loader->lua, -1) == LUA_TSTRING ? lua_tostring(loader->lua, -1) : "";
    *sky = (struct sky){.kind = SKY_GRADIENT, .stop_count = 1, .alpha = 1};
    if (strcmp(kind, "gradient") == 0) {
        read_gradient(loader, field, sky);
    } else if (strcmp(kind, "cubemap") == 0) {
        sky->kind = SKY_CUBE;
        rf_field_read_texture(loader, &(struct field){.name = field->name, .is_cube_map = true}, &sky->texture);
    } else if (strcmp(name, "environment") == 0 || *rf_path_get_extension(name) || has_shader(loader->lua)) {
        if (loader->is_loaded)
            rf_loader_raise_error(
                loader, RF_ERROR_UNSUPPORTED_FEATURE, field->name,
                "a function of time cannot return a panorama or a shader as the sky; set 'sky' to it directly");
        sky->kind = *name ? SKY_PANORAMA : SKY_SHADER;
        sky->is_environment = *name && !*rf_path_get_extension(name);
        sky->texture = *rf_path_get_extension(name) ? rf_environment_read_panorama(loader, field) : nullptr;
        sky->material = *name ? nullptr : read_sky_material(loader);
    } else {
        read_stop_color(loader, field, sky->stops);
    }
    loader->source_location = outer_location;
}
