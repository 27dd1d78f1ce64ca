#include "compare/operand.h"

#include <float.h>

#include "compare/options.h"
#include "image/metadata.h"

void rf_operand_premultiply_u8(struct image *image) {
    for (uint8_t *pixel = image->pixels; pixel < image->pixels + rf_image_get_sample_count(image); pixel += 4)
        for (int c = 0; c < 3 && pixel[3] < 255; c++)
            pixel[c] = (uint8_t)((pixel[c] * pixel[3] + 127) / 255);
}

static void premultiply_u16(struct image *image) {
    for (uint16_t *pixel = image->pixels_u16; pixel < image->pixels_u16 + rf_image_get_sample_count(image); pixel += 4)
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint16_t)(((uint32_t)pixel[c] * pixel[3] + UINT16_MAX / 2) / UINT16_MAX);
}

static bool is_opaque_u16(const struct image *image) {
    for (size_t i = 3; i < rf_image_get_sample_count(image); i += 4)
        if (image->pixels_u16[i] != UINT16_MAX)
            return false;
    return true;
}

static void premultiply_alpha(struct cow_image *operand) {
    const struct image *image = &operand->image;
    if (image->type == RF_SAMPLE_U16 && !is_opaque_u16(image))
        premultiply_u16(rf_cow_image_get_writable(operand));
    else if (image->type == RF_SAMPLE_U8 && !rf_pixels_are_opaque(image->pixels, rf_image_get_pixel_count(image)))
        rf_operand_premultiply_u8(rf_cow_image_get_writable(operand));
}

// Undoes the rounding of integer samples that were stored as floats. 8-bit samples may have been stored as half floats.
static void snap_to_integer_samples(struct image *floats, const struct image *integers) {
    float relative_tolerance = integers->type == RF_SAMPLE_U8 ? 0x1p-11F : 2 * FLT_EPSILON;
    for (size_t i = 0; i < rf_image_get_sample_count(floats); i++) {
        float value = rf_image_get_normalized_sample(integers, i);
        if (fabsf(floats->pixels_f32[i] - value) <= relative_tolerance * value)
            floats->pixels_f32[i] = value;
    }
}

static bool hides_transparent_colors(const struct rf_compare_options *options) {
    return !options->ignore_alpha && !rf_compare_options_are_exact(options);
}

bool rf_operands_convert_to_common_format(struct cow_image *expected, struct cow_image *actual,
                                          const struct rf_compare_options *options) {
    bool has_zero_alpha = hides_transparent_colors(options) && (rf_image_is_fully_transparent(&expected->image) ||
                                                                rf_image_is_fully_transparent(&actual->image));
    int channel_count = options->ignore_alpha ? 3 : MAX(expected->image.channel_count, actual->image.channel_count);
    enum rf_sample_type type = MAX(expected->image.type, actual->image.type);
    struct cow_image *operands[] = {expected, actual};
    for (size_t i = 0; i < ARRAY_SIZE(operands); i++) {
        const struct image *image = &operands[i]->image;
        if (image->channel_count == 4 && hides_transparent_colors(options) && !has_zero_alpha)
            premultiply_alpha(operands[i]);
        if (image->channel_count != channel_count)
            rf_cow_image_replace(operands[i], rf_image_copy_with_channel_count(image, channel_count));
    }
    for (size_t i = 0; i < ARRAY_SIZE(operands); i++) {
        const struct image *image = &operands[i]->image;
        if (image->type == type)
            continue;
        if (type == RF_SAMPLE_F32)
            snap_to_integer_samples(rf_cow_image_get_writable(operands[!i]), image);
        rf_cow_image_replace(operands[i], rf_image_copy_with_sample_type(image, type));
    }
    return has_zero_alpha;
}

static bool is_masked(const struct image *mask_row, size_t x) {
    size_t first_sample = x * (size_t)mask_row->channel_count;
    float sum = 0;
    for (size_t c = 0; c < (size_t)MIN(mask_row->channel_count, 3); c++)
        sum += rf_image_get_normalized_sample(mask_row, first_sample + c);
    return sum > 0 && (mask_row->channel_count < 4 || rf_image_get_normalized_sample(mask_row, first_sample + 3) > 0);
}

