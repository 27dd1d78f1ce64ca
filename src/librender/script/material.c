#include "script/material.h"

#include <string.h>

#include "glsl/shader.h"
#include "scene/texture_alpha.h"
#include "script/texture.h"
#include "script/uniforms.h"

static const char *const blend_mode_names[] = {"opaque", "mask", "alpha", "additive", "additive-display", nullptr};
static const char *const lighting_model_names[] = {"standard", "unlit", nullptr};

void rf_field_read_shader(struct loader *loader, const struct field *field, void *value) {
    const char *name = nullptr, *entry_point = field->stage == STAGE_VERTEX ? "displace" : "shade";
    rf_field_read_string(loader, field, &name);
    const char *path = rf_loader_push_resolved_path(loader, name);
    lua_pushfstring(loader->lua, "%s %s", entry_point, path);
    const struct shader *shader = rf_loader_get_cached(loader, -1);
    struct rf_error error;
    if (!shader)
        shader = rf_shader_load(loader->scene, path, entry_point, field->stage, &error);
    if (!shader)
        rf_loader_forward_error(loader, field->name, &error);
    if (!rf_string_list_contains(&shader->defined_names, entry_point))
        rf_loader_raise_error(loader, RF_ERROR_SHADER, field->name, "%s must define %s", path,
                              field->stage == STAGE_VERTEX ? "void displace(inout Vertex v)" : "vec4 shade(Surface s)");
    rf_loader_set_cached(loader, -1, shader);
    lua_pop(loader->lua, 2);
    *(const struct shader **)value = shader;
}

#define OFFSET(member) offsetof(struct material, member)
#define COLOR_MAP_FIELD(name, map) {name, rf_field_read_texture, OFFSET(maps[map]), .is_constant = true}
#define DATA_MAP_FIELD(name, map)                                                                                      \
    {name, rf_field_read_texture, OFFSET(maps[map]), .is_data_texture = true, .is_constant = true}
const struct field rf_material_fields[] = {
    {"material", rf_field_skip_value, .is_constant = true},
    {"lighting", rf_field_read_enum, OFFSET(shading_model), .choices = lighting_model_names, .is_constant = true},
    {"color", rf_field_read_color, OFFSET(color)},
    {"intensity", rf_field_read_number, OFFSET(intensity), 0, 1e6},
    {"opacity", rf_field_read_number, OFFSET(opacity), 0, 1},
    {"blend", rf_field_read_enum, OFFSET(blend), .choices = blend_mode_names, .is_constant = true},
    {"cutoff", rf_field_read_number, OFFSET(alpha_cutoff), 0, 1},
    {"roughness", rf_field_read_number, OFFSET(roughness), 0, 1},
    {"metalness", rf_field_read_number, OFFSET(metalness), 0, 1},
    {"emissive", rf_field_read_color, OFFSET(emissive)},
    {"emissive_intensity", rf_field_read_number, OFFSET(emissive_intensity), 0, 1e6},
    {"ior", rf_field_read_number, OFFSET(ior), 1, 100},
    {"specular", rf_field_read_number, OFFSET(specular), 0, 1},
    {"specular_color", rf_field_read_color, OFFSET(specular_color)},
    {"reflection", rf_field_read_boolean, OFFSET(has_reflection), .is_constant = true},
    {"sheen_color", rf_field_read_color, OFFSET(sheen_color)},
    {"sheen_roughness", rf_field_read_number, OFFSET(sheen_roughness), 0, 1},
    {"clearcoat", rf_field_read_number, OFFSET(clearcoat), 0, 1},
    {"clearcoat_roughness", rf_field_read_number, OFFSET(clearcoat_roughness), 0, 1},
    {"iridescence", rf_field_read_number, OFFSET(iridescence), 0, 1},
    {"iridescence_ior", rf_field_read_number, OFFSET(iridescence_ior), 1, 100},
    {"iridescence_thickness", rf_field_read_vec2, OFFSET(iridescence_thickness), 0, 1e6},
    {"anisotropy", rf_field_read_number, OFFSET(anisotropy), 0, 1},
    {"anisotropy_rotation", rf_field_read_number, OFFSET(anisotropy_rotation)},
    {"transmission", rf_field_read_number, OFFSET(transmission), 0, 1},
    {"thickness", rf_field_read_number, OFFSET(thickness), 0, 1e6},
    {"attenuation_color", rf_field_read_color, OFFSET(attenuation_color)},
    {"attenuation_distance", rf_field_read_number, OFFSET(attenuation_distance), 1e-9, 1e9},
    {"dispersion", rf_field_read_number, OFFSET(dispersion), 0, 100},
    {"normal_scale", rf_field_read_number, OFFSET(normal_scale)},
    {"clearcoat_normal_scale", rf_field_read_number, OFFSET(clearcoat_normal_scale)},
    {"occlusion_strength", rf_field_read_number, OFFSET(occlusion_strength), 0, 1},
    COLOR_MAP_FIELD("texture", MAP_COLOR),
    COLOR_MAP_FIELD("emissive_texture", MAP_EMISSIVE),
    COLOR_MAP_FIELD("specular_color_texture", MAP_SPECULAR_COLOR),
    COLOR_MAP_FIELD("sheen_color_texture", MAP_SHEEN_COLOR),
    DATA_MAP_FIELD("normal_texture", MAP_NORMAL),
    DATA_MAP_FIELD("metal_roughness_texture", MAP_METAL_ROUGHNESS),
    DATA_MAP_FIELD("occlusion_texture", MAP_OCCLUSION),
    DATA_MAP_FIELD("specular_texture", MAP_SPECULAR),
    DATA_MAP_FIELD("sheen_roughness_texture", MAP_SHEEN_ROUGHNESS),
    DATA_MAP_FIELD("clearcoat_texture", MAP_CLEARCOAT),
    DATA_MAP_FIELD("clearcoat_roughness_texture", MAP_CLEARCOAT_ROUGHNESS),
    DATA_MAP_FIELD("clearcoat_normal_texture", MAP_CLEARCOAT_NORMAL),
    DATA_MAP_FIELD("iridescence_texture", MAP_IRIDESCENCE),
    DATA_MAP_FIELD("iridescence_thickness_texture", MAP_IRIDESCENCE_THICKNESS),
    DATA_MAP_FIELD("anisotropy_texture", MAP_ANISOTROPY),
    DATA_MAP_FIELD("transmission_texture", MAP_TRANSMISSION),
    DATA_MAP_FIELD("thickness_texture", MAP_THICKNESS),
    {"uv_scale", rf_field_read_vec2, OFFSET(uv_transform.scale)},
    {"uv_offset", rf_field_read_vec2, OFFSET(uv_transform.offset)},
    {"uv_rotation", rf_field_read_number, OFFSET(uv_transform.rotation)},
    {"double_sided", rf_field_read_boolean, OFFSET(double_sided), .is_constant = true},
    {"fog", rf_field_read_boolean, OFFSET(receives_fog), .is_constant = true},
    {"overlay", rf_field_read_boolean, OFFSET(is_overlay), .is_constant = true},
    {"shadow_catcher", rf_field_read_boolean, OFFSET(is_shadow_overlay), .is_constant = true},
    {"shader", rf_field_read_shader, OFFSET(shader), .stage = STAGE_FRAGMENT, .is_constant = true},
    {"vertex_shader", rf_field_read_shader, OFFSET(vertex_shader), .stage = STAGE_VERTEX, .is_constant = true},
    {"uniforms", rf_field_skip_value, .is_constant = true},
    {"reach", rf_field_read_number, OFFSET(sample_radius), 0, 1},
    {"inward", rf_field_read_boolean, OFFSET(samples_inward), .is_constant = true},
    {"displacement", rf_field_read_number, OFFSET(max_displacement), 0, 1e6},
    {},
};

