// --against: runs the suite in a copy of a Git revision, whose images serve as temporary goldens.
#pragma once

#include "suite/suite_file.h"

// Writes the goldens that the selected cases of `suite` need into `temporary_directory`, and points suite->goldens at
// them. Each case that fails in the revision adds a failure to `results`.
[[nodiscard]] bool rf_baseline_create_goldens(struct suite_file *suite, const char *temporary_directory,
                                              struct results *results, struct rf_error *error);
