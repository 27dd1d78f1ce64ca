// The device profile: every choice that depends on whether the device is a software rasterizer (llvmpipe) or a GPU.
#pragma once

struct device_capabilities {
    bool is_software;
    bool is_llvmpipe;        // another software driver, such as softpipe, gets no fast paths
    bool forces_gpu_profile; // a software device gets the choices for a GPU, and keeps its limits
    int max_texture_size;    // in pixels
};

struct device_profile {
    // Limits, which hold for the reference path too.
    int max_target_size;  // of a target or a viewport, in pixels
    bool has_loop_limit;  // the driver truncates long loops, so programs must detect that; see loop_limit.glsl
    bool is_asynchronous; // the device draws while the CPU continues, so readback is queued; see gpu/readback_queue.h

    // Fast paths for llvmpipe.
    bool finds_visibility_first; // rasterizes views and shadows on the CPU; see visibility/optimizer.h
    bool uniforms_as_varyings;   // see common.glsl
    bool cpu_bloom;              // see render/cpu_bloom.h

    // Fast paths for a GPU.
    bool geometry_buffers; // see gpu/geometry_cache.h; a software driver reads CPU memory without a copy
    bool instancing;       // see lower/instancing.h
};

// `is_reference` turns the fast paths off, as --plain does.
struct device_profile rf_device_profile_select(struct device_capabilities device, bool is_reference);
