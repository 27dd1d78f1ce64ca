#include "gpu/fullscreen.h"

#include <GLES2/gl2ext.h>

#include "gpu/loop_check.h"
#include "gpu/texture_cache.h"

bool rf_fullscreen_init_loop_check(struct fullscreen_state *state, struct program_desc program,
                                   struct rf_error *error) {
    state->loop_check_program = rf_program_create(program, error);
    if (!state->loop_check_program)
        return false;
    state->depth_texture = rf_target_create_texture(GL_DEPTH_COMPONENT16, state->width, state->height, 1, false);
    glGenQueries(1, &state->occlusion_query);
    return true;
}

void rf_fullscreen_finish(struct fullscreen_state *state) {
    rf_program_destroy(state->loop_check_program);
    glDeleteQueries(1, &state->occlusion_query);
    glDeleteTextures(1, &state->depth_texture);
}

bool rf_fullscreen_init_target(const struct fullscreen_state *state, struct fullscreen_target *target,
                               enum pixel_format format, bool mipmapped, struct rf_error *error) {
    target->texture = rf_target_create_texture(rf_target_get_gl_format(format).internal_format, state->width,
                                               state->height, 1, mipmapped);
    target->framebuffer = rf_target_create_framebuffer(target->texture, state->depth_texture, 1, error);
    return target->framebuffer != 0;
}

void rf_fullscreen_finish_target(struct fullscreen_target *target) {
    glDeleteFramebuffers(1, &target->framebuffer);
    glDeleteTextures(1, &target->texture);
}

void rf_fullscreen_bind_target(const struct fullscreen_state *state, struct fullscreen_target target) {
    static const GLenum capabilities[] = {GL_BLEND, GL_CULL_FACE, GL_DEPTH_CLAMP_EXT, GL_DEPTH_TEST, GL_SCISSOR_TEST};
    for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++)
        glDisable(capabilities[i]);
    for (GLenum i = 0; i < MAX_CLIP_DISTANCES; i++)
        glDisable(GL_CLIP_DISTANCE0_EXT + i);
    for (GLuint i = 0; i < MAX_VERTEX_ATTRIBUTES; i++)
        glDisableVertexAttribArray(i);
    glColorMask(true, true, true, true);
    glDepthMask(true);
    glViewport(0, 0, state->width, state->height);
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
}

void rf_fullscreen_clear_target(void) {
    glClearBufferfv(GL_COLOR, 0, (float[4]){});
}

void rf_fullscreen_generate_mipmaps(struct fullscreen_target target) {
    glBindTexture(GL_TEXTURE_2D, target.texture);
    glGenerateMipmap(GL_TEXTURE_2D);
}

void rf_fullscreen_bind_texture(int unit, texture_handle texture, const struct sampler_desc *sampler) {
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    if (sampler)
        rf_sampler_apply_parameters(GL_TEXTURE_2D, *sampler);
}

static void submit_triangle(GLuint program) {
    static const float corners[] = {-1, -1, 3, -1, -1, 3};
    GLuint attribute = (GLuint)glGetAttribLocation(program, "rf_corner");
    glEnableVertexAttribArray(attribute);
    glVertexAttribPointer(attribute, 2, GL_FLOAT, GL_FALSE, 0, corners);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

// Returns true if any pixel of the bound target has a depth of 0.
static bool has_truncated_loop(const struct fullscreen_state *state) {
    GLuint has_samples = 0;
    glUseProgram(state->loop_check_program);
    glColorMask(false, false, false, false);
    glDepthMask(false);
    glDepthFunc(GL_GREATER);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, state->occlusion_query);
    submit_triangle(state->loop_check_program);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glGetQueryObjectuiv(state->occlusion_query, GL_QUERY_RESULT, &has_samples);
    return has_samples;
}

bool rf_fullscreen_draw_triangle(const struct fullscreen_state *state, program_handle program,
                                 const char *loop_file_name, struct rf_error *error) {
    if (loop_file_name) {
        glClearBufferfv(GL_DEPTH, 0, &(float){1});
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_ALWAYS);
    }
    submit_triangle(program);
    if (loop_file_name && has_truncated_loop(state))
        return rf_loop_check_set_error(loop_file_name, error);
    return true;
}
