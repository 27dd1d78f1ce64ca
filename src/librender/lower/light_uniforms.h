// Adds the uniforms and textures of the lights, shadows, environment and baked occlusion that affect a draw.
#pragma once

#include "lower/draw_context.h"

void rf_light_uniforms_add(const struct draw_context *context);
