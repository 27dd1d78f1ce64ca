// Results as JUnit XML and Markdown, in UTF-8. Each format function appends to `text`.
#pragma once

#include "report/results.h"

void rf_report_format_junit(struct byte_buffer *text, const struct results *results);
// Returns true if the file at `path` is missing or empty, or was written by rf_report_format_junit.
bool rf_report_can_overwrite_junit(const char *path);
// Lists the first 100 failures, with one row for a large group.
void rf_report_format_markdown(struct byte_buffer *text, const struct results *results);
