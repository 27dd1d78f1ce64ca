#include "cli/result_output.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "process/exit_status.h"
#include "report/console.h"
#include "report/formatters.h"
#include "report/groups.h"
#include "report/report.h"

static bool parse_junit_path(const char *text, void *path, struct rf_error *error) {
    *(const char **)path = text;
    if (!*text || rf_path_has_media_extension(text) || rf_path_has_extension(text, "lua"))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected the path of an XML file, such as results.xml");
    if (!rf_report_can_overwrite_junit(text))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "the file exists and is not from an earlier run; choose another path");
    return true;
}

const struct flag rf_output_flags[] = {
    {"report", "DIR", "writes an HTML report, with JSON and JUnit XML beside it", FLAG_STRING,
     offsetof(struct output_options, report_directory)},
    {"junit", "FILE", "writes JUnit XML", FLAG_CUSTOM, offsetof(struct output_options, junit_path),
     .parse = parse_junit_path},
    {"json", nullptr, "prints the results as JSON", FLAG_SWITCH, offsetof(struct output_options, print_json)},
    {},
};

// Prints each distinct error message to standard error once.
static void print_errors(const struct command *command, const struct results *results) {
    struct string_list printed = {};
    LIST_FOR_EACH (entry, results->entries) {
        if ((*entry)->error_code == RF_OK || rf_string_list_contains(&printed, (*entry)->reason))
            continue;
        struct rf_error error;
        rf_error_set(&error, (*entry)->error_code, "%s", (*entry)->reason);
        (void)rf_command_report_error(command, &error);
        rf_string_list_append(&printed, (*entry)->reason);
    }
    rf_string_list_finish(&printed);
}

static bool has_only_errors(const struct results *results) {
    LIST_FOR_EACH (entry, results->entries)
        if ((*entry)->error_code == RF_OK)
            return false;
    return true;
}

static bool write_result_files(const struct output_options *options, const struct results *results,
                               struct rf_error *error) {
    if (options->report_directory && !rf_report_write_files(options->report_directory, results, error))
        return false;
    if (!options->junit_path)
        return true;
    AUTO_BUFFER struct byte_buffer xml = {};
    rf_report_format_junit(&xml, results);
    return rf_file_write(options->junit_path, xml.items, xml.count, error);
}

int rf_result_output_write(const struct command *command, const struct output_options *options, struct results *results,
                           enum exit_status min_fatal_status) {
    enum exit_status error_status = rf_error_get_exit_status(results->max_error_code);
    bool is_fatal = results->has_fatal_error || error_status >= min_fatal_status;
    rf_results_find_sequences(results);
    rf_results_find_groups(results);
    struct byte_buffer text = {};
    if (options->print_json)
        rf_results_format_json(&text, results, false);
    else if (!is_fatal || !has_only_errors(results))
        rf_report_format_text(&text, results);
    struct rf_error error;
    bool is_printed = rf_command_write_stdout(&text, &error);
    bool is_written = write_result_files(options, results, &error);
    if (is_fatal)
        print_errors(command, results);
    if (!is_printed || !is_written)
        return rf_command_report_error(command, &error);
    if (is_fatal)
        return error_status;
    return results->failure_count ? EXIT_STATUS_FAILED : EXIT_STATUS_OK;
}
