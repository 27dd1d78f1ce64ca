#include "script/texture.h"

#include <string.h>

#include "scene/texture_file.h"

static constexpr int DEFAULT_TEXTURE_SIZE = 128;
static constexpr int MAX_PROCEDURAL_TEXTURE_SIZE = 4096;

static void read_texture_file(struct loader *loader, const struct field *field, void *value) {
    const char *name = nullptr;
    struct rf_error error;
    rf_field_read_string(loader, field, &name);
    if (!rf_texture_load(loader->scene, rf_loader_push_resolved_path(loader, name), value, &error))
        rf_loader_forward_error(loader, field->name, &error);
    lua_pop(loader->lua, 1);
}

// A cube map is viewed from inside, but OpenGL orients its faces from outside, so X is mirrored here and when sampling.
static void read_cube_faces(struct loader *loader, const struct field *field, void *value) {
    struct texture *texture = value;
    rf_field_check_list_length(loader, field, 6, 6, "six files: +x, -x, +y, -y, +z, -z");
    for (int face = 0; face < 6; face++, lua_pop(loader->lua, 2)) {
        const char *name = nullptr;
        lua_rawgeti(loader->lua, -1, face + 1);
        rf_field_read_string(loader, field, &name);
        const char *path = rf_loader_push_resolved_path(loader, name);
        struct rf_error error;
        if (!rf_texture_load_cube_face(loader->scene, path, face, false, texture, &error))
            rf_loader_forward_error(loader, field->name, &error);
    }
}

// Pops the four results of a `paint` function: (color, alpha), (r, g, b, alpha) or (gray). Alpha defaults to 1.
static void store_procedural_texel(struct loader *loader, const struct field *field, bool is_linear, uint8_t *pixel) {
    lua_State *lua = loader->lua;
    bool has_components = lua_type(lua, -4) == LUA_TNUMBER, is_gray = has_components && lua_isnil(lua, -3);
    int alpha_index = has_components ? -1 : -3;
    vec4s color = VEC4(0, 0, 0, lua_isnil(lua, alpha_index) ? 1 : (float)lua_tonumber(lua, alpha_index));
    for (int i = 0; has_components && i < 3; i++)
        color.raw[i] = (float)lua_tonumber(lua, is_gray ? -4 : i - 4);
    lua_pop(lua, 3);
    if (!has_components)
        rf_field_read_color(loader, field, &color);
    lua_pop(lua, 1);
    for (int i = 0; i < 4; i++) {
        float level = fminf(fmaxf(color.raw[i], 0), 1);
        pixel[i] = (uint8_t)lroundf(255 * (is_linear || i == 3 ? level : rf_srgb_from_linear(level)));
    }
}

static void read_procedural_texture(struct loader *loader, const struct field *field, void *value) {
    lua_State *lua = loader->lua;
    struct texture *texture = value;
    if (!lua_isfunction(lua, -1) || texture->pixels)
        rf_field_raise_value_error(loader, field, "a function, in a texture that has no file");
    int row_count = texture->height * (texture->is_cube_map ? 6 : 1);
    rf_loader_reserve_memory(loader, (size_t)texture->width * (size_t)row_count, 4);
    uint8_t *pixel = texture->pixels = rf_memory_realloc(nullptr, (size_t)texture->width * (size_t)row_count, 4);
    rf_script_reset_timeout(&loader->script);
    for (int row = 0; row < row_count; row++)
        for (int column = 0; column < texture->width; column++, pixel += 4) {
            vec3s coordinates =
                VEC3(((float)column + 0.5F) / (float)texture->width, ((float)row + 0.5F) / (float)row_count, 0);
            if (texture->is_cube_map)
                coordinates = glms_vec3_mul(rf_texture_compute_cube_direction(row / texture->height, column,
                                                                              row % texture->height, texture->width),
                                            VEC3(-1, 1, 1));
            lua_pushvalue(lua, -1);
            for (int axis = 0; axis < 3; axis++)
                lua_pushnumber(lua, coordinates.raw[axis]);
            lua_call(lua, 3, 4);
            store_procedural_texel(loader, field, texture->is_linear, pixel);
        }
}

static void read_size(struct loader *loader, const struct field *field, void *value) {
    struct texture *texture = value;
    float size[2];
    rf_field_read_vec2(loader, field, size);
    texture->width = (int)size[0];
    texture->height = (int)size[!texture->is_cube_map];
}

static void read_wrap_mode(struct loader *loader, const struct field *field, void *value) {
    enum wrap_mode *wrap = value;
    rf_field_read_enum(loader, field, wrap);
    wrap[1] = wrap[0];
}

