// Runs the command of an image source.
#pragma once

#include "suite/source_output.h"

// Appends the environment overrides of every command. Call it before rendering changes the environment.
void rf_source_command_get_default_environment(struct string_list *overrides, bool forces_software_driver);
// Runs the command with output->directory as {out}, and fills the rest of `output`. A command that fails is not an
// error: it sets failure_reason. `timeout_seconds` is for a source without a timeout.
[[nodiscard]] bool rf_source_command_run(const struct image_source *source,
                                         const struct string_list *default_environment, double timeout_seconds,
                                         struct source_output *output, struct rf_error *error);
// Returns the tail of a program's output, of at most `max_bytes`, which points into `log`. Replaces control characters
// and removes trailing white space in `log`.
const char *rf_source_command_get_log_tail(struct byte_buffer *log, size_t max_bytes);
