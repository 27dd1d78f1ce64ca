// The shared memory into which a captured program reads its frames. See capture/protocol.h.
#pragma once

#include "capture/protocol.h"
#include "image/image.h"

// A zeroed buffer can be finished.
struct pixel_buffer {
    int descriptor; // of a memory file that can only grow
    void *mapping;
    size_t mapped_size;
};

[[nodiscard]] bool rf_pixel_buffer_init(struct pixel_buffer *buffer, struct rf_error *error);
// Sends one byte with the descriptor attached. Ignores a closed connection.
void rf_pixel_buffer_send(const struct pixel_buffer *buffer, int socket_fd);
// Maps the pixels that `header` describes. Returns false if the file is smaller.
[[nodiscard]] bool rf_pixel_buffer_map(struct pixel_buffer *buffer, const struct capture_frame_header *header);
// Replaces `image`, which is zeroed or an earlier result, by the mapped pixels as 8-bit RGB.
void rf_pixel_buffer_convert(const struct pixel_buffer *buffer, const struct capture_frame_header *header,
                             struct image *image);
void rf_pixel_buffer_finish(struct pixel_buffer *buffer);
