#include "image/image.h"

#include <math.h>
#include <string.h>

#include "image/metadata_types.h"

void rf_image_init_with_type(struct image *image, int width, int height, int channel_count, enum rf_sample_type type) {
    *image = (struct image){.width = width, .height = height, .channel_count = channel_count, .type = type};
    image->pixels = rf_memory_realloc(nullptr, rf_image_get_pixel_count(image), rf_image_get_bytes_per_pixel(image));
}

void rf_image_init(struct image *image, int width, int height, int channel_count) {
    rf_image_init_with_type(image, width, height, channel_count, RF_SAMPLE_U8);
}

bool rf_image_check_size(double width, double height, struct rf_error *error) {
    if (!(fmin(width, height) >= 1))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "the image is %.0fx%.0f; its width and height must be from 1 to %d",
                    width, height, MAX_IMAGE_SIDE_LENGTH);
    if (fmax(width, height) > MAX_IMAGE_SIDE_LENGTH || width * height > MAX_IMAGE_PIXEL_COUNT)
        return FAIL(
            error, RF_ERROR_LIMIT_EXCEEDED,
            "the image is %.0fx%.0f, and the limits are %d pixels per side and the area of %dx%d; scale or split it",
            width, height, MAX_IMAGE_SIDE_LENGTH, MAX_IMAGE_DIMENSION, MAX_IMAGE_DIMENSION);
    return true;
}

bool rf_image_check_stack_size(double width, double height, int layer_count, struct rf_error *error) {
    if (!rf_image_check_size(width, height, error))
        return false;
    if (!rf_image_check_size(width, height * layer_count, error))
        return FAIL_WITH_CONTEXT(error, "with its %d layers stacked", layer_count);
    return true;
}

void rf_image_finish(struct image *image) {
    free(image->pixels);
    rf_metadata_destroy(image->metadata);
    *image = (struct image){};
}

void rf_image_replace_pixels(struct image *image, struct image replacement) {
    free(image->pixels);
    replacement.metadata = image->metadata;
    *image = replacement;
}

void rf_image_crop(struct image *image, struct rf_image_rect rect) {
    size_t row_size = (size_t)rect.width * rf_image_get_bytes_per_pixel(image);
    for (int y = 0; y < rect.height; y++)
        memmove(image->pixels + (size_t)y * row_size, rf_image_get_pixel(image, rect.x, rect.y + y), row_size);
    image->width = rect.width;
    image->height = rect.height;
}

void rf_image_copy(struct image *copy, const struct image *source) {
    *copy = *source;
    copy->pixels =
        rf_memory_duplicate(source->pixels, rf_image_get_pixel_count(source), rf_image_get_bytes_per_pixel(source));
    copy->metadata = rf_metadata_copy(source->metadata);
}

struct image rf_image_copy_with_sample_type(const struct image *source, enum rf_sample_type type) {
    struct image copy;
    rf_image_init_with_type(&copy, source->width, source->height, source->channel_count, type);
    for (size_t i = 0; i < rf_image_get_sample_count(&copy); i++)
        if (source->type == RF_SAMPLE_U16 && type == RF_SAMPLE_U8)
            copy.pixels[i] = (uint8_t)(source->pixels_u16[i] >> 8);
        else
            rf_image_set_normalized_sample(&copy, i, rf_image_get_normalized_sample(source, i));
    return copy;
}

void rf_image_convert_sample_type(struct image *image, enum rf_sample_type type) {
    if (image->type == type)
        return;
    rf_image_replace_pixels(image, rf_image_copy_with_sample_type(image, type));
}

SIMD_TARGET_CLONES void rf_pixels_convert_rgba_to_rgb(uint8_t *restrict rgb, const uint8_t *restrict rgba,
                                                      size_t count) {
    typedef uint8_t u8x16 [[gnu::vector_size(16)]];
    size_t i = 0;
    for (u8x16 pixels; 3 * i + sizeof pixels <= 3 * count; i += 4) { // the next store overwrites the 4 extra bytes
        memcpy(&pixels, rgba + 4 * i, sizeof pixels);
        pixels = (u8x16){pixels[0],  pixels[1],  pixels[2],  pixels[4],  pixels[5], pixels[6], pixels[8],  pixels[9],
                         pixels[10], pixels[12], pixels[13], pixels[14], pixels[3], pixels[7], pixels[11], pixels[15]};
        memcpy(rgb + 3 * i, &pixels, sizeof pixels);
    }
    for (; i < count; i++)
        memcpy(rgb + 3 * i, rgba + 4 * i, 3);
}

