#include "script/model_node.h"

#include <string.h>

#include "glsl/shader.h"
#include "model/import.h"
#include "scene/model_fit.h"
#include "scene/model_names.h"
#include "scene/up_axis.h"
#include "script/model_animation.h"
#include "script/model_material.h"

#define OFFSET(member) offsetof(struct model_node_options, member)
const struct field rf_model_fields[] = {
    {"file", rf_field_read_string, OFFSET(file), .is_constant = true},
    {"clip", rf_field_read_string, OFFSET(clip), .is_constant = true},
    {"animation", rf_field_skip_value, .is_constant = true},
    {"time_offset", rf_field_read_number, OFFSET(time_offset), -MAX_ANIMATION_SECONDS, MAX_ANIMATION_SECONDS,
     .is_constant = true},
    {"materials", rf_field_skip_value, .is_constant = true},
    {"variant", rf_field_read_string, OFFSET(variant), .is_constant = true},
    {"lights", rf_field_read_boolean, OFFSET(uses_lights), .is_constant = true},
    {"up", rf_field_read_enum, OFFSET(up_axis), .choices = UP_AXIS_NAMES, .is_constant = true},
    {"look", rf_field_read_enum, OFFSET(look), .choices = (const char *const[]){"shaded", "clay", "wireframe", nullptr},
     .is_constant = true},
    {"size", rf_field_read_number, OFFSET(size), 1e-6, 1e9, .is_constant = true},
    {"shadow", rf_field_read_boolean, OFFSET(has_contact_shadow), .is_constant = true},
    {"occlusion", rf_field_read_boolean, OFFSET(has_occlusion), .is_constant = true},
    {},
};

// Each file is imported once for each variant.
static const struct model *load_model(struct loader *loader, const struct model_node_options *options) {
    const char *path = rf_loader_push_resolved_path(loader, options->file),
               *variant = options->variant ? options->variant : "";
    struct import_request request = {.path = path,
                                     .variant = *variant ? variant : nullptr,
                                     .ignores_up_axis = options->up_axis != 0,
                                     .allows_missing_textures = loader->request.allows_missing_textures};
    lua_pushfstring(loader->lua, "model %d %s\n%s", request.ignores_up_axis, variant, path);
    const struct model *model = rf_loader_get_cached(loader, -1);
    struct rf_error error;
    rf_watchdog_arm(loader->request.watchdog, 12 * loader->script.timeout_seconds, RF_ERROR_FILE_CORRUPT,
                    "importing %s", path);
    if (!model)
        model = rf_import_model(loader->scene, request, &error);
    if (!model)
        rf_loader_forward_error(loader, "file", &error);
    rf_watchdog_arm(loader->request.watchdog, 12 * loader->script.timeout_seconds, RF_ERROR_FILE_CORRUPT,
                    "preparing %s", path);
    rf_script_reset_timeout(&loader->script);
    rf_loader_set_cached(loader, -1, model);
    lua_pop(loader->lua, 2);
    return model;
}

static void apply_look(struct loader *loader, struct model_instance *instance, enum model_look look) {
    struct material *material = rf_scene_add_material(loader->scene);
    material->color = VEC3(0.58F, 0.53F, 0.48F);
    material->roughness = 0.75F;
    material->double_sided = material->ignores_vertex_colors = true;
    instance->is_wireframe = look == LOOK_WIREFRAME;
    if (instance->is_wireframe)
        material->shader = rf_shader_load(loader->scene, BUILT_IN_PREFIX "wireframe.frag", "shade", STAGE_FRAGMENT,
                                          &(struct rf_error){});
    LIST_FOR_EACH (submesh, instance->submeshes)
        submesh->material = material;
}

