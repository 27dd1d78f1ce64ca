// A Vulkan layer that takes a frame at vkQueuePresentKHR. It is part of the preloaded library, to share its clock.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture/interpose.h"
#include "capture/vulkan_readback.h"

enum object_kind : int { OBJECT_INSTANCE, OBJECT_DEVICE, OBJECT_QUEUE, OBJECT_SWAPCHAIN };

// What the layer knows about a Vulkan object. A record is overwritten when its key is reused, and is never freed.
struct record {
    struct record *next;
    enum object_kind kind;
    uint64_t key;
    union {
        struct {
            VkInstance handle;
            PFN_vkGetInstanceProcAddr get_proc_address;
        } instance;
        struct vulkan_device device;
        uint32_t queue_family_index;
        struct {
            VkFormat format;
            VkExtent2D extent;
        } swapchain;
    };
};

#define INSTANCE_FUNCTION(record, name)                                                                                \
    ((PFN_##name)(record)->instance.get_proc_address((record)->instance.handle, #name))

// Returns the object's record, which is zeroed if it is new.
static struct record *get_record(enum object_kind kind, uint64_t key) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct record *records;
    pthread_mutex_lock(&mutex);
    struct record *record = records;
    while (record && (record->kind != kind || record->key != key))
        record = record->next;
    if (!record) {
        record = malloc(sizeof *record);
        if (!record)
            abort();
        *record = (struct record){.next = records, .kind = kind, .key = key};
        records = record;
    }
    pthread_mutex_unlock(&mutex);
    return record;
}

// A dispatchable handle points to the loader's dispatch table, which an instance or a device shares with its children.
static struct record *get_owner_record(enum object_kind kind, const void *handle) {
    return get_record(kind, *(const uintptr_t *)handle);
}

static struct vulkan_device *get_device(const void *handle) {
    return &get_owner_record(OBJECT_DEVICE, handle)->device;
}

// VkLayerInstanceCreateInfo and VkLayerDeviceCreateInfo start with the same three members.
static void *find_loader_info(const void *chain, VkStructureType type, VkLayerFunction function) {
    const VkLayerDeviceCreateInfo *info = chain;
    while (info && (info->sType != type || info->function != function))
        info = info->pNext;
    return (void *)info;
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance) {
    VkLayerInstanceCreateInfo *link =
        find_loader_info(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    PFN_vkGetInstanceProcAddr get_proc_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)get_proc_address(nullptr, "vkCreateInstance"))(info, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
    struct record *record = get_owner_record(OBJECT_INSTANCE, *instance);
    record->instance.handle = *instance;
    record->instance.get_proc_address = get_proc_address;
    return result;
}

static void describe_device(const struct record *instance, VkPhysicalDevice physical_device,
                            struct vulkan_device *device) {
    VkPhysicalDeviceProperties properties;
    INSTANCE_FUNCTION(instance, vkGetPhysicalDeviceProperties)(physical_device, &properties);
    INSTANCE_FUNCTION(instance, vkGetPhysicalDeviceMemoryProperties)(physical_device, &device->memory_properties);
    snprintf(device->driver, sizeof device->driver, "%.180s, Vulkan %u.%u.%u, driver version %#x",
             properties.deviceName, VK_API_VERSION_MAJOR(properties.apiVersion),
             VK_API_VERSION_MINOR(properties.apiVersion), VK_API_VERSION_PATCH(properties.apiVersion),
             properties.driverVersion);
}

static VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *handle) {
    constexpr VkStructureType INFO_TYPE = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
    VkLayerDeviceCreateInfo *link = find_loader_info(info->pNext, INFO_TYPE, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback = find_loader_info(info->pNext, INFO_TYPE, VK_LOADER_DATA_CALLBACK);
    if (!link || !callback)
        return VK_ERROR_INITIALIZATION_FAILED;
    const struct record *instance = get_owner_record(OBJECT_INSTANCE, physical_device);
    PFN_vkGetDeviceProcAddr get_proc_address = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = INSTANCE_FUNCTION(instance, vkCreateDevice)(physical_device, info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    struct vulkan_device *device = get_device(*handle);
    *device = (struct vulkan_device){
        .handle = *handle, .get_proc_address = get_proc_address, .set_loader_data = callback->u.pfnSetDeviceLoaderData};
    describe_device(instance, physical_device, device);
    return result;
}

static void get_device_queue(VkDevice device, uint32_t family_index, uint32_t queue_index, VkQueue *queue) {
    DEVICE_FUNCTION(get_device(device), vkGetDeviceQueue)(device, family_index, queue_index, queue);
    get_record(OBJECT_QUEUE, (uintptr_t)*queue)->queue_family_index = family_index;
}

static void get_device_queue_2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue) {
    DEVICE_FUNCTION(get_device(device), vkGetDeviceQueue2)(device, info, queue);
    get_record(OBJECT_QUEUE, (uintptr_t)*queue)->queue_family_index = info->queueFamilyIndex;
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *swapchain) {
    VkSwapchainCreateInfoKHR readable_info = *info;
    readable_info.imageUsage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    readable_info.clipped = VK_FALSE;
    VkResult result =
        DEVICE_FUNCTION(get_device(device), vkCreateSwapchainKHR)(device, &readable_info, allocator, swapchain);
    if (result != VK_SUCCESS)
        return result;
    struct record *record = get_record(OBJECT_SWAPCHAIN, (uint64_t)*swapchain);
    record->swapchain.format = info->imageFormat;
    record->swapchain.extent = info->imageExtent;
    return result;
}

static VkResult present_queue(VkQueue queue, const VkPresentInfoKHR *info) {
    const struct vulkan_device *device = get_device(queue);
    struct present present;
    if (!rf_present_begin(&present, PRESENT_API_VULKAN))
        return DEVICE_FUNCTION(device, vkQueuePresentKHR)(queue, info);
    struct vulkan_readback readback = {};
    if (present.needs_pixels) {
        const struct record *record = get_record(OBJECT_SWAPCHAIN, (uint64_t)info->pSwapchains[0]);
        readback = (struct vulkan_readback){.device = device,
                                            .queue = queue,
                                            .queue_family_index =
                                                get_record(OBJECT_QUEUE, (uintptr_t)queue)->queue_family_index,
                                            .format = record->swapchain.format,
                                            .extent = record->swapchain.extent};
        rf_vulkan_read_frame(&readback, info, &present);
    }
    VkPresentInfoKHR forwarded_info = *info;
    if (readback.has_consumed_semaphores)
        forwarded_info.waitSemaphoreCount = 0;
    VkResult result = DEVICE_FUNCTION(device, vkQueuePresentKHR)(queue, &forwarded_info);
    rf_present_end(&present);
    rf_vulkan_readback_finish(&readback);
    return result;
}

static PFN_vkVoidFunction substitute_hook(const char *name, PFN_vkVoidFunction next);

static PFN_vkVoidFunction get_device_proc_address(VkDevice device, const char *name) {
    return substitute_hook(name, get_device(device)->get_proc_address(device, name));
}

static PFN_vkVoidFunction get_instance_proc_address(VkInstance instance, const char *name) {
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_address;
    if (!instance)
        return nullptr;
    return substitute_hook(name,
                           get_owner_record(OBJECT_INSTANCE, instance)->instance.get_proc_address(instance, name));
}

// A function that the next layer lacks stays absent.
static PFN_vkVoidFunction substitute_hook(const char *name, PFN_vkVoidFunction next) {
    static const struct {
        const char *name;
        PFN_vkVoidFunction replacement;
    } hooks[] = {
        {.name = "vkGetDeviceProcAddr", .replacement = (PFN_vkVoidFunction)get_device_proc_address},
        {.name = "vkGetDeviceQueue", .replacement = (PFN_vkVoidFunction)get_device_queue},
        {.name = "vkGetDeviceQueue2", .replacement = (PFN_vkVoidFunction)get_device_queue_2},
        {.name = "vkCreateSwapchainKHR", .replacement = (PFN_vkVoidFunction)create_swapchain},
        {.name = "vkQueuePresentKHR", .replacement = (PFN_vkVoidFunction)present_queue},
    };
    for (size_t i = 0; next && i < sizeof hooks / sizeof *hooks; i++)
        if (strcmp(hooks[i].name, name) == 0)
            return hooks[i].replacement;
    return next;
}

// vulkan_layer.json names this function. The standard name would interpose that of every other layer.
// NOLINTNEXTLINE(misc-use-internal-linkage): the dynamic loader resolves it
EXPORT VkResult rf_vulkan_negotiate_interface(VkNegotiateLayerInterface *interface);
VkResult rf_vulkan_negotiate_interface(VkNegotiateLayerInterface *interface) {
    constexpr uint32_t INTERFACE_VERSION = 2;
    if (interface->loaderLayerInterfaceVersion < INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = INTERFACE_VERSION;
    interface->pfnGetInstanceProcAddr = get_instance_proc_address;
    interface->pfnGetDeviceProcAddr = get_device_proc_address;
    interface->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
