#include "capture/interpose.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

static const char *const DRIVER_NAME_PARTS[] = {"_dri.so",  "libgallium",   "libLLVM",    "libGLX_",   "libEGL_",
                                                "libdrm",   "libvulkan",    "libVkLayer", "libnvidia", "libxcb",
                                                "libpulse", "libpipewire-", "libasound",  "libdbus-",  nullptr};

dlsym_fn *rf_interpose_get_real_dlsym(void) {
    static dlsym_fn *_Atomic real_dlsym;
    if (!real_dlsym)
        real_dlsym = (dlsym_fn *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return real_dlsym;
}

void *rf_interpose_find_next(void *_Atomic *cached_address, const char *name) {
    if (!*cached_address)
        *cached_address = rf_interpose_get_real_dlsym()(RTLD_NEXT, name);
    return *cached_address;
}

static bool is_driver_path(const char *path) {
    const char *slash = strrchr(path, '/');
    for (const char *const *part = DRIVER_NAME_PARTS; slash && *part; part++)
        if (strstr(slash, *part))
            return true;
    return false;
}

bool rf_interpose_is_driver_address(void *address) {
    static thread_local void *cached_address;
    static thread_local bool is_driver;
    if (address != cached_address) {
        struct dl_find_object object;
        is_driver = _dl_find_object(address, &object) == 0 && is_driver_path(object.dlfo_link_map->l_name);
        cached_address = address;
    }
    return is_driver;
}
