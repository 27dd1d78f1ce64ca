#include "suite/accept.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "image/image_file.h"
#include "report/images.h"
#include "report/report.h"
#include "suite/golden.h"
#include "suite/golden_name.h"
#include "suite/suite_file.h"
#include "suite/video_frames.h"
#include "video/video_reader.h"

// A proposal that is selected for writing. The context owns what it points to.
struct golden_candidate {
    const char *report_directory;
    const struct stored_entry *entry;
    char *file_name;      // with the platform's prefix
    struct digest digest; // of the proposed file
};

struct accept_context {
    const struct suite_file *suite;
    const struct accept_request *request;
    struct string_list report_directories;
    LIST(struct stored_results) reports;
    LIST(struct golden_candidate) candidates;
};

static void finish_context(struct accept_context *context) {
    LIST_FOR_EACH (report, context->reports)
        rf_stored_results_finish(report);
    LIST_FREE(context->reports);
    LIST_FOR_EACH (candidate, context->candidates)
        free(candidate->file_name);
    LIST_FREE(context->candidates);
    rf_string_list_finish(&context->report_directories);
}

// `argument` is a value of --golden, with or without the platform's prefix.
static bool names_golden(const char *argument, const char *file_name) {
    AUTO_STRING char *name = rf_golden_name_decode(argument);
    return strcmp(name, file_name) == 0 || strcmp(name, rf_golden_get_shared_name(file_name)) == 0;
}

// `file_name` comes from a report, which is untrusted: it can only select among the suite's own goldens.
static bool is_golden_selected(const struct accept_context *context, const char *file_name) {
    const struct string_list *golden_names = &context->request->golden_names;
    if (strstr(file_name, "/../") ||
        !(rf_image_file_has_image_extension(file_name) || rf_video_has_extension(file_name)))
        return false;
    bool is_named = !golden_names->count;
    LIST_FOR_EACH (argument, *golden_names)
        is_named |= names_golden(*argument, file_name);
    if (!is_named)
        return false;
    LIST_FOR_EACH (test_case, context->suite->cases) {
        if (!test_case->is_selected || test_case->must_fail_reason || test_case->uses_other_goldens)
            continue;
        LIST_FOR_EACH (frame, test_case->frames)
            if (rf_golden_frame_contains_file(frame, rf_golden_get_shared_name(file_name)))
                return true;
    }
    return false;
}

static bool file_has_digest(const char *path, const struct digest *digest) {
    AUTO_BUFFER struct byte_buffer content = {};
    if (!rf_file_read(path, &content, &(struct rf_error){}))
        return false;
    return strcmp(rf_hash_compute_digest(content.items, content.count).hex, digest->hex) == 0;
}

// A report from another directory belongs to the suite if the suite file and all scene inputs are identical.
static bool is_report_of_suite(const struct suite_file *suite, const struct stored_results *report) {
    AUTO_STRING char *suite_name =
        rf_result_sanitize_utf8(rf_string_duplicate(rf_path_get_basename(suite->request->path)));
    if (strcmp(report->suite_name, suite_name) != 0)
        return false;
    if (!report->origin.directory || strcmp(report->origin.directory, suite->origin.directory) == 0)
        return true;
    if (strcmp(report->origin.digest.hex, suite->origin.digest.hex) != 0)
        return false;
    LIST_FOR_EACH (entry, report->entries)
        LIST_FOR_EACH (input, entry->proposal.inputs) {
            AUTO_STRING char *path = rf_path_join(suite->goldens.suite_directory, input->path);
            if (!file_has_digest(path, &input->digest))
                return false;
        }
    return true;
}

static bool read_candidate(const struct golden_candidate *candidate, struct byte_buffer *content,
                           struct rf_error *error) {
    const struct stored_entry *entry = candidate->entry;
    bool is_video = rf_video_has_extension(candidate->file_name);
    AUTO_STRING char *path = rf_report_get_image_path(
        candidate->report_directory, is_video ? entry->video_name : entry->image_names[IMAGE_ROLE_ACTUAL]);
    if (!path)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "the report %s has no actual image for '%s'; run the suite again",
                    candidate->report_directory, candidate->entry->name);
    if (!rf_file_read(path, content, error))
        return false;
    if (is_video)
        return rf_video_frames_validate(path, error);
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    if (!rf_image_file_decode(content, path, &image, error))
        return false;
    [[gnu::cleanup(rf_golden_metadata_finish)]] struct golden_metadata metadata = {};
    if (!rf_golden_read_metadata(content, &metadata))
        return FAIL(error, RF_ERROR_FILE_CORRUPT,
                    "%s has no golden metadata, so render-test did not write it; run the suite again", path);
    return true;
}

