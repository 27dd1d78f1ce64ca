#include "scene/camera_motion.h"

// Bisections end at this interval, in seconds.
static constexpr double TIME_RESOLUTION = 1e-8;

// Evaluates `node` and its ancestors without their portal crossings.
static bool evaluate_carrier(const struct camera_motion *motion, struct node *node, double time,
                             struct rf_error *error) {
    if (node->parent && !evaluate_carrier(motion, node->parent, time, error))
        return false;
    if (!motion->state || node->actor_index < 0)
        return rf_scene_evaluate_node(motion->scene, node, time, nullptr, error);
    struct node_state state = motion->state->actors[node->actor_index].state;
    state.time += (time - motion->state_time) * state.time_scale;
    state.portal_transform = glms_mat4_identity();
    return rf_scene_evaluate_node(motion->scene, node, time, &state, error);
}

static bool evaluate_inputs(const struct camera_motion *motion, double time, struct rf_error *error) {
    if (motion->path->model_node)
        return evaluate_carrier(motion, motion->path->model_node, time, error);
    return rf_scene_evaluate_animations(motion->scene, motion->path->animations, time, error);
}

bool rf_camera_motion_evaluate_position(const struct camera_motion *motion, double time, vec3s *position,
                                        struct rf_error *error) {
    if (!evaluate_inputs(motion, time, error))
        return false;
    *position = rf_mat4_get_translation(rf_camera_path_evaluate_camera(motion->path, time).pose);
    return true;
}

// How far a look-at camera is from its pole, where it looks along `up` and has no right axis.
struct pole_offset {
    vec3s right;      // up × the backward direction; its length is the sine of the angle from the pole
    float noise_sine; // a shorter `right` has the direction of rounding errors
};

static struct pole_offset compute_pole_offset(const struct camera_path *path, double time) {
    constexpr float min_sine = 1e-6F;
    struct camera_params params = rf_camera_path_evaluate_params(path, time);
    vec3s back = glms_vec3_sub(params.eye, params.target), up = rf_vec3_normalize_safe(path->up);
    float magnitude = glms_vec3_norm(glms_vec3_cross(up, params.eye));
    return (struct pole_offset){.right = glms_vec3_cross(up, rf_vec3_normalize_safe(back)),
                                .noise_sine = glm_max(2 * FLT_EPSILON * magnitude / glms_vec3_norm(back), min_sine)};
}

// Finds where the camera leaves the pole, between `time` and `limit`. Sets `*right` to its right axis there, unless
// the camera stays at the pole or leaves it by a cut.
static bool find_pole_exit(const struct camera_motion *motion, double time, double limit, float exit_sine, vec3s *right,
                           struct rf_error *error) {
    constexpr double first_step_seconds = 1e-3;
    constexpr float max_continuous_ratio = 4;
    double inside = 0, outside = INFINITY, range = fabs(limit - time);
    vec3s exit_right = VEC3(0, 0, 0);
    while (isinf(outside) ? inside < range : outside - inside > TIME_RESOLUTION) {
        double offset = isinf(outside) ? fmin(2 * inside + first_step_seconds, range) : (inside + outside) / 2;
        double probe_time = time + copysign(offset, limit - time);
        if (!evaluate_inputs(motion, probe_time, error))
            return false;
        vec3s probe_right = compute_pole_offset(motion->path, probe_time).right;
        bool is_outside = glms_vec3_norm(probe_right) > exit_sine;
        exit_right = is_outside ? probe_right : exit_right;
        *(is_outside ? &outside : &inside) = offset;
    }
    if (glms_vec3_norm(exit_right) < max_continuous_ratio * exit_sine)
        *right = exit_right;
    return true;
}

// At the pole, the camera keeps the orientation with which it arrived, or else the one with which it will leave.
static bool orient_at_pole(const struct camera_motion *motion, double time, struct camera *camera,
                           struct rf_error *error) {
    constexpr float exit_noise_ratio = 1000;
    constexpr float max_exit_sine = 0.05F;
    const struct camera_path *path = motion->path;
    struct pole_offset offset = compute_pole_offset(path, time);
    if (glms_vec3_norm(offset.right) >= offset.noise_sine)
        return true;
    struct camera_params params = rf_camera_path_evaluate_params(path, time);
    const double limits[] = {fmin(time, 0), fmax(time, path->duration)};
    float exit_sine = glm_min(exit_noise_ratio * offset.noise_sine, max_exit_sine);
    vec3s right = VEC3(0, 0, 0);
    for (size_t i = 0; i < ARRAY_SIZE(limits) && glms_vec3_eq(right, 0); i++)
        if (!find_pole_exit(motion, time, limits[i], exit_sine, &right, error))
            return false;
    if (!glms_vec3_eq(right, 0)) {
        vec3s up = glms_vec3_cross(rf_mat4_get_axis(camera->pose, 2), rf_vec3_normalize_safe(right));
        camera->pose = glms_rotate_z(rf_mat4_look_at(params.eye, params.target, up), params.roll);
    }
    return evaluate_inputs(motion, time, error);
}

