#include "api/buffer.h"

#include <stdckdint.h>
#include <string.h>

static const struct pixel_layout {
    const char *name;
    enum rf_sample_type type;
    int channel_count;
} pixel_layouts[] = {
    [RF_RENDER_FORMAT_RGB8] = {"RGB8", RF_SAMPLE_U8, 3},
    [RF_RENDER_FORMAT_RGBA8] = {"RGBA8", RF_SAMPLE_U8, 4},
    [RF_RENDER_FORMAT_RGB16] = {"RGB16", RF_SAMPLE_U16, 3},
    [RF_RENDER_FORMAT_RGBA16] = {"RGBA16", RF_SAMPLE_U16, 4},
    [RF_RENDER_FORMAT_RGB32F] = {"RGB32F", RF_SAMPLE_F32, 3},
    [RF_RENDER_FORMAT_RGBA32F] = {"RGBA32F", RF_SAMPLE_F32, 4},
};

static size_t get_row_size(const struct rf_render_buffer *buffer) {
    const struct pixel_layout *layout = &pixel_layouts[buffer->format];
    return (size_t)buffer->width * ((size_t)layout->channel_count << layout->type);
}

static bool validate_format(enum rf_render_format format, enum rf_render_pass pass, const struct shot_options *options,
                            struct rf_error *error) {
    if ((size_t)format >= ARRAY_SIZE(pixel_layouts))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "buffer.format is %d; expected 0 to %d", (int)format,
                    RF_RENDER_FORMAT_RGBA32F);
    const struct pixel_layout *layout = &pixel_layouts[format];
    if (layout->type == RF_SAMPLE_U16 && pass != RF_RENDER_PASS_DEPTH)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "buffer.format is %s, which only the depth pass has; use an 8-bit or float format", layout->name);
    if (layout->channel_count == 3 && pass == RF_RENDER_PASS_COLOR &&
        options->background.kind == BACKGROUND_TRANSPARENT)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "buffer.format is %s, which cannot hold a transparent background; use a format with alpha",
                    layout->name);
    return true;
}

bool rf_api_buffer_validate(const struct rf_render_buffer *buffer, enum rf_render_pass pass,
                            const struct shot_options *options, struct rf_error *error) {
    if (!buffer || !buffer->pixels)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "%s is NULL", buffer ? "buffer.pixels" : "buffer");
    if (!validate_format(buffer->format, pass, options, error))
        return false;
    if (buffer->width != options->size.width || buffer->height != options->size.height)
        return FAIL(error, RF_ERROR_SIZE_MISMATCH, "the buffer is %dx%d; expected the renderer's size, %dx%d",
                    buffer->width, buffer->height, options->size.width, options->size.height);
    ptrdiff_t stride = buffer->row_stride, min_stride = (ptrdiff_t)get_row_size(buffer), total_size = 0;
    if ((stride < min_stride && stride > -min_stride) || ckd_mul(&total_size, stride, buffer->height))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "buffer.row_stride is %td bytes; expected a magnitude of %td to %td",
                    stride, min_stride, PTRDIFF_MAX / buffer->height);
    return true;
}

enum rf_sample_type rf_api_buffer_get_sample_type(const struct rf_render_buffer *buffer) {
    return pixel_layouts[buffer->format].type;
}

// Inlined with a constant `sample_size`, so that each memcpy becomes a move.
[[gnu::always_inline]] static inline void expand_row(uint8_t *rgba, const uint8_t *rgb, int width, const void *alpha,
                                                     size_t sample_size) {
    for (int x = 0; x < width; x++, rgba += 4 * sample_size, rgb += 3 * sample_size) {
        memcpy(rgba, rgb, 3 * sample_size);
        memcpy(rgba + 3 * sample_size, alpha, sample_size);
    }
}

void rf_api_buffer_store_image(const struct rf_render_buffer *buffer, const struct image *image) {
    for (int y = 0; y < image->height; y++) {
        uint8_t *destination = (uint8_t *)buffer->pixels + y * buffer->row_stride;
        const uint8_t *source = rf_image_get_pixel(image, 0, y);
        if (image->channel_count == pixel_layouts[buffer->format].channel_count)
            memcpy(destination, source, get_row_size(buffer));
        else if (image->type == RF_SAMPLE_U8)
            expand_row(destination, source, image->width, &(uint8_t){UINT8_MAX}, sizeof(uint8_t));
        else if (image->type == RF_SAMPLE_U16)
            expand_row(destination, source, image->width, &(uint16_t){UINT16_MAX}, sizeof(uint16_t));
        else
            expand_row(destination, source, image->width, &(float){1}, sizeof(float));
    }
}
