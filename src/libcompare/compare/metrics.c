#include "compare/metrics.h"

#include <string.h>

#include "compare/cells.h"

// The sizes of the windows, which slide by one cell.
static constexpr int SMALL_WINDOW_CELL_COUNT = 2;
static constexpr int BIAS_WINDOW_CELL_COUNT = 4;
static constexpr int BUFFERED_CELL_ROW_COUNT = BIAS_WINDOW_CELL_COUNT;
static constexpr int MAX_BIAS_LEVELS = 8;
// A block is the unit in which equal pixels are skipped, and in which outliers are computed on demand.
static constexpr size_t BLOCK_CELL_COUNT = 8;
static constexpr size_t MAX_CHANNEL_COUNT = 4;
// The window sums that depend on a block are among this many consecutive ones.
static constexpr size_t BLOCK_WINDOW_SUM_COUNT = (BLOCK_CELL_COUNT + 4) * MAX_CHANNEL_COUNT;

// Samples of one row, from `first` to before `end`.
struct sample_range {
    size_t first, end;
};

struct cell_row {
    int16_t *sums[RF_WINDOW_METRIC_COUNT]; // by cell and channel, followed by zeros
    bool *has_outliers;                    // by block: its outlier sums are computed; otherwise they are 0
    bool is_changed;                       // if false, all sums are 0
};

struct metrics_accumulator {
    struct row_buffer expected, actual;
    struct rf_metrics metrics;
    size_t row_stride, pixel_stride, block_stride;      // in samples
    size_t column_count, block_count;                   // in one row of cells
    size_t cell_stride;                                 // the padded length of a row's sums
    struct cell_row cell_rows[BUFFERED_CELL_ROW_COUNT]; // ring buffer
    int max_window_sums[RF_WINDOW_METRIC_COUNT];        // over all windows so far
    // Scratch, for one row:
    int16_t *column_sums[2];              // by sample
    int16_t *vertical_sums, *window_sums; // by cell and channel
    uint8_t *differences;                 // by sample
    uint8_t *pixel_starts;                // by sample: 1 for a pixel's first channel, otherwise 0
};

// These helpers stay in uint8_t, which lets compilers vectorize them.
static inline uint8_t max_u8(uint8_t a, uint8_t b) {
    return a > b ? a : b;
}

static inline uint8_t min_u8(uint8_t a, uint8_t b) {
    return a < b ? a : b;
}

static inline uint8_t subtract_saturated(uint8_t a, uint8_t b) {
    return (uint8_t)(max_u8(a, b) - b);
}

// Stores the absolute differences, adds their sum to `total`, and returns their maximum.
SIMD_TARGET_CLONES static uint8_t compute_differences(uint8_t *restrict differences, const uint8_t *a, const uint8_t *b,
                                                      size_t size, double *total) {
    uint8_t max_difference = 0;
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += (uint32_t)abs(a[i] - b[i]);
        differences[i] = (uint8_t)(max_u8(a[i], b[i]) - min_u8(a[i], b[i]));
        max_difference = max_u8(max_difference, differences[i]);
    }
    *total += sum;
    return max_difference;
}

// Reads up to 3 bytes past `size`. The count has the form of a SAD, which is one instruction, and needs no shuffles.
SIMD_TARGET_CLONES static uint32_t count_unchanged_pixels(const uint8_t *differences, const uint8_t *pixel_starts,
                                                          size_t size, size_t pixel_stride) {
    const uint8_t *last_channel = differences + pixel_stride - 1;
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t any_difference = differences[i] | differences[i + 1] | differences[i + 2] | last_channel[i];
        count += (uint32_t)abs(max_u8(any_difference, pixel_starts[i]) - any_difference);
    }
    return count;
}

