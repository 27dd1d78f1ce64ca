// Finds the model files of a batch or a suite, and gives each a distinct name.
#pragma once

#include "base/string_utils.h"

struct model_file {
    char *path;
    // The path below the directory that was searched, without the extension. If that equals another name in any letter
    // case, it keeps the extension, and then gets "-2" and so on.
    char *name;
};

// Sorted by path. Owns its strings.
struct model_list {
    struct model_file *items;
    size_t count, capacity;
};

// Each of `patterns` is a directory, which is searched recursively, a glob or a file. It is relative to
// `base_directory`, as are the paths in `models`; nullptr is the working directory. Fails with RF_ERROR_EMPTY_INPUT if
// there is no model. Call rf_model_list_finish after a failure too.
[[nodiscard]] bool rf_model_list_init(struct model_list *models, const struct string_list *patterns,
                                      const char *base_directory, struct rf_error *error);
void rf_model_list_finish(struct model_list *models);
