// Captures the frames that the command of an image source presents.
#pragma once

#include "capture/capture.h"
#include "suite/source_output.h"

// Writes each frame as NNNNN.png into output->directory, and sets output->driver. See rf_capture_run for `result`.
[[nodiscard]] bool rf_source_capture_run(const struct source_capture *capture, const struct process_request *process,
                                         struct source_output *output, struct capture_result *result,
                                         struct rf_error *error);
