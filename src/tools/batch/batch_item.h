// One model of a batch, and its result.
#pragma once

#include "batch/model_list.h"

enum batch_status : int { BATCH_PENDING, BATCH_RENDERED, BATCH_UNCHANGED, BATCH_FAILED, BATCH_STATUS_COUNT };

// Owns its strings, and borrows `model`.
struct batch_item {
    const struct model_file *model;
    char *output_path; // the model's --out
    // What the job writes: output_path, or a file for each pass; then the index of each atlas.
    struct string_list written_paths;
    const char *relative_output; // the end of the first written path, which is relative to the batch's directory
    const char *foreign_path;    // a written path that holds a file which no batch wrote, or nullptr
    enum batch_status status;
    struct string_list messages; // the error, or the warnings
};

struct batch_item_list {
    struct batch_item *items;
    size_t count, capacity;
};
