// Finds the library that is preloaded into a captured program, and checks that a program can load it.
#pragma once

#include "base/string_utils.h"

// Returns a descriptor of the directory with the library and its Vulkan manifest, or -1.
[[nodiscard]] int rf_preload_open_directory(struct rf_error *error);
// Appends the NAME=VALUE variables that load the library, which are valid while `directory_fd` is open. They extend the
// lists in `overrides`, which ends with nullptr, or else those in this process's environment.
void rf_preload_append_variables(int directory_fd, const char *const *overrides, struct string_list *variables);
// Returns nullptr, or a phrase such as "is statically linked, so ...", which the caller frees. `program` is searched
// like a command, from `working_directory` unless that is nullptr.
[[nodiscard]] char *rf_preload_check_program(const char *program, const char *working_directory);
