#include "compare/lossy.h"

#include "compare/cells.h"
#include "compare/motion.h"

// The analysis uses the means of cells, which removes most compression artifacts.
// Each of these rules limits the mean signed difference over a square window, which slides by one cell.
struct window_rule {
    int cells_per_side;
    float max_luma_levels, max_chroma_levels; // alpha has the luma limit
    float contrast_factor;                    // the limits grow by this fraction for each level of contrast
    enum rf_diagnosis diagnosis;
};
static const struct window_rule window_rules[] = {
    {.cells_per_side = 2,
     .max_luma_levels = 8,
     .max_chroma_levels = 14,
     .contrast_factor = 1.0F / 64,
     .diagnosis = RF_DIAGNOSIS_REGION_DIFFERS},
    {.cells_per_side = 4, .max_luma_levels = 7, .max_chroma_levels = 10, .diagnosis = RF_DIAGNOSIS_REGION_DIFFERS},
    {.cells_per_side = 12, .max_luma_levels = 2.5F, .max_chroma_levels = 3, .diagnosis = RF_DIAGNOSIS_AREA_TINTED},
};
static constexpr float MAX_IMAGE_TINT_LEVELS = 1.25F;

// Motion windows are 2×2 blocks, and slide by one block. At most MAX_MOVING_FRACTION of them may move by more than
// MOTION_THRESHOLD_PIXELS.
static constexpr int CELLS_PER_BLOCK_SIDE = 4;
static constexpr float MOTION_THRESHOLD_PIXELS = 0.08F;
static constexpr float MAX_MOVING_FRACTION = 0.07F;
static constexpr int MIN_MOVING_WINDOW_COUNT = 6;

// A defect is marginal if no rule's measurement exceeds its limit by more than this factor.
static constexpr float MAX_MARGINAL_RATIO = 1.35F;
// Drift passes the motion rule at this threshold, and exceeds the window rules' limits by at most this factor.
static constexpr float MAX_DRIFT_PIXELS = 0.5F;
static constexpr float MAX_DRIFT_RATIO = 1.75F;

enum component : int { COMPONENT_LUMA, COMPONENT_CB, COMPONENT_CR, COMPONENT_ALPHA, COMPONENT_COUNT };

// Each plane has one value per cell, in levels.
struct cell_grid {
    struct rf_image_rect image_bounds;
    int column_count, row_count, component_count;
    size_t cell_count;
    float *expected[COMPONENT_COUNT], *actual[COMPONENT_COUNT];
    // Scratch, for one row:
    float *column_sums;               // by cell
    int16_t *sample_sums, *cell_sums; // by sample; by cell and channel
};

// Sums each sample over one row of cells, and repeats the last pixel to fill its cell.
SIMD_TARGET_CLONES static void sum_sample_columns(int16_t *restrict sums, const struct image *image,
                                                  const uint8_t *const rows[CELL_SIZE]) {
    size_t count = rf_image_get_samples_per_row(image), pixel_stride = (size_t)image->channel_count;
    for (size_t i = 0; i < count; i++)
        sums[i] = (int16_t)(rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i]);
    for (size_t i = count; i % (CELL_SIZE * pixel_stride); i++)
        sums[i] = sums[i - pixel_stride];
}

static inline float get_cell_mean(int16_t sum) {
    return (float)sum / (CELL_SIZE * CELL_SIZE);
}

// Inlined, so that `stride`, which separates cells, is a compile-time constant.
[[gnu::always_inline]] static inline void convert_cells(float *const planes[], size_t first_cell, const int16_t *sums,
                                                        size_t count, size_t stride, size_t channel_stride) {
    float *lumas = planes[COMPONENT_LUMA] + first_cell, *alphas = planes[COMPONENT_ALPHA] + first_cell;
    float *cbs = planes[COMPONENT_CB] + first_cell, *crs = planes[COMPONENT_CR] + first_cell;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float red = get_cell_mean(sums[i * stride]), blue = get_cell_mean(sums[i * stride + 2 * channel_stride]);
        float luma = 0.299F * red + 0.587F * get_cell_mean(sums[i * stride + channel_stride]) + 0.114F * blue;
        lumas[i] = luma;
        cbs[i] = 0.564F * (blue - luma);
        crs[i] = 0.713F * (red - luma);
        if (stride > COMPONENT_ALPHA)
            alphas[i] = get_cell_mean(sums[i * stride + 3]);
    }
}

