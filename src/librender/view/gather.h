// Culling: builds the list of potentially visible surfaces of a view. Surfaces borrow from the snapshot.
#pragma once

#include "view/view.h"

// Surfaces up to this far outside view->rect are kept, so that culling changes no tile that intersects the rectangle.
constexpr int CULLING_MARGIN_PIXELS = 16;

// Rebuilds view->surfaces, reusing its memory. No surface has a child view yet.
void rf_gather_surfaces(struct view *view);
// Returns a quad that covers the frame at `depth`, with the mesh and material of `item`.
struct surface rf_gather_make_fullscreen_surface(const struct view *view, struct item item, float depth);
// Converts surface->item from world space to eye-relative space. Returns its bounding box in mesh space.
struct aabb rf_gather_transform_surface(const struct view *view, struct surface *surface);
