#include "shot/shot.h"

#include <string.h>

#include "glsl/image_shader.h"
#include "image/image.h"
#include "render/image_runner.h"
#include "scene/camera_motion.h"
#include "scene/selection.h"
#include "script/scene_file.h"
#include "script/script.h"
#include "shot/shot_camera.h"
#include "shot/studio.h"

static constexpr char STUDIO_SCENE[] = "built-in:parts/studio.lua";
static constexpr char EMPTY_SCENE[] = "built-in:parts/empty.lua";
static constexpr float TRANSPARENT_SKY_GRAY = 0.8F; // sRGB-encoded
static constexpr double DEFAULT_RENDER_TIMEOUT_SECONDS = 60;

bool rf_shot_find_parameter(const struct shot *shot, struct suggestion *hint) {
    LIST_FOR_EACH (parameter, shot->scene->parameters) {
        if (strcmp(parameter->name, hint->unknown_name) == 0)
            return true;
        rf_suggestion_add_candidate(hint, parameter->name);
    }
    return false;
}

static bool check_setting_names(const struct shot *shot, struct rf_error *error) {
    LIST_FOR_EACH (setting, shot->options->settings) {
        struct suggestion hint = {.unknown_name = setting->name};
        if (!setting->from_unknown_flag && !rf_shot_find_parameter(shot, &hint))
            return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--set %s: the %s has no such parameter; %s", setting->name,
                        shot->options->shader ? "shader" : "scene", rf_suggestion_format_message(&hint));
    }
    return true;
}

size_t rf_shot_get_buffer_bytes(const struct shot *shot) {
    const struct render_settings *settings = &shot->settings;
    if (!settings->image_shader)
        return 0;
    return rf_image_runner_compute_memory_size(settings->image_shader, settings->frame.width, settings->frame.height);
}

static bool check_buffer_size(const struct shot *shot, struct rf_error *error) {
    const struct shot_options *options = shot->options;
    if (rf_shot_get_buffer_bytes(shot) > MAX_BUFFER_MEMORY_BYTES)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: buffers need %zu MB at %dx%d; the limit is %zu MB; lower --size", options->shader,
                    rf_shot_get_buffer_bytes(shot) >> 20, options->size.width, options->size.height,
                    MAX_BUFFER_MEMORY_BYTES >> 20);
    return true;
}

static bool load_image_shader(struct shot *shot, const struct settings *settings, struct watchdog *watchdog,
                              struct rf_error *error) {
    const struct shot_options *options = shot->options;
    struct image_shader_request request = {.path = options->shader,
                                           .settings = settings,
                                           .has_scene = options->scene || options->model,
                                           .describe_only = options->describe_only};
    memcpy(request.channel_paths, options->channels, sizeof request.channel_paths);
    rf_watchdog_arm(watchdog, rf_script_resolve_timeout(options->timeout_seconds), RF_ERROR_SHADER, "reading %s",
                    options->shader);
    struct image_shader *shader = rf_image_shader_load(shot->scene, request, error);
    rf_watchdog_disarm(watchdog);
    if (!shader)
        return false;
    shader->mouse_pixels = VEC2((float)options->mouse_pixels[0], (float)options->mouse_pixels[1]);
    shot->settings.image_shader = shader;
    return check_buffer_size(shot, error);
}

static const char *select_scene_source(const struct shot_options *options) {
    if (options->model)
        return STUDIO_SCENE;
    if (options->scene)
        return options->scene;
    return options->shader ? EMPTY_SCENE : DEFAULT_SCENE;
}

// Removes a leading "file:line: " that points into the built-in studio scene, which the user did not write.
static void remove_studio_location(struct rf_error *error) {
    size_t length = strlen(STUDIO_SCENE);
    const char *separator = strchr(error->message, ' ');
    if (separator && strncmp(error->message, STUDIO_SCENE, length) == 0 && error->message[length] == ':')
        rf_error_set(error, error->code, "%s", separator + 1);
}