// Applies the kind of the declaration on top of the stack. A plain table keeps the material's shading model.
static void read_shading_model(struct loader *loader, const struct field *field, const char *expected,
                               struct material *material) {
    const char *kind = rf_declaration_get_kind(loader->lua, -1);
    int index = rf_string_find_choice(kind, lighting_model_names);
    if (!lua_istable(loader->lua, -1) || (index < 0 && *kind))
        rf_field_raise_value_error(loader, field, expected);
    if (index >= 0)
        material->shading_model = (enum shading_model)index;
}

void rf_material_read_shared(struct loader *loader, struct material *material) {
    lua_State *lua = loader->lua;
    int node_index = lua_gettop(lua);
    if (lua_getfield(lua, node_index, "material") != LUA_TNIL) {
        read_shading_model(loader, rf_material_fields, "standard { ... } or unlit { ... }", material);
        const char *outer_location = rf_declaration_enter_scope(loader);
        rf_field_read_table(loader, &(struct field_set){.fields = rf_material_fields, .values = material}, 1, false,
                            node_index);
        loader->source_location = outer_location;
    }
    lua_pop(lua, 1);
}

// Pushes a field of the declaration on top of the stack, or else of its `material` table. Returns the Lua type.
static int push_inherited_field(lua_State *lua, const char *name) {
    if (lua_getfield(lua, -1, name) == LUA_TNIL) {
        if (lua_getfield(lua, -2, "material") == LUA_TTABLE) {
            lua_getfield(lua, -1, name);
            lua_replace(lua, -3);
        }
        lua_pop(lua, 1);
    }
    return lua_type(lua, -1);
}

static bool has_field(lua_State *lua, const char *name) {
    bool is_present = push_inherited_field(lua, name) != LUA_TNIL;
    lua_pop(lua, 1);
    return is_present;
}

