// Depth ordering against a lens: a surface whose shader samples the view behind it. Positions are eye-relative, and
// depths are as in view.h.
#pragma once

#include "view/view.h"

static inline bool rf_item_is_lens(const struct item *item) {
    return item->node->kind != NODE_PORTAL && item->node->kind != NODE_SCREEN && rf_material_reads_view(item->material);
}

// A planar lens needs only a clip plane to exclude the geometry in front of it.
static inline bool rf_lens_is_planar(const struct surface *lens) {
    return lens->item.mesh->bounds.min.z == lens->item.mesh->bounds.max.z;
}

// Returns true if `view` is sampled by a non-planar lens that is seen from outside.
static inline bool rf_lens_needs_depth_peeling(const struct view *view) {
    return view->lens && !view->lens->contains_eye && !rf_lens_is_planar(view->lens);
}

// Returns a lower bound of the depth of `lens`.
float rf_lens_get_min_depth(const struct view *view, const struct surface *lens);
// Returns a lower bound of the depth of the lens or glass that samples `view`.
float rf_lens_get_front_depth(const struct view *view);
// Sets lens->contains_eye. If the eye is within rounding error of the lens surface, moves the lens away from the eye.
void rf_lens_classify_eye(struct surface *lens);
// Returns true if a lens or glass through which `view` is seen is `surface` itself or lies entirely behind it, or if
// `surface` would exceed the nesting limit of lenses.
bool rf_lens_excludes_surface(const struct view *view, const struct surface *surface);
// Returns true if a lens through which `view` is seen lies entirely behind `sphere`.
bool rf_lens_is_behind_sphere(const struct view *view, struct bounding_sphere sphere);
// Returns true if part of `sphere` may be in front of the lens or glass that samples `view`.
bool rf_lens_may_be_behind_sphere(const struct view *view, struct bounding_sphere sphere);