static bool load_inputs(struct shot *shot, struct watchdog *watchdog, struct rf_error *error) {
    const struct shot_options *options = shot->options;
    [[gnu::cleanup(rf_settings_finish)]] struct settings settings = {};
    LIST_FOR_EACH (setting, options->settings)
        rf_settings_set_value(&settings, setting->name, setting->value, setting->from_unknown_flag);
    if (options->model) // a parameter of the studio scene
        rf_settings_set_value(&settings, "model", options->model, true);
    struct scene_request request = {.scene = select_scene_source(options),
                                    .path_file = rf_shot_options_get_camera_file(options),
                                    .settings = &settings,
                                    .seed = (uint64_t)options->seed,
                                    .timeout_seconds = options->timeout_seconds,
                                    .watchdog = watchdog,
                                    .host = options->script_host,
                                    .allows_missing_textures = options->allows_missing_textures,
                                    .environment_cache = options->environment_cache,
                                    .defers_model_fit = options->model != nullptr,
                                    .input_log_fd = options->input_log_fd};
    shot->scene = rf_scene_file_load(&request, error);
    if (!shot->scene) {
        remove_studio_location(error);
        return false;
    }
    return options->shader ? load_image_shader(shot, &settings, watchdog, error) : true;
}

bool rf_shot_set_output(struct shot *shot, enum aov pass, bool linear_output, struct rf_error *error) {
    if (shot->options->shader && !rf_aov_has_color(pass))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--shader has only the color and nan passes; remove --pass or select one of them");
    shot->settings.frame.aov = pass;
    shot->settings.frame.linear_output = linear_output;
    shot->settings.transparent = shot->options->background.kind == BACKGROUND_TRANSPARENT && pass == AOV_COLOR;
    return true;
}

bool rf_shot_load_scene(struct shot *shot, const struct shot_options *options, struct watchdog *watchdog,
                        struct rf_error *error) {
    *shot = (struct shot){.options = options,
                          .frame_rate = options->frame_rate,
                          .start_seconds = rf_shot_options_get_start(options),
                          .settings.frame = {.width = options->effects == EFFECTS_SPLIT ? (options->size.width + 1) / 2
                                                                                        : options->size.width,
                                             .height = options->size.height,
                                             .enable_effects = options->effects != EFFECTS_OFF,
                                             .disable_culling = options->disable_culling,
                                             .disable_optimizer = options->disable_optimizer}};
    if (options->frame_rate.numerator == 0)
        shot->frame_rate = (struct frame_rate){.numerator = DEFAULT_FRAME_RATE, .denominator = 1};
    if (options->model && options->scene)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--model and --scene exclude each other; add model { file = ... } to the scene instead");
    if (!rf_shot_set_output(shot, options->pass, options->linear_output, error))
        return false;
    if (!load_inputs(shot, watchdog, error))
        return false;
    return check_setting_names(shot, error);
}

static bool hide_objects(struct shot *shot, struct rf_error *error) {
    [[gnu::cleanup(rf_selection_finish)]] struct selection selection = {};
    LIST_FOR_EACH (name, shot->options->hidden_objects)
        if (!rf_selection_add_name(&selection, shot->scene, *name, error))
            return FAIL_WITH_CONTEXT(error, "--hide");
    rf_selection_hide_objects(&selection);
    return true;
}

static bool fit_model(struct shot *shot, struct watchdog *watchdog, struct rf_error *error) {
    const struct shot_options *options = shot->options;
    if (!options->model)
        return true;
    rf_watchdog_arm(watchdog, 2 * rf_shot_get_timeout(shot), RF_ERROR_FILE_CORRUPT, "preparing %s", options->model);
    bool is_placed =
        rf_studio_fit_model(options, shot->scene, rf_shot_round_time(rf_shot_options_get_start(options)), error);
    rf_watchdog_disarm(watchdog);
    return is_placed;
}

