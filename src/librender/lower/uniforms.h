// Adds the uniform values and scene textures of a draw to the command list. A value is computed only if the draw's
// variant can use it. Positions are relative to the eye.
#pragma once

#include "lower/draw_context.h"

// Adds the uniforms that depend only on the pass's view.
void rf_uniforms_add_for_view(const struct draw_context *context);
// Adds all the others: transforms, lights, material, sky and filter.
void rf_uniforms_add_for_draw(const struct draw_context *context);
