// Baked ambient occlusion of a model, as a linear RGBA8 3D texture around it. For the unit normal n, the occluded
// fraction of ambient light is alpha + n · (2 rgb − 1).
#pragma once

#include "scene/model.h"

// The volume is sampled this far above the surface, to avoid self-occlusion.
constexpr float OCCLUSION_OFFSET_TEXELS = 1.7F;
// A flat surface blocks 9 of the 26 baked directions and is tangent to 8. With this gain of alpha it does not occlude
// itself.
constexpr float OCCLUSION_GAIN = 1.39F;
constexpr float OCCLUSION_NOISE_MARGIN = 0.05F;

// Bakes the current pose into `texture`, which owns its pixels. Returns the matrix from node space to texel
// coordinates.
mat4s rf_ambient_occlusion_bake(struct texture *texture, const struct model_instance *instance);
