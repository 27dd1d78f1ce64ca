#include "scene/snapshot.h"

#include "scene/ambient_occlusion.h"
#include "scene/camera_motion.h"
#include "scene/contact_shadow.h"
#include "scene/coplanar.h"
#include "scene/link.h"
#include "scene/model_crowd.h"

struct snapshot_builder {
    struct scene *scene;
    struct snapshot *snapshot;
    const struct simulation_state *state;
    LIST(const struct node *) portals;
};

static struct world_snapshot *get_world_snapshot(const struct snapshot_builder *builder, const struct world *world) {
    return &builder->snapshot->worlds.items[world->index];
}

static void append_item(const struct snapshot_builder *builder, const struct world *world, struct item item) {
    struct world_snapshot *contents = get_world_snapshot(builder, world);
    LIST_PUSH(contents->items, item);
}

// If `item`, in the portal's world, extends through the aperture, adds its two clipped halves and returns true.
static bool split_item_at_portal(const struct snapshot_builder *builder, struct item item, const struct node *portal,
                                 int side) {
    vec4s plane = glms_vec4_scale(rf_mat4_get_xy_plane(portal->matrix), (float)side);
    struct bounding_sphere sphere = rf_aabb_compute_world_sphere(item.mesh->bounds, item.matrix);
    if (rf_aabb_compute_max_plane_distance(item.mesh->bounds, item.matrix, glms_vec4_negate(plane)) <= 0 ||
        !rf_link_aperture_contains_point(portal, sphere.center))
        return false;
    mat4s link = rf_link_compute_matrix(portal);
    item.is_clipped = true;
    item.clip_plane = plane;
    append_item(builder, portal->world, item);
    item.matrix = glms_mat4_mul(link, item.matrix);
    item.thickness_scale *= rf_mat4_get_max_scale(link);
    item.attenuation_scale *= rf_mat4_get_max_scale(link);
    item.clip_plane = glms_vec4_scale(rf_mat4_get_xy_plane(glms_mat4_mul(link, portal->matrix)), (float)-side);
    append_item(builder, rf_link_get_destination_world(portal), item);
    return true;
}

// Adds `item`, a descendant of the teleportable node `root`, in two halves if it straddles a portal. Returns false if
// it does not.
static bool add_straddling_item(const struct snapshot_builder *builder, struct item item, const struct node *root) {
    vec3s origin = rf_mat4_get_translation(root->matrix);
    LIST_FOR_EACH (portal, builder->portals) {
        int side = rf_link_classify_point(*portal, (*portal)->matrix, origin);
        if ((*portal)->world != root->world || (side < 0 && !(*portal)->material.double_sided))
            continue;
        if (split_item_at_portal(builder, item, *portal, side))
            return true;
    }
    // A one-way link has no portal at its destination, so the trailing half is found by mapping the item back.
    const struct node *last_portal = builder->state->actors[root->actor_index].last_portal;
    if (!last_portal || !rf_link_is_open(last_portal) ||
        (last_portal->portal.exit && rf_link_is_open(last_portal->portal.exit)))
        return false;
    mat4s inverse_link = glms_mat4_inv(rf_link_compute_matrix(last_portal));
    item.matrix = glms_mat4_mul(inverse_link, item.matrix);
    bool is_straddling =
        rf_link_classify_point(last_portal, last_portal->matrix, rf_mat4_transform_point(inverse_link, origin)) < 0 &&
        rf_aabb_compute_max_plane_distance(item.mesh->bounds, item.matrix, rf_mat4_get_xy_plane(last_portal->matrix)) >
            0;
    if (!is_straddling)
        return false;
    return split_item_at_portal(builder, item, last_portal, 1);
}

static void add_item(const struct snapshot_builder *builder, struct item item) {
    const struct node *root = item.node;
    while (root->parent)
        root = root->parent;
    if (!rf_mat4_make_invertible(&item.matrix))
        return;
    if (rf_simulation_can_teleport_node(root) && item.node->kind != NODE_PORTAL &&
        add_straddling_item(builder, item, root))
        return;
    append_item(builder, item.node->world, item);
}

