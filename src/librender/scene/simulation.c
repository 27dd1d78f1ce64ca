#include "scene/simulation.h"

#include <string.h>

#include "scene/camera_motion.h"
#include "scene/link.h"

static constexpr int CHECKPOINT_INTERVAL_STEPS = 2 * SIMULATION_STEPS_PER_SECOND;
static constexpr int MAX_CROSSINGS_PER_STEP = 64;

struct simulation {
    struct scene *scene;
    const struct camera_path *path;
    LIST(struct node *) nodes, portals;
    struct time_field_list time_fields;
    bool is_required;
    // The checkpoints trail `current`, so that a short backward seek, as for motion blur, does not restart from time 0.
    struct simulation_state current, partial, checkpoints[2];
};

bool rf_simulation_can_teleport_node(const struct node *node) {
    return !node->parent && node->crosses_portals && node->animations.count && node->actor_index >= 0;
}

static bool is_stateful(const struct node *node) {
    return node->clock == CLOCK_LOCAL || node->kind == NODE_EMITTER || node->kind == NODE_TRAIL;
}

// Actors are the nodes with simulated state, the nodes that affect such state, and their ancestors.
static void select_actors(struct simulation *simulation) {
    struct scene *scene = simulation->scene;
    bool has_crossable_portal = false;
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->kind == NODE_PORTAL) {
            has_crossable_portal = has_crossable_portal || (*node)->crosses_portals;
            for (struct node *ancestor = (*node)->parent; ancestor; ancestor = ancestor->parent)
                ancestor->crosses_portals = false;
        }
    simulation->is_required = has_crossable_portal && simulation->path->crosses_portals;
    LIST_FOR_EACH (item, scene->nodes) {
        struct node *node = *item;
        bool can_teleport = has_crossable_portal && !node->parent && node->crosses_portals && node->animations.count &&
                            node->kind != NODE_PORTAL;
        simulation->is_required = simulation->is_required || can_teleport || is_stateful(node);
        if (can_teleport || is_stateful(node) || node->kind == NODE_TIME_FIELD || node->kind == NODE_PORTAL)
            for (; node; node = node->parent)
                node->actor_index = 0;
    }
    LIST_FOR_EACH (node, scene->nodes) {
        if ((*node)->actor_index < 0)
            continue;
        (*node)->actor_index = (int)simulation->nodes.count;
        LIST_PUSH(simulation->nodes, *node);
        if ((*node)->kind == NODE_PORTAL && (*node)->crosses_portals)
            LIST_PUSH(simulation->portals, *node);
    }
}

struct simulation *rf_simulation_create(struct scene *scene, const struct camera_path *path) {
    struct simulation *simulation = rf_memory_alloc_zeroed(1, sizeof *simulation);
    simulation->scene = scene;
    simulation->path = path;
    select_actors(simulation);
    struct simulation_state *states[] = {&simulation->current, &simulation->partial, simulation->checkpoints,
                                         simulation->checkpoints + 1};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        *states[i] = (struct simulation_state){
            .step_index = INT64_MAX, .actors = rf_memory_alloc_zeroed(simulation->nodes.count, sizeof(struct actor))};
    return simulation;
}

void rf_simulation_destroy(struct simulation *simulation) {
    if (!simulation)
        return;
    const struct simulation_state states[] = {simulation->current, simulation->partial, simulation->checkpoints[0],
                                              simulation->checkpoints[1]};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
        for (size_t actor = 0; actor < simulation->nodes.count; actor++)
            LIST_FREE(states[i].actors[actor].particle_system.particles);
        free(states[i].actors);
    }
    LIST_FREE(simulation->nodes);
    LIST_FREE(simulation->portals);
    LIST_FREE(simulation->time_fields);
    free(simulation);
}

static void copy_state(const struct simulation *simulation, struct simulation_state *destination,
                       const struct simulation_state *source) {
    destination->step_index = source->step_index;
    destination->camera = source->camera;
    for (size_t i = 0; i < simulation->nodes.count; i++) {
        struct particle_system previous = destination->actors[i].particle_system;
        LIST_COPY(previous.particles, source->actors[i].particle_system.particles);
        destination->actors[i] = source->actors[i];
        destination->actors[i].particle_system.particles = previous.particles;
    }
}

