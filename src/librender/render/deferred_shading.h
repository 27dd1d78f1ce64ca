// Shades a visibility buffer: lists its fragments in batches, has GL shade each batch, and resolves it into the target.
#pragma once

#include "gpu/executor.h"
#include "lower/lowering.h"
#include "visibility/compositor.h"

// Scratch memory. A zeroed struct is ready for use once it has lookup_sources.
struct deferred_shading {
    struct lookup_sources *lookup_sources; // borrowed
    struct fragment_batch batch;
    struct compositor compositor;
    LIST(struct batch_command) commands;
};

// The executor must just have run the deferred pass that `lowering` made of `pass`.
[[nodiscard]] bool rf_deferred_shading_run_pass(struct deferred_shading *shading, struct executor *executor,
                                                struct lowering *lowering, const struct pass *pass,
                                                struct visibility_buffer *buffer, struct rf_error *error);
void rf_deferred_shading_finish(struct deferred_shading *shading);
