// Runs an image shader on the current context. The runner owns the shader's programs, and its buffers, which persist
// from frame to frame. Times are in seconds.
#pragma once

#include "gpu/fullscreen.h"
#include "render/image_program.h"
#include "view/options.h"

// The limit for all the buffers of one shader.
constexpr size_t MAX_BUFFER_MEMORY_BYTES = (size_t)2 << 30;

// A zeroed struct is ready once its first four fields are set.
struct image_runner {
    const struct image_shader *shader;
    struct texture_cache *textures;
    bool has_loop_limit, is_asynchronous; // see device_profile
    struct fullscreen_state fullscreen;
    program_handle programs[MAX_IMAGE_PASSES];
    // The first target holds the latest step. Only a pass that reads itself has the second.
    struct fullscreen_target buffers[MAX_IMAGE_PASSES][2];
    struct fullscreen_target output;
    long step_count; // the number of steps that the buffers hold
};

// Returns the size of the buffers in bytes, for frames of `width` × `height`.
size_t rf_image_runner_compute_memory_size(const struct image_shader *shader, int width, int height);
// Returns the number of steps that the buffers need before the frame at `time`.
long rf_image_runner_count_pending_steps(const struct image_runner *runner, double time);
// Runs the next of those steps.
[[nodiscard]] bool rf_image_runner_run_step(struct image_runner *runner, const struct frame_options *options,
                                            double time, struct rf_error *error);
// Draws the image pass, and leaves its framebuffer bound for readback. `scene_texture` is 0 if no channel reads the
// scene.
[[nodiscard]] bool rf_image_runner_draw_frame(struct image_runner *runner, const struct frame_options *options,
                                              double time, texture_handle scene_texture, struct rf_error *error);
void rf_image_runner_finish(struct image_runner *runner);
