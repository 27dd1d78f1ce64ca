// Sums over the square cells that the windows of the metrics consist of.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// In pixels per side.
constexpr int CELL_SIZE = 4;
// rf_cells_sum_columns reads and writes up to this many elements past the end of its arrays.
constexpr size_t CELL_PADDING_COUNT = 8;

// Adds each CELL_SIZE adjacent pixels of `column_sums` into one element of `cells` per channel. Sets the
// CELL_PADDING_COUNT elements after the last cell to 0.
static inline void rf_cells_sum_columns(int16_t *restrict cells, const int16_t *restrict column_sums, size_t cell_count,
                                        size_t channel_count) {
    typedef int16_t lanes [[gnu::vector_size(CELL_PADDING_COUNT * sizeof(int16_t))]];
    for (size_t i = 0; i < cell_count; i++, cells += channel_count) {
        lanes sum = {}, pixel;
        for (int x = 0; x < CELL_SIZE; x++, column_sums += channel_count) {
            memcpy(&pixel, column_sums, sizeof pixel);
            sum += pixel;
        }
        memcpy(cells, &sum, sizeof sum); // the next cell overwrites the excess lanes
    }
    memset(cells, 0, sizeof(lanes));
}

// Fast path: sums the cells of CELL_SIZE RGB rows of `width` pixels into three consecutive planes, which have one
// element per cell. Returns false, and stores nothing, if it does not support the CPU or the width.
[[nodiscard]] bool rf_cells_sum_rgb_fast(int16_t *planes, const uint8_t *const rows[CELL_SIZE], size_t width);
