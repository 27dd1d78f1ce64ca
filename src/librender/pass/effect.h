// The passes of bloom and depth of field. Both blur downsampled targets, in linear radiance.
#pragma once

#include "pass/pass.h"

// Full-frame images. Bloom uses only `hdr_color`.
struct effect_inputs {
    target_id hdr_color, depth;
    target_id base_color; // hdr_color without its additive-display surfaces; 0 if it has none
};

// Adds the passes of the effect that the view's screen node selects. The last pass draws `result`.
void rf_effect_add_passes(struct pass_list *list, const struct view *view, struct effect_inputs inputs,
                          target_id result);
