#include "gpu/readback_queue.h"

#include <assert.h>

#include "gpu/context.h"
#include "gpu/fence.h"

size_t rf_readback_queue_push(struct readback_queue *queue, struct command_rect rect, enum pixel_format format) {
    assert(queue->count < READBACK_QUEUE_CAPACITY);
    size_t index = (queue->first_index + queue->count++) % READBACK_QUEUE_CAPACITY;
    size_t size = (size_t)rect.width * (size_t)rect.height * rf_target_get_gl_format(format).pixel_size;
    struct pending_readback *entry = &queue->entries[index];
    if (!entry->buffer)
        glGenBuffers(1, &entry->buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, entry->buffer);
    if (entry->size != size)
        glBufferData(GL_PIXEL_PACK_BUFFER, (GLsizeiptr)size, nullptr, GL_STREAM_READ);
    entry->size = size;
    rf_target_read_pixels(rect, format, nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    entry->fence = rf_fence_insert();
    return index;
}

const void *rf_readback_queue_map_oldest(struct readback_queue *queue, struct rf_error *error) {
    assert(queue->count);
    struct pending_readback *entry = &queue->entries[queue->first_index];
    rf_fence_wait_until_signaled(entry->fence);
    if (!rf_gpu_check_errors("reading a frame", error))
        return nullptr;
    glBindBuffer(GL_PIXEL_PACK_BUFFER, entry->buffer);
    const void *pixels = glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)entry->size, GL_MAP_READ_BIT);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    if (!pixels && rf_gpu_check_errors("reading a frame", error))
        rf_error_set(error, RF_ERROR_DRIVER, "the driver cannot map a frame of %zu bytes; use a smaller --size",
                     entry->size);
    return pixels;
}

// An empty queue restarts at entry 0, so that a caller with one frame at a time allocates only one buffer.
static void remove_oldest(struct readback_queue *queue) {
    glDeleteSync(queue->entries[queue->first_index].fence);
    queue->count--;
    queue->first_index = queue->count ? (queue->first_index + 1) % READBACK_QUEUE_CAPACITY : 0;
}

void rf_readback_queue_pop(struct readback_queue *queue) {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, queue->entries[queue->first_index].buffer);
    glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    remove_oldest(queue);
}

void rf_readback_queue_clear(struct readback_queue *queue) {
    while (queue->count)
        remove_oldest(queue);
}

void rf_readback_queue_finish(struct readback_queue *queue) {
    rf_readback_queue_clear(queue);
    for (size_t i = 0; i < READBACK_QUEUE_CAPACITY; i++)
        glDeleteBuffers(1, &queue->entries[i].buffer);
}
