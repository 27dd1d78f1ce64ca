// The HTML page that shows the results of a batch. It needs no server, and refers to the outputs by relative URLs.
#pragma once

#include "batch/batch_item.h"

// Returns the path of the page in `directory`, which the caller frees: index.html, unless that is a user's file.
[[nodiscard]] char *rf_index_page_select_path(const char *directory);
// Failures come first, and pending items are omitted. `summary` is plain text.
[[nodiscard]] bool rf_index_page_write(const char *path, const struct batch_item_list *items, const char *summary,
                                       struct rf_error *error);
