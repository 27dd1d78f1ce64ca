#include "scene/scene.h"

#include <string.h>

#include "scene/model.h"

int rf_parameter_parse_boolean(const char *text) {
    static const char *const choices[] = {"off", "on", "false", "true", "no", "yes", "0", "1", nullptr};
    return rf_string_find_choice(text, choices) % 2;
}

struct scene *rf_scene_create(void) {
    return rf_memory_alloc_zeroed(1, sizeof(struct scene));
}

void rf_scene_destroy(struct scene *scene) {
    if (!scene)
        return;
    while (scene->allocations.count) {
        scene->allocations.count--;
        struct scene_allocation allocation = scene->allocations.items[scene->allocations.count];
        if (allocation.finish)
            allocation.finish(allocation.memory);
        free(allocation.memory);
    }
    LIST_FOR_EACH (parameter, scene->parameters)
        rf_string_list_finish(&parameter->choices);
    rf_string_list_finish(&scene->warnings);
    LIST_FREE(scene->allocations);
    LIST_FREE(scene->worlds);
    LIST_FREE(scene->nodes);
    LIST_FREE(scene->paths);
    LIST_FREE(scene->parameters);
    LIST_FREE(scene->inputs);
    free(scene);
}

static void *add_allocation(struct scene *scene, void *memory, void (*finish)(void *memory)) {
    LIST_PUSH(scene->allocations, (struct scene_allocation){.memory = memory, .finish = finish});
    return memory;
}

void *rf_scene_allocate(struct scene *scene, size_t size, void (*finish)(void *memory)) {
    return add_allocation(scene, rf_memory_alloc_zeroed(1, size), finish);
}

const char *rf_scene_adopt_string(struct scene *scene, char *text) {
    return add_allocation(scene, text, nullptr);
}

const char *rf_scene_copy_string(struct scene *scene, const char *text) {
    return rf_scene_adopt_string(scene, rf_string_duplicate(text));
}

void rf_scene_add_warning(struct scene *scene, const char *text) {
    constexpr int MAX_WARNINGS = 100;
    if (scene->warnings.count < MAX_WARNINGS && !rf_string_list_contains(&scene->warnings, text))
        rf_string_list_append(&scene->warnings, text);
}

static void finish_mesh(void *mesh) {
    rf_mesh_finish(mesh);
}

struct mesh *rf_scene_add_mesh(struct scene *scene) {
    return rf_scene_allocate(scene, sizeof(struct mesh), finish_mesh);
}

static void finish_material(void *material) {
    LIST_FREE(((struct material *)material)->uniforms);
}

struct material *rf_scene_add_material(struct scene *scene) {
    struct material *material = rf_scene_allocate(scene, sizeof *material, finish_material);
    *material = rf_material_get_default();
    material->blend = BLEND_OPAQUE;
    return material;
}

static void finish_texture(void *memory) {
    struct texture *texture = memory;
    if (!texture->borrows_pixels)
        free(texture->pixels);
}

struct texture *rf_scene_add_texture(struct scene *scene) {
    struct texture *texture = rf_scene_allocate(scene, sizeof *texture, finish_texture);
    texture->index = scene->texture_count++;
    return texture;
}

static void finish_node(void *memory) {
    struct node *node = memory;
    LIST_FREE(node->material.uniforms);
    LIST_FREE(node->outline);
    LIST_FREE(node->instances);
    LIST_FREE(node->tints);
    LIST_FREE(node->time_offsets);
    LIST_FREE(node->particles.positions);
    LIST_FREE(node->particles.bursts);
}

struct node *rf_scene_add_node(struct scene *scene, enum node_kind kind) {
    const vec3s one = VEC3(1, 1, 1), unset = VEC3(NAN, 0, 0);
    struct node *node = rf_scene_allocate(scene, sizeof *node, finish_node);
    *node = (struct node){
        .kind = kind,
        .scale = one,
        .mesh_scale = one,
        .look_at = unset,
        .clock_position = unset,
        .visible = true,
        .crosses_portals = true,
        .casts_shadow = true,
        .receives_shadow = true,
        .material = rf_material_get_default(),
        .actor_index = -1,
        .light = {.color = one, .intensity = 1, .angle = TWO_PI / 6},
        .portal = {.max_depth = 8, .clips_at_exit = true},
        .particles = {.color = {.count = 1, .values = {one}},
                      .size = {.count = 1, .values = {VEC3(0.1F, 0, 0)}},
                      .opacity = {.count = 1, .values = {one}},
                      .lifetime_range = VEC2(1, 1),
                      .streak_seconds = 0.03F,
                      .trail_seconds = 0.5F,
                      .break_distance = 2},
        .effect = {.strength = 0.5F, .threshold = 1, .radius = 0.1F, .focus_distance = 5, .blur_radius = 0.01F},
        .time_field = {.radius = 1, .inner_fraction = 0.88F, .outer_fraction = 1.02F},
        .occlusion = {.radius = 0.5F, .strength = 1},
    };
    LIST_PUSH(scene->nodes, node);
    return node;
}

static void finish_model_instance(void *instance) {
    rf_model_instance_finish(instance);
}

struct model_instance *rf_scene_add_model_instance(struct scene *scene, const struct model *model) {
    struct model_instance *instance = rf_scene_allocate(scene, sizeof *instance, finish_model_instance);
    rf_model_instance_init(instance, model, nullptr);
    return instance;
}

static void finish_camera_path(void *path) {
    LIST_FREE(((struct camera_path *)path)->keyframes);
}

