// --watch: renders again whenever an input changes.
//
// A still is rendered by one process that keeps its GL context and its programs from edit to edit. Such a process
// cannot fork shader compilers. So a second one waits for a miss of the driver's cache, loads the scene, and does.
#pragma once

#include "cli/command.h"
#include "process/worker_pool.h"
#include "sequence/job.h"

struct watch_desc {
    const struct command *command;
    struct shot_arguments *arguments;
    struct job_options *options;
    bool describes; // instead of rendering
    // Loads `arguments`, renders with `options`, and appends what the command prints.
    pool_task_fn *run_task;
    void *context;
};

// Returns, with an error, only if there is no input file to watch, or no process can be started.
[[nodiscard]] bool rf_watch_run_loop(const struct watch_desc *desc, struct rf_error *error);
