#include "shot/shot_camera.h"

#include <string.h>

#include "base/file.h"
#include "camera/camera_file.h"
#include "scene/camera_motion.h"
#include "scene/model.h"
#include "scene/model_fit.h"
#include "scene/view_fit.h"

// A nonzero yaw shows the depth of a model: viewed from the front, a cube projects to a square.
static constexpr double DEFAULT_MODEL_YAW_DEGREES = 30;

static void append_corners(struct aabb box, mat4s matrix, struct point_list *points) {
    for (int corner = 0; corner < 8; corner++)
        LIST_PUSH(*points, rf_mat4_transform_point(matrix, rf_aabb_get_corner(box, corner)));
}

// Each of several instances contributes only the corners of the model's bounds.
static void collect_model_points(const struct node *node, struct point_list *points) {
    if (!node->instanced) {
        rf_model_instance_collect_points(node->model, node->matrix, points);
        return;
    }
    struct aabb bounds = rf_model_instance_compute_bounds(node->model);
    for (size_t i = 0; bounds.min.x <= bounds.max.x && i < node->instances.count; i++)
        append_corners(bounds, rf_node_get_instance_matrix(node, i), points);
}

static void collect_node_points(const struct node *node, struct point_list *points) {
    if (node->kind == NODE_MODEL)
        collect_model_points(node, points);
    if (!node->mesh || node->kind == NODE_SCREEN || rf_material_is_shadow_catcher(&node->material))
        return;
    for (size_t i = 0; i < rf_node_get_instance_count(node); i++)
        append_corners(node->mesh->bounds, glms_scale(rf_node_get_instance_matrix(node, i), node->mesh_scale), points);
}

// Appends the points of every object that is visible in `world` at time 0.
static bool collect_world_points(struct scene *scene, const struct world *world, struct point_list *points,
                                 struct rf_error *error) {
    LIST_FOR_EACH (node, scene->nodes) {
        if (!rf_scene_evaluate_node(scene, *node, 0, nullptr, error))
            return false;
        if ((*node)->effective_visible && (*node)->world == world)
            collect_node_points(*node, points);
    }
    return true;
}

// Builds a turntable that frames every object that is visible in the world at time 0.
static bool fit_turntable_to_world(const struct shot_camera_request *request, struct turntable turntable,
                                   struct camera_path *path, struct rf_error *error) {
    const struct world *world = request->world ? request->world : request->scene->worlds.items[0];
    struct point_list points = {};
    bool ok = collect_world_points(request->scene, world, &points, error);
    *path = rf_camera_path_fit_turntable(&points, turntable, request->aspect_ratio);
    path->projection = request->options->projection;
    if (rf_shot_options_fits_one_view(request->options))
        rf_camera_path_fit_view(path, &points, rf_shot_options_get_start(request->options), request->aspect_ratio);
    path->world = world;
    LIST_FREE(points);
    return ok;
}

static bool check_no_turntable_options(const struct shot_options *options, struct rf_error *error) {
    struct turntable actual = options->turntable, defaults = rf_shot_options_get_defaults().turntable;
    bool has_yaw = !isnan(actual.yaw) && actual.yaw != 0;
    bool has_fov = !isnan(actual.fov) && actual.fov != DEFAULT_TURNTABLE_FOV && !options->has_eye;
    if (has_yaw || has_fov || actual.elevation != defaults.elevation || actual.zoom != defaults.zoom ||
        actual.direction != defaults.direction)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--elevation, --yaw, --fov, --zoom and --direction need --camera turntable; for a scene "
                    "parameter with one of these names, use --set");
    return true;
}

static const char *get_camera_name(const struct shot_options *options) {
    return rf_shot_options_get_camera_file(options) ? nullptr : options->camera;
}

// With options->model, a camera file is in the coordinates of the model's file.
static void follow_studio_model(const struct scene *scene, struct camera_file_request *file) {
    LIST_FOR_EACH (node, scene->nodes)
        file->model = file->model ? file->model : (*node)->model;
    LIST_FOR_EACH (parameter, scene->parameters)
        if (strcmp(parameter->name, "up") == 0)
            file->model_up_axis = (enum up_axis)rf_string_find_choice(parameter->value, UP_AXIS_NAMES);
}

// `name` may end with # and the name of a camera in the file.
static char *split_camera_name(const char *name, const char **camera_name) {
    const char *separator = rf_path_exists(name) ? nullptr : strchr(rf_path_get_basename(name), '#');
    *camera_name = separator ? separator + 1 : nullptr;
    return separator ? rf_string_format("%.*s", (int)(separator - name), name) : rf_string_duplicate(name);
}

