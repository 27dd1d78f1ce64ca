// GL textures to draw into, and their framebuffers. The caller deletes the objects. Rows run from bottom to top.
#pragma once

#include <GLES3/gl31.h>

#include "base/error.h"
#include "command/command_list.h"

// A GL texture, as code outside gpu/ holds it. 0 means none.
typedef GLuint texture_handle;

// The arguments of glTexImage2D for a pixel_format.
struct gl_format {
    GLenum internal_format, format, type;
    size_t pixel_size; // in bytes
};

struct gl_format rf_target_get_gl_format(enum pixel_format format);
// Returns a texture with undefined contents, which stays bound to the active unit.
[[nodiscard]] GLuint rf_target_create_texture(GLenum internal_format, int width, int height, int sample_count,
                                              bool mipmapped);
// Returns a 32-bit depth array texture for bilinear GEQUAL comparisons, which stays bound to the active unit.
[[nodiscard]] GLuint rf_target_create_depth_array(int width, int height, int layer_count);
// Returns a framebuffer, which stays bound, or 0 on error. The textures have equal sizes and sample counts, and either
// may be 0.
[[nodiscard]] GLuint rf_target_create_framebuffer(GLuint color, GLuint depth, int sample_count, struct rf_error *error);
// Reads `rect` of the bound framebuffer. `format` is PIXEL_RGBA8 for an 8-bit attachment, and otherwise PIXEL_RGBA32F
// or the attachment's own format.
void rf_target_read_pixels(struct command_rect rect, enum pixel_format format, void *pixels);

static inline GLenum rf_target_get_texture_type(int sample_count) {
    return sample_count > 1 ? GL_TEXTURE_2D_MULTISAMPLE : GL_TEXTURE_2D;
}