// Stores the means of one row of cells, as full-range BT.601 YCbCr.
SIMD_TARGET_CLONES static void downsample_row(const struct cell_grid *grid, float *const planes[],
                                              const struct row_buffer *buffer, int row) {
    size_t count = (size_t)grid->column_count;
    const uint8_t *rows[CELL_SIZE];
    for (int i = 0; i < CELL_SIZE; i++)
        rows[i] = rf_row_buffer_get_row(buffer, MIN(row * CELL_SIZE + i, buffer->image.height - 1));
    if (grid->component_count < COMPONENT_COUNT &&
        rf_cells_sum_rgb_fast(grid->cell_sums, rows, (size_t)buffer->image.width)) {
        convert_cells(planes, (size_t)row * count, grid->cell_sums, count, 1, count);
        return;
    }
    sum_sample_columns(grid->sample_sums, &buffer->image, rows);
    rf_cells_sum_columns(grid->cell_sums, grid->sample_sums, count, (size_t)grid->component_count);
    if (grid->component_count == COMPONENT_COUNT)
        convert_cells(planes, (size_t)row * count, grid->cell_sums, count, COMPONENT_COUNT, 1);
    else
        convert_cells(planes, (size_t)row * count, grid->cell_sums, count, COMPONENT_ALPHA, 1);
}

// Returns the range of the 3×3 neighborhood of a cell.
static float compute_local_range(const struct cell_grid *grid, const float *plane, int column, int row) {
    float low = INFINITY, high = -INFINITY;
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, grid->row_count - 1); y++)
        for (int x = MAX(column - 1, 0); x <= MIN(column + 1, grid->column_count - 1); x++) {
            low = MIN(low, plane[y * grid->column_count + x]);
            high = MAX(high, plane[y * grid->column_count + x]);
        }
    return high - low;
}

// Returns the mean contrast of `window`, which is in cells. A cell's contrast is its local range in the smoother image,
// because a defect adds contrast to the image that has it.
static float compute_window_contrast(const struct cell_grid *grid, struct rf_image_rect window) {
    float sum = 0;
    for (int y = window.y; y < window.y + window.height; y++)
        for (int x = window.x; x < window.x + window.width; x++) {
            float contrast = 0;
            for (int component = 0; component < grid->component_count; component++)
                contrast = fmaxf(contrast, fminf(compute_local_range(grid, grid->expected[component], x, y),
                                                 compute_local_range(grid, grid->actual[component], x, y)));
            sum += contrast;
        }
    return sum / (float)(window.width * window.height);
}

// Converts `window` from cells to pixels.
static struct rf_image_rect get_pixel_rect(const struct cell_grid *grid, struct rf_image_rect window) {
    int x = window.x * CELL_SIZE, y = window.y * CELL_SIZE;
    return (struct rf_image_rect){.x = x,
                                  .y = y,
                                  .width = MIN(window.width * CELL_SIZE, grid->image_bounds.width - x),
                                  .height = MIN(window.height * CELL_SIZE, grid->image_bounds.height - y)};
}

// Adds `weight` times the differences in one row of cells to the column sums, and removes those of `old_row` unless it
// is negative. Returns the number of sums whose magnitude is above `threshold`.
SIMD_TARGET_CLONES static int add_row_differences(const struct cell_grid *grid, int component, ptrdiff_t row,
                                                  ptrdiff_t old_row, float weight, float threshold) {
    const float *expected = grid->expected[component], *actual = grid->actual[component];
    ptrdiff_t column_count = grid->column_count, first = row * column_count, old_first = old_row * column_count;
    float *restrict sums = grid->column_sums;
    int count = 0;
    for (ptrdiff_t x = 0; x < column_count; x++) {
        float old_difference = old_row < 0 ? 0 : actual[old_first + x] - expected[old_first + x];
        sums[x] += weight * (actual[first + x] - expected[first + x] - old_difference);
        count += fabsf(sums[x]) > threshold;
    }
    return count;
}

