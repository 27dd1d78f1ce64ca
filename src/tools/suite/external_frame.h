// Checks the images that a case's files or command provide for one frame against their goldens.
#pragma once

#include "suite/case_state.h"

// Returns the entry for a source with a failure_reason: a failure, or a skip.
[[nodiscard]] struct result_entry *rf_external_frame_create_failure_entry(const char *name,
                                                                          const struct source_output *output);
// Adds one entry for each file, and one for each golden without an image. After a failure a command runs a second
// time, to detect flakiness.
[[nodiscard]] bool rf_external_frame_check(struct case_state *state, const struct golden_frame *frame);
