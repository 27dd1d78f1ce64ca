// The renderer: snapshot → view tree → passes → optimizer → command list → GL → image. A renderer serves one
// scene. Its GL context must be current in every call. Times are in seconds.
#pragma once

#include "base/claim_table.h"
#include "gpu/context.h"
#include "image/image.h"
#include "pass/pass.h"
#include "scene/image_shader.h"

struct render_settings {
    struct frame_options frame;
    const struct image_shader *image_shader; // or nullptr
    bool transparent;                        // the image gets an alpha channel
    struct claim_table *compile_jobs;        // shared by the processes that divide shader compilation; or nullptr
    bool compile_only; // compiles the programs that it claims from compile_jobs, and draws nothing
};

// The number of frames that may be submitted and not yet collected.
constexpr size_t MAX_PENDING_FRAMES = 3;

struct renderer;

[[nodiscard]] struct renderer *rf_renderer_create(const struct gpu_context *context);
void rf_renderer_destroy(struct renderer *renderer);
// Releases all that belongs to the scene, so that the renderer can serve another. Keeps the built-in programs, up to a
// limit.
void rf_renderer_release_scene(struct renderer *renderer);
enum rf_sample_type rf_renderer_get_sample_type(const struct frame_options *options);
// Returns the number of steps that an image shader's buffers need before the frame at `time`.
long rf_renderer_count_pending_steps(struct renderer *renderer, const struct render_settings *settings, double time);
// Runs the next of those steps.
[[nodiscard]] bool rf_renderer_run_step(struct renderer *renderer, const struct render_settings *settings, double time,
                                        struct rf_error *error);
// Draws one frame. `image` is either empty, and then allocated, or has the frame's size, channel count and sample type.
// Rows run from top to bottom, alpha is premultiplied, and depth is replicated to all channels.
[[nodiscard]] bool rf_renderer_draw_frame(struct renderer *renderer, const struct snapshot *snapshot,
                                          const struct render_settings *settings, struct image *image,
                                          struct rf_error *error);

// Returns true if the device draws while the CPU continues. Only then may the following functions be used, which split
// rf_renderer_draw_frame so that several frames overlap.
bool rf_renderer_is_asynchronous(const struct renderer *renderer);
// Starts to draw a frame. The snapshot may change afterward.
[[nodiscard]] bool rf_renderer_submit_frame(struct renderer *renderer, const struct snapshot *snapshot,
                                            const struct render_settings *settings, struct rf_error *error);
// Waits for the oldest pending frame, and stores it in `image`.
[[nodiscard]] bool rf_renderer_collect_frame(struct renderer *renderer, struct image *image, struct rf_error *error);
// Discards the pending frames.
void rf_renderer_cancel_frames(struct renderer *renderer);
