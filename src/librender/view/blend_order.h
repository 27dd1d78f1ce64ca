// Depth sorting of a view's blended surfaces, for the cases in which sorting by center is wrong.
#pragma once

#include "view/view.h"

// A view with more blended surfaces than this keeps them sorted by center.
constexpr int MAX_BLEND_ORDER_SURFACES = 1024;

// Requires view->surfaces sorted by center, nearest first. Splits each blended surface that intersects a planar one at
// that plane. Then orders each surface before all those that it may cover, where their bounding boxes decide the order.
void rf_blend_order_sort_surfaces(struct view *view);
