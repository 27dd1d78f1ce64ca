// A report directory: index.html, results.json, junit.xml, summary.md and the images of the failures.
#pragma once

#include "report/results_json.h"

#define REPORT_RESULTS_FILE_NAME "results.json"

// Creates `directory`, or removes an earlier report from it. Fails with RF_ERROR_WOULD_OVERWRITE if it contains other
// files under the names of a report's files.
[[nodiscard]] bool rf_report_prepare_directory(const char *directory, struct rf_error *error);
[[nodiscard]] bool rf_report_write_files(const char *directory, const struct results *results, struct rf_error *error);
// Leaves `results` empty on failure.
[[nodiscard]] bool rf_report_read_results(const char *directory, struct stored_results *results,
                                          struct rf_error *error);
