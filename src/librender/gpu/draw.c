#include "gpu/draw.h"

#include <GLES3/gl31.h>

#include <GLES2/gl2ext.h>

static const struct {
    GLenum mode;
    GLsizei vertex_count;
} primitives[] = {[PRIMITIVE_TYPE_TRIANGLES] = {GL_TRIANGLES, 3},
                  [PRIMITIVE_TYPE_LINES] = {GL_LINES, 2},
                  [PRIMITIVE_TYPE_POINTS] = {GL_POINTS, 1}};

static void set_capability(GLenum capability, bool is_enabled) {
    (is_enabled ? glEnable : glDisable)(capability);
}

static void set_output_state(struct output_state output) {
    static const GLenum depth_functions[] = {[DEPTH_TEST_OFF] = GL_ALWAYS,
                                             [DEPTH_TEST_ALWAYS] = GL_ALWAYS,
                                             [DEPTH_TEST_GT] = GL_GREATER,
                                             [DEPTH_TEST_GE] = GL_GEQUAL,
                                             [DEPTH_TEST_LT] = GL_LESS};
    set_capability(GL_DEPTH_TEST, output.depth_test != DEPTH_TEST_OFF);
    glDepthFunc(depth_functions[output.depth_test]);
    glDepthMask(output.writes_depth);
    glColorMask(output.writes_rgb, output.writes_rgb, output.writes_rgb, output.writes_alpha);
    set_capability(GL_BLEND, output.blend != BLEND_OPERATOR_NONE);
    GLenum source_factor = output.blend == BLEND_OPERATOR_DST_OUT ? GL_ZERO : GL_ONE;
    if (output.blend_keeps_alpha)
        glBlendFuncSeparate(source_factor, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    else
        glBlendFunc(source_factor, GL_ONE_MINUS_SRC_ALPHA);
}

static void set_raster_state(const struct raster_state *raster) {
    glViewport(raster->viewport.x, raster->viewport.y, raster->viewport.width, raster->viewport.height);
    set_capability(GL_CULL_FACE, raster->culls_back_faces);
    glFrontFace(raster->is_front_clockwise ? GL_CW : GL_CCW);
    set_capability(GL_DEPTH_CLAMP_EXT, raster->depth_clamp);
    for (GLenum i = 0; i < MAX_CLIP_DISTANCES; i++)
        set_capability(GL_CLIP_DISTANCE0_EXT + i, raster->uses_clip_distances);
}

void rf_draw_set_fixed_function_state(const struct command_state *state) {
    set_output_state(state->output);
    set_raster_state(&state->raster);
    if (state->geometry.primitive_type == PRIMITIVE_TYPE_LINES)
        glLineWidth(state->raster.line_width);
}

static void set_scissor(struct command_rect rect) {
    glScissor(rect.x, rect.y, rect.width, rect.height);
}

void rf_draw_submit(const struct command_state *state, const struct command_draw *draw, unsigned index_buffer) {
    const struct geometry_desc *geometry = &state->geometry;
    if (draw->scissor.width <= 0 || draw->scissor.height <= 0)
        return;
    set_scissor(draw->scissor);
    GLenum mode = primitives[geometry->primitive_type].mode;
    GLsizei index_count = (GLsizei)(draw->indices ? draw->index_count : geometry->index_count);
    const uint32_t *indices = draw->indices;
    if (!indices && !index_buffer)
        indices = geometry->indices;
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices ? 0 : index_buffer);
    if (state->instances.count)
        glDrawElementsInstanced(mode, index_count, GL_UNSIGNED_INT, indices, (GLsizei)state->instances.count);
    else
        glDrawRangeElements(mode, 0, geometry->vertex_count - 1, index_count, GL_UNSIGNED_INT, indices);
}

void rf_draw_precompile(const struct command_state *state) {
    enum primitive_type type = state->geometry.primitive_type;
    set_scissor((struct command_rect){});
    glDrawArrays(primitives[type].mode, 0, primitives[type].vertex_count);
}

void rf_draw_clear_color(struct command_rect rect, const float color[4]) {
    set_scissor(rect);
    glColorMask(true, true, true, true);
    glClearBufferfv(GL_COLOR, 0, color);
}

void rf_draw_clear_depth(struct command_rect rect, float depth) {
    set_scissor(rect);
    glDepthMask(true);
    glClearBufferfv(GL_DEPTH, 0, &depth);
}
