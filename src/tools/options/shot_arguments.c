#include "options/shot_arguments.h"

#include <stdio.h>
#include <string.h>

#include "image/image.h"
#include "process/script_host.h"

static bool parse_size(const char *text, void *options, struct rf_error *error) {
    int dimensions[2];
    bool is_parsed = rf_string_parse_integers(text, 'x', 2, dimensions);
    if (!is_parsed || MIN(dimensions[0], dimensions[1]) < 1 || MAX(dimensions[0], dimensions[1]) > MAX_IMAGE_DIMENSION)
        return FAIL(error, is_parsed ? RF_ERROR_OUT_OF_RANGE : RF_ERROR_INVALID_ARGUMENT,
                    "expected WIDTHxHEIGHT, each from 1 to %d, such as 1280x720", MAX_IMAGE_DIMENSION);
    ((struct shot_options *)options)->size = (struct frame_size){.width = dimensions[0], .height = dimensions[1]};
    ((struct shot_options *)options)->has_size = true;
    return true;
}

static bool parse_frame_rate(const char *text, void *frame_rate, struct rf_error *error) {
    struct frame_rate rate = {.denominator = 1};
    int fraction[2];
    bool is_parsed = rf_string_parse_integers(text, '/', 2, fraction);
    if (is_parsed)
        rate = (struct frame_rate){.numerator = fraction[0], .denominator = fraction[1]};
    else
        is_parsed = rf_string_parse_number(text, &rate.numerator);
    double frames_per_second = rate.numerator / rate.denominator;
    if (!is_parsed || !(frames_per_second >= MIN_FRAME_RATE && frames_per_second <= MAX_FRAME_RATE))
        return FAIL(error, is_parsed ? RF_ERROR_OUT_OF_RANGE : RF_ERROR_INVALID_ARGUMENT,
                    "expected a rate from %g to %g, such as 60 or 30000/1001", MIN_FRAME_RATE, MAX_FRAME_RATE);
    *(struct frame_rate *)frame_rate = rate;
    return true;
}

const char *const rf_pass_names[] = {"color", "depth", "normal", "id", "nan", nullptr};

static bool parse_passes(const char *text, void *field, struct rf_error *error) {
    struct shot_arguments *arguments = field;
    struct pass_selection passes = {};
    char *copy = rf_string_duplicate(text);
    int pass = 0;
    for (char *remainder = copy; remainder && pass >= 0;) {
        pass = rf_string_find_choice(rf_string_trim(strsep(&remainder, ",")), rf_pass_names);
        bool is_new = pass >= 0;
        for (size_t i = 0; i < passes.count; i++)
            is_new &= (int)passes.items[i] != pass;
        if (is_new)
            passes.items[passes.count++] = (enum aov)pass;
    }
    free(copy);
    if (pass < 0)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "expected color, depth, normal, id or nan, or several with commas");
    arguments->passes = passes;
    arguments->options.pass = passes.items[0];
    return true;
}

static bool parse_setting(const char *text, void *settings, struct rf_error *error) {
    const char *equals = strchr(text, '=');
    if (!equals)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected NAME=VALUE");
    char *name = rf_string_format("%.*s", (int)(equals - text), text);
    rf_settings_set_value(settings, name, equals + 1, false);
    free(name);
    return true;
}

#define OPTION(member) offsetof(struct shot_arguments, options.member)
#define TEXT(member) offsetof(struct shot_arguments, member)
#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, nullptr})

