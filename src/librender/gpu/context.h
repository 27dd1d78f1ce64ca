// A surfaceless OpenGL ES 3.1 context on an EGL device, with no window system. All EGL calls are in this module.
// It never changes the environment; the tools set Mesa's variables in options/device.h.
//
// EGL returns one EGLDisplay per device for the whole process, and eglInitialize is not reference-counted without
// EGL_KHR_display_reference. eglTerminate would thus invalidate the contexts of the host program and of other
// renderers, so a display stays initialized until the process exits.
#pragma once

#include "base/string_utils.h"

// Values of `device_index` that select the first usable device of a kind. GL_RENDERER decides the kind.
constexpr int DEVICE_SOFTWARE = -1;
constexpr int DEVICE_GPU = -2;

struct gpu_context_desc {
    int device_index;        // an index from rf_gpu_describe_devices, DEVICE_SOFTWARE or DEVICE_GPU
    bool forces_gpu_profile; // see struct device_capabilities
};

struct gpu_context {
    void *egl_display, *egl_context;
    char driver_description[256]; // GL_RENDERER and GL_VERSION
    bool is_software, is_llvmpipe, forces_gpu_profile;
    bool has_timer_queries; // see gpu/timer.h
    bool has_msaa;          // 4x, in every render target format
    int max_texture_size;   // in pixels
};

// The EGL state of one thread: its client API, and its current context with that context's display and surfaces.
struct egl_binding {
    unsigned api;
    void *display, *draw_surface, *read_surface, *context;
};

// Creates a context with clip-space depth from 0 to 1, and makes it current on this thread. On failure `context` is
// zeroed. The process must not fork afterward.
[[nodiscard]] bool rf_gpu_context_init(struct gpu_context *context, struct gpu_context_desc desc,
                                       struct rf_error *error);
// Destroys the context, and releases it if it is current on this thread. Accepts a zeroed context.
void rf_gpu_context_finish(struct gpu_context *context);
// Like rf_gpu_context_finish, and also terminates the display, which waits until Mesa has written its shader cache.
// Only for a process that has no other EGL user.
void rf_gpu_context_terminate_display(struct gpu_context *context);
// The context must not be current on another thread.
[[nodiscard]] bool rf_gpu_context_make_current(const struct gpu_context *context, struct rf_error *error);

// Returns this thread's binding, and then selects the OpenGL ES API.
[[nodiscard]] struct egl_binding rf_gpu_save_binding(void);
// Returns false if EGL rejects the saved context or surfaces; the thread then has no current context.
bool rf_gpu_restore_binding(const struct egl_binding *binding);
// Before llvmpipe maps a resource, it reads the render targets and scenes of every context of the display without a
// lock, and crashes if another thread changes them. So a process with several threads holds this lock while it creates
// a context or uses a software one. Returns false, without locking, for a context on a GPU.
[[nodiscard]] bool rf_gpu_lock_driver(const struct gpu_context *context);
void rf_gpu_unlock_driver(void);
// Releases this thread's EGL context. Returns true if GL calls now have no effect, and false if a GLX context is
// current.
[[nodiscard]] bool rf_gpu_release_current_context(void);

// Returns true if device `device_index` exists and is not a software rasterizer. Loads the EGL drivers.
bool rf_gpu_is_hardware_device(int device_index);
// Appends one line per device. Fails, with each device's reason, if none is usable.
[[nodiscard]] bool rf_gpu_describe_devices(struct byte_buffer *text, struct rf_error *error);
// Fails, with the driver's debug message, if GL has raised an error since the last call. `activity` follows "while".
[[nodiscard]] bool rf_gpu_check_errors(const char *activity, struct rf_error *error);
