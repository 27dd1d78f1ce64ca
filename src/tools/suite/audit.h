// Mutation testing: makes small changes to each scene, and reports the mutations that no case detects.
#pragma once

#include "report/results.h"
#include "suite/request.h"

// Adds one entry for each mutation, which passes if a case detects it or survivor() justifies it. If the unmodified
// suite fails, `results` holds the entries of that run instead.
[[nodiscard]] bool rf_suite_run_audit(const struct suite_request *request, struct results *results,
                                      struct rf_error *error);
