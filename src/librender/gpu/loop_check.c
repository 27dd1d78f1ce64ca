#include "gpu/loop_check.h"

#include "gpu/context.h"

// The binding of RF_LoopCheck in common.glsl.
static constexpr GLuint SSBO_BINDING = 1;

void rf_loop_check_bind_buffer(struct loop_check *check, const struct program *program) {
    if (!program->loop_file_name)
        return;
    bool is_new = !check->buffer;
    if (is_new)
        glGenBuffers(1, &check->buffer);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, SSBO_BINDING, check->buffer);
    if (is_new)
        glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof(GLuint), &(GLuint){}, GL_DYNAMIC_READ);
    glUniform1i(glGetUniformLocation(program->id, "rf_two"), 2);
    glUniform1ui(glGetUniformLocation(program->id, "rf_program_id"), program->id);
}

bool rf_loop_check_verify_programs(const struct loop_check *check, const struct program_cache *cache,
                                   struct rf_error *error) {
    if (!check->buffer)
        return true;
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, check->buffer);
    GLuint *mapped = glMapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, sizeof *mapped, GL_MAP_READ_BIT | GL_MAP_WRITE_BIT);
    if (!mapped)
        return rf_gpu_check_errors("drawing", error);
    GLuint truncated_id = *mapped;
    *mapped = 0;
    glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
    LIST_FOR_EACH (program, cache->programs)
        if (truncated_id && program->id == truncated_id)
            return rf_loop_check_set_error(program->loop_file_name, error);
    return true;
}

void rf_loop_check_finish(struct loop_check *check) {
    glDeleteBuffers(1, &check->buffer);
}

bool rf_loop_check_set_error(const char *file_name, struct rf_error *error) {
    return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                "%s: loops exceed llvmpipe's limit of 65,535 iterations for one pixel or vertex; "
                "reduce the iteration counts, or use --device gpu",
                file_name);
}