static bool load_camera_file(const struct shot_camera_request *request, struct camera_file_request file,
                             struct camera_path *path, struct rf_error *error) {
    file.up_axis = request->options->camera_up_axis;
    file.world = request->world;
    if (request->options->model)
        follow_studio_model(request->scene, &file);
    *path = rf_camera_path_get_default();
    path->name = rf_path_get_basename(request->options->camera);
    path->world = request->scene->worlds.items[0];
    path->source_location = file.path;
    path->near = path->far = NAN;
    if (!rf_camera_file_load(request->scene, &file, path, error))
        return false;
    return check_no_turntable_options(request->options, error);
}

// Finds a model's camera by name or number, or else a camera file. The cameras of all models share one numbering.
static bool select_named_camera(const struct shot_camera_request *request, struct camera_path *path,
                                struct rf_error *error) {
    struct suggestion hint = {.unknown_name = get_camera_name(request->options)};
    LIST_FOR_EACH (scene_path, request->scene->paths)
        rf_suggestion_add_candidate(&hint, (*scene_path)->name);
    LIST(struct camera_path) paths = {};
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    LIST_FOR_EACH (node, request->scene->nodes) {
        if (!(*node)->model)
            continue;
        LIST_FOR_EACH (camera, (*node)->model->model->cameras) {
            struct camera_path candidate = rf_camera_path_attach_to_model(*node, camera);
            LIST_PUSH(paths, candidate);
            rf_string_list_append(&names, candidate.name);
            rf_suggestion_add_candidate(&hint, candidate.name);
        }
    }
    size_t index = rf_string_list_resolve_index(&names, hint.unknown_name);
    bool found = index < paths.count;
    if (found)
        *path = paths.items[index];
    LIST_FREE(paths);
    if (found)
        return check_no_turntable_options(request->options, error);
    struct camera_file_request file = {};
    file.path = rf_scene_adopt_string(request->scene, split_camera_name(hint.unknown_name, &file.camera_name));
    if (rf_camera_file_is_path(file.path))
        return load_camera_file(request, file, path, error);
    rf_suggestion_add_candidate(&hint, "turntable");
    return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--camera %s: the scene has no such path; %s", hint.unknown_name,
                rf_suggestion_format_message(&hint));
}

// Returns the scene's path with the requested name, its first path if no name is given, or nullptr.
static struct camera_path *find_scene_path(const struct shot_camera_request *request) {
    const char *name = get_camera_name(request->options);
    LIST_FOR_EACH (path, request->scene->paths)
        if (!name || strcmp((*path)->name, name) == 0)
            return *path;
    return nullptr;
}

static struct turntable resolve_turntable_defaults(const struct shot_camera_request *request) {
    const struct shot_options *options = request->options;
    struct turntable turntable = options->turntable;
    if (isnan(turntable.fov))
        turntable.fov = DEFAULT_TURNTABLE_FOV;
    if (isnan(turntable.yaw))
        turntable.yaw = options->model ? DEFAULT_MODEL_YAW_DEGREES : 0;
    if (options->frame_count && !options->is_still && !rf_shot_options_fits_one_view(options))
        turntable.period_seconds = request->duration_seconds;
    else
        turntable.period_seconds =
            options->duration_seconds > 0 ? options->duration_seconds : DEFAULT_TURNTABLE_SECONDS;
    return turntable;
}

static bool build_camera_path(const struct shot_camera_request *request, struct camera_path *path,
                              struct rf_error *error) {
    struct scene *scene = request->scene;
    const char *name = get_camera_name(request->options);
    if (name && strcasecmp(name, "turntable") != 0)
        return select_named_camera(request, path, error);
    struct turntable turntable = resolve_turntable_defaults(request);
    if (!scene->paths.count || !rf_camera_path_has_target(scene->paths.items[0]))
        return fit_turntable_to_world(request, turntable, path, error);
    if (!rf_scene_evaluate_animations(scene, scene->paths.items[0]->animations, 0, error))
        return false;
    *path = rf_camera_path_derive_turntable(scene->paths.items[0], turntable);
    return true;
}

