// The options of one render-test run. The request borrows its strings and its watchdog.
#pragma once

#include "options/flags.h"
#include "process/worker_pool.h"

struct suite_request {
    const char *path;
    struct string_list filters, case_names; // a case is selected if any item matches it, or if both lists are empty
    struct string_list tags;                // unless empty, a selected case must also have one of them
    struct string_list settings;            // NAME=VALUE, for the suite's param() calls
    const char *platform;                   // whose goldens take precedence over the shared ones; may be nullptr
    const char *revision;                   // of Git, whose images replace the stored goldens; may be nullptr
    const char *profile;                    // for cases that set no profile; may be nullptr
    const char *report_directory;           // may be nullptr
    struct shard shard;                     // its count is 0 without --shard
    int job_count;                          // 0 for as many as the cores and memory allow
    int device_index;
    double timeout_seconds; // 0 for the defaults
    bool update, prune, allows_commands;
    bool is_baseline;          // the run only writes the images of another run's `revision`, and judges none
    bool *has_build_failed;    // unless nullptr, set to true if a `build` command fails
    struct watchdog *watchdog; // of the calling process; may be nullptr
    void (*report_progress)(size_t done_count, size_t total_count);
};
