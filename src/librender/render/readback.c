#include "render/readback.h"

#include <string.h>

#include "gpu/target.h"

static void store_color_row(float *samples, const vec4s *row, int width, size_t channel_count) {
    for (int x = 0; x < width; x++, samples += channel_count) {
        memcpy(samples, &row[x], 3 * sizeof *samples);
        samples[channel_count - 1] = row[x].raw[channel_count - 1];
    }
}

static void store_float_row(struct image *image, int y, const vec4s *row, enum aov aov, float far_distance) {
    size_t index = (size_t)y * rf_image_get_samples_per_row(image);
    if (aov == AOV_COLOR) {
        store_color_row(image->pixels_f32 + index, row, image->width, (size_t)image->channel_count);
        return;
    }
    for (int x = 0; x < image->width; x++)
        for (int c = 0; c < image->channel_count; c++, index++)
            if (aov == AOV_NAN)
                image->pixels[index] = isfinite(row[x].x + row[x].y + row[x].z) ? 0 : UINT8_MAX;
            else if (image->type == RF_SAMPLE_U16)
                image->pixels_u16[index] = (uint16_t)lroundf(glm_min(row[x].x / far_distance, 1) * UINT16_MAX);
            else
                image->pixels_f32[index] = row[x].x;
}

enum pixel_format rf_readback_select_format(const struct readback_desc *desc) {
    return desc->aov == AOV_NAN || desc->layout.type != RF_SAMPLE_U8 ? PIXEL_RGBA32F : PIXEL_RGBA8;
}

static size_t get_row_size(const struct readback_desc *desc) {
    return (size_t)desc->layout.width * rf_target_get_gl_format(rf_readback_select_format(desc)).pixel_size;
}

// `first_row` counts from the bottom.
static void convert_rows(struct image *image, const struct readback_desc *desc, int first_row, int row_count,
                         const uint8_t *row) {
    size_t row_size = get_row_size(desc);
    bool is_float = rf_readback_select_format(desc) == PIXEL_RGBA32F;
    for (int i = 0, y = image->height - 1 - first_row; i < row_count; i++, y--, row += row_size)
        if (is_float)
            store_float_row(image, y, (const void *)row, desc->aov, desc->far_distance);
        else if (image->channel_count == 3)
            rf_pixels_convert_rgba_to_rgb(rf_image_get_pixel(image, 0, y), row, (size_t)image->width);
        else
            memcpy(rf_image_get_pixel(image, 0, y), row, row_size);
}

void rf_readback_convert_pixels(struct image *image, const struct readback_desc *desc, const void *pixels) {
    convert_rows(image, desc, 0, image->height, pixels);
}

void rf_readback_read_image(struct image *image, const struct readback_desc *desc, struct byte_buffer *scratch) {
    constexpr int batch_row_count = 32; // few enough to be converted while they are still in the CPU cache
    LIST_RESIZE(*scratch, batch_row_count * get_row_size(desc));
    for (int first_row = 0; first_row < image->height; first_row += batch_row_count) {
        int row_count = MIN(batch_row_count, image->height - first_row);
        rf_target_read_pixels((struct command_rect){.y = first_row, .width = image->width, .height = row_count},
                              rf_readback_select_format(desc), scratch->items);
        convert_rows(image, desc, first_row, row_count, scratch->items);
    }
}
