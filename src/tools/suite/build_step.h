// The `build` commands of a suite, which run before its cases.
#pragma once

#include "suite/suite_file.h"

// Runs each distinct build command of the selected cases once, in the suite's directory. A command that fails gives
// RF_ERROR_SUBPROCESS, and sets the request's has_build_failed.
[[nodiscard]] bool rf_build_step_run_all(const struct suite_file *suite, struct rf_error *error);
