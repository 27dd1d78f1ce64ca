// image-diff's job: compares two image or video files, or the files with equal relative paths in two directories.
#pragma once

#include "report/pair_job.h"
#include "report/results.h"

// An unreadable image fails only its own pair, and raises results->max_error_code.
[[nodiscard]] bool rf_pairs_compare_images(const struct pairs_request *request, struct results *results,
                                           struct rf_error *error);
