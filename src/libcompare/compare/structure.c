#include "compare/structure.h"

#include "compare/motion.h"

// Sizes are in pixels. Windows consist of cells, and slide by one cell.
static constexpr int CELL_SIZE = 4;
static constexpr int SPOT_WINDOW_SIZE = 8;
static constexpr int MOTION_WINDOW_SIZE = 16;
static constexpr int TINT_WINDOW_SIZE = 48;
static constexpr int LINE_LENGTH = 128;
static constexpr int MAX_TINT_LEVELS = 8;
static constexpr int MAX_CHANNEL_COUNT = 4;

static constexpr float MAX_SPOT_LEVELS = 5.5F;
static constexpr float MAX_MEAN_TINT_LEVELS = 1;
static constexpr float MAX_LINE_FRACTION = 0.5F;
// No window may move by more than MAX_MOTION_PIXELS, and at most MAX_MOVING_FRACTION of the image may move by more than
// MOTION_THRESHOLD_PIXELS.
static constexpr float MAX_MOTION_PIXELS = 0.45F;
static constexpr float MOTION_THRESHOLD_PIXELS = 0.06F;
static constexpr float MAX_MOVING_FRACTION = 0.04F;
// A sample is an outlier if it is more than this outside the range of its 3×3 neighborhood in the other image.
static constexpr float MIN_OUTLIER_LEVELS = 16;
// At most this many separate features may have outliers of one sign, unless a quarter as many have the other sign.
static constexpr int MAX_ONE_SIDED_FEATURE_COUNT = 12;
// If less than MIN_CHANGED_EDGE_FRACTION of the cells with edges differ, the rasterizers agree, and the outlier metric
// has this limit.
static constexpr float MAX_ISOLATED_OUTLIER_LEVELS = 2;
static constexpr float MIN_CHANGED_EDGE_FRACTION = 0.025F;
static constexpr float MIN_EDGE_CONTRAST_LEVELS = 16;
// Where more than this fraction of the samples in a tint window differs, the drivers filter a texture differently.
static constexpr float MIN_FILTERED_FRACTION = 0.2F;
// Features count only where less than this fraction differs.
static constexpr float MAX_FEATURE_CHANGED_FRACTION = 0.08F;
// The weights of a line's pixels. On a texture that is filtered differently, a line must be longer than a typical seam.
static constexpr int LINE_WEIGHT = 3;
static constexpr int FILTERED_LINE_WEIGHT = 2;

// The sums over each cell. X and Y are the gradient of the mean of the two images, and D is their difference.
enum sum_kind : int {
    SUM_SPOT,
    SUM_TINT = SUM_SPOT + MAX_CHANNEL_COUNT,
    SUM_OUTLIER_SIGN = SUM_TINT + MAX_CHANNEL_COUNT,
    SUM_CHANGED = SUM_OUTLIER_SIGN + MAX_CHANNEL_COUNT, // samples that differ by more than one level
    SUM_EDGE,                                           // samples with more than MIN_EDGE_CONTRAST_LEVELS
    SUM_XX,
    SUM_YY,
    SUM_XY,
    SUM_XD,
    SUM_YD,
    SUM_DD,
    SUM_COUNT
};
enum plane : int {
    PLANE_EXPECTED,
    PLANE_ACTUAL,
    PLANE_CONTRAST,
    PLANE_MEAN,
    PLANE_DIFFERENCE,
    PLANE_SCRATCH,
    PLANE_COUNT
};

struct analysis {
    const struct image *images[2];
    struct rf_image_rect region; // whole cells; coordinates clamp to the image's edge
    int column_count, row_count;
    size_t plane_stride, plane_size;
    float *planes[PLANE_COUNT]; // one channel of the region, with a 1-pixel border
    double *sums[SUM_COUNT];    // by cell, after a first row and column of zeros
    int8_t *signs;              // by sample: the weighted sign of a difference that contrast does not explain
};

