#include "suite/shot_library.h"

#include <string.h>

#include "base/file.h"
#include "base/system.h"
#include "batch/model_list.h"
#include "image/image_file.h"
#include "options/glob.h"
#include "options/rule_flags.h"
#include "process/script_host.h"
#include "scene/link.h"
#include "scene/selection.h"
#include "script/sandbox.h"
#include "sequence/description.h"
#include "suite/golden_directory.h"
#include "suite/image_binding.h"
#include "suite/lua_values.h"
#include "suite/region.h"
#include "video/video_reader.h"

static constexpr char PROPERTY_IMAGES_REGISTRY_KEY[] = "property images";
// The timeout of a whole case, as a multiple of the timeout of one script call.
static constexpr double CASE_TIMEOUT_FACTOR = 60;

void rf_shot_library_init(struct shot_library *library, const struct suite_request *request) {
    *library = (struct shot_library){
        .request = request,
        .cache = {.device_index = request->device_index, .timeout_seconds = request->timeout_seconds}};
    rf_source_cache_init(&library->sources, request);
    rf_sandbox_init_script(&library->script, library, request->timeout_seconds);
    library->script.host = rf_tool_script_host;
}

void rf_shot_library_finish(struct shot_library *library) {
    rf_shot_cache_clear(&library->cache);
    rf_script_finish(&library->script);
    rf_source_cache_finish(&library->sources);
}

struct shot_library *rf_shot_library_get_from_state(lua_State *lua) {
    return rf_script_get_from_state(lua)->owner;
}

void rf_shot_library_begin_case(struct shot_library *library, struct watchdog *watchdog) {
    library->is_running_case = true;
    library->cache.watchdog = library->sources.watchdog = watchdog;
    library->deadline_seconds =
        rf_system_get_monotonic_seconds() + CASE_TIMEOUT_FACTOR * library->script.timeout_seconds;
    library->script.random_state = 0;
    rf_script_restore_object_count(&library->script);
    lua_newtable(library->script.lua);
    lua_setfield(library->script.lua, LUA_REGISTRYINDEX, PROPERTY_IMAGES_REGISTRY_KEY);
}

void rf_shot_library_set_case_timeout(struct shot_library *library, double timeout_seconds) {
    double frame_timeout_seconds = timeout_seconds > 0 ? timeout_seconds : library->request->timeout_seconds;
    if (frame_timeout_seconds != library->cache.timeout_seconds) // a loaded shot keeps its timeout
        rf_shot_cache_clear(&library->cache);
    library->cache.timeout_seconds = frame_timeout_seconds;
    library->deadline_seconds += CASE_TIMEOUT_FACTOR * timeout_seconds;
}

struct property_image rf_shot_library_get_property_image(struct shot_library *library, int index) {
    lua_State *lua = library->script.lua;
    int top = lua_gettop(lua);
    struct property_image result = {};
    lua_getfield(lua, LUA_REGISTRYINDEX, PROPERTY_IMAGES_REGISTRY_KEY);
    if (lua_rawgeti(lua, -1, index + 1) == LUA_TTABLE) {
        lua_getfield(lua, -1, "image");
        lua_getfield(lua, -2, "label");
        result = (struct property_image){.image = lua_touserdata(lua, -2), .label = lua_tostring(lua, -1)};
    }
    lua_settop(lua, top);
    return result;
}

double rf_shot_library_get_watchdog_seconds(const struct shot_library *library) {
    return 3 * library->script.timeout_seconds;
}

// get_property_images(): returns the current case's list of { image, label }, which library.lua fills.
static int get_property_images(lua_State *lua) {
    lua_getfield(lua, LUA_REGISTRYINDEX, PROPERTY_IMAGES_REGISTRY_KEY);
    return 1;
}

