#include "report/page.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "report/images.h"
#include "report/page_files.h"
#include "report/results_json.h"

// The page loads further sample scripts on demand, so that it stays small enough for a browser to open.
static constexpr size_t MAX_EMBEDDED_BYTES = (size_t)48 << 20;

static void append_sample_script(struct byte_buffer *text, const char *report_directory, const char *image_name) {
    AUTO_STRING char *path = rf_string_format("%s/%s" SAMPLE_SCRIPT_SUFFIX, report_directory, image_name);
    AUTO_BUFFER struct byte_buffer script = {};
    if (rf_file_read(path, &script, &(struct rf_error){}) && script.count < MAX_EMBEDDED_BYTES)
        rf_byte_buffer_append(text, script.items, script.count);
}

static void append_sample_scripts(struct byte_buffer *text, const char *report_directory,
                                  const struct results *results) {
    size_t start_offset = text->count;
    LIST_FOR_EACH (entry, results->entries)
        for (int role = 0; role < IMAGE_ROLE_COUNT; role++)
            if ((*entry)->image_names[role] && text->count - start_offset < MAX_EMBEDDED_BYTES)
                append_sample_script(text, report_directory, (*entry)->image_names[role]);
}

// Escapes "<", the only character that can end a script element early.
static void append_results(struct byte_buffer *text, const struct results *results) {
    AUTO_BUFFER struct byte_buffer json = {};
    rf_results_format_json(&json, results, true);
    for (const char *cursor = rf_string_from_buffer(&json); *cursor;) {
        size_t length = strcspn(cursor, "<");
        rf_byte_buffer_append(text, cursor, length);
        rf_string_append_format(text, "%s", cursor[length] ? "\\u003c" : "");
        cursor += length + (cursor[length] != 0);
    }
}

// Each block comment in page.html is a placeholder: "results", "samples", "modules" or the name of a file.
void rf_report_format_html(struct byte_buffer *text, const char *report_directory, const struct results *results) {
    const char *cursor = rf_page_get_file("page.html");
    for (const char *start; (start = strstr(cursor, "/*")); cursor = strstr(start, "*/") + 2) {
        AUTO_STRING char *placeholder = rf_string_format("%.*s", (int)strcspn(start + 2, "*"), start + 2);
        rf_byte_buffer_append(text, cursor, (size_t)(start - cursor));
        if (strcmp(placeholder, "results") == 0)
            append_results(text, results);
        else if (strcmp(placeholder, "samples") == 0)
            append_sample_scripts(text, report_directory, results);
        else if (strcmp(placeholder, "modules") == 0)
            rf_page_append_import_map(text);
        else
            rf_string_append_format(text, "%s", rf_page_get_file(placeholder));
    }
    rf_string_append_format(text, "%s", cursor);
}
