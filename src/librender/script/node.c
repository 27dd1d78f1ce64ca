#include "script/node.h"

#include <string.h>

#include "script/material.h"
#include "script/mesh_node.h"
#include "script/model_animation.h"
#include "script/model_node.h"
#include "script/node_field.h"
#include "script/particle_node.h"
#include "script/reflection.h"
#include "script/shape_node.h"

static constexpr int MAX_NESTING_DEPTH = 64;

static const struct field transform_fields[] = {
    {"position", rf_field_read_vec3, NODE_OFFSET(position)},
    {"rotation", rf_field_read_vec3, NODE_OFFSET(rotation)},
    {"scale", rf_field_read_scale, NODE_OFFSET(scale)},
    {"look_at", rf_field_read_vec3, NODE_OFFSET(look_at)},
    {},
};

static const struct field node_fields[] = {
    {"name", rf_field_read_string, NODE_OFFSET(name), .is_constant = true},
    {"joint", rf_field_skip_value, .is_constant = true},
    {"visible", rf_field_read_boolean, NODE_OFFSET(visible)},
    {"crosses", rf_field_read_boolean, NODE_OFFSET(crosses_portals), .is_constant = true},
    {"clock", rf_field_read_enum, NODE_OFFSET(clock),
     .choices = (const char *const[]){"parent", "local", "scene", nullptr}, .is_constant = true},
    {"clock_at", rf_field_read_vec3, NODE_OFFSET(clock_position)},
    {"casts_shadow", rf_field_read_boolean, NODE_OFFSET(casts_shadow)},
    {"receives_shadow", rf_field_read_boolean, NODE_OFFSET(receives_shadow)},
    {},
};

static const struct field tint_fields[] = {{.name = "color", .read = rf_field_read_color}, {}};

static const struct field time_offset_fields[] = {
    {.name = "time_offset", .read = rf_field_read_number, .min = -MAX_ANIMATION_SECONDS, .max = MAX_ANIMATION_SECONDS},
    {}};

static void read_instances(struct loader *loader, const struct field *field, void *value) {
    struct node *node = value;
    size_t count = rf_field_check_list_length(
        loader, field, 0, MAX_SCENE_NODES,
        "a list of up to 200000 positions, or of tables with position, rotation, scale and color");

    rf_loader_reserve_memory(loader, count - MIN(count, node->instances.capacity), sizeof *node->instances.items);
    LIST_RESIZE(node->instances, count);
    LIST_RESIZE(node->tints, count);
    node->time_offsets.count = 0;
    for (size_t i = 0; i < count; i++, lua_pop(loader->lua, 1)) {
        struct node pose = {.scale = VEC3(1, 1, 1), .look_at = VEC3(NAN, 0, 0)};
        float time_offset = 0;
        size_t binding_count = loader->bindings.count;
        node->tints.items[i] = VEC3(1, 1, 1);
        if (lua_rawgeti(loader->lua, -1, (lua_Integer)i + 1) == LUA_TTABLE && !lua_rawlen(loader->lua, -1))
            rf_field_read_table(loader,
                                (struct field_set[]){{.fields = transform_fields, .values = &pose},
                                                     {.fields = tint_fields, .values = &node->tints.items[i]},
                                                     {.fields = node->kind == NODE_MODEL ? time_offset_fields : nullptr,
                                                      .values = &time_offset}},
                                3, false, 0);
        else
            rf_field_read_vec3(loader, field, &pose.position);
        if (!loader->is_loaded && loader->bindings.count != binding_count)
            rf_loader_raise_error(
                loader, RF_ERROR_UNSUPPORTED_FEATURE, field->name,
                "instance %zu contains a function of time; make 'instances' itself a function of time", i + 1);
        node->instances.items[i] = rf_node_compute_local_matrix(&pose);
        if (node->kind == NODE_MODEL)
            LIST_PUSH(node->time_offsets, time_offset);
    }
}

static const struct field instance_fields[] = {{.name = "instances", .read = read_instances}, {}};