// Transmission can be a function of time, and decides whether a part occludes.
static uint64_t hash_transmissive_submeshes(const struct model_instance *instance) {
    uint64_t hash = 0;
    for (size_t i = 0; i < instance->submeshes.count; i++)
        if (rf_material_is_transmissive(instance->submeshes.items[i].material))
            hash = rf_hash_compute_u64(&i, sizeof i, hash);
    return hash;
}

static void bake_model_textures(struct model_instance *instance) {
    uint64_t material_hash = instance->occlusion ? hash_transmissive_submeshes(instance) : 0;
    if (instance->bake_time == instance->pose_time && instance->bake_material_hash == material_hash)
        return;
    instance->bake_time = instance->pose_time;
    instance->bake_material_hash = material_hash;
    if (instance->contact_shadow)
        rf_contact_shadow_bake(instance->contact_shadow, instance);
    if (instance->occlusion)
        instance->occlusion_matrix = rf_ambient_occlusion_bake(instance->occlusion, instance);
}

static void add_model_instance(const struct snapshot_builder *builder, const struct node *node, size_t index) {
    struct model_instance *instance = rf_model_crowd_get_pose(node, index);
    rf_model_instance_update_pose(instance, node->time);
    bake_model_textures(instance);
    mat4s matrix = rf_node_get_instance_matrix(node, index);
    struct item item = {.node = node,
                        .attenuation_scale = rf_mat4_get_mean_scale(glms_mat4_mul(matrix, instance->root_matrix)),
                        .tint = node->tints.count ? &node->tints.items[index] : nullptr};
    LIST_FOR_EACH (submesh, instance->submeshes) {
        if (submesh->is_hidden)
            continue;
        item.submesh = submesh;
        item.mesh = submesh->mesh;
        item.material = submesh->material;
        item.matrix = glms_mat4_mul(matrix, submesh->matrix);
        item.thickness_scale = rf_mat4_get_mean_scale(item.matrix) * submesh->skin_scale;
        add_item(builder, item);
    }
}

static bool add_model(const struct snapshot_builder *builder, const struct node *node, struct rf_error *error) {
    if (!rf_model_crowd_assign_poses(builder->scene, node, error))
        return false;
    for (size_t i = 0; i < rf_node_get_instance_count(node); i++)
        add_model_instance(builder, node, i);
    return rf_light_list_add_node(&get_world_snapshot(builder, node->world)->lights, node, error);
}

static void add_meshes(const struct snapshot_builder *builder, const struct node *node) {
    for (size_t i = 0; i < rf_node_get_instance_count(node); i++) {
        mat4s matrix = rf_node_get_instance_matrix(node, i);
        struct item item = {.node = node,
                            .mesh = node->mesh,
                            .material = &node->material,
                            .matrix = glms_scale(matrix, node->mesh_scale),
                            .thickness_scale = rf_mat4_get_mean_scale(matrix),
                            .attenuation_scale = 1,
                            .tint = node->tints.count ? &node->tints.items[i] : nullptr};
        if (node->material.has_relative_thickness)
            item.thickness_scale = glms_vec3_min(glms_vec3_mul(
                glms_vec3_sub(node->mesh->bounds.max, node->mesh->bounds.min), glms_decompose_scalev(item.matrix)));
        add_item(builder, item);
    }
}

static void add_sprite(const struct snapshot_builder *builder, const struct node *node,
                       const struct particle *particle) {
    const struct particle_params *params = &node->particles;
    struct world_snapshot *contents = get_world_snapshot(builder, particle->world);
    if (!contents->batches.count || contents->batches.items[contents->batches.count - 1].node != node)
        LIST_PUSH(contents->batches, (struct sprite_batch){.node = node, .first = contents->sprites.count, .count = 0});
    contents->batches.items[contents->batches.count - 1].count++;
    float life_fraction = particle->age / particle->lifetime;
    LIST_PUSH(contents->sprites,
              (struct sprite){.position = particle->position,
                              .tail_offset = glms_vec3_scale(particle->velocity, -params->streak_seconds),
                              .color = glms_vec4(rf_ramp_sample(&params->color, life_fraction),
                                                 rf_ramp_sample(&params->opacity, life_fraction).x),
                              .size = rf_ramp_sample(&params->size, life_fraction).x});
}

