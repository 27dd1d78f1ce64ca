// The protocol between a tool and the library that it preloads into a program. For each frame, the program connects to
// the tool's abstract Unix socket, and then:
//   1. The tool sends one byte. If it needs the frame's pixels, the descriptor of a memory file is attached.
//   2. The program enlarges that file if necessary, stores the pixels at its start, presents the frame, and sends a
//      struct capture_frame_header. The file is the same for every frame.
//   3. The tool injects the next frame's input, and sends one byte, which is 0 if the program must exit.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

// Holds "SEED,FRAME_NANOSECONDS,SOCKET_NAME".
#define CAPTURE_VARIABLE "RENDER_FRAMES_CAPTURE"

constexpr int CAPTURE_BYTES_PER_PIXEL = 4;

// Describes width * height pixels, with 8-bit samples and no padding. The fourth sample of each pixel is ignored.
struct capture_frame_header {
    uint32_t width, height; // 0 if there are no pixels
    bool is_bottom_up, is_bgr;
    char driver[256];
    char failure[256]; // why the pixels cannot be read, or ""
};

// The ancillary data of a message with one descriptor.
union capture_control_buffer {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

// Fills `address` with the abstract socket `name`, and returns its length.
static inline socklen_t rf_capture_make_socket_address(const char *name, struct sockaddr_un *address) {
    size_t length = strnlen(name, sizeof address->sun_path - 1);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}
