// Reduces a draw that GL rasterizes to the triangles that matter, since llvmpipe sets up every triangle that it gets.
#pragma once

#include "visibility/tile_mask.h"
#include "visibility/triangle_setup.h"

// Adds `draw` to the list's current pass, with only the triangles that may touch the pass's scissor and, unless `tiles`
// is nullptr, one of its set tiles.
void rf_triangle_subset_add_draw(struct triangle_setup *setup, struct pass_list *list, struct draw draw,
                                 const struct tile_mask *tiles);