static bool select_camera(struct shot *shot, struct watchdog *watchdog, struct rf_error *error) {
    const struct shot_options *options = shot->options;
    struct shot_camera_request request = {
        .options = options,
        .scene = shot->scene,
        .aspect_ratio = (float)shot->settings.frame.width / (float)shot->settings.frame.height,
        .duration_seconds = rf_shot_frames_to_seconds(shot, (size_t)options->frame_count)};
    if (options->world) {
        request.world = rf_scene_find_world(shot->scene, options->world, error);
        if (!request.world)
            return FAIL_WITH_CONTEXT(error, "--world");
    }
    rf_watchdog_arm(watchdog, 2 * rf_shot_get_timeout(shot) + 1, RF_ERROR_SUBPROCESS, "positioning the camera");
    shot->camera_path = rf_shot_camera_select_path(&request, error);
    rf_watchdog_disarm(watchdog);
    return shot->camera_path != nullptr;
}

// A camera file supplies the default frame rate, and a trace the default start. Views without times are one per frame.
static void apply_recorded_timing(struct shot *shot) {
    constexpr double RATE_TOLERANCE = 1e-4; // relative
    struct camera_path *path = shot->camera_path;
    const struct camera_recording *recording = path->recording;
    if (!recording)
        return;
    double file_rate = recording->frames_per_second;
    if (shot->options->frame_rate.numerator == 0 && file_rate > 0)
        shot->frame_rate = (struct frame_rate){.numerator = file_rate, .denominator = 1};
    double rate = shot->frame_rate.numerator / shot->frame_rate.denominator;
    if (recording->has_view_indices && file_rate == 0) {
        path->view_rate = rate;
        path->duration = (float)((double)recording->cameras.count / rate);
    }
    if (!recording->frames.count)
        return;
    double first_time = recording->frames.items[0].time;
    shot->start_seconds = isnan(shot->options->start_seconds) ? first_time : shot->start_seconds;
    if (rf_shot_round_time(shot->start_seconds) == first_time && fabs(rate - file_rate) <= RATE_TOLERANCE * rate)
        shot->timing_trace = recording;
}

static bool compute_frame_count(struct shot *shot, struct rf_error *error) {
    constexpr double ROUNDING_TOLERANCE = 1e-7; // relative; a duration of exactly N frames must not give N + 1
    const struct shot_options *options = shot->options;
    double frame_count = ceil(rf_shot_get_duration(shot) * shot->frame_rate.numerator / shot->frame_rate.denominator *
                              (1 - ROUNDING_TOLERANCE));
    if (options->frame_count)
        frame_count = options->frame_count;
    else if (options->is_still)
        frame_count = 1;
    if (!(frame_count <= MAX_FRAME_COUNT))
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "the shot has %.0f frames; the limit is %d; lower --duration or --fps", frame_count,
                    MAX_FRAME_COUNT);
    shot->frame_count = (size_t)frame_count;
    return true;
}

static bool apply_background(struct shot *shot, struct rf_error *error) {
    const struct background *background = &shot->options->background;
    struct world *world = shot->scene->worlds.items[shot->camera_path->world->index];
    bool is_transparent = background->kind == BACKGROUND_TRANSPARENT;
    if (background->kind == BACKGROUND_SKY)
        return true;
    if (background->kind == BACKGROUND_ENVIRONMENT && !world->environment)
        return FAIL(error, RF_ERROR_MISSING_VALUE,
                    "--background environment: the world '%s' has no environment; add one or choose a color",
                    world->name);
    struct sky *sky = rf_scene_allocate(shot->scene, sizeof *sky, nullptr);
    if (background->kind == BACKGROUND_ENVIRONMENT) {
        *sky = (struct sky){.kind = SKY_PANORAMA, .stop_count = 1, .alpha = 1, .is_environment = true};
    } else {
        *sky = (struct sky){.kind = SKY_EXACT, .stop_count = 1, .alpha = is_transparent ? 0.0F : 1.0F};
        for (int channel = 0; channel < 3; channel++)
            sky->stops[0].raw[channel] = is_transparent ? TRANSPARENT_SKY_GRAY : background->srgb[channel];
    }
    world->sky_override = sky;
    return true;
}

