#include "compare/row_comparison.h"

#include "compare/cells.h"
#include "compare/lossy.h"
#include "compare/metrics.h"
#include "compare/operand.h"
#include "compare/options.h"
#include "compare/verdict_status.h"

// The rows of cells that the metrics read: the current one, two above and one below.
static constexpr int BUFFERED_ROW_COUNT = 4 * CELL_SIZE;

// What is measured on one interpretation of the two images.
struct row_analysis {
    struct row_buffer rows[2]; // they share their pixels if the sources are the same
    struct metrics_accumulator *metrics;
    struct shift_bounds shift_bounds;
    struct fingerprint fingerprints[2];
    struct cell_grid *lossy_grid; // nullptr under other profiles
};

// Colors are premultiplied unless alpha is 0 in every pixel of an image. That is known only at the end, so both
// interpretations are measured until each image has had a pixel with another alpha.
struct row_comparison {
    struct row_source sources[2];
    const struct rf_compare_options *options;
    bool weights_by_alpha;
    bool has_nonzero_alpha[2];
    struct row_analysis analysis;        // the sources write into its rows, which are then premultiplied
    struct row_analysis stored_analysis; // of the rows before that; zeroed unless `weights_by_alpha` is set
    uint8_t *stored_last_rows[2];        // the last row of each source, before it was premultiplied
    bool is_premultiplied[2];            // the rows that were read last had a translucent pixel
};

bool rf_row_sources_are_comparable(const struct row_source sources[2], const struct rf_compare_options *options) {
    if (sources[0].width != sources[1].width || sources[0].height != sources[1].height ||
        sources[0].channel_count != sources[1].channel_count)
        return false;
    return !options->compute_flip && options->profile != RF_PROFILE_CROSS_DRIVER &&
           !rf_compare_options_exclude_pixels(options) && !(options->ignore_alpha && sources[0].channel_count == 4);
}

static int get_source_count(const struct row_comparison *rows) {
    return rows->sources[0].context == rows->sources[1].context ? 1 : 2;
}

static void init_analysis(struct row_analysis *analysis, const struct row_comparison *rows) {
    const struct row_source *source = &rows->sources[0];
    struct image image = {.width = source->width, .height = source->height, .channel_count = source->channel_count};
    for (int side = 0; side < 2; side++) {
        if (side < get_source_count(rows))
            image.pixels = rf_memory_realloc(nullptr, BUFFERED_ROW_COUNT * rf_image_get_samples_per_row(&image) + 1, 1);
        analysis->rows[side] = (struct row_buffer){.image = image, .row_capacity = BUFFERED_ROW_COUNT};
    }
    analysis->metrics = rf_metrics_accumulator_create(analysis->rows[0], analysis->rows[1]);
    if (rows->options->profile == RF_PROFILE_LOSSY && get_source_count(rows) == 2)
        analysis->lossy_grid = rf_lossy_grid_create(&image);
}

struct row_comparison *rf_row_comparison_create(const struct row_source sources[2],
                                                const struct rf_compare_options *options) {
    struct row_comparison *rows = rf_memory_alloc_zeroed(1, sizeof *rows);
    memcpy(rows->sources, sources, sizeof rows->sources);
    rows->options = options;
    rows->weights_by_alpha = sources[0].channel_count == 4 && !rf_compare_options_are_exact(options);
    init_analysis(&rows->analysis, rows);
    if (!rows->weights_by_alpha)
        return rows;
    init_analysis(&rows->stored_analysis, rows);
    for (int side = 0; side < 2; side++)
        rows->stored_last_rows[side] = rf_memory_realloc(nullptr, (size_t)sources[side].width, 4);
    return rows;
}

static bool has_zero_alpha(const struct row_comparison *rows) {
    return rows->weights_by_alpha &&
           !(rows->has_nonzero_alpha[0] && rows->has_nonzero_alpha[get_source_count(rows) - 1]);
}

// Returns a view of consecutive rows.
static struct image get_band(const struct row_buffer *buffer, int first_row, int row_count) {
    struct image band = buffer->image;
    band.height = row_count;
    band.pixels = rf_row_buffer_get_row(buffer, first_row);
    return band;
}

static void premultiply_band(struct row_comparison *rows, int side, int first_row, int row_count) {
    struct image band = get_band(&rows->analysis.rows[side], first_row, row_count);
    if (!rows->has_nonzero_alpha[side])
        rows->has_nonzero_alpha[side] = !rf_image_is_fully_transparent(&band);
    if (has_zero_alpha(rows))
        memcpy(rf_row_buffer_get_row(&rows->stored_analysis.rows[side], first_row), band.pixels,
               rf_image_get_sample_count(&band));
    rows->is_premultiplied[side] = !rf_pixels_are_opaque(band.pixels, rf_image_get_pixel_count(&band));
    if (!rows->is_premultiplied[side])
        return;
    memcpy(rows->stored_last_rows[side], rf_image_get_pixel(&band, 0, row_count - 1),
           rf_image_get_samples_per_row(&band));
    rf_operand_premultiply_u8(&band);
}

