#include "api/options.h"

#include <limits.h>
#include <string.h>

#include "gpu/context.h"
#include "image/image.h"

static_assert(RF_RENDER_DEVICE_SOFTWARE == DEVICE_SOFTWARE && RF_RENDER_DEVICE_GPU == DEVICE_GPU);

// These tables are indexed by the public enums. A name of nullptr keeps the scene's default.
static const char *const up_axis_names[] = {nullptr, "x", "y", "z", "-x", "-y", "-z"};
static const char *const look_names[] = {nullptr, "clay", "wireframe"};
static const enum effects_mode effects_modes[] = {EFFECTS_ON, EFFECTS_OFF, EFFECTS_SPLIT};
static const enum background_kind background_kinds[] = {BACKGROUND_SKY, BACKGROUND_COLOR, BACKGROUND_TRANSPARENT,
                                                        BACKGROUND_ENVIRONMENT};

struct range_check {
    const char *name;
    double value, min, max;
    bool allows_nan;
};

struct rf_render_options rf_render_get_default_options(void) {
    struct shot_options shot = rf_shot_options_get_defaults();
    return (struct rf_render_options){.camera = {.fov_degrees = shot.turntable.fov,
                                                 .elevation_degrees = shot.turntable.elevation,
                                                 .yaw_degrees = shot.turntable.yaw,
                                                 .zoom = shot.turntable.zoom},
                                      .width = shot.size.width,
                                      .height = shot.size.height,
                                      .sample_count = 1 << 2 * shot.sample_count_log4,
                                      .exposure_stops = shot.exposure,
                                      .frame_rate_numerator = DEFAULT_FRAME_RATE,
                                      .frame_rate_denominator = 1,
                                      .duration_seconds = NAN,
                                      .device = RF_RENDER_DEVICE_SOFTWARE,
                                      .script_timeout_seconds = NAN};
}

static bool check_ranges(const struct range_check *checks, size_t count, struct rf_error *error) {
    for (const struct range_check *check = checks; check < checks + count; check++)
        if (!(check->value >= check->min && check->value <= check->max) && !(check->allows_nan && isnan(check->value)))
            return FAIL(error, RF_ERROR_OUT_OF_RANGE, "options.%s is %.10g; expected %.10g to %.10g%s", check->name,
                        check->value, check->min, check->max, check->allows_nan ? ", or NaN for the default" : "");
    return true;
}

#define RANGE(member, ...) {#member, (double)options->member, __VA_ARGS__}
#define VECTOR_RANGE(member, min, max)                                                                                 \
    RANGE(member[0], min, max), RANGE(member[1], min, max), RANGE(member[2], min, max)

static bool check_numbers(const struct rf_render_options *options, struct rf_error *error) {
    const struct range_check checks[] = {
        RANGE(width, 1, MAX_IMAGE_DIMENSION),
        RANGE(height, 1, MAX_IMAGE_DIMENSION),
        RANGE(seed, 0, INT_MAX),
        RANGE(device, RF_RENDER_DEVICE_GPU, INT_MAX),
        RANGE(model.up_axis, 0, RF_RENDER_UP_NEGATIVE_Z),
        RANGE(model.look, 0, RF_RENDER_LOOK_WIREFRAME),
        RANGE(effects, 0, RF_RENDER_EFFECTS_SPLIT),
        RANGE(background, 0, RF_RENDER_BACKGROUND_ENVIRONMENT),
        VECTOR_RANGE(background_srgb, 0, 1),
        RANGE(exposure_stops, -MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS, .allows_nan = true),
        RANGE(shader.mouse_pixels[0], 0, INT_MAX),
        RANGE(shader.mouse_pixels[1], 0, INT_MAX),
        VECTOR_RANGE(camera.eye, -MAX_CAMERA_COORDINATE, MAX_CAMERA_COORDINATE),
        VECTOR_RANGE(camera.target, -MAX_CAMERA_COORDINATE, MAX_CAMERA_COORDINATE),
        RANGE(camera.fov_degrees, MIN_TURNTABLE_FOV, MAX_TURNTABLE_FOV, .allows_nan = true),
        RANGE(camera.elevation_degrees, -MAX_TURNTABLE_ELEVATION, MAX_TURNTABLE_ELEVATION),
        RANGE(camera.yaw_degrees, -MAX_TURNTABLE_YAW, MAX_TURNTABLE_YAW, .allows_nan = true),
        RANGE(camera.zoom, MIN_TURNTABLE_ZOOM, MAX_TURNTABLE_ZOOM),
        RANGE(start_seconds, -MAX_SHOT_SECONDS, MAX_SHOT_SECONDS),
        RANGE(frame_rate_numerator, MIN_FRAME_RATE, INT_MAX),
        {"frame_rate_numerator / frame_rate_denominator",
         options->frame_rate_numerator / options->frame_rate_denominator, MIN_FRAME_RATE, MAX_FRAME_RATE},
        RANGE(duration_seconds, MIN_DURATION_SECONDS, MAX_SHOT_SECONDS, .allows_nan = true),
        RANGE(frame_count, 0, MAX_FRAME_COUNT),
        RANGE(shutter_seconds, 0, MAX_SHUTTER_SECONDS),
        RANGE(script_timeout_seconds, MIN_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS, .allows_nan = true),
    };
    return check_ranges(checks, ARRAY_SIZE(checks), error);
}

