// Owned pixel buffers, and operations on pixels and samples. Rows are top-down, without padding.
// Integer samples are sRGB-encoded, with straight alpha. Float samples are linear and premultiplied by alpha.
// A sample has 1 << type bytes, and a level is 1/255 of full scale.
#pragma once

#include <math.h>
#include <string.h>

#include <render-frames/compare.h>

#include "base/error.h"
#include "base/memory.h"

// The limit on each side of a rendered frame or a texture.
constexpr int MAX_IMAGE_DIMENSION = 16384;
// The limits on any other image. The second keeps the sums over one row within 32 bits.
constexpr int MAX_IMAGE_PIXEL_COUNT = MAX_IMAGE_DIMENSION * MAX_IMAGE_DIMENSION;
constexpr int MAX_IMAGE_SIDE_LENGTH = 1'000'000;

struct image {
    int width, height;
    int channel_count; // 3 (RGB) or 4 (RGBA); maps and masks have 1
    enum rf_sample_type type;
    union { // owned
        uint8_t *pixels;
        uint16_t *pixels_u16;
        float *pixels_f32;
    };
    struct image_metadata *metadata; // owned; nullptr unless the image was read from a file
};

// A ring buffer of consecutive rows. `image` has the full height, but its pixels hold only `row_capacity` rows.
struct row_buffer {
    struct image image;
    int row_capacity;
};

// A rectangle of width 0 is empty.
static inline struct rf_image_rect rf_image_rect_compute_union(struct rf_image_rect a, struct rf_image_rect b) {
    if (!a.width || !b.width)
        return a.width ? a : b;
    int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
    return (struct rf_image_rect){.x = x,
                                  .y = y,
                                  .width = MAX(a.x + a.width, b.x + b.width) - x,
                                  .height = MAX(a.y + a.height, b.y + b.height) - y};
}

// Both allocate uninitialized pixels. rf_image_init uses 8-bit samples.
void rf_image_init(struct image *image, int width, int height, int channel_count);
void rf_image_init_with_type(struct image *image, int width, int height, int channel_count, enum rf_sample_type type);
// Fails unless `width` and `height` are from 1 to MAX_IMAGE_SIDE_LENGTH, and their product is at most
// MAX_IMAGE_PIXEL_COUNT.
[[nodiscard]] bool rf_image_check_size(double width, double height, struct rf_error *error);
// The same for `layer_count` images of that size, which are stacked vertically.
[[nodiscard]] bool rf_image_check_stack_size(double width, double height, int layer_count, struct rf_error *error);
void rf_image_finish(struct image *image);
// Takes the size, format and pixels of `replacement`, which has no metadata. Keeps the metadata of `image`.
void rf_image_replace_pixels(struct image *image, struct image replacement);
// Preserves each sample's fraction of full scale, with no transfer function. 16 bits to 8 keeps the high byte.
void rf_image_convert_sample_type(struct image *image, enum rf_sample_type type);
// Keeps only `rect`, which must lie within the image.
void rf_image_crop(struct image *image, struct rf_image_rect rect);
void rf_image_copy(struct image *copy, const struct image *source);
// Adds an opaque alpha channel, or drops the alpha channel.
void rf_image_set_channel_count(struct image *image, int channel_count);
// The same two conversions, to a new image without metadata, which the caller owns. `channel_count` must differ from
// that of `source`.
[[nodiscard]] struct image rf_image_copy_with_sample_type(const struct image *source, enum rf_sample_type type);
[[nodiscard]] struct image rf_image_copy_with_channel_count(const struct image *source, int channel_count);
bool rf_image_has_nan(const struct image *image);
// Returns true if the image has an alpha channel that is 0 in every pixel.
bool rf_image_is_fully_transparent(const struct image *image);
// Returns true if all `count` 8-bit RGBA pixels have an alpha of 255.
bool rf_pixels_are_opaque(const uint8_t *pixels, size_t count);
// Returns the sum of absolute differences (SAD) of `count` samples.
uint32_t rf_samples_compute_sad(const uint8_t *a, const uint8_t *b, size_t count);
// Returns how many of `count` 8-bit pixels have a nonzero sample. `channel_count` is 3 or 4.
uint32_t rf_pixels_count_nonzero(const uint8_t *pixels, size_t count, size_t channel_count);
// Copies `count` RGBA pixels without their alpha.
void rf_pixels_convert_rgba_to_rgb(uint8_t *restrict rgb, const uint8_t *restrict rgba, size_t count);