const struct flag rf_shot_flags[] = {
    {"scene", "NAME|FILE", "a built-in scene or a Lua file (portal)", FLAG_FILE, OPTION(scene)},
    {"set", "NAME=VALUE", "a parameter of the scene or the shader; also written --NAME VALUE", FLAG_CUSTOM,
     OPTION(settings), .parse = parse_setting},
    {"camera", "NAME|FILE",
     "a path, a model's camera, turntable, or a Lua, glTF, nerfstudio, COLMAP, CSV or trace file", FLAG_FILE,
     OPTION(camera)},
    {"camera-up", "AXIS", "a camera file's up axis: y, z, x, -y, -z or -x (z for nerfstudio, otherwise y)", FLAG_CHOICE,
     OPTION(camera_up_axis), .choices = UP_AXIS_NAMES},
    {"distortion", "on|off", "a camera file's lens distortion (on)", FLAG_CHOICE, OPTION(distortion),
     CHOICES("on", "off")},
    {"world", "NAME", "the camera's initial world (the path's)", FLAG_STRING, OPTION(world)},
    {"eye", "X,Y,Z", "the camera position (the path's)", FLAG_STRING, TEXT(eye)},
    {"target", "X,Y,Z", "the camera's look-at point (the path's)", FLAG_STRING, TEXT(target)},
    {"projection", "perspective|orthographic", "the camera's projection (the path's)", FLAG_CHOICE, OPTION(projection),
     CHOICES("auto", "perspective", "orthographic")},
    {"view-height", "METERS", "the height of an orthographic view (the field of view's at the target)", FLAG_NUMBER,
     OPTION(view_height), MIN_VIEW_HEIGHT, MAX_VIEW_HEIGHT},
    {"size", "WxH", "the frame size in pixels (a camera file's, or 1280x720)", FLAG_CUSTOM,
     offsetof(struct shot_arguments, options), .parse = parse_size},
    {"samples", "1|4|16|64", "anti-aliasing samples per pixel; 1 is off (4)", FLAG_CHOICE, OPTION(sample_count_log4),
     CHOICES("1", "4", "16", "64")},
    {"background", "COLOR", "replaces the sky: #rrggbb, white, black, transparent or environment", FLAG_STRING,
     TEXT(background)},
    {"exposure", "STOPS", "exposure compensation (the scene's)", FLAG_NUMBER, OPTION(exposure), -MAX_EXPOSURE_STOPS,
     MAX_EXPOSURE_STOPS},
    {"tone-mapping", "NAME", "neutral, agx, aces or none (the scene's, or neutral)", FLAG_STRING, OPTION(tone_mapping)},
    {"effects", "on|off|split", "portals and lenses; split shows off and on side by side (on)", FLAG_CHOICE,
     OPTION(effects), CHOICES("on", "off", "split")},
    {"pass", "NAME,...", "color, depth, normal, id or nan; each of several gets its own output (color)", FLAG_CUSTOM, 0,
     .parse = parse_passes},
    {"hide", "NAME", "hides an object; may be repeated", FLAG_CUSTOM, OPTION(hidden_objects),
     .parse = rf_flags_parse_list, .is_repeatable = true},
    {"seed", "N", "the random seed (0)", FLAG_INTEGER, OPTION(seed), 0, INT32_MAX},
    {},
};

const struct flag rf_shot_time_flags[] = {
    {"start", "SECONDS", "the time of the first frame (0)", FLAG_NUMBER, OPTION(start_seconds), -MAX_SHOT_SECONDS,
     MAX_SHOT_SECONDS},
    {"fps", "N", "frames per second, such as 24 or 30000/1001 (60; 25 for GIF)", FLAG_CUSTOM, OPTION(frame_rate),
     .parse = parse_frame_rate},
    {"duration", "SECONDS", "the length of the shot (the path's; 6 for turntable)", FLAG_NUMBER,
     OPTION(duration_seconds), MIN_DURATION_SECONDS, MAX_SHOT_SECONDS},
    {"frames", "N", "the length of the shot in frames", FLAG_INTEGER, OPTION(frame_count), 1, MAX_FRAME_COUNT},
    {"motion-blur", "SECONDS", "the shutter time (0)", FLAG_NUMBER, OPTION(shutter_seconds), 0, MAX_SHUTTER_SECONDS},
    {},
};

