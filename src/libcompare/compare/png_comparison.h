// Fast path: compares two 8-bit PNG files while holding only a few rows of each. The page faults for two whole images
// cost more than decoding them.
#pragma once

#include "compare/comparison.h"

// Gives the result of rf_comparison_init_from_images without images, so `comparison` owns no memory. Returns false,
// with `comparison` zeroed, if a file is corrupt or if the files or the options need that general path. `expected` and
// `actual` may be the same pointer, and are then decoded once. With `use_second_thread`, `actual` is decoded in
// parallel.
[[nodiscard]] bool rf_comparison_init_from_png(struct comparison *comparison, const struct byte_buffer *expected,
                                               const struct byte_buffer *actual,
                                               const struct rf_compare_options *options, bool use_second_thread);
