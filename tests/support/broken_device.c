// An LD_PRELOAD library that lists a software EGL device that cannot be opened, before the real devices. If
// MOCK_RENDERER is set, it replaces GL_RENDERER.
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef __eglMustCastToProperFunctionPointerType egl_function;
static char broken_device;

static egl_function get_real_function(const char *name) {
    PFNEGLGETPROCADDRESSPROC get_proc_address = nullptr;
    *(void **)&get_proc_address = dlsym(RTLD_NEXT, "eglGetProcAddress");
    return get_proc_address(name);
}

static EGLBoolean query_devices(EGLint max_device_count, EGLDeviceEXT *devices, EGLint *count) {
    EGLBoolean ok =
        ((PFNEGLQUERYDEVICESEXTPROC)get_real_function("eglQueryDevicesEXT"))(max_device_count - 1, devices + 1, count);
    devices[0] = &broken_device;
    ++*count;
    return ok;
}

static const char *query_string(EGLDeviceEXT device, EGLint name) {
    return device == &broken_device
               ? "EGL_MESA_device_software"
               : ((PFNEGLQUERYDEVICESTRINGEXTPROC)get_real_function("eglQueryDeviceStringEXT"))(device, name);
}

egl_function eglGetProcAddress(const char *name) {
    if (strcmp(name, "eglQueryDevicesEXT") == 0)
        return (egl_function)query_devices;
    return strcmp(name, "eglQueryDeviceStringEXT") == 0 ? (egl_function)query_string : get_real_function(name);
}

const GLubyte *glGetString(GLenum name) {
    const char *renderer = getenv("MOCK_RENDERER");
    if (name == GL_RENDERER && renderer)
        return (const GLubyte *)renderer;
    return ((PFNGLGETSTRINGPROC)get_real_function("glGetString"))(name);
}

EGLDisplay eglGetPlatformDisplay(EGLenum platform, void *native_display, const EGLAttrib *attrib_list) {
    return native_display == &broken_device
               ? EGL_NO_DISPLAY
               : ((PFNEGLGETPLATFORMDISPLAYPROC)get_real_function("eglGetPlatformDisplay"))(platform, native_display,
                                                                                            attrib_list);
}