// Sums the terms of the bias and window metrics over the rows of a cell.
SIMD_TARGET_CLONES static void compute_column_sums(int16_t *restrict biases, int16_t *restrict windows,
                                                   const uint8_t *const a[CELL_SIZE], const uint8_t *const b[CELL_SIZE],
                                                   size_t size) {
    for (size_t i = 0; i < size; i++) {
        uint8_t bias = 0; // in two's complement
        uint16_t window = 0;
#pragma GCC unroll 4
        for (int y = 0; y < CELL_SIZE; y++) {
            uint8_t increase = subtract_saturated(b[y][i], a[y][i]), decrease = subtract_saturated(a[y][i], b[y][i]);
            uint8_t excess = subtract_saturated(increase | decrease, 1);
            uint8_t clamped = (uint8_t)(min_u8(increase, MAX_BIAS_LEVELS) - min_u8(decrease, MAX_BIAS_LEVELS));
            bias = (uint8_t)(bias + (clamped & (excess ? UINT8_MAX : 0)));
            window = (uint16_t)(window + excess);
        }
        biases[i] = (int16_t)(int8_t)bias;
        windows[i] = (int16_t)window;
    }
}

// Returns the distance of `sample` outside the range of the 3×3 neighborhood whose left column is at index `left`.
[[gnu::always_inline]] static inline uint8_t compute_outlier_distance(uint8_t sample, const uint8_t *const rows[3],
                                                                      size_t left, size_t center, size_t right) {
    uint8_t low = UINT8_MAX, high = 0;
#pragma GCC unroll 3
    for (int y = 0; y < 3; y++) {
        low = min_u8(min_u8(low, rows[y][left]), min_u8(rows[y][center], rows[y][right]));
        high = max_u8(max_u8(high, rows[y][left]), max_u8(rows[y][center], rows[y][right]));
    }
    return subtract_saturated(sample, high) | subtract_saturated(low, sample);
}

// `a` and `b` are a row between its two neighbors. The offsets lead to the adjacent pixels, and are 0 at an edge.
SIMD_TARGET_CLONES static void accumulate_outliers(int16_t *restrict sums, const uint8_t *const a[3],
                                                   const uint8_t *const b[3], struct sample_range range,
                                                   size_t left_offset, size_t right_offset) {
    for (size_t i = range.first; i < range.end; i++) {
        uint8_t distance = max_u8(compute_outlier_distance(a[1][i], b, i - left_offset, i, i + right_offset),
                                  compute_outlier_distance(b[1][i], a, i - left_offset, i, i + right_offset));
        sums[i] = (int16_t)(sums[i] + subtract_saturated(distance, 1));
    }
}

static void accumulate_outlier_row(struct metrics_accumulator *accumulator, int y, struct sample_range range) {
    size_t pixel_stride = accumulator->pixel_stride, row_stride = accumulator->row_stride;
    const uint8_t *a[3], *b[3];
    for (int i = 0; i < 3; i++) {
        int clamped_y = CLAMP(y + i - 1, 0, accumulator->expected.image.height - 1);
        a[i] = rf_row_buffer_get_row(&accumulator->expected, clamped_y);
        b[i] = rf_row_buffer_get_row(&accumulator->actual, clamped_y);
    }
    // The row's first pixel, its interior, and its last pixel.
    const size_t boundaries[] = {range.first, CLAMP(pixel_stride, range.first, range.end),
                                 CLAMP(MAX(row_stride - pixel_stride, pixel_stride), range.first, range.end),
                                 range.end};
    for (int i = 0; i < 3; i++) {
        struct sample_range span = {.first = boundaries[i], .end = boundaries[i + 1]};
        if (span.first < span.end)
            accumulate_outliers(accumulator->column_sums[0], a, b, span, span.first ? pixel_stride : 0,
                                span.end < row_stride ? pixel_stride : 0);
    }
}

static struct cell_row *get_cell_row(struct metrics_accumulator *accumulator, int row) {
    return &accumulator->cell_rows[(row + BUFFERED_CELL_ROW_COUNT) % BUFFERED_CELL_ROW_COUNT];
}

