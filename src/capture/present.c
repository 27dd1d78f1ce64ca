#include "capture/present.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/settings.h"
#include "capture/virtual_clock.h"

static _Atomic enum present_api program_api;
static thread_local bool is_presenting;

static void require_transfer(bool has_succeeded) {
    if (has_succeeded)
        return;
    fputs("render-frames: the connection to the capturing process failed\n", stderr);
    _exit(EXIT_FAILURE);
}

static uint8_t receive_byte(int socket_fd) {
    uint8_t value = 0;
    require_transfer(TEMP_FAILURE_RETRY(read(socket_fd, &value, 1)) == 1);
    return value;
}

// Returns the descriptor that is attached to the next byte, or -1.
static int receive_descriptor(int socket_fd) {
    union capture_control_buffer control;
    struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = &(char){}, .iov_len = 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    require_transfer(TEMP_FAILURE_RETRY(recvmsg(socket_fd, &message, MSG_CMSG_CLOEXEC)) == 1);
    require_transfer(!(message.msg_flags & MSG_CTRUNC));
    int descriptor = -1;
    if (CMSG_FIRSTHDR(&message))
        memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    return descriptor;
}

static void send_bytes(int socket_fd, const void *data, size_t size) {
    for (size_t offset = 0; offset < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket_fd, (const char *)data + offset, size - offset, MSG_NOSIGNAL));
        require_transfer(count > 0);
        offset += (size_t)count;
    }
}

bool rf_present_begin(struct present *present, enum present_api api) {
    atomic_compare_exchange_strong(&program_api, &(enum present_api){PRESENT_API_NONE}, api);
    if (is_presenting || program_api != api)
        return false;
    is_presenting = true;
    rf_clock_begin_present();
    struct sockaddr_un address;
    socklen_t length = rf_capture_make_socket_address(rf_capture_get_settings()->socket_name, &address);
    *present = (struct present){.socket_fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    require_transfer(present->socket_fd >= 0);
    require_transfer(TEMP_FAILURE_RETRY(connect(present->socket_fd, (struct sockaddr *)&address, length)) == 0);
    present->pixel_fd = receive_descriptor(present->socket_fd);
    present->needs_pixels = present->pixel_fd >= 0;
    return true;
}

void *rf_present_map_pixels(struct present *present) {
    // The tool serializes the frames of all threads.
    static void *mapping;
    static size_t mapped_size;
    uint32_t width = present->header.width, height = present->header.height;
    size_t size = (size_t)width * height * CAPTURE_BYTES_PER_PIXEL;
    if (size <= mapped_size)
        return mapping;
    struct stat status;
    bool has_size = fstat(present->pixel_fd, &status) == 0 &&
                    ((size_t)status.st_size >= size || ftruncate(present->pixel_fd, (off_t)size) == 0);
    void *larger =
        has_size ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, present->pixel_fd, 0) : MAP_FAILED;
    if (larger == MAP_FAILED) {
        rf_present_set_failure(present, "it has no shared memory for %ux%u pixels: %s", width, height, strerror(errno));
        return nullptr;
    }
    if (mapping)
        munmap(mapping, mapped_size);
    mapped_size = size;
    return mapping = larger;
}

void rf_present_set_failure(struct present *present, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(present->header.failure, sizeof present->header.failure, format, arguments);
    va_end(arguments);
    present->header.width = present->header.height = 0;
}

void rf_present_end(struct present *present) {
    if (present->needs_pixels)
        close(present->pixel_fd);
    send_bytes(present->socket_fd, &present->header, sizeof present->header);
    if (!receive_byte(present->socket_fd))
        _exit(EXIT_SUCCESS);
    close(present->socket_fd);
    rf_clock_end_present();
    is_presenting = false;
}