struct camera_path *rf_scene_add_camera_path(struct scene *scene) {
    struct camera_path *path = rf_scene_allocate(scene, sizeof *path, finish_camera_path);
    *path = rf_camera_path_get_default();
    return path;
}

struct node *rf_scene_find_node(const struct scene *scene, const char *label, struct rf_error *error) {
    struct suggestion suggestion = {.unknown_name = label};
    LIST_FOR_EACH (node, scene->nodes)
        if (strcmp((*node)->label, label) == 0)
            return *node;
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->name)
            rf_suggestion_add_candidate(&suggestion, (*node)->name);
    rf_error_set(error, RF_ERROR_UNKNOWN_NAME, "the scene has no object '%s'; %s", label,
                 rf_suggestion_format_message(&suggestion));
    return nullptr;
}

const struct world *rf_scene_find_world(const struct scene *scene, const char *name, struct rf_error *error) {
    struct suggestion suggestion = {.unknown_name = name};
    LIST_FOR_EACH (world, scene->worlds) {
        if (strcmp((*world)->name, name) == 0)
            return *world;
        rf_suggestion_add_candidate(&suggestion, (*world)->name);
    }
    rf_error_set(error, RF_ERROR_UNKNOWN_NAME, "the scene has no world '%s'; %s", name,
                 rf_suggestion_format_message(&suggestion));
    return nullptr;
}

bool rf_scene_evaluate_animations(struct scene *scene, struct animation_range animations, double time,
                                  struct rf_error *error) {
    if (!animations.count)
        return true;
    return scene->evaluate_animations(scene->script, animations,
                                      (struct animation_time){.local_time = time, .time_scale = 1, .scene_time = time},
                                      error);
}

// A polygon's vertices are the points of its outline, in order.
static bool has_current_outline(const struct node *node) {
    if (node->mesh->vertices.count != node->outline.count)
        return false;
    for (size_t i = 0; i < node->outline.count; i++)
        if (!glms_vec2_eqv(glms_vec2(node->mesh->vertices.items[i].position), glms_vec2(node->outline.items[i])))
            return false;
    return true;
}

static bool update_shape_mesh(struct node *node, struct rf_error *error) {
    struct shape unit_shape = node->shape;
    node->mesh_scale = rf_shape_extract_scale(&unit_shape);
    bool is_same_shape = rf_hash_compute_u64(&unit_shape, sizeof unit_shape, 0) ==
                         rf_hash_compute_u64(&node->cached_shape, sizeof unit_shape, 0);
    if (is_same_shape && (unit_shape.kind != SHAPE_POLYGON || has_current_outline(node)))
        return true;
    node->cached_shape = (struct shape){}; // so that a failure repeats
    if (!rf_shape_build_mesh(&unit_shape, &node->outline, node->mesh))
        return FAIL(error, RF_ERROR_INVALID_SCENE,
                    "%s: this polygon has %zu points; a polygon needs 3 to %d points, in an outline that has an area "
                    "and does not cross itself",
                    node->source_location, node->outline.count, MAX_FACE_VERTICES);
    node->cached_shape = unit_shape;
    if (node->material.anisotropy > 0) // without tangents, an anisotropic highlight would be faceted
        rf_mesh_compute_tangents(node->mesh);
    return true;
}

mat4s rf_node_compute_local_matrix(const struct node *node) {
    if (isnan(node->look_at.x))
        return rf_mat4_compose_trs(node->position, node->rotation, node->scale);
    vec3s opposite_target =
        glms_vec3_sub(glms_vec3_scale(node->position, 2), node->look_at); // makes +Z face the target
    return glms_mat4_mul(rf_mat4_look_at(node->position, opposite_target, VEC3(0, 1, 0)),
                         rf_mat4_compose_trs(VEC3(0, 0, 0), node->rotation, node->scale));
}

bool rf_scene_evaluate_node(struct scene *scene, struct node *node, double time, const struct node_state *state,
                            struct rf_error *error) {
    const struct node *parent = node->parent;
    bool has_own_clock = node->clock == CLOCK_LOCAL && state, inherits_clock = node->clock == CLOCK_PARENT && parent;
    node->time = has_own_clock ? state->time : inherits_clock ? parent->time : time;
    node->time_scale = has_own_clock ? state->time_scale : inherits_clock ? parent->time_scale : 1;
    node->uses_local_time = has_own_clock || (inherits_clock && parent->uses_local_time);
    struct animation_time node_time = {.local_time = node->time, .time_scale = node->time_scale, .scene_time = time};
    if (node->animations.count && !scene->evaluate_animations(scene->script, node->animations, node_time, error))
        return false;
    node->world = parent ? parent->world : state ? state->world : node->initial_world;
    node->effective_visible = node->visible && !node->hidden && (!parent || parent->effective_visible);
    node->effective_casts_shadow = node->casts_shadow && (!parent || parent->effective_casts_shadow);
    node->effective_receives_shadow = node->receives_shadow && (!parent || parent->effective_receives_shadow);
    node->matrix = rf_node_compute_local_matrix(node);
    if (parent && node->follows_joint)
        node->matrix = glms_mat4_mul(
            rf_model_instance_compute_joint_matrix(parent->model, node->joint_index, parent->time), node->matrix);
    if (parent || state)
        node->matrix = glms_mat4_mul(parent ? parent->matrix : state->portal_transform, node->matrix);
    if (!node->has_animated_shape)
        return true;
    return update_shape_mesh(node, error);
}