static enum blend_mode get_default_blend_mode(lua_State *lua, const struct material *material) {
    bool has_animated_opacity = push_inherited_field(lua, "opacity") == LUA_TFUNCTION;
    lua_pop(lua, 1);
    if (has_animated_opacity || material->opacity < 1)
        return BLEND_ALPHA;
    const struct texture *color_map = material->maps[MAP_COLOR];
    if (!color_map || !rf_texture_has_transparency(color_map))
        return BLEND_OPAQUE;
    if (has_field(lua, "cutoff"))
        return BLEND_MASK;
    enum alpha_content content =
        rf_texture_classify_alpha(color_map, (struct alpha_tolerance){.margin_levels = 8, .translucent_percent = 2});
    return content == ALPHA_TRANSLUCENT || content == ALPHA_EMPTY ? BLEND_ALPHA : BLEND_MASK;
}

static void configure_shadow_catcher(struct loader *loader, struct material *material) {
    if (material->shading_model != SHADING_MODEL_STANDARD || material->shader || material->transmission > 0)
        rf_loader_raise_error(loader, RF_ERROR_CONFLICTING_OPTIONS, "shadow_catcher",
                              "a shadow catcher needs standard lighting, without 'shader' or 'transmission'");
    material->blend = BLEND_ALPHA;
    material->receives_fog = false;
}

void rf_material_resolve_fields(struct loader *loader, struct material *material) {
    lua_State *lua = loader->lua;
    if (material->is_shadow_overlay)
        configure_shadow_catcher(loader, material);
    if (material->blend == BLEND_UNSET)
        material->blend = get_default_blend_mode(lua, material);
    if (material->vertex_shader && !has_field(lua, "displacement"))
        rf_loader_raise_error(
            loader, RF_ERROR_MISSING_VALUE, "vertex_shader",
            "a vertex_shader needs 'displacement': the maximum distance by which it moves a vertex, in meters");

    push_inherited_field(lua, "uniforms");
    rf_material_read_uniforms(loader, material);
    lua_pop(lua, 1);
}

// Removes the maps whose fields are false, and pushes a table of those fields.
static void push_removed_maps(lua_State *lua, struct material *material) {
    lua_newtable(lua);
    for (const struct field *field = rf_material_fields; field->name; field++) {
        if (field->read != rf_field_read_texture)
            continue;
        if (lua_getfield(lua, -2, field->name) != LUA_TBOOLEAN || lua_toboolean(lua, -1)) {
            lua_pop(lua, 1);
            continue;
        }
        lua_setfield(lua, -2, field->name);
        material->maps[(field->offset - OFFSET(maps)) / sizeof(void *)] = nullptr;
    }
}

// Gives the maps that `original` lacks the first UV set.
static void extend_uv_mappings(struct loader *loader, struct material *material, const struct material *original) {
    lua_State *lua = loader->lua;
    if (has_field(lua, "uv_scale") || has_field(lua, "uv_offset") || has_field(lua, "uv_rotation"))
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, "materials",
                              "the maps of '%s' have different texture coordinates, so uv_scale, uv_offset and "
                              "uv_rotation cannot replace them; edit the model file",
                              material->name);
    struct uv_mapping *mappings = rf_scene_allocate(loader->scene, MAP_COUNT * sizeof *mappings, nullptr);
    for (enum material_map map = 0; map < MAP_COUNT; map++)
        mappings[map] =
            original->maps[map] ? original->uv_mappings[map] : (struct uv_mapping){.transform = UV_IDENTITY};
    material->uv_mappings = mappings;
}

void rf_material_read_override(struct loader *loader, struct material *material) {
    lua_State *lua = loader->lua;
    const struct material original = *material;
    read_shading_model(loader, &(struct field){.name = material->name}, "a table of material fields", material);
    bool may_add_transparency = has_field(lua, "opacity") || has_field(lua, "texture");
    if (original.blend == BLEND_OPAQUE && may_add_transparency) {
        material->blend = BLEND_UNSET;
        material->opacity = 1;
    }
    rf_material_read_shared(loader, material);
    push_removed_maps(lua, material);
    lua_pushvalue(lua, -2);
    rf_field_read_table(loader, &(struct field_set){.fields = rf_material_fields, .values = material}, 1, false,
                        lua_gettop(lua) - 1);
    lua_pop(lua, 2);
    if (original.blend == BLEND_MASK && !has_field(lua, "blend") && has_field(lua, "opacity"))
        material->blend = MAX(BLEND_MASK, get_default_blend_mode(lua, material));
    if (original.uv_mappings)
        extend_uv_mappings(loader, material, &original);
    rf_material_resolve_fields(loader, material);
}

bool rf_material_apply_glass_defaults(struct loader *loader, struct node *lens) {
    lua_State *lua = loader->lua;
    struct material *material = &lens->material;
    if (!has_field(lua, "ior") && !has_field(lua, "thickness") && !has_field(lua, "roughness") &&
        !has_field(lua, "dispersion"))
        return false;
    material->transmission = has_field(lua, "transmission") ? material->transmission : 1;
    material->roughness = has_field(lua, "roughness") ? material->roughness : 0;
    material->has_relative_thickness = !has_field(lua, "thickness");
    material->thickness = material->has_relative_thickness ? 1 : material->thickness;
    lens->is_solid_sphere = lens->shape.kind == SHAPE_SPHERE && !lens->shape.flat_shaded;
    return true;
}
