#include "compare/precision.h"

#include <string.h>

// Clamps differences, so that a few edge samples that another CPU rounds differently cannot dominate a window.
static constexpr int MAX_STEPS = 8;
// The difference that a highlight outlier counts as, without that clamp.
static constexpr int HIGHLIGHT_STEPS = 127;
static constexpr int HIGHLIGHT_MARGIN_STEPS = 256;
// A float has this many more mantissa bits than a half float, whose step is 1/1024 of a stop.
static constexpr int EXTRA_MANTISSA_BITS = 13;

// Maps floats to integer codes, in steps: linearly below `knee`, and logarithmically above it.
struct log_encoding {
    float knee, peak;
    int32_t min_code, white_code;
    float levels_per_code;
};

static inline int32_t encode_sample(float value, float knee, float peak) {
    float magnitude = fabsf(value) < peak ? fabsf(value) : peak;
    int32_t code = (int32_t)((rf_float_to_bits(magnitude + knee) - rf_float_to_bits(knee)) >> EXTRA_MANTISSA_BITS);
    return value < 0 ? -code : code;
}

// Raises `max_positive_bits` and `max_negative_bits` to the bit patterns of the largest finite magnitudes of each sign,
// which sort like their values. Returns the number of nonfinite samples.
SIMD_TARGET_CLONES static uint32_t expand_range(const float *values, size_t count, int32_t *max_positive_bits,
                                                int32_t *max_negative_bits) {
    int32_t positive_bits = *max_positive_bits, negative_bits = *max_negative_bits;
    uint32_t nonfinite_count = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits = (int32_t)rf_float_to_bits(values[i]), magnitude = bits & INT32_MAX;
        int32_t finite_mask = -(magnitude < (int32_t)rf_float_to_bits(INFINITY));
        nonfinite_count += (uint32_t)(finite_mask + 1);
        positive_bits = MAX(positive_bits, bits & finite_mask);
        negative_bits = MAX(negative_bits, (bits ^ INT32_MIN) & finite_mask);
    }
    *max_positive_bits = positive_bits;
    *max_negative_bits = negative_bits;
    return nonfinite_count;
}

static void find_nonfinite_samples(struct quantized_pair *pair, const struct image *expected,
                                   const struct image *actual) {
    for (size_t i = 0; i < rf_image_get_sample_count(expected); i++) {
        float a = expected->pixels_f32[i], b = actual->pixels_f32[i];
        size_t pixel = i / (size_t)expected->channel_count, width = (size_t)expected->width;
        if (a == b || (isfinite(a) && isfinite(b)))
            continue;
        if (!pair->nonfinite_count)
            pair->first_nonfinite =
                (struct rf_image_rect){.x = (int)(pixel % width), .y = (int)(pixel / width), .width = 1, .height = 1};
        pair->nonfinite_count++;
    }
}

static struct log_encoding compute_encoding(struct quantized_pair *pair, const struct image *expected,
                                            const struct image *actual) {
    const float knee_fraction = 1.0F / 16, min_peak = 1e-30F, max_peak = 1e37F;
    if (expected->type == RF_SAMPLE_U16)
        return (struct log_encoding){.white_code = INT32_MAX, .levels_per_code = (float)UINT8_MAX / UINT16_MAX};
    int32_t positive_bits = 0, negative_bits = 0;
    uint32_t nonfinite_count =
        expand_range(expected->pixels_f32, rf_image_get_sample_count(expected), &positive_bits, &negative_bits);
    nonfinite_count +=
        expand_range(actual->pixels_f32, rf_image_get_sample_count(actual), &positive_bits, &negative_bits);
    if (nonfinite_count)
        find_nonfinite_samples(pair, expected, actual);
    float peak = CLAMP(rf_float_from_bits((uint32_t)MAX(positive_bits, negative_bits)), min_peak, max_peak),
          knee = MIN(peak, 1) * knee_fraction;
    int32_t min_code = encode_sample(-rf_float_from_bits((uint32_t)negative_bits), knee, peak);
    return (struct log_encoding){.knee = knee,
                                 .peak = peak,
                                 .min_code = min_code,
                                 .white_code = encode_sample(1, knee, max_peak),
                                 .levels_per_code = UINT8_MAX / (float)(encode_sample(peak, knee, peak) - min_code)};
}

SIMD_TARGET_CLONES static void encode_row(int32_t *restrict codes, uint8_t *restrict levels, const struct image *image,
                                          int y, struct log_encoding encoding) {
    size_t count = rf_image_get_samples_per_row(image);
    const void *row = rf_image_get_pixel(image, 0, y);
    if (image->type == RF_SAMPLE_U16)
        for (size_t i = 0; i < count; i++)
            codes[i] = ((const uint16_t *)row)[i];
    else
        for (size_t i = 0; i < count; i++)
            codes[i] = encode_sample(((const float *)row)[i], encoding.knee, encoding.peak);
    for (size_t i = 0; i < count; i++)
        levels[i] = (uint8_t)(int32_t)((float)(MAX(codes[i], encoding.min_code) - encoding.min_code) *
                                           encoding.levels_per_code +
                                       0.5F);
}

