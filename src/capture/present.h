// The presentation of one frame: the program's side of capture/protocol.h. If the tool is gone, the process exits.
#pragma once

#include "capture/protocol.h"

enum present_api : int { PRESENT_API_NONE, PRESENT_API_GL, PRESENT_API_VULKAN };

struct present {
    int socket_fd;
    int pixel_fd; // valid if `needs_pixels` is set
    bool needs_pixels;
    struct capture_frame_header header; // the caller fills it if `needs_pixels` is set
};

// Returns false if the call is not a frame: it is nested in another, or the program has presented with another API.
// That excludes a GL driver that presents through Vulkan.
[[nodiscard]] bool rf_present_begin(struct present *present, enum present_api api);
// Returns the memory, shared with the tool, for the pixels that `present->header` describes. On failure, sets the
// reason and returns nullptr.
[[nodiscard]] void *rf_present_map_pixels(struct present *present);
// Sets the reason why the pixels cannot be read, as a clause about the program: "it has no ...".
[[gnu::format(printf, 2, 3)]] void rf_present_set_failure(struct present *present, const char *format, ...);
// Sends the frame, waits for the next frame's input, and advances the clock.
void rf_present_end(struct present *present);