static void add_sprites(const struct snapshot_builder *builder, const struct node *node) {
    LIST_FOR_EACH (position, node->particles.positions)
        add_sprite(builder, node,
                   &(struct particle){.position = rf_mat4_transform_point(node->matrix, *position),
                                      .world = node->world,
                                      .age = (float)(position - node->particles.positions.items),
                                      .lifetime = (float)MAX(node->particles.positions.count - 1, 1)});
    if (node->kind == NODE_PARTICLES)
        return;
    LIST_FOR_EACH (stored, builder->state->actors[node->actor_index].particle_system.particles) {
        struct particle particle = *stored;
        if (node->kind == NODE_TRAIL && particle.age > particle.lifetime) // trim the tail to the trail's length
            particle.position = glms_vec3_lerp(particle.position, stored[1].position,
                                               (particle.age - particle.lifetime) / (particle.age - stored[1].age));
        add_sprite(builder, node, &particle);
    }
}

static bool set_ambient_occlusion(struct world_snapshot *contents, const struct node *node, struct rf_error *error) {
    if (contents->ambient_occlusion)
        return FAIL(error, RF_ERROR_INVALID_SCENE,
                    "%s: the world '%s' already has the ambient_occlusion at %s; remove or hide one of them",
                    node->source_location, node->world->name, contents->ambient_occlusion->source_location);
    contents->ambient_occlusion = node;
    return true;
}

static bool add_node(const struct snapshot_builder *builder, const struct node *node, struct rf_error *error) {
    switch (node->kind) {
    case NODE_PORTAL:
        if (!rf_link_is_open(node))
            break;
        add_meshes(builder, node);
        return rf_link_validate(node, error);
    case NODE_MESH:
        add_meshes(builder, node);
        break;
    case NODE_MODEL:
        return add_model(builder, node, error);
    case NODE_SCREEN:
        LIST_PUSH(get_world_snapshot(builder, node->world)->screens, node);
        break;
    case NODE_HEMISPHERE_LIGHT:
    case NODE_DIRECTIONAL_LIGHT:
    case NODE_POINT_LIGHT:
    case NODE_SPOT_LIGHT:
        return rf_light_list_add_node(&get_world_snapshot(builder, node->world)->lights, node, error);
    case NODE_PARTICLES:
    case NODE_EMITTER:
    case NODE_TRAIL:
        add_sprites(builder, node);
        break;
    case NODE_AMBIENT_OCCLUSION:
        return set_ambient_occlusion(get_world_snapshot(builder, node->world), node, error);
    case NODE_GROUP:
    case NODE_TIME_FIELD:
        break;
    }
    return true;
}

static bool reset_world_snapshots(struct snapshot *snapshot, struct scene *scene, struct rf_error *error) {
    while (snapshot->worlds.count < scene->worlds.count)
        LIST_PUSH(snapshot->worlds, (struct world_snapshot){.world = scene->worlds.items[snapshot->worlds.count]});
    LIST_FOR_EACH (contents, snapshot->worlds) {
        contents->items.count = contents->sprites.count = contents->batches.count = contents->screens.count = 0;
        contents->ambient_occlusion = nullptr;

        vec3s right = rf_mat4_get_axis(snapshot->camera.pose, 0);
        rf_light_list_clear(&contents->lights, contents->world->lights_follow_camera ? atan2f(-right.z, right.x) : 0);
        struct world *world = scene->worlds.items[contents->world->index];
        if (!rf_scene_evaluate_animations(scene, world->animations, snapshot->time, error))
            return false;
        if (world->sky_override)
            world->sky = *world->sky_override;
    }
    return true;
}

static bool check_frame_limits(const struct scene *scene, struct rf_error *error) {
    size_t item_count = 0, triangle_count = 0;
    LIST_FOR_EACH (entry, scene->nodes) {
        const struct node *node = *entry;
        size_t instance_count = node->effective_visible ? rf_node_get_instance_count(node) : 0;
        size_t mesh_count = node->model ? node->model->submeshes.count : node->mesh != nullptr;
        item_count += instance_count * mesh_count;
        for (size_t i = 0; i < mesh_count; i++)
            triangle_count +=
                instance_count * (node->model ? node->model->submeshes.items[i].mesh : node->mesh)->indices.count / 3;
        if (item_count > MAX_FRAME_ITEMS || triangle_count > MAX_FRAME_TRIANGLES)
            return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                        "%s: the frame has at least %zu draw items and %zu triangles; the limits are %d draw items and "
                        "%d triangles; use fewer instances or simpler meshes",
                        node->source_location, item_count, triangle_count, MAX_FRAME_ITEMS, MAX_FRAME_TRIANGLES);
    }
    return true;
}

