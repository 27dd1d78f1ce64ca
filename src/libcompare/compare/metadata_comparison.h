// Compares what two image files state besides their samples.
#pragma once

#include "compare/layers.h"

// Notes the files' warnings and the attributes that differ, and fails a passing `verdict` if one of those must be
// equal. Needs no pixels. Compares nothing unless both images have metadata.
void rf_metadata_compare(const struct image *expected, const struct image *actual, bool is_exact,
                         struct rf_verdict *verdict, struct comparison_notes *notes);
