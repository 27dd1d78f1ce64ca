// Translates a command list's pipeline state, geometry and draws into GL calls.
#pragma once

#include "command/command_list.h"

// Sets the output state and the raster state. The scissor test must be enabled separately.
void rf_draw_set_fixed_function_state(const struct command_state *state);
// Issues `draw`, whose `state` must be bound. `index_buffer` is the GL buffer with the geometry's indices, or 0.
void rf_draw_submit(const struct command_state *state, const struct command_draw *draw, unsigned index_buffer);
// Makes the driver compile all the code for the bound `state`, without changing a pixel.
void rf_draw_precompile(const struct command_state *state);
// Clears the bound depth attachment within `rect`.
void rf_draw_clear_color(struct command_rect rect, const float color[4]);
void rf_draw_clear_depth(struct command_rect rect, float depth);
