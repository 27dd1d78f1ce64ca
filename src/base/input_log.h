// A log of the input files that a process has read, for --watch. It is an anonymous file, so a parent process sees what
// its children add. `log_fd` is that file's descriptor.
#pragma once

#include "base/error.h"

// Returns the descriptor of an empty log, which the caller closes, or 0 on failure.
[[nodiscard]] int rf_input_log_create(struct rf_error *error);
// Records the current state of `path`, which need not exist. Call this before reading the file.
void rf_input_log_add_path(int log_fd, const char *path);
bool rf_input_log_is_empty(int log_fd);
// Blocks until a logged file has changed and then stayed unchanged for one polling interval, and then clears the log.
// With `watch_directories`, a change to the directory of a logged file counts too.
void rf_input_log_wait_for_change(int log_fd, bool watch_directories);