// The result of one rule, or the worst of several. It has a defect only if `ratio` is above 1.
struct rule_result {
    float ratio; // of the measurement to its limit
    struct structural_defect defect;
};

// Slides `window` along its row. The column sums must hold each column's contribution to the mean.
static void scan_window_row(const struct cell_grid *grid, const struct window_rule *rule, struct rf_image_rect window,
                            float limit, struct rule_result *worst) {
    float mean = 0;
    for (int x = 0; x < window.width - 1; x++)
        mean += grid->column_sums[x];
    for (window.x = 0; window.x + window.width <= grid->column_count; window.x++) {
        mean += grid->column_sums[window.x + window.width - 1];
        float ratio = fabsf(mean) > limit ? fabsf(mean) / limit : 0;
        if (ratio > worst->ratio && rule->contrast_factor > 0)
            ratio /= 1 + rule->contrast_factor * compute_window_contrast(grid, window);
        if (ratio > worst->ratio)
            *worst = (struct rule_result){
                .ratio = ratio, .defect = {.diagnosis = rule->diagnosis, .bounds = get_pixel_rect(grid, window)}};
        mean -= grid->column_sums[window.x];
    }
}

static void apply_window_rule(const struct cell_grid *grid, const struct window_rule *rule, int component,
                              struct rule_result *worst) {
    bool is_chroma = component == COMPONENT_CB || component == COMPONENT_CR;
    float limit = is_chroma ? rule->max_chroma_levels : rule->max_luma_levels;
    struct rf_image_rect window = {.width = MIN(rule->cells_per_side, grid->column_count),
                                   .height = MIN(rule->cells_per_side, grid->row_count)};
    float weight = 1 / (float)(window.width * window.height);
    memset(grid->column_sums, 0, (size_t)grid->column_count * sizeof(float));
    for (int row = 0; row < grid->row_count; row++) {
        window.y = row + 1 - window.height;
        // A window can exceed the limit only if one of its columns does.
        if (add_row_differences(grid, component, row, window.y - 1, weight, limit / (float)window.width) &&
            window.y >= 0)
            scan_window_row(grid, rule, window, limit, worst);
    }
}

static struct rule_result apply_window_rules(const struct cell_grid *grid) {
    struct rule_result worst = {.ratio = 1};
    for (size_t i = 0; i < ARRAY_SIZE(window_rules); i++)
        for (int component = 0; component < grid->component_count; component++)
            apply_window_rule(grid, &window_rules[i], component, &worst);
    return worst;
}

static struct rule_result apply_tint_rule(const struct cell_grid *grid) {
    double max_sum = 0;
    for (int component = 0; component < grid->component_count; component++) {
        memset(grid->column_sums, 0, (size_t)grid->column_count * sizeof(float));
        for (int row = 0; row < grid->row_count; row++)
            add_row_differences(grid, component, row, -1, 1, INFINITY);
        double sum = 0;
        for (int x = 0; x < grid->column_count; x++)
            sum += grid->column_sums[x];
        max_sum = fmax(max_sum, fabs(sum));
    }
    return (struct rule_result){.ratio = (float)(max_sum / (MAX_IMAGE_TINT_LEVELS * (double)grid->cell_count)),
                                .defect = {.diagnosis = RF_DIAGNOSIS_AREA_TINTED, .bounds = grid->image_bounds}};
}

