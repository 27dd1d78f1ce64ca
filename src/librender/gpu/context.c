#include "gpu/context.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
// gl2ext.h needs the types of the core header.
#include <GLES2/gl2ext.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static constexpr int MAX_DEVICES = 64;
static constexpr char DRIVER_INSTALL_HINT[] =
    "install or upgrade Mesa's software driver (on Debian: apt-get install libegl-mesa0 libgl1-mesa-dri)";
static constexpr char RUNS_ON_GPU[] = "runs on a GPU";

#define REQUIRED_EXTENSION(name) {name, "lacks " name}
static const struct {
    const char *name, *failure_reason;
} required_extensions[] = {
    REQUIRED_EXTENSION("GL_EXT_color_buffer_float"), REQUIRED_EXTENSION("GL_OES_texture_float_linear"),
    REQUIRED_EXTENSION("GL_EXT_clip_control"),       REQUIRED_EXTENSION("GL_EXT_clip_cull_distance"),
    REQUIRED_EXTENSION("GL_EXT_depth_clamp"),        REQUIRED_EXTENSION("GL_KHR_debug")};

// `extensions` is a space-separated list, or nullptr.
static bool has_extension(const char *extensions, const char *name) {
    size_t length = strlen(name);
    for (const char *match = extensions; match && (match = strstr(match, name)); match += length)
        if ((match == extensions || match[-1] == ' ') && (match[length] == ' ' || !match[length]))
            return true;
    return false;
}

// Appends the variables that may hide or replace a driver, if they are set, to the message of `error`. Returns false.
static bool add_driver_variables(struct rf_error *error) {
    static const char *const names[] = {
        "GALLIUM_DRIVER",     "MESA_LOADER_DRIVER_OVERRIDE",    "MESA_GLES_VERSION_OVERRIDE", "MESA_EXTENSION_OVERRIDE",
        "LIBGL_DRIVERS_PATH", "__EGL_VENDOR_LIBRARY_FILENAMES", "__EGL_VENDOR_LIBRARY_DIRS"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        const char *value = getenv(names[i]);
        size_t length = strlen(error->message);
        if (value)
            snprintf(error->message + length, sizeof error->message - length, "; check %s=%s", names[i], value);
    }
    return false;
}

static bool query_devices(EGLDeviceEXT devices[MAX_DEVICES], EGLint *count, struct rf_error *error) {
    PFNEGLQUERYDEVICESEXTPROC query = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!query || !has_extension(eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS), "EGL_EXT_platform_device") ||
        !query(MAX_DEVICES, devices, count) || !*count) {
        rf_error_set(error, RF_ERROR_NO_DEVICE, "there is no EGL driver: %s", DRIVER_INSTALL_HINT);
        return add_driver_variables(error);
    }
    return true;
}

