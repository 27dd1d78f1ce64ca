// The result entries of a video's frames, in bounded memory. Each frame has its own entry until there are
// MAX_FRAME_ENTRY_COUNT. From then on adjacent entries are merged, and the most severe one represents their range.
#pragma once

#include "report/result_entry.h"

constexpr size_t MAX_FRAME_ENTRY_COUNT = 1024;

// Starts zeroed. Release it with rf_result_entry_list_finish on `entries`.
struct frame_entries {
    struct result_entry_list entries;
    int merge_count;     // an entry represents at most 1 << merge_count frames
    size_t pinned_count; // failures among this many leading frames are never merged
};

// Takes ownership of `entry`, whose `frames` must follow those of the last entry. Of equally severe entries, a merge
// keeps the earlier one.
void rf_frame_entries_add(struct frame_entries *list, struct result_entry *entry);