// Stores, for each interior column, the sums of the gradient products over the block that starts at cell row `row`.
SIMD_TARGET_CLONES static void sum_gradient_columns(const struct cell_grid *grid, float *restrict sums, int row) {
    ptrdiff_t stride = grid->column_count;
    const float *expected = grid->expected[COMPONENT_LUMA] + row * stride;
    const float *actual = grid->actual[COMPONENT_LUMA] + row * stride;
#pragma omp simd
    for (ptrdiff_t x = 1; x < stride - 1; x++) {
        float xx = 0, yy = 0, xy = 0, xd = 0, yd = 0, dd = 0;
#pragma GCC unroll 4
        for (ptrdiff_t y = 0; y < CELLS_PER_BLOCK_SIDE; y++) {
            ptrdiff_t i = y * stride + x;
            float gradient_x = (expected[i + 1] + actual[i + 1] - expected[i - 1] - actual[i - 1]) / 4;
            float gradient_y =
                (expected[i + stride] + actual[i + stride] - expected[i - stride] - actual[i - stride]) / 4;
            float difference = actual[i] - expected[i];
            xx += gradient_x * gradient_x;
            yy += gradient_y * gradient_y;
            xy += gradient_x * gradient_y;
            xd += gradient_x * difference;
            yd += gradient_y * difference;
            dd += difference * difference;
        }
        sums[x] = xx;
        sums[stride + x] = yy;
        sums[2 * stride + x] = xy;
        sums[3 * stride + x] = xd;
        sums[4 * stride + x] = yd;
        sums[5 * stride + x] = dd;
    }
}

static float sum_block_columns(const float *sums) {
    constexpr float WEIGHT = 1.0F / (4 * CELLS_PER_BLOCK_SIDE * CELLS_PER_BLOCK_SIDE);
    return WEIGHT * (sums[0] + sums[1] + sums[2] + sums[3]);
}

// Returns the contribution to a motion window's means of the block whose first column has `sums`.
static struct gradient_products measure_block(const float *sums, ptrdiff_t stride) {
    return (struct gradient_products){.xx = sum_block_columns(sums),
                                      .yy = sum_block_columns(sums + stride),
                                      .xy = sum_block_columns(sums + 2 * stride),
                                      .xd = sum_block_columns(sums + 3 * stride),
                                      .yd = sum_block_columns(sums + 4 * stride),
                                      .dd = sum_block_columns(sums + 5 * stride)};
}

static struct gradient_products add_products(struct gradient_products a, struct gradient_products b) {
    return (struct gradient_products){.xx = a.xx + b.xx,
                                      .yy = a.yy + b.yy,
                                      .xy = a.xy + b.xy,
                                      .xd = a.xd + b.xd,
                                      .yd = a.yd + b.yd,
                                      .dd = a.dd + b.dd};
}

static bool has_window_moved(struct gradient_products means, float threshold_pixels) {
    const float gradient_regularizer = 10, difference_regularizer = 0.5F, min_fit = 0.3F;
    struct motion_estimate motion = rf_motion_estimate(means, gradient_regularizer, difference_regularizer);
    return motion.distance * CELL_SIZE > threshold_pixels && motion.fit > min_fit;
}

static struct rule_result apply_motion_rule(const struct cell_grid *grid, float threshold_pixels) {
    // Blocks omit the border cells, which have no gradient.
    int column_count = (grid->column_count - 2) / CELLS_PER_BLOCK_SIDE,
        row_count = (grid->row_count - 2) / CELLS_PER_BLOCK_SIDE;
    if (column_count < 2 || row_count < 2)
        return (struct rule_result){};
    struct gradient_products *previous_row = rf_memory_alloc_zeroed((size_t)column_count, sizeof *previous_row);
    float *column_sums = rf_memory_realloc(nullptr, (size_t)grid->column_count, sizeof(struct gradient_products));
    struct rf_image_rect bounds = {};
    int moving_count = 0;
    for (int y = 0; y < row_count; y++) {
        struct gradient_products left = {};
        sum_gradient_columns(grid, column_sums, 1 + y * CELLS_PER_BLOCK_SIDE);
        for (int x = 0; x < column_count; x++) {
            struct gradient_products block =
                measure_block(column_sums + 1 + (ptrdiff_t)x * CELLS_PER_BLOCK_SIDE, grid->column_count);
            struct gradient_products right = add_products(previous_row[x], block);
            if (x && y && has_window_moved(add_products(left, right), threshold_pixels)) {
                moving_count++;
                bounds =
                    rf_image_rect_compute_union(bounds, (struct rf_image_rect){.x = 1 + (x - 1) * CELLS_PER_BLOCK_SIDE,
                                                                               .y = 1 + (y - 1) * CELLS_PER_BLOCK_SIDE,
                                                                               .width = 2 * CELLS_PER_BLOCK_SIDE,
                                                                               .height = 2 * CELLS_PER_BLOCK_SIDE});
            }
            previous_row[x] = block;
            left = right;
        }
    }
    free(previous_row);
    free(column_sums);
    float limit =
        fmaxf(MIN_MOVING_WINDOW_COUNT - 1, MAX_MOVING_FRACTION * (float)((column_count - 1) * (row_count - 1)));
    return (struct rule_result){
        .ratio = (float)moving_count / limit,
        .defect = {.diagnosis = RF_DIAGNOSIS_EDGES_MOVED, .bounds = get_pixel_rect(grid, bounds)}};
}

