#include "suite/case_pool.h"

#include "suite/case_runner.h"

// The cases of one worker pool.
struct case_batch {
    struct suite_file *suite;
    struct results *results;
    const size_t *case_indices;
    size_t first_position, total_count; // in `case_indices`, which spans all batches
};

static bool run_case_task(void *context, size_t task_index, struct watchdog *watchdog, struct byte_buffer *message,
                          struct rf_error *error) {
    const struct case_batch *batch = context;
    size_t case_index = batch->case_indices[batch->first_position + task_index];
    if (!rf_suite_file_begin_case(batch->suite, watchdog, error))
        return false;
    [[gnu::cleanup(rf_case_outcome_finish)]] struct case_outcome outcome = {};
    if (rf_case_run(batch->suite, case_index, true, &outcome, error)) {
        LIST_FOR_EACH (entry, outcome.entries)
            rf_result_entry_serialize(*entry, message);
        return true;
    }
    struct result_entry *entry = rf_result_entry_create_from_error(batch->suite->cases.items[case_index].name, error);
    entry->is_fatal = outcome.has_update_error;
    rf_result_entry_serialize(entry, message);
    rf_result_entry_destroy(entry);
    return true;
}

static bool collect_case_result(void *context, size_t task_index, const struct byte_buffer *message,
                                const struct rf_error *failure, struct rf_error *) {
    const struct case_batch *batch = context;
    size_t position = batch->first_position + task_index;
    rf_results_add_worker_output(batch->results, batch->suite->cases.items[batch->case_indices[position]].name, message,
                                 failure);
    batch->suite->request->report_progress(position + 1, batch->total_count);
    return true;
}

// Waits for Mesa to write its shader cache.
static void finish_worker(void *context) {
    const struct case_batch *batch = context;
    rf_gpu_context_terminate_display(&batch->suite->library.cache.context);
}

static bool run_batch(struct case_batch *batch, size_t first_position, size_t end_position, struct rf_error *error) {
    batch->first_position = first_position;
    return rf_pool_run_tasks(&(struct pool_desc){.task_count = end_position - first_position,
                                                 .worker_count = rf_suite_file_get_worker_count(batch->suite),
                                                 .context = batch,
                                                 .run_task = run_case_task,
                                                 .collect_result = collect_case_result,
                                                 .finish_worker = finish_worker},
                             error);
}

// Cases that share another case's goldens run last. With --update they start only after those goldens are written.
bool rf_case_pool_run(struct suite_file *suite, struct results *results, struct rf_error *error) {
    LIST(size_t) case_indices = {};
    for (size_t i = 0; i < suite->cases.count; i++)
        if (suite->cases.items[i].is_selected && !suite->cases.items[i].uses_other_goldens)
            LIST_PUSH(case_indices, i);
    size_t first_batch_count = suite->request->update ? case_indices.count : 0;
    for (size_t i = 0; i < suite->cases.count; i++)
        if (suite->cases.items[i].is_selected && suite->cases.items[i].uses_other_goldens)
            LIST_PUSH(case_indices, i);
    struct case_batch batch = {
        .suite = suite, .results = results, .case_indices = case_indices.items, .total_count = case_indices.count};
    bool succeeded = run_batch(&batch, 0, first_batch_count, error);
    if (succeeded)
        succeeded = run_batch(&batch, first_batch_count, case_indices.count, error);
    LIST_FREE(case_indices);
    return succeeded;
}