// Returns true if a sample above white differs by more than HIGHLIGHT_MARGIN_STEPS.
SIMD_TARGET_CLONES static bool subtract_row(uint8_t *restrict steps, const int32_t *a, const int32_t *b, size_t count,
                                            int step_shift, int32_t white_code) {
    int32_t has_highlight = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t difference = abs(b[i] - a[i]), magnitude = MIN(difference >> step_shift, MAX_STEPS);
        steps[i] = (uint8_t)(STEP_DIFFERENCE_BIAS + (b[i] < a[i] ? -magnitude : magnitude));
        has_highlight |= (MAX(a[i], b[i]) > white_code) & (difference > HIGHLIGHT_MARGIN_STEPS);
    }
    return has_highlight;
}

// Returns true if `code` is above white, and more than the margin above its whole 3×3 neighborhood in `other`.
static bool is_highlight_outlier(int32_t code, const struct image *other, int y, size_t sample,
                                 struct log_encoding encoding) {
    int x = (int)sample / other->channel_count;
    bool is_outlier = code > encoding.white_code;
    for (int i = 0; is_outlier && i < 9; i++) {
        const float *neighbor = (const float *)rf_image_get_pixel(other, CLAMP(x + i % 3 - 1, 0, other->width - 1),
                                                                  CLAMP(y + i / 3 - 1, 0, other->height - 1));
        is_outlier =
            code > encode_sample(neighbor[sample % (size_t)other->channel_count], encoding.knee, encoding.peak) +
                       HIGHLIGHT_MARGIN_STEPS;
    }
    return is_outlier;
}

// Sets `differs` to 1 or 0 for each sample of row `y`. Zeros of either sign are equal.
SIMD_TARGET_CLONES static void compare_row(uint8_t *restrict differs, const struct image *a, const struct image *b,
                                           int y) {
    const void *row_a = rf_image_get_pixel(a, 0, y), *row_b = rf_image_get_pixel(b, 0, y);
    size_t count = rf_image_get_samples_per_row(a);
    if (a->type == RF_SAMPLE_U16)
        for (size_t i = 0; i < count; i++)
            differs[i] = ((const uint16_t *)row_a)[i] != ((const uint16_t *)row_b)[i];
    else
        for (size_t i = 0; i < count; i++)
            differs[i] = ((const float *)row_a)[i] != ((const float *)row_b)[i];
}

static void record_changed_pixels(struct quantized_pair *pair, const struct image *expected, const struct image *actual,
                                  int y) {
    uint8_t *differs = rf_image_get_pixel(&pair->step_differences, 0, y);
    compare_row(differs, expected, actual, y);
    const uint8_t *first = memchr(differs, 1, rf_image_get_samples_per_row(expected)),
                  *last = memrchr(differs, 1, rf_image_get_samples_per_row(expected));
    if (!first)
        return;
    int left = (int)(first - differs) / expected->channel_count,
        width = (int)(last - differs) / expected->channel_count + 1 - left;
    pair->changed_pixel_count +=
        rf_pixels_count_nonzero(differs, (size_t)expected->width, (size_t)expected->channel_count);
    pair->bounds = rf_image_rect_compute_union(pair->bounds,
                                               (struct rf_image_rect){.x = left, .y = y, .width = width, .height = 1});
}

void rf_quantized_pair_init(struct quantized_pair *pair, const struct image *expected, const struct image *actual,
                            int step_shift) {
    *pair = (struct quantized_pair){};
    struct log_encoding encoding = compute_encoding(pair, expected, actual);
    size_t count = rf_image_get_samples_per_row(expected);
    int32_t *a = rf_memory_alloc_zeroed(2 * count, sizeof *a), *b = a + count;
    struct image *outputs[] = {&pair->levels[0], &pair->levels[1], &pair->step_differences};
    for (size_t i = 0; i < ARRAY_SIZE(outputs); i++)
        rf_image_init(outputs[i], expected->width, expected->height, expected->channel_count);
    for (int y = 0; y < expected->height; y++) {
        uint8_t *steps = rf_image_get_pixel(&pair->step_differences, 0, y);
        record_changed_pixels(pair, expected, actual, y);
        encode_row(a, rf_image_get_pixel(&pair->levels[0], 0, y), expected, y, encoding);
        encode_row(b, rf_image_get_pixel(&pair->levels[1], 0, y), actual, y, encoding);
        if (subtract_row(steps, a, b, count, step_shift, encoding.white_code))
            for (size_t i = 0; i < count; i++)
                if (abs(a[i] - b[i]) > HIGHLIGHT_MARGIN_STEPS &&
                    is_highlight_outlier(MAX(a[i], b[i]), a[i] > b[i] ? actual : expected, y, i, encoding))
                    steps[i] = STEP_DIFFERENCE_BIAS + HIGHLIGHT_STEPS;
    }
    free(a);
}

void rf_quantized_pair_finish(struct quantized_pair *pair) {
    rf_image_finish(&pair->levels[0]);
    rf_image_finish(&pair->levels[1]);
    rf_image_finish(&pair->step_differences);
}
