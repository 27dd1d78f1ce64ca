// Screen-space ambient occlusion: the view in which it is computed, and the pixels that it needs.
#pragma once

#include "view/view.h"

// Sets view->occlusion_view and may extend view->rect, before the view's surfaces are gathered. A view through a plain
// portal shares its parent's occlusion, whose depths continue through the portal, if the two radii are equal.
void rf_occlusion_init_view(struct view *view);
// Returns the radius in units of depth, for a view whose world has ambient occlusion.
float rf_occlusion_get_radius(const struct view *view);
// Returns true if the material of `surface` has ambient light to occlude.
bool rf_occlusion_affects_surface(const struct surface *surface);
