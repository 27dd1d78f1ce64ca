// The --device flag, and GL contexts for the tools. Mesa takes its settings from environment variables, which the
// libraries must not change, so this module sets them. Call it only while the process has one thread.
#pragma once

#include "gpu/context.h"
#include "options/flags.h"

struct device_options {
    int device_index; // see struct gpu_context_desc
    int thread_count; // llvmpipe's rasterizer threads; 0 rasterizes on the calling thread
    // Sets GALLIVM_PERF=nopt, which halves JIT time and slows rendering by about 17%. The pixels are the same.
    bool disable_llvm_optimization;
};

// Parses "software", "gpu" or an index into the int at `device_index`.
bool rf_device_parse_flag(const char *text, void *device_index, struct rf_error *error);
#define DEVICE_FLAG(offset)                                                                                            \
    {"device", "software|gpu|N", "the EGL device (software)", FLAG_CUSTOM, offset, .parse = rf_device_parse_flag}

// Appends the environment overrides, as in struct process_request, that keep Mesa's software device off a GPU. Without
// them it prefers d3d12 under WSL2, and any driver that GALLIUM_DRIVER names.
void rf_device_append_software_overrides(struct string_list *overrides);
// Calls rf_gpu_context_init with Mesa's variables set. A tuning variable that the user has set keeps its value.
// RENDER_FRAMES_DEVICE_PROFILE=gpu forces the GPU profile.
[[nodiscard]] bool rf_device_create_context(struct gpu_context *context, struct device_options options,
                                            struct rf_error *error);
// Sets `*uses_gpu_profile` to whether a context on `device_index` would get the GPU profile. Loads no driver into this
// process, which may therefore still fork.
[[nodiscard]] bool rf_device_query_profile(int device_index, bool *uses_gpu_profile, struct rf_error *error);
// Maps and relocates the software driver's libraries, which takes as long as loading a small scene. That starts no
// thread and makes no EGL call, so the process may still fork, and its children share the work. Any thread may call it.
void rf_device_preload_driver(int device_index);
// Calls rf_gpu_describe_devices with Mesa's log disabled.
[[nodiscard]] bool rf_device_describe_all(struct byte_buffer *text, struct rf_error *error);