// Adds the columns in `range`, which starts at a cell, into `cells`. Leaves the other cells as they are.
static void store_cells(const struct metrics_accumulator *accumulator, int16_t *cells, int16_t *column_sums,
                        struct sample_range range) {
    size_t pixel_stride = accumulator->pixel_stride, samples_per_cell = CELL_SIZE * pixel_stride;
    size_t cell_count = (range.end - range.first + samples_per_cell - 1) / samples_per_cell;
    int16_t *first_cell = cells + range.first / CELL_SIZE, following[CELL_PADDING_COUNT];
    memset(column_sums + range.end, 0, samples_per_cell * sizeof *column_sums); // the rest of a partial cell
    memcpy(following, first_cell + cell_count * pixel_stride, sizeof following);
    rf_cells_sum_columns(first_cell, column_sums + range.first, cell_count, pixel_stride);
    memcpy(first_cell + cell_count * pixel_stride, following, sizeof following);
}

static void compute_outlier_cells(struct metrics_accumulator *accumulator, int row, size_t first_block,
                                  size_t end_block) {
    struct sample_range range = {.first = first_block * accumulator->block_stride,
                                 .end = MIN(end_block * accumulator->block_stride, accumulator->row_stride)};
    memset(accumulator->column_sums[0] + range.first, 0, (range.end - range.first) * sizeof(int16_t));
    for (int y = row * CELL_SIZE; y < MIN((row + 1) * CELL_SIZE, accumulator->expected.image.height); y++)
        accumulate_outlier_row(accumulator, y, range);
    store_cells(accumulator, get_cell_row(accumulator, row)->sums[RF_METRIC_OUTLIER], accumulator->column_sums[0],
                range);
}

// A sample's outlier distance is at most its difference, so a window's outlier sum is at most its window sum. Returns
// false if no window that overlaps `block` can exceed the largest outlier sum so far.
static bool can_raise_outlier_metric(const struct metrics_accumulator *accumulator, size_t block) {
    const int16_t *sums =
        accumulator->window_sums + (block ? block * BLOCK_CELL_COUNT - 1 : 0) * accumulator->pixel_stride;
    int16_t max_sum = 0;
    for (size_t i = 0; i < BLOCK_WINDOW_SUM_COUNT; i++)
        max_sum = (int16_t)MAX(max_sum, sums[i]);
    return max_sum > accumulator->max_window_sums[RF_METRIC_OUTLIER];
}

// `window_sums` must hold a row of the window metric's windows that covers `row`.
SIMD_TARGET_CLONES static void compute_required_outliers(struct metrics_accumulator *accumulator, int row) {
    struct cell_row *cell_row = get_cell_row(accumulator, row);
    for (size_t block = 0; cell_row->is_changed && block < accumulator->block_count; block++) {
        size_t first_block = block;
        while (block < accumulator->block_count && !cell_row->has_outliers[block] &&
               can_raise_outlier_metric(accumulator, block))
            cell_row->has_outliers[block++] = true;
        if (block > first_block)
            compute_outlier_cells(accumulator, row, first_block, block);
    }
}

// Returns the range from the first to the last differing block of a row. It is empty if the rows are equal. Few long
// comparisons are faster than one for each block, so the search skips a group of blocks at a time.
static struct sample_range find_changed_range(const struct metrics_accumulator *accumulator, const uint8_t *a,
                                              const uint8_t *b) {
    size_t block_stride = accumulator->block_stride, row_stride = accumulator->row_stride;
    size_t first = 0, last = (accumulator->block_count - 1) * block_stride, group_stride = 6 * block_stride;
    while (first < row_stride && memcmp(a + first, b + first, MIN(group_stride, row_stride - first)) == 0)
        first += group_stride;
    if (first >= row_stride)
        return (struct sample_range){.first = row_stride};
    while (first < last && memcmp(a + first, b + first, block_stride) == 0)
        first += block_stride;
    if (memcmp(a + last, b + last, row_stride - last) != 0)
        return (struct sample_range){.first = first, .end = row_stride};
    size_t end = last;
    while (end > first + group_stride && memcmp(a + end - group_stride, b + end - group_stride, group_stride) == 0)
        end -= group_stride;
    while (memcmp(a + end - block_stride, b + end - block_stride, block_stride) == 0)
        end -= block_stride;
    return (struct sample_range){.first = first, .end = end};
}

