// Runs the selected cases of a suite in forked workers.
#pragma once

#include "suite/suite_file.h"

// An error in a case fails only that case.
[[nodiscard]] bool rf_case_pool_run(struct suite_file *suite, struct results *results, struct rf_error *error);