static float *get_plane_row(const struct analysis *analysis, enum plane plane, int y) {
    return analysis->planes[plane] + (size_t)(y + 1) * analysis->plane_stride + 1;
}

static void load_channel(const struct analysis *analysis, enum plane image_index, int channel) {
    const struct image *image = analysis->images[image_index];
    for (int y = -1; y <= analysis->region.height; y++) {
        const uint8_t *source =
            rf_image_get_pixel(image, 0, CLAMP(analysis->region.y + y, 0, image->height - 1)) + channel;
        float *destination = get_plane_row(analysis, image_index, y);
        for (int x = -1; x <= analysis->region.width; x++)
            destination[x] =
                source[(ptrdiff_t)CLAMP(analysis->region.x + x, 0, image->width - 1) * image->channel_count];
    }
}

// Raises `range` to the value range of each pixel's 3×3 neighborhood.
SIMD_TARGET_CLONES static void accumulate_local_range(float *restrict range, const float *row, ptrdiff_t stride,
                                                      int count) {
    for (int x = 0; x < count; x++) {
        float low = row[x], high = low;
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++) {
            low = MIN(low, row[x + i % 3 - 1 + (i / 3 - 1) * stride]);
            high = MAX(high, row[x + i % 3 - 1 + (i / 3 - 1) * stride]);
        }
        range[x] = MAX(range[x], high - low);
    }
}

// Contrast is the maximum over channels, and the minimum over the two images, because a defect adds contrast to the
// image that has it.
static void compute_contrast(const struct analysis *analysis) {
    for (enum plane image_index = PLANE_EXPECTED; image_index <= PLANE_ACTUAL; image_index++)
        for (int channel = 0; channel < analysis->images[0]->channel_count; channel++) {
            load_channel(analysis, image_index, channel);
            for (int y = 0; y < analysis->region.height; y++)
                accumulate_local_range(
                    get_plane_row(analysis, image_index == PLANE_EXPECTED ? PLANE_CONTRAST : PLANE_SCRATCH, y),
                    get_plane_row(analysis, image_index, y), (ptrdiff_t)analysis->plane_stride, analysis->region.width);
        }
    for (size_t i = 0; i < analysis->plane_size; i++)
        analysis->planes[PLANE_CONTRAST][i] =
            MIN(analysis->planes[PLANE_CONTRAST][i], analysis->planes[PLANE_SCRATCH][i]);
}

static inline float blur_pixel(const float *center, ptrdiff_t stride) {
    return (center[-stride - 1] + center[-stride + 1] + center[stride - 1] + center[stride + 1] +
            2 * (center[-stride] + center[stride] + center[-1] + center[1]) + 4 * center[0]) /
           16;
}

SIMD_TARGET_CLONES static void blur_row(const struct analysis *analysis, float *restrict mean,
                                        float *restrict difference, int y) {
    const float *expected = get_plane_row(analysis, PLANE_EXPECTED, y),
                *actual = get_plane_row(analysis, PLANE_ACTUAL, y);
    ptrdiff_t stride = (ptrdiff_t)analysis->plane_stride;
    for (int x = 0, count = analysis->region.width; x < count; x++) {
        mean[x] = (blur_pixel(expected + x, stride) + blur_pixel(actual + x, stride)) / 2;
        difference[x] = blur_pixel(actual + x, stride) - blur_pixel(expected + x, stride);
    }
    mean[-1] = mean[0];
    mean[analysis->region.width] = mean[analysis->region.width - 1];
}

// Returns true if `value` is an outlier in the neighborhood of `center`.
static bool is_outlier(float value, const float *center, ptrdiff_t stride) {
    float low = *center, high = low;
    for (int i = 0; i < 9; i++) {
        low = MIN(low, center[i % 3 - 1 + (i / 3 - 1) * stride]);
        high = MAX(high, center[i % 3 - 1 + (i / 3 - 1) * stride]);
    }
    return value < low - MIN_OUTLIER_LEVELS || value > high + MIN_OUTLIER_LEVELS;
}