// Returns true if the golden at `path` is still the one that the report failed against, or is already the candidate.
static bool is_golden_unchanged(const char *path, const struct golden_candidate *candidate) {
    const struct digest *replaced_digest = &candidate->entry->proposal.replaced_digest;
    if (!rf_path_exists(path))
        return !*replaced_digest->hex;
    return file_has_digest(path, &candidate->digest) || file_has_digest(path, replaced_digest);
}

// A report that was made without --platform may be accepted for any platform.
static bool check_platform(const struct golden_directory *goldens, const char *report_directory,
                           const char *proposed_name, struct rf_error *error) {
    size_t prefix_length = (size_t)(rf_golden_get_shared_name(proposed_name) - proposed_name);
    if (!prefix_length || strncmp(proposed_name, goldens->platform_prefix, prefix_length) == 0)
        return true;
    return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                "%s is the report of another platform, so nothing was accepted; give --platform %.*s", report_directory,
                (int)prefix_length - 2, proposed_name + 1);
}

// Returns true if the report found that the image passes against the current shared golden. See propose_golden.
static bool matches_shared_golden(const struct golden_directory *goldens, const struct golden_candidate *candidate) {
    AUTO_STRING char *path = rf_path_join(goldens->path, rf_golden_get_shared_name(candidate->file_name));
    if (!*goldens->platform_prefix)
        return false;
    LIST_FOR_EACH (input, candidate->entry->proposal.inputs)
        if (file_has_digest(path, &input->digest))
            return true;
    return file_has_digest(path, &candidate->digest);
}

static bool check_candidate_current(const struct golden_directory *goldens, const struct golden_candidate *candidate,
                                    const char *proposed_name, struct rf_error *error) {
    AUTO_STRING char *proposed_path = rf_path_join(goldens->path, proposed_name);
    AUTO_STRING char *path = rf_path_join(goldens->path, candidate->file_name);
    bool exists = rf_path_exists(path);
    if (!exists && matches_shared_golden(goldens, candidate))
        return true;
    if (!is_golden_unchanged(proposed_path, candidate))
        return FAIL(error, RF_ERROR_STALE_INPUT,
                    "%s has changed since the report was created, so nothing was accepted; run the suite again",
                    proposed_path);
    if (exists && strcmp(path, proposed_path) != 0 && !file_has_digest(path, &candidate->digest))
        return FAIL(error, RF_ERROR_STALE_INPUT,
                    "the report did not use %s, so nothing was accepted; run the suite again with --platform", path);
    return true;
}

static bool add_candidate(struct accept_context *context, const char *report_directory,
                          const struct stored_entry *entry, const char *proposed_name, struct rf_error *error) {
    const struct golden_directory *goldens = &context->suite->goldens;
    if (!check_platform(goldens, report_directory, proposed_name, error))
        return false;
    char *file_name = rf_golden_directory_get_platform_name(goldens, rf_golden_get_shared_name(proposed_name));
    struct golden_candidate *candidate = LIST_ADD(
        context->candidates,
        (struct golden_candidate){.report_directory = report_directory, .entry = entry, .file_name = file_name});
    AUTO_BUFFER struct byte_buffer content = {};
    if (!read_candidate(candidate, &content, error))
        return false;
    if (!rf_golden_directory_check_writable(goldens, file_name, error))
        return false;
    candidate->digest = rf_hash_compute_digest(content.items, content.count);
    if (!check_candidate_current(goldens, candidate, proposed_name, error))
        return false;
    LIST_FOR_EACH (other, context->candidates)
        if (strcmp(other->file_name, file_name) == 0 && strcmp(other->digest.hex, candidate->digest.hex) != 0)
            return FAIL(error, RF_ERROR_DUPLICATE_NAME,
                        "the reports %s and %s have different images for %s, so nothing was accepted; accept only one",
                        other->report_directory, report_directory, file_name);
    return true;
}