static inline size_t rf_image_get_pixel_count(const struct image *image) {
    return (size_t)image->width * (size_t)image->height;
}

static inline size_t rf_image_get_samples_per_row(const struct image *image) {
    return (size_t)image->width * (size_t)image->channel_count;
}

static inline size_t rf_image_get_sample_count(const struct image *image) {
    return rf_image_get_pixel_count(image) * (size_t)image->channel_count;
}

static inline size_t rf_image_get_bytes_per_pixel(const struct image *image) {
    return (size_t)image->channel_count << image->type;
}

static inline uint8_t *rf_image_get_pixel(const struct image *image, int x, int y) {
    return image->pixels + ((size_t)y * (size_t)image->width + (size_t)x) * rf_image_get_bytes_per_pixel(image);
}

static inline uint8_t *rf_row_buffer_get_row(const struct row_buffer *rows, int y) {
    return rf_image_get_pixel(&rows->image, 0, y % rows->row_capacity);
}

static inline struct row_buffer rf_image_get_row_buffer(const struct image *image) {
    return (struct row_buffer){.image = *image, .row_capacity = image->height};
}

// Returns the sample at `sample_index`, scaled so that full scale is 1.
static inline float rf_image_get_normalized_sample(const struct image *image, size_t sample_index) {
    return image->type == RF_SAMPLE_F32   ? image->pixels_f32[sample_index]
           : image->type == RF_SAMPLE_U16 ? (float)image->pixels_u16[sample_index] / UINT16_MAX
                                          : (float)image->pixels[sample_index] / UINT8_MAX;
}

// The inverse. An integer sample is clamped and rounded.
static inline void rf_image_set_normalized_sample(struct image *image, size_t sample_index, float value) {
    if (image->type == RF_SAMPLE_F32)
        image->pixels_f32[sample_index] = value;
    else if (image->type == RF_SAMPLE_U16)
        image->pixels_u16[sample_index] = (uint16_t)(CLAMP(value, 0, 1) * UINT16_MAX + 0.5F);
    else
        image->pixels[sample_index] = (uint8_t)(CLAMP(value, 0, 1) * UINT8_MAX + 0.5F);
}

static inline uint32_t rf_float_to_bits(float number) {
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline float rf_float_from_bits(uint32_t bits) {
    float number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

// A half float has a sign, 5 exponent bits and 10 mantissa bits. Shifted to a float's bit positions, its value is 2^112
// times too small.
static inline float rf_float_from_half(uint32_t half) {
    uint32_t bits = (half & 0x7FFFU) << 13, infinity_bits = (half & 0x7C00U) == 0x7C00U ? 0x7F800000U : 0;
    return rf_float_from_bits(rf_float_to_bits(rf_float_from_bits(bits) * 0x1p112F) | infinity_bits |
                              (half & 0x8000U) << 16);
}

// Returns an 8-bit pixel as 0xRRGGBB.
static inline uint32_t rf_image_get_packed_rgb(const struct image *image, size_t pixel_index) {
    const uint8_t *pixel = image->pixels + pixel_index * (size_t)image->channel_count;
    return (uint32_t)pixel[0] << 16 | (uint32_t)pixel[1] << 8 | pixel[2];
}

// The sRGB transfer function, on values from 0 to 1.
float rf_srgb_to_linear(float encoded);
float rf_srgb_from_linear(float linear);
// Parses #rgb or #rrggbb as sRGB-encoded values from 0 to 1. Returns false for any other text.
[[nodiscard]] bool rf_srgb_parse_hex(const char *text, float encoded[3]);
// Builds tables for averaging 8-bit samples. `values` maps the 256 levels to 0..max_value, through the sRGB transfer
// function if `linearize`. `levels` maps each integer in 0..max_value to the nearest level.
void rf_srgb_build_lookup_tables(bool linearize, int max_value, float *values, uint8_t *levels);
