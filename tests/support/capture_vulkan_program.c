// A Vulkan program for the capture tests. Each frame is one color: its index, the milliseconds since the start, and
// 200.
#define VK_USE_PLATFORM_XLIB_KHR
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <vulkan/vulkan.h>

#include "capture_program.h"

#define CHECK(call) check_result(call, #call)

static constexpr uint32_t MAX_IMAGES = 8;

struct program {
    VkDevice device;
    VkQueue queue;
    VkSwapchainKHR swapchain;
    VkImage images[MAX_IMAGES];
    VkCommandBuffer commands;
    VkSemaphore acquired, rendered;
};

static void check_result(VkResult result, const char *call) {
    if (result >= VK_SUCCESS)
        return;
    fprintf(stderr, "%s returned %d\n", call, result);
    exit(9);
}

static VkInstance create_instance(void) {
    const char *const extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME, VK_KHR_XLIB_SURFACE_EXTENSION_NAME};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .enabledExtensionCount = 2,
                                 .ppEnabledExtensionNames = extensions};
    VkInstance instance = nullptr;
    CHECK(vkCreateInstance(&info, nullptr, &instance));
    return instance;
}

static void create_device(struct program *program, VkInstance instance) {
    VkPhysicalDevice physical_device = nullptr;
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical_device));
    VkDeviceQueueCreateInfo queue_info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue_info,
                               .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = (const char *const[]){VK_KHR_SWAPCHAIN_EXTENSION_NAME}};
    CHECK(vkCreateDevice(physical_device, &info, nullptr, &program->device));
    vkGetDeviceQueue(program->device, 0, 0, &program->queue);
}

static void create_swapchain(struct program *program, VkInstance instance) {
    Display *display = XOpenDisplay(nullptr);
    if (!display)
        exit(9);
    VkXlibSurfaceCreateInfoKHR surface_info = {.sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                                               .dpy = display,
                                               .window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0,
                                                                             CAPTURE_PROGRAM_WIDTH,
                                                                             CAPTURE_PROGRAM_HEIGHT, 0, 0, 0)};
    XMapWindow(display, surface_info.window);
    XSync(display, False);
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .minImageCount = 3,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {.width = CAPTURE_PROGRAM_WIDTH, .height = CAPTURE_PROGRAM_HEIGHT},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    CHECK(vkCreateXlibSurfaceKHR(instance, &surface_info, nullptr, &info.surface));
    CHECK(vkCreateSwapchainKHR(program->device, &info, nullptr, &program->swapchain));
    CHECK(vkGetSwapchainImagesKHR(program->device, program->swapchain, &(uint32_t){MAX_IMAGES}, program->images));
}

static void create_frame_resources(struct program *program) {
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandBufferCount = 1};
    VkSemaphoreCreateInfo semaphore_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    CHECK(vkCreateCommandPool(program->device, &pool_info, nullptr, &info.commandPool));
    CHECK(vkAllocateCommandBuffers(program->device, &info, &program->commands));
    CHECK(vkCreateSemaphore(program->device, &semaphore_info, nullptr, &program->acquired));
    CHECK(vkCreateSemaphore(program->device, &semaphore_info, nullptr, &program->rendered));
}

static void record_clear(VkCommandBuffer commands, VkImage image, VkClearColorValue color) {
    constexpr VkPipelineStageFlags STAGE = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .image = image,
        .subresourceRange = {.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1}};
    CHECK(vkBeginCommandBuffer(commands,
                               &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    vkCmdPipelineBarrier(commands, STAGE, STAGE, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &color, 1, &barrier.subresourceRange);
    barrier.oldLayout = VK_IMAGE_LAYOUT_GENERAL;
    barrier.newLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    vkCmdPipelineBarrier(commands, STAGE, STAGE, 0, 0, nullptr, 0, nullptr, 1, &barrier);
    CHECK(vkEndCommandBuffer(commands));
}

static void present_color(const struct program *program, VkClearColorValue color) {
    uint32_t index = 0;
    CHECK(vkAcquireNextImageKHR(program->device, program->swapchain, UINT64_MAX, program->acquired, nullptr, &index));
    record_clear(program->commands, program->images[index], color);
    VkSubmitInfo submit_info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &program->acquired,
                                .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                .commandBufferCount = 1,
                                .pCommandBuffers = &program->commands,
                                .signalSemaphoreCount = 1,
                                .pSignalSemaphores = &program->rendered};
    VkPresentInfoKHR present_info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                     .waitSemaphoreCount = 1,
                                     .pWaitSemaphores = &program->rendered,
                                     .swapchainCount = 1,
                                     .pSwapchains = &program->swapchain,
                                     .pImageIndices = &index};
    CHECK(vkQueueSubmit(program->queue, 1, &submit_info, nullptr));
    CHECK(vkQueuePresentKHR(program->queue, &present_info));
    CHECK(vkQueueWaitIdle(program->queue));
}

int main(void) {
    struct program program = {};
    VkInstance instance = create_instance();
    create_device(&program, instance);
    create_swapchain(&program, instance);
    create_frame_resources(&program);
    clock_t start_time = clock();
    for (int frame_index = 0;; frame_index++) {
        clock_t milliseconds = (clock() - start_time) / (CLOCKS_PER_SEC / 1000);
        present_color(&program, (VkClearColorValue){
                                    .float32 = {(float)frame_index / 255, (float)milliseconds / 255, 200.F / 255}});
    }
}
