#include "scene/camera_path.h"

#include <string.h>

#include "scene/camera_recording.h"

static constexpr int CAMERA_COMPONENT_COUNT = sizeof(struct camera_params) / sizeof(float);

union camera_components {
    struct camera_params params;
    float values[CAMERA_COMPONENT_COUNT];
};

struct camera_path rf_camera_path_get_default(void) {
    return (struct camera_path){.params = {.eye = VEC3(0, 1.6F, 5), .target = VEC3(0, 1, 0), .fov = 45},
                                .overrides = {.eye = VEC3(NAN, 0, 0), .target = VEC3(NAN, 0, 0), .fov = NAN},
                                .up = VEC3(0, 1, 0),
                                .near = 0.1F,
                                .far = 200,
                                .duration = NAN,
                                .crosses_portals = true};
}

static double apply_easing(enum easing easing, double x) {
    const double curves[EASE_STEP] = {
        [EASE_LINEAR] = x, [EASE_IN] = x * x, [EASE_OUT] = x * (2 - x), [EASE_IN_OUT] = x * x * (3 - 2 * x)};
    return curves[easing];
}

static double get_keyframe_component(const struct camera_keyframe *keyframe, int component) {
    return (union camera_components){.params = keyframe->params}.values[component];
}

// Returns the next keyframe in `direction` that specifies `component`, or nullptr.
static const struct camera_keyframe *find_adjacent_keyframe(const struct camera_path *path, ptrdiff_t from,
                                                            ptrdiff_t direction, int component) {
    for (ptrdiff_t i = from + direction; i >= 0 && i < (ptrdiff_t)path->keyframes.count; i += direction)
        if (!isnan(get_keyframe_component(&path->keyframes.items[i], component)))
            return &path->keyframes.items[i];
    return nullptr;
}

// Returns the keyframe at the other end of the segment that leaves the one at `index` in `direction`, or nullptr if
// that segment is a cut.
static const struct camera_keyframe *find_connected_keyframe(const struct camera_path *path, ptrdiff_t index,
                                                             ptrdiff_t direction, int component) {
    const struct camera_keyframe *other = find_adjacent_keyframe(path, index, direction, component);
    return other && (direction > 0 ? other : &path->keyframes.items[index])->easing != EASE_STEP ? other : nullptr;
}

// A loop whose ends differ has a cut between them.
static bool is_closed_loop(const struct camera_path *path, int component) {
    constexpr double tolerance = 1e-5;
    double first = get_keyframe_component(path->keyframes.items, component),
           last = get_keyframe_component(&path->keyframes.items[path->keyframes.count - 1], component);
    return path->is_looping && !(fabs(first - last) > tolerance * (1 + fabs(first)));
}

// Returns the Catmull-Rom tangent: the slope between the adjacent keyframes of the same shot. The two ends of a closed
// loop count as one keyframe.
static double compute_tangent(const struct camera_path *path, const struct camera_keyframe *keyframe, int component) {
    ptrdiff_t index = keyframe - path->keyframes.items, last = (ptrdiff_t)path->keyframes.count - 1;
    bool is_closed = is_closed_loop(path, component);
    ptrdiff_t left = is_closed && index == 0 ? last : index, right = is_closed && index == last ? 0 : index;
    const struct camera_keyframe *before = find_connected_keyframe(path, left, -1, component),
                                 *after = find_connected_keyframe(path, right, 1, component);
    double span = (before ? path->keyframes.items[left].time - before->time : 0) +
                  (after ? after->time - path->keyframes.items[right].time : 0);
    return (get_keyframe_component(after ? after : keyframe, component) -
            get_keyframe_component(before ? before : keyframe, component)) /
           span;
}

static double interpolate_component(const struct camera_path *path, ptrdiff_t next_index, double time, int component,
                                    double default_value) {
    const struct camera_keyframe *from = find_adjacent_keyframe(path, next_index, -1, component),
                                 *to = find_adjacent_keyframe(path, next_index - 1, 1, component);
    if (!from || !to)
        return from || to ? get_keyframe_component(from ? from : to, component) : default_value;
    if (to->easing == EASE_STEP)
        return get_keyframe_component(from, component);
    double span = to->time - from->time, x = apply_easing(to->easing, fmax(time - from->time, 0) / span);
    double start = get_keyframe_component(from, component), delta = get_keyframe_component(to, component) - start;
    if (path->curve == CURVE_LINEAR)
        return start + delta * x;
    return start + delta * x * x * (3 - 2 * x) +
           span * x * (1 - x) *
               ((1 - x) * compute_tangent(path, from, component) - x * compute_tangent(path, to, component));
}

static double wrap_time(const struct camera_path *path, double time) {
    return path->is_looping ? time - path->duration * floor((time + FRAME_TIME_TOLERANCE) / path->duration) : time;
}