static void accumulate_row(const struct analysis *analysis, int channel, int y) {
    const float contrast_fraction = 0.75F; // a line's pixel must differ by more than this fraction of the contrast
    const float *expected = get_plane_row(analysis, PLANE_EXPECTED, y),
                *actual = get_plane_row(analysis, PLANE_ACTUAL, y),
                *contrast = get_plane_row(analysis, PLANE_CONTRAST, y), *mean = get_plane_row(analysis, PLANE_MEAN, y),
                *blurred_difference = get_plane_row(analysis, PLANE_DIFFERENCE, y);
    const float *above = get_plane_row(analysis, PLANE_MEAN, MAX(y - 1, 0)),
                *below = get_plane_row(analysis, PLANE_MEAN, MIN(y + 1, analysis->region.height - 1));
    int8_t *signs = analysis->signs +
                    ((size_t)channel * (size_t)analysis->region.height + (size_t)y) * (size_t)analysis->region.width;
    int width = analysis->region.y + y < analysis->images[0]->height
                    ? MIN(analysis->region.width, analysis->images[0]->width - analysis->region.x)
                    : 0;
    ptrdiff_t stride = (ptrdiff_t)analysis->plane_stride;
    for (int x = 0; x < width; x++) {
        size_t cell = (size_t)(y / CELL_SIZE + 1) * (size_t)(analysis->column_count + 1) + (size_t)(x / CELL_SIZE) + 1;
        float difference = actual[x] - expected[x], gradient_x = (mean[x + 1] - mean[x - 1]) / 2,
              gradient_y = (below[x] - above[x]) / 2;
        analysis->sums[SUM_EDGE][cell] += contrast[x] > MIN_EDGE_CONTRAST_LEVELS;
        if (fabsf(difference) > MIN_OUTLIER_LEVELS &&
            (is_outlier(actual[x], expected + x, stride) || is_outlier(expected[x], actual + x, stride)))
            analysis->sums[SUM_OUTLIER_SIGN + channel][cell] += THREE_WAY_COMPARE(difference, 0);
        if (fabsf(difference) > 1) {
            analysis->sums[SUM_CHANGED][cell]++;
            analysis->sums[SUM_SPOT + channel][cell] += MAX(fabsf(difference) - 1 - contrast[x], 0);
            analysis->sums[SUM_TINT + channel][cell] += CLAMP(difference, -MAX_TINT_LEVELS, MAX_TINT_LEVELS);
            signs[x] =
                (int8_t)(fabsf(difference) > contrast_fraction * contrast[x] ? THREE_WAY_COMPARE(difference, 0) : 0);
        }
        const float products[] = {gradient_x * gradient_x,
                                  gradient_y * gradient_y,
                                  gradient_x * gradient_y,
                                  gradient_x * blurred_difference[x],
                                  gradient_y * blurred_difference[x],
                                  blurred_difference[x] * blurred_difference[x]};
        for (enum sum_kind sum = SUM_XX; sum <= SUM_DD; sum++)
            analysis->sums[sum][cell] += products[sum - SUM_XX];
    }
}

static void build_summed_area_tables(const struct analysis *analysis) {
    for (int channel = 0; channel < analysis->images[0]->channel_count; channel++) {
        load_channel(analysis, PLANE_EXPECTED, channel);
        load_channel(analysis, PLANE_ACTUAL, channel);
        for (int y = 0; y < analysis->region.height; y++)
            blur_row(analysis, get_plane_row(analysis, PLANE_MEAN, y), get_plane_row(analysis, PLANE_DIFFERENCE, y), y);
        for (int y = 0; y < analysis->region.height; y++)
            accumulate_row(analysis, channel, y);
    }
    ptrdiff_t stride = analysis->column_count + 1;
    for (enum sum_kind sum = 0; sum < SUM_COUNT; sum++)
        for (int y = 1; y <= analysis->row_count; y++)
            for (double *cell = analysis->sums[sum] + y * stride + 1; cell < analysis->sums[sum] + (y + 1) * stride;
                 cell++)
                *cell += cell[-1] + cell[-stride] - cell[-stride - 1];
}