SIMD_TARGET_CLONES uint32_t rf_samples_compute_sad(const uint8_t *a, const uint8_t *b, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint32_t)abs(a[i] - b[i]);
    return sum;
}

SIMD_TARGET_CLONES uint32_t rf_pixels_count_nonzero(const uint8_t *pixels, size_t count, size_t channel_count) {
    uint32_t nonzero_count = 0;
    if (channel_count == 3)
        for (size_t i = 0; i < count; i++)
            nonzero_count += (pixels[3 * i] | pixels[3 * i + 1] | pixels[3 * i + 2]) != 0;
    else
        for (size_t i = 0; i < count; i++)
            nonzero_count += (pixels[4 * i] | pixels[4 * i + 1] | pixels[4 * i + 2] | pixels[4 * i + 3]) != 0;
    return nonzero_count;
}

// Inlined, so that `sample_size` is a compile-time constant.
static inline void copy_rgb_channels(struct image *destination, const struct image *source, size_t sample_size,
                                     const void *opaque_alpha) {
    for (size_t i = 0, pixel_count = rf_image_get_pixel_count(destination); i < pixel_count; i++) {
        uint8_t *pixel = destination->pixels + i * (size_t)destination->channel_count * sample_size;
        memcpy(pixel, source->pixels + i * (size_t)source->channel_count * sample_size, 3 * sample_size);
        if (destination->channel_count == 4)
            memcpy(pixel + 3 * sample_size, opaque_alpha, sample_size);
    }
}

struct image rf_image_copy_with_channel_count(const struct image *source, int channel_count) {
    struct image copy;
    rf_image_init_with_type(&copy, source->width, source->height, channel_count, source->type);
    if (source->type == RF_SAMPLE_F32)
        copy_rgb_channels(&copy, source, sizeof(float), &(float){1});
    else if (source->type == RF_SAMPLE_U16)
        copy_rgb_channels(&copy, source, sizeof(uint16_t), &(uint16_t){UINT16_MAX});
    else if (channel_count == 4)
        copy_rgb_channels(&copy, source, 1, &(uint8_t){UINT8_MAX});
    else
        rf_pixels_convert_rgba_to_rgb(copy.pixels, source->pixels, rf_image_get_pixel_count(&copy));
    return copy;
}

void rf_image_set_channel_count(struct image *image, int channel_count) {
    if (image->channel_count == channel_count)
        return;
    rf_image_replace_pixels(image, rf_image_copy_with_channel_count(image, channel_count));
}

bool rf_image_has_nan(const struct image *image) {
    for (size_t i = 0; image->type == RF_SAMPLE_F32 && i < rf_image_get_sample_count(image); i++)
        if (isnan(image->pixels_f32[i]))
            return true;
    return false;
}

bool rf_image_is_fully_transparent(const struct image *image) {
    if (image->channel_count != 4)
        return false;
    for (size_t i = 3; i < rf_image_get_sample_count(image); i += 4)
        if (rf_image_get_normalized_sample(image, i) != 0)
            return false;
    return true;
}

SIMD_TARGET_CLONES bool rf_pixels_are_opaque(const uint8_t *pixels, size_t count) {
    uint32_t common_bits = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = 0;
        memcpy(&pixel, pixels + 4 * i, sizeof pixel);
        common_bits &= pixel;
    }
    return ((const uint8_t *)&common_bits)[3] == UINT8_MAX;
}

float rf_srgb_to_linear(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : powf((encoded + 0.055F) / 1.055F, 2.4F);
}

float rf_srgb_from_linear(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
}

bool rf_srgb_parse_hex(const char *text, float encoded[3]) {
    size_t digit_count = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digit_count != 3 && digit_count != 6) || text[digit_count + 1])
        return false;
    unsigned long value = strtoul(text + 1, nullptr, 16), max_value = digit_count == 3 ? 15 : 255;
    for (int c = 2; c >= 0; c--, value /= max_value + 1)
        encoded[c] = (float)(value & max_value) / (float)max_value;
    return true;
}

void rf_srgb_build_lookup_tables(bool linearize, int max_value, float *values, uint8_t *levels) {
    for (int level = 0; level < 256; level++)
        values[level] = (float)max_value * (linearize ? rf_srgb_to_linear((float)level / 255) : (float)level / 255);
    for (int value = 0, level = 0; value <= max_value; value++) {
        while (level < 255 && (float)(2 * value) > values[level] + values[level + 1])
            level++;
        levels[value] = (uint8_t)level;
    }
}
