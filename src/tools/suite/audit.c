#include "suite/audit.h"

#include "base/cleanup.h"
#include "suite/case_runner.h"
#include "suite/suite.h"

struct audit_context {
    struct suite_file *suite;
    struct results *results;
    const struct mutation_list *mutations;
};

// Runs in a worker, because it loads the scenes and an importer may crash.
static bool list_mutations(void *context, size_t, struct watchdog *watchdog, struct byte_buffer *message,
                           struct rf_error *error) {
    struct suite_file *suite = context;
    if (!rf_suite_file_begin_case(suite, watchdog, error))
        return false;
    [[gnu::cleanup(rf_mutation_list_finish)]] struct mutation_list mutations = {};
    if (!rf_suite_script_list_mutations(&suite->library, &suite->cases, &mutations, error))
        return false;
    rf_mutation_list_serialize(&mutations, message);
    return true;
}

static bool case_passes(struct suite_file *suite, size_t case_index, struct watchdog *watchdog,
                        struct rf_error *error) {
    if (!rf_suite_file_begin_case(suite, watchdog, error))
        return false;
    [[gnu::cleanup(rf_case_outcome_finish)]] struct case_outcome outcome = {};
    if (!rf_case_run(suite, case_index, false, &outcome, error))
        return false;
    LIST_FOR_EACH (entry, outcome.entries)
        if (!(*entry)->passed)
            return false;
    return true;
}

// Returns the first case that fails under the applied mutation, or nullptr. An error counts as a failure, as when a
// property refers to the hidden object.
static const struct test_case *find_detecting_case(struct suite_file *suite, const struct mutation *mutation,
                                                   struct watchdog *watchdog, struct rf_error *error) {
    LIST_FOR_EACH (case_index, mutation->case_indices)
        if (!case_passes(suite, *case_index, watchdog, error))
            return &suite->cases.items[*case_index];
    return nullptr;
}

static bool test_mutation(void *context, size_t task_index, struct watchdog *watchdog, struct byte_buffer *message,
                          struct rf_error *error) {
    const struct audit_context *audit = context;
    const struct mutation *mutation = &audit->mutations->items[task_index];
    if (!rf_suite_script_apply_mutation(&audit->suite->library, mutation, error))
        return false;
    error->code = RF_OK;
    const struct test_case *detecting_case = find_detecting_case(audit->suite, mutation, watchdog, error);
    if (rf_error_is_system(error->code))
        return false;
    AUTO_STRING char *reason = detecting_case ? rf_string_format("detected by %s", detecting_case->name)
                                              : rf_string_duplicate("no test detects this mutation");
    struct result_entry *entry =
        rf_result_entry_create(mutation->name, detecting_case || mutation->justification, reason);
    if (mutation->justification)
        rf_result_entry_add_note(entry, detecting_case ? "its survivor() is obsolete: %s" : "justified: %s",
                                 mutation->justification);
    rf_result_entry_serialize(entry, message);
    rf_result_entry_destroy(entry);
    return true;
}

static bool collect_mutation_result(void *context, size_t task_index, const struct byte_buffer *message,
                                    const struct rf_error *failure, struct rf_error *) {
    const struct audit_context *audit = context;
    rf_results_add_worker_output(audit->results, audit->mutations->items[task_index].name, message, failure);
    audit->suite->request->report_progress(task_index + 1, audit->mutations->count);
    return true;
}

static bool test_mutations(const struct suite_request *request, struct results *results, struct rf_error *error) {
    [[gnu::cleanup(rf_suite_file_finish)]] struct suite_file suite;
    if (!rf_suite_file_init(&suite, request, error))
        return false;
    AUTO_BUFFER struct byte_buffer message = {};
    if (!rf_pool_run_single_task(list_mutations, &suite, &message, error))
        return false;
    [[gnu::cleanup(rf_mutation_list_finish)]] struct mutation_list mutations = {};
    rf_mutation_list_deserialize(&mutations, &message);
    if (!mutations.count)
        return FAIL(error, RF_ERROR_EMPTY_INPUT,
                    "%s has no case to audit; one must render a scene, without must_fail or audit = false",
                    request->path);
    struct audit_context audit = {.suite = &suite, .results = results, .mutations = &mutations};
    return rf_pool_run_tasks(&(struct pool_desc){.task_count = mutations.count,
                                                 .worker_count = rf_suite_file_get_worker_count(&suite),
                                                 .context = &audit,
                                                 .run_task = test_mutation,
                                                 .collect_result = collect_mutation_result},
                             error);
}

bool rf_suite_run_audit(const struct suite_request *request, struct results *results, struct rf_error *error) {
    if (!rf_suite_run(request, results, error))
        return false;
    if (results->failure_count) // a suite that already fails would appear to detect every mutation
        return true;
    const char *program = results->program;
    rf_results_finish(results);
    rf_results_init(results, program);
    return test_mutations(request, results, error);
}