static void read_filter(struct loader *loader, const struct field *field, void *value) {
    enum : int { FILTER_MIPMAP, FILTER_LINEAR, FILTER_NEAREST } filter = FILTER_MIPMAP;
    struct sampler *sampler = value;
    rf_field_read_enum(loader, field, &filter);
    sampler->mipmap_mode = filter == FILTER_MIPMAP ? MIPMAP_LINEAR : MIPMAP_NONE;
    sampler->mag_nearest = sampler->min_nearest = filter == FILTER_NEAREST;
}

#define OFFSET(member) offsetof(struct texture, member)
static const struct field texture_fields[] = {
    {"size", read_size, 0, 1, MAX_PROCEDURAL_TEXTURE_SIZE, .is_constant = true},
    {"data", rf_field_read_boolean, OFFSET(is_linear), .is_constant = true},
    {"wrap", read_wrap_mode, OFFSET(sampler.wrap),
     .choices = (const char *const[]){"repeat", "clamp", "mirror", nullptr}, .is_constant = true},
    {"anisotropy", rf_field_read_integer, OFFSET(max_anisotropy), 1, 16, .is_constant = true},
    {"filter", read_filter, OFFSET(sampler), .choices = (const char *const[]){"mipmap", "linear", "nearest", nullptr},
     .is_constant = true},
    {},
};
static const struct field texture_2d_source_fields[] = {
    {"file", read_texture_file, .is_constant = true}, {"paint", read_procedural_texture, .is_constant = true}, {}};
static const struct field cube_map_source_fields[] = {
    {"files", read_cube_faces, .is_constant = true}, {"paint", read_procedural_texture, .is_constant = true}, {}};

// Pushes the cache key of the file name or declaration on top of the stack. Colors and data are encoded and filtered
// differently, so each use has its own texture, unless the declaration sets `data`.
static void push_cache_key(struct loader *loader, const struct field *field) {
    lua_State *lua = loader->lua;
    if (lua_type(lua, -1) == LUA_TSTRING) {
        const char *path = rf_loader_push_resolved_path(loader, lua_tostring(lua, -1));
        lua_pushfstring(lua, "texture %d %s", field->is_data_texture, path);
    } else {
        bool is_data = lua_getfield(lua, -1, "data") == LUA_TNIL && field->is_data_texture;
        if (is_data)
            lua_pushfstring(lua, "data texture %p", lua_topointer(lua, -2));
        else
            lua_pushvalue(lua, -2);
    }
    lua_remove(lua, -2);
}

static void read_declaration(struct loader *loader, struct texture *texture) {
    const char *outer_location = rf_declaration_enter_scope(loader);
    const struct field_set sets[] = {
        {.fields = texture_fields, .values = texture},
        {.fields = texture->is_cube_map ? cube_map_source_fields : texture_2d_source_fields, .values = texture}};
    rf_field_read_table(loader, sets, ARRAY_SIZE(sets), false, 0);
    if (!texture->pixels)
        rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, nullptr, "a %s needs '%s' or 'paint'",
                              rf_declaration_get_kind(loader->lua, -1), texture->is_cube_map ? "files" : "file");
    loader->source_location = outer_location;
}

static const struct texture *create_texture(struct loader *loader, const struct field *field) {
    if (loader->is_loaded)
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, field->name,
                              "a function of time cannot create a texture; return one that another field already uses");
    struct texture *texture = rf_scene_add_texture(loader->scene);
    texture->width = texture->height = DEFAULT_TEXTURE_SIZE;
    texture->is_cube_map = field->is_cube_map;
    texture->is_linear = field->is_data_texture;
    texture->sampler.mipmap_mode = field->is_cube_map ? MIPMAP_NONE : MIPMAP_LINEAR;
    if (lua_type(loader->lua, -1) == LUA_TSTRING)
        read_texture_file(loader, field, texture);
    else
        read_declaration(loader, texture);
    return texture;
}

void rf_field_read_texture(struct loader *loader, const struct field *field, void *value) {
    lua_State *lua = loader->lua;
    bool is_cube_map = field->is_cube_map, is_file_name = !is_cube_map && lua_type(lua, -1) == LUA_TSTRING;
    if (!is_file_name && strcmp(rf_declaration_get_kind(lua, -1), is_cube_map ? "cubemap" : "texture") != 0)
        rf_field_raise_value_error(loader, field,
                                   is_cube_map ? "a cubemap { ... }" : "a file name or a texture { ... }");
    push_cache_key(loader, field);
    const struct texture *texture = rf_loader_get_cached(loader, -1);
    if (!texture) {
        lua_pushvalue(lua, -2);
        texture = create_texture(loader, field);
        rf_loader_set_cached(loader, -2, texture);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    *(const struct texture **)value = texture;
}