#define LIGHT_FIELDS                                                                                                   \
    {"color", rf_field_read_color, NODE_OFFSET(light.color)},                                                          \
        {"intensity", rf_field_read_number, NODE_OFFSET(light.intensity), 0, 1e9}
static const struct field hemisphere_light_fields[] = {
    LIGHT_FIELDS, {"ground", rf_field_read_color, NODE_OFFSET(light.ground_color)}, {}};
#define SHADOW_FIELDS                                                                                                  \
    {"shadow", rf_field_read_boolean, NODE_OFFSET(light.casts_shadow)}, {                                              \
        "softness", rf_field_read_number, NODE_OFFSET(light.shadow_softness), LENGTH_RANGE                             \
    }
#define RANGE_FIELD {"range", rf_field_read_number, NODE_OFFSET(light.range), LENGTH_RANGE}
static const struct field directional_light_fields[] = {LIGHT_FIELDS, SHADOW_FIELDS, {}};
static const struct field point_light_fields[] = {LIGHT_FIELDS, SHADOW_FIELDS, RANGE_FIELD, {}};
static const struct field spot_light_fields[] = {
    LIGHT_FIELDS,
    SHADOW_FIELDS,
    RANGE_FIELD,
    {"target", rf_field_read_vec3, NODE_OFFSET(light.target)},
    {"angle", rf_field_read_number, NODE_OFFSET(light.angle), 1e-3, 1.5708},
    {"penumbra", rf_field_read_number, NODE_OFFSET(light.penumbra), 0, 1},
    {}};

static const struct field time_field_fields[] = {
    {"radius", rf_field_read_number, NODE_OFFSET(time_field.radius), LENGTH_RANGE},
    {"inner", rf_field_read_number, NODE_OFFSET(time_field.inner_fraction), 0, 100},
    {"outer", rf_field_read_number, NODE_OFFSET(time_field.outer_fraction), 0, 100},
    {"rate", rf_field_read_number, NODE_OFFSET(time_field.rate), 0, 100},
    {},
};

static const struct field ambient_occlusion_fields[] = {
    {"radius", rf_field_read_number, NODE_OFFSET(occlusion.radius), LENGTH_RANGE},
    {"strength", rf_field_read_number, NODE_OFFSET(occlusion.strength), 0, 10},
    {},
};

static const struct field bloom_fields[] = {{"strength", rf_field_read_number, NODE_OFFSET(effect.strength), 0, 100},
                                            {"threshold", rf_field_read_number, NODE_OFFSET(effect.threshold), 0, 1e6},
                                            {"radius", rf_field_read_number, NODE_OFFSET(effect.radius), 0, 1},
                                            {}};
static const struct field depth_of_field_fields[] = {
    {"focus", rf_field_read_number, NODE_OFFSET(effect.focus_distance), 1e-6, 1e12},
    {"blur", rf_field_read_number, NODE_OFFSET(effect.blur_radius), 0, 0.05},
    {}};

static field_reader read_shape;
static const struct field portal_fields[] = {
    {"shape", read_shape, .is_constant = true},
    {"to", rf_field_skip_value, .is_constant = true},
    {"mapping", rf_field_read_enum, NODE_OFFSET(portal.mapping),
     .choices = (const char *const[]){"screen", "uv", "lookat", nullptr}, .is_constant = true},
    {"clip", rf_field_read_boolean, NODE_OFFSET(portal.clips_at_exit), .is_constant = true},
    {"passes_light", rf_field_read_boolean, NODE_OFFSET(portal.transmits_light)},
    {"depth", rf_field_read_integer, NODE_OFFSET(portal.max_depth), 1, 64},
    {},
};
static const struct field lens_fields[] = {{.name = "shape", .read = read_shape, .is_constant = true}, {}};

static void set_quad_defaults(struct node *node) {
    node->material.shading_model = SHADING_MODEL_UNLIT;
    node->material.blend = BLEND_ALPHA;
    node->material.falloff = FALLOFF_GLOW;
    node->material.double_sided = true;
}

static void set_sprite_defaults(struct node *node) {
    set_quad_defaults(node);
    node->is_billboard = true;
}

