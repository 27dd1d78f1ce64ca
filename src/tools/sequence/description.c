#include "sequence/description.h"

#include <string.h>

#include "base/file.h"
#include "camera/trace.h"
#include "scene/model_names.h"
#include "scene/object_id.h"

static void describe_parameter(const struct parameter *parameter, bool is_shadowed_by_flag, struct byte_buffer *text) {
    rf_string_append_format(text, is_shadowed_by_flag ? "  --set %s=%s\n      %s%s" : "  --%s %s\n      %s%s",
                            parameter->name, *parameter->value ? parameter->value : "(no value)", parameter->help,
                            *parameter->help ? "; " : "");
    if (parameter->kind == PARAMETER_NUMBER && isinf(parameter->min))
        rf_string_append_format(text, "any number");
    else if (parameter->kind == PARAMETER_NUMBER || parameter->kind == PARAMETER_INTEGER)
        rf_string_append_format(text, "%g to %g", parameter->min, parameter->max);
    else if (parameter->kind != PARAMETER_CHOICE)
        rf_string_append_format(text, parameter->kind == PARAMETER_BOOLEAN ? "on or off" : "text");
    LIST_FOR_EACH (choice, parameter->choices)
        rf_string_append_format(text, "%s%s", choice == parameter->choices.items ? "" : ", ", *choice);
    rf_string_append_format(text, "\n");
}

static void describe_nodes(const struct model *model, const char *label, struct byte_buffer *text) {
    bool has_heading = false;
    LIST_FOR_EACH (joint, model->joints) {
        if (!joint->name)
            continue;
        if (!has_heading)
            rf_string_append_format(text, "Nodes of %s:\n", label);
        has_heading = true;
        const char *parent_name =
            joint->parent_index < 0 ? nullptr : model->joints.items[joint->parent_index].unique_name;
        rf_string_append_format(text, "  %s%s%s\n", joint->unique_name, parent_name ? ": child of " : "",
                                parent_name ? parent_name : "");
    }
}

static void describe_materials(const struct model *model, const char *label, struct byte_buffer *text) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    rf_model_list_material_names(model, &names);
    if (names.count)
        rf_string_append_format(text, "Materials of %s:\n", label);
    LIST_FOR_EACH (name, names)
        rf_string_append_format(text, "  %s\n", *name);
}

static void describe_model(const struct model *model, const char *label, struct byte_buffer *text) {
    describe_nodes(model, label, text);
    describe_materials(model, label, text);
    if (model->clips.count)
        rf_string_append_format(text, "Clips of %s:\n", label);
    LIST_FOR_EACH (clip, model->clips)
        rf_string_append_format(text, "  %s: %g s\n", clip->name, clip->duration);
    if (model->cameras.count)
        rf_string_append_format(text, "Cameras of %s:\n", label);
    LIST_FOR_EACH (camera, model->cameras)
        rf_string_append_format(text, "  %s: %s\n", camera->name, camera->fov > 0 ? "perspective" : "orthographic");
    if (model->variants.count)
        rf_string_append_format(text, "Variants of %s:\n", label);
    LIST_FOR_EACH (name, model->variants)
        rf_string_append_format(text, "  %s\n", *name);
}

void rf_shot_describe_scene(const struct shot *shot, const struct shot_arguments *arguments, struct byte_buffer *text) {
    const struct scene *scene = shot->scene;
    rf_string_append_format(text, "Parameters:\n%s", scene->parameters.count ? "" : "  none\n");
    LIST_FOR_EACH (parameter, scene->parameters)
        describe_parameter(parameter, rf_flags_contain(arguments->command_flags, parameter->name), text);
    rf_string_append_format(text, "Paths:\n");
    LIST_FOR_EACH (path, scene->paths)
        rf_string_append_format(text, "  %s: %g s%s, from %s\n", (*path)->name, (*path)->duration,
                                (*path)->is_looping ? ", looping" : "", (*path)->world->name);
    rf_string_append_format(text, "  turntable: %g s, looping\nWorlds, and the named objects in them:\n",
                            DEFAULT_TURNTABLE_SECONDS);
    LIST_FOR_EACH (world, scene->worlds) {
        rf_string_append_format(text, "  %s:", (*world)->name);
        LIST_FOR_EACH (node, scene->nodes)
            if ((*node)->initial_world == *world && (*node)->name)
                rf_string_append_format(text, " %s", (*node)->name);
        rf_string_append_format(text, "\n");
    }
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->model)
            describe_model((*node)->model->model, (*node)->label, text);
}