static bool evaluate_nodes(struct scene *scene, const struct simulation_state *state, double time,
                           struct rf_error *error) {
    LIST_FOR_EACH (node, scene->nodes) {
        int actor_index = (*node)->actor_index;
        if (!rf_scene_evaluate_node(scene, *node, time, actor_index < 0 ? nullptr : &state->actors[actor_index].state,
                                    error))
            return false;
    }
    return true;
}

static void finish_builder(struct snapshot_builder *builder) {
    LIST_FREE(builder->portals);
}

// Fills the snapshot's worlds from the evaluated nodes.
static bool add_nodes(struct snapshot *snapshot, struct scene *scene, const struct simulation_state *state,
                      struct rf_error *error) {
    [[gnu::cleanup(finish_builder)]] struct snapshot_builder builder = {
        .scene = scene, .snapshot = snapshot, .state = state};
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->crosses_portals && rf_link_is_open(*node))
            LIST_PUSH(builder.portals, *node);
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->effective_visible && !add_node(&builder, *node, error))
            return false;
    return true;
}

static bool add_portal_lights(struct snapshot *snapshot, const struct scene *scene, struct rf_error *error) {
    struct world_snapshot *worlds = snapshot->worlds.items;
    LIST_FOR_EACH (node, scene->nodes) {
        if (!rf_link_transmits_light(*node))
            continue;
        if (!rf_light_list_add_portal_lights(&worlds[(*node)->world->index].lights,
                                             &worlds[rf_link_get_destination_world(*node)->index].lights, *node, error))
            return false;
    }
    return true;
}

// Evaluates the camera and all nodes at `time`.
static bool evaluate_scene(struct snapshot *snapshot, struct scene *scene, const struct simulation_state *state,
                           const struct camera_path *path, double time, struct rf_error *error) {
    struct camera *camera = &snapshot->camera;
    struct camera_motion motion = {.scene = scene, .path = path, .state = state, .state_time = time};
    if (!rf_camera_motion_evaluate(&motion, time, camera, error))
        return false;
    snapshot->time = time;
    snapshot->exposure_scale = exp2f(scene->exposure_stops);
    snapshot->tone_mapping = scene->tone_mapping;
    if (!camera->world) { // a trace's cameras have already crossed their portals
        camera->world = state->camera.state.world;
        camera->pose = glms_mat4_mul(state->camera.state.portal_transform, camera->pose);
        camera->crossing_count = state->camera.crossing_count;
    }
    return evaluate_nodes(scene, state, time, error);
}

bool rf_snapshot_capture(struct snapshot *snapshot, struct scene *scene, struct simulation *simulation,
                         const struct camera_path *path, double time, struct rf_error *error) {
    const struct simulation_state *state = rf_simulation_seek(simulation, time, error);
    if (!state)
        return false;
    if (!evaluate_scene(snapshot, scene, state, path, time, error))
        return false;
    if (!reset_world_snapshots(snapshot, scene, error))
        return false;
    if (!check_frame_limits(scene, error))
        return false;
    if (!add_nodes(snapshot, scene, state, error))
        return false;
    LIST_FOR_EACH (contents, snapshot->worlds)
        rf_light_list_add_environment_sun(&contents->lights, contents->world);
    if (!add_portal_lights(snapshot, scene, error))
        return false;
    LIST_FOR_EACH (contents, snapshot->worlds)
        rf_coplanar_assign_layers(contents->items.items, contents->items.count);
    return scene->check_purity(scene->script, error);
}

void rf_snapshot_finish(struct snapshot *snapshot) {
    LIST_FOR_EACH (contents, snapshot->worlds) {
        LIST_FREE(contents->items);
        LIST_FREE(contents->sprites);
        LIST_FREE(contents->batches);
        LIST_FREE(contents->screens);
    }
    LIST_FREE(snapshot->worlds);
}
