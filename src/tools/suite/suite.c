#include "suite/suite.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "report/report.h"
#include "suite/baseline.h"
#include "suite/build_step.h"
#include "suite/case_pool.h"

// On a case-insensitive file system, `file_name` may keep the letter case of an earlier name of its test case.
static bool is_golden_referenced(const struct suite_file *suite, const char *file_name) {
    const char *shared_name = rf_golden_get_shared_name(file_name);
    AUTO_STRING char *directory =
        rf_string_format("%s/%.*s", suite->goldens.path, (int)(shared_name - file_name), file_name);
    AUTO_STRING char *first_component = rf_string_format("%.*s", (int)strcspn(shared_name, "/"), shared_name);
    AUTO_STRING char *path = rf_path_join(directory, first_component);
    LIST_FOR_EACH (test_case, suite->cases)
        LIST_FOR_EACH (frame, test_case->frames) {
            if (frame->float_file_name && strcmp(frame->float_file_name, first_component) == 0)
                return true;
            if (strcasecmp(frame->file_name, first_component) != 0)
                continue;
            AUTO_STRING char *frame_path = rf_path_join(directory, frame->file_name);
            if (rf_path_is_same_file(frame_path, path))
                return true;
        }
    return false;
}

// A case with an error may have lost the field that names its goldens, so nothing is pruned after an error.
static bool check_orphan(const struct suite_file *suite, const char *file_name, struct results *results,
                         struct rf_error *error) {
    enum golden_owner owner = rf_golden_directory_get_owner(&suite->goldens, file_name);
    if (owner != GOLDEN_OWNER_SELF && owner != GOLDEN_OWNER_UNKNOWN)
        return true;
    bool is_prunable = suite->request->prune && owner == GOLDEN_OWNER_SELF;
    bool prunes = is_prunable && results->max_error_code == RF_OK;
    const char *remedy = owner == GOLDEN_OWNER_SELF
                             ? ": if its case was removed or renamed, run with --prune"
                             : ", and its suite does not exist: if no other suite uses it, delete it";
    AUTO_STRING char *reason = rf_string_format("no case names this golden%s", prunes ? "" : remedy);
    struct result_entry *entry = rf_result_entry_create(file_name, prunes, reason);
    if (is_prunable)
        rf_result_entry_add_note(entry, prunes ? "deleted" : "kept, because a case has an error");
    rf_results_add_entry(results, entry);
    if (!prunes)
        return true;
    return rf_golden_directory_remove_file(&suite->goldens, file_name, error);
}

static bool is_of_other_platform(const struct suite_file *suite, const char *file_name) {
    size_t prefix_length = (size_t)(rf_golden_get_shared_name(file_name) - file_name);
    return prefix_length && strncmp(file_name, suite->goldens.platform_prefix, prefix_length) != 0;
}

// An orphan is a golden that no case references.
static bool check_orphans(const struct suite_file *suite, struct results *results, struct rf_error *error) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list file_names = {};
    if (!rf_golden_directory_list_files(&suite->goldens, "", &file_names, error))
        return false;
    LIST_FOR_EACH (file_name, file_names)
        if (!is_of_other_platform(suite, *file_name) && !is_golden_referenced(suite, *file_name) &&
            !check_orphan(suite, *file_name, results, error))
            return false;
    return true;
}

static void record_run_metadata(const struct suite_file *suite, struct results *results) {
    const struct suite_request *request = suite->request;
    results->suite_name = rf_string_duplicate(rf_path_get_basename(request->path));
    results->origin.directory = rf_string_duplicate(suite->origin.directory);
    results->origin.digest = suite->origin.digest;
    rf_results_add_checked_item(results, "suite", request->path);
    LIST_FOR_EACH (filter, request->filters)
        rf_results_add_checked_item(results, "filter", *filter);
    LIST_FOR_EACH (name, request->case_names)
        rf_results_add_checked_item(results, "case", *name);
    LIST_FOR_EACH (tag, request->tags)
        rf_results_add_checked_item(results, "tag", *tag);
    LIST_FOR_EACH (setting, request->settings)
        rf_results_add_checked_item(results, "set", *setting);
    if (request->platform)
        rf_results_add_checked_item(results, "platform", request->platform);
    if (request->revision)
        rf_results_add_checked_item(results, "against", request->revision);
    size_t selected_count = 0;
    LIST_FOR_EACH (test_case, suite->cases)
        selected_count += test_case->is_selected;
    AUTO_BUFFER struct byte_buffer text = {};
    rf_string_append_format(&text, "%zu of %zu", selected_count, suite->cases.count);
    if (request->shard.count)
        rf_string_append_format(&text, ", as shard %d/%d", request->shard.index, request->shard.count);
    rf_results_add_checked_item(results, "cases", rf_string_from_buffer(&text));
}

static bool run_against_revision(struct suite_file *suite, struct results *results, struct rf_error *error) {
    [[gnu::cleanup(rf_temporary_directory_finish)]] struct temporary_directory directory;
    if (!rf_temporary_directory_init(&directory, "render-test", error))
        return false;
    if (!rf_baseline_create_goldens(suite, directory.path, results, error))
        return false;
    return rf_case_pool_run(suite, results, error);
}

bool rf_suite_run(const struct suite_request *request, struct results *results, struct rf_error *error) {
    bool is_filtered = request->filters.count || request->case_names.count || request->tags.count;
    if (request->prune && (is_filtered || request->shard.count))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--prune requires the whole suite; omit --filter, --case, --tag and --shard");
    [[gnu::cleanup(rf_suite_file_finish)]] struct suite_file suite;
    if (!rf_suite_file_init(&suite, request, error))
        return false;
    if (!rf_suite_file_check_commands(&suite, error))
        return false;
    if (request->report_directory && !rf_report_prepare_directory(request->report_directory, error))
        return false;
    record_run_metadata(&suite, results);
    if (!rf_build_step_run_all(&suite, error))
        return false;
    if (request->revision)
        return run_against_revision(&suite, results, error);
    if (!rf_case_pool_run(&suite, results, error))
        return false;
    if (is_filtered || request->shard.index > 1)
        return true;
    return check_orphans(&suite, results, error);
}

bool rf_suite_list_cases(const struct suite_request *request, struct byte_buffer *text, struct rf_error *error) {
    [[gnu::cleanup(rf_suite_file_finish)]] struct suite_file suite;
    if (!rf_suite_file_init(&suite, request, error))
        return false;
    LIST_FOR_EACH (test_case, suite.cases)
        if (test_case->is_selected)
            rf_string_append_format(text, "%s\n", test_case->name);
    return true;
}