static void apply_portal_transform(struct actor *actor, mat4s link) {
    for (int column = 0; column < 4; column++) {
        const double *previous = actor->precise_portal_transform[column];
        double product[3];
        for (int row = 0; row < 3; row++) {
            product[row] = link.raw[0][row] * previous[0] + link.raw[1][row] * previous[1] +
                           link.raw[2][row] * previous[2] + (column == 3 ? link.raw[3][row] : 0);
            actor->state.portal_transform.raw[column][row] = (float)product[row];
        }
        memcpy(actor->precise_portal_transform[column], product, sizeof product);
    }
}

// Teleports `actor` through each portal on its path to `to`. Returns true if it crossed any.
static bool traverse_portals(const struct simulation *simulation, const struct simulation_state *state,
                             struct actor *actor, vec3s to) {
    constexpr float clearance = 1e-3F; // fraction of the remaining path that is skipped to clear the exit
    vec3s from = rf_mat4_get_translation(actor->matrix);
    const struct node *exited = nullptr; // the portal that the actor has just exited
    int crossing_count = 0;
    for (; crossing_count < MAX_CROSSINGS_PER_STEP; crossing_count++) {
        const struct node *entered = nullptr;
        float min_fraction = INFINITY;
        LIST_FOR_EACH (item, simulation->portals) {
            const struct node *portal = *item;
            if (portal == exited || portal->world != actor->state.world || !rf_link_is_open(portal))
                continue;
            float fraction = rf_link_intersect_segment(portal, state->actors[portal->actor_index].matrix, from, to);
            entered = fraction < min_fraction ? portal : entered;
            min_fraction = glm_min(min_fraction, fraction);
        }
        if (!entered)
            break;
        mat4s link = rf_link_compute_matrix(entered);
        from = rf_mat4_transform_point(
            link, glms_vec3_lerp(from, to, glm_min(min_fraction + clearance * (1 - min_fraction), 1)));
        to = rf_mat4_transform_point(link, to);
        apply_portal_transform(actor, link);
        actor->state.world = rf_link_get_destination_world(entered);
        actor->last_portal = entered;
        actor->crossing_count++;
        exited = entered->portal.exit;
    }
    return crossing_count > 0;
}

// The motion of `node`, or of `camera` if `node` is nullptr, over the step that ends at end_time.
struct motion_interval {
    const struct node *node;
    const struct camera_motion *camera;
    double end_time, delta_seconds;
};

// Evaluates the animated position at `seconds` before the end of the step. The animated fields keep the values of that
// time.
static bool evaluate_earlier_position(const struct simulation *simulation, struct motion_interval motion,
                                      double seconds, vec3s *position, struct rf_error *error) {
    struct scene *scene = simulation->scene;
    const struct node *node = motion.node;
    double time = motion.end_time - seconds;
    if (node) {
        struct animation_time node_time = {
            .local_time = node->time - seconds * node->time_scale, .time_scale = node->time_scale, .scene_time = time};
        if (!scene->evaluate_animations(scene->script, node->animations, node_time, error))
            return false;
        *position = node->position;
        return true;
    }
    return rf_camera_motion_evaluate_position(motion.camera, time, position, error);
}

// A discontinuity (a cut) is a displacement that does not shrink with the time interval, so the step is bisected toward
// it.
static bool detect_discontinuity(const struct simulation *simulation, struct motion_interval motion, bool *is_cut,
                                 struct rf_error *error) {
    constexpr int MAX_BISECTIONS = 10;
    constexpr float cut_fraction = 0.25F;          // fraction of the step's displacement that a cut retains
    const float relative_error = 64 * FLT_EPSILON; // slow motion also jumps by rounding, by less than this fraction
    double offsets[2] = {motion.delta_seconds, 0};
    vec3s positions[2], midpoint;
    for (int i = 0; i < 2; i++)
        if (!evaluate_earlier_position(simulation, motion, offsets[i], &positions[i], error))
            return false;
    float threshold = glm_max(cut_fraction * glms_vec3_distance(positions[0], positions[1]),
                              relative_error * glms_vec3_norm(positions[1]));
    for (int i = 0; i < MAX_BISECTIONS && glms_vec3_distance(positions[0], positions[1]) > threshold; i++) {
        double mid_offset = (offsets[0] + offsets[1]) / 2;
        if (!evaluate_earlier_position(simulation, motion, mid_offset, &midpoint, error))
            return false;
        bool is_in_first_half =
            glms_vec3_distance2(positions[0], midpoint) > glms_vec3_distance2(midpoint, positions[1]);
        positions[is_in_first_half] = midpoint;
        offsets[is_in_first_half] = mid_offset;
    }
    *is_cut = glms_vec3_distance(positions[0], positions[1]) > threshold;
    return evaluate_earlier_position(simulation, motion, 0, &midpoint, error);
}