static json_t *serialize_position(mat4s matrix) {
    json_t *position = json_array();
    for (int axis = 0; axis < 3; axis++)
        json_array_append_new(position, rf_json_create_number(round(1e6 * matrix.raw[3][axis]) / 1e6));
    return position;
}

static json_t *serialize_camera(const struct shot *shot) {
    const struct camera *camera = &shot->snapshot.camera;
    json_t *json = json_pack("{s:o, s:o}", "world", rf_json_create_string(camera->world->name), "position",
                             serialize_position(camera->pose));
    if (camera->world != shot->camera_path->world) // --background applies to that world
        json_object_set_new(json, "initial_world", rf_json_create_string(shot->camera_path->world->name));
    json_object_update_new(json,
                           rf_trace_serialize_camera(camera, shot->settings.frame.width, shot->settings.frame.height));
    return json;
}

// Returns the shutter interval of the frame at `time` with the camera of each subframe, or nullptr on error.
static json_t *serialize_shutter(struct shot *shot, double time, struct watchdog *watchdog, struct rf_error *error) {
    struct shutter_interval shutter;
    if (!rf_shot_compute_shutter(shot, time, watchdog, &shutter, error))
        return nullptr;
    json_auto_t *subframes = json_array();
    for (int i = 0; i < rf_shot_get_subframe_count(shot); i++) {
        if (!rf_shot_evaluate_pose(shot, rf_shot_get_subframe_time(shot, time, shutter, i), watchdog, error))
            return nullptr;
        json_array_append_new(subframes,
                              json_pack("{s:f, s:o}", "time", shot->snapshot.time, "camera", serialize_camera(shot)));
    }
    return json_pack("{s:f, s:f, s:f, s:O}", "seconds", shot->options->shutter_seconds, "open", shutter.open, "close",
                     shutter.close, "subframes", subframes);
}

bool rf_shot_append_trace_line(struct shot *shot, size_t frame_index, struct watchdog *watchdog,
                               struct byte_buffer *text, struct rf_error *error) {
    double time = rf_shot_get_time(shot, frame_index);
    bool has_motion_blur = shot->options->shutter_seconds > 0;
    json_auto_t *shutter = has_motion_blur ? serialize_shutter(shot, time, watchdog, error) : nullptr;
    if ((has_motion_blur && !shutter) || !rf_shot_evaluate_pose(shot, time, watchdog, error))
        return false;
    json_auto_t *line = rf_shot_serialize_pose(shot, frame_index);
    if (shutter)
        json_object_set(line, "shutter", shutter);
    rf_json_serialize(text, line, JSON_REAL_PRECISION(15));
    return true;
}

json_t *rf_shot_serialize_pose(const struct shot *shot, size_t frame_index) {
    json_t *objects = json_object();
    LIST_FOR_EACH (node, shot->scene->nodes)
        if ((*node)->name)
            rf_json_set_member(objects, (*node)->name, serialize_position((*node)->matrix));
    return json_pack("{s:I, s:f, s:o, s:o}", "frame", (json_int_t)frame_index, "time", shot->snapshot.time, "camera",
                     serialize_camera(shot), "objects", objects);
}

// Returns nullptr for a flag that is unset, or that serialize_flags handles itself.
static json_t *serialize_flag_value(const struct flag *flag, const struct shot_arguments *arguments) {
    const void *field = (const char *)arguments + flag->offset;
    switch (flag->kind) {
    case FLAG_STRING:
    case FLAG_FILE: // without the directory, which differs between machines
        return *(const char *const *)field ? rf_json_create_string(rf_path_get_basename(*(const char *const *)field))
                                           : nullptr;
    case FLAG_NUMBER:
        return isnan(*(const double *)field) ? nullptr : json_real(*(const double *)field);
    case FLAG_INTEGER:
        return json_integer(*(const int *)field);
    case FLAG_CHOICE:
        return json_string(flag->choices[*(const int *)field]);
    default:
        return nullptr;
    }
}

