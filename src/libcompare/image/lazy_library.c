#include "image/lazy_library.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "base/file.h"
#include "base/string_utils.h"
#include <module_path.h>

// Relative to the binary that holds this code.
static const char *const module_directories[] = {
    ".",                          // the build tree
    "render-frames",              // an installed library
    MODULE_DIRECTORY_FROM_BINDIR, // an installed tool
    "..",                         // a test in the build tree
};

bool rf_lazy_library_load(const char *file_name, const char *package, const char *const *names, void *functions,
                          struct rf_error *error) {
    void *library = dlopen(file_name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    bool ok = library;
    for (size_t i = 0; ok && names[i]; i++) {
        void *function = dlsym(library, names[i]);
        memcpy((char *)functions + i * sizeof function, (const void *)&function, sizeof function);
        ok = function;
    }
    if (!ok)
        rf_error_set(error, RF_ERROR_SYSTEM, "cannot load a library: %s; install %s", dlerror(), package);
    if (library)
        dlclose(library);
    return ok;
}

char *rf_lazy_library_find_module(const char *file_name) {
    struct link_map *binary = nullptr;
    dladdr1((const void *)module_directories, &(Dl_info){}, (void **)&binary, RTLD_DL_LINKMAP);
    // The main program has an empty name.
    char *binary_path = realpath(binary && *binary->l_name ? binary->l_name : "/proc/self/exe", nullptr),
         *path = nullptr;
    for (size_t i = 0; binary_path && !path && i < ARRAY_SIZE(module_directories); i++) {
        path = rf_string_format(
            "%.*s%s/%s", *module_directories[i] == '/' ? 0 : (int)(rf_path_get_basename(binary_path) - binary_path),
            binary_path, module_directories[i], file_name);
        if (!rf_path_exists(path)) {
            free(path);
            path = nullptr;
        }
    }
    free(binary_path);
    return path ? path : rf_string_duplicate(file_name);
}
