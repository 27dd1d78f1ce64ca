// Rasterizes opaque shadow casters into a page's depths on the CPU, with the bias that shadow.glsl gives them.
#pragma once

#include "visibility/triangle_setup.h"

// Returns false for a caster that needs GL, because its shader moves or discards it or it is not made of triangles.
bool rf_shadow_rasterizer_supports_draw(const struct draw *draw);
// Draws within the pass's scissor, whose x coordinates are multiples of 8. `depths` holds the page's rows from the
// bottom up.
void rf_shadow_rasterizer_draw_caster(struct triangle_setup *setup, const struct pass *pass, const struct draw *draw,
                                      float *depths);
