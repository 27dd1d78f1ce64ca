// The HTML report: one page that embeds its scripts, its style sheet, the results and the first 48 MB of image samples.
#pragma once

#include "report/results.h"

// Appends the page to `text`. The sample scripts of the entries are read from `report_directory`.
void rf_report_format_html(struct byte_buffer *text, const char *report_directory, const struct results *results);