// Call after loading or rendering, whose CPU time since `start_seconds` does not count against the script's timeout.
// Raises `error` unless `succeeded`.
static void resume_script(lua_State *lua, double start_seconds, bool succeeded, const struct rf_error *error) {
    struct shot_library *library = rf_shot_library_get_from_state(lua);
    rf_script_extend_timeout(&library->script, start_seconds);
    rf_watchdog_arm(library->cache.watchdog, rf_shot_library_get_watchdog_seconds(library), RF_ERROR_SUBPROCESS,
                    "a property");
    if (!succeeded)
        rf_script_raise_error(lua, error);
    if (rf_system_get_monotonic_seconds() > library->deadline_seconds)
        rf_script_raise_format(lua, RF_ERROR_TIMEOUT,
                               "the case timed out after %g s; check for an infinite loop or increase --time-limit",
                               CASE_TIMEOUT_FACTOR * library->script.timeout_seconds);
}

static struct shot_library *check_running_case(lua_State *lua) {
    struct shot_library *library = rf_shot_library_get_from_state(lua);
    if (!library->is_running_case)
        luaL_error(lua, "a shot can be used only inside a property");
    return library;
}

// Returns the shot whose argv is argument 1.
static struct cached_shot *check_shot(lua_State *lua) {
    struct shot_library *library = check_running_case(lua);
    luaL_checktype(lua, 1, LUA_TTABLE);
    double start_seconds = rf_script_get_cpu_seconds();
    struct string_list argv = {};
    rf_lua_read_string_list(lua, 1, &argv);
    struct rf_error error;
    struct cached_shot *cached = rf_shot_cache_get(&library->cache, &argv, &error);
    rf_string_list_finish(&argv);
    resume_script(lua, start_seconds, cached, &error);
    return cached;
}

// Also poses the shot at the time in argument 2, in seconds.
static struct shot *check_posed_shot(lua_State *lua) {
    struct shot *shot = &check_shot(lua)->shot;
    double time = luaL_checknumber(lua, 2), start_seconds = rf_script_get_cpu_seconds();
    struct rf_error error;
    bool is_posed = rf_shot_evaluate_pose(shot, time, rf_shot_library_get_from_state(lua)->cache.watchdog, &error);
    resume_script(lua, start_seconds, is_posed, &error);
    return shot;
}

static void push_parameter(lua_State *lua, const struct parameter *parameter) {
    static const char *const kind_names[] = {[PARAMETER_NUMBER] = "number",
                                             [PARAMETER_INTEGER] = "integer",
                                             [PARAMETER_BOOLEAN] = "switch",
                                             [PARAMETER_CHOICE] = "choice",
                                             [PARAMETER_STRING] = "text"};
    lua_newtable(lua);
    rf_lua_set_string_field(lua, "name", parameter->name);
    rf_lua_set_string_field(lua, "value", parameter->value);
    rf_lua_set_string_field(lua, "kind", kind_names[parameter->kind]);
    if (isfinite(parameter->min))
        rf_lua_set_number_field(lua, "min", parameter->min);
    if (isfinite(parameter->max))
        rf_lua_set_number_field(lua, "max", parameter->max);
    rf_lua_push_string_list(lua, &parameter->choices);
    lua_setfield(lua, -2, "choices");
}

