#include "gpu/texel_buffer.h"

#include <GLES3/gl32.h>

void rf_texel_buffer_bind(struct texel_buffer *texels, int unit, size_t size) {
    // No multiple of this is a power of two, for which llvmpipe would compile each program again.
    constexpr size_t growth_step = 3 << 18;
    if (!texels->buffer) {
        glGenBuffers(1, &texels->buffer);
        glGenTextures(1, &texels->texture);
    }
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_BUFFER, texels->texture);
    glBindBuffer(GL_TEXTURE_BUFFER, texels->buffer);
    if (size < texels->capacity)
        return;
    texels->capacity = (size / growth_step + 1) * growth_step;
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)texels->capacity, nullptr, GL_STREAM_DRAW);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32UI, texels->buffer);
}

void rf_texel_buffer_finish(struct texel_buffer *texels) {
    glDeleteTextures(1, &texels->texture);
    glDeleteBuffers(1, &texels->buffer);
}
