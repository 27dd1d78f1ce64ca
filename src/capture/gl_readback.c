#include "capture/gl_readback.h"

#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>

// Needs a `gl` in scope.
#define GL(name) ((typeof(name) *)gl->get_proc_address(#name))

struct gl_context {
    get_proc_address_fn *get_proc_address;
    bool is_es;
    int version; // 10 * major + minor
};

static constexpr int NO_VERSION = 1000;

// OpenGL ES 2 has only the first.
static const GLenum PACK_PARAMETERS[] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS};
static constexpr size_t PACK_PARAMETER_COUNT = sizeof PACK_PARAMETERS / sizeof *PACK_PARAMETERS;

// Compatibility contexts apply these to glReadPixels. The first three are 1 by default, and the others 0.
static const GLenum TRANSFER_PARAMETERS[] = {GL_RED_SCALE,  GL_GREEN_SCALE, GL_BLUE_SCALE, GL_RED_BIAS,
                                             GL_GREEN_BIAS, GL_BLUE_BIAS,   GL_MAP_COLOR};
static constexpr size_t TRANSFER_PARAMETER_COUNT = sizeof TRANSFER_PARAMETERS / sizeof *TRANSFER_PARAMETERS;

struct read_state {
    GLint pack_values[PACK_PARAMETER_COUNT];
    GLfloat transfer_values[TRANSFER_PARAMETER_COUNT];
    GLint pack_buffer, read_buffer;
};

static bool has_version(const struct gl_context *gl, int min_version, int min_es_version) {
    return gl->version >= (gl->is_es ? min_es_version : min_version);
}

static GLint get_integer(const struct gl_context *gl, GLenum name) {
    GLint value = 0;
    GL(glGetIntegerv)(name, &value);
    return value;
}

static bool has_pixel_transfer(const struct gl_context *gl) {
    if (gl->is_es)
        return false;
    if (has_version(gl, 30, NO_VERSION) && get_integer(gl, GL_CONTEXT_FLAGS) & GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT)
        return false;
    return gl->version < 31 ||
           (gl->version > 31 && get_integer(gl, GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT);
}

// Applies `state`, and replaces it with the previous state. The default framebuffer must be bound for reading.
static void exchange_read_state(const struct gl_context *gl, struct read_state *state) {
    struct read_state previous = {};
    for (size_t i = 0, count = has_version(gl, 0, 30) ? PACK_PARAMETER_COUNT : 1; i < count; i++) {
        previous.pack_values[i] = get_integer(gl, PACK_PARAMETERS[i]);
        GL(glPixelStorei)(PACK_PARAMETERS[i], state->pack_values[i]);
    }
    for (size_t i = 0, count = has_pixel_transfer(gl) ? TRANSFER_PARAMETER_COUNT : 0; i < count; i++) {
        GL(glGetFloatv)(TRANSFER_PARAMETERS[i], &previous.transfer_values[i]);
        GL(glPixelTransferf)(TRANSFER_PARAMETERS[i], state->transfer_values[i]);
    }
    if (has_version(gl, 21, 30)) {
        previous.pack_buffer = get_integer(gl, GL_PIXEL_PACK_BUFFER_BINDING);
        ((PFNGLBINDBUFFERPROC)gl->get_proc_address("glBindBuffer"))(GL_PIXEL_PACK_BUFFER, (GLuint)state->pack_buffer);
    }
    if (has_version(gl, 0, 30)) {
        previous.read_buffer = get_integer(gl, GL_READ_BUFFER);
        GL(glReadBuffer)((GLenum)state->read_buffer);
    }
    *state = previous;
}

// Returns the previous binding.
static GLint bind_read_framebuffer(const struct gl_context *gl, GLint framebuffer) {
    if (!has_version(gl, 30, 20))
        return 0;
    bool has_read_target = has_version(gl, 30, 30);
    GLint previous = get_integer(gl, has_read_target ? GL_READ_FRAMEBUFFER_BINDING : GL_FRAMEBUFFER_BINDING);
    if (previous != framebuffer)
        ((PFNGLBINDFRAMEBUFFERPROC)gl->get_proc_address("glBindFramebuffer"))(
            has_read_target ? GL_READ_FRAMEBUFFER : GL_FRAMEBUFFER, (GLuint)framebuffer);
    return previous;
}

// GL_DOUBLEBUFFER describes the draw framebuffer, which may be a framebuffer object.
static GLint select_read_buffer(const struct gl_context *gl) {
    if (gl->is_es || (has_version(gl, 30, NO_VERSION) && get_integer(gl, GL_DRAW_FRAMEBUFFER_BINDING)))
        return GL_BACK;
    return get_integer(gl, GL_DOUBLEBUFFER) ? GL_BACK : GL_FRONT;
}

// X11 windows store blue first, and any other order costs the driver a slow conversion.
static bool can_read_bgra(const struct gl_context *gl) {
    if (!gl->is_es)
        return gl->version >= 12;
    return gl->version >= 20 && get_integer(gl, GL_IMPLEMENTATION_COLOR_READ_FORMAT) == GL_BGRA &&
           get_integer(gl, GL_IMPLEMENTATION_COLOR_READ_TYPE) == GL_UNSIGNED_BYTE;
}

static void read_pixels(const struct gl_context *gl, struct capture_frame_header *header, void *pixels) {
    GLint framebuffer = bind_read_framebuffer(gl, 0);
    struct read_state state = {.pack_values = {4}, .transfer_values = {1, 1, 1}, .read_buffer = select_read_buffer(gl)};
    exchange_read_state(gl, &state);
    header->is_bgr = can_read_bgra(gl);
    GLenum format = header->is_bgr ? GL_BGRA : GL_RGBA;
    GL(glReadPixels)(0, 0, (GLsizei)header->width, (GLsizei)header->height, format, GL_UNSIGNED_BYTE, pixels);
    exchange_read_state(gl, &state);
    bind_read_framebuffer(gl, framebuffer);
}

// `text` is GL_VERSION, such as "4.5 (Core Profile) Mesa 22.3.6" or "OpenGL ES 3.2 Mesa 22.3.6".
static void parse_version(struct gl_context *gl, const char *text) {
    char *end = nullptr;
    long major = strtol(text + strcspn(text, "0123456789"), &end, 10);
    gl->is_es = strncmp(text, "OpenGL ES", strlen("OpenGL ES")) == 0;
    gl->version = (int)(10 * major + (*end ? strtol(end + 1, nullptr, 10) : 0));
}

void rf_gl_read_frame(struct present *present, get_proc_address_fn *get_proc_address, uint32_t width, uint32_t height) {
    struct gl_context *gl = &(struct gl_context){.get_proc_address = get_proc_address};
    const char *version = (const char *)GL(glGetString)(GL_VERSION);
    if (!version || !width || !height) {
        rf_present_set_failure(present, "it has no current GL context, or the surface is empty (%ux%u)", width, height);
        return;
    }
    present->header = (struct capture_frame_header){.width = width, .height = height, .is_bottom_up = true};
    snprintf(present->header.driver, sizeof present->header.driver, "%s, %s", GL(glGetString)(GL_RENDERER), version);
    parse_version(gl, version);
    void *pixels = rf_present_map_pixels(present);
    if (pixels)
        read_pixels(gl, &present->header, pixels);
}
