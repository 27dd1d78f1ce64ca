// Copies a swapchain image to host memory.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <vulkan/vk_layer.h>

#include "capture/present.h"

struct vulkan_device {
    VkDevice handle;
    PFN_vkGetDeviceProcAddr get_proc_address; // of the next layer
    PFN_vkSetDeviceLoaderData set_loader_data;
    VkPhysicalDeviceMemoryProperties memory_properties;
    char driver[sizeof(struct capture_frame_header){}.driver];
};

// The next layer's function `name`.
#define DEVICE_FUNCTION(device, name) ((PFN_##name)(device)->get_proc_address((device)->handle, #name))

struct vulkan_readback {
    // Set by the caller:
    const struct vulkan_device *device;
    VkQueue queue;
    uint32_t queue_family_index;
    VkFormat format;
    VkExtent2D extent;
    // Results:
    bool has_consumed_semaphores;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkCommandPool command_pool;
};

// Fills the header and the pixels of `present` from the first swapchain of `info`, after waiting for its semaphores.
// The image keeps its layout. The pixels are valid until rf_vulkan_readback_finish.
void rf_vulkan_read_frame(struct vulkan_readback *readback, const VkPresentInfoKHR *info, struct present *present);
// Accepts a zeroed struct.
void rf_vulkan_readback_finish(struct vulkan_readback *readback);
