// Executes the work of a deferred pass: the last pass that rf_executor_run_passes has run. See command_pass.
#pragma once

#include "gpu/executor.h"

// Returns memory for the RGBA32F texels that the next batch reads, or nullptr on error. It is write-only, and valid
// until rf_executor_run_batch.
[[nodiscard]] void *rf_executor_map_batch_texels(struct executor *executor, size_t texel_count, struct rf_error *error);
// Draws the batch into the pass's color attachment, and reads its `rect` back as RGBA32F.
[[nodiscard]] bool rf_executor_run_batch(struct executor *executor, const struct command_batch *batch, void *pixels,
                                         struct rf_error *error);
// Writes to `rect` of the pass's deferred target, in the target's format. `row_length` is in pixels.
void rf_executor_write_pixels(struct executor *executor, struct command_rect rect, int row_length, const void *pixels);
// Copies `rect` from `source`, which has the same format and is live, to the pass's deferred target.
void rf_executor_copy_pixels(struct executor *executor, struct command_rect rect, command_target_id source);
