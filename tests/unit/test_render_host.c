// <render-frames/render.h> leaves the host program's state unchanged.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>
#include <fcntl.h>
#include <fenv.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "gpu/context.h"
#include "render_library.h"

struct host {
    EGLenum api;
    EGLDisplay display;
    EGLContext context;
    EGLSurface draw_surface, read_surface;
    GLuint texture;
};

typedef void check_host_fn(const struct host *host);

// Appends the environment, the working directory, and the mask and disposition of each signal.
static void describe_process(struct byte_buffer *text) {
    for (char **variable = environ; *variable; variable++)
        rf_string_append_format(text, "%s\n", *variable);
    char *directory = get_current_dir_name();
    rf_string_append_format(text, "%s\n", directory);
    free(directory);
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        rf_string_append_format(text, "signal %d: %d %jx %x\n", number, sigismember(&mask, number),
                                (uintmax_t)(uintptr_t)action.sa_handler, (unsigned)action.sa_flags);
    }
}

// Opens, draws and closes each kind of input, including invalid ones, and calls `check_host` after every call. Returns
// the number of frames that succeeded.
static int exercise_library(check_host_fn *check_host, const struct host *host) {
    static const struct {
        const char *scene, *model, *shader;
        bool has_invalid_device;
    } inputs[] = {{.scene = "print-and-warning.lua"}, {.model = "pyramid.obj"},    {.model = "triangle.gltf"},
                  {.shader = "feedback.glsl"},        {.scene = "missing.lua"},    {.model = "corrupt.dae"},
                  {.shader = "invalid.glsl"},         {.has_invalid_device = true}};
    int frame_count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
        struct small_frame frame;
        struct rf_error error;
        struct rf_render_options options = get_small_options();
        options.scene = inputs[i].scene;
        options.model.path = inputs[i].model;
        options.shader.path = inputs[i].shader;
        options.device = inputs[i].has_invalid_device ? 63 : RF_RENDER_DEVICE_SOFTWARE;
        options.script_timeout_seconds = inputs[i].scene ? 0.2 : NAN;
        struct rf_renderer *renderer = rf_render_open_renderer(&options, &error);
        check_host(host);
        for (int time = 0; time <= 2; time += 2) { // the scene times out at 2 s
            frame_count += draw_small_frame(renderer, time, &frame, &error);
            check_host(host);
        }
        rf_render_close_renderer(renderer);
        check_host(host);
    }
    return frame_count;
}

static constexpr int VALID_FRAME_COUNT = 7;

static void write_inputs(void) {
    copy_library_inputs();
    write_text("corrupt.dae", "<COLLADA><library_geometries>");
    copy_input("sequence/compile-error.glsl", "invalid.glsl");
}

static void check_binding(const struct host *host) {
    assert_int_equal(eglQueryAPI(), host->api);
    assert_ptr_equal(eglGetCurrentDisplay(), host->display);
    assert_ptr_equal(eglGetCurrentContext(), host->context);
    assert_ptr_equal(eglGetCurrentSurface(EGL_DRAW), host->draw_surface);
    assert_ptr_equal(eglGetCurrentSurface(EGL_READ), host->read_surface);
}

// This test is first, so that it covers the initialization of the driver and of the other dependencies.
TEST(library_prints_nothing_and_keeps_the_process_state) {
    struct byte_buffer expected = {}, actual = {};
    write_inputs();
    describe_process(&expected);
    fflush(nullptr);
    int stdout_fd = dup(STDOUT_FILENO), stderr_fd = dup(STDERR_FILENO), log_fd = creat("output.log", 0600);
    if (stdout_fd < 0 || stderr_fd < 0 || log_fd < 0)
        abort();
    dup2(log_fd, STDOUT_FILENO);
    dup2(log_fd, STDERR_FILENO);
    int frame_count = exercise_library(check_binding, &(struct host){.api = EGL_OPENGL_ES_API});
    fflush(nullptr);
    dup2(stdout_fd, STDOUT_FILENO);
    dup2(stderr_fd, STDERR_FILENO);
    close(stdout_fd);
    close(stderr_fd);
    close(log_fd);
    describe_process(&actual);
    assert_int_equal(frame_count, VALID_FRAME_COUNT);
    assert_string_equal(rf_string_from_buffer(&actual), rf_string_from_buffer(&expected));
    run_command("cat output.log");
    assert_string_equal(get_command_output(), "");
    LIST_FREE(expected);
    LIST_FREE(actual);
}

// Returns the initialized display that the library uses by default.
static EGLDisplay get_library_display(void) {
    struct gpu_context context;
    struct rf_error error;
    assert_success(rf_gpu_context_init(&context, (struct gpu_context_desc){.device_index = DEVICE_SOFTWARE}, &error),
                   &error);
    EGLDisplay display = context.egl_display;
    rf_gpu_context_finish(&context);
    return display;
}

static const uint8_t host_color[4] = {255, 0, 255, 255};

