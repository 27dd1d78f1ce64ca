// Renders one frame of a case, and checks it against its golden.
#pragma once

#include "suite/case_state.h"

// Adds one entry to the case's outcome.
[[nodiscard]] bool rf_rendered_frame_check(struct case_state *state, const struct golden_frame *frame);