// Moves `actor` to `to` through any portals on the path, unless the motion is a discontinuity. Sets `has_crossed` if
// the actor is teleported.
static bool move_actor(const struct simulation *simulation, const struct simulation_state *state, struct actor *actor,
                       struct motion_interval motion, vec3s to, bool *has_crossed, struct rf_error *error) {
    struct actor moved = *actor;
    bool is_cut = false;
    if (!traverse_portals(simulation, state, &moved, to))
        return true;
    if (!detect_discontinuity(simulation, motion, &is_cut, error))
        return false;
    if (!is_cut) {
        *actor = moved;
        *has_crossed = true;
    }
    return true;
}

static bool evaluate_actors(struct simulation *simulation, const struct simulation_state *state, double time,
                            struct rf_error *error) {
    simulation->time_fields.count = 0;
    LIST_FOR_EACH (item, simulation->nodes) {
        struct node *node = *item;
        if (!rf_scene_evaluate_node(simulation->scene, node, time, &state->actors[node->actor_index].state, error))
            return false;
        if (node->kind == NODE_TIME_FIELD && node->effective_visible && node->time_field.radius > 0)
            LIST_PUSH(simulation->time_fields, node);
    }
    return true;
}

static bool move_camera(struct simulation *simulation, struct simulation_state *state, double time, double seconds,
                        bool is_first, struct rf_error *error) {
    if (!simulation->path->crosses_portals || !simulation->portals.count)
        return true;
    struct camera_motion camera = {
        .scene = simulation->scene, .path = simulation->path, .state = state, .state_time = time};
    struct motion_interval motion = {.camera = &camera, .end_time = time, .delta_seconds = seconds};
    vec3s position;
    if (!rf_camera_motion_evaluate_position(&camera, time, &position, error))
        return false;
    mat4s pose = glms_translate_make(position);
    position = rf_mat4_get_translation(glms_mat4_mul(state->camera.state.portal_transform, pose));
    bool has_crossed = false;
    if (!is_first && !move_actor(simulation, state, &state->camera, motion, position, &has_crossed, error))
        return false;
    state->camera.matrix = glms_mat4_mul(state->camera.state.portal_transform, pose);
    // The nodes that carry a model's camera were evaluated without their crossings.
    return simulation->path->model_node ? evaluate_actors(simulation, state, time, error) : true;
}

static vec3s get_clock_position(const struct node *node) {
    if (isnan(node->clock_position.x))
        return rf_mat4_get_translation(node->matrix);
    return node->parent ? rf_mat4_transform_point(node->parent->matrix, node->clock_position) : node->clock_position;
}

// Teleports the nodes that crossed a portal during the step that ends at `time`.
static bool move_nodes(struct simulation *simulation, struct simulation_state *state, double time, double seconds,
                       struct rf_error *error) {
    bool has_crossed = false;
    LIST_FOR_EACH (item, simulation->nodes) {
        const struct node *node = *item;
        if (!rf_simulation_can_teleport_node(node) || node->kind == NODE_PORTAL)
            continue;
        struct motion_interval motion = {.node = node, .end_time = time, .delta_seconds = seconds};
        if (!move_actor(simulation, state, &state->actors[node->actor_index], motion,
                        rf_mat4_get_translation(node->matrix), &has_crossed, error))
            return false;
    }
    if (!has_crossed)
        return true;
    return evaluate_actors(simulation, state, time, error);
}

// Updates the matrix, time scale and particles of each actor from its evaluated node.
static bool update_actors(struct simulation *simulation, struct simulation_state *state, double seconds, bool is_first,
                          struct rf_error *error) {
    size_t particle_budget = MAX_PARTICLES;
    LIST_FOR_EACH (item, simulation->nodes) {
        const struct node *node = *item;
        struct actor *actor = &state->actors[node->actor_index];
        struct time_step step = {.delta_seconds = seconds,
                                 .start_time = node->time - seconds * node->time_scale,
                                 .start_position = rf_mat4_get_translation(is_first ? node->matrix : actor->matrix),
                                 .is_first = is_first,
                                 .particle_budget = particle_budget};
        if (node->clock == CLOCK_LOCAL)
            actor->state.time_scale =
                rf_time_field_list_get_scale(&simulation->time_fields, node->world, get_clock_position(node));
        actor->matrix = node->matrix;
        if (node->kind == NODE_TRAIL)
            rf_particle_system_step_trail(&actor->particle_system, node, step);
        if (node->kind == NODE_EMITTER &&
            !rf_particle_system_step_emitter(&actor->particle_system, node, &simulation->time_fields, step, error))
            return false;
        particle_budget -= node->kind == NODE_EMITTER ? actor->particle_system.particles.count : 0;
    }
    return true;
}

