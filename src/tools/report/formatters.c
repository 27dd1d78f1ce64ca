#include "report/formatters.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "report/console.h"
#include "report/groups.h"

#define JUNIT_PREFIX "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\""

// Writes each of `special_characters` as a numeric character reference, which is valid in XML and Markdown.
static void append_escaped(struct byte_buffer *text, const char *source, const char *special_characters) {
    for (const char *cursor = source; *cursor; cursor++)
        if (strchr(special_characters, *cursor))
            rf_string_append_format(text, "&#%d;", *cursor);
        else if (cursor > source + 1 && memcmp(cursor - 2, "\xEF\xBF", 2) == 0 && (uint8_t)*cursor > 0xBD)
            rf_byte_buffer_append(text, "\xBD", 1); // XML forbids U+FFFE and U+FFFF, so they become U+FFFD
        else
            rf_byte_buffer_append(text, (unsigned char)*cursor < ' ' ? " " : cursor, 1);
}

static void append_xml(struct byte_buffer *text, const char *markup, const char *content) {
    rf_string_append_format(text, "%s", markup);
    append_escaped(text, content, "<>&\"'\n");
}

// Appends an element with the entry's reason as its message, and its notes and reproduce command as its text.
static void append_outcome(struct byte_buffer *text, const char *tag, const struct result_entry *entry) {
    rf_string_append_format(text, "      <%s", tag);
    append_xml(text, " message=\"", entry->reason);
    append_xml(text, "\">", entry->reason);
    LIST_FOR_EACH (note, entry->notes)
        append_xml(text, "\n", *note);
    append_xml(text, "\n", entry->reproduce_command ? entry->reproduce_command : "");
    rf_string_append_format(text, "</%s>\n", tag);
}

// flakyFailure is Maven Surefire's element for a test that passed when it was run again.
static void append_flaky_failure(struct byte_buffer *text, const struct result_entry *entry) {
    rf_string_append_format(text, "      <flakyFailure type=\"flaky\" message=\"passed after a retry\"><stackTrace>");
    LIST_FOR_EACH (note, entry->notes)
        append_xml(text, note == entry->notes.items ? "" : "\n", *note);
    rf_string_append_format(text, "</stackTrace></flakyFailure>\n");
}

static void append_test_case(struct byte_buffer *text, const char *program, const struct result_entry *entry) {
    rf_string_append_format(text, "    <testcase classname=\"%s\"", program);
    append_xml(text, " name=\"", entry->name);
    if (entry->duration_seconds > 0)
        rf_string_append_format(text, "\" time=\"%.3f", entry->duration_seconds);
    if (entry->passed && !entry->is_skipped && !rf_result_entry_is_flaky_pass(entry)) {
        rf_string_append_format(text, "\"/>\n");
        return;
    }
    rf_string_append_format(text, "\">\n");
    if (entry->is_skipped)
        append_outcome(text, "skipped", entry);
    else if (entry->passed)
        append_flaky_failure(text, entry);
    else
        append_outcome(text, entry->error_code != RF_OK ? "error" : "failure", entry);
    if (entry->command_output) {
        append_xml(text, "      <system-out>", entry->command_output);
        rf_string_append_format(text, "</system-out>\n");
    }
    rf_string_append_format(text, "    </testcase>\n");
}

void rf_report_format_junit(struct byte_buffer *text, const struct results *results) {
    size_t error_count = 0;
    double duration_seconds = 0;
    LIST_FOR_EACH (entry, results->entries) {
        error_count += (*entry)->error_code != RF_OK;
        duration_seconds += (*entry)->duration_seconds;
    }
    rf_string_append_format(text, JUNIT_PREFIX "%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"",
                            results->program, results->entries.count, results->failure_count - error_count, error_count,
                            results->skip_count);
    if (duration_seconds > 0)
        rf_string_append_format(text, " time=\"%.3f\"", duration_seconds);
    rf_string_append_format(text, ">\n");
    LIST_FOR_EACH (entry, results->entries)
        append_test_case(text, results->program, *entry);
    rf_string_append_format(text, "  </testsuite>\n</testsuites>\n");
}

bool rf_report_can_overwrite_junit(const char *path) {
    static constexpr char IMAGE_DIFF_PREFIX[] = JUNIT_PREFIX "image-diff\"";
    static constexpr char RENDER_TEST_PREFIX[] = JUNIT_PREFIX "render-test\"";
    char prefix[sizeof RENDER_TEST_PREFIX] = "";
    if (!rf_file_read_prefix(path, prefix, strlen(RENDER_TEST_PREFIX)))
        return true;
    return strncmp(prefix, IMAGE_DIFF_PREFIX, strlen(IMAGE_DIFF_PREFIX)) == 0 ||
           strcmp(prefix, RENDER_TEST_PREFIX) == 0;
}

static void append_markdown_row(struct byte_buffer *text, const char *name, const char *reason) {
    static constexpr char SPECIAL_CHARACTERS[] = "<>&|\\`*_[]~$@#:";
    rf_string_append_format(text, "| ");
    append_escaped(text, name, SPECIAL_CHARACTERS);
    rf_string_append_format(text, " | ");
    append_escaped(text, reason, SPECIAL_CHARACTERS);
    rf_string_append_format(text, " |\n");
}

void rf_report_format_markdown(struct byte_buffer *text, const struct results *results) {
    constexpr size_t MAX_ROW_COUNT = 100;
    rf_string_append_format(text, "### %s: ", results->program);
    rf_report_format_totals(text, results);
    if (results->failure_count)
        rf_string_append_format(text, "\n| Failure | Reason |\n| --- | --- |\n");
    for (size_t i = 0, row_count = 0; i < results->entries.count && row_count < MAX_ROW_COUNT; i++) {
        const struct result_entry *entry = results->entries.items[i];
        if (entry->passed)
            continue;
        const struct result_group *group = rf_results_find_large_group(results, entry);
        if (group && group->entry_indices.items[0] != i)
            continue;
        AUTO_STRING char *name = group
                                     ? rf_string_format("%s and %zu more", entry->name, group->entry_indices.count - 1)
                                     : rf_string_duplicate(entry->name);
        append_markdown_row(text, name, group ? group->name : entry->reason);
        row_count++;
    }
}
