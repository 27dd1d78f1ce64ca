// The GL executor: runs a command list on the current context. It owns the GL objects, which it caches across frames
// by the list's keys and slots, so an executor serves one list and one provider throughout its life.
#pragma once

#include "base/claim_table.h"
#include "gpu/geometry_cache.h"
#include "gpu/loop_check.h"
#include "gpu/target_pool.h"
#include "gpu/texel_buffer.h"
#include "gpu/texture_cache.h"

// Processes that draw similar frames divide the programs that Mesa's disk cache lacks among them, and then load each
// other's results from that cache.
struct compile_sharing {
    struct claim_table *jobs; // or nullptr, to compile every program in this process
    bool compile_only;        // compiles the programs that it can claim from `jobs`, and draws nothing
};

struct executor {
    const struct command_list *list;
    size_t next_pass_index;
    struct compile_sharing sharing;
    struct program_cache programs;
    struct texture_cache textures;
    struct geometry_cache geometry;
    struct target_pool targets, placeholder_targets;
    struct loop_check loop_check;
    struct texel_buffer texel_buffer; // of a deferred pass's batches
};

// Borrows `list`, and the provider's context, until rf_executor_finish. Makes no GL call.
void rf_executor_init(struct executor *executor, const struct command_list *list, struct resource_provider provider);
void rf_executor_finish(struct executor *executor);
// Call after each rf_command_list_reset.
void rf_executor_begin_frame(struct executor *executor, struct compile_sharing sharing);
// Executes the passes from next_pass_index up to, but excluding, `end_pass_index`. Between calls, the caller may read
// targets back, change textures, add commands, and change GL state other than buffer bindings and pixel storage modes.
[[nodiscard]] bool rf_executor_run_passes(struct executor *executor, size_t end_pass_index, struct rf_error *error);
// Makes `state` current, with its targets from `targets`. Returns its program, or nullptr on error.
[[nodiscard]] struct program *rf_executor_bind_state(struct executor *executor, struct target_pool *targets,
                                                     const struct command_state *state, struct rf_error *error);
// Binds a live, single-sample color target for rf_target_read_pixels.
[[nodiscard]] bool rf_executor_bind_for_readback(struct executor *executor, command_target_id target,
                                                 struct rf_error *error);
// Reads the layer of the depth array texture into which the last executed pass drew.
void rf_executor_read_depths(const struct executor *executor, float *depths);
// Fails if a loop was truncated, or if GL has raised an error.
[[nodiscard]] bool rf_executor_end_frame(struct executor *executor, struct rf_error *error);