static void push_parameters(lua_State *lua, const struct scene *scene) {
    lua_newtable(lua);
    for (size_t i = 0; i < scene->parameters.count; i++) {
        push_parameter(lua, &scene->parameters.items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

// Pushes the labels of the named nodes and of the root nodes.
static void push_object_names(lua_State *lua, const struct scene *scene) {
    lua_newtable(lua);
    lua_Integer count = 0;
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->name || !(*node)->parent) {
            lua_pushstring(lua, (*node)->label);
            lua_rawseti(lua, -2, ++count);
        }
}

// describe_shot(argv): returns the shot's settings, parameters and object names.
static int describe_shot(lua_State *lua) {
    const struct shot *shot = &check_shot(lua)->shot;
    const struct shot_options *options = shot->options;
    lua_newtable(lua);
    rf_lua_set_integer_field(lua, "width", options->size.width);
    rf_lua_set_integer_field(lua, "height", options->size.height);
    rf_lua_set_integer_field(lua, "frames", (lua_Integer)shot->frame_count);
    rf_lua_set_number_field(lua, "fps", shot->frame_rate.numerator / shot->frame_rate.denominator);
    rf_lua_set_number_field(lua, "start", shot->start_seconds);
    rf_lua_set_number_field(lua, "duration", rf_shot_get_duration(shot));
    push_parameters(lua, shot->scene);
    lua_setfield(lua, -2, "parameters");
    push_object_names(lua, shot->scene);
    lua_setfield(lua, -2, "objects");
    return 1;
}

// get_frame_times(argv): returns the time of each frame, in seconds.
static int get_frame_times(lua_State *lua) {
    const struct shot *shot = &check_shot(lua)->shot;
    lua_newtable(lua);
    for (size_t frame_index = 0; frame_index < shot->frame_count; frame_index++) {
        lua_pushnumber(lua, rf_shot_get_time(shot, frame_index));
        lua_rawseti(lua, -2, (lua_Integer)frame_index + 1);
    }
    return 1;
}

// render_image(argv, time): returns the image, and whether it is of the color pass.
static int render_image(lua_State *lua) {
    double time = luaL_checknumber(lua, 2);
    struct cached_shot *cached = check_shot(lua);
    const struct shot *shot = &cached->shot;
    struct image *image =
        rf_image_binding_push(lua, shot->options->size.width, shot->options->size.height,
                              shot->settings.transparent ? 4 : 3, rf_renderer_get_sample_type(&shot->settings.frame));
    struct rf_error error;
    double start_seconds = rf_script_get_cpu_seconds();
    bool is_rendered = rf_shot_cache_render(&rf_shot_library_get_from_state(lua)->cache, cached, time, image, &error);
    resume_script(lua, start_seconds, is_rendered, &error);
    lua_pushboolean(lua, shot->options->pass == AOV_COLOR);
    return 2;
}

// Returns the output of the source that is argument 1.
static const struct source_output *check_source_output(lua_State *lua) {
    struct shot_library *library = check_running_case(lua);
    lua_pushvalue(lua, 1);
    struct image_source source = {};
    rf_lua_read_image_source(lua, &source);
    bool is_rerun = rf_lua_get_boolean_field(lua, "is_rerun");
    lua_pop(lua, 1);
    struct rf_error error;
    double start_seconds = rf_script_get_cpu_seconds();
    struct source_output *output = rf_source_cache_get(&library->sources, &source, is_rerun, &error);
    rf_image_source_finish(&source);
    resume_script(lua, start_seconds, output && rf_source_cache_list_frames(&library->sources, output, &error), &error);
    return output;
}

// count_source_images(source): returns the number of images, or nil and the failure reason.
static int count_source_images(lua_State *lua) {
    const struct source_output *output = check_source_output(lua);
    if (output->failure_reason)
        lua_pushnil(lua);
    else
        lua_pushinteger(lua, (lua_Integer)output->frame_names.count);
    lua_pushstring(lua, output->failure_reason);
    return 2;
}

// read_source_image(source, number or name): returns the image and its name. The first image has the number 1.
static int read_source_image(lua_State *lua) {
    const struct source_output *output = check_source_output(lua);
    size_t index = (size_t)lua_tointeger(lua, 2) - 1;
    bool is_listed = lua_type(lua, 2) == LUA_TNUMBER && index < output->frame_names.count;
    const char *name = is_listed ? output->frame_names.items[index] : luaL_checkstring(lua, 2);
    struct image decoded;
    struct rf_error error;
    double start_seconds = rf_script_get_cpu_seconds();
    char *path =
        is_listed ? rf_string_duplicate(output->frame_paths.items[index]) : rf_path_join(output->directory, name);
    bool is_read = rf_image_file_read(path, &decoded, &error);
    free(path);
    resume_script(lua, start_seconds, is_read, &error);
    struct image *image =
        rf_image_binding_push(lua, decoded.width, decoded.height, decoded.channel_count, decoded.type);
    memcpy(image->pixels, decoded.pixels, rf_image_get_pixel_count(&decoded) * rf_image_get_bytes_per_pixel(&decoded));
    image->metadata = decoded.metadata;
    decoded.metadata = nullptr;
    rf_image_finish(&decoded);
    lua_pushstring(lua, name);
    return 2;
}

// trace_pose(argv, time): returns one frame of the JSON that --trace writes, as a table.
static int trace_pose(lua_State *lua) {
    json_t *pose = rf_shot_serialize_pose(check_posed_shot(lua), 0);
    rf_lua_push_json(lua, pose);
    json_decref(pose);
    return 1;
}

static const struct node *check_node(lua_State *lua, const struct shot *shot, int index) {
    struct rf_error error;
    const struct node *node = rf_scene_find_node(shot->scene, luaL_checkstring(lua, index), &error);
    if (!node)
        rf_script_raise_format(lua, error.code, "%s", error.message);
    return node;
}

// project_point(argv, time, x, y, z, portal...): returns the pixel coordinates, from the top left, and the view depth
// of a world-space point that is seen through these portals.
static int project_point(lua_State *lua) {
    const struct shot *shot = check_posed_shot(lua);
    struct view view = rf_view_make_root(&shot->snapshot, &shot->settings.frame);
    vec3s point =
        VEC3((float)luaL_checknumber(lua, 3), (float)luaL_checknumber(lua, 4), (float)luaL_checknumber(lua, 5));
    for (int i = lua_gettop(lua); i > 5; i--)
        point = rf_mat4_transform_point(glms_mat4_inv(rf_link_compute_matrix(check_node(lua, shot, i))), point);
    vec4s clip = glms_mat4_mulv(view.view_projection, glms_vec4(glms_vec3_sub(point, view.eye), 1));
    struct camera_intrinsics camera =
        rf_camera_compute_intrinsics(&shot->snapshot.camera, shot->settings.frame.width, shot->settings.frame.height);
    struct lens_point pinhole = {.x = ((1 + clip.x / clip.w) / 2 * camera.width - camera.cx) / camera.fx,
                                 .y = ((1 - clip.y / clip.w) / 2 * camera.height - camera.cy) / camera.fy};
    struct lens_point distorted = rf_lens_distort_point(&shot->snapshot.camera.distortion, pinhole);
    lua_pushnumber(lua, camera.cx + distorted.x * camera.fx);
    lua_pushnumber(lua, camera.cy + distorted.y * camera.fy);
    lua_pushnumber(lua, rf_view_get_depth(&view, glms_vec3_sub(point, view.eye)));
    return 3;
}

// Tests coherent rays for any hit with a mesh.
struct hit_tester {
    const struct mesh *mesh;
    struct bounding_sphere bounds;
    size_t first_index; // of the triangle that was hit last, which is tested first
};

static struct hit_tester create_hit_tester(const struct mesh *mesh) {
    constexpr float radius_margin = 1.01F;
    struct hit_tester tester = {.mesh = mesh, .bounds.center = rf_aabb_get_bounding_sphere(mesh->bounds).center};
    LIST_FOR_EACH (vertex, mesh->vertices)
        tester.bounds.radius =
            fmaxf(tester.bounds.radius, radius_margin * glms_vec3_distance(vertex->position, tester.bounds.center));
    return tester;
}

static bool does_ray_hit_mesh(struct hit_tester *tester, vec3s origin, vec3s direction) {
    const struct mesh *mesh = tester->mesh;
    if (mesh->is_unit_sphere)
        return isfinite(rf_mesh_raycast(mesh, origin, direction).distance);
    vec3s to_center = glms_vec3_sub(tester->bounds.center, origin);
    if (!(glms_vec3_norm(glms_vec3_cross(to_center, glms_vec3_normalize(direction))) <= tester->bounds.radius))
        return false;
    struct mesh triangle = {.vertices = mesh->vertices, .indices.count = 3};
    for (size_t offset = 0; offset < mesh->indices.count; offset += 3) {
        size_t first_index = (tester->first_index + offset) % mesh->indices.count;
        triangle.indices.items = mesh->indices.items + first_index;
        if (isfinite(rf_mesh_raycast_triangles(&triangle, origin, direction).distance)) {
            tester->first_index = first_index;
            return true;
        }
    }
    return false;
}

// rasterize_silhouette(argv, time, name, scale): returns the region of pixels whose rays hit the object's own mesh,
// scaled about its origin.
static int rasterize_silhouette(lua_State *lua) {
    const struct shot *shot = check_posed_shot(lua);
    const struct node *node = check_node(lua, shot, 3);
    if (!node->mesh || (!node->mesh->faces.count && !node->mesh->is_unit_sphere))
        rf_script_raise_format(lua, RF_ERROR_INVALID_ARGUMENT,
                               "'%s' is not a portal, lens or simple shape; use shot:object", node->label);
    struct view view = rf_view_make_root(&shot->snapshot, &shot->settings.frame);
    mat4s view_to_mesh = glms_mat4_mul(
        glms_mat4_inv(glms_scale_uni(rf_node_get_mesh_matrix(node), (float)luaL_checknumber(lua, 4))), view.pose);
    struct hit_tester tester = create_hit_tester(node->mesh);
    struct image *region = rf_region_push(lua, shot->settings.frame.width, shot->settings.frame.height);
    for (int y = 0; y < region->height; y++)
        for (int x = 0; x < region->width; x++) {
            vec3s ray = VEC3(((float)(2 * x + 1) / (float)region->width - 1 - view.shift.x) / view.projection.m00,
                             (1 - (float)(2 * y + 1) / (float)region->height - view.shift.y) / view.projection.m11, -1);
            struct lens_point point = {.x = ray.x, .y = -ray.y};
            if (rf_lens_undistort_point(&shot->snapshot.camera.distortion, &point))
                ray = VEC3((float)point.x, (float)-point.y, -1);
            vec3s origin = view.is_orthographic ? VEC3(ray.x, ray.y, 0) : VEC3(0, 0, 0);
            *rf_image_get_pixel(region, x, y) =
                does_ray_hit_mesh(&tester, rf_mat4_transform_point(view_to_mesh, origin),
                                  rf_mat4_transform_direction(view_to_mesh, glms_vec3_sub(ray, origin)));
        }
    return 1;
}

static void add_id_to_set(lua_State *lua, uint32_t id) {
    lua_pushboolean(lua, true);
    lua_rawseti(lua, -2, id);
}

static void add_descendant_ids(lua_State *lua, const struct scene *scene, const struct node *root) {
    LIST_FOR_EACH (node, scene->nodes) {
        const struct node *ancestor = *node;
        while (ancestor && ancestor != root)
            ancestor = ancestor->parent;
        if (!ancestor || (*node)->follows_joint) // such a group has the ID of its model
            continue;
        add_id_to_set(lua, (*node)->object_id);
        for (size_t i = 0; (*node)->model && i < (*node)->model->submeshes.count; i++)
            add_id_to_set(lua, (*node)->model->submeshes.items[i].object_id);
    }
}

// get_object_ids(argv, name): returns the set of id-pass colors of what the name selects, with its descendants.
static int get_object_ids(lua_State *lua) {
    const struct scene *scene = check_shot(lua)->shot.scene;
    struct selection selection = {};
    struct rf_error error;
    if (!rf_selection_add_name(&selection, scene, luaL_checkstring(lua, 2), &error))
        rf_script_raise_format(lua, error.code, "%s", error.message);
    lua_newtable(lua);
    const char *previous_label = nullptr;
    LIST_FOR_EACH (node, selection.nodes) {
        if ((*node)->label == previous_label && !(*node)->follows_joint) // a descendant of an earlier node
            continue;
        previous_label = (*node)->label;
        add_descendant_ids(lua, scene, *node);
    }
    LIST_FOR_EACH (submesh, selection.submeshes)
        add_id_to_set(lua, (*submesh)->object_id);
    rf_selection_finish(&selection);
    return 1;
}

// get_flag_group(name): returns "shot", "rules" or nil.
static int get_flag_group(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    bool is_rule = rf_flags_find(rf_rule_flag_table, name) || rf_flags_find(rf_limit_flag_table, name);
    lua_pushstring(lua, rf_shot_flags_contain(name) ? "shot" : is_rule ? "rules" : nullptr);
    return 1;
}

// get_golden_name(stem, suffix): returns the file name, and its case-folded form.
static int get_golden_name(lua_State *lua) {
    char *name = rf_golden_format_file_name(luaL_checkstring(lua, 1), luaL_checkstring(lua, 2));
    char *folded = rf_string_fold_case(name);
    lua_pushstring(lua, name);
    lua_pushstring(lua, folded);
    free(folded);
    free(name);
    return 2;
}

// get_golden_suffix(path): returns the extension of the golden of an image file, or nil for any other path.
static int get_golden_suffix(lua_State *lua) {
    const char *path = luaL_checkstring(lua, 1);
    lua_pushstring(lua, rf_glob_has_wildcard(path) || rf_video_has_extension(path) ? nullptr
                        : rf_image_file_has_float_extension(path)                  ? ".exr"
                        : rf_image_file_has_image_extension(path)                  ? ".png"
                                                                                   : nullptr);
    return 1;
}

// get_setting(name): returns the value that --set gives the parameter, or nil.
static int get_setting(lua_State *lua) {
    const char *prefix = lua_pushfstring(lua, "%s=", luaL_checkstring(lua, 1)), *value = nullptr;
    LIST_FOR_EACH (setting, rf_shot_library_get_from_state(lua)->request->settings)
        if (strncmp(*setting, prefix, strlen(prefix)) == 0)
            value = *setting + strlen(prefix);
    lua_pushstring(lua, value);
    return 1;
}

// list_models(patterns): returns { path, name } for each model file, with paths relative to the suite file.
static int list_models(lua_State *lua) {
    struct string_list patterns = {};
    rf_lua_read_string_list(lua, 1, &patterns);
    char *directory = rf_path_get_directory(rf_shot_library_get_from_state(lua)->request->path);
    struct model_list models;
    struct rf_error error;
    bool is_listed = rf_model_list_init(&models, &patterns, directory, &error);
    free(directory);
    rf_string_list_finish(&patterns);
    lua_newtable(lua);
    for (size_t i = 0; i < models.count; i++) {
        lua_newtable(lua);
        rf_lua_set_string_field(lua, "path", models.items[i].path);
        rf_lua_set_string_field(lua, "name", models.items[i].name);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    rf_model_list_finish(&models);
    if (!is_listed)
        rf_script_raise_format(lua, error.code, "models: %s", error.message);
    return 1;
}

static int clear_shot_cache(lua_State *lua) {
    rf_shot_cache_clear(&rf_shot_library_get_from_state(lua)->cache);
    return 0;
}

static int get_source_location(lua_State *lua) {
    rf_script_push_source_location(lua);
    return 1;
}

void rf_shot_library_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"describe_shot", describe_shot},
                                         {"get_frame_times", get_frame_times},
                                         {"render_image", render_image},
                                         {"count_source_images", count_source_images},
                                         {"read_source_image", read_source_image},
                                         {"get_property_images", get_property_images},
                                         {"get_setting", get_setting},
                                         {"list_models", list_models},
                                         {"trace_pose", trace_pose},
                                         {"project_point", project_point},
                                         {"rasterize_silhouette", rasterize_silhouette},
                                         {"get_object_ids", get_object_ids},
                                         {"get_flag_group", get_flag_group},
                                         {"get_golden_name", get_golden_name},
                                         {"get_golden_suffix", get_golden_suffix},
                                         {"clear_shot_cache", clear_shot_cache},
                                         {"get_source_location", get_source_location},
                                         {}};
    luaL_newlib(lua, functions);
    rf_lua_set_string_field(lua, "default_scene", DEFAULT_SCENE);
    rf_image_binding_register(lua);
}
