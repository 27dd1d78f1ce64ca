#include "compare/diagnosis.h"

#include <math.h>

#include "base/hash.h"

// A translation must divide the distance between the images by more than this factor.
static constexpr int MIN_SHIFT_IMPROVEMENT_FACTOR = 3;
// Translations are indexed as a row-major 3×3 grid.
static constexpr int ZERO_SHIFT_INDEX = 4;

// The earlier row wins a tie, so axis-aligned translations come first.
static const struct {
    int shift_index;
    enum rf_diagnosis diagnosis;
} shift_candidates[] = {
    {3, RF_DIAGNOSIS_SHIFTED_LEFT},      {5, RF_DIAGNOSIS_SHIFTED_RIGHT},      {1, RF_DIAGNOSIS_SHIFTED_UP},
    {7, RF_DIAGNOSIS_SHIFTED_DOWN},      {0, RF_DIAGNOSIS_SHIFTED_UP_LEFT},    {2, RF_DIAGNOSIS_SHIFTED_UP_RIGHT},
    {6, RF_DIAGNOSIS_SHIFTED_DOWN_LEFT}, {8, RF_DIAGNOSIS_SHIFTED_DOWN_RIGHT},
};

const char *rf_diagnosis_get_description(enum rf_diagnosis diagnosis) {
    static const char *const descriptions[] = {
        [RF_DIAGNOSIS_NONE] = nullptr,
        [RF_DIAGNOSIS_SHIFTED_LEFT] = "shifted a pixel left",
        [RF_DIAGNOSIS_SHIFTED_RIGHT] = "shifted a pixel right",
        [RF_DIAGNOSIS_SHIFTED_UP] = "shifted a pixel up",
        [RF_DIAGNOSIS_SHIFTED_DOWN] = "shifted a pixel down",
        [RF_DIAGNOSIS_SHIFTED_UP_LEFT] = "shifted a pixel up and left",
        [RF_DIAGNOSIS_SHIFTED_UP_RIGHT] = "shifted a pixel up and right",
        [RF_DIAGNOSIS_SHIFTED_DOWN_LEFT] = "shifted a pixel down and left",
        [RF_DIAGNOSIS_SHIFTED_DOWN_RIGHT] = "shifted a pixel down and right",
        [RF_DIAGNOSIS_BLANK] = "blank",
        [RF_DIAGNOSIS_FLIPPED_Y] = "flipped upside down",
        [RF_DIAGNOSIS_FLIPPED_X] = "flipped left to right",
        [RF_DIAGNOSIS_ROTATED_180] = "turned half way round",
        [RF_DIAGNOSIS_RED_BLUE_SWAPPED] = "red and blue swapped",
        [RF_DIAGNOSIS_SRGB_ENCODED_TWICE] = "sRGB applied twice",
        [RF_DIAGNOSIS_SRGB_NOT_ENCODED] = "sRGB not applied",
        [RF_DIAGNOSIS_EDGES_MOVED] = "edges have moved",
        [RF_DIAGNOSIS_AREA_TINTED] = "a wide area's colour differs",
        [RF_DIAGNOSIS_ROW_DIFFERS] = "a row differs",
        [RF_DIAGNOSIS_COLUMN_DIFFERS] = "a column differs",
        [RF_DIAGNOSIS_SMOOTH_REGION_DIFFERS] = "something differs where the picture is smooth",
        [RF_DIAGNOSIS_REGION_DIFFERS] = "a region differs",
        [RF_DIAGNOSIS_SMALL_FEATURES_DIFFER] = "small features are brighter or darker",
    };
    return descriptions[diagnosis];
}

// Returns the SAD of row `y` without its first and last pixel, after undoing translation `shift_index` in `actual`.
static uint32_t compute_row_distance(const struct row_buffer *expected, const struct row_buffer *actual,
                                     int shift_index, int y) {
    size_t pixel_stride = (size_t)expected->image.channel_count;
    return rf_samples_compute_sad(rf_row_buffer_get_row(expected, y) + pixel_stride,
                                  rf_row_buffer_get_row(actual, y + shift_index / 3 - 1) +
                                      (size_t)(shift_index % 3) * pixel_stride,
                                  rf_image_get_samples_per_row(&expected->image) - 2 * pixel_stride);
}