// Updates the metrics of the whole image. Returns true if a sample differs by more than one level.
static bool measure_row_range(struct metrics_accumulator *accumulator, const uint8_t *a, const uint8_t *b,
                              struct sample_range range) {
    double *values = accumulator->metrics.values;
    size_t size = range.end - range.first, pixel_count = size / accumulator->pixel_stride;
    uint8_t max_difference =
        compute_differences(accumulator->differences, a + range.first, b + range.first, size, &values[RF_METRIC_MEAN]);
    values[RF_METRIC_CHANGED_PIXELS] +=
        (double)pixel_count -
        count_unchanged_pixels(accumulator->differences, accumulator->pixel_starts, size, accumulator->pixel_stride);
    values[RF_METRIC_MAX_DIFFERENCE] = MAX(values[RF_METRIC_MAX_DIFFERENCE], max_difference);
    return max_difference > 1;
}

// Adds the columns in `range` whose window sum is nonzero to the bounds. `rows` has their vertical extent.
static void extend_bounds(struct metrics_accumulator *accumulator, const int16_t *window_columns,
                          struct sample_range range, struct rf_image_rect rows) {
    struct rf_image_rect *bounds = &accumulator->metrics.bounds;
    size_t stride = accumulator->pixel_stride;
    // The search ends at the columns that the bounds already include.
    size_t known_first = bounds->width ? (size_t)bounds->x * stride : SIZE_MAX;
    size_t known_end = (size_t)(bounds->x + bounds->width) * stride;
    while (range.first < known_first && !window_columns[range.first])
        range.first++;
    while (range.end > known_end && !window_columns[range.end - 1])
        range.end--;
    rows.x = (int)(range.first / stride);
    rows.width = (int)((range.end - 1) / stride) + 1 - rows.x;
    *bounds = rf_image_rect_compute_union(*bounds, rows);
}

// Computes the sums of a cleared row of cells, except for the outliers.
static void measure_cell_row(struct metrics_accumulator *accumulator, int row) {
    const uint8_t *a[CELL_SIZE], *b[CELL_SIZE];
    struct sample_range changed = {.first = accumulator->row_stride};
    struct rf_image_rect changed_rows = {};
    for (int i = 0, y = row * CELL_SIZE; i < CELL_SIZE; i++, y++) {
        if (y >= accumulator->expected.image.height) {
            a[i] = b[i] = accumulator->pixel_starts; // any equal rows add nothing
            continue;
        }
        a[i] = rf_row_buffer_get_row(&accumulator->expected, y);
        b[i] = rf_row_buffer_get_row(&accumulator->actual, y);
        struct sample_range range = find_changed_range(accumulator, a[i], b[i]);
        if (!range.end || !measure_row_range(accumulator, a[i], b[i], range))
            continue;
        changed = (struct sample_range){.first = MIN(changed.first, range.first), .end = MAX(changed.end, range.end)};
        changed_rows =
            rf_image_rect_compute_union(changed_rows, (struct rf_image_rect){.y = y, .width = 1, .height = 1});
    }
    if (!changed.end)
        return;
    for (int i = 0; i < CELL_SIZE; i++) {
        a[i] += changed.first;
        b[i] += changed.first;
    }
    struct cell_row *cell_row = get_cell_row(accumulator, row);
    int16_t *biases = accumulator->column_sums[0], *windows = accumulator->column_sums[1];
    compute_column_sums(biases + changed.first, windows + changed.first, a, b, changed.end - changed.first);
    store_cells(accumulator, cell_row->sums[RF_METRIC_BIAS], biases, changed);
    store_cells(accumulator, cell_row->sums[RF_METRIC_WINDOW], windows, changed);
    extend_bounds(accumulator, windows, changed, changed_rows);
    cell_row->is_changed = true;
}

static void clear_cell_row(const struct metrics_accumulator *accumulator, struct cell_row *cell_row) {
    for (unsigned metric = 0; metric < RF_WINDOW_METRIC_COUNT; metric++)
        memset(cell_row->sums[metric], 0, accumulator->cell_stride * sizeof(int16_t));
    memset(cell_row->has_outliers, 0, accumulator->block_count * sizeof(bool));
    cell_row->is_changed = false;
}

