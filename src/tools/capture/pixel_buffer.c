#include "capture/pixel_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool rf_pixel_buffer_init(struct pixel_buffer *buffer, struct rf_error *error) {
    *buffer = (struct pixel_buffer){.descriptor = memfd_create("captured frame", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    if (buffer->descriptor < 0 || fcntl(buffer->descriptor, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        return FAIL(error, RF_ERROR_SYSTEM, "cannot create shared memory for the frames: %s", strerror(errno));
    return true;
}

void rf_pixel_buffer_send(const struct pixel_buffer *buffer, int socket_fd) {
    union capture_control_buffer control = {};
    control.header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &buffer->descriptor, sizeof(int));
    const struct msghdr message = {.msg_iov = &(struct iovec){.iov_base = &(char){}, .iov_len = 1},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    sendmsg(socket_fd, &message, MSG_NOSIGNAL);
}

bool rf_pixel_buffer_map(struct pixel_buffer *buffer, const struct capture_frame_header *header) {
    size_t size = (size_t)header->width * header->height * CAPTURE_BYTES_PER_PIXEL;
    struct stat status;
    if (size <= buffer->mapped_size)
        return true;
    if (fstat(buffer->descriptor, &status) != 0 || (size_t)status.st_size < size)
        return false;
    void *mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, buffer->descriptor, 0);
    if (mapping == MAP_FAILED)
        return false;
    if (buffer->mapping)
        munmap(buffer->mapping, buffer->mapped_size);
    buffer->mapping = mapping;
    buffer->mapped_size = size;
    return true;
}

SIMD_TARGET_CLONES static void convert_bgra_to_rgb(uint8_t *restrict rgb, const uint8_t *restrict bgra, size_t count) {
    typedef uint8_t u8x16 [[gnu::vector_size(16)]];
    size_t i = 0;
    for (u8x16 pixels; 3 * i + sizeof pixels <= 3 * count; i += 4) { // the next store overwrites the 4 extra bytes
        memcpy(&pixels, bgra + 4 * i, sizeof pixels);
        pixels = __builtin_shufflevector(pixels, pixels, 2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 3, 7, 11, 15);
        memcpy(rgb + 3 * i, &pixels, sizeof pixels);
    }
    for (; i < count; i++)
        for (size_t c = 0; c < 3; c++)
            rgb[3 * i + c] = bgra[4 * i + 2 - c];
}

void rf_pixel_buffer_convert(const struct pixel_buffer *buffer, const struct capture_frame_header *header,
                             struct image *image) {
    if (image->width != (int)header->width || image->height != (int)header->height) {
        rf_image_finish(image);
        rf_image_init(image, (int)header->width, (int)header->height, 3);
    }
    const uint8_t *source = buffer->mapping;
    for (int y = 0; y < image->height; y++, source += (size_t)header->width * CAPTURE_BYTES_PER_PIXEL) {
        uint8_t *row = rf_image_get_pixel(image, 0, header->is_bottom_up ? image->height - 1 - y : y);
        if (header->is_bgr)
            convert_bgra_to_rgb(row, source, header->width);
        else
            rf_pixels_convert_rgba_to_rgb(row, source, header->width);
    }
}

void rf_pixel_buffer_finish(struct pixel_buffer *buffer) {
    if (buffer->mapping)
        munmap(buffer->mapping, buffer->mapped_size);
    if (buffer->descriptor > 0)
        close(buffer->descriptor);
    *buffer = (struct pixel_buffer){};
}
