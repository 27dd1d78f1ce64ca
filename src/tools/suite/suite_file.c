#include "suite/suite_file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "process/resource_limits.h"

static bool select_matching_cases(struct suite_file *suite, const struct string_list *patterns, bool is_exact,
                                  struct rf_error *error) {
    LIST_FOR_EACH (pattern, *patterns) {
        bool has_match = false;
        LIST_FOR_EACH (test_case, suite->cases)
            if (is_exact ? strcmp(test_case->name, *pattern) == 0 : strstr(test_case->name, *pattern) != nullptr)
                test_case->is_selected = has_match = true;
        if (!has_match)
            return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--%s %s matches no case; --list prints the case names",
                        is_exact ? "case" : "filter", *pattern);
    }
    return true;
}

static bool check_tags_exist(const struct suite_file *suite, struct rf_error *error) {
    LIST_FOR_EACH (tag, suite->request->tags) {
        bool has_match = false;
        LIST_FOR_EACH (test_case, suite->cases)
            has_match |= rf_string_list_contains(&test_case->tags, *tag);
        if (!has_match)
            return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--tag %s matches no case; add tags = { \"%s\" } to a case", *tag,
                        *tag);
    }
    return true;
}

static bool has_requested_tag(const struct test_case *test_case, const struct string_list *tags) {
    LIST_FOR_EACH (tag, *tags)
        if (rf_string_list_contains(&test_case->tags, *tag))
            return true;
    return !tags->count;
}

// Assigns cases to shards round-robin, because adjacent cases tend to have similar costs.
static bool select_cases(struct suite_file *suite, struct rf_error *error) {
    const struct suite_request *request = suite->request;
    if (!suite->cases.count)
        return FAIL(error, RF_ERROR_EMPTY_INPUT, "%s declares no case; write case(\"name\", { scene = ... })",
                    request->path);
    if (!select_matching_cases(suite, &request->filters, false, error))
        return false;
    if (!select_matching_cases(suite, &request->case_names, true, error))
        return false;
    if (!check_tags_exist(suite, error))
        return false;
    int match_count = 0;
    LIST_FOR_EACH (test_case, suite->cases) {
        bool matches = (test_case->is_selected || !(request->filters.count + request->case_names.count)) &&
                       has_requested_tag(test_case, &request->tags);
        test_case->is_selected =
            matches && (!request->shard.count || match_count % request->shard.count == request->shard.index - 1);
        match_count += matches;
    }
    if (!match_count)
        return FAIL(error, RF_ERROR_EMPTY_INPUT,
                    "no case of --filter or --case has a tag of --tag; omit one of the flags");
    return true;
}

// Returns `directory` relative to the root of its Git checkout, which is the same on every machine. Outside a checkout
// the path is relative to the file system root. Returns nullptr if `directory` does not exist.
static char *get_repository_relative_path(const char *directory) {
    AUTO_STRING char *root = rf_string_duplicate(directory);
    while (true) {
        AUTO_STRING char *git_path = rf_path_join(root, ".git");
        AUTO_STRING char *parent = rf_path_join(root, "..");
        if (rf_path_exists(git_path) || !rf_path_exists(parent) || rf_path_is_same_file(root, parent))
            return rf_path_make_relative(root, directory);
        free(root);
        root = rf_string_duplicate(parent);
    }
}

static void compute_origin(struct suite_file *suite) {
    char *directory = get_repository_relative_path(suite->goldens.suite_directory);
    suite->origin.directory = directory ? rf_result_sanitize_utf8(directory) : rf_string_duplicate("");
    AUTO_BUFFER struct byte_buffer text = {};
    if (rf_file_read(suite->request->path, &text, &(struct rf_error){})) // loading reports a failure
        suite->origin.digest = rf_hash_compute_digest(text.items, text.count);
}

bool rf_suite_file_init(struct suite_file *suite, const struct suite_request *request, struct rf_error *error) {
    *suite = (struct suite_file){.request = request};
    rf_golden_directory_init(&suite->goldens, request->path, request->platform);
    compute_origin(suite);
    suite->report_directory = request->report_directory ? rf_path_make_absolute(request->report_directory) : nullptr;
    rf_shot_library_init(&suite->library, request);
    rf_watchdog_arm(request->watchdog, rf_shot_library_get_watchdog_seconds(&suite->library), RF_ERROR_SCRIPT,
                    "loading %s", request->path);
    bool is_loaded = rf_suite_script_load(&suite->library, request->path, &suite->cases, error);
    rf_watchdog_disarm(request->watchdog);
    if (!is_loaded)
        return false;
    rf_script_save_object_count(&suite->library.script);
    return select_cases(suite, error);
}

void rf_suite_file_finish(struct suite_file *suite) {
    rf_test_case_list_finish(&suite->cases);
    rf_shot_library_finish(&suite->library);
    rf_golden_directory_finish(&suite->goldens);
    free(suite->origin.directory);
    free(suite->report_directory);
}

bool rf_suite_file_check_commands(const struct suite_file *suite, struct rf_error *error) {
    LIST_FOR_EACH (test_case, suite->cases)
        if (rf_test_case_will_run(test_case) &&
            (test_case->producer == PRODUCER_COMMAND || test_case->build_command.count) &&
            !suite->request->allows_commands)
            return FAIL(error, RF_ERROR_NOT_PERMITTED, "the case '%s' %s; if you trust %s, add --allow-commands",
                        test_case->name,
                        test_case->producer == PRODUCER_COMMAND ? "runs a program" : "has a build command",
                        suite->request->path);
    return true;
}

int rf_suite_file_get_worker_count(const struct suite_file *suite) {
    if (suite->request->job_count)
        return suite->request->job_count;
    return rf_system_get_max_worker_count(2 * rf_frame_estimate_memory(rf_shot_options_get_defaults().size));
}

bool rf_suite_file_begin_case(struct suite_file *suite, struct watchdog *watchdog, struct rf_error *error) {
    rf_shot_library_begin_case(&suite->library, watchdog);
    if (chdir(suite->goldens.suite_directory) != 0)
        return FAIL(error, RF_ERROR_SYSTEM, "cannot change to the directory %s: %s", suite->goldens.suite_directory,
                    strerror(errno));
    return true;
}
