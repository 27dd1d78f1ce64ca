// Replaces the GLX and EGL swap functions, whether the program links to them, or finds them with dlsym or a
// GetProcAddress function. The library links to neither API, so it finds their functions at run time.
#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>

#include "capture/gl_readback.h"
#include "capture/interpose.h"

#define GLX(name) ((typeof(name) *)get_glx_proc_address(#name))
#define EGL(name) ((typeof(name) *)get_egl_proc_address(#name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system headers abbreviate them

typedef void glx_swap_fn(Display *display, GLXDrawable drawable);

struct hook {
    const char *name;
    void *replacement;
    void *_Atomic original; // from the program's last lookup
};

static struct hook *find_hook(const char *name);

// Returns nullptr unless the library is loaded. A program may unload it, so the result is not cached.
static void *find_library_symbol(const char *library_name, const char *name) {
    void *library = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return nullptr;
    void *address = rf_interpose_get_real_dlsym()(library, name);
    dlclose(library);
    return address;
}

// libglvnd's libGL forwards to libGLX through addresses that may be those of the hooks, so libGLX comes first.
static void *find_original(const char *name) {
    bool is_glx = name[0] == 'g';
    void *address = is_glx ? find_library_symbol("libGLX.so.0", name) : nullptr;
    if (!address)
        address = find_hook(name)->original;
    if (!address)
        address = rf_interpose_get_real_dlsym()(RTLD_NEXT, name);
    return address ? address : find_library_symbol(is_glx ? "libGL.so.1" : "libEGL.so.1", name);
}

static void *get_glx_proc_address(const char *name) {
    get_proc_address_fn *get_proc_address = (get_proc_address_fn *)find_original("glXGetProcAddressARB");
    return get_proc_address ? get_proc_address(name) : nullptr;
}

static void *get_egl_proc_address(const char *name) {
    get_proc_address_fn *get_proc_address = (get_proc_address_fn *)find_original("eglGetProcAddress");
    return get_proc_address ? get_proc_address(name) : nullptr;
}

// Returns what a lookup of `name` that found `address` must return to the program.
static void *substitute_hook(const char *name, void *address) {
    struct hook *hook = address ? find_hook(name) : nullptr;
    if (!hook)
        return address;
    if (address == hook->replacement) // a global lookup finds the hook even if the API is not loaded
        return find_original(name) ? address : nullptr;
    hook->original = address;
    return hook->replacement;
}

static void read_glx_frame(struct present *present, Display *display, GLXDrawable drawable) {
    GLXContext context = GLX(glXGetCurrentContext)();
    GLXDrawable draw = GLX(glXGetCurrentDrawable)(), read = GLX(glXGetCurrentReadDrawable)();
    bool is_current = read == drawable && draw == drawable;
    if (!context || (!is_current && !GLX(glXMakeContextCurrent)(display, drawable, drawable, context))) {
        rf_present_set_failure(present, "it called glXSwapBuffers with no current context for that window");
        return;
    }
    unsigned width = 0, height = 0;
    GLX(glXQueryDrawable)(display, drawable, GLX_WIDTH, &width);
    GLX(glXQueryDrawable)(display, drawable, GLX_HEIGHT, &height);
    rf_gl_read_frame(present, get_glx_proc_address, width, height);
    if (!is_current)
        GLX(glXMakeContextCurrent)(display, draw, read, context);
}

EXPORT void glXSwapBuffers(Display *display, GLXDrawable drawable) {
    struct present present;
    if (GLX(glXGetCurrentContext)())
        GLX(glFlush)(); // the driver renders while the tool encodes the previous frame
    bool is_frame = rf_present_begin(&present, PRESENT_API_GL);
    if (is_frame && present.needs_pixels)
        read_glx_frame(&present, display, drawable);
    ((glx_swap_fn *)find_original("glXSwapBuffers"))(display, drawable);
    if (is_frame)
        rf_present_end(&present);
}