static bool apply_tone_mapping(struct shot *shot, struct rf_error *error) {
    const char *name = shot->options->tone_mapping;
    if (!name)
        return true;
    int index = rf_string_find_choice(name, TONE_MAPPING_NAMES);
    if (index < 0)
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--tone-mapping %s: expected neutral, agx, aces or none", name);
    shot->scene->tone_mapping = (enum tone_mapping)index;
    return true;
}

static bool apply_environment_rotation(struct shot *shot, struct rf_error *error) {
    double degrees = shot->options->environment_rotation;
    if (isnan(degrees))
        return true;
    bool has_panorama = false;
    LIST_FOR_EACH (world, shot->scene->worlds) {
        (*world)->environment_rotation_offset = glm_rad((float)fmod(degrees, 360));
        has_panorama |= (*world)->environment || (*world)->sky.kind == SKY_PANORAMA;
    }
    if (!has_panorama)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--env-rotation %g: no world of the scene has an environment or a panorama sky; add one", degrees);
    return true;
}

static bool check_shader_options(const struct shot_options *options, struct rf_error *error) {
    if (options->shader)
        return true;
    for (int i = 0; i < SHADER_CHANNEL_OPTION_COUNT; i++)
        if (options->channels[i])
            return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                        "--channel%d applies to an image shader: add --shader FILE", i);
    if (options->has_mouse)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--mouse applies to an image shader: add --shader FILE");
    return true;
}

bool rf_shot_apply_options(struct shot *shot, struct watchdog *watchdog, struct rf_error *error) {
    if (!hide_objects(shot, error) || !fit_model(shot, watchdog, error))
        return false;
    if (!select_camera(shot, watchdog, error))
        return false;
    apply_recorded_timing(shot);
    if (!compute_frame_count(shot, error))
        return false;
    if (!isnan(shot->options->exposure))
        shot->scene->exposure_stops = (float)shot->options->exposure;
    shot->simulation = rf_simulation_create(shot->scene, shot->camera_path);
    if (!apply_background(shot, error) || !apply_tone_mapping(shot, error) || !apply_environment_rotation(shot, error))
        return false;
    return check_shader_options(shot->options, error);
}

bool rf_shot_adopt_camera_size(struct shot *shot, struct shot_options *options, struct rf_error *error) {
    const struct camera_recording *recording = shot->camera_path->recording;
    if (options->has_size || !recording || !recording->width)
        return true;
    options->size = (struct frame_size){.width = recording->width * (options->effects == EFFECTS_SPLIT ? 2 : 1),
                                        .height = recording->height};
    if (MAX(options->size.width, options->size.height) > MAX_IMAGE_DIMENSION)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "the images of the camera '%s' are %dx%d; the limit is %d pixels per side; set --size",
                    shot->camera_path->name, options->size.width, options->size.height, MAX_IMAGE_DIMENSION);
    shot->settings.frame.width = recording->width;
    shot->settings.frame.height = recording->height;
    return check_buffer_size(shot, error);
}

bool rf_shot_init(struct shot *shot, const struct shot_options *options, struct watchdog *watchdog,
                  struct rf_error *error) {
    if (!rf_shot_load_scene(shot, options, watchdog, error))
        return false;
    return rf_shot_apply_options(shot, watchdog, error);
}

void rf_shot_finish(struct shot *shot) {
    rf_snapshot_finish(&shot->snapshot);
    rf_simulation_destroy(shot->simulation);
    rf_scene_destroy(shot->scene);
    *shot = (struct shot){};
}