// Both functions store the magnitudes of `count` window sums, and return the largest. `rows` is a window's rows.
SIMD_TARGET_CLONES static int sum_small_windows(int16_t *restrict sums, const int16_t *const rows[], size_t count,
                                                size_t stride) {
    int16_t max_sum = 0;
    for (size_t i = 0; i < count; i++) {
        sums[i] = (int16_t)(rows[0][i] + rows[0][i + stride] + rows[1][i] + rows[1][i + stride]);
        max_sum = (int16_t)MAX(max_sum, sums[i]);
    }
    return max_sum;
}

SIMD_TARGET_CLONES static int sum_bias_windows(int16_t *restrict sums, int16_t *restrict columns,
                                               const int16_t *const rows[], size_t count, size_t stride) {
    int16_t max_sum = 0;
    for (size_t i = 0; i < count + (BIAS_WINDOW_CELL_COUNT - 1) * stride; i++)
        columns[i] = (int16_t)(rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i]);
    for (size_t i = 0; i < count; i++) {
        int16_t sum = (int16_t)(columns[i] + columns[i + stride] + columns[i + 2 * stride] + columns[i + 3 * stride]);
        sums[i] = (int16_t)abs(sum);
        max_sum = (int16_t)MAX(max_sum, sums[i]);
    }
    return max_sum;
}

// Considers the windows whose last row of cells is `row`, and leaves their sums in `window_sums`. Returns the largest
// sum. A window that is larger than the image includes cells that are 0.
static int update_worst_window(struct metrics_accumulator *accumulator, enum rf_metric metric, int row) {
    int width = accumulator->expected.image.width, height = accumulator->expected.image.height;
    int cells_per_side = metric == RF_METRIC_BIAS ? BIAS_WINDOW_CELL_COUNT : SMALL_WINDOW_CELL_COUNT;
    int top = row + 1 - MIN(cells_per_side, (height + CELL_SIZE - 1) / CELL_SIZE);
    const int16_t *rows[BIAS_WINDOW_CELL_COUNT] = {};
    bool is_changed = false;
    for (int i = 0; i < cells_per_side; i++) {
        rows[i] = get_cell_row(accumulator, row - i)->sums[metric];
        is_changed |= get_cell_row(accumulator, row - i)->is_changed;
    }
    if (top < 0 || !is_changed)
        return 0;
    size_t stride = accumulator->pixel_stride;
    size_t count = (accumulator->column_count + 1 - MIN((size_t)cells_per_side, accumulator->column_count)) * stride;
    int max_sum = metric == RF_METRIC_BIAS
                      ? sum_bias_windows(accumulator->window_sums, accumulator->vertical_sums, rows, count, stride)
                      : sum_small_windows(accumulator->window_sums, rows, count, stride);
    if (max_sum <= accumulator->max_window_sums[metric])
        return max_sum;
    size_t worst_index = 0;
    while (accumulator->window_sums[worst_index] != max_sum)
        worst_index++;
    struct rf_image_rect worst = {.x = (int)(worst_index / stride) * CELL_SIZE,
                                  .y = top * CELL_SIZE,
                                  .width = MIN(cells_per_side * CELL_SIZE, width),
                                  .height = MIN(cells_per_side * CELL_SIZE, height)};
    accumulator->max_window_sums[metric] = max_sum;
    accumulator->metrics.worst_windows[metric] = worst;
    accumulator->metrics.values[metric] = (double)max_sum / (worst.width * worst.height);
    return max_sum;
}

