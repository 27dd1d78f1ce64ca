// The uniforms of the passes in pass/lighting_passes.h, and of the surfaces that sample their results.
#pragma once

#include "lower/draw_context.h"

void rf_lighting_pass_uniforms_add_for_filter(const struct draw_context *context);
void rf_lighting_pass_uniforms_add_for_surface(const struct draw_context *context);
