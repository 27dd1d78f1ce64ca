// A windowed program for the capture tests, whose pixels state its clock, input and entropy.
// Usage: capture_program glx|glx-dlsym|glx-proc|egl|egl-dlsym|egl-damage [SCENARIO]
#define GL_GLEXT_PROTOTYPES
#include "capture_program.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

typedef void glx_swap_fn(Display *display, GLXDrawable drawable);

struct program {
    const char *api, *scenario;
    Display *display;
    Window window;
    EGLDisplay egl_display;
    EGLSurface egl_surface;
    int64_t start_nanoseconds;
    _Atomic unsigned rows[ROW_COUNT];
};

static void require(bool condition, const char *description) {
    if (condition)
        return;
    fprintf(stderr, "capture_program: expected %s\n", description);
    exit(9);
}

static bool is_scenario(const struct program *program, const char *name) {
    return strcmp(program->scenario, name) == 0;
}

static int64_t get_nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

static unsigned get_milliseconds(const struct program *program) {
    return (unsigned)((get_nanoseconds() - program->start_nanoseconds) / 1'000'000);
}

static void create_window(struct program *program, Visual *visual) {
    Window root = DefaultRootWindow(program->display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(program->display, root, visual, AllocNone),
                                       .event_mask = KeyPressMask | KeyReleaseMask | ButtonPressMask |
                                                     ButtonReleaseMask | PointerMotionMask};
    program->window = XCreateWindow(program->display, root, 100, 50, CAPTURE_PROGRAM_WIDTH, CAPTURE_PROGRAM_HEIGHT, 0,
                                    24, InputOutput, visual, CWColormap | CWEventMask, &attributes);
    XMapWindow(program->display, program->window);
}