// A fixed eye does not cross portals, and its clip planes expand to cover its distance from the target.
static void apply_eye_override(const struct shot_options *options, struct camera_path *path) {
    constexpr float NEAR_PLANE_FRACTION = 0.05F;
    float distance = glms_vec3_distance(
        options->eye, rf_camera_path_evaluate_params(path, rf_shot_options_get_start(options)).target);
    path->overrides.fov = path->turntable.period_seconds > 0 ? NAN : (float)options->turntable.fov;
    if (path->turntable.period_seconds > 0 || !isnan(options->turntable.fov))
        path->params.height = 0;
    path->crosses_portals = false;
    path->near = glm_min(path->near, glm_max(NEAR_PLANE_FRACTION * distance, FLT_EPSILON * path->near));
    path->far = glm_max(path->far, path->far / 2 + 2 * distance);
}

static bool apply_look_at_override(const struct shot_camera_request *request, struct camera_path *path,
                                   struct rf_error *error) {
    const struct shot_options *options = request->options;
    if (!options->has_eye && !options->has_target)
        return true;
    if (!rf_camera_path_has_target(path))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--eye and --target cannot override the camera '%s', which has no target; choose another --camera",
                    path->name);
    if (options->has_eye)
        path->overrides.eye = options->eye;
    if (options->has_target)
        path->overrides.target = options->target;
    if (!rf_scene_evaluate_animations(request->scene, path->animations, rf_shot_options_get_start(options), error))
        return false;
    if (path->turntable.period_seconds > 0 && options->has_target)
        path->params.target = options->target;
    if (options->has_eye)
        apply_eye_override(options, path);
    return true;
}

// Sets path->subject_depth to the distance from the camera to the center of its world's objects, at time 0.
static bool measure_subject_depth(struct scene *scene, struct camera_path *path, const struct camera *camera,
                                  struct rf_error *error) {
    struct point_list points = {};
    struct aabb bounds = AABB_EMPTY;
    bool ok = collect_world_points(scene, path->world, &points, error);
    LIST_FOR_EACH (point, points)
        rf_aabb_add_point(&bounds, *point);
    struct bounding_sphere sphere = rf_aabb_get_bounding_sphere(bounds);
    float distance = glms_vec3_distance(sphere.center, rf_mat4_get_translation(camera->pose));
    distance = distance > 0 ? distance : sphere.radius;
    path->subject_depth = points.count && distance > 0 ? distance / rf_mat4_get_max_scale(camera->pose) : 1;
    LIST_FREE(points);
    return ok;
}

static bool evaluate_first_camera(struct scene *scene, const struct camera_path *path, struct camera *camera,
                                  struct rf_error *error) {
    return rf_camera_motion_evaluate(&(struct camera_motion){.scene = scene, .path = path}, 0, camera, error);
}

bool rf_shot_camera_set_projection(struct scene *scene, struct camera_path *path, enum projection_kind projection,
                                   double view_height, struct rf_error *error) {
    struct camera_path changed = *path;
    changed.projection = projection == PROJECTION_AUTO ? path->projection : projection;
    changed.overrides.height = (float)view_height;
    bool is_orthographic = changed.projection == PROJECTION_ORTHOGRAPHIC;
    if (!rf_camera_path_has_target(path) && (changed.projection != PROJECTION_AUTO || !isnan(view_height))) {
        struct camera camera;
        changed.subject_depth = 1;
        if (!evaluate_first_camera(scene, &changed, &camera, error) ||
            !measure_subject_depth(scene, &changed, &camera, error))
            return false;
        is_orthographic = rf_camera_is_orthographic(&camera);
    }
    if (!isnan(view_height) && !is_orthographic)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--view-height %g: the camera '%s' has a perspective projection; add --projection orthographic",
                    view_height, path->name);
    *path = changed;
    return true;
}

struct camera_path *rf_shot_camera_select_path(const struct shot_camera_request *request, struct rf_error *error) {
    struct camera_path *path = find_scene_path(request);
    bool is_declared = path != nullptr;
    if (path && !check_no_turntable_options(request->options, error))
        return nullptr;
    if (!path) {
        path = rf_scene_add_camera_path(request->scene);
        if (!build_camera_path(request, path, error))
            return nullptr;
    }
    bool is_file = !is_declared && path->source_location;
    if (request->options->camera_up_axis != UP_AUTO && !is_file) {
        rf_error_set(error, RF_ERROR_CONFLICTING_OPTIONS,
                     "--camera-up applies to a camera file: add --camera FILE, or set file_up in the path");
        return nullptr;
    }
    if (!apply_look_at_override(request, path, error))
        return nullptr;
    path->aspect_ratio = request->aspect_ratio;
    if (request->world)
        path->world = request->world;
    if (!rf_shot_camera_set_projection(request->scene, path, request->options->projection,
                                       request->options->view_height, error))
        return nullptr;
    return path;
}