// Stops early once the sum exceeds `cutoff`.
static uint64_t compute_shifted_distance(const struct image *expected, const struct image *actual, int shift_index,
                                         uint64_t cutoff) {
    constexpr int PASS_COUNT = 16; // interleaved rows let a wrong translation reach the cutoff early
    const struct row_buffer expected_rows = rf_image_get_row_buffer(expected);
    const struct row_buffer actual_rows = rf_image_get_row_buffer(actual);
    uint64_t sum = 0;
    for (int pass = 0; pass < PASS_COUNT; pass++)
        for (int y = 1 + pass; y < expected->height - 1 && sum <= cutoff; y += PASS_COUNT)
            sum += compute_row_distance(&expected_rows, &actual_rows, shift_index, y);
    return sum;
}

static bool is_interior_row(const struct image *image, int y) {
    return y > 0 && y < image->height - 1 && image->width > 2;
}

// One pass for all translations loads each expected sample once. `expected` starts at a row's second pixel.
SIMD_TARGET_CLONES static void add_shifted_distances(uint64_t sums[9], const uint8_t *expected,
                                                     const uint8_t *const actual[3], size_t count,
                                                     size_t pixel_stride) {
    uint32_t row_sums[9] = {};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 9
        for (size_t shift = 0; shift < 9; shift++)
            row_sums[shift] += (uint32_t)abs(expected[i] - actual[shift / 3][i + shift % 3 * pixel_stride]);
    }
#pragma GCC unroll 9
    for (size_t shift = 0; shift < 9; shift++)
        sums[shift] += row_sums[shift];
}

void rf_shift_bounds_add_row(struct shift_bounds *bounds, const struct row_buffer *expected,
                             const struct row_buffer *actual, int y) {
    if (!is_interior_row(&expected->image, y))
        return;
    size_t pixel_stride = (size_t)expected->image.channel_count;
    const uint8_t *const actual_rows[] = {rf_row_buffer_get_row(actual, y - 1), rf_row_buffer_get_row(actual, y),
                                          rf_row_buffer_get_row(actual, y + 1)};
    add_shifted_distances(bounds->min_distances, rf_row_buffer_get_row(expected, y) + pixel_stride, actual_rows,
                          rf_image_get_samples_per_row(&expected->image) - 2 * pixel_stride, pixel_stride);
}

void rf_shift_bounds_add_row_pruned(struct shift_bounds *bounds, const struct row_buffer *expected,
                                    const struct row_buffer *actual, int y) {
    if (!is_interior_row(&expected->image, y))
        return;
    bounds->min_distances[ZERO_SHIFT_INDEX] += compute_row_distance(expected, actual, ZERO_SHIFT_INDEX, y);
    // A translation that is already worse than required skips this row. Its first skip needs a margin of one level in
    // 64 samples, so that noise above the image's first edges does not make the right translation inexact.
    uint64_t cutoff = bounds->min_distances[ZERO_SHIFT_INDEX] * 3 / 8;
    uint64_t margin = rf_image_get_sample_count(&expected->image) / 64;
    for (size_t i = 0; i < ARRAY_SIZE(shift_candidates); i++) {
        int index = shift_candidates[i].shift_index;
        if (bounds->min_distances[index] <= cutoff + (bounds->has_skipped_rows[index] ? 0 : margin))
            bounds->min_distances[index] += compute_row_distance(expected, actual, index, y);
        else
            bounds->has_skipped_rows[index] = true;
    }
}

