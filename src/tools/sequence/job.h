// A job: the frames of a shot, rendered by worker processes and written in order to a directory, a still image, a
// contact sheet, a video or a stream.
#pragma once

#include "sequence/output.h"
#include "shot/frame.h"

// The state of a process that renders whole jobs, one after another, and keeps its GL context and programs between
// them. Set the first three fields, and zero the others.
struct job_worker {
    int worker_count; // of such processes, which share the cores
    struct watchdog *watchdog;
    struct claim_table *compile_jobs; // shared with rf_job_compile_still in another process, or nullptr
    struct gpu_context context;
    struct accumulator accumulator;
};

// Call before the process exits.
void rf_job_worker_finish(struct job_worker *worker);

// `arguments` must be those that loaded `shot`. The process must ignore SIGPIPE, and have no GL context other than
// that of options->worker.
[[nodiscard]] bool rf_job_render_frames(struct shot *shot, const struct shot_arguments *arguments,
                                        const struct job_options *options, enum output_kind output_kind,
                                        struct rf_error *error);
// Compiles the programs of the shot's first frame that a job_worker has not claimed in `compile_jobs`, on the cores
// that it leaves idle. The process must have no GL context.
void rf_job_compile_still(struct shot *shot, const struct job_options *options, struct claim_table *compile_jobs);
