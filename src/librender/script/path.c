#include "script/path.h"

#include <string.h>

#include "camera/camera_file.h"
#include "script/world.h"

static const struct field camera_pose_fields[] = {
    {"eye", rf_field_read_vec3, offsetof(struct camera_params, eye)},
    {"target", rf_field_read_vec3, offsetof(struct camera_params, target)},
    {"fov", rf_field_read_number, offsetof(struct camera_params, fov), 0.1, 179},
    {"roll", rf_field_read_number, offsetof(struct camera_params, roll)},
    {"height", rf_field_read_number, offsetof(struct camera_params, height), MIN_VIEW_HEIGHT, MAX_VIEW_HEIGHT},
    {},
};

static const struct field key_fields[] = {
    {"t", rf_field_read_number, offsetof(struct camera_keyframe, time), .is_constant = true},
    {"ease", rf_field_read_enum, offsetof(struct camera_keyframe, easing), .choices = EASING_NAMES,
     .is_constant = true},
    {},
};

static void read_keyframes(struct loader *loader, const struct field *field, void *value) {
    static const char expected[] = "a list of tables such as { t = 0, eye = { 0, 1, 5 } }";
    const vec3s unset = VEC3(NAN, NAN, NAN);
    struct camera_path *path = value;
    size_t count = rf_field_check_list_length(loader, field, 1, 100000, expected);
    LIST_RESIZE(path->keyframes, count); // only once, because bindings point into the list
    for (size_t i = 0; i < count; i++, lua_pop(loader->lua, 1)) {
        struct camera_keyframe *key = &path->keyframes.items[i];
        *key = (struct camera_keyframe){
            .time = NAN, .params = {.eye = unset, .target = unset, .fov = NAN, .roll = NAN, .height = NAN}};
        if (lua_rawgeti(loader->lua, -1, (lua_Integer)i + 1) != LUA_TTABLE)
            rf_field_raise_value_error(loader, field, expected);
        rf_field_read_table(loader,
                            (struct field_set[]){{.fields = key_fields, .values = key},
                                                 {.fields = camera_pose_fields, .values = &key->params}},
                            2, false, 0);
        if (isnan(key->time) || (i && key->time <= key[-1].time))
            rf_loader_raise_error(
                loader, RF_ERROR_INVALID_ARGUMENT, field->name,
                "key %zu has t = %g; each key needs a 't' that is greater than that of the previous key", i + 1,
                (double)key->time);
    }
    rf_camera_path_find_unkeyed_components(path);
}

#define OFFSET(member) offsetof(struct camera_path, member)
static const struct field path_fields[] = {
    {"name", rf_field_read_string, OFFSET(name), .is_constant = true},
    {"world", rf_field_read_world, OFFSET(world), .is_constant = true},
    {"duration", rf_field_read_number, OFFSET(duration), 1e-6, 1e7, .is_constant = true},
    {"loop", rf_field_read_boolean, OFFSET(is_looping), .is_constant = true},
    {"crosses", rf_field_read_boolean, OFFSET(crosses_portals), .is_constant = true},
    {"up", rf_field_read_vec3, OFFSET(up)},
    {"near", rf_field_read_number, OFFSET(near), 1e-9, 1e9, .is_constant = true},
    {"far", rf_field_read_number, OFFSET(far), 1e-9, 1e12, .is_constant = true},
    {"curve", rf_field_read_enum, OFFSET(curve), .choices = (const char *const[]){"linear", "smooth", nullptr},
     .is_constant = true},
    {"projection", rf_field_read_enum, OFFSET(projection),
     .choices = (const char *const[]){"auto", "perspective", "orthographic", nullptr}, .is_constant = true},
    {"keys", read_keyframes, .is_constant = true},
    {},
};

struct file_options {
    const char *file, *camera, *clip;
    enum up_axis up_axis;
    float view_rate;
};