static void create_glx_context(struct program *program) {
    XVisualInfo *visual = glXChooseVisual(program->display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    require(visual, "a GLX visual");
    create_window(program, visual->visual);
    glXMakeCurrent(program->display, program->window, glXCreateContext(program->display, visual, nullptr, True));
}

static void create_egl_context(struct program *program) {
    EGLDisplay display = program->egl_display = eglGetDisplay(program->display);
    EGLConfig config = nullptr;
    eglInitialize(display, nullptr, nullptr);
    eglChooseConfig(display, (EGLint[]){EGL_RED_SIZE, 8, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_NONE}, &config, 1,
                    &(EGLint){});
    create_window(program, DefaultVisual(program->display, 0));
    program->egl_surface = eglCreateWindowSurface(display, config, program->window, nullptr);
    EGLContext context = eglCreateContext(display, config, nullptr, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    require(eglMakeCurrent(display, program->egl_surface, program->egl_surface, context), "an EGL context");
}

static void *find_symbol(const char *library_name, const char *name) {
    void *address = dlsym(dlopen(library_name, RTLD_NOW), name);
    require(address && !dlerror(), name);
    return address;
}

static void swap_glx_buffers(const struct program *program) {
    glx_swap_fn *swap = glXSwapBuffers;
    if (strcmp(program->api, "glx-dlsym") == 0) {
        swap = (glx_swap_fn *)find_symbol("libGL.so.1", "glXSwapBuffers");
    } else if (strcmp(program->api, "glx-proc") == 0) {
        auto get_address = (PFNGLXGETPROCADDRESSPROC)find_symbol("libGL.so.1", "glXGetProcAddress");
        swap = (glx_swap_fn *)get_address((const GLubyte *)"glXSwapBuffers");
    }
    swap(program->display, program->window);
}

static void swap_egl_buffers(const struct program *program) {
    PFNEGLSWAPBUFFERSPROC swap = eglSwapBuffers;
    if (strcmp(program->api, "egl-damage") == 0) {
        ((PFNEGLSWAPBUFFERSWITHDAMAGEKHRPROC)eglGetProcAddress("eglSwapBuffersWithDamageKHR"))(
            program->egl_display, program->egl_surface, nullptr, 0);
        return;
    }
    if (strcmp(program->api, "egl-dlsym") == 0)
        swap = (PFNEGLSWAPBUFFERSPROC)find_symbol("libEGL.so.1", "eglSwapBuffers");
    require(swap(program->egl_display, program->egl_surface), "a successful swap");
}

static void read_entropy(struct program *program) {
    unsigned values[3] = {};
    FILE *stream = fopen("/dev/urandom", "rb");
    int descriptor = open("/dev/urandom", O_RDONLY);
    require(stream && descriptor >= 0, "/dev/urandom");
    require(getrandom(&values[0], 3, 0) == 3 && read(descriptor, &values[1], 3) == 3 && fread(&values[2], 3, 1, stream),
            "random bytes");
    fclose(stream);
    close(descriptor);
    program->rows[ROW_DATE] = (unsigned)time(nullptr);
    program->rows[ROW_PID] = (unsigned)getpid();
    for (int i = 0; i < 3; i++)
        program->rows[ROW_GETRANDOM + i] = values[i];
}

static void read_events(struct program *program) {
    while (XPending(program->display)) {
        XEvent event;
        KeySym keysym = 0;
        XNextEvent(program->display, &event);
        if (event.type == KeyPress)
            XLookupString(&event.xkey, nullptr, 0, &keysym, nullptr);
        if (event.type == KeyPress || event.type == KeyRelease)
            program->rows[ROW_KEYSYM] = (unsigned)keysym;
        if (event.type == ButtonPress || event.type == ButtonRelease)
            program->rows[ROW_BUTTON] = event.type == ButtonPress ? event.xbutton.button : 0;
        if (event.type == MotionNotify)
            program->rows[ROW_POINTER] = (unsigned)(event.xmotion.x << 12 | event.xmotion.y);
    }
}

// Computes, and then sleeps for 40 ms.
static void *load_assets(void *context) {
    struct program *program = context;
    for (volatile int i = 0; i < 10'000'000; i++) {
    }
    for (int i = 0; i < 4; i++)
        usleep(10'000);
    program->rows[ROW_IS_LOADED] = 1;
    return nullptr;
}

static void start_loader(struct program *program) {
    pthread_t thread;
    require(pthread_create(&thread, nullptr, load_assets, program) == 0, "a thread");
    if (is_scenario(program, "join-loader"))
        pthread_join(thread, nullptr);
    while (is_scenario(program, "poll-loader") && !program->rows[ROW_IS_LOADED])
        usleep(1000);
}

static void wait_on_condition(int64_t nanoseconds) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec deadline = {.tv_sec = nanoseconds / 1'000'000'000, .tv_nsec = nanoseconds % 1'000'000'000};
    pthread_mutex_lock(&mutex);
    pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &deadline);
    pthread_mutex_unlock(&mutex);
}

// The looping scenarios limit the program to 20 frames per second.
static void limit_frame_rate(const struct program *program, unsigned next_frame_index) {
    unsigned deadline = 50 * next_frame_index;
    if (is_scenario(program, "sleep"))
        sleep(1000);
    while (strstr(program->scenario, "-loop") && get_milliseconds(program) < deadline) {
        if (is_scenario(program, "sleep-loop"))
            usleep(1000 * (deadline - get_milliseconds(program)));
        if (is_scenario(program, "poll-loop"))
            poll(&(struct pollfd){.fd = -1}, 1, (int)(deadline - get_milliseconds(program)));
        if (is_scenario(program, "condition-loop"))
            wait_on_condition(program->start_nanoseconds + (int64_t)deadline * 1'000'000);
    }
}

static void draw_rows(const struct program *program) {
    glEnable(GL_SCISSOR_TEST);
    for (int y = 0; y < CAPTURE_PROGRAM_HEIGHT; y++) {
        unsigned color = y < ROW_COUNT ? program->rows[y] : 0x204080;
        glScissor(0, CAPTURE_PROGRAM_HEIGHT - 1 - y, CAPTURE_PROGRAM_WIDTH, 1);
        glClearColor((float)(color >> 16 & 255) / 255, (float)(color >> 8 & 255) / 255, (float)(color & 255) / 255, 0);
        glClear(GL_COLOR_BUFFER_BIT);
    }
}

// Sets state that would corrupt a readback, and leaves an error pending.
static void set_read_state(const struct program *program) {
    GLuint framebuffer = 0, buffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenBuffers(1, &buffer);
    glReadBuffer(GL_NONE);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glPixelStorei(GL_PACK_ROW_LENGTH, 7);
    if (!program->egl_display)
        glPixelTransferf(GL_RED_SCALE, 2);
    glEnable(0);
}

static GLint get_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static void check_read_state(const struct program *program) {
    require(glGetError() == GL_INVALID_ENUM, "the pending error");
    require(get_integer(GL_READ_FRAMEBUFFER_BINDING) && get_integer(GL_PIXEL_PACK_BUFFER_BINDING), "the bindings");
    require(get_integer(GL_PACK_ROW_LENGTH) == 7, "GL_PACK_ROW_LENGTH 7");
    require(program->egl_display || get_integer(GL_RED_SCALE) == 2, "GL_RED_SCALE 2");
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    require(get_integer(GL_READ_BUFFER) == GL_NONE, "GL_READ_BUFFER GL_NONE");
}

static void run_frame(struct program *program, unsigned frame_index) {
    read_events(program);
    program->rows[ROW_FRAME_INDEX] = frame_index;
    program->rows[ROW_MILLISECONDS] = get_milliseconds(program);
    draw_rows(program);
    if (is_scenario(program, "read-state"))
        set_read_state(program);
    (program->egl_display ? swap_egl_buffers : swap_glx_buffers)(program);
    if (is_scenario(program, "read-state"))
        check_read_state(program);
    if (is_scenario(program, "resize"))
        XResizeWindow(program->display, program->window, 80, 60);
    limit_frame_rate(program, frame_index + 1);
}

int main(int argc, char **argv) {
    require(argc > 1, "an API as the first argument");
    static struct program program;
    program = (struct program){.api = argv[1], .scenario = argc > 2 ? argv[2] : "", .display = XOpenDisplay(nullptr)};
    require(program.display, "an X display");
    (strncmp(program.api, "egl", 3) == 0 ? create_egl_context : create_glx_context)(&program);
    program.start_nanoseconds = get_nanoseconds();
    if (is_scenario(&program, "entropy"))
        read_entropy(&program);
    if (strstr(program.scenario, "loader"))
        start_loader(&program);
    for (unsigned frame_index = 0; !is_scenario(&program, "exit") || frame_index < 2; frame_index++)
        run_frame(&program, frame_index);
    return 77;
}
