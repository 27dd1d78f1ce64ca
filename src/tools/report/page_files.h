// The sources of the report page, which are embedded from the page/ directory.
#pragma once

#include "base/string_utils.h"

// Returns the text of a file that page.html includes verbatim, or of page.html itself. `name` must be such a file.
const char *rf_page_get_file(const char *name);
// Appends a JSON import map, which resolves "page/NAME.js" to a data URL of that module. A file:// page cannot import
// modules from files.
void rf_page_append_import_map(struct byte_buffer *text);