const struct flag rf_shot_model_flags[] = {
    {"model", "FILE",
     "a glTF, GLB, OBJ, STL, PLY, FBX, DAE or 3MF model, or a .zip or directory with one; --describe lists more "
     "settings",
     FLAG_FILE, OPTION(model)},
    {"up", "AXIS", "the model's up axis: y, z, x, -y, -z or -x (the file's, or y)", FLAG_STRING, TEXT(up_axis)},
    {"clip", "NAME|N|none", "the model's animation (the first)", FLAG_STRING, TEXT(clip)},
    {"variant", "NAME|N", "the model's material variant", FLAG_STRING, TEXT(variant)},
    {"lights", "on|off", "the model's own lights (on)", FLAG_STRING, TEXT(lights)},
    {"allow-missing-textures", nullptr, "renders a model without the textures that cannot be found", FLAG_SWITCH,
     OPTION(allows_missing_textures)},
    {"env", "FILE", "an .hdr or .exr panorama that lights the model", FLAG_FILE, TEXT(environment)},
    {"env-rotation", "DEGREES", "rotates the environment of a model or a scene, counterclockwise from above (0)",
     FLAG_NUMBER, OPTION(environment_rotation), -MAX_TURNTABLE_YAW, MAX_TURNTABLE_YAW},
    {"look", "NAME", "shaded, clay or wireframe (shaded)", FLAG_STRING, TEXT(look)},
    {"ground-shadow", "on|off", "the soft shadow on the ground below the model (on)", FLAG_STRING, TEXT(ground_shadow)},
    {"fit", "turntable|view",
     "frames a still of the model for every angle and pose, or its own (turntable; view with --models)", FLAG_STRING,
     TEXT(fit)},
    {"padding", "FRACTION", "the margin around the model on each side, from 0 to 0.45 of the frame (0.06)", FLAG_STRING,
     TEXT(padding)},
    {"elevation", "DEGREES", "the turntable camera's elevation (15)", FLAG_NUMBER, OPTION(turntable.elevation),
     -MAX_TURNTABLE_ELEVATION, MAX_TURNTABLE_ELEVATION},
    {"yaw", "DEGREES", "the turntable's initial angle (30 for --model, otherwise 0)", FLAG_NUMBER,
     OPTION(turntable.yaw), -MAX_TURNTABLE_YAW, MAX_TURNTABLE_YAW},
    {"fov", "DEGREES", "the vertical field of view of the turntable or of --eye (35)", FLAG_NUMBER,
     OPTION(turntable.fov), MIN_TURNTABLE_FOV, MAX_TURNTABLE_FOV},
    {"zoom", "FACTOR", "the turntable's magnification (1)", FLAG_NUMBER, OPTION(turntable.zoom), MIN_TURNTABLE_ZOOM,
     MAX_TURNTABLE_ZOOM},
    {"direction", "ccw|cw", "the subject's direction of rotation, seen from above (ccw)", FLAG_CHOICE,
     OPTION(turntable.direction), CHOICES("ccw", "cw")},
    {},
};

const struct flag rf_shot_shader_flags[] = {
    {"shader", "FILE", "a full-screen shader: Shadertoy's GLSL or JSON, or plain GLSL", FLAG_FILE, OPTION(shader)},
    {"channel0", "FILE", "an image for iChannel0 or u_tex0; with {} in the path, a cube map", FLAG_FILE,
     OPTION(channels[0])},
    {"channel1", "FILE", "likewise for iChannel1", FLAG_FILE, OPTION(channels[1])},
    {"channel2", "FILE", "likewise for iChannel2", FLAG_FILE, OPTION(channels[2])},
    {"channel3", "FILE", "likewise for iChannel3", FLAG_FILE, OPTION(channels[3])},
    {"mouse", "X,Y", "iMouse, pressed at this pixel from the bottom left", FLAG_STRING, TEXT(mouse)},
    {},
};

const struct flag rf_shot_check_flags[] = {
    {"plain", nullptr, "disables the fast paths: the reference for the default image", FLAG_SWITCH,
     OPTION(disable_optimizer)},
    {"no-culling", nullptr, "disables culling, which must not change any pixel", FLAG_SWITCH, OPTION(disable_culling)},
    {"time-limit", "SECONDS", "the timeout for one script call and for one render (10 and 60)", FLAG_NUMBER,
     OPTION(timeout_seconds), MIN_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS},
    {},
};

static const struct flag_group shot_flag_groups[] = {SHOT_FLAG_GROUPS(nullptr), {}};

bool rf_shot_flags_contain(const char *name) {
    return rf_flags_contain(shot_flag_groups, name);
}

struct shot_arguments rf_shot_arguments_get_defaults(void) {
    struct shot_arguments arguments = {.options = rf_shot_options_get_defaults(), .command_flags = shot_flag_groups};
    arguments.options.script_host = rf_tool_script_host;
    return arguments;
}

void rf_shot_arguments_finish(struct shot_arguments *arguments) {
    rf_shot_options_finish(&arguments->options);
}

static bool parse_point(const char *flag_name, const char *text, vec3s *point, struct rf_error *error) {
    char *copy = rf_string_duplicate(text), *remainder = copy;
    int count = 0;
    while (count < 3 && remainder) {
        double coordinate = 0;
        if (!rf_string_parse_number(rf_string_trim(strsep(&remainder, ",")), &coordinate) ||
            fabs(coordinate) > MAX_CAMERA_COORDINATE)
            break;
        point->raw[count++] = (float)coordinate;
    }
    bool is_valid = count == 3 && !remainder;
    free(copy);
    if (!is_valid)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "--%s %s: expected X,Y,Z, such as 0,1.5,-4", flag_name, text);
    return true;
}

