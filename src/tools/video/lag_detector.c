#include "video/lag_detector.h"

#include "compare/cells.h"

static constexpr int MAX_SAMPLED_ROW_COUNT = 32;
// A neighbor must reduce the squared distance to this fraction, in this many consecutive frames.
static constexpr double MAX_DISTANCE_FRACTION = 0.8;
static constexpr size_t MIN_RUN_LENGTH = 6;
// Or it must reduce the total distance to this fraction, and be closer in nearly all frames. A real-time codec that
// skips slowly changing blocks lags too, but not as consistently.
static constexpr double MAX_TOTAL_DISTANCE_FRACTION = 0.9;
static constexpr double MIN_CLOSER_FRACTION = 0.95;
static constexpr size_t MIN_TOTAL_FRAME_COUNT = 20;
// In slow motion, the two videos' squared steps are within the first factor of each other, and within the second of
// the squared distance between the videos.
static constexpr double MAX_STEP_RATIO = 4;
static constexpr double MAX_STEP_TO_DISTANCE_RATIO = 8;

SIMD_TARGET_CLONES static void add_cell_means(float *restrict means, const void *row, size_t cell_count,
                                              enum rf_sample_type type) {
    const uint8_t *bytes = row;
    const uint16_t *words = row;
    if (type == RF_SAMPLE_U8)
        for (size_t i = 0; i < cell_count; i++)
            means[i] += (float)(bytes[4 * i] + bytes[4 * i + 1] + bytes[4 * i + 2] + bytes[4 * i + 3]) / 16;
    else
        for (size_t i = 0; i < cell_count; i++)
            means[i] += (float)(words[4 * i] + words[4 * i + 1] + words[4 * i + 2] + words[4 * i + 3]) / (16 * 256);
}

// Stores the means, in levels, of `row_count` evenly spaced rows of cells.
static void sample_cells(float *means, const struct video_frame *frame, int row_count) {
    size_t column_count = (size_t)frame->width / CELL_SIZE;
    memset(means, 0, (size_t)row_count * column_count * sizeof *means);
    for (int row = 0; row < row_count; row++, means += column_count) {
        int first_y = frame->height / CELL_SIZE * row / row_count * CELL_SIZE;
        for (int y = first_y; y < first_y + CELL_SIZE; y++)
            add_cell_means(means, rf_video_frame_get_luma_row(frame, y), column_count, frame->format->type);
    }
}

static double compute_squared_distance(const float *a, const float *b, size_t count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

static void add_evidence(struct lag_evidence *evidence, double own_distance, double neighbor_distance) {
    evidence->run_length = neighbor_distance < MAX_DISTANCE_FRACTION * own_distance ? evidence->run_length + 1 : 0;
    evidence->closer_count += neighbor_distance < own_distance;
    evidence->own_distance_sum += own_distance;
    evidence->neighbor_distance_sum += neighbor_distance;
}

// `distance` is that of the current pair. A codec's error varies by frame, so each actual frame is judged by its own.
static void update_runs(struct lag_detector *detector, double distance, size_t cell_count) {
    add_evidence(&detector->behind, distance,
                 compute_squared_distance(detector->previous[0], detector->current[1], cell_count));
    add_evidence(&detector->ahead, detector->previous_distance,
                 compute_squared_distance(detector->current[0], detector->previous[1], cell_count));
    bool is_ahead = detector->ahead.run_length >= MIN_RUN_LENGTH;
    if (!is_ahead && detector->behind.run_length < MIN_RUN_LENGTH)
        return;
    detector->frame_offset = is_ahead ? 1 : -1;
    detector->first_frame_index = detector->frame_count + 1 - MIN_RUN_LENGTH - is_ahead;
}

void rf_lag_detector_add_frames(struct lag_detector *detector, const struct video_frame *expected,
                                const struct video_frame *actual) {
    if (detector->frame_offset || !expected->format->is_yuv || !actual->format->is_yuv ||
        expected->width != actual->width || expected->height != actual->height)
        return;
    int row_count = MIN(expected->height / CELL_SIZE, MAX_SAMPLED_ROW_COUNT);
    size_t cell_count = (size_t)row_count * ((size_t)expected->width / CELL_SIZE);
    for (int side = 0; side < 2; side++) {
        float *means = rf_memory_realloc(detector->previous[side], cell_count, sizeof *means);
        detector->previous[side] = detector->current[side];
        detector->current[side] = means;
        sample_cells(means, side ? actual : expected, row_count);
    }
    double distance = compute_squared_distance(detector->current[0], detector->current[1], cell_count);
    for (int side = 0; side < 2 && detector->frame_count; side++)
        detector->step_distances[side] =
            compute_squared_distance(detector->previous[side], detector->current[side], cell_count);
    if (detector->frame_count)
        update_runs(detector, distance, cell_count);
    detector->previous_distance = distance;
    detector->frame_count++;
}

static bool is_within_ratio(double a, double b, double max_ratio) {
    return a < max_ratio * b && b < max_ratio * a;
}

bool rf_lag_detector_has_slow_motion(const struct lag_detector *detector) {
    const double *steps = detector->step_distances;
    return !detector->frame_offset && is_within_ratio(steps[0], steps[1], MAX_STEP_RATIO) &&
           is_within_ratio(MAX(steps[0], steps[1]), detector->previous_distance, MAX_STEP_TO_DISTANCE_RATIO);
}

static bool has_consistent_lag(const struct lag_evidence *evidence, size_t frame_count) {
    return (double)evidence->closer_count >= MIN_CLOSER_FRACTION * (double)(frame_count - 1) &&
           evidence->neighbor_distance_sum < MAX_TOTAL_DISTANCE_FRACTION * evidence->own_distance_sum;
}

void rf_lag_detector_check_totals(struct lag_detector *detector) {
    if (detector->frame_offset || detector->frame_count < MIN_TOTAL_FRAME_COUNT)
        return;
    if (has_consistent_lag(&detector->ahead, detector->frame_count))
        detector->frame_offset = 1;
    else if (has_consistent_lag(&detector->behind, detector->frame_count))
        detector->frame_offset = -1;
}

void rf_lag_detector_finish(struct lag_detector *detector) {
    for (int side = 0; side < 2; side++) {
        free(detector->current[side]);
        free(detector->previous[side]);
    }
    *detector = (struct lag_detector){};
}