static void add_contact_shadow(struct scene *scene, struct model_instance *instance) {
    struct material *material = rf_scene_add_material(scene);
    struct mesh *mesh = rf_scene_add_mesh(scene);
    struct shape plane = rf_shape_get_default(SHAPE_PLANE);
    rf_shape_build_mesh(&plane, nullptr, mesh);
    material->shading_model = SHADING_MODEL_UNLIT;
    material->blend = BLEND_ALPHA;
    material->color = VEC3(0, 0, 0);
    material->maps[MAP_OPACITY] = instance->contact_shadow = rf_scene_add_texture(scene);
    material->is_shadow_overlay = true;
    material->receives_fog = false;
    LIST_PUSH(instance->submeshes,
              (struct submesh){.instance = instance, .mesh = mesh, .material = material, .is_auxiliary = true});
}

void rf_model_node_load_model(struct loader *loader, struct node *node, const struct model_node_options *options) {
    if (!options->file)
        rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, nullptr, "a model needs a 'file'");
    const struct model *model = load_model(loader, options);
    struct model_instance *instance = node->model = rf_scene_add_model_instance(loader->scene, model);
    rf_model_animation_read_playbacks(loader, instance, options->file, options->clip);
    instance->time_offset = options->time_offset;
    instance->size = options->size;
    instance->root_matrix = rf_up_axis_get_rotation((enum up_axis)options->up_axis);
    rf_model_instance_recenter_joints(instance);
    if (options->size == 0)
        instance->root_matrix =
            glms_translate(instance->root_matrix, glms_vec3_add(model->origin, instance->joint_origin));
    instance->lights_enabled = options->uses_lights;
    if (options->look != LOOK_SHADED)
        apply_look(loader, instance, options->look);
    rf_model_material_read_overrides(loader, instance, options->file);
    instance->occlusion = options->has_occlusion ? rf_scene_add_texture(loader->scene) : nullptr;
    if (options->has_contact_shadow)
        add_contact_shadow(loader->scene, instance);
    bool needs_bounds = options->size > 0 || options->has_contact_shadow || options->has_occlusion;
    if (needs_bounds && !model->parts.count)
        rf_loader_raise_error(loader, RF_ERROR_EMPTY_INPUT, "file",
                              "%s has cameras, but no triangles, lines or points to draw; pass it to --camera",
                              options->file);
    if (needs_bounds && !loader->request.defers_model_fit && !rf_model_instance_fit_bounds(instance))
        rf_loader_raise_error(loader, RF_ERROR_EMPTY_INPUT, "file", MODEL_HAS_NO_SIZE_FORMAT, options->file);
}

static int find_attachment_joint(struct loader *loader, const struct node *parent) {
    static const struct field field = {.name = "joint"};
    const char *name = nullptr;
    rf_field_read_string(loader, &field, &name);
    if (!parent || !parent->model)
        rf_loader_raise_error(loader, RF_ERROR_INVALID_SCENE, field.name,
                              "an object with joint = '%s' must be a child of a model, as in "
                              "model { file = ..., box { joint = ... } }",
                              name);
    if (parent->instanced)
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, field.name,
                              "cannot attach to the joint '%s' of a model with 'instances'; declare a model for each "
                              "instance, with its own 'time_offset'",
                              name);
    struct rf_error error;
    int joint_index = rf_model_find_joint(parent->model->model, name, &error);
    if (joint_index < 0)
        rf_loader_forward_error(loader, field.name, &error);
    return joint_index;
}

struct node *rf_model_node_resolve_parent(struct loader *loader, struct node *parent) {
    bool has_joint = lua_getfield(loader->lua, -1, "joint") != LUA_TNIL;
    int joint_index = has_joint ? find_attachment_joint(loader, parent) : -1;
    lua_pop(loader->lua, 1);
    if (!has_joint)
        return parent;
    struct node *group = rf_scene_add_node(loader->scene, NODE_GROUP);
    group->parent = parent;
    group->initial_world = parent->initial_world;
    group->source_location = loader->source_location;
    group->label = parent->label;
    group->follows_joint = true;
    group->joint_index = joint_index;
    // Cancels the units of the file and of the rig, but not an animated scale.
    float scale = rf_model_instance_compute_rest_scale(parent->model, joint_index);
    group->scale =
        glms_vec3_broadcast(1 / (isnormal(scale) ? scale : rf_mat4_get_mean_scale(parent->model->root_matrix)));
    return group;
}