// Returns the mean over the window whose first cell is (x, y). Cells outside the region count as 0.
static float compute_window_mean(const struct analysis *analysis, int sum, int x, int y, int window_size) {
    const double *top = analysis->sums[sum] + (ptrdiff_t)y * (analysis->column_count + 1),
                 *bottom = analysis->sums[sum] + (ptrdiff_t)MIN(y + window_size / CELL_SIZE, analysis->row_count) *
                                                     (analysis->column_count + 1);
    int right = MIN(x + window_size / CELL_SIZE, analysis->column_count);
    return (float)(bottom[right] - bottom[x] - top[right] + top[x]) / (float)(window_size * window_size);
}

static struct rf_image_rect get_window_rect(const struct analysis *analysis, int x, int y, int window_size) {
    x = analysis->region.x + x * CELL_SIZE;
    y = analysis->region.y + y * CELL_SIZE;
    return (struct rf_image_rect){.x = x,
                                  .y = y,
                                  .width = MIN(window_size, analysis->images[0]->width - x),
                                  .height = MIN(window_size, analysis->images[0]->height - y)};
}

// Returns the fraction of the samples that differ, in the tint window around cell (x, y).
static float compute_changed_fraction(const struct analysis *analysis, int x, int y) {
    constexpr int RADIUS = TINT_WINDOW_SIZE / CELL_SIZE / 2;
    return compute_window_mean(analysis, SUM_CHANGED, MAX(x - RADIUS, 0), MAX(y - RADIUS, 0), TINT_WINDOW_SIZE) /
           (float)analysis->images[0]->channel_count;
}

// Returns true if the values of `sum` around the spot window at cell (x, y) form a thin line, on a texture that the
// drivers filter differently. That happens where a coarser mipmap level bleeds across an atlas seam.
static bool is_texture_seam(const struct analysis *analysis, int sum, int x, int y) {
    constexpr int RADIUS = 5;
    const float min_cell_levels = 1.5F;
    const float max_variance_across = 0.4F, min_variance_along = 0.9F; // in squared cells
    if (compute_changed_fraction(analysis, x + 1, y + 1) <= MIN_FILTERED_FRACTION)
        return false;
    float total = 0, sum_x = 0, sum_y = 0, sum_xx = 0, sum_yy = 0, sum_xy = 0;
    for (int row = MAX(y - RADIUS, 0); row < MIN(y + 2 + RADIUS, analysis->row_count); row++)
        for (int column = MAX(x - RADIUS, 0); column < MIN(x + 2 + RADIUS, analysis->column_count); column++) {
            float weight = compute_window_mean(analysis, sum, column, row, CELL_SIZE);
            if (weight < min_cell_levels)
                continue;
            float dx = (float)(column - x), dy = (float)(row - y);
            total += weight;
            sum_x += weight * dx;
            sum_y += weight * dy;
            sum_xx += weight * dx * dx;
            sum_yy += weight * dy * dy;
            sum_xy += weight * dx * dy;
        }
    float xx = (sum_xx - sum_x * sum_x / total) / total, yy = (sum_yy - sum_y * sum_y / total) / total,
          xy = (sum_xy - sum_x * sum_y / total) / total;
    // The eigenvalues of the covariance matrix are center ± radius.
    float center = (xx + yy) / 2, radius = hypotf((xx - yy) / 2, xy);
    return center - radius < max_variance_across && center + radius > min_variance_along;
}

