// Renders one complete frame of a shot, with the supersampling, motion blur and split screen that its options request.
// Times are in seconds. Images have rows from the top down; image/image.h defines their color encoding.
#pragma once

#include "shot/distortion_pass.h"
#include "shot/shot.h"

// The renderer and scratch buffers for the frames of one shot. A zeroed accumulator is ready for use.
struct accumulator {
    struct renderer *renderer;
    enum aov pass; // of the last frame
    bool linear_output;
    struct image split_image; // one half of a split frame
    float *sample_sums;
    struct distortion_pass distortion_pass;
};

// Renders on the current context. `image` must be empty, or hold an earlier frame of this shot with the same output
// (see rf_shot_set_output). Integer samples have straight alpha.
[[nodiscard]] bool rf_frame_render(struct accumulator *accumulator, const struct gpu_context *context,
                                   struct shot *shot, double time, struct watchdog *watchdog, struct image *image,
                                   struct rf_error *error);
// Returns true if consecutive frames can overlap on the device: it is asynchronous, and a frame is a single render.
// Only then may the following two functions replace rf_frame_render, with up to MAX_PENDING_FRAMES frames pending.
bool rf_frame_can_overlap(struct accumulator *accumulator, const struct gpu_context *context, struct shot *shot);
// Starts to render the frame at `time`.
[[nodiscard]] bool rf_frame_submit(struct accumulator *accumulator, const struct gpu_context *context,
                                   struct shot *shot, double time, struct watchdog *watchdog, struct rf_error *error);
// Waits for the oldest pending frame, which was submitted with `time`, and stores it as rf_frame_render does.
[[nodiscard]] bool rf_frame_collect(struct accumulator *accumulator, struct shot *shot, double time,
                                    struct watchdog *watchdog, struct image *image, struct rf_error *error);
// Compiles those of the frame's programs that it can claim in shot->settings.compile_jobs, and renders nothing.
[[nodiscard]] bool rf_frame_compile_programs(const struct gpu_context *context, struct shot *shot, double time,
                                             struct rf_error *error);
// Prepares the accumulator for another shot, as rf_renderer_release_scene does. The context must be current.
void rf_accumulator_release_scene(struct accumulator *accumulator);
// Deletes GL objects, so the context must be current. Leaves the accumulator zeroed.
void rf_accumulator_finish(struct accumulator *accumulator);
// Returns the approximate number of bytes that a process needs to render frames of this size.
size_t rf_frame_estimate_memory(struct frame_size size);
