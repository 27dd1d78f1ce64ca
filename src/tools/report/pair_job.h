// The request of an image-diff run, its list of pairs, and the paths of a pair's files.
#pragma once

#include "report/result_entry.h"

// Borrows its strings.
struct pairs_request {
    const char *expected_path, *actual_path;
    struct rule_settings rules;                 // resolved
    const char *output_path, *report_directory; // may be nullptr
    int worker_count;                           // 0 for the number of usable cores
    bool update_expected;                       // copies new and failing actual images over the expected images
    struct string_list accepted_files;          // the values of --accept; if there are any, nothing is compared
    void (*on_progress)(size_t done_count, size_t total_count);
};

struct pair_job {
    const struct pairs_request *request;
    struct string_list names;                 // of the pairs: relative paths, or the base name of a single actual file
    struct result_entry_list skipped_entries; // of the directories' other files
    bool compares_directories;
    int cores_per_pair; // at least 1
};

// Returns true if --out names one PNG file, and false if it names a directory.
bool rf_pair_job_has_output_file(const struct pair_job *job);
// Returns the path of the pair's file under `root`, which is the request's expected or actual path. The caller frees
// it.
[[nodiscard]] char *rf_pair_job_format_input_path(const struct pair_job *job, const char *root, const char *name);
// Returns the --out path of the pair called `name`, which the caller frees.
[[nodiscard]] char *rf_pair_job_format_difference_path(const struct pair_job *job, const char *name);
