#include "report/report.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "report/formatters.h"
#include "report/images.h"
#include "report/page.h"

// Files are written in this order and removed in reverse, so that results.json identifies an interrupted report.
enum report_file : int {
    REPORT_FILE_RESULTS,
    REPORT_FILE_HTML,
    REPORT_FILE_JUNIT,
    REPORT_FILE_SUMMARY,
    REPORT_FILE_COUNT,
};

static const char *const report_file_names[REPORT_FILE_COUNT] = {REPORT_RESULTS_FILE_NAME, "index.html", "junit.xml",
                                                                 "summary.md"};

bool rf_report_read_results(const char *directory, struct stored_results *results, struct rf_error *error) {
    AUTO_STRING char *path = rf_path_join(directory, REPORT_RESULTS_FILE_NAME);
    AUTO_BUFFER struct byte_buffer text = {};
    *results = (struct stored_results){};
    if (!rf_file_read(path, &text, error))
        return false;
    if (!rf_stored_results_parse(results, &text))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "%s is not a results file of format %d; create the report again with --report", path,
                    RESULTS_FORMAT_VERSION);
    return true;
}

static bool remove_image(const char *directory, const char *image_name, struct rf_error *error) {
    AUTO_STRING char *path = rf_report_get_image_path(directory, image_name);
    if (!path)
        return true;
    if (!rf_file_remove(path, error))
        return false;
    AUTO_STRING char *script_path = rf_string_format("%s" SAMPLE_SCRIPT_SUFFIX, path);
    return rf_file_remove(script_path, error);
}

// Lists the images of the results file too, since not every release marked its images as the current one does.
static bool list_previous_files(const char *directory, struct string_list *image_names, struct rf_error *error) {
    [[gnu::cleanup(rf_stored_results_finish)]] struct stored_results previous = {};
    bool has_report = rf_report_read_results(directory, &previous, &(struct rf_error){});
    for (int file = REPORT_FILE_COUNT - 1; !has_report && file >= 0; file--) {
        AUTO_STRING char *path = rf_path_join(directory, report_file_names[file]);
        if (rf_path_exists(path))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                        "%s is not from an earlier report; choose another --report directory", path);
    }
    LIST_FOR_EACH (entry, previous.entries)
        for (int role = 0; role < IMAGE_ROLE_COUNT; role++)
            if (entry->image_names[role])
                rf_string_list_append(image_names, entry->image_names[role]);
    return rf_report_list_images(directory, image_names, error);
}

bool rf_report_prepare_directory(const char *directory, struct rf_error *error) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list image_names = {};
    if (!rf_create_directories(directory, error))
        return false;
    if (!list_previous_files(directory, &image_names, error))
        return false;
    LIST_FOR_EACH (image_name, image_names)
        if (!remove_image(directory, *image_name, error))
            return false;
    for (int file = REPORT_FILE_COUNT - 1; file >= 0; file--) {
        AUTO_STRING char *path = rf_path_join(directory, report_file_names[file]);
        if (!rf_file_remove(path, error))
            return false;
    }
    return true;
}

static bool write_report_file(const char *directory, enum report_file file, const struct results *results,
                              struct rf_error *error) {
    AUTO_STRING char *path = rf_path_join(directory, report_file_names[file]);
    AUTO_BUFFER struct byte_buffer text = {};
    if (file == REPORT_FILE_RESULTS)
        rf_results_format_json(&text, results, false);
    else if (file == REPORT_FILE_HTML)
        rf_report_format_html(&text, directory, results);
    else if (file == REPORT_FILE_JUNIT)
        rf_report_format_junit(&text, results);
    else
        rf_report_format_markdown(&text, results);
    return rf_file_write(path, text.items, text.count, error);
}

bool rf_report_write_files(const char *directory, const struct results *results, struct rf_error *error) {
    for (enum report_file file = REPORT_FILE_RESULTS; file < REPORT_FILE_COUNT; file++)
        if (!write_report_file(directory, file, results, error))
            return false;
    return true;
}
