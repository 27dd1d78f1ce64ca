// Distinguishes defects from the artifacts of lossy compression. A codec discards fine detail and chroma resolution,
// but preserves the mean color of an area and the positions of edges. docs/testing.md explains the limits.
#pragma once

#include "compare/structure.h"

// The images are 8-bit with equal size, and both RGB or both RGBA. Returns RF_DIAGNOSIS_NONE as the diagnosis if there
// is no defect.
struct structural_defect rf_lossy_find_defect(const struct image *expected, const struct image *actual);

// The same analysis for one row of cells at a time. `layout` has the size and channel count of both images.
[[nodiscard]] struct cell_grid *rf_lossy_grid_create(const struct image *layout);
// Both buffers must hold the pixels of that row of cells.
void rf_lossy_grid_add_cell_row(struct cell_grid *grid, const struct row_buffer *expected,
                                const struct row_buffer *actual, int row);
// Every row must have been added.
struct structural_defect rf_lossy_grid_find_defect(const struct cell_grid *grid);
// Accepts nullptr.
void rf_lossy_grid_destroy(struct cell_grid *grid);
