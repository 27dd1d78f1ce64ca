// Fast path: compares two 8-bit images that are produced a few rows at a time, so that the rows stay in the cache.
#pragma once

#include "compare/comparison.h"

struct row_source {
    int width, height, channel_count;
    // Stores the next `row_count` rows, which are contiguous in `rows`. `first_row` is even. The buffer still holds
    // the previous row, and one byte past the last row may be written. Returns false if it cannot.
    bool (*read_rows)(void *context, const struct row_buffer *rows, int first_row, int row_count);
    void *context;
    bool is_decoded; // reading it again is cheap, so the comparison may leave a rare case to the general path
};

// Returns false if the sources or the options need the general path. Reads no row.
bool rf_row_sources_are_comparable(const struct row_source sources[2], const struct rf_compare_options *options);

// Prepares the comparison of two comparable sources, the expected one first. They may have the same context, and are
// then read once. Borrows `options`.
[[nodiscard]] struct row_comparison *rf_row_comparison_create(const struct row_source sources[2],
                                                              const struct rf_compare_options *options);
// Reads all rows, and returns false if a source fails. Allocates nothing.
[[nodiscard]] bool rf_row_comparison_measure(struct row_comparison *rows);
// Gives the result of rf_comparison_init without images, so `comparison` owns no memory. Returns false, with
// `comparison` zeroed, if the sources are decoded and only the general path can tell whether the image is shifted.
[[nodiscard]] bool rf_row_comparison_get_result(const struct row_comparison *rows, struct comparison *comparison);
void rf_row_comparison_destroy(struct row_comparison *rows);
