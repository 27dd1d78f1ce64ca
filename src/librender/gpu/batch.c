#include "gpu/batch.h"

#include <GLES3/gl32.h>

#include "gpu/context.h"
#include "gpu/draw.h"

static constexpr size_t TEXEL_SIZE = 4 * sizeof(float);

static const struct command_pass *get_deferred_pass(const struct executor *executor) {
    return &executor->list->passes.items[executor->next_pass_index - 1];
}

void *rf_executor_map_batch_texels(struct executor *executor, size_t texel_count, struct rf_error *error) {
    rf_texel_buffer_bind(&executor->texel_buffer, get_deferred_pass(executor)->texel_unit, texel_count * TEXEL_SIZE);
    // Each batch ends with a readback, so no draw still reads the buffer.
    void *texels = glMapBufferRange(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)(texel_count * TEXEL_SIZE),
                                    GL_MAP_WRITE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    if (!texels && rf_gpu_check_errors("listing fragments", error))
        rf_error_set(error, RF_ERROR_DRIVER, "the driver cannot map %zu texels; try --plain", texel_count);
    return texels;
}

// A new scissor makes llvmpipe look up and copy its whole fragment state, which takes longer than a small draw.
static void draw_line(const struct command_batch *batch, const struct batch_command *command) {
    glScissor(batch->rect.x, batch->rect.y, batch->rect.width, batch->rect.height);
    glLineWidth((float)command->scissor.height);
    glDrawElements(GL_LINES, 2, GL_UNSIGNED_INT, command->line_indices);
}

bool rf_executor_run_batch(struct executor *executor, const struct command_batch *batch, void *pixels,
                           struct rf_error *error) {
    const struct command_list *list = executor->list;
    glUnmapBuffer(GL_TEXTURE_BUFFER);
    if (batch->clears_color)
        rf_draw_clear_color(batch->rect, batch->clear_color);
    const struct command_state *bound_state = nullptr;
    for (const struct batch_command *command = batch->commands; command < batch->commands + batch->command_count;
         command++) {
        struct command_draw draw = list->draws.items[get_deferred_pass(executor)->draws.first + command->draw_index];
        const struct command_state *state = &list->states.items[draw.state_index];
        if (state != bound_state) {
            struct program *program = rf_executor_bind_state(executor, &executor->targets, state, error);
            if (!program)
                return false;
            glUniform1i(rf_program_find_uniform(program, list, batch->first_texel_uniform), command->first_texel);
        }
        bound_state = state;
        draw.scissor = command->scissor;
        if (command->is_line)
            draw_line(batch, command);
        else
            rf_draw_submit(state, &draw, executor->geometry.bound_index_buffer);
    }
    rf_target_read_pixels(batch->rect, PIXEL_RGBA32F, pixels);
    return true;
}

void rf_executor_write_pixels(struct executor *executor, struct command_rect rect, int row_length, const void *pixels) {
    const struct command_pass *pass = get_deferred_pass(executor);
    struct gl_format format = rf_target_get_gl_format(executor->list->targets.items[pass->deferred_target].format);
    glActiveTexture(GL_TEXTURE0 + (GLenum)pass->texel_unit);
    glBindTexture(GL_TEXTURE_2D, rf_target_pool_get_texture(&executor->targets, pass->deferred_target));
    glPixelStorei(GL_UNPACK_ROW_LENGTH, row_length);
    glTexSubImage2D(GL_TEXTURE_2D, 0, rect.x, rect.y, rect.width, rect.height, format.format, format.type, pixels);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void rf_executor_copy_pixels(struct executor *executor, struct command_rect rect, command_target_id source) {
    const struct target_pool *targets = &executor->targets;
    GLuint source_texture = rf_target_pool_get_texture(targets, source);
    if (source_texture)
        glCopyImageSubData(source_texture, GL_TEXTURE_2D, 0, rect.x, rect.y, 0,
                           rf_target_pool_get_texture(targets, get_deferred_pass(executor)->deferred_target),
                           GL_TEXTURE_2D, 0, rect.x, rect.y, 0, rect.width, rect.height, 1);
}
