// Adds the uniforms and textures of a draw's material.
#pragma once

#include "lower/draw_context.h"

void rf_material_uniforms_add(const struct draw_context *context);
// Adds only the uniforms that the custom shaders of `material` declare.
void rf_material_uniforms_add_custom(const struct draw_context *context, const struct material *material);
