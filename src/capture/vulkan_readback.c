#include "capture/vulkan_readback.h"

// Calls a device function. Needs a `readback` in scope.
#define VK(name) DEVICE_FUNCTION(readback->device, name)

static constexpr uint32_t MAX_SWAPCHAIN_IMAGES = 64;
static constexpr uint32_t MAX_WAIT_SEMAPHORES = 64;

// Returns UINT32_MAX if there is none. Cached memory is much faster to read.
static uint32_t select_memory_type(const VkPhysicalDeviceMemoryProperties *properties, uint32_t allowed_types) {
    constexpr VkFlags REQUIRED_FLAGS = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t selected = UINT32_MAX;
    for (uint32_t i = 0; i < properties->memoryTypeCount; i++) {
        VkFlags flags = properties->memoryTypes[i].propertyFlags;
        if (allowed_types >> i & 1 && (flags & REQUIRED_FLAGS) == REQUIRED_FLAGS &&
            (selected == UINT32_MAX || flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT))
            selected = i;
    }
    return selected;
}

static VkResult create_mapped_buffer(struct vulkan_readback *readback, void **pixels) {
    VkDevice device = readback->device->handle;
    VkBufferCreateInfo buffer_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = (VkDeviceSize)readback->extent.width * readback->extent.height *
                                              CAPTURE_BYTES_PER_PIXEL,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkResult result = VK(vkCreateBuffer)(device, &buffer_info, nullptr, &readback->buffer);
    if (result != VK_SUCCESS)
        return result;
    VkMemoryRequirements requirements;
    VK(vkGetBufferMemoryRequirements)(device, readback->buffer, &requirements);
    VkMemoryAllocateInfo memory_info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = requirements.size,
        .memoryTypeIndex = select_memory_type(&readback->device->memory_properties, requirements.memoryTypeBits)};
    result = VK(vkAllocateMemory)(device, &memory_info, nullptr, &readback->memory);
    if (result != VK_SUCCESS)
        return result;
    result = VK(vkBindBufferMemory)(device, readback->buffer, readback->memory, 0);
    return result == VK_SUCCESS ? VK(vkMapMemory)(device, readback->memory, 0, VK_WHOLE_SIZE, 0, pixels) : result;
}

static VkResult begin_commands(struct vulkan_readback *readback, VkCommandBuffer *commands) {
    VkDevice device = readback->device->handle;
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = readback->queue_family_index};
    VkResult result = VK(vkCreateCommandPool)(device, &pool_info, nullptr, &readback->command_pool);
    if (result != VK_SUCCESS)
        return result;
    VkCommandBufferAllocateInfo allocate_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = readback->command_pool,
                                                 .commandBufferCount = 1};
    result = VK(vkAllocateCommandBuffers)(device, &allocate_info, commands);
    if (result != VK_SUCCESS)
        return result;
    readback->device->set_loader_data(device, *commands); // the loader does this only for the program's own objects
    return VK(vkBeginCommandBuffer)(*commands,
                                    &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
}

// A full barrier, which also makes the buffer visible to the host.
static void record_transition(const struct vulkan_readback *readback, VkCommandBuffer commands, VkImage image,
                              VkImageLayout old_layout, VkImageLayout new_layout) {
    VkMemoryBarrier memory_barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                      .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    VkImageMemoryBarrier image_barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
        .oldLayout = old_layout,
        .newLayout = new_layout,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1}};
    VK(vkCmdPipelineBarrier)(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory_barrier, 0,
                             nullptr, 1, &image_barrier);
}

static VkResult record_copy(struct vulkan_readback *readback, VkImage image, VkCommandBuffer *commands) {
    VkResult result = begin_commands(readback, commands);
    if (result != VK_SUCCESS)
        return result;
    VkBufferImageCopy region = {
        .imageSubresource = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .layerCount = 1},
        .imageExtent = {.width = readback->extent.width, .height = readback->extent.height, .depth = 1}};
    constexpr VkImageLayout COPY_LAYOUT = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    record_transition(readback, *commands, image, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, COPY_LAYOUT);
    VK(vkCmdCopyImageToBuffer)(*commands, image, COPY_LAYOUT, readback->buffer, 1, &region);
    record_transition(readback, *commands, image, COPY_LAYOUT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    return VK(vkEndCommandBuffer)(*commands);
}

static VkResult submit_and_wait(struct vulkan_readback *readback, const VkPresentInfoKHR *info,
                                VkCommandBuffer commands) {
    VkPipelineStageFlags stages[MAX_WAIT_SEMAPHORES];
    if (info->waitSemaphoreCount > MAX_WAIT_SEMAPHORES)
        return VK_ERROR_TOO_MANY_OBJECTS;
    for (uint32_t i = 0; i < MAX_WAIT_SEMAPHORES; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo submit_info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .waitSemaphoreCount = info->waitSemaphoreCount,
                                .pWaitSemaphores = info->pWaitSemaphores,
                                .pWaitDstStageMask = stages,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
    VkResult result = VK(vkQueueSubmit)(readback->queue, 1, &submit_info, VK_NULL_HANDLE);
    readback->has_consumed_semaphores = result == VK_SUCCESS;
    return result == VK_SUCCESS ? VK(vkQueueWaitIdle)(readback->queue) : result;
}

static VkResult copy_image(struct vulkan_readback *readback, const VkPresentInfoKHR *info, void **pixels) {
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    VkCommandBuffer commands = nullptr;
    VkResult result = VK(vkGetSwapchainImagesKHR)(readback->device->handle, info->pSwapchains[0],
                                                  &(uint32_t){MAX_SWAPCHAIN_IMAGES}, images);
    if (result == VK_SUCCESS)
        result = create_mapped_buffer(readback, pixels);
    if (result == VK_SUCCESS)
        result = record_copy(readback, images[info->pImageIndices[0]], &commands);
    return result == VK_SUCCESS ? submit_and_wait(readback, info, commands) : result;
}

void rf_vulkan_read_frame(struct vulkan_readback *readback, const VkPresentInfoKHR *info, struct present *present) {
    VkFormat format = readback->format;
    bool is_bgr = format == VK_FORMAT_B8G8R8A8_UNORM || format == VK_FORMAT_B8G8R8A8_SRGB;
    if (!is_bgr && format != VK_FORMAT_R8G8B8A8_UNORM && format != VK_FORMAT_R8G8B8A8_SRGB) {
        rf_present_set_failure(present, "its swapchain has VkFormat %d; expected 8-bit RGBA or BGRA", format);
        return;
    }
    void *pixels = nullptr;
    VkResult result = copy_image(readback, info, &pixels);
    if (result != VK_SUCCESS) {
        rf_present_set_failure(present, "the copy of its swapchain image failed with VkResult %d", result);
        return;
    }
    present->header = (struct capture_frame_header){
        .width = readback->extent.width, .height = readback->extent.height, .is_bgr = is_bgr};
    memcpy(present->header.driver, readback->device->driver, sizeof present->header.driver);
    void *shared_pixels = rf_present_map_pixels(present);
    if (shared_pixels && pixels)
        memcpy(shared_pixels, pixels, (size_t)present->header.width * present->header.height * CAPTURE_BYTES_PER_PIXEL);
}

void rf_vulkan_readback_finish(struct vulkan_readback *readback) {
    if (!readback->device)
        return;
    VK(vkDestroyCommandPool)(readback->device->handle, readback->command_pool, nullptr);
    VK(vkDestroyBuffer)(readback->device->handle, readback->buffer, nullptr);
    VK(vkFreeMemory)(readback->device->handle, readback->memory, nullptr);
}