static struct host create_host(EGLDisplay display, EGLenum api, bool has_surfaces) {
    static const EGLint surface_attributes[] = {EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE};
    static const EGLint context_attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    const EGLint config_attributes[] = {EGL_SURFACE_TYPE,
                                        EGL_PBUFFER_BIT,
                                        EGL_RED_SIZE,
                                        8,
                                        EGL_RENDERABLE_TYPE,
                                        api == EGL_OPENGL_API ? EGL_OPENGL_BIT : EGL_OPENGL_ES3_BIT,
                                        EGL_NONE};
    struct host host = {.api = api, .display = display};
    EGLConfig config = nullptr;
    EGLint config_count = 0;
    assert_true(eglInitialize(display, nullptr, nullptr));
    assert_true(eglBindAPI(api));
    assert_true(eglChooseConfig(display, config_attributes, &config, 1, &config_count));
    host.context = eglCreateContext(display, config, EGL_NO_CONTEXT, context_attributes);
    assert_non_null(host.context);
    if (has_surfaces) {
        host.draw_surface = eglCreatePbufferSurface(display, config, surface_attributes);
        host.read_surface = eglCreatePbufferSurface(display, config, surface_attributes);
        assert_true(eglMakeCurrent(display, host.read_surface, host.read_surface, host.context));
        glClearColor(1, 0, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    assert_true(eglMakeCurrent(display, host.draw_surface, host.read_surface, host.context));
    glGenTextures(1, &host.texture);
    glBindTexture(GL_TEXTURE_2D, host.texture);
    glViewport(1, 2, 3, 4);
    return host;
}

static void check_host_context(const struct host *host) {
    check_binding(host);
    GLint texture = 0, viewport[4] = {};
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &texture);
    glGetIntegerv(GL_VIEWPORT, viewport);
    assert_int_equal(texture, host->texture);
    assert_true(glIsTexture(host->texture));
    assert_memory_equal(viewport, ((GLint[]){1, 2, 3, 4}), sizeof viewport);
    if (host->read_surface) {
        uint8_t pixel[4] = {};
        glReadPixels(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
        assert_memory_equal(pixel, host_color, sizeof pixel);
    }
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

// eglDestroyContext fails if the display has been terminated.
static void destroy_host(const struct host *host) {
    assert_true(eglMakeCurrent(host->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT));
    assert_true(eglDestroyContext(host->display, host->context));
    if (host->draw_surface) {
        eglDestroySurface(host->display, host->draw_surface);
        eglDestroySurface(host->display, host->read_surface);
    }
    eglBindAPI(EGL_OPENGL_ES_API);
}

static EGLDisplay get_other_display(void) {
    return eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
}

TEST(host_context_stays_current_and_intact) {
    write_inputs();
    const EGLDisplay displays[] = {get_library_display(), get_other_display()};
    for (int variant = 0; variant < 8; variant++) {
        struct host host =
            create_host(displays[variant & 1], variant & 2 ? EGL_OPENGL_API : EGL_OPENGL_ES_API, variant & 4);
        assert_int_equal(exercise_library(check_host_context, &host), VALID_FRAME_COUNT);
        destroy_host(&host);
    }
}

// The renderer's GL object names overlap the host's, so closing it must not delete them in the host's context.
TEST(terminated_display_is_an_error_that_spares_the_host_context) {
    struct small_frame frame;
    struct rf_error error;
    struct rf_render_options options = get_small_options();
    EGLDisplay library_display = get_library_display();
    struct rf_renderer *renderer = open_renderer(&options);
    assert_success(draw_small_frame(renderer, 0, &frame, &error), &error);
    struct host host = create_host(get_other_display(), EGL_OPENGL_ES_API, false);
    assert_true(eglTerminate(library_display));
    assert_error_code(draw_small_frame(renderer, 0, &frame, &error), &error, RF_ERROR_DRIVER);
    check_host_context(&host);
    rf_render_close_renderer(renderer);
    check_host_context(&host);
    destroy_host(&host);
}

TEST(host_rounding_mode_is_kept_and_changes_no_pixel) {
    static const int modes[] = {FE_UPWARD, FE_TONEAREST};
    struct small_frame frames[ARRAY_SIZE(modes)];
    struct rf_render_options options = get_small_options();
    struct rf_error error;
    for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
        fesetround(modes[i]);
        struct rf_renderer *renderer = open_renderer(&options);
        assert_success(draw_small_frame(renderer, 1.5, &frames[i], &error), &error);
        rf_render_close_renderer(renderer);
        assert_int_equal(fegetround(), modes[i]);
    }
    assert_memory_equal(&frames[0], &frames[1], sizeof *frames);
}

TEST_MAIN(TEST_ENTRY(library_prints_nothing_and_keeps_the_process_state),
          TEST_ENTRY(host_context_stays_current_and_intact),
          TEST_ENTRY(terminated_display_is_an_error_that_spares_the_host_context),
          TEST_ENTRY(host_rounding_mode_is_kept_and_changes_no_pixel))