static bool evaluate_camera(const struct camera_motion *motion, double time, struct camera *camera,
                            struct rf_error *error) {
    if (!evaluate_inputs(motion, time, error))
        return false;
    *camera = rf_camera_path_evaluate_camera(motion->path, time);
    return rf_camera_path_has_target(motion->path) ? orient_at_pole(motion, time, camera, error) : true;
}

bool rf_camera_motion_evaluate(const struct camera_motion *motion, double time, struct camera *camera,
                               struct rf_error *error) {
    if (!evaluate_camera(motion, time, camera, error))
        return false;
    return rf_camera_path_validate(motion->path, time, error);
}

// A depth that is typical of what the camera sees, in meters.
static float get_typical_depth(const struct camera *camera) {
    float depth = rf_camera_is_orthographic(camera) ? 2 * camera->half_height : sqrtf(camera->near * camera->far);
    return depth * rf_mat4_get_max_scale(camera->pose);
}

// Returns about the angle, in radians, by which the image moves between two cameras.
static float compute_image_motion(const struct camera *a, const struct camera *b) {
    float motion = glms_vec4_distance(a->pose.col[3], b->pose.col[3]) / get_typical_depth(a);
    for (int axis = 1; axis < 3; axis++)
        motion += glms_vec4_distance(a->pose.col[axis], b->pose.col[axis]) / rf_mat4_get_max_scale(a->pose);
    return motion +
           (rf_camera_is_orthographic(a) ? fabsf(b->half_height / a->half_height - 1) : fabsf(a->fov - b->fov));
}

struct motion_sample {
    double offset;
    struct camera camera;
};

// A cut is motion that does not shrink with the time interval. Narrows `ends` toward it, and sets `*is_cut`.
static bool bisect_cut(const struct camera_motion *motion, double time, struct motion_sample ends[2], bool *is_cut,
                       struct rf_error *error) {
    constexpr float cut_fraction = 0.25F;
    constexpr float relative_error = 64 * FLT_EPSILON; // slow motion also jumps by rounding
    float magnitude =
        1 + glms_vec3_norm(rf_mat4_get_translation(ends[0].camera.pose)) / get_typical_depth(&ends[0].camera);
    float threshold =
        glm_max(cut_fraction * compute_image_motion(&ends[0].camera, &ends[1].camera), relative_error * magnitude);
    for (;;) {
        *is_cut = compute_image_motion(&ends[0].camera, &ends[1].camera) > threshold;
        if (!*is_cut || fabs(ends[1].offset - ends[0].offset) < TIME_RESOLUTION)
            return true;
        struct motion_sample middle = {.offset = (ends[0].offset + ends[1].offset) / 2};
        if (!evaluate_camera(motion, time + middle.offset, &middle.camera, error))
            return false;
        ends[compute_image_motion(&ends[0].camera, &middle.camera) >
             compute_image_motion(&middle.camera, &ends[1].camera)] = middle;
    }
}

bool rf_camera_motion_clamp_to_cut(const struct camera_motion *motion, double time, double *offset,
                                   struct rf_error *error) {
    constexpr int STEP_COUNT = 4;
    struct motion_sample current = {};
    if (!evaluate_camera(motion, time, &current.camera, error))
        return false;
    for (int step = 1; step <= STEP_COUNT; step++) {
        struct motion_sample previous = current;
        current.offset = *offset * step / STEP_COUNT;
        if (!evaluate_camera(motion, time + current.offset, &current.camera, error))
            return false;
        struct motion_sample ends[] = {previous, current};
        bool is_cut = false;
        if (!bisect_cut(motion, time, ends, &is_cut, error))
            return false;
        if (is_cut) {
            *offset = ends[0].offset;
            break;
        }
    }
    return true;
}