static json_t *serialize_flags(const struct shot *shot, const struct shot_arguments *arguments) {
    const struct flag *const tables[] = {rf_shot_flags, rf_shot_time_flags, rf_shot_model_flags, rf_shot_shader_flags};
    const struct shot_options *options = shot->options;
    json_t *flags = json_object(), *hidden_objects = json_array();
    for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
        for (const struct flag *flag = tables[i]; flag->name; flag++)
            json_object_set_new(flags, flag->name, serialize_flag_value(flag, arguments));
    LIST_FOR_EACH (name, options->hidden_objects)
        json_array_append_new(hidden_objects, rf_json_create_string(*name));
    json_object_del(flags, "duration");
    if (options->projection == PROJECTION_AUTO)
        json_object_del(flags, "projection");
    if (options->camera_up_axis == UP_AUTO)
        json_object_del(flags, "camera-up");
    if (!rf_shot_has_distortion(shot))
        json_object_del(flags, "distortion");
    json_object_set_new(flags, "pass", json_string(rf_pass_names[shot->settings.frame.aov]));
    json_object_set_new(flags, "start", json_real(shot->start_seconds));
    json_object_set_new(flags, "yaw", json_real(shot->camera_path->turntable.yaw));
    json_object_set_new(flags, "fov",
                        json_real(isnan(options->turntable.fov) ? DEFAULT_TURNTABLE_FOV : options->turntable.fov));
    if (options->linear_output)
        json_object_set_new(flags, "format", json_string("exr"));
    if (options->disable_optimizer)
        json_object_set_new(flags, "plain", json_true());
    json_object_update_new(
        flags, json_pack("{s:o, s:o, s:[i,i], s:f, s:I, s:f, s:o}", "scene",
                         rf_json_create_string(rf_path_get_basename(shot->scene->inputs.items[0].path)), "camera",
                         rf_json_create_string(shot->camera_path->name), "size", options->size.width,
                         options->size.height, "fps", shot->frame_rate.numerator / shot->frame_rate.denominator,
                         "frames", (json_int_t)shot->frame_count, "turn-seconds",
                         shot->camera_path->turntable.period_seconds, "hide", hidden_objects));
    return flags;
}

// Maps each color of the id pass to its object's name.
static json_t *serialize_object_ids(const struct scene *scene) {
    json_t *names = json_object();
    struct object_label_list labels = {};
    rf_scene_list_object_labels(scene, &labels);
    LIST_FOR_EACH (label, labels) {
        char color[16];
        snprintf(color, sizeof color, "#%06x", (unsigned)*label->id);
        json_object_set_new(names, color, rf_json_create_string(label->text));
    }
    LIST_FREE(labels);
    return names;
}

json_t *rf_shot_serialize_job(const struct shot *shot, const struct shot_arguments *arguments) {
    json_t *parameters = json_object(), *inputs = json_array();
    LIST_FOR_EACH (parameter, shot->scene->parameters) {
        double number = 0;
        bool is_input = false;
        LIST_FOR_EACH (input, shot->scene->inputs)
            is_input |= strcmp(input->path, parameter->value) == 0;
        bool is_numeric = parameter->kind <= PARAMETER_INTEGER && rf_string_parse_number(parameter->value, &number);
        rf_json_set_member(
            parameters, parameter->name,
            is_numeric ? json_real(number)
                       : rf_json_create_string(is_input ? rf_path_get_basename(parameter->value) : parameter->value));
    }
    LIST_FOR_EACH (input, shot->scene->inputs)
        json_array_append_new(inputs,
                              json_pack("{s:o, s:s}", "file", rf_json_create_string(rf_path_get_basename(input->path)),
                                        "xxh128", input->digest.hex));
    json_t *ids = shot->settings.frame.aov == AOV_ID ? serialize_object_ids(shot->scene) : nullptr;
    return json_pack("{s:o, s:o, s:o, s:o*}", "flags", serialize_flags(shot, arguments), "parameters", parameters,
                     "inputs", inputs, "ids", ids);
}
