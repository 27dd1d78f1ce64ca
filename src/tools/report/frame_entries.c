#include "report/frame_entries.h"

static bool is_pinned(const struct frame_entries *list, const struct result_entry *entry) {
    return !entry->passed && entry->frames.first_index < list->pinned_count;
}

static bool can_merge(const struct frame_entries *list, const struct result_entry *a, const struct result_entry *b) {
    if (is_pinned(list, a) || is_pinned(list, b))
        return false;
    return a->frames.count + b->frames.count <= (size_t)1 << list->merge_count;
}

static bool is_more_severe(const struct result_entry *a, const struct result_entry *b) {
    if (a->passed != b->passed)
        return b->passed;
    return rf_result_entry_compute_severity(a) > rf_result_entry_compute_severity(b);
}

static void append_or_merge(struct frame_entries *list, struct result_entry *entry) {
    struct result_entry **last = list->entries.count ? &list->entries.items[list->entries.count - 1] : nullptr;
    if (!last || !can_merge(list, *last, entry)) {
        LIST_PUSH(list->entries, entry);
        return;
    }
    struct frame_range frames = (*last)->frames;
    frames.count += entry->frames.count;
    frames.failure_count += entry->frames.failure_count;
    bool replaces_last = is_more_severe(entry, *last);
    rf_result_entry_destroy(replaces_last ? *last : entry);
    if (replaces_last)
        *last = entry;
    (*last)->frames = frames;
}

void rf_frame_entries_add(struct frame_entries *list, struct result_entry *entry) {
    append_or_merge(list, entry);
    if (list->entries.count <= MAX_FRAME_ENTRY_COUNT)
        return;
    struct result_entry_list previous = list->entries;
    list->entries = (struct result_entry_list){};
    list->merge_count++;
    LIST_FOR_EACH (previous_entry, previous)
        append_or_merge(list, *previous_entry);
    LIST_FREE(previous);
}
