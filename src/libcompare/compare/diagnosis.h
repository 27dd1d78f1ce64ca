// Classifies how an actual image, or a sequence, deviates from the expected one.
// Both images are 8-bit, with equal size and channel count.
#pragma once

#include "image/image.h"

// Returns a static string, or nullptr for RF_DIAGNOSIS_NONE. The strings are JSON values that programs match on.
const char *rf_diagnosis_get_description(enum rf_diagnosis diagnosis);

// Returns the one-pixel translation that explains most of the difference, or RF_DIAGNOSIS_NONE.
enum rf_diagnosis rf_diagnosis_detect_shift(const struct image *expected, const struct image *actual);

// Sums of absolute differences for the 3×3 translations, accumulated row by row. Starts zeroed.
struct shift_bounds {
    uint64_t min_distances[9];
    bool has_skipped_rows[9]; // then the distance is only a lower bound
};

// Both buffers must also hold rows y - 1 and y + 1.
void rf_shift_bounds_add_row(struct shift_bounds *bounds, const struct row_buffer *expected,
                             const struct row_buffer *actual, int y);
// Takes about a third of that time, because it skips the translations that are clearly wrong so far.
void rf_shift_bounds_add_row_pruned(struct shift_bounds *bounds, const struct row_buffer *expected,
                                    const struct row_buffer *actual, int y);
// Stores the result of rf_diagnosis_detect_shift. Returns false if the bounds do not determine it, which requires a
// pruned translation that is right in the rest of the image.
[[nodiscard]] bool rf_shift_bounds_detect_shift(const struct shift_bounds *bounds, enum rf_diagnosis *diagnosis);

constexpr int FINGERPRINT_HEIGHT = 64;
constexpr int FINGERPRINT_WIDTH = 16;

// Stratified RGB samples of an image, at positions that are symmetric about both axes. They identify the image when it
// is flipped, and among the frames of a sequence.
struct fingerprint {
    uint8_t samples[FINGERPRINT_HEIGHT][FINGERPRINT_WIDTH][3];
    uint8_t first_pixel[4];
    bool is_nonuniform; // some pixel differs from `first_pixel`
    uint8_t row_count;  // rows of `samples` that are filled
};

struct fingerprint rf_fingerprint_compute(const struct image *image);
// Builds a fingerprint incrementally: start with a zeroed one, and add every row from the top.
void rf_fingerprint_add_row(struct fingerprint *fingerprint, const struct row_buffer *rows, int y);
// Returns an error of the whole image, such as RF_DIAGNOSIS_FLIPPED_Y, or RF_DIAGNOSIS_NONE.
enum rf_diagnosis rf_diagnosis_classify_mismatch(const struct fingerprint *expected, const struct fingerprint *actual);
// Returns the number of frames by which the actual sequence leads the expected one, or 0. `fingerprints` holds an
// expected and then an actual fingerprint for each frame.
int rf_diagnosis_detect_frame_offset(const struct fingerprint *fingerprints, size_t frame_count);
