#include "report/results.h"

#include <string.h>

#include "report/frame_offset.h"

void rf_results_init(struct results *results, const char *program) {
    *results = (struct results){.program = program};
}

void rf_results_finish(struct results *results) {
    LIST_FOR_EACH (item, results->checked_items)
        free(item->value);
    LIST_FOR_EACH (group, results->groups) {
        free(group->name);
        LIST_FREE(group->entry_indices);
    }
    LIST_FOR_EACH (sequence, results->sequences)
        free(sequence->reason);
    LIST_FREE(results->checked_items);
    rf_result_entry_list_finish(&results->entries);
    LIST_FREE(results->groups);
    LIST_FREE(results->sequences);
    free(results->suite_name);
    free(results->origin.directory);
    *results = (struct results){};
}

void rf_results_add_checked_item(struct results *results, const char *label, const char *value) {
    LIST_PUSH(results->checked_items, (struct checked_item){.label = label, .value = rf_string_duplicate(value)});
}

void rf_results_add_entry(struct results *results, struct result_entry *entry) {
    rf_result_entry_sanitize_text(entry);
    results->failure_count += !entry->passed;
    results->skip_count += entry->is_skipped;
    results->flaky_pass_count += rf_result_entry_is_flaky_pass(entry);
    results->max_error_code = MAX(results->max_error_code, entry->error_code);
    results->has_fatal_error |= entry->is_fatal;
    LIST_PUSH(results->entries, entry);
}

void rf_results_move_entries(struct results *results, struct result_entry_list *entries) {
    LIST_FOR_EACH (entry, *entries)
        rf_results_add_entry(results, *entry);
    LIST_FREE(*entries);
}

void rf_results_add_worker_output(struct results *results, const char *name, const struct byte_buffer *message,
                                  const struct rf_error *failure) {
    if (failure) {
        rf_results_add_entry(results, rf_result_entry_create_from_error(name, failure));
        return;
    }
    for (struct message_reader reader = {.message = message}; rf_message_has_data(&reader);)
        rf_results_add_entry(results, rf_result_entry_deserialize(&reader));
}

static int detect_frame_offset(struct result_entry *const *entries, size_t entry_count) {
    struct fingerprint *fingerprints = rf_memory_alloc_zeroed(2 * entry_count, sizeof *fingerprints);
    for (size_t i = 0; i < entry_count; i++)
        memcpy(fingerprints + 2 * i, entries[i]->fingerprints, sizeof entries[i]->fingerprints);
    int offset = rf_frame_offset_detect(fingerprints, entry_count);
    free(fingerprints);
    return offset;
}

char *rf_results_format_sequence_reason(struct frame_range frames, const char *first_failure_name) {
    struct byte_buffer text = {};
    int offset = frames.frame_offset;
    rf_string_append_format(&text, "%zu of %zu frames fail, and the first bad frame is %s", frames.failure_count,
                            frames.count, first_failure_name);
    if (offset)
        rf_string_append_format(&text, "; the actual frames run %d frame%s %s", abs(offset), abs(offset) > 1 ? "s" : "",
                                offset > 0 ? "ahead" : "behind");
    return (char *)text.items;
}

static void add_sequence(struct results *results, size_t first_index, size_t entry_count) {
    struct result_entry *const *entries = results->entries.items + first_index;
    struct result_sequence sequence = {.first_index = first_index, .entry_count = entry_count};
    bool is_video = entries[0]->frames.count > 0;
    struct frame_range frames = {};
    for (size_t i = entry_count; i-- > 0;) {
        frames.count += is_video ? entries[i]->frames.count : 1;
        frames.failure_count += is_video ? entries[i]->frames.failure_count : !entries[i]->passed;
        if (!entries[i]->passed)
            sequence.first_failure_index = first_index + i;
    }
    if (frames.failure_count) {
        frames.frame_offset = is_video ? entries[0]->frames.frame_offset : detect_frame_offset(entries, entry_count);
        sequence.frame_offset = frames.frame_offset;
        sequence.reason =
            rf_results_format_sequence_reason(frames, results->entries.items[sequence.first_failure_index]->name);
    }
    LIST_PUSH(results->sequences, sequence);
}

static bool is_same_sequence(const struct result_entry *a, const struct result_entry *b) {
    return a->sequence_name && b->sequence_name && strcmp(a->sequence_name, b->sequence_name) == 0;
}

void rf_results_find_sequences(struct results *results) {
    struct result_entry *const *entries = results->entries.items;
    for (size_t first = 0, end = 0; first < results->entries.count; first = end) {
        end = first + 1;
        while (end < results->entries.count && is_same_sequence(entries[first], entries[end]))
            end++;
        if (end - first > 1)
            add_sequence(results, first, end - first);
    }
}
