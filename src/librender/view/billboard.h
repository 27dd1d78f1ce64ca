// Camera-facing quads (billboards) for particles and trails. Positions are eye-relative, in meters.
#pragma once

#include "view/view.h"

// Rebuilds `mesh` from `batch`, reusing its memory.
void rf_billboard_build_mesh(struct mesh *mesh, const struct view *view, const struct sprite_batch *batch);
// Returns the mean eye-relative position of the sprites in `batch`.
vec3s rf_billboard_compute_center(const struct view *view, const struct sprite_batch *batch);
// Rebuilds `mesh` from the Gaussians of the eye-relative `item`, reusing its memory. Each triangle is the section
// through its Gaussian that has the same outline from the eye. Positions stay in the item's space.
void rf_billboard_build_splat_mesh(struct mesh *mesh, const struct item *item);