static bool collect_candidates(struct accept_context *context, const char *report_directory, struct rf_error *error) {
    struct stored_results report;
    if (!rf_report_read_results(report_directory, &report, error))
        return false;
    LIST_PUSH(context->reports, report);
    if (!is_report_of_suite(context->suite, &report))
        return FAIL(error, RF_ERROR_STALE_INPUT,
                    "%s is not a report of the suite %s or of an identical copy; run this suite with --report",
                    report_directory, context->suite->request->path);
    LIST_FOR_EACH (entry, report.entries) {
        AUTO_STRING char *file_name = rf_golden_name_decode(entry->proposal.file_name ? entry->proposal.file_name : "");
        if (is_golden_selected(context, file_name) &&
            !add_candidate(context, report_directory, entry, file_name, error))
            return false;
    }
    return true;
}

// `directory` is a report, or contains the reports of several shards, as the artifacts of a CI run do.
static bool find_reports(const char *directory, struct string_list *report_directories, struct rf_error *error) {
    AUTO_STRING char *results_path = rf_path_join(directory, REPORT_RESULTS_FILE_NAME);
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list file_names = {};
    bool is_parent = !rf_path_exists(results_path) && rf_path_is_directory(directory);
    if (is_parent &&
        !rf_directory_list_files(directory, (const char *const[]){"json", nullptr}, true, &file_names, error))
        return false;
    size_t initial_count = report_directories->count;
    LIST_FOR_EACH (file_name, file_names) {
        AUTO_STRING char *path = rf_path_join(directory, *file_name);
        if (strcmp(rf_path_get_basename(path), REPORT_RESULTS_FILE_NAME) == 0)
            LIST_PUSH(*report_directories, rf_path_get_directory(path));
    }
    if (report_directories->count == initial_count)
        rf_string_list_append(report_directories, directory);
    return true;
}

static bool check_candidates_found(const struct accept_context *context, struct rf_error *error) {
    LIST_FOR_EACH (golden_name, context->request->golden_names) {
        bool is_found = false;
        LIST_FOR_EACH (candidate, context->candidates)
            is_found |= names_golden(*golden_name, candidate->file_name);
        if (!is_found)
            return FAIL(error, RF_ERROR_UNKNOWN_NAME,
                        "--golden %s: no report has an image for this golden; copy the accept command from the report",
                        *golden_name);
    }
    if (!context->candidates.count)
        return FAIL(error, RF_ERROR_EMPTY_INPUT, "%s has no image that can become a golden of the selected cases",
                    context->request->report_directories.items[0]);
    return true;
}

static bool write_candidate(const struct golden_directory *goldens, const struct golden_candidate *candidate,
                            struct byte_buffer *log, struct rf_error *error) {
    const char *file_name = candidate->file_name;
    if (matches_shared_golden(goldens, candidate)) {
        rf_string_append_format(log, "deleted %s/%s: the shared golden matches\n", rf_path_get_basename(goldens->path),
                                file_name);
        return rf_golden_directory_remove_file(goldens, file_name, error);
    }
    AUTO_STRING char *path = rf_path_join(goldens->path, file_name);
    bool is_current = file_has_digest(path, &candidate->digest);
    if (!is_current) {
        AUTO_BUFFER struct byte_buffer content = {};
        if (!read_candidate(candidate, &content, error))
            return false;
        if (!rf_golden_directory_write_file(goldens, file_name, &content, error))
            return false;
    }
    rf_string_append_format(log, "%s %s/%s\n", is_current ? "already accepted" : "wrote",
                            rf_path_get_basename(goldens->path), file_name);
    return true;
}

bool rf_suite_accept_goldens(const struct suite_request *suite_request, const struct accept_request *request,
                             struct byte_buffer *log, struct rf_error *error) {
    [[gnu::cleanup(rf_suite_file_finish)]] struct suite_file suite;
    if (!rf_suite_file_init(&suite, suite_request, error))
        return false;
    [[gnu::cleanup(finish_context)]] struct accept_context context = {.suite = &suite, .request = request};
    LIST_FOR_EACH (directory, request->report_directories)
        if (!find_reports(*directory, &context.report_directories, error))
            return false;
    LIST_FOR_EACH (directory, context.report_directories)
        if (!collect_candidates(&context, *directory, error))
            return false;
    if (!check_candidates_found(&context, error))
        return false;
    LIST_FOR_EACH (candidate, context.candidates)
        if (!write_candidate(&suite.goldens, candidate, log, error))
            return false;
    return true;
}