struct cell_grid *rf_lossy_grid_create(const struct image *layout) {
    struct cell_grid *grid = rf_memory_realloc(nullptr, 1, sizeof *grid);
    *grid = (struct cell_grid){.image_bounds = {.width = layout->width, .height = layout->height},
                               .column_count = (layout->width + CELL_SIZE - 1) / CELL_SIZE,
                               .row_count = (layout->height + CELL_SIZE - 1) / CELL_SIZE,
                               .component_count = layout->channel_count};
    size_t column_count = (size_t)grid->column_count, sum_count = column_count * COMPONENT_COUNT + CELL_PADDING_COUNT;
    grid->cell_count = column_count * (size_t)grid->row_count;
    for (size_t component = 0; component < COMPONENT_COUNT; component++) {
        grid->expected[component] = rf_memory_realloc(nullptr, grid->cell_count, sizeof(float));
        grid->actual[component] = rf_memory_realloc(nullptr, grid->cell_count, sizeof(float));
    }
    grid->column_sums = rf_memory_alloc_zeroed(column_count, sizeof(float));
    grid->sample_sums = rf_memory_alloc_zeroed(sum_count * CELL_SIZE, sizeof(int16_t));
    grid->cell_sums = rf_memory_alloc_zeroed(sum_count, sizeof(int16_t));
    return grid;
}

void rf_lossy_grid_add_cell_row(struct cell_grid *grid, const struct row_buffer *expected,
                                const struct row_buffer *actual, int row) {
    downsample_row(grid, grid->expected, expected, row);
    downsample_row(grid, grid->actual, actual, row);
}

struct structural_defect rf_lossy_grid_find_defect(const struct cell_grid *grid) {
    const struct rule_result window = apply_window_rules(grid), tint = apply_tint_rule(grid),
                             motion = apply_motion_rule(grid, MOTION_THRESHOLD_PIXELS);
    float color_ratio = fmaxf(window.ratio, tint.ratio);
    if (color_ratio <= 1 && motion.ratio <= 1)
        return (struct structural_defect){};
    struct structural_defect defect = window.ratio > 1 ? window.defect : tint.ratio > 1 ? tint.defect : motion.defect;
    defect.allowance.is_marginal = fmaxf(color_ratio, motion.ratio) <= MAX_MARGINAL_RATIO;
    defect.allowance.may_be_drift = motion.ratio > 1 && tint.ratio <= 1 && window.ratio <= MAX_DRIFT_RATIO &&
                                    apply_motion_rule(grid, MAX_DRIFT_PIXELS).ratio <= 1;
    return defect;
}

void rf_lossy_grid_destroy(struct cell_grid *grid) {
    if (!grid)
        return;
    for (size_t component = 0; component < COMPONENT_COUNT; component++) {
        free(grid->expected[component]);
        free(grid->actual[component]);
    }
    free(grid->column_sums);
    free(grid->sample_sums);
    free(grid->cell_sums);
    free(grid);
}

struct structural_defect rf_lossy_find_defect(const struct image *expected, const struct image *actual) {
    const struct row_buffer expected_rows = rf_image_get_row_buffer(expected);
    const struct row_buffer actual_rows = rf_image_get_row_buffer(actual);
    struct cell_grid *grid = rf_lossy_grid_create(expected);
    for (int row = 0; row < grid->row_count; row++)
        rf_lossy_grid_add_cell_row(grid, &expected_rows, &actual_rows, row);
    struct structural_defect defect = rf_lossy_grid_find_defect(grid);
    rf_lossy_grid_destroy(grid);
    return defect;
}