// Returns the index of the first keyframe after `time`, which is compared at the precision of keyframe times.
static ptrdiff_t find_next_keyframe(const struct camera_path *path, double time) {
    ptrdiff_t low = 0, high = (ptrdiff_t)path->keyframes.count;
    while (low < high) {
        ptrdiff_t middle = (low + high) / 2;
        if (path->keyframes.items[middle].time <= (float)(time + FRAME_TIME_TOLERANCE))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct camera_params interpolate_keyframes(const struct camera_path *path, double time) {
    time = wrap_time(path, time);
    ptrdiff_t next_index = find_next_keyframe(path, time);
    union camera_components components = {.params = path->params};
    for (int i = 0; i < CAMERA_COMPONENT_COUNT; i++)
        if (!(path->unkeyed_mask >> i & 1))
            components.values[i] = (float)interpolate_component(path, next_index, time, i, components.values[i]);
    return components.params;
}

void rf_camera_path_find_unkeyed_components(struct camera_path *path) {
    path->unkeyed_mask = 0;
    for (int i = 0; i < CAMERA_COMPONENT_COUNT; i++)
        path->unkeyed_mask |= (unsigned)!find_adjacent_keyframe(path, -1, 1, i) << i;
}

// The subject appears to turn counter-clockwise, seen from above, when the camera orbits clockwise.
static struct camera_params evaluate_turntable(const struct camera_path *path, double time) {
    const struct turntable *turntable = &path->turntable;
    double turns = fmod(time / turntable->period_seconds, 1) * (turntable->direction == TURNTABLE_CCW ? -1 : 1);
    double yaw = 2 * GLM_PI * (turns + turntable->yaw / 360), elevation = turntable->elevation * GLM_PI / 180;
    vec3s direction =
        VEC3((float)(sin(yaw) * cos(elevation)), (float)sin(elevation), (float)(cos(yaw) * cos(elevation)));
    float fov = 2 * glm_deg(atanf(tanf(glm_rad((float)turntable->fov) / 2) / (float)turntable->zoom));
    return (struct camera_params){.eye = rf_vec3_add_scaled(path->params.target, direction, path->orbit_radius),
                                  .target = path->params.target,
                                  .fov = fov,
                                  .roll = 0,
                                  .height = path->params.height / (float)turntable->zoom};
}

struct camera_params rf_camera_path_evaluate_params(const struct camera_path *path, double time) {
    struct camera_params params = path->turntable.period_seconds > 0 ? evaluate_turntable(path, time)
                                  : path->keyframes.count            ? interpolate_keyframes(path, time)
                                                                     : path->params;
    struct camera_params overrides = path->overrides;
    return (struct camera_params){.eye = isnan(overrides.eye.x) ? params.eye : overrides.eye,
                                  .target = isnan(overrides.target.x) ? params.target : overrides.target,
                                  .fov = isnan(overrides.fov) ? params.fov : overrides.fov,
                                  .roll = params.roll,
                                  .height = params.height};
}

bool rf_camera_path_validate(const struct camera_path *path, double time, struct rf_error *error) {
    struct camera_params params = rf_camera_path_evaluate_params(path, time);
    if (!glms_vec3_eqv(params.eye, params.target))
        return true;
    bool is_overridden = !isnan(path->overrides.eye.x) || !isnan(path->overrides.target.x);
    return FAIL(
        error, RF_ERROR_INVALID_SCENE,
        "%s: the eye is at its target, { %g, %g, %g }, at %g s, so the view direction is undefined; move one of them",
        is_overridden || !path->source_location ? "--eye and --target" : path->source_location, params.eye.x,
        params.eye.y, params.eye.z, time);
}

static struct camera evaluate_look_at_camera(const struct camera_path *path, double time) {
    struct camera_params params = rf_camera_path_evaluate_params(path, time);
    struct camera camera = {.pose = glms_rotate_z(rf_mat4_look_at(params.eye, params.target, path->up), params.roll),
                            .fov = glm_rad(glm_clamp(params.fov, 0.1F, 179)),
                            .near = path->near,
                            .far = path->far,
                            .focal_ratio = 1};
    rf_camera_convert_projection(&camera, path->projection, glms_vec3_distance(params.eye, params.target));
    return camera;
}

static struct camera evaluate_model_camera(const struct camera_path *path) {
    const struct node *node = path->model_node;
    mat4s model = glms_mat4_mul(node->matrix, node->model->root_matrix),
          joint = glms_mat4_mul(node->matrix, rf_model_instance_compute_joint_matrix(
                                                  node->model, path->model_camera->joint_index, node->time));
    return rf_model_camera_evaluate(path->model_camera, joint, rf_mat4_get_max_scale(model));
}

static struct camera evaluate_recorded_camera(const struct camera_path *path, double time) {
    const struct camera_recording *recording = path->recording;
    double rate = recording->has_view_indices ? path->view_rate : 1;
    struct camera camera = rf_camera_recording_evaluate(recording, wrap_time(path, time) * rate,
                                                        FRAME_TIME_TOLERANCE * rate, path->is_looping);
    if (recording->has_horizontal_fov)
        camera.fov = 2 * atanf(tanf(camera.fov / 2) / path->aspect_ratio);
    camera.near = path->near > 0 ? path->near : camera.near;
    camera.far = path->far > 0 ? path->far : camera.far;
    return camera;
}

struct camera rf_camera_path_evaluate_camera(const struct camera_path *path, double time) {
    struct camera camera = path->model_node  ? evaluate_model_camera(path)
                           : path->recording ? evaluate_recorded_camera(path, time)
                                             : evaluate_look_at_camera(path, time);
    rf_camera_convert_projection(&camera, path->projection, path->subject_depth);
    if (!rf_camera_is_orthographic(&camera))
        return camera;
    float height =
        path->overrides.height > 0 ? path->overrides.height : rf_camera_path_evaluate_params(path, time).height;
    camera.half_height = height > 0 ? height / 2 : camera.half_height;
    return camera;
}

struct camera_path rf_camera_path_attach_to_model(struct node *node, const struct model_camera *camera) {
    double duration = rf_playback_list_get_duration(&node->model->playbacks);
    struct camera_path path = rf_camera_path_get_default();
    path.name = camera->name;
    path.world = node->initial_world;
    path.duration = duration > 0 ? (float)duration : DEFAULT_PATH_SECONDS;
    for (const struct node *ancestor = node; ancestor; ancestor = ancestor->parent)
        path.crosses_portals &= ancestor->crosses_portals;
    path.model_node = node;
    path.model_camera = camera;
    return path;
}

static struct camera_path make_turntable_path(struct turntable turntable, vec3s target, float distance) {
    struct camera_path path = rf_camera_path_get_default();
    path.name = "turntable";
    path.turntable = turntable;
    path.duration = (float)turntable.period_seconds;
    path.is_looping = true;
    path.crosses_portals = false;
    path.params.target = target;
    path.orbit_radius = distance;
    return path;
}

struct camera_path rf_camera_path_derive_turntable(const struct camera_path *base, struct turntable turntable) {
    struct camera_params params = base->keyframes.count ? interpolate_keyframes(base, 0) : base->params;
    float half_height = glms_vec3_distance(params.eye, params.target) * tanf(glm_rad(params.fov) / 2);
    struct camera_path path =
        make_turntable_path(turntable, params.target, half_height / tanf(glm_rad((float)turntable.fov) / 2));
    path.projection = base->projection;
    path.params.height = params.height;
    path.world = base->world;
    path.near = base->near;
    path.far = base->far + path.orbit_radius;
    return path;
}

struct camera_path rf_camera_path_fit_turntable(const struct point_list *points, struct turntable turntable,
                                                float aspect) {
    float fill_fraction = (float)(1 - 2 * turntable.padding);
    struct aabb bounds = points->count ? AABB_EMPTY : (struct aabb){};
    LIST_FOR_EACH (point, *points)
        rf_aabb_add_point(&bounds, *point);
    struct bounding_sphere sphere = rf_aabb_compute_world_sphere(bounds, glms_mat4_identity());
    float elevation = glm_rad((float)turntable.elevation), sine = sinf(elevation), cosine = cosf(elevation);
    float vertical_slope = fill_fraction * tanf(glm_rad((float)turntable.fov) / 2),
          horizontal_slope = vertical_slope * aspect, distance = 0;
    // Each point sweeps a circle. Find the minimum distance at which every circle is inside all four frustum planes.
    LIST_FOR_EACH (point, *points) {
        vec3s offset = glms_vec3_sub(*point, sphere.center);
        float radius = hypotf(offset.x, offset.z);
        distance = glm_max(distance, offset.y * sine + radius * hypotf(cosine, 1 / horizontal_slope));
        for (int side = -1; side <= 1; side += 2)
            distance = glm_max(distance, offset.y * (sine + (float)side * cosine / vertical_slope) +
                                             radius * fabsf(cosine - (float)side * sine / vertical_slope));
    }
    distance = sphere.radius > 0 ? glm_max(distance, 1.1F * sphere.radius) : 5;
    struct camera_path path = make_turntable_path(turntable, sphere.center, distance);
    LIST_FOR_EACH (point, *points) {
        vec3s offset = glms_vec3_sub(*point, sphere.center);
        float radius = hypotf(offset.x, offset.z);
        float half_height = glm_max(fabsf(offset.y) * cosine + radius * fabsf(sine), radius / aspect);
        path.params.height = glm_max(path.params.height, 2 * half_height / fill_fraction);
    }
    path.near = (distance - sphere.radius) / 4;
    path.far = 2 * distance + 6 * sphere.radius;
    return path;
}