static bool parse_background(const char *text, struct background *background, struct rf_error *error) {
    static const char *const names[] = {"transparent", "environment", "white", "black", nullptr};
    static const struct background named_backgrounds[] = {{.kind = BACKGROUND_TRANSPARENT},
                                                          {.kind = BACKGROUND_ENVIRONMENT},
                                                          {.kind = BACKGROUND_COLOR, .srgb = {1, 1, 1}},
                                                          {.kind = BACKGROUND_COLOR}};
    int index = rf_string_find_choice(text, names);
    if (index >= 0) {
        *background = named_backgrounds[index];
        return true;
    }
    char hex[16];
    snprintf(hex, sizeof hex, "%s%s", *text == '#' ? "" : "#", text);
    background->kind = BACKGROUND_COLOR;
    if (!rf_srgb_parse_hex(hex, background->srgb))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "--background %s: expected #rrggbb, white, black, transparent or environment", text);
    return true;
}

static bool convert_text_arguments(struct shot_arguments *arguments, struct rf_error *error) {
    struct shot_options *options = &arguments->options;
    options->has_eye = arguments->eye != nullptr;
    options->has_target = arguments->target != nullptr;
    options->has_mouse = arguments->mouse != nullptr;
    if (arguments->eye && !parse_point("eye", arguments->eye, &options->eye, error))
        return false;
    if (arguments->target && !parse_point("target", arguments->target, &options->target, error))
        return false;
    if (arguments->mouse && !rf_string_parse_integers(arguments->mouse, ',', 2, options->mouse_pixels))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "--mouse %s: expected X,Y in pixels", arguments->mouse);
    return arguments->background ? parse_background(arguments->background, &options->background, error) : true;
}

static void add_model_settings(struct shot_arguments *arguments) {
    const struct {
        const char *name, *value;
    } parameters[] = {{"up", arguments->up_axis},      {"clip", arguments->clip},     {"env", arguments->environment},
                      {"variant", arguments->variant}, {"lights", arguments->lights}, {"look", arguments->look}};
    for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
        if (parameters[i].value)
            rf_settings_set_value(&arguments->options.settings, parameters[i].name, parameters[i].value, true);
}

static bool parse_negated_boolean(const char *text, void *is_off, struct rf_error *error) {
    int value = rf_parameter_parse_boolean(text);
    if (value < 0)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected on or off");
    *(bool *)is_off = !value;
    return true;
}

// Without --model these are scene parameters, which the scene must declare.
static bool convert_studio_arguments(struct shot_arguments *arguments, struct rf_error *error) {
    const struct flag flags[] = {
        {"fit", .kind = FLAG_CHOICE, OPTION(fit), CHOICES("turntable", "view")},
        {"padding", .kind = FLAG_NUMBER, OPTION(turntable.padding), 0, MAX_TURNTABLE_PADDING},
        {"ground-shadow", .kind = FLAG_CUSTOM, OPTION(hides_ground_shadow), .parse = parse_negated_boolean}};
    const char *const values[] = {arguments->fit, arguments->padding, arguments->ground_shadow};
    for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
        if (values[i] && !arguments->options.model)
            rf_settings_set_value(&arguments->options.settings, flags[i].name, values[i], true);
        else if (values[i] && !rf_flag_set_value(&flags[i], arguments, values[i], error))
            return false;
    }
    return true;
}

static bool check_parameter_flags(const struct shot_arguments *arguments, const struct shot *shot,
                                  struct rf_error *error) {
    LIST_FOR_EACH (setting, arguments->options.settings) {
        struct suggestion hint = {.unknown_name = setting->name};
        if (rf_shot_find_parameter(shot, &hint))
            continue;
        if (rf_flags_find(rf_shot_model_flags, setting->name))
            return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--%s applies to a model: add --model FILE",
                        setting->name);
        rf_flags_add_suggestions(arguments->command_flags, &hint);
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "unknown flag --%s, which is not a parameter of the scene either; %s",
                    setting->name, rf_suggestion_format_message(&hint));
    }
    return true;
}

bool rf_shot_arguments_load_shot(struct shot_arguments *arguments, struct shot *shot, struct watchdog *watchdog,
                                 struct rf_error *error) {
    *shot = (struct shot){};
    if (arguments->passes.count > 1 && !arguments->allows_several_passes)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--pass names %zu passes, but a suite's case takes one; repeat it for each pass",
                    arguments->passes.count);
    if (!convert_text_arguments(arguments, error) || !convert_studio_arguments(arguments, error))
        return false;
    add_model_settings(arguments);
    if (!rf_shot_load_scene(shot, &arguments->options, watchdog, error) ||
        !check_parameter_flags(arguments, shot, error))
        return false;
    if (!rf_shot_apply_options(shot, watchdog, error))
        return false;
    return rf_shot_adopt_camera_size(shot, &arguments->options, error);
}
