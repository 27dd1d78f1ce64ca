// Results as plain text for a terminal or a CI log.
#pragma once

#include "report/results.h"

// Appends the failures, the skipped entries and the totals. A large group is abbreviated to its most severe entries. A
// passing entry is omitted unless it is the only compared entry, is a video, is flaky, or has notes or a FLIP result.
void rf_report_format_text(struct byte_buffer *text, const struct results *results);
// Appends a line such as "3 passed, 1 failed, 2 skipped".
void rf_report_format_totals(struct byte_buffer *text, const struct results *results);
