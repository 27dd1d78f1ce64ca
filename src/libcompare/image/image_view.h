// Conversions between struct image and the public struct rf_image_view, which adds a row stride and gray pixels.
// The views must be valid, as <render-frames/compare.h> describes.
#pragma once

#include "image/image.h"

// Returns a view that borrows the pixels of `image`.
static inline struct rf_image_view rf_image_get_view(const struct image *image) {
    return (struct rf_image_view){.pixels = image->pixels,
                                  .width = image->width,
                                  .height = image->height,
                                  .channel_count = image->channel_count,
                                  .type = image->type,
                                  .row_stride = image->width * (ptrdiff_t)rf_image_get_bytes_per_pixel(image)};
}

// Transfers the pixels to the result, and zeroes `image`.
[[nodiscard]] static inline struct rf_image rf_image_move_to_public(struct image *image) {
    struct rf_image result = {.pixels = image->pixels, .view = rf_image_get_view(image)};
    image->pixels = nullptr;
    rf_image_finish(image);
    return result;
}

// Returns row `y` of `view` as an image of height 1 that borrows the pixels. The caller must not modify or free them.
static inline struct image rf_image_view_get_row(const struct rf_image_view *view, int y) {
    return (struct image){.width = view->width,
                          .height = 1,
                          .channel_count = view->channel_count,
                          .type = view->type,
                          .pixels = (uint8_t *)view->pixels + y * view->row_stride};
}

// An RGB or RGBA image that borrows a view's pixels until a conversion needs a copy (copy on write).
struct cow_image {
    struct image image; // read-only unless `owns_pixels`
    bool owns_pixels;
};

// Copies only a view that is gray, padded or bottom-up.
void rf_cow_image_init(struct cow_image *cow, const struct rf_image_view *view);
void rf_cow_image_finish(struct cow_image *cow);
// Returns the image, after copying the pixels if they are borrowed.
struct image *rf_cow_image_get_writable(struct cow_image *cow);
// Takes ownership of `replacement`, and frees the previous pixels if they were owned.
void rf_cow_image_replace(struct cow_image *cow, struct image replacement);
