#include "image/image_view.h"

static void expand_gray_row(uint8_t *rgb, const struct image *gray_row) {
    size_t sample_size = rf_image_get_bytes_per_pixel(gray_row);
    for (size_t i = 0; i < 3 * (size_t)gray_row->width; i++)
        memcpy(rgb + i * sample_size, gray_row->pixels + i / 3 * sample_size, sample_size);
}

void rf_cow_image_init(struct cow_image *cow, const struct rf_image_view *view) {
    *cow = (struct cow_image){.image = rf_image_view_get_row(view, 0)};
    cow->image.height = view->height;
    ptrdiff_t row_size = rf_image_get_view(&cow->image).row_stride;
    if (view->channel_count != 1 && view->row_stride == row_size)
        return;
    rf_image_init_with_type(&cow->image, view->width, view->height, MAX(view->channel_count, 3), view->type);
    cow->owns_pixels = true;
    for (int y = 0; y < view->height; y++) {
        struct image row = rf_image_view_get_row(view, y);
        if (view->channel_count == 1)
            expand_gray_row(rf_image_get_pixel(&cow->image, 0, y), &row);
        else
            memcpy(rf_image_get_pixel(&cow->image, 0, y), row.pixels, (size_t)row_size);
    }
}

void rf_cow_image_finish(struct cow_image *cow) {
    if (cow->owns_pixels)
        rf_image_finish(&cow->image);
    *cow = (struct cow_image){};
}

struct image *rf_cow_image_get_writable(struct cow_image *cow) {
    if (!cow->owns_pixels) {
        struct image copy;
        rf_image_copy(&copy, &cow->image);
        rf_cow_image_replace(cow, copy);
    }
    return &cow->image;
}

void rf_cow_image_replace(struct cow_image *cow, struct image replacement) {
    rf_cow_image_finish(cow);
    *cow = (struct cow_image){.image = replacement, .owns_pixels = true};
}
