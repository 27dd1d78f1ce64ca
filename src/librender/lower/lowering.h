// Lowers pass lists to a command list: selects each draw's program, pipeline state, geometry, uniforms and textures.
// No GL. The commands borrow vertices and indices from the pass lists and the scene, which must stay unchanged until
// the commands have been executed.
#pragma once

#include "lower/program_table.h"
#include "pass/shadow_passes.h"

// A zeroed struct is ready for rf_lowering_begin_frame. A lowering serves one scene.
struct lowering {
    struct command_list commands;
    struct program_table programs;
    const struct pass_list *list;
    LIST(command_target_id) targets;    // by target_id of `list`; 0 until first use
    command_target_id shadow_pages;     // 0 in a frame without shadow maps
    command_target_id fragment_list;    // 0 until a pass shades a visibility buffer
    const struct view *cached_view;     // the last view whose uniforms were added
    struct command_range view_uniforms; // of cached_view
};

// Empties the command list.
void rf_lowering_begin_frame(struct lowering *lowering, struct device_profile profile);
void rf_lowering_finish(struct lowering *lowering);
// Makes the shadow maps available to the passes that are added later, as targets and as inputs.
void rf_lowering_set_shadow_maps(struct lowering *lowering, const struct shadow_passes *shadows);
// Makes `list` the source of the following two functions. The list may grow once its lowered passes have been executed.
void rf_lowering_set_pass_list(struct lowering *lowering, const struct pass_list *list);
// Adds one command pass for each pass from `first_pass_index` up to, but excluding, `end_pass_index`.
void rf_lowering_add_passes(struct lowering *lowering, size_t first_pass_index, size_t end_pass_index);
// Returns the command target for `target`, which is created on first use, or 0 for target 0.
command_target_id rf_lowering_get_target(struct lowering *lowering, target_id target);