// A source needs the previous row as it wrote it.
static bool read_band(struct row_comparison *rows, int side, int first_row, int row_count) {
    const struct row_source *source = &rows->sources[side];
    const struct row_buffer *buffer = &rows->analysis.rows[side];
    struct image previous_row = get_band(buffer, MAX(first_row - 1, 0), 1);
    if (rows->is_premultiplied[side])
        memcpy(previous_row.pixels, rows->stored_last_rows[side], rf_image_get_sample_count(&previous_row));
    if (!source->read_rows(source->context, buffer, first_row, row_count))
        return false;
    if (rows->is_premultiplied[side])
        rf_operand_premultiply_u8(&previous_row);
    if (rows->weights_by_alpha)
        premultiply_band(rows, side, first_row, row_count);
    return true;
}

static bool read_cell_row(struct row_comparison *rows, int row) {
    int first_row = row * CELL_SIZE, row_count = MIN(rows->sources[0].height - first_row, CELL_SIZE);
    for (int side = 0; side < get_source_count(rows) && row_count > 0; side++)
        if (!read_band(rows, side, first_row, row_count))
            return false;
    return true;
}

static void measure_cell_row(struct row_analysis *analysis, int row, bool prunes_shifts) {
    const struct row_buffer *expected = &analysis->rows[0], *actual = &analysis->rows[1];
    bool is_same_source = expected->image.pixels == actual->image.pixels;
    if (!is_same_source)
        rf_metrics_accumulator_add_cell_row(analysis->metrics, row);
    if (analysis->lossy_grid)
        rf_lossy_grid_add_cell_row(analysis->lossy_grid, expected, actual, row);
    for (int y = row * CELL_SIZE; y < MIN((row + 1) * CELL_SIZE, expected->image.height); y++) {
        if (!is_same_source && prunes_shifts)
            rf_shift_bounds_add_row_pruned(&analysis->shift_bounds, expected, actual, y);
        else if (!is_same_source)
            rf_shift_bounds_add_row(&analysis->shift_bounds, expected, actual, y);
        rf_fingerprint_add_row(&analysis->fingerprints[0], expected, y);
        rf_fingerprint_add_row(&analysis->fingerprints[1], actual, y);
    }
}

bool rf_row_comparison_measure(struct row_comparison *rows) {
    if (!read_cell_row(rows, 0))
        return false;
    for (int row = 0; row * CELL_SIZE < rows->sources[0].height; row++) {
        if (!read_cell_row(rows, row + 1))
            return false;
        measure_cell_row(&rows->analysis, row, rows->sources[0].is_decoded);
        if (has_zero_alpha(rows))
            measure_cell_row(&rows->stored_analysis, row, rows->sources[0].is_decoded);
    }
    return true;
}

bool rf_row_comparison_get_result(const struct row_comparison *rows, struct comparison *comparison) {
    const struct row_analysis *analysis = has_zero_alpha(rows) ? &rows->stored_analysis : &rows->analysis;
    struct rf_verdict verdict = {.metrics = rf_metrics_accumulator_get_metrics(analysis->metrics), .has_metrics = true};
    *comparison = (struct comparison){};
    if (verdict.metrics.values[RF_METRIC_MAX_DIFFERENCE] > 1 &&
        !rf_shift_bounds_detect_shift(&analysis->shift_bounds, &verdict.diagnosis))
        return false;
    if (analysis->lossy_grid && !verdict.diagnosis && verdict.metrics.bounds.width &&
        rf_metrics_are_within_limits(&verdict.metrics, rows->options)) {
        struct structural_defect defect = rf_lossy_grid_find_defect(analysis->lossy_grid);
        verdict.diagnosis = defect.diagnosis;
        verdict.worst_region = defect.bounds;
        comparison->allowance = defect.allowance;
    }
    const struct layer_stack stack = rf_layer_stack_create(nullptr, rows->sources[0].height);
    rf_verdict_decide_status(&verdict, analysis->fingerprints, rows->options, false, &stack);
    if (has_zero_alpha(rows))
        rf_verdict_append_zero_alpha_reason(&verdict);
    comparison->verdict = verdict;
    memcpy(comparison->fingerprints, analysis->fingerprints, sizeof comparison->fingerprints);
    return true;
}

static void finish_analysis(struct row_analysis *analysis, int source_count) {
    for (int side = 0; side < source_count; side++)
        rf_image_finish(&analysis->rows[side].image);
    rf_metrics_accumulator_destroy(analysis->metrics);
    rf_lossy_grid_destroy(analysis->lossy_grid);
}

void rf_row_comparison_destroy(struct row_comparison *rows) {
    finish_analysis(&rows->analysis, get_source_count(rows));
    finish_analysis(&rows->stored_analysis, get_source_count(rows));
    for (int side = 0; side < 2; side++)
        free(rows->stored_last_rows[side]);
    free(rows);
}