static struct structural_defect find_window_defect(const struct analysis *analysis, enum rf_diagnosis diagnosis,
                                                   enum sum_kind first_sum, int window_size, float limit) {
    struct structural_defect defect = {};
    for (int channel = 0; channel < analysis->images[0]->channel_count; channel++)
        for (int y = 0; y < analysis->row_count; y++)
            for (int x = 0; x < analysis->column_count; x++) {
                float mean = fabsf(compute_window_mean(analysis, (int)first_sum + channel, x, y, window_size));
                if (mean <= limit || (first_sum == SUM_SPOT && is_texture_seam(analysis, SUM_SPOT + channel, x, y)))
                    continue;
                defect = (struct structural_defect){.diagnosis = diagnosis,
                                                    .bounds = get_window_rect(analysis, x, y, window_size)};
                limit = mean;
            }
    return defect;
}

// The distance is in pixels.
static struct motion_estimate estimate_motion(const struct analysis *analysis, int x, int y) {
    const float gradient_regularizer = 15, difference_regularizer = 0.1F;
    struct gradient_products means = {.xx = compute_window_mean(analysis, SUM_XX, x, y, MOTION_WINDOW_SIZE),
                                      .yy = compute_window_mean(analysis, SUM_YY, x, y, MOTION_WINDOW_SIZE),
                                      .xy = compute_window_mean(analysis, SUM_XY, x, y, MOTION_WINDOW_SIZE),
                                      .xd = compute_window_mean(analysis, SUM_XD, x, y, MOTION_WINDOW_SIZE),
                                      .yd = compute_window_mean(analysis, SUM_YD, x, y, MOTION_WINDOW_SIZE),
                                      .dd = compute_window_mean(analysis, SUM_DD, x, y, MOTION_WINDOW_SIZE)};
    return rf_motion_estimate(means, gradient_regularizer, difference_regularizer);
}

static struct structural_defect find_motion_defect(const struct analysis *analysis) {
    const float min_window_fit = 0.75F, min_area_fit = 0.6F;
    struct rf_image_rect worst_window = {};
    float max_motion = 0, moving_pixel_count = 0;
    for (int y = 0; y < analysis->row_count; y++)
        for (int x = 0; x < analysis->column_count; x++) {
            struct motion_estimate motion = estimate_motion(analysis, x, y);
            moving_pixel_count +=
                motion.distance > MOTION_THRESHOLD_PIXELS && motion.fit > min_area_fit ? CELL_SIZE * CELL_SIZE : 0;
            if (motion.distance > max_motion && motion.fit > min_window_fit) {
                max_motion = motion.distance;
                worst_window = get_window_rect(analysis, x, y, MOTION_WINDOW_SIZE);
            }
        }
    bool has_moved = max_motion > MAX_MOTION_PIXELS ||
                     moving_pixel_count > MAX_MOVING_FRACTION * (float)rf_image_get_pixel_count(analysis->images[0]);
    return (struct structural_defect){.diagnosis = has_moved ? RF_DIAGNOSIS_EDGES_MOVED : RF_DIAGNOSIS_NONE,
                                      .bounds = worst_window};
}

// Finds the window of LINE_LENGTH signs with the largest absolute sum. If that exceeds `*max_sum`, updates it and
// returns the window's last index. Otherwise returns -1.
static int find_sign_run(const int8_t *signs, ptrdiff_t stride, int count, int *max_sum) {
    int end = -1;
    for (int i = 0, sum = 0; i < count; i++) {
        sum += signs[i * stride] - (i >= LINE_LENGTH ? signs[(i - LINE_LENGTH) * stride] : 0);
        end = abs(sum) > *max_sum ? i : end;
        *max_sum = MAX(*max_sum, abs(sum));
    }
    return end;
}

static void apply_line_weights(const struct analysis *analysis) {
    int8_t *sign = analysis->signs;
    for (int channel = 0; channel < analysis->images[0]->channel_count; channel++)
        for (int y = 0; y < analysis->region.height; y++)
            for (int x = 0; x < analysis->region.width; x++, sign++)
                if (*sign)
                    *sign = (int8_t)(*sign * (compute_changed_fraction(analysis, x / CELL_SIZE, y / CELL_SIZE) >
                                                      MIN_FILTERED_FRACTION
                                                  ? FILTERED_LINE_WEIGHT
                                                  : LINE_WEIGHT));
}

