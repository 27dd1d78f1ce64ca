// Typed options that describe a shot. The tools fill them from flags (options/shot_arguments.h), and the public API
// from struct rf_render_options. Both check the ranges below, so the shot code trusts the values.
// Times are in seconds, angles in degrees, positions in meters. Strings are borrowed; the two lists are owned.
#pragma once

#include "base/settings.h"
#include "scene/camera_path.h"
#include "scene/up_axis.h"
#include "script/host.h"
#include "view/options.h"

#define DEFAULT_SCENE "portal"
constexpr double DEFAULT_TURNTABLE_FOV = 35;
constexpr double DEFAULT_TURNTABLE_SECONDS = 6;
constexpr double DEFAULT_TURNTABLE_PADDING = 0.06;
constexpr double DEFAULT_FRAME_RATE = 60;
constexpr int SHADER_CHANNEL_OPTION_COUNT = 4;

// Inclusive limits. A value with no minimum here ranges from -maximum, or from 0 where it cannot be negative.
constexpr int MAX_FRAME_COUNT = 10'000'000;
constexpr double MIN_FRAME_RATE = 1e-3;
constexpr double MAX_FRAME_RATE = 1e5;
constexpr double MIN_DURATION_SECONDS = 1e-6;
constexpr double MAX_SHOT_SECONDS = 1e7;
constexpr double MAX_SHUTTER_SECONDS = 2;
constexpr double MAX_EXPOSURE_STOPS = 20;
constexpr double MIN_TIMEOUT_SECONDS = 0.01;
constexpr double MAX_TIMEOUT_SECONDS = 1e6;
constexpr double MAX_CAMERA_COORDINATE = 1e12;
constexpr double MAX_TURNTABLE_ELEVATION = 89.9;
constexpr double MAX_TURNTABLE_YAW = 36000;
constexpr double MIN_TURNTABLE_FOV = 1;
constexpr double MAX_TURNTABLE_FOV = 150;
constexpr double MIN_TURNTABLE_ZOOM = 0.01;
constexpr double MAX_TURNTABLE_ZOOM = 100;
constexpr double MAX_TURNTABLE_PADDING = 0.45;

// Whether portals, lenses and screens are rendered. EFFECTS_SPLIT renders off on the left and on on the right.
enum effects_mode : int { EFFECTS_ON, EFFECTS_OFF, EFFECTS_SPLIT };

// Whether a camera file's lens distortion is rendered.
enum distortion_mode : int { DISTORTION_ON, DISTORTION_OFF };

// What the turntable keeps in the frame: every angle and pose of the model, or only those that the shot renders.
enum fit_mode : int { FIT_TURNTABLE, FIT_VIEW };

enum background_kind : int { BACKGROUND_SKY, BACKGROUND_COLOR, BACKGROUND_TRANSPARENT, BACKGROUND_ENVIRONMENT };

// Replaces the sky of the camera's initial world.
struct background {
    enum background_kind kind;
    float srgb[3]; // for BACKGROUND_COLOR: sRGB-encoded, 0 to 1
};

// In pixels.
struct frame_size {
    int width, height;
};

// Frames per second, as a fraction.
struct frame_rate {
    double numerator, denominator;
};

// An unset number is NaN, or 0 where 0 is not a valid value.
struct shot_options {
    const char *scene, *model, *shader;                // a built-in scene name or a path; paths
    const char *channels[SHADER_CHANNEL_OPTION_COUNT]; // image paths for the shader's iChannel0 to iChannel3
    struct settings settings;                          // parameters of the scene or the shader
    struct string_list hidden_objects;

    const char *camera; // a path name, a model camera, "turntable", a Lua file or a camera file
    const char *world;  // the camera's initial world
    bool has_eye, has_target, has_mouse;
    vec3s eye, target;
    int mouse_pixels[2]; // from the bottom left
    struct turntable turntable;
    enum up_axis camera_up_axis;     // of a camera file
    enum distortion_mode distortion; // of a camera file
    enum projection_kind projection; // PROJECTION_AUTO keeps the path's
    double view_height;              // of an orthographic view
    enum fit_mode fit;               // of `model`
    bool hides_ground_shadow;        // of `model`

    struct frame_size size;
    bool has_size;         // otherwise a camera file's size replaces the default: see rf_shot_adopt_camera_size
    int sample_count_log4; // 0 to 3, for 1 to 64 samples per pixel
    struct background background;
    double exposure;             // in stops
    const char *tone_mapping;    // one of TONE_MAPPING_NAMES, or nullptr for the scene's
    double environment_rotation; // added to each world's
    enum effects_mode effects;
    enum aov pass;      // the initial value; see rf_shot_set_output
    bool linear_output; // likewise
    int seed;

    struct frame_rate frame_rate;
    double start_seconds, duration_seconds, shutter_seconds;
    int frame_count;
    bool is_still; // the shot has one frame, regardless of the duration

    bool disable_culling, disable_optimizer, allows_missing_textures;
    bool describe_only; // the image shader is not run, so its uniforms need no values
    double timeout_seconds;
    int input_log_fd;                            // see struct scene
    struct environment_cache *environment_cache; // see struct scene_request
    struct script_host script_host;
    // Called after each step that an image shader's buffers take toward a late frame. May be nullptr.
    void (*on_buffer_progress)(size_t completed_count, size_t total_count);
};

struct shot_options rf_shot_options_get_defaults(void);
void rf_shot_options_finish(struct shot_options *options);
// Returns options->start_seconds, or 0 if it is unset.
double rf_shot_options_get_start(const struct shot_options *options);
// Returns true if the model is framed for a single view and pose.
bool rf_shot_options_fits_one_view(const struct shot_options *options);
// Returns options->camera if it names a Lua file, and otherwise nullptr.
const char *rf_shot_options_get_camera_file(const struct shot_options *options);