static void set_decal_defaults(struct node *node) {
    set_quad_defaults(node);
    node->material.is_decal = true;
    node->rotation.x = -TWO_PI / 4;
}

static void set_particle_defaults(struct node *node) {
    set_quad_defaults(node);
    node->material.blend = BLEND_UNSET;
    node->particles.shape = node->kind == NODE_TRAIL ? PARTICLE_RIBBON : PARTICLE_SOFT;
}

static void set_bloom_defaults(struct node *node) {
    node->effect.kind = EFFECT_BLOOM;
}

static void set_depth_of_field_defaults(struct node *node) {
    node->effect.kind = EFFECT_DEPTH_OF_FIELD;
}

static void set_aimed_light_defaults(struct node *node) {
    node->position = VEC3(0, 1, 0);
}

struct node_type_info {
    const char *name;
    enum node_kind node_kind;
    const struct field *fields;
    enum shape_kind shape_kind;
    void (*set_defaults)(struct node *node);
};

static const struct node_type_info node_types[] = {
    {"box", NODE_MESH, rf_box_fields, SHAPE_BOX},
    {"sphere", NODE_MESH, rf_sphere_fields, SHAPE_SPHERE},
    {"cylinder", NODE_MESH, rf_cylinder_fields, SHAPE_CYLINDER},
    {"torus", NODE_MESH, rf_torus_fields, SHAPE_TORUS},
    {"disc", NODE_MESH, rf_disc_fields, SHAPE_DISC},
    {"plane", NODE_MESH, rf_plane_fields, SHAPE_PLANE},
    {"rectangle", NODE_MESH, rf_plane_fields, SHAPE_PLANE},
    {"polygon", NODE_MESH, rf_polygon_fields, SHAPE_POLYGON},
    {"octahedron", NODE_MESH, rf_polyhedron_fields, SHAPE_OCTAHEDRON},
    {"icosahedron", NODE_MESH, rf_polyhedron_fields, SHAPE_ICOSAHEDRON},
    {"mesh", NODE_MESH, rf_mesh_fields, SHAPE_MESH},
    {"sprite", NODE_MESH, rf_quad_fields, SHAPE_PLANE, set_sprite_defaults},
    {"decal", NODE_MESH, rf_quad_fields, SHAPE_PLANE, set_decal_defaults},
    {"lens", NODE_MESH, lens_fields, SHAPE_SPHERE},
    {"portal", NODE_PORTAL, portal_fields, SHAPE_DISC},
    {"screen", NODE_SCREEN, nullptr, SHAPE_PLANE},
    {"bloom", NODE_SCREEN, bloom_fields, .set_defaults = set_bloom_defaults},
    {"depth_of_field", NODE_SCREEN, depth_of_field_fields, .set_defaults = set_depth_of_field_defaults},
    {"model", NODE_MODEL, rf_model_fields},
    {"group", NODE_GROUP},
    {"hemisphere_light", NODE_HEMISPHERE_LIGHT, hemisphere_light_fields},
    {"directional_light", NODE_DIRECTIONAL_LIGHT, directional_light_fields, .set_defaults = set_aimed_light_defaults},
    {"point_light", NODE_POINT_LIGHT, point_light_fields},
    {"spot_light", NODE_SPOT_LIGHT, spot_light_fields, .set_defaults = set_aimed_light_defaults},
    {"particles", NODE_PARTICLES, rf_particles_fields, .set_defaults = set_particle_defaults},
    {"emitter", NODE_EMITTER, rf_emitter_fields, .set_defaults = set_particle_defaults},
    {"trail", NODE_TRAIL, rf_trail_fields, .set_defaults = set_particle_defaults},
    {"time_field", NODE_TIME_FIELD, time_field_fields},
    {"ambient_occlusion", NODE_AMBIENT_OCCLUSION, ambient_occlusion_fields},
};

void rf_loader_register_node_types(struct loader *loader) {
    for (size_t i = 0; i < ARRAY_SIZE(node_types); i++)
        rf_declaration_register_constructor(loader, node_types[i].name, true);
}

