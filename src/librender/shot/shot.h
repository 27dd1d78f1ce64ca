// A shot: a loaded scene, its camera path and the times of its frames. It makes no GL call; shot/frame.h renders it.
// Times are in seconds. The shot owns the scene and borrows the options.
#pragma once

#include "base/watchdog.h"
#include "render/renderer.h"
#include "scene/camera_recording.h"
#include "shot/options.h"

struct shot {
    const struct shot_options *options;
    struct scene *scene;
    struct camera_path *camera_path; // owned by `scene`
    struct simulation *simulation;
    struct snapshot snapshot;
    struct render_settings settings; // except the fields that depend on the device
    struct frame_rate frame_rate;
    double start_seconds;
    const struct camera_recording *timing_trace; // the trace whose frame times the shot has, or nullptr
    size_t frame_count;
};

// Calls rf_shot_load_scene and rf_shot_apply_options. `options` must outlive `shot`, and `shot` must not move.
// Call rf_shot_finish after a failure too. Every function accepts nullptr for `watchdog`.
[[nodiscard]] bool rf_shot_init(struct shot *shot, const struct shot_options *options, struct watchdog *watchdog,
                                struct rf_error *error);
// Initializes `shot`, and loads the scene, model and image shader. Fails on a setting that names no parameter, unless
// the setting has `from_unknown_flag`: the caller reports those.
[[nodiscard]] bool rf_shot_load_scene(struct shot *shot, const struct shot_options *options, struct watchdog *watchdog,
                                      struct rf_error *error);
// Applies the hidden objects, camera, duration, exposure and background to the loaded scene.
[[nodiscard]] bool rf_shot_apply_options(struct shot *shot, struct watchdog *watchdog, struct rf_error *error);
// Unless options->has_size, resizes the frames to the images of the camera file, if it has a size. `options` must be
// those of the shot, and no frame may have been rendered.
[[nodiscard]] bool rf_shot_adopt_camera_size(struct shot *shot, struct shot_options *options, struct rf_error *error);
void rf_shot_finish(struct shot *shot);

// Returns true if the scene or the shader declares the parameter hint->unknown_name. Otherwise adds all parameter
// names to `hint`.
bool rf_shot_find_parameter(const struct shot *shot, struct suggestion *hint);
// Selects the pass and the encoding (see struct frame_options) of the following frames.
[[nodiscard]] bool rf_shot_set_output(struct shot *shot, enum aov pass, bool linear_output, struct rf_error *error);

// Returns true if the camera of some frame may have lens distortion.
bool rf_shot_has_distortion(const struct shot *shot);
// Returns options->duration_seconds if it is set, and otherwise the duration of the camera path.
double rf_shot_get_duration(const struct shot *shot);
double rf_shot_frames_to_seconds(const struct shot *shot, size_t frame_count);
// Rounds to microseconds, so that equal times at different frame rates give equal pixels.
double rf_shot_round_time(double time);
// Returns the rounded scene time of a frame.
double rf_shot_get_time(const struct shot *shot, size_t frame_index);
// Fills shot->snapshot, and leaves the scene's nodes in their pose at `time`.
[[nodiscard]] bool rf_shot_evaluate_pose(struct shot *shot, double time, struct watchdog *watchdog,
                                         struct rf_error *error);
// Computes the interval over which motion blur averages the frame at `time`. It ends at any cut of the camera.
[[nodiscard]] bool rf_shot_compute_shutter(struct shot *shot, double time, struct watchdog *watchdog,
                                           struct shutter_interval *shutter, struct rf_error *error);
// Returns the number of renders that a frame with motion blur averages.
int rf_shot_get_subframe_count(const struct shot *shot);
double rf_shot_get_subframe_time(const struct shot *shot, double time, struct shutter_interval shutter, int index);
// Returns the memory size of the image shader's buffers, or 0 without a shader.
size_t rf_shot_get_buffer_bytes(const struct shot *shot);
// Returns the time limit for rendering one sample of a frame.
double rf_shot_get_timeout(const struct shot *shot);