bool rf_shift_bounds_detect_shift(const struct shift_bounds *bounds, enum rf_diagnosis *diagnosis) {
    uint64_t min_distance = bounds->min_distances[ZERO_SHIFT_INDEX] / MIN_SHIFT_IMPROVEMENT_FACTOR;
    bool is_exact = true;
    *diagnosis = RF_DIAGNOSIS_NONE;
    for (size_t i = 0; i < ARRAY_SIZE(shift_candidates); i++) {
        int index = shift_candidates[i].shift_index;
        if (bounds->min_distances[index] < min_distance) {
            min_distance = bounds->min_distances[index];
            *diagnosis = shift_candidates[i].diagnosis;
            is_exact = !bounds->has_skipped_rows[index];
        }
    }
    return is_exact;
}

enum rf_diagnosis rf_diagnosis_detect_shift(const struct image *expected, const struct image *actual) {
    if (expected->width <= 2)
        return RF_DIAGNOSIS_NONE;
    enum rf_diagnosis diagnosis = RF_DIAGNOSIS_NONE;
    uint64_t min_distance =
        compute_shifted_distance(expected, actual, ZERO_SHIFT_INDEX, UINT64_MAX) / MIN_SHIFT_IMPROVEMENT_FACTOR;
    for (size_t i = 0; i < ARRAY_SIZE(shift_candidates) && min_distance; i++) {
        uint64_t distance = compute_shifted_distance(expected, actual, shift_candidates[i].shift_index, min_distance);
        if (distance < min_distance) {
            min_distance = distance;
            diagnosis = shift_candidates[i].diagnosis;
        }
    }
    return diagnosis;
}

static uint32_t compute_fingerprint_distance(const struct fingerprint *a, const struct fingerprint *b) {
    return rf_samples_compute_sad((const uint8_t *)a->samples, (const uint8_t *)b->samples, sizeof a->samples);
}

enum rf_diagnosis rf_diagnosis_classify_mismatch(const struct fingerprint *expected, const struct fingerprint *actual) {
    static const enum rf_diagnosis hypotheses[] = {
        RF_DIAGNOSIS_NONE,
        RF_DIAGNOSIS_FLIPPED_Y,
        RF_DIAGNOSIS_FLIPPED_X,
        RF_DIAGNOSIS_ROTATED_180,
        RF_DIAGNOSIS_RED_BLUE_SWAPPED,
        RF_DIAGNOSIS_SRGB_ENCODED_TWICE,
        RF_DIAGNOSIS_SRGB_NOT_ENCODED,
    };
    if (!actual->is_nonuniform && expected->is_nonuniform)
        return RF_DIAGNOSIS_BLANK;
    // A difference of at most one level per pixel is too small to classify.
    if (compute_fingerprint_distance(expected, actual) <= FINGERPRINT_HEIGHT * FINGERPRINT_WIDTH)
        return RF_DIAGNOSIS_NONE;
    float encoded[256], decoded[256], residuals[ARRAY_SIZE(hypotheses)] = {};
    for (int level = 0; level < 256; level++) {
        encoded[level] = 255 * rf_srgb_from_linear((float)level / 255);
        decoded[level] = 255 * rf_srgb_to_linear((float)level / 255);
    }
    for (int i = 0; i < (int)sizeof expected->samples; i++) {
        int c = i % 3, x = i / 3 % FINGERPRINT_WIDTH, y = i / 3 / FINGERPRINT_WIDTH;
        int mirrored_x = FINGERPRINT_WIDTH - 1 - x, mirrored_y = FINGERPRINT_HEIGHT - 1 - y;
        const uint8_t *pixel = expected->samples[y][x];
        const float predictions[ARRAY_SIZE(hypotheses)] = {pixel[c],
                                                           expected->samples[mirrored_y][x][c],
                                                           expected->samples[y][mirrored_x][c],
                                                           expected->samples[mirrored_y][mirrored_x][c],
                                                           pixel[2 - c],
                                                           encoded[pixel[c]],
                                                           decoded[pixel[c]]};
        for (size_t k = 0; k < ARRAY_SIZE(hypotheses); k++)
            residuals[k] += fabsf(predictions[k] - (float)actual->samples[y][x][c]);
    }
    residuals[0] /= 4; // a hypothesis must explain three quarters of the difference
    size_t best_index = 0;
    for (size_t k = 1; k < ARRAY_SIZE(hypotheses); k++)
        if (residuals[k] < residuals[best_index])
            best_index = k;
    return hypotheses[best_index];
}

