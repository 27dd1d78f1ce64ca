// A pool of forked workers that runs indexed tasks, and delivers their results to the parent in index order.
// A worker that crashes, times out or runs out of memory fails only its current task. Workers die with their parent.
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/watchdog.h"

// Appends the task's output to `result`, which starts empty.
typedef bool pool_task_fn(void *context, size_t task_index, struct watchdog *watchdog, struct byte_buffer *result,
                          struct rf_error *error);

struct pool_desc {
    size_t task_count;
    int worker_count;
    void *context;          // each worker has a forked copy
    pool_task_fn *run_task; // runs in a worker, which receives increasing indices
    // Runs in the parent. `failure` is nullptr if the task succeeded. Returning false stops the pool.
    bool (*collect_result)(void *context, size_t task_index, const struct byte_buffer *result,
                           const struct rf_error *failure, struct rf_error *error);
    // Optional. Runs in each worker after its last task. If all results were collected, the pool waits for it.
    void (*finish_worker)(void *context);
};

[[nodiscard]] bool rf_pool_run_tasks(const struct pool_desc *desc, struct rf_error *error);
// Runs one task in a worker, so that a crash or a hang becomes an error, and appends its output to `result`.
[[nodiscard]] bool rf_pool_run_single_task(pool_task_fn *run_task, void *context, struct byte_buffer *result,
                                           struct rf_error *error);
// Like fork(), but the child is killed when this process exits. A child that allocates must use rf_memory_run_guarded.
[[nodiscard]] pid_t rf_pool_fork_child(void);