static void read_egl_frame(struct present *present, EGLDisplay display, EGLSurface surface) {
    EGLContext context = EGL(eglGetCurrentContext)();
    EGLSurface read = EGL(eglGetCurrentSurface)(EGL_READ);
    if (read != surface)
        EGL(eglMakeCurrent)(display, surface, surface, context);
    EGLint width = 0, height = 0;
    EGL(eglQuerySurface)(display, surface, EGL_WIDTH, &width);
    EGL(eglQuerySurface)(display, surface, EGL_HEIGHT, &height);
    rf_gl_read_frame(present, get_egl_proc_address, (uint32_t)width, (uint32_t)height);
    if (read != surface)
        EGL(eglMakeCurrent)(display, surface, read, context);
}

// Damage rectangles are only a hint, so every variant swaps the whole surface.
EXPORT EGLBoolean eglSwapBuffers(EGLDisplay display, EGLSurface surface) {
    struct present present;
    // The swap of any other surface fails.
    bool is_current = surface != EGL_NO_SURFACE && surface == EGL(eglGetCurrentSurface)(EGL_DRAW);
    if (is_current)
        EGL(glFlush)();
    bool is_frame = is_current && rf_present_begin(&present, PRESENT_API_GL);
    if (is_frame && present.needs_pixels)
        read_egl_frame(&present, display, surface);
    EGLBoolean result = ((PFNEGLSWAPBUFFERSPROC)find_original("eglSwapBuffers"))(display, surface);
    if (is_frame)
        rf_present_end(&present);
    return result;
}

static EGLBoolean swap_with_damage(EGLDisplay display, EGLSurface surface, const EGLint *, EGLint) {
    return eglSwapBuffers(display, surface);
}

EXPORT __GLXextFuncPtr glXGetProcAddressARB(const GLubyte *name) {
    return (__GLXextFuncPtr)substitute_hook((const char *)name, get_glx_proc_address((const char *)name));
}

EXPORT __GLXextFuncPtr glXGetProcAddress(const GLubyte *name) {
    return glXGetProcAddressARB(name);
}

EXPORT __eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name) {
    return (__eglMustCastToProperFunctionPointerType)substitute_hook(name, get_egl_proc_address(name));
}

// A sanitizer calls dlsym before its replacement of strcmp works.
static bool are_names_equal(const char *a, const char *b) {
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return *a == *b;
}

static struct hook *find_hook(const char *name) {
    static struct hook hooks[] = {
        {.name = "glXSwapBuffers", .replacement = (void *)glXSwapBuffers},
        {.name = "glXGetProcAddress", .replacement = (void *)glXGetProcAddress},
        {.name = "glXGetProcAddressARB", .replacement = (void *)glXGetProcAddressARB},
        {.name = "eglSwapBuffers", .replacement = (void *)eglSwapBuffers},
        {.name = "eglSwapBuffersWithDamageKHR", .replacement = (void *)swap_with_damage},
        {.name = "eglSwapBuffersWithDamageEXT", .replacement = (void *)swap_with_damage},
        {.name = "eglGetProcAddress", .replacement = (void *)eglGetProcAddress},
    };
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++)
        if (are_names_equal(hooks[i].name, name))
            return &hooks[i];
    return nullptr;
}

// A program may look up only the swap function, in a library that is not global.
[[gnu::noinline]] static void *look_up_hooked_symbol(void *handle, const char *name) {
    dlsym_fn *real_dlsym = rf_interpose_get_real_dlsym();
    const char *loader_name = name[0] == 'g' ? "glXGetProcAddressARB" : "eglGetProcAddress";
    if (handle != RTLD_DEFAULT)
        substitute_hook(loader_name, real_dlsym(handle, loader_name));
    void *address = substitute_hook(name, real_dlsym(handle, name));
    if (address)
        dlerror(); // discards the errors of the lookups above
    return address;
}

EXPORT void *dlsym(void *restrict handle, const char *restrict name) {
    if (handle != RTLD_NEXT && find_hook(name))
        return look_up_hooked_symbol(handle, name);
    // dlsym takes the scope of RTLD_NEXT and RTLD_DEFAULT from its return address.
    __attribute__((musttail)) return rf_interpose_get_real_dlsym()(handle, name);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