static bool convert_sample_count(int sample_count, int *sample_count_log4, struct rf_error *error) {
    for (*sample_count_log4 = 0; *sample_count_log4 <= 3; ++*sample_count_log4)
        if (sample_count == 1 << 2 * *sample_count_log4)
            return true;
    return FAIL(error, RF_ERROR_OUT_OF_RANGE, "options.sample_count is %d; expected 1, 4, 16 or 64", sample_count);
}

static void convert_numbers(struct shot_options *shot, const struct rf_render_options *source) {
    const struct rf_render_camera_options *camera = &source->camera;
    shot->has_eye = camera->has_eye;
    shot->has_target = camera->has_target;
    shot->eye = VEC3(camera->eye[0], camera->eye[1], camera->eye[2]);
    shot->target = VEC3(camera->target[0], camera->target[1], camera->target[2]);
    shot->turntable = (struct turntable){.elevation = camera->elevation_degrees,
                                         .padding = DEFAULT_TURNTABLE_PADDING,
                                         .yaw = camera->yaw_degrees,
                                         .fov = camera->fov_degrees,
                                         .zoom = camera->zoom,
                                         .direction = camera->is_clockwise ? TURNTABLE_CW : TURNTABLE_CCW};
    shot->has_mouse = source->shader.has_mouse;
    if (shot->has_mouse)
        memcpy(shot->mouse_pixels, source->shader.mouse_pixels, sizeof shot->mouse_pixels);
    shot->size = (struct frame_size){.width = source->width, .height = source->height};
    shot->background.kind = background_kinds[source->background];
    memcpy(shot->background.srgb, source->background_srgb, sizeof shot->background.srgb);
    shot->exposure = source->exposure_stops;
    shot->effects = effects_modes[source->effects];
    shot->seed = source->seed;
    shot->frame_rate =
        (struct frame_rate){.numerator = source->frame_rate_numerator, .denominator = source->frame_rate_denominator};
    shot->start_seconds = source->start_seconds == 0 ? NAN : source->start_seconds; // 0 is the public default
    shot->duration_seconds = isnan(source->duration_seconds) ? 0 : source->duration_seconds;
    shot->frame_count = source->frame_count;
    shot->shutter_seconds = source->shutter_seconds;
    shot->timeout_seconds = isnan(source->script_timeout_seconds) ? 0 : source->script_timeout_seconds;
    shot->disable_culling = source->disable_culling;
    shot->disable_optimizer = source->disable_optimizer;
    shot->allows_missing_textures = source->model.allow_missing_textures;
}

#define STRING(member, shot_member) {#member, source->member, &owned->options.shot_member}

