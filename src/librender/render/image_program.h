// The program of one pass of an image shader, and its uniforms.
#pragma once

#include "gpu/program.h"
#include "gpu/texture_cache.h"
#include "scene/image_shader.h"

constexpr char IMPLICIT_CONVERSIONS_EXTENSION[] = "GL_EXT_shader_implicit_conversions";

struct image_program_options {
    bool detects_nan, checks_loop_limit, has_jitter;
    bool uses_desktop_rules; // GLSL ES 3.10 with desktop GLSL's implicit conversions
};

// The values of the built-in uniforms for one draw. Sizes and positions are in pixels, from the bottom left.
struct image_pass_inputs {
    int width, height; // of the pass's target
    double time_seconds;
    int frame_index;
    vec2s mouse, jitter;
};

// The caller frees the result. A null `pass` selects the loop check's program, which writes nothing.
[[nodiscard]] char *rf_image_program_generate_source(const struct image_pass *pass,
                                                     struct image_program_options options, enum shader_stage stage);
// Returns the argument of rf_program_create, which frees its sources.
[[nodiscard]] struct program_desc rf_image_program_describe(const struct image_pass *pass,
                                                            struct image_program_options options);
// Sets the uniforms of `program`, which must be current. Channel N uses texture unit N; the caller binds buffers and
// the scene's image there.
void rf_image_program_set_uniforms(program_handle program, const struct image_pass *pass,
                                   const struct image_pass_inputs *inputs, struct texture_cache *textures);
