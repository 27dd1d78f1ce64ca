#include "options/device.h"

#include <dlfcn.h>
#include <string.h>

#include "process/worker_pool.h"

static constexpr char PROFILE_VARIABLE[] = "RENDER_FRAMES_DEVICE_PROFILE";

bool rf_device_parse_flag(const char *text, void *device_index, struct rf_error *error) {
    int choice = rf_string_find_choice(text, (const char *const[]){"software", "gpu", nullptr});
    if (choice >= 0)
        *(int *)device_index = choice == 0 ? DEVICE_SOFTWARE : DEVICE_GPU;
    else if (!rf_string_parse_integers(text, 0, 1, device_index))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected software, gpu, or a number that --info lists");
    return true;
}

// The tools report each failure themselves, once. Mesa reads these two variables lazily, so they stay set.
static void disable_mesa_log(void) {
    setenv("EGL_LOG_LEVEL", "fatal", false);
    setenv("MESA_DEBUG", "silent", false);
}

void rf_device_append_software_overrides(struct string_list *overrides) {
    static const char *const variables[] = {"GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE"};
    static const char *const software_drivers[] = {"llvmpipe", "softpipe", nullptr};
    rf_string_list_append(overrides, "LIBGL_ALWAYS_SOFTWARE=1");
    for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
        const char *driver = getenv(variables[i]);
        if (driver && rf_string_find_choice(driver, software_drivers) < 0)
            rf_string_list_append(overrides, variables[i]);
    }
}

// Applies each "NAME=VALUE" or "NAME", and replaces it with the override that undoes it.
static void swap_environment(struct string_list *overrides) {
    LIST_FOR_EACH (override, *overrides) {
        char *value = *override, *name = strsep(&value, "=");
        const char *previous = getenv(name);
        *override = previous ? rf_string_format("%s=%s", name, previous) : rf_string_duplicate(name);
        if (value)
            setenv(name, value, true);
        else
            unsetenv(name);
        free(name);
    }
}

static struct string_list get_context_overrides(struct device_options options) {
    struct string_list overrides = {};
    if (!getenv("LP_NUM_THREADS"))
        LIST_PUSH(overrides, rf_string_format("LP_NUM_THREADS=%d", options.thread_count));
    if (options.disable_llvm_optimization && !getenv("GALLIVM_PERF"))
        rf_string_list_append(&overrides, "GALLIVM_PERF=nopt");
    if (options.device_index == DEVICE_SOFTWARE)
        rf_device_append_software_overrides(&overrides);
    return overrides;
}

static bool parse_profile_variable(bool *forces_gpu_profile, struct rf_error *error) {
    const char *value = getenv(PROFILE_VARIABLE);
    *forces_gpu_profile = value && *value;
    if (*forces_gpu_profile && strcmp(value, "gpu") != 0)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "%s is '%s'; set it to gpu, or unset it", PROFILE_VARIABLE,
                    value);
    return true;
}

// Appends one byte to `result` for a hardware device.
static bool probe_device(void *device_index, size_t, struct watchdog *, struct byte_buffer *result, struct rf_error *) {
    disable_mesa_log();
    if (rf_gpu_is_hardware_device(*(const int *)device_index))
        rf_byte_buffer_append(result, "", 1);
    return true;
}

bool rf_device_query_profile(int device_index, bool *uses_gpu_profile, struct rf_error *error) {
    if (!parse_profile_variable(uses_gpu_profile, error))
        return false;
    *uses_gpu_profile |= device_index == DEVICE_GPU;
    if (*uses_gpu_profile || device_index == DEVICE_SOFTWARE)
        return true;
    struct byte_buffer result = {};
    bool ok = rf_pool_run_single_task(probe_device, &device_index, &result, error);
    *uses_gpu_profile = result.count > 0;
    LIST_FREE(result);
    return ok;
}

bool rf_device_create_context(struct gpu_context *context, struct device_options options, struct rf_error *error) {
    struct gpu_context_desc desc = {.device_index = options.device_index};
    *context = (struct gpu_context){};
    if (!parse_profile_variable(&desc.forces_gpu_profile, error))
        return false;
    disable_mesa_log();
    // These apply only while Mesa reads them, so that the programs that a suite runs do not inherit them.
    struct string_list overrides = get_context_overrides(options);
    swap_environment(&overrides);
    bool ok = rf_gpu_context_init(context, desc, error);
    swap_environment(&overrides);
    rf_string_list_finish(&overrides);
    return ok;
}

// Mesa reports a missing library later. The variables may select another Mesa, which must not be mixed with this one.
void rf_device_preload_driver(int device_index) {
    if (device_index != DEVICE_SOFTWARE || getenv("LIBGL_DRIVERS_PATH") || getenv("LD_LIBRARY_PATH") ||
        getenv("__EGL_VENDOR_LIBRARY_FILENAMES") || getenv("__EGL_VENDOR_LIBRARY_DIRS"))
        return;
    if (dlopen("libEGL_mesa.so.0", RTLD_LAZY))
        dlopen("/usr/$LIB/dri/swrast_dri.so", RTLD_NOW);
}

bool rf_device_describe_all(struct byte_buffer *text, struct rf_error *error) {
    disable_mesa_log();
    return rf_gpu_describe_devices(text, error);
}