static bool copy_strings(struct owned_shot_options *owned, const struct rf_render_options *source,
                         struct rf_error *error) {
    const struct {
        const char *name, *value, **destination;
    } strings[] = {STRING(scene, scene),
                   STRING(model.path, model),
                   STRING(shader.path, shader),
                   STRING(camera.name, camera),
                   STRING(camera.world, world),
                   STRING(shader.channel_paths[0], channels[0]),
                   STRING(shader.channel_paths[1], channels[1]),
                   STRING(shader.channel_paths[2], channels[2]),
                   STRING(shader.channel_paths[3], channels[3])};
    for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
        if (!strings[i].value)
            continue;
        if (!*strings[i].value)
            return FAIL(error, RF_ERROR_MISSING_VALUE, "options.%s is empty; use NULL for the default",
                        strings[i].name);
        rf_string_list_append(&owned->strings, strings[i].value);
        *strings[i].destination = owned->strings.items[owned->strings.count - 1];
    }
    return true;
}

static bool copy_lists(struct shot_options *shot, const struct rf_render_options *source, struct rf_error *error) {
    for (size_t i = 0; i < source->parameter_count; i++) {
        if (!source->parameters || !source->parameters[i].name || !source->parameters[i].value)
            return FAIL(error, RF_ERROR_MISSING_VALUE, "options.parameters[%zu] needs a name and a value, not NULL", i);
        rf_settings_set_value(&shot->settings, source->parameters[i].name, source->parameters[i].value, false);
    }
    for (size_t i = 0; i < source->hidden_object_count; i++) {
        if (!source->hidden_objects || !source->hidden_objects[i])
            return FAIL(error, RF_ERROR_MISSING_VALUE, "options.hidden_objects[%zu] needs a name, not NULL", i);
        rf_string_list_append(&shot->hidden_objects, source->hidden_objects[i]);
    }
    return true;
}

// The model options are parameters of the built-in studio scene.
static bool add_model_settings(struct settings *settings, const struct rf_render_model_options *model,
                               struct rf_error *error) {
    const struct rf_render_parameter parameters[] = {{"up", up_axis_names[model->up_axis]},
                                                     {"look", look_names[model->look]},
                                                     {"clip", model->clip},
                                                     {"variant", model->variant},
                                                     {"env", model->environment_path},
                                                     {"lights", model->disable_lights ? "off" : nullptr}};
    for (size_t i = 0; i < ARRAY_SIZE(parameters); i++) {
        if (!parameters[i].value)
            continue;
        if (!model->path)
            return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--%s %s applies to a model: set options.model.path",
                        parameters[i].name, parameters[i].value);
        rf_settings_set_value(settings, parameters[i].name, parameters[i].value, true);
    }
    return true;
}

static struct rf_render_options replace_camera_defaults(struct rf_render_options options) {
    struct rf_render_options defaults = rf_render_get_default_options();
    if (options.width == RF_RENDER_FROM_CAMERA && options.height == RF_RENDER_FROM_CAMERA) {
        options.width = defaults.width;
        options.height = defaults.height;
    }
    if (options.frame_rate_numerator == RF_RENDER_FROM_CAMERA)
        options.frame_rate_numerator = defaults.frame_rate_numerator;
    return options;
}

bool rf_api_options_init(struct owned_shot_options *owned, const struct rf_render_options *source,
                         struct rf_error *error) {
    struct rf_render_options resolved = replace_camera_defaults(*source);
    *owned = (struct owned_shot_options){.options = rf_shot_options_get_defaults()};
    struct shot_options *shot = &owned->options;
    if (!check_numbers(&resolved, error) ||
        !convert_sample_count(source->sample_count, &shot->sample_count_log4, error))
        return false;
    convert_numbers(shot, &resolved);
    shot->has_size = source->width != RF_RENDER_FROM_CAMERA;
    if (source->frame_rate_numerator == RF_RENDER_FROM_CAMERA)
        shot->frame_rate = (struct frame_rate){};
    shot->script_host = (struct script_host){.print = source->on_print, .context = source->print_context};
    if (!copy_strings(owned, source, error) || !copy_lists(shot, source, error))
        return false;
    return add_model_settings(&shot->settings, &source->model, error);
}

void rf_api_options_finish(struct owned_shot_options *owned) {
    rf_shot_options_finish(&owned->options);
    rf_string_list_finish(&owned->strings);
}