static const struct node_type_info *find_node_type(lua_State *lua) {
    const char *name = rf_declaration_get_kind(lua, -1);
    for (size_t i = 0; i < ARRAY_SIZE(node_types); i++)
        if (strcmp(node_types[i].name, name) == 0)
            return &node_types[i];
    return nullptr;
}

static void read_shape(struct loader *loader, const struct field *field, void *value) {
    struct node *node = value;
    const struct node_type_info *type = find_node_type(loader->lua);
    bool is_shape = type && type->node_kind == NODE_MESH && !type->set_defaults && type->fields != lens_fields;
    if (node->kind == NODE_PORTAL && !(is_shape && (type->shape_kind == SHAPE_DISC || type->shape_kind == SHAPE_PLANE ||
                                                    type->shape_kind == SHAPE_POLYGON)))
        rf_field_raise_value_error(loader, field, "a disc, a rectangle or a polygon");
    if (!is_shape)
        rf_field_raise_value_error(loader, field, "a shape, such as sphere { radius = 1 }");
    const char *outer_location = rf_declaration_enter_scope(loader);
    node->shape = rf_shape_get_default(type->shape_kind);
    rf_field_read_table(loader, &(struct field_set){.fields = type->fields, .values = node}, 1, false, 0);
    if (type->shape_kind == SHAPE_MESH)
        rf_mesh_node_build_mesh(loader, node);
    loader->source_location = outer_location;
}

// For a node without a shader. A lens becomes glass or gets the lens shader, and a portal whose mapping is not "screen"
// gets the view shader.
static void apply_default_shading(struct loader *loader, struct node *node) {
    static const struct field field = {
        .name = "shader", .read = rf_field_read_shader, .stage = STAGE_FRAGMENT, .is_constant = true};
    if (node->is_lens && rf_material_apply_glass_defaults(loader, node))
        return;
    if (!node->is_lens && node->portal.mapping == MAPPING_SCREEN)
        return;
    lua_pushstring(loader->lua, node->is_lens ? BUILT_IN_PREFIX "lens.frag" : BUILT_IN_PREFIX "view.frag");
    rf_field_read_or_bind(loader, &field, &node->material.shader);
}

static void finalize_surface(struct loader *loader, const struct node_type_info *type, struct node *node) {
    struct material *material = &node->material;
    if (type->set_defaults == set_particle_defaults)
        rf_particle_node_configure_material(node);
    if (material->maps[MAP_COLOR] || material->shader)
        material->falloff = FALLOFF_NONE;
    node->is_lens = type->fields == lens_fields;
    if (!material->shader)
        apply_default_shading(loader, node);
    if (node->kind == NODE_SCREEN && !material->shader)
        rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, nullptr, "a screen needs a 'shader'");
    rf_material_resolve_fields(loader, material);
    if ((rf_material_reads_view(material) || rf_material_reads_mirror(material)) &&
        type->set_defaults == set_particle_defaults)
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, "shader",
                              "a shader on particles cannot read a view or a mirror; use a sprite or a shape");
    if (material->transmission > 0 && node->kind != NODE_MESH)
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, "transmission",
                              "only shapes can have transmission, not portals, screens or particles");
    if (type->shape_kind == SHAPE_MESH)
        rf_mesh_node_build_mesh(loader, node);
    else if (node->shape.kind != SHAPE_NONE && node->shape.kind != SHAPE_MESH)
        rf_shape_node_build_mesh(loader, node);
    if (node->shape.kind == SHAPE_MESH && material->anisotropy > 0)
        rf_mesh_compute_tangents(node->mesh);
    if (material->has_reflection)
        rf_reflection_configure_node(loader, node);
}

// The label is the name of the node or of its nearest named ancestor, or else "TYPE at FILE:LINE".
static const char *create_label(struct loader *loader, const struct node_type_info *type, const struct node *node) {
    for (const struct node *ancestor = node; ancestor; ancestor = ancestor->parent)
        if (ancestor->name)
            return ancestor->name;
    const char *slash = strrchr(node->source_location, '/');
    lua_pushfstring(loader->lua, "%s at %s", type->name, slash ? slash + 1 : node->source_location);
    const char *label = rf_scene_copy_string(loader->scene, lua_tostring(loader->lua, -1));
    lua_pop(loader->lua, 1);
    return label;
}