// Mesa's software device has no device node. It may still reach a GPU, through d3d12 (WSL2), zink or virgl.
static bool is_mesa_software_device(EGLDeviceEXT device) {
    PFNEGLQUERYDEVICESTRINGEXTPROC query = (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    return query && has_extension(query(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

// A layered driver names the one below it, as in "zink (llvmpipe (LLVM 15.0.6, 256 bits))".
static bool is_software_renderer(const char *description) {
    return strstr(description, "llvmpipe") || strstr(description, "softpipe");
}

static bool supports_4x_msaa(GLenum format) {
    GLint sample_counts[16] = {};
    glGetInternalformativ(GL_TEXTURE_2D_MULTISAMPLE, format, GL_SAMPLES, ARRAY_SIZE(sample_counts), sample_counts);
    for (size_t i = 0; i < ARRAY_SIZE(sample_counts); i++)
        if (sample_counts[i] == 4)
            return true;
    return false;
}

// On arm64, the MSAA code that Mesa 22's llvmpipe generates reads an invalid address. Mesa 25 is not affected.
static bool has_msaa_crash_bug([[maybe_unused]] const struct gpu_context *context) {
#ifdef __aarch64__
    const char *mesa = strstr(context->driver_description, "Mesa ");
    return context->is_software && mesa && strtol(mesa + strlen("Mesa "), nullptr, 10) < 25;
#else
    return false;
#endif
}

// Logs API errors and undefined behavior for rf_gpu_check_errors. Shader compiler messages have their own log.
static void enable_debug_output(void) {
    PFNGLDEBUGMESSAGECONTROLKHRPROC control_messages =
        (PFNGLDEBUGMESSAGECONTROLKHRPROC)eglGetProcAddress("glDebugMessageControlKHR");
    control_messages(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_FALSE);
    control_messages(GL_DEBUG_SOURCE_API_KHR, GL_DEBUG_TYPE_ERROR_KHR, GL_DONT_CARE, 0, nullptr, GL_TRUE);
    control_messages(GL_DEBUG_SOURCE_API_KHR, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR_KHR, GL_DONT_CARE, 0, nullptr, GL_TRUE);
    glEnable(GL_DEBUG_OUTPUT_KHR);
}

static void query_capabilities(struct gpu_context *context) {
    snprintf(context->driver_description, sizeof context->driver_description, "%s, %s", glGetString(GL_RENDERER),
             glGetString(GL_VERSION));
    context->is_software = is_software_renderer(context->driver_description);
    context->is_llvmpipe = strncmp(context->driver_description, "llvmpipe", strlen("llvmpipe")) == 0;
    context->has_msaa = !has_msaa_crash_bug(context) && supports_4x_msaa(GL_RGBA8) && supports_4x_msaa(GL_RGBA16F) &&
                        supports_4x_msaa(GL_R32F);
    context->has_timer_queries = has_extension((const char *)glGetString(GL_EXTENSIONS), "GL_EXT_disjoint_timer_query");
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &context->max_texture_size);
}

// Returns nullptr, or the reason why the device is unusable. Finish `context` in both cases.
static const char *open_device(struct gpu_context *context, EGLDeviceEXT device) {
    static const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
    *context = (struct gpu_context){};
    context->egl_display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (!context->egl_display || !eglInitialize(context->egl_display, nullptr, nullptr))
        return "cannot be opened";
    if (eglBindAPI(EGL_OPENGL_ES_API))
        context->egl_context = eglCreateContext(context->egl_display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    if (!context->egl_context)
        return "has no OpenGL ES 3.1";
    if (!eglMakeCurrent(context->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->egl_context))
        return eglGetError() == EGL_BAD_ACCESS ? "cannot be used on a thread that has a current GLX context"
                                               : "has no surfaceless OpenGL ES 3.1";
    const char *extensions = (const char *)glGetString(GL_EXTENSIONS);
    for (size_t i = 0; i < ARRAY_SIZE(required_extensions); i++)
        if (!has_extension(extensions, required_extensions[i].name))
            return required_extensions[i].failure_reason;
    query_capabilities(context);
    glDisable(GL_DITHER);
    ((PFNGLCLIPCONTROLEXTPROC)eglGetProcAddress("glClipControlEXT"))(GL_LOWER_LEFT_EXT, GL_ZERO_TO_ONE_EXT);
    enable_debug_output();
    return nullptr;
}

// The devices that were tried without success.
struct device_failures {
    char text[1024]; // "; device N REASON" for each
    bool has_gpu_as_software;
};

static void add_failure(struct device_failures *failures, int device_index, const char *reason) {
    size_t length = strlen(failures->text);
    snprintf(failures->text + length, sizeof failures->text - length, "; device %d %s", device_index, reason);
    failures->has_gpu_as_software |= reason == RUNS_ON_GPU;
}

// `selection` is gpu_context_desc.device_index.
static bool is_candidate(int selection, int device_index, EGLDeviceEXT device) {
    if (selection == DEVICE_SOFTWARE)
        return is_mesa_software_device(device);
    return selection == DEVICE_GPU || selection == device_index;
}

// Like open_device, but also rejects a device whose driver is not of the selected kind.
static const char *open_selected_device(struct gpu_context *context, EGLDeviceEXT device, int selection) {
    const char *failure_reason = open_device(context, device);
    if (failure_reason)
        return failure_reason;
    if (selection == DEVICE_SOFTWARE && !context->is_software)
        return RUNS_ON_GPU;
    return selection == DEVICE_GPU && context->is_software ? "is a software rasterizer" : nullptr;
}

static bool set_selection_error(int selection, const struct device_failures *failures, struct rf_error *error) {
    if (selection == DEVICE_SOFTWARE)
        rf_error_set(error, RF_ERROR_NO_DEVICE, "there is no usable software EGL device%s: %s", failures->text,
                     failures->has_gpu_as_software ? "set LIBGL_ALWAYS_SOFTWARE=1, or select the GPU"
                                                   : DRIVER_INSTALL_HINT);
    else if (selection == DEVICE_GPU)
        rf_error_set(error, RF_ERROR_NO_DEVICE, "--device gpu: there is no usable GPU%s; --info lists the devices",
                     failures->text);
    else
        rf_error_set(error, RF_ERROR_NO_DEVICE,
                     "--device %d: there is no such usable EGL device%s; --info lists the devices", selection,
                     failures->text);
    return add_driver_variables(error);
}

bool rf_gpu_context_init(struct gpu_context *context, struct gpu_context_desc desc, struct rf_error *error) {
    *context = (struct gpu_context){};
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint device_count = 0;
    if (!query_devices(devices, &device_count, error))
        return false;
    struct device_failures failures = {};
    for (int i = 0; i < device_count; i++) {
        if (!is_candidate(desc.device_index, i, devices[i]))
            continue;
        const char *failure_reason = open_selected_device(context, devices[i], desc.device_index);
        context->forces_gpu_profile = desc.forces_gpu_profile;
        if (!failure_reason)
            return true;
        add_failure(&failures, i, failure_reason);
        rf_gpu_context_finish(context);
    }
    return set_selection_error(desc.device_index, &failures, error);
}

static void release_context(void) {
    if (eglGetCurrentContext() != EGL_NO_CONTEXT)
        eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

void rf_gpu_context_finish(struct gpu_context *context) {
    if (context->egl_context) {
        if (eglGetCurrentContext() == context->egl_context)
            release_context();
        eglDestroyContext(context->egl_display, context->egl_context);
    }
    *context = (struct gpu_context){};
}

void rf_gpu_context_terminate_display(struct gpu_context *context) {
    EGLDisplay display = context->egl_display;
    rf_gpu_context_finish(context);
    if (display)
        eglTerminate(display);
}

bool rf_gpu_context_make_current(const struct gpu_context *context, struct rf_error *error) {
    if (!eglMakeCurrent(context->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, context->egl_context))
        return FAIL(error, RF_ERROR_DRIVER,
                    "eglMakeCurrent failed with error 0x%04x; keep the device's EGLDisplay initialized, and call from "
                    "a thread that has no current GLX context",
                    (unsigned)eglGetError());
    return true;
}

// OpenGL and OpenGL ES share one current context per thread (EGL 1.5, section 3.7), so the queries that follow
// eglBindAPI also return a desktop GL context.
struct egl_binding rf_gpu_save_binding(void) {
    struct egl_binding binding = {};
    binding.api = eglQueryAPI();
    eglBindAPI(EGL_OPENGL_ES_API);
    binding.display = eglGetCurrentDisplay();
    binding.draw_surface = eglGetCurrentSurface(EGL_DRAW);
    binding.read_surface = eglGetCurrentSurface(EGL_READ);
    binding.context = eglGetCurrentContext();
    return binding;
}

bool rf_gpu_restore_binding(const struct egl_binding *binding) {
    bool ok = true;
    if (eglGetCurrentContext() != binding->context) {
        release_context();
        if (binding->context)
            ok = eglMakeCurrent(binding->display, binding->draw_surface, binding->read_surface, binding->context);
    }
    if (binding->api != EGL_NONE)
        eglBindAPI(binding->api);
    return ok;
}

// Recursive, because a scene's print callback may use another renderer.
static pthread_mutex_t driver_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

bool rf_gpu_lock_driver(const struct gpu_context *context) {
    if (context->egl_context && !context->is_software)
        return false;
    pthread_mutex_lock(&driver_mutex);
    return true;
}

void rf_gpu_unlock_driver(void) {
    pthread_mutex_unlock(&driver_mutex);
}

bool rf_gpu_release_current_context(void) {
    release_context();
    return glGetString(GL_VERSION) == nullptr;
}

bool rf_gpu_is_hardware_device(int device_index) {
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint device_count = 0;
    struct rf_error error;
    if (!query_devices(devices, &device_count, &error) || device_index < 0 || device_index >= device_count)
        return false;
    if (!is_mesa_software_device(devices[device_index]))
        return true;
    struct gpu_context context;
    bool is_hardware = !open_selected_device(&context, devices[device_index], DEVICE_GPU);
    rf_gpu_context_finish(&context);
    return is_hardware;
}

bool rf_gpu_describe_devices(struct byte_buffer *text, struct rf_error *error) {
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint device_count = 0;
    if (!query_devices(devices, &device_count, error))
        return false;
    struct device_failures failures = {};
    bool has_usable_device = false;
    for (int i = 0; i < device_count; i++) {
        struct gpu_context context;
        const char *failure_reason = open_device(&context, devices[i]);
        bool is_software = failure_reason ? is_mesa_software_device(devices[i]) : context.is_software;
        rf_string_append_format(text, "device %d (%s): ", i, is_software ? "software" : "gpu");
        if (failure_reason) {
            rf_string_append_format(text, "%s\n", failure_reason);
            add_failure(&failures, i, failure_reason);
        } else {
            rf_string_append_format(text, "%s, %s MSAA\n", context.driver_description, context.has_msaa ? "4x" : "no");
            has_usable_device = true;
        }
        rf_gpu_context_finish(&context);
    }
    if (!has_usable_device)
        return set_selection_error(DEVICE_SOFTWARE, &failures, error);
    return true;
}

bool rf_gpu_check_errors(const char *activity, struct rf_error *error) {
    PFNGLGETDEBUGMESSAGELOGKHRPROC get_message_log =
        (PFNGLGETDEBUGMESSAGELOGKHRPROC)eglGetProcAddress("glGetDebugMessageLogKHR");
    char message[sizeof error->message] = "";
    GLenum code = glGetError();
    get_message_log(1, sizeof message, nullptr, nullptr, nullptr, nullptr, nullptr, message);
    if (code == GL_OUT_OF_MEMORY)
        return FAIL(error, RF_ERROR_OUT_OF_MEMORY,
                    "the driver ran out of memory while %s: use a smaller --size or fewer --jobs", activity);
    if (code != GL_NO_ERROR || *message)
        return FAIL(error, RF_ERROR_DRIVER, "the driver raised GL error 0x%04x while %s: %s", code, activity, message);
    return true;
}
