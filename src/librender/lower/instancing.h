// Merges consecutive draws into one instanced draw if their states differ only in the per-instance uniforms: the model
// and normal matrices, the color, the sphere and the shadow offset. Instances are drawn in order, so blending is
// unchanged.
#pragma once

#include "lower/program_table.h"

// Adds `state` to the current pass's last draw as another instance, and removes its uniforms and bindings, which must
// be the last ones of `commands`. `state` must not have been added, and its draw must use all the geometry's indices.
// Returns false, and changes nothing, if the two cannot be merged.
[[nodiscard]] bool rf_instancing_merge_state(struct command_list *commands, struct program_table *programs,
                                             const struct command_state *state);
