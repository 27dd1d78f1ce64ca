// Compares one pair of image or video files, and writes its difference image, report images or updated expected file.
#pragma once

#include "report/pair_job.h"

// The Software tag of the difference images, by which a later run recognizes that it may replace them.
#define DIFFERENCE_SOFTWARE_TAG "image-diff"

// Appends the pair's entry to `entries`, which starts empty, and for a video those of its frames. The caller releases
// them, after a failure too.
[[nodiscard]] bool rf_pair_job_run_task(const struct pair_job *job, size_t pair_index,
                                        struct result_entry_list *entries, struct rf_error *error);
