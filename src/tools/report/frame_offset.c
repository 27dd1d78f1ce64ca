#include "report/frame_offset.h"

// Squaring favors motion, which changes few samples by much, over noise, which changes many by little.
SIMD_TARGET_CLONES static int compute_squared_distance(const struct fingerprint *a, const struct fingerprint *b) {
    const uint8_t *a_samples = (const uint8_t *)a->samples, *b_samples = (const uint8_t *)b->samples;
    int sum = 0;
    for (size_t i = 0; i < sizeof a->samples; i++)
        sum += (a_samples[i] - b_samples[i]) * (a_samples[i] - b_samples[i]);
    return sum;
}

// The squared distances of one actual frame from the expected frame at an offset, and from the one at its own index.
struct frame_distances {
    int shifted, unshifted;
};

static struct frame_distances measure_pair(const struct fingerprint *fingerprints, size_t pair_index, int offset) {
    const struct fingerprint *expected = &fingerprints[2 * (pair_index + (size_t)MAX(offset, 0))];
    const struct fingerprint *actual = &fingerprints[2 * (pair_index + (size_t)MAX(-offset, 0)) + 1];
    return (struct frame_distances){.shifted = compute_squared_distance(expected, actual),
                                    .unshifted = compute_squared_distance(actual - 1, actual)};
}

// Returns false for an offset that fits better only because it leaves out a bad frame at either end.
static bool improves_remaining_frames(const struct fingerprint *fingerprints, size_t frame_count, int offset) {
    double improvement = 0;
    for (size_t i = 0; i < frame_count - (size_t)abs(offset); i++) {
        struct frame_distances distances = measure_pair(fingerprints, i, offset);
        improvement += distances.unshifted - 2 * distances.shifted;
    }
    return improvement > 0;
}

// Returns the mean squared distance at `offset`, or infinity unless the offset halves the squared distance of three
// quarters of the frames.
static double score_offset(const struct fingerprint *fingerprints, size_t frame_count, int offset) {
    size_t pair_count = frame_count - (size_t)abs(offset), unimproved_count = 0;
    double sum = 0;
    for (size_t i = 0; i < pair_count; i++) {
        struct frame_distances distances = measure_pair(fingerprints, i, offset);
        unimproved_count += 2 * distances.shifted >= distances.unshifted;
        if (4 * unimproved_count > pair_count)
            return INFINITY;
        sum += distances.shifted;
    }
    return sum / (double)pair_count;
}

int rf_frame_offset_detect(const struct fingerprint *fingerprints, size_t frame_count) {
    constexpr size_t MIN_FRAME_COUNT = 8;
    constexpr size_t MAX_FRAME_OFFSET = 30;
    int best_offset = rf_diagnosis_detect_frame_offset(fingerprints, frame_count);
    if (best_offset && !improves_remaining_frames(fingerprints, frame_count, best_offset))
        best_offset = 0;
    if (best_offset || frame_count < MIN_FRAME_COUNT)
        return best_offset;
    int max_offset = (int)MIN(frame_count / 2, MAX_FRAME_OFFSET);
    double min_score = INFINITY;
    for (int offset = -max_offset; offset <= max_offset; offset++) {
        double score = score_offset(fingerprints, frame_count, offset);
        if (score < min_score) {
            min_score = score;
            best_offset = offset;
        }
    }
    return best_offset;
}