static void register_name(struct loader *loader, const struct node *node) {
    lua_pushfstring(loader->lua, "name %s", node->name);
    const struct node *existing = rf_loader_get_cached(loader, -1);
    if (existing)
        rf_loader_raise_error(loader, RF_ERROR_DUPLICATE_NAME, "name",
                              "the name '%s' is already used by the object at %s; names must be unique", node->name,
                              existing->source_location);
    rf_loader_set_cached(loader, -1, node);
    lua_pop(loader->lua, 1);
}

static struct node *read_node(struct loader *loader, const struct node_type_info *type, struct world *world,
                              struct node *parent) {
    struct node *node = rf_scene_add_node(loader->scene, type->node_kind);
    struct model_node_options model_options = {.uses_lights = true};
    node->parent = parent;
    node->initial_world = world;
    node->source_location = loader->source_location;
    node->shape = rf_shape_get_default(type->shape_kind);
    node->animations.first = loader->bindings.count;
    if (type->set_defaults)
        type->set_defaults(node);
    bool has_surface = type->shape_kind != SHAPE_NONE || type->set_defaults == set_particle_defaults;
    bool supports_instances = node->kind == NODE_MESH || node->kind == NODE_MODEL;
    if (has_surface)
        rf_material_read_shared(loader, &node->material);
    const struct field_set sets[] = {
        {.fields = node_fields, .values = node},
        {.fields = transform_fields, .values = node},
        {.fields = type->fields, .values = node->kind == NODE_MODEL ? (void *)&model_options : node},
        {.fields = has_surface ? rf_material_fields : nullptr, .values = &node->material},
        {.fields = supports_instances ? instance_fields : nullptr, .values = node},
    };
    rf_field_read_table(loader, sets, ARRAY_SIZE(sets), true, 0);
    node->instanced = lua_getfield(loader->lua, -1, "instances") != LUA_TNIL;
    lua_pop(loader->lua, 1);
    if (has_surface)
        finalize_surface(loader, type, node);
    if (node->kind == NODE_MODEL)
        rf_model_node_load_model(loader, node, &model_options);
    node->animations.count = loader->bindings.count - node->animations.first;
    node->label = create_label(loader, type, node);
    if (node->name)
        register_name(loader, node);
    return node;
}

void rf_loader_read_child_nodes(struct loader *loader, struct world *world, struct node *parent, int depth) {
    lua_State *lua = loader->lua;
    luaL_checkstack(lua, 24, nullptr);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        const struct node_type_info *type = find_node_type(lua);
        if (!type)
            rf_field_raise_value_error(loader, &(struct field){.name = "a value without a name"},
                                       "an object, such as sphere { ... }");
        const char *outer_location = rf_declaration_enter_scope(loader);
        if (depth == MAX_NESTING_DEPTH)
            rf_loader_raise_error(loader, RF_ERROR_LIMIT_EXCEEDED, nullptr,
                                  "objects are nested more than %d levels deep; check for a group that contains itself",
                                  MAX_NESTING_DEPTH);
        if (loader->scene->nodes.count >= MAX_SCENE_NODES)
            rf_loader_raise_error(loader, RF_ERROR_LIMIT_EXCEEDED, nullptr,
                                  "the scene has more than %d objects; use 'instances' for repeated ones",
                                  MAX_SCENE_NODES);
        struct node *node = read_node(loader, type, world, rf_model_node_resolve_parent(loader, parent));
        if (node->kind == NODE_PORTAL) {
            if (rf_loader_get_cached(loader, -1))
                rf_loader_raise_error(loader, RF_ERROR_INVALID_SCENE, nullptr,
                                      "this portal was added twice; declare a separate portal for each location");
            rf_loader_set_cached(loader, -1, node);
        }
        rf_loader_read_child_nodes(loader, world, node, depth + 1);
        loader->source_location = outer_location;
    }
}
