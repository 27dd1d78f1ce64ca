// Asynchronous readback: a first-in, first-out queue of pixel buffers, each with a fence. The device draws the next
// frames while the CPU reads the oldest. The queue owns the GL objects. Rows run from bottom to top.
#pragma once

#include "gpu/target.h"

constexpr size_t READBACK_QUEUE_CAPACITY = 3;

struct pending_readback {
    GLuint buffer;
    size_t size; // in bytes
    GLsync fence;
};

// A zeroed struct is empty.
struct readback_queue {
    struct pending_readback entries[READBACK_QUEUE_CAPACITY];
    size_t first_index, count;
};

// Starts to read `rect` of the bound framebuffer; see rf_target_read_pixels. The queue must not be full. Returns the
// index of the new entry.
size_t rf_readback_queue_push(struct readback_queue *queue, struct command_rect rect, enum pixel_format format);
// Waits for the oldest entry. Returns its pixels, which are valid until rf_readback_queue_pop, or nullptr on error.
[[nodiscard]] const void *rf_readback_queue_map_oldest(struct readback_queue *queue, struct rf_error *error);
// Removes the oldest entry, which must be mapped.
void rf_readback_queue_pop(struct readback_queue *queue);
// Discards all entries, none of which may be mapped.
void rf_readback_queue_clear(struct readback_queue *queue);
void rf_readback_queue_finish(struct readback_queue *queue);
