// Encodes WebP stills and animations, with libwebp loaded on first use. Images are 8-bit sRGB with straight alpha.
#pragma once

#include "image/image.h"
#include "shot/options.h"

constexpr int DEFAULT_WEBP_QUALITY = 90;
constexpr int LOSSLESS_WEBP_QUALITY = 100;

// An animation that loops. Zero-initialize to create.
struct webp_animation {
    struct WebPMux *mux;
    size_t frame_count;
};

// Fails if libwebp is missing, or WebP cannot hold an image of this size.
[[nodiscard]] bool rf_webp_check_size(struct frame_size size, struct rf_error *error);
// Fails if players would not keep this rate.
[[nodiscard]] bool rf_webp_check_frame_rate(struct frame_rate frame_rate, struct rf_error *error);
// Appends a complete file. `image` is RGB or RGBA, and `quality` is from 1 to 100.
[[nodiscard]] bool rf_webp_encode_image(const struct image *image, int quality, struct byte_buffer *file,
                                        struct rf_error *error);
// Copies a file from rf_webp_encode_image as the next frame. All frames must have one size.
[[nodiscard]] bool rf_webp_animation_add_frame(struct webp_animation *animation, const uint8_t *file, size_t size,
                                               struct frame_rate frame_rate, struct rf_error *error);
// Writes the animation, which must have a frame, atomically.
[[nodiscard]] bool rf_webp_animation_write(const struct webp_animation *animation, const char *path,
                                           struct rf_error *error);
void rf_webp_animation_finish(struct webp_animation *animation);
