#include "gpu/target.h"

#include <math.h>

#include "gpu/context.h"

struct gl_format rf_target_get_gl_format(enum pixel_format format) {
    static const struct gl_format formats[] = {
        [PIXEL_RGBA8] = {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
        [PIXEL_SRGB8_ALPHA8] = {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 4},
        [PIXEL_RGB9_E5] = {GL_RGB9_E5, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, 4},
        [PIXEL_RGBA16F] = {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT, 8},
        [PIXEL_R32F] = {GL_R32F, GL_RED, GL_FLOAT, 4},
        [PIXEL_RGBA32F] = {GL_RGBA32F, GL_RGBA, GL_FLOAT, 16},
        [PIXEL_DEPTH32F] = {GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT, 4},
    };
    return formats[format];
}

static GLuint create_bound_texture(GLenum type) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(type, texture);
    return texture;
}

static void set_clamped_filters(GLenum type, GLint min_filter, GLint mag_filter) {
    glTexParameteri(type, GL_TEXTURE_MIN_FILTER, min_filter);
    glTexParameteri(type, GL_TEXTURE_MAG_FILTER, mag_filter);
    glTexParameteri(type, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(type, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

GLuint rf_target_create_texture(GLenum internal_format, int width, int height, int sample_count, bool mipmapped) {
    GLuint texture = create_bound_texture(rf_target_get_texture_type(sample_count));
    if (sample_count > 1) {
        glTexStorage2DMultisample(GL_TEXTURE_2D_MULTISAMPLE, sample_count, internal_format, width, height, GL_TRUE);
        return texture;
    }
    bool is_depth = internal_format == GL_DEPTH_COMPONENT32F || internal_format == GL_DEPTH_COMPONENT16;
    GLint filter = is_depth ? GL_NEAREST : GL_LINEAR;
    glTexStorage2D(GL_TEXTURE_2D, mipmapped ? 1 + ilogb(MAX(width, height)) : 1, internal_format, width, height);
    set_clamped_filters(GL_TEXTURE_2D, mipmapped ? GL_LINEAR_MIPMAP_LINEAR : filter, filter);
    return texture;
}

GLuint rf_target_create_depth_array(int width, int height, int layer_count) {
    GLuint texture = create_bound_texture(GL_TEXTURE_2D_ARRAY);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_DEPTH_COMPONENT32F, width, height, layer_count);
    set_clamped_filters(GL_TEXTURE_2D_ARRAY, GL_LINEAR, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_FUNC, GL_GEQUAL);
    return texture;
}

static bool check_framebuffer_status(struct rf_error *error) {
    GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER);
    if (!rf_gpu_check_errors("creating a render target", error))
        return false;
    if (status != GL_FRAMEBUFFER_COMPLETE)
        return FAIL(error, RF_ERROR_DRIVER,
                    "the driver cannot draw to a render target (framebuffer status 0x%04x); try another --device",
                    status);
    return true;
}

GLuint rf_target_create_framebuffer(GLuint color, GLuint depth, int sample_count, struct rf_error *error) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, rf_target_get_texture_type(sample_count), color, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, rf_target_get_texture_type(sample_count), depth, 0);
    if (check_framebuffer_status(error))
        return framebuffer;
    glDeleteFramebuffers(1, &framebuffer);
    return 0;
}

void rf_target_read_pixels(struct command_rect rect, enum pixel_format format, void *pixels) {
    struct gl_format gl_format = rf_target_get_gl_format(format);
    glReadPixels(rect.x, rect.y, rect.width, rect.height, gl_format.format, gl_format.type, pixels);
}
