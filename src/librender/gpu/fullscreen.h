// Full-screen draws into targets that persist from frame to frame, which image shaders need. The vertex attribute is
// rf_corner; see image.vert. These functions change GL state freely, as the executor allows between its calls.
#pragma once

#include "gpu/program.h"
#include "gpu/target.h"

// A zeroed struct has no storage.
struct fullscreen_target {
    texture_handle texture;
    GLuint framebuffer;
};

// What the targets of one size share. A zeroed struct is ready once the size is set. It owns its GL objects.
struct fullscreen_state {
    int width, height; // in pixels
    program_handle loop_check_program;
    GLuint occlusion_query, depth_texture;
};

// Enables the detection of truncated loops, in the targets that are created afterward. `program` is the source of a
// program that writes nothing, and is consumed as in rf_program_create.
[[nodiscard]] bool rf_fullscreen_init_loop_check(struct fullscreen_state *state, struct program_desc program,
                                                 struct rf_error *error);
void rf_fullscreen_finish(struct fullscreen_state *state);

// Creates a target with undefined contents. Finish it even on failure.
[[nodiscard]] bool rf_fullscreen_init_target(const struct fullscreen_state *state, struct fullscreen_target *target,
                                             enum pixel_format format, bool mipmapped, struct rf_error *error);
void rf_fullscreen_finish_target(struct fullscreen_target *target);
// Binds `target` for drawing and readback, and resets the pipeline state.
void rf_fullscreen_bind_target(const struct fullscreen_state *state, struct fullscreen_target target);
// Fills the bound target with transparent black.
void rf_fullscreen_clear_target(void);
// Changes the texture that is bound to the active unit.
void rf_fullscreen_generate_mipmaps(struct fullscreen_target target);

// Binds a 2D texture, or 0, to `unit`. A null `sampler` keeps the texture's parameters.
void rf_fullscreen_bind_texture(int unit, texture_handle texture, const struct sampler_desc *sampler);
// Draws with `program`, which must be current, into the bound target. If the program marks a truncated loop with a
// depth of 0, `loop_file_name` is the file to report with RF_ERROR_LIMIT_EXCEEDED; otherwise it is nullptr.
[[nodiscard]] bool rf_fullscreen_draw_triangle(const struct fullscreen_state *state, program_handle program,
                                               const char *loop_file_name, struct rf_error *error);