static const struct field file_fields[] = {
    {"file", rf_field_read_string, offsetof(struct file_options, file), .is_constant = true},
    {"camera", rf_field_read_string, offsetof(struct file_options, camera), .is_constant = true},
    {"clip", rf_field_read_string, offsetof(struct file_options, clip), .is_constant = true},
    {"file_up", rf_field_read_enum, offsetof(struct file_options, up_axis), .choices = UP_AXIS_NAMES,
     .is_constant = true},
    {"fps", rf_field_read_number, offsetof(struct file_options, view_rate), 1e-3, 1e5, .is_constant = true},
    {},
};

// Tests the declaration on top of the stack.
static bool has_field(struct loader *loader, const char *name) {
    lua_pushstring(loader->lua, name);
    bool is_set = lua_rawget(loader->lua, -2) != LUA_TNIL;
    lua_pop(loader->lua, 1);
    return is_set;
}

// `names` ends with nullptr. `reason` follows the name of a field in the message.
static void reject_fields(struct loader *loader, const char *const *names, const char *reason) {
    for (; *names; names++)
        if (has_field(loader, *names))
            rf_loader_raise_error(loader, RF_ERROR_CONFLICTING_OPTIONS, *names, "'%s' %s", *names, reason);
}

static void load_path_file(struct loader *loader, const struct file_options *options, struct camera_path *path) {
    static const char conflict[] = "is set by the path's 'file'; remove one of them";
    reject_fields(loader, (const char *const[]){"keys", "eye", "target", nullptr}, conflict);
    path->near = has_field(loader, "near") ? path->near : NAN;
    path->far = has_field(loader, "far") ? path->far : NAN;
    struct camera_file_request request = {.camera_name = options->camera,
                                          .clip_name = options->clip,
                                          .up_axis = options->up_axis,
                                          .view_rate = options->view_rate,
                                          .world = has_field(loader, "world") ? path->world : nullptr};
    request.path = rf_loader_push_resolved_path(loader, options->file);
    struct rf_error error;
    if (!rf_camera_file_load(loader->scene, &request, path, &error))
        rf_loader_forward_error(loader, "file", &error);
    rf_script_reset_timeout(&loader->script);
    lua_pop(loader->lua, 1);
    if (path->recording)
        reject_fields(loader, (const char *const[]){"fov", "roll", "up", "curve", nullptr}, conflict);
}

void rf_loader_read_camera_paths(struct loader *loader) {
    lua_State *lua = loader->lua;
    struct scene *scene = loader->scene;
    rf_loader_push_registry_table(loader, REGISTRY_PATHS);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        rf_declaration_enter_scope(loader);
        struct camera_path *path = rf_scene_add_camera_path(scene);
        path->name = "path";
        path->source_location = loader->source_location;
        path->world = scene->worlds.items[0];
        path->animations.first = loader->bindings.count;
        struct file_options file = {};
        rf_field_read_table(loader,
                            (struct field_set[]){{.fields = path_fields, .values = path},
                                                 {.fields = camera_pose_fields, .values = &path->params},
                                                 {.fields = file_fields, .values = &file}},
                            3, false, 0);
        if (file.file)
            load_path_file(loader, &file, path);
        else
            reject_fields(loader, (const char *const[]){"camera", "clip", "file_up", "fps", nullptr}, "needs a 'file'");
        path->animations.count = loader->bindings.count - path->animations.first;
        float last_key_time = path->keyframes.count ? path->keyframes.items[path->keyframes.count - 1].time : 0;
        if (isnan(path->duration))
            path->duration = last_key_time > 0 ? last_key_time : DEFAULT_PATH_SECONDS;
        if (!path->recording && path->near >= path->far)
            rf_loader_raise_error(loader, RF_ERROR_OUT_OF_RANGE, "near", "'near' (%g) must be less than 'far' (%g)",
                                  (double)path->near, (double)path->far);
        if (strcmp(path->name, "turntable") == 0)
            rf_loader_raise_error(loader, RF_ERROR_DUPLICATE_NAME, nullptr,
                                  "every scene already has a path 'turntable'; choose another name");
        LIST_PUSH(scene->paths, path);
    }
    lua_pop(lua, 1);
}
