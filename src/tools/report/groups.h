// Groups the failures of a run by their probable cause: a kind of change, or an object that changed in all of them.
#pragma once

#include "report/results.h"

// Fills results->groups, most severe first, and sets each failing entry's group_index. Call it once, after the last
// entry is added.
void rf_results_find_groups(struct results *results);
// Returns the group of a failing entry if it has more than 20 failures, which logs abbreviate. Otherwise returns
// nullptr.
const struct result_group *rf_results_find_large_group(const struct results *results, const struct result_entry *entry);
