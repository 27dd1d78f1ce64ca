// Computes the difference metrics of two 8-bit RGB or RGBA images with equal size and channel count.
// <render-frames/compare.h> defines the metrics and their units.
#pragma once

#include "image/image.h"

struct rf_metrics rf_metrics_compute(const struct image *expected, const struct image *actual);

// Computes the same metrics for one row of cells at a time, from the top, and borrows both buffers.
[[nodiscard]] struct metrics_accumulator *rf_metrics_accumulator_create(struct row_buffer expected,
                                                                        struct row_buffer actual);
// Both buffers must hold the pixels of cell rows `row` - 1 and `row`, and the pixel rows above and below those.
void rf_metrics_accumulator_add_cell_row(struct metrics_accumulator *accumulator, int row);
// A row that was not added counts as equal.
struct rf_metrics rf_metrics_accumulator_get_metrics(const struct metrics_accumulator *accumulator);
// Accepts nullptr.
void rf_metrics_accumulator_destroy(struct metrics_accumulator *accumulator);
