// The description of a batch, and its checks and derived values that do not depend on its models.
#pragma once

#include <stdio.h>

#include "sequence/output.h"

#define BATCH_NAME_PLACEHOLDER "{name}"
#define DEFAULT_BATCH_OUTPUT "thumbnails/" BATCH_NAME_PLACEHOLDER ".png"

// All pointers are borrowed.
struct batch_desc {
    const struct string_list *patterns; // see rf_model_list_init
    struct shot_arguments *arguments;   // for every model; they are modified
    struct job_options options;         // output_path contains BATCH_NAME_PLACEHOLDER
    char *const *argv;                  // the flags that filled both, which --resume compares
    FILE *log;                          // for progress, warnings and each model's error
};

struct batch_setup {
    struct job_options options; // for one model, except output_path
    enum output_kind output_kind;
    size_t directory_length;    // of the directories in the output path that precede the placeholder, with their slash
    struct digest flags_digest; // see struct batch_record_desc
};

// Fails on flags that are invalid for every model, and writes no file. Sets the defaults of a batch in desc->arguments.
[[nodiscard]] bool rf_batch_setup_init(struct batch_setup *setup, const struct batch_desc *desc,
                                       struct rf_error *error);
// Appends the files, or the directory, that a job with `output_path` writes.
void rf_batch_list_written_paths(const struct batch_setup *setup, const struct pass_selection *passes,
                                 const char *output_path, struct string_list *paths);
// Returns `pattern` with `name` for each placeholder. The caller frees it.
[[nodiscard]] char *rf_batch_format_output_path(const char *pattern, const char *name);