// Sets `is_excluded` to 1 or 0 for each of the `width` pixels of row `y`, and returns the number of ones.
static size_t mark_excluded_pixels(uint8_t *is_excluded, int width, int y, int layer_height,
                                   const struct rf_compare_options *options) {
    memset(is_excluded, 0, (size_t)width);
    for (size_t i = 0; i < options->ignored_rect_count; i++) {
        const struct rf_image_rect *rect = &options->ignored_rects[i];
        int row = rect->y < layer_height ? y % layer_height : y;
        if (row >= rect->y && row - rect->y < rect->height && rect->x < width)
            memset(is_excluded + rect->x, 1, (size_t)MIN(rect->width, width - rect->x));
    }
    if (options->mask.pixels) {
        struct image mask_row = rf_image_view_get_row(&options->mask, y % options->mask.height);
        for (size_t x = 0; x < (size_t)width; x++)
            is_excluded[x] |= is_masked(&mask_row, x);
    }
    size_t count = 0;
    for (int x = 0; x < width; x++)
        count += is_excluded[x];
    return count;
}

static bool is_mask_size_valid(const struct rf_image_view *mask, const struct image *image, int layer_height) {
    return mask->width == image->width && (mask->height == image->height || mask->height == layer_height);
}

static void equalize_pixel(struct cow_image *expected, struct cow_image *actual, int x, int y) {
    size_t pixel_size = rf_image_get_bytes_per_pixel(&expected->image);
    // An excluded float must neither count as NaN nor set the peak of the log encoding.
    if (expected->image.type == RF_SAMPLE_F32)
        memset(rf_image_get_pixel(rf_cow_image_get_writable(expected), x, y), 0, pixel_size);
    memcpy(rf_image_get_pixel(rf_cow_image_get_writable(actual), x, y), rf_image_get_pixel(&expected->image, x, y),
           pixel_size);
}

bool rf_operands_exclude_pixels(struct cow_image *expected, struct cow_image *actual,
                                const struct rf_compare_options *options, int layer_height, size_t *excluded_count,
                                struct rf_error *error) {
    int width = expected->image.width, height = expected->image.height;
    const struct rf_image_view *mask = &options->mask;
    if (mask->pixels && !is_mask_size_valid(mask, &expected->image, layer_height))
        return FAIL(error, RF_ERROR_SIZE_MISMATCH, "the mask is %dx%d, but the images are %dx%d; resize the mask",
                    mask->width, mask->height, width, layer_height);
    uint8_t *is_excluded = rf_memory_realloc(nullptr, (size_t)width, 1);
    *excluded_count = 0;
    for (int y = 0; y < height; y++) {
        size_t count = mark_excluded_pixels(is_excluded, width, y, layer_height, options);
        for (int x = 0; count && x < width; x++)
            if (is_excluded[x])
                equalize_pixel(expected, actual, x, y);
        *excluded_count += count;
    }
    free(is_excluded);
    if (*excluded_count == rf_image_get_pixel_count(&expected->image))
        return FAIL(error, RF_ERROR_EMPTY_INPUT,
                    "every pixel is ignored or masked, so there is nothing to compare; exclude fewer than all %dx%d",
                    width, height);
    return true;
}

static bool has_equal_color(const struct image *image, size_t pixel_index, size_t other_index, int channel_count) {
    size_t stride = (size_t)image->channel_count;
    for (size_t c = 0; c < (size_t)channel_count; c++)
        if (rf_image_get_normalized_sample(image, pixel_index * stride + c) !=
            rf_image_get_normalized_sample(image, other_index * stride + c))
            return false;
    return true;
}

static bool are_included_pixels_equal(const struct image *image, int layer_height,
                                      const struct rf_compare_options *options) {
    int channel_count = options->ignore_alpha ? MIN(image->channel_count, 3) : image->channel_count;
    size_t width = (size_t)image->width, first_index = SIZE_MAX;
    uint8_t *is_excluded = rf_memory_realloc(nullptr, width, 1);
    bool are_equal = true;
    for (int y = 0; are_equal && y < image->height; y++) {
        mark_excluded_pixels(is_excluded, image->width, y, layer_height, options);
        for (size_t x = 0; are_equal && x < width; x++) {
            if (is_excluded[x])
                continue;
            first_index = MIN(first_index, (size_t)y * width + x);
            are_equal = has_equal_color(image, (size_t)y * width + x, first_index, channel_count);
        }
    }
    free(is_excluded);
    return are_equal;
}

bool rf_operand_is_blank(const struct image *image, const struct rf_compare_options *options) {
    struct rf_compare_options usable_options = *options;
    int layer_height = image->height / rf_metadata_get_layer_count(image->metadata);
    // The comparison reports a mask of another size.
    if (!is_mask_size_valid(&options->mask, image, layer_height))
        usable_options.mask.pixels = nullptr;
    [[gnu::cleanup(rf_cow_image_finish)]] struct cow_image operand = {.image = *image};
    if (image->channel_count == 4 && hides_transparent_colors(options) && !rf_image_is_fully_transparent(image))
        premultiply_alpha(&operand);
    return are_included_pixels_equal(&operand.image, layer_height, &usable_options);
}