bool rf_shot_has_distortion(const struct shot *shot) {
    const struct camera_recording *recording = shot->camera_path->recording;
    return recording && recording->has_distortion && shot->options->distortion == DISTORTION_ON;
}

double rf_shot_get_duration(const struct shot *shot) {
    return shot->options->duration_seconds > 0 ? shot->options->duration_seconds : shot->camera_path->duration;
}

double rf_shot_frames_to_seconds(const struct shot *shot, size_t frame_count) {
    return (double)frame_count * shot->frame_rate.denominator / shot->frame_rate.numerator;
}

double rf_shot_round_time(double time) {
    return round(1e6 * time) / 1e6 + 0.0; // adding 0 turns -0 into +0
}

double rf_shot_get_time(const struct shot *shot, size_t frame_index) {
    if (shot->timing_trace && frame_index < shot->timing_trace->frames.count)
        return shot->timing_trace->frames.items[frame_index].time;
    return rf_shot_round_time(shot->start_seconds + rf_shot_frames_to_seconds(shot, frame_index));
}

double rf_shot_get_timeout(const struct shot *shot) {
    return shot->options->timeout_seconds > 0 ? shot->options->timeout_seconds : DEFAULT_RENDER_TIMEOUT_SECONDS;
}

// Scripts have their own timeout; this one catches a C function that never returns. It grows with `time`, because the
// simulation may have to advance from 0.
static void arm_evaluation_watchdog(const struct shot *shot, double time, struct watchdog *watchdog) {
    rf_watchdog_arm(watchdog, 2 * rf_shot_get_timeout(shot) + 1 + fmax(time, 0), RF_ERROR_SUBPROCESS,
                    "evaluating the scene at %g s", time);
}

bool rf_shot_evaluate_pose(struct shot *shot, double time, struct watchdog *watchdog, struct rf_error *error) {
    arm_evaluation_watchdog(shot, time, watchdog);
    if (!rf_snapshot_capture(&shot->snapshot, shot->scene, shot->simulation, shot->camera_path, time, error))
        return false;
    if (shot->options->distortion == DISTORTION_OFF)
        shot->snapshot.camera.distortion = (struct lens_distortion){};
    rf_studio_fade_ground_shadow(shot->options, shot->scene, &shot->snapshot, &shot->settings.frame);
    return true;
}

bool rf_shot_compute_shutter(struct shot *shot, double time, struct watchdog *watchdog,
                             struct shutter_interval *shutter, struct rf_error *error) {
    double shutter_seconds = shot->options->shutter_seconds;
    const struct camera_recording *recording = shot->camera_path->recording;
    const struct recorded_frame *frame = recording ? rf_camera_recording_find_frame(recording, time) : nullptr;
    if (frame && fabs(frame->shutter_seconds - shutter_seconds) < FRAME_TIME_TOLERANCE) {
        *shutter = frame->shutter;
        return true;
    }
    *shutter = (struct shutter_interval){.open = -shutter_seconds / 2, .close = shutter_seconds / 2};
    arm_evaluation_watchdog(shot, time, watchdog);
    struct camera_motion motion = {.scene = shot->scene, .path = shot->camera_path, .state_time = time + shutter->open};
    motion.state = rf_simulation_seek(shot->simulation, motion.state_time, error);
    if (!motion.state || !rf_camera_motion_clamp_to_cut(&motion, time, &shutter->open, error))
        return false;
    return rf_camera_motion_clamp_to_cut(&motion, time, &shutter->close, error);
}

int rf_shot_get_subframe_count(const struct shot *shot) {
    constexpr int MIN_SUBFRAME_COUNT = 16;
    return MAX(1 << 2 * shot->options->sample_count_log4, MIN_SUBFRAME_COUNT);
}

double rf_shot_get_subframe_time(const struct shot *shot, double time, struct shutter_interval shutter, int index) {
    return time + shutter.open + (shutter.close - shutter.open) * (index + 0.5) / rf_shot_get_subframe_count(shot);
}