// Advances `state` by `seconds`, to `time`.
static bool advance_state(struct simulation *simulation, struct simulation_state *state, double time, double seconds,
                          bool is_first, struct rf_error *error) {
    LIST_FOR_EACH (node, simulation->nodes) {
        struct node_state *node_state = &state->actors[(*node)->actor_index].state;
        if ((*node)->clock == CLOCK_LOCAL)
            node_state->time += seconds * node_state->time_scale;
    }
    if (!evaluate_actors(simulation, state, time, error))
        return false;
    if (!move_camera(simulation, state, time, seconds, is_first, error))
        return false;
    if (!is_first && simulation->portals.count && !move_nodes(simulation, state, time, seconds, error))
        return false;
    return update_actors(simulation, state, seconds, is_first, error);
}

static bool reset_state(struct simulation *simulation, struct rf_error *error) {
    struct simulation_state *state = &simulation->current;
    const struct actor start = {
        .state = {.time_scale = 1, .world = simulation->path->world, .portal_transform = glms_mat4_identity()},
        .precise_portal_transform = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    state->camera = start;
    LIST_FOR_EACH (node, simulation->nodes) {
        struct actor *actor = &state->actors[(*node)->actor_index];
        LIST_FREE(actor->particle_system.particles);
        // A named emitter is seeded by its name, so that adding a node does not change its particles.
        uint64_t seed = simulation->scene->seed + ((*node)->name ? 0 : (uint64_t)(*node)->actor_index);
        const char *name = (*node)->name ? (*node)->name : "";
        *actor = start;
        actor->particle_system.random_state = rf_hash_compute_u64(name, strlen(name), seed);
        actor->state.world = (*node)->initial_world;
    }
    state->step_index = 0;
    if (!simulation->is_required)
        return true;
    return advance_state(simulation, state, 0, 0, true, error);
}

static bool restore_checkpoint(struct simulation *simulation, int64_t step, struct rf_error *error) {
    for (size_t i = 0; i < ARRAY_SIZE(simulation->checkpoints); i++)
        if (simulation->checkpoints[i].step_index <= step) {
            copy_state(simulation, &simulation->current, &simulation->checkpoints[i]);
            return true;
        }
    return reset_state(simulation, error);
}

static bool seek_to_step(struct simulation *simulation, int64_t step, struct rf_error *error) {
    const double rate = SIMULATION_STEPS_PER_SECOND;
    struct simulation_state *state = &simulation->current;
    if (state->step_index > step && !restore_checkpoint(simulation, step, error))
        return false;
    while (state->step_index < step) {
        state->step_index++;
        if (!advance_state(simulation, state, (double)state->step_index / rate, 1 / rate, false, error))
            return false;
        if (state->step_index % CHECKPOINT_INTERVAL_STEPS == 0) {
            struct simulation_state oldest = simulation->checkpoints[1];
            simulation->checkpoints[1] = simulation->checkpoints[0];
            simulation->checkpoints[0] = oldest;
            copy_state(simulation, &simulation->checkpoints[0], state);
        }
    }
    return true;
}

const struct simulation_state *rf_simulation_seek(struct simulation *simulation, double time, struct rf_error *error) {
    const double rate = SIMULATION_STEPS_PER_SECOND;
    struct simulation_state *state = &simulation->current;
    time = simulation->is_required ? fmax(time, 0) : 0;
    if (time > MAX_SIMULATION_SECONDS) {
        rf_error_set(
            error, RF_ERROR_LIMIT_EXCEEDED,
            "the time is %g s, but this scene is simulated from time 0 for at most %d s; use an earlier --start", time,
            MAX_SIMULATION_SECONDS);
        return nullptr;
    }
    int64_t step = (int64_t)floor(time * rate);
    if (!seek_to_step(simulation, step, error)) {
        state->step_index = INT64_MAX; // an incomplete step cannot be resumed
        return nullptr;
    }
    double remainder_seconds = time - (double)step / rate;
    if (remainder_seconds <= 0)
        return state;
    copy_state(simulation, &simulation->partial, state);
    if (!advance_state(simulation, &simulation->partial, time, remainder_seconds, false, error))
        return nullptr;
    return &simulation->partial;
}