static struct structural_defect find_line_defect(const struct analysis *analysis) {
    struct structural_defect defect = {};
    struct rf_image_rect region = analysis->region;
    int max_sum = (int)(MAX_LINE_FRACTION * LINE_LENGTH * LINE_WEIGHT);
    for (ptrdiff_t channel = 0; channel < analysis->images[0]->channel_count; channel++) {
        const int8_t *signs = analysis->signs + channel * region.width * region.height;
        for (int i = 0; i < region.height + region.width; i++) {
            bool is_row = i < region.height;
            int column = i - region.height;
            int end = is_row ? find_sign_run(signs + (ptrdiff_t)i * region.width, 1, region.width, &max_sum)
                             : find_sign_run(signs + column, region.width, region.height, &max_sum);
            int start = MAX(end + 1 - LINE_LENGTH, 0);
            if (end >= 0)
                defect = is_row ? (struct structural_defect){.diagnosis = RF_DIAGNOSIS_ROW_DIFFERS,
                                                             .bounds = {.x = region.x + start,
                                                                        .y = region.y + i,
                                                                        .width = end + 1 - start,
                                                                        .height = 1}}
                                : (struct structural_defect){.diagnosis = RF_DIAGNOSIS_COLUMN_DIFFERS,
                                                             .bounds = {.x = region.x + column,
                                                                        .y = region.y + start,
                                                                        .width = 1,
                                                                        .height = end + 1 - start}};
        }
    }
    return defect;
}

// Returns the dominant sign of the outliers in cell (x, y), or 0 if it has none or is outside the region.
static int get_outlier_sign(const struct analysis *analysis, int channel, int x, int y) {
    if (x < 0 || y < 0 || x >= analysis->column_count)
        return 0;
    return THREE_WAY_COMPARE(compute_window_mean(analysis, SUM_OUTLIER_SIGN + channel, x, y, CELL_SIZE), 0);
}

// Returns the sign of cell (x, y), or 0 if an adjacent cell that precedes it in raster order has outliers. A line or a
// blob therefore counts about once.
static int get_feature_sign(const struct analysis *analysis, int channel, int x, int y) {
    int sign = get_outlier_sign(analysis, channel, x, y);
    for (int i = 0; i < 4 && sign; i++)
        if (get_outlier_sign(analysis, channel, x + i % 3 - 1, y + i / 3 - 1))
            return 0;
    return sign && compute_changed_fraction(analysis, x, y) < MAX_FEATURE_CHANGED_FRACTION ? sign : 0;
}

// Finds many small features, such as particles, that all became brighter or all darker.
static struct structural_defect find_feature_defect(const struct analysis *analysis) {
    for (int channel = 0; channel < analysis->images[0]->channel_count; channel++) {
        int counts[2] = {}; // darker, brighter
        struct rf_image_rect bounds[2] = {};
        for (int y = 0; y < analysis->row_count; y++)
            for (int x = 0; x < analysis->column_count; x++) {
                int sign = get_feature_sign(analysis, channel, x, y);
                if (!sign)
                    continue;
                counts[sign > 0]++;
                bounds[sign > 0] =
                    rf_image_rect_compute_union(bounds[sign > 0], get_window_rect(analysis, x, y, CELL_SIZE));
            }
        int majority = counts[1] > counts[0];
        if (counts[majority] > MAX_ONE_SIDED_FEATURE_COUNT && counts[majority] > 4 * counts[!majority])
            return (struct structural_defect){.diagnosis = RF_DIAGNOSIS_SMALL_FEATURES_DIFFER,
                                              .bounds = bounds[majority]};
    }
    return (struct structural_defect){};
}

