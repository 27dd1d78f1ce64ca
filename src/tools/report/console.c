#include "report/console.h"

#include <string.h>

#include "report/groups.h"

// A longer list of skipped entries is abbreviated.
static constexpr size_t MAX_LISTED_COUNT = 20;
// The number of entries that an abbreviated group shows.
static constexpr size_t EXAMPLE_COUNT = 3;

void rf_report_format_totals(struct byte_buffer *text, const struct results *results) {
    rf_string_append_format(text, "%zu passed", results->entries.count - results->failure_count - results->skip_count);
    if (results->flaky_pass_count)
        rf_string_append_format(text, " (%zu flaky)", results->flaky_pass_count);
    rf_string_append_format(text, ", %zu failed", results->failure_count);
    if (results->skip_count)
        rf_string_append_format(text, ", %zu skipped", results->skip_count);
    rf_string_append_format(text, "\n");
}

// The prefix keeps a CI system from taking a line of the output as one of its commands.
static void append_command_output(struct byte_buffer *text, const char *output) {
    while (*output) {
        int length = (int)strcspn(output, "\n");
        rf_string_append_format(text, "     | %.*s\n", length, output);
        output += length + (output[length] != 0);
    }
}

static const char *get_status_label(const struct result_entry *entry) {
    if (entry->is_skipped)
        return "skip";
    if (rf_result_entry_is_flaky_pass(entry))
        return "FLAKY";
    return entry->passed ? "ok  " : "FAIL";
}

static void append_entry(struct byte_buffer *text, const struct result_entry *entry) {
    rf_string_append_format(text, "%s %s: %s\n", get_status_label(entry), entry->name, entry->reason);
    if (entry->metrics.has_flip)
        rf_string_append_format(text, "     FLIP mean %.6f, max %.6f\n", entry->metrics.flip.mean,
                                entry->metrics.flip.max);
    LIST_FOR_EACH (note, entry->notes)
        rf_string_append_format(text, "     %s\n", *note);
    // The reason of a failed command already quotes short output.
    if (!entry->command_output || strstr(entry->reason, entry->command_output))
        return;
    if (!entry->passed || rf_result_entry_is_flaky_pass(entry))
        append_command_output(text, entry->command_output);
}

static bool is_entry_listed(const struct results *results, const struct result_entry *entry) {
    if (!entry->passed)
        return !rf_results_find_large_group(results, entry);
    if (entry->is_skipped)
        return false;
    if (entry->is_video || entry->metrics.has_flip || entry->notes.count || rf_result_entry_is_flaky_pass(entry))
        return true;
    return results->entries.count - results->skip_count == 1;
}

static void append_abbreviated_group(struct byte_buffer *text, const struct results *results,
                                     const struct result_group *group) {
    rf_string_append_format(text, "GROUP of %zu failures: %s\n", group->entry_indices.count, group->name);
    for (size_t i = 0; i < EXAMPLE_COUNT; i++)
        append_entry(text, results->entries.items[group->entry_indices.items[i]]);
    rf_string_append_format(text, "     and %zu more in this group; --report, --junit and --json list them\n",
                            group->entry_indices.count - EXAMPLE_COUNT);
}

static void append_skipped_entries(struct byte_buffer *text, const struct results *results) {
    size_t listed_count = 0;
    LIST_FOR_EACH (entry, results->entries)
        if ((*entry)->is_skipped && listed_count < MAX_LISTED_COUNT) {
            append_entry(text, *entry);
            listed_count++;
        }
    if (listed_count < results->skip_count)
        rf_string_append_format(text, "     and %zu more are skipped; --report, --junit and --json list them\n",
                                results->skip_count - listed_count);
}

void rf_report_format_text(struct byte_buffer *text, const struct results *results) {
    append_skipped_entries(text, results);
    LIST_FOR_EACH (entry, results->entries)
        if (is_entry_listed(results, *entry))
            append_entry(text, *entry);
    LIST_FOR_EACH (group, results->groups)
        if (rf_results_find_large_group(results, results->entries.items[group->entry_indices.items[0]]))
            append_abbreviated_group(text, results, group);
    LIST_FOR_EACH (sequence, results->sequences) {
        const struct result_entry *first_entry = results->entries.items[sequence->first_index];
        // The entry of a video file has already given the reason.
        if (sequence->reason && !first_entry->frames.count)
            rf_string_append_format(text, "%s: %s\n", first_entry->sequence_name, sequence->reason);
    }
    rf_report_format_totals(text, results);
}
