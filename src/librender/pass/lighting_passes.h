// The filter passes whose results the standard material samples. shaders/lighting_filter.frag implements them.
#pragma once

#include "pass/pass.h"

// Returns the pixels of the frame that the blurred reflection of `view` covers. Its sides are powers of two, and it
// starts on a coarse grid, so that its mip levels do not shift as view->rect moves.
struct gl_rect rf_lighting_passes_get_blur_rect(const struct view *view);
// Returns a mipmapped FILTER_REFLECTION of the `color` and `depth` images of `view`, a mirrored view.
target_id rf_lighting_passes_add_reflection_blur(struct pass_list *list, const struct view *view, target_id color,
                                                 target_id depth);

// Returns the frame pixels for each texel of ambient occlusion, along one axis.
int rf_lighting_passes_get_occlusion_factor(const struct view *view);
// Returns the texels of ambient occlusion that cover view->rect.
struct gl_rect rf_lighting_passes_get_occlusion_rect(const struct view *view);
// Returns the ambient occlusion of the `depth` image of `view`, packed as in ambient_occlusion.glsl.
target_id rf_lighting_passes_add_occlusion(struct pass_list *list, const struct view *view, target_id depth);
