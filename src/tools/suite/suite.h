// Runs or lists a suite: a Lua file of golden cases and properties.
#pragma once

#include "report/results.h"
#include "suite/request.h"

// Runs the selected cases in forked workers, so the calling process must have no GL context. An error in a case fails
// only that case, and raises results->max_error_code.
[[nodiscard]] bool rf_suite_run(const struct suite_request *request, struct results *results, struct rf_error *error);
// Appends the name of each selected case on a line of its own.
[[nodiscard]] bool rf_suite_list_cases(const struct suite_request *request, struct byte_buffer *text,
                                       struct rf_error *error);
