// An independent CPU renderer of tests/inputs/reference/ray-cast.lua, written only from the manual and the glTF
// formulas.
#pragma once

#include "image/image.h"

// Returns an 8-bit sRGB image with rows from top to bottom, which the caller finishes. Each pixel averages 64 samples
// that are shaded separately.
struct image ray_caster_render(int width, int height);
