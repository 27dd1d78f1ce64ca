// A buffer texture of RGBA32F texels, which llvmpipe reads twice as fast as a 2D texture.
#pragma once

#include <GLES3/gl31.h>
#include <stddef.h>

// A zeroed struct is ready for use. It owns its GL objects.
struct texel_buffer {
    GLuint buffer, texture;
    size_t capacity; // in bytes
};

// Binds the texture to `unit`, and the buffer to GL_TEXTURE_BUFFER. Growing to `size` bytes loses the contents.
void rf_texel_buffer_bind(struct texel_buffer *texels, int unit, size_t size);
void rf_texel_buffer_finish(struct texel_buffer *texels);