struct metrics_accumulator *rf_metrics_accumulator_create(struct row_buffer expected, struct row_buffer actual) {
    const struct image *image = &expected.image;
    struct metrics_accumulator *accumulator = rf_memory_realloc(nullptr, 1, sizeof *accumulator);
    size_t pixel_stride = (size_t)image->channel_count, row_stride = rf_image_get_samples_per_row(image);
    size_t column_count = (size_t)(image->width + CELL_SIZE - 1) / CELL_SIZE;
    size_t cell_stride = column_count * pixel_stride + BLOCK_WINDOW_SUM_COUNT;
    *accumulator = (struct metrics_accumulator){.expected = expected,
                                                .actual = actual,
                                                .row_stride = row_stride,
                                                .pixel_stride = pixel_stride,
                                                .block_stride = BLOCK_CELL_COUNT * CELL_SIZE * pixel_stride,
                                                .column_count = column_count,
                                                .block_count = (column_count - 1) / BLOCK_CELL_COUNT + 1,
                                                .cell_stride = cell_stride};
    for (size_t i = 0; i < ARRAY_SIZE(accumulator->column_sums); i++)
        accumulator->column_sums[i] = rf_memory_alloc_zeroed(cell_stride * CELL_SIZE, sizeof(int16_t));
    accumulator->vertical_sums = rf_memory_alloc_zeroed(cell_stride, sizeof(int16_t));
    accumulator->window_sums = rf_memory_alloc_zeroed(cell_stride, sizeof(int16_t));
    accumulator->differences = rf_memory_alloc_zeroed(row_stride + MAX_CHANNEL_COUNT, 1);
    accumulator->pixel_starts = rf_memory_alloc_zeroed(row_stride, 1);
    for (size_t i = 0; i < row_stride; i += pixel_stride)
        accumulator->pixel_starts[i] = 1;
    for (int row = 0; row < BUFFERED_CELL_ROW_COUNT; row++) {
        for (unsigned metric = 0; metric < RF_WINDOW_METRIC_COUNT; metric++)
            accumulator->cell_rows[row].sums[metric] = rf_memory_alloc_zeroed(cell_stride, sizeof(int16_t));
        accumulator->cell_rows[row].has_outliers = rf_memory_alloc_zeroed(accumulator->block_count, sizeof(bool));
    }
    return accumulator;
}

void rf_metrics_accumulator_add_cell_row(struct metrics_accumulator *accumulator, int row) {
    if (get_cell_row(accumulator, row)->is_changed)
        clear_cell_row(accumulator, get_cell_row(accumulator, row));
    measure_cell_row(accumulator, row);
    update_worst_window(accumulator, RF_METRIC_BIAS, row);
    if (update_worst_window(accumulator, RF_METRIC_WINDOW, row) <= accumulator->max_window_sums[RF_METRIC_OUTLIER])
        return;
    compute_required_outliers(accumulator, row - 1);
    compute_required_outliers(accumulator, row);
    update_worst_window(accumulator, RF_METRIC_OUTLIER, row);
}

struct rf_metrics rf_metrics_accumulator_get_metrics(const struct metrics_accumulator *accumulator) {
    struct rf_metrics metrics = accumulator->metrics;
    metrics.values[RF_METRIC_MEAN] /= (double)rf_image_get_sample_count(&accumulator->expected.image);
    return metrics;
}

void rf_metrics_accumulator_destroy(struct metrics_accumulator *accumulator) {
    if (!accumulator)
        return;
    for (int row = 0; row < BUFFERED_CELL_ROW_COUNT; row++) {
        for (unsigned metric = 0; metric < RF_WINDOW_METRIC_COUNT; metric++)
            free(accumulator->cell_rows[row].sums[metric]);
        free(accumulator->cell_rows[row].has_outliers);
    }
    for (size_t i = 0; i < ARRAY_SIZE(accumulator->column_sums); i++)
        free(accumulator->column_sums[i]);
    free(accumulator->vertical_sums);
    free(accumulator->window_sums);
    free(accumulator->differences);
    free(accumulator->pixel_starts);
    free(accumulator);
}

struct rf_metrics rf_metrics_compute(const struct image *expected, const struct image *actual) {
    struct metrics_accumulator *accumulator =
        rf_metrics_accumulator_create(rf_image_get_row_buffer(expected), rf_image_get_row_buffer(actual));
    for (int row = 0; row * CELL_SIZE < expected->height; row++)
        rf_metrics_accumulator_add_cell_row(accumulator, row);
    struct rf_metrics metrics = rf_metrics_accumulator_get_metrics(accumulator);
    rf_metrics_accumulator_destroy(accumulator);
    return metrics;
}
