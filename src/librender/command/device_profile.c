#include "command/device_profile.h"

struct device_profile rf_device_profile_select(struct device_capabilities device, bool is_reference) {
    bool uses_gpu_profile = !device.is_software || device.forces_gpu_profile;
    bool is_tuned_for_llvmpipe = device.is_llvmpipe && !uses_gpu_profile && !is_reference;
    bool is_tuned_for_gpu = uses_gpu_profile && !is_reference;
    return (struct device_profile){.max_target_size = device.max_texture_size,
                                   .has_loop_limit = device.is_software,
                                   .is_asynchronous = uses_gpu_profile,
                                   .finds_visibility_first = is_tuned_for_llvmpipe,
                                   .uniforms_as_varyings = is_tuned_for_llvmpipe,
                                   .cpu_bloom = is_tuned_for_llvmpipe,
                                   .geometry_buffers = is_tuned_for_gpu,
                                   .instancing = is_tuned_for_gpu};
}
