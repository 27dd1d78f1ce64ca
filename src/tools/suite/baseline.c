#include "suite/baseline.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "suite/build_step.h"
#include "suite/case_pool.h"
#include "suite/name_set.h"
#include "suite/revision.h"

static void replace_string(char **field, const char *text) {
    free(*field);
    *field = rf_string_duplicate(text);
}

// Cases are paired by their goldens, because a case may use those of another.
static void select_required_cases(struct suite_file *baseline, const struct suite_file *suite) {
    [[gnu::cleanup(rf_name_set_finish)]] struct name_set required_goldens = {};
    LIST_FOR_EACH (test_case, suite->cases)
        LIST_FOR_EACH (frame, test_case->frames)
            if (rf_test_case_will_run(test_case))
                rf_name_set_add(&required_goldens, frame->file_name);
    LIST_FOR_EACH (test_case, baseline->cases) {
        bool is_required = false;
        LIST_FOR_EACH (frame, test_case->frames)
            is_required |= rf_name_set_contains(&required_goldens, frame->file_name);
        test_case->is_selected = is_required && !test_case->uses_other_goldens && !test_case->must_fail_reason;
    }
}

static void copy_failures(const struct results *baseline_results, const char *revision, struct results *results) {
    LIST_FOR_EACH (entry, baseline_results->entries) {
        if ((*entry)->passed)
            continue;
        AUTO_STRING char *name = rf_string_format("%s (at %s)", (*entry)->name, revision);
        struct result_entry *failure = rf_result_entry_create(name, false, (*entry)->reason);
        failure->error_code = (*entry)->error_code;
        rf_results_add_entry(results, failure);
    }
}

// The revision's own suite file defines its cases. If it has none, the current file does, with the revision's inputs.
static bool run_baseline(const struct suite_file *suite, const char *revision_directory, struct results *results,
                         struct rf_error *error) {
    const struct suite_request *current = suite->request;
    AUTO_STRING char *revision_path = rf_path_join(revision_directory, rf_path_get_basename(current->path));
    const struct suite_request request = {.path = rf_path_exists(revision_path) ? revision_path : current->path,
                                          .settings = current->settings,
                                          .job_count = current->job_count,
                                          .device_index = current->device_index,
                                          .timeout_seconds = current->timeout_seconds,
                                          .update = true,
                                          .allows_commands = current->allows_commands,
                                          .is_baseline = true,
                                          .has_build_failed = current->has_build_failed,
                                          .watchdog = current->watchdog,
                                          .report_progress = current->report_progress};
    [[gnu::cleanup(rf_suite_file_finish)]] struct suite_file baseline;
    if (!rf_suite_file_init(&baseline, &request, error))
        return false;
    replace_string(&baseline.goldens.path, suite->goldens.path);
    replace_string(&baseline.goldens.suite_directory, revision_directory);
    select_required_cases(&baseline, suite);
    if (!rf_suite_file_check_commands(&baseline, error))
        return false;
    if (!rf_build_step_run_all(&baseline, error))
        return false;
    [[gnu::cleanup(rf_results_finish)]] struct results baseline_results;
    rf_results_init(&baseline_results, results->program);
    if (!rf_case_pool_run(&baseline, &baseline_results, error))
        return false;
    copy_failures(&baseline_results, current->revision, results);
    return true;
}

static bool requires_goldens(const struct suite_file *suite) {
    LIST_FOR_EACH (test_case, suite->cases)
        if (rf_test_case_will_run(test_case) && test_case->frames.count)
            return true;
    return false;
}

bool rf_baseline_create_goldens(struct suite_file *suite, const char *temporary_directory, struct results *results,
                                struct rf_error *error) {
    const char *revision = suite->request->revision;
    AUTO_STRING char *tree_directory = rf_path_join(temporary_directory, "tree");
    AUTO_STRING char *golden_directory = rf_path_join(temporary_directory, "goldens");
    replace_string(&suite->goldens.path, golden_directory);
    AUTO_STRING char *directory = rf_revision_export(suite->goldens.suite_directory, revision, tree_directory, error);
    if (!directory || !run_baseline(suite, directory, results, error))
        return FAIL_WITH_CONTEXT(error, "--against %s", revision);
    if (requires_goldens(suite) && !results->failure_count && !rf_path_exists(golden_directory))
        return FAIL(error, RF_ERROR_EMPTY_INPUT,
                    "--against %s: the revision has no image for any selected case; choose a later revision", revision);
    return true;
}