// Returns true if nearly all edges in the region are rasterized alike.
static bool do_rasterizers_agree(const struct analysis *analysis) {
    int edge_count = 0, changed_count = 0;
    for (int y = 0; y < analysis->row_count; y++)
        for (int x = 0; x < analysis->column_count; x++)
            if (compute_window_mean(analysis, SUM_EDGE, x, y, CELL_SIZE) > 0) {
                edge_count++;
                changed_count += compute_window_mean(analysis, SUM_CHANGED, x, y, CELL_SIZE) > 0;
            }
    return (float)changed_count < MIN_CHANGED_EDGE_FRACTION * (float)edge_count;
}

static bool has_outlier_window(const struct rf_metrics *metrics) {
    return metrics->values[RF_METRIC_OUTLIER] > MAX_ISOLATED_OUTLIER_LEVELS;
}

static struct structural_defect find_first_defect(const struct analysis *analysis, const struct rf_metrics *metrics) {
    struct structural_defect defect = find_motion_defect(analysis);
    if (!defect.diagnosis)
        defect =
            find_window_defect(analysis, RF_DIAGNOSIS_AREA_TINTED, SUM_TINT, TINT_WINDOW_SIZE, MAX_MEAN_TINT_LEVELS);
    if (!defect.diagnosis)
        defect = find_line_defect(analysis);
    if (!defect.diagnosis)
        defect = find_window_defect(analysis, RF_DIAGNOSIS_SMOOTH_REGION_DIFFERS, SUM_SPOT, SPOT_WINDOW_SIZE,
                                    MAX_SPOT_LEVELS);
    if (!defect.diagnosis)
        defect = find_feature_defect(analysis);
    if (!defect.diagnosis && has_outlier_window(metrics) && do_rasterizers_agree(analysis))
        defect = (struct structural_defect){.diagnosis = RF_DIAGNOSIS_REGION_DIFFERS,
                                            .bounds = metrics->worst_windows[RF_METRIC_OUTLIER]};
    return defect;
}

struct structural_defect rf_structure_find_defect(const struct image *expected, const struct image *actual,
                                                  const struct rf_metrics *metrics) {
    // Only do_rasterizers_agree needs the unchanged part of the images.
    struct rf_image_rect bounds = has_outlier_window(metrics)
                                      ? (struct rf_image_rect){.width = expected->width, .height = expected->height}
                                      : metrics->bounds;
    int x = MAX(bounds.x - MOTION_WINDOW_SIZE, 0), y = MAX(bounds.y - MOTION_WINDOW_SIZE, 0);
    int column_count =
            (MIN(bounds.x + bounds.width + MOTION_WINDOW_SIZE, expected->width) - x + CELL_SIZE - 1) / CELL_SIZE,
        row_count =
            (MIN(bounds.y + bounds.height + MOTION_WINDOW_SIZE, expected->height) - y + CELL_SIZE - 1) / CELL_SIZE;
    struct analysis analysis = {
        .images = {expected, actual},
        .region = {.x = x, .y = y, .width = column_count * CELL_SIZE, .height = row_count * CELL_SIZE},
        .column_count = column_count,
        .row_count = row_count,
        .plane_stride = (size_t)column_count * CELL_SIZE + 2};
    analysis.plane_size = analysis.plane_stride * ((size_t)row_count * CELL_SIZE + 2);
    analysis.signs = rf_memory_alloc_zeroed(analysis.plane_size, MAX_CHANNEL_COUNT);
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        analysis.planes[plane] = rf_memory_alloc_zeroed(analysis.plane_size, sizeof(float));
    for (enum sum_kind sum = 0; sum < SUM_COUNT; sum++)
        analysis.sums[sum] =
            rf_memory_alloc_zeroed((size_t)(column_count + 1) * (size_t)(row_count + 1), sizeof(double));
    compute_contrast(&analysis);
    build_summed_area_tables(&analysis);
    apply_line_weights(&analysis);
    struct structural_defect defect = find_first_defect(&analysis, metrics);
    for (enum plane plane = 0; plane < PLANE_COUNT; plane++)
        free(analysis.planes[plane]);
    for (enum sum_kind sum = 0; sum < SUM_COUNT; sum++)
        free(analysis.sums[sum]);
    free(analysis.signs);
    return defect;
}