// Returns a jittered coordinate in one of `stratum_count` equal intervals of `size` pixels. The second half of the
// strata mirrors the first.
static int get_sample_coordinate(int stratum, int stratum_count, int size, int seed) {
    int folded_stratum = MIN(stratum, stratum_count - 1 - stratum);
    double jitter = rf_random_generate_double(&(uint64_t){(uint64_t)(seed * stratum_count + folded_stratum)});
    int coordinate = (int)((folded_stratum + jitter) * size / stratum_count);
    return stratum == folded_stratum ? coordinate : size - 1 - coordinate;
}

void rf_fingerprint_add_row(struct fingerprint *fingerprint, const struct row_buffer *rows, int y) {
    const struct image *image = &rows->image;
    const uint8_t *row = rf_row_buffer_get_row(rows, y);
    size_t pixel_stride = (size_t)image->channel_count;
    if (y == 0)
        memcpy(fingerprint->first_pixel, row, pixel_stride);
    if (!fingerprint->is_nonuniform)
        fingerprint->is_nonuniform =
            memcmp(fingerprint->first_pixel, row, pixel_stride) != 0 ||
            memcmp(row, row + pixel_stride, rf_image_get_samples_per_row(image) - pixel_stride) != 0;
    while (fingerprint->row_count < FINGERPRINT_HEIGHT &&
           get_sample_coordinate(fingerprint->row_count, FINGERPRINT_HEIGHT, image->height, 0) == y) {
        int row_index = fingerprint->row_count;
        int seed = FINGERPRINT_HEIGHT + MIN(row_index, FINGERPRINT_HEIGHT - 1 - row_index);
        for (int x = 0; x < FINGERPRINT_WIDTH; x++)
            memcpy(fingerprint->samples[row_index][x],
                   row + (size_t)get_sample_coordinate(x, FINGERPRINT_WIDTH, image->width, seed) * pixel_stride, 3);
        fingerprint->row_count++;
    }
}

struct fingerprint rf_fingerprint_compute(const struct image *image) {
    struct fingerprint fingerprint = {};
    struct row_buffer rows = rf_image_get_row_buffer(image);
    for (int y = 0; y < image->height; y++)
        rf_fingerprint_add_row(&fingerprint, &rows, y);
    return fingerprint;
}

static double compute_mean_distance(const struct fingerprint *fingerprints, size_t frame_count, int offset) {
    size_t pair_count = frame_count - (size_t)abs(offset);
    const struct fingerprint *expected = fingerprints + 2 * (size_t)MAX(offset, 0);
    const struct fingerprint *actual = fingerprints + 2 * (size_t)MAX(-offset, 0) + 1;
    double sum = 0;
    for (size_t i = 0; i < pair_count; i++)
        sum += compute_fingerprint_distance(&expected[2 * i], &actual[2 * i]);
    return sum / (double)pair_count;
}

int rf_diagnosis_detect_frame_offset(const struct fingerprint *fingerprints, size_t frame_count) {
    constexpr size_t MAX_FRAME_OFFSET = 30;
    int best_offset = 0, max_offset = (int)MIN(frame_count / 2, MAX_FRAME_OFFSET);
    double min_distance = compute_mean_distance(fingerprints, frame_count, 0) / 4;
    for (int i = 2; i <= 2 * max_offset + 1; i++) {
        int offset = i % 2 ? i / 2 : -i / 2; // -1, 1, -2, 2, ...
        double distance = compute_mean_distance(fingerprints, frame_count, offset);
        if (distance < min_distance) {
            min_distance = distance;
            best_offset = offset;
        }
    }
    return best_offset;
}
