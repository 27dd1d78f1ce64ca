// Refraction through transmissive surfaces (glass). Glass surfaces of one layer share views of what is behind them.
// These glass views are all children of the view that ordered the layers, so the glass within one samples a sibling.
#pragma once

#include "view/view.h"

// Glass of roughness r has a blur radius of (GLASS_BLUR_RANGE^r − 1) / (GLASS_BLUR_RANGE − 1) frame heights.
constexpr float GLASS_BLUR_RANGE = 512.0F;

// Sets refraction_offset, blur_radius and sample_radius of `glass` from its screen extent.
void rf_glass_compute_sample_radius(const struct view *view, struct surface *glass);
// Returns true if `glass` can sample the glass view `view`.
bool rf_glass_can_reuse_view(const struct view *view, const struct surface *glass);
// Returns true if `surface` is glass that is not behind the layer of `view`, or lies entirely in front of that layer.
bool rf_glass_excludes_surface(const struct view *view, const struct surface *surface);

// The nearest solid glass spheres of a view, up to this count, each get a dedicated view. The rest refract like other
// glass.
constexpr int MAX_SPHERE_VIEWS = 16;
// The distance of a sphere view's camera beyond the sphere's center, in radii.
constexpr float SPHERE_VIEW_OFFSET = 0.9F;
// Returns true if `glass` is a solid sphere with an opaque surface inside, like a snow globe.
bool rf_glass_contains_opaque_surface(const struct view *view, const struct surface *glass);
// Returns true if `glass` is a solid sphere that focuses rays, is seen from outside, and is not in another sphere's
// view.
bool rf_glass_is_solid_sphere(const struct view *view, const struct surface *glass);
// A glass sphere shows a much wider field than the frame. Turns `view`, a copy of the view that contains `sphere`, into
// a wide-angle view from the sphere's far side, near which all refracted rays pass.
void rf_glass_init_sphere_view(struct view *view, struct surface *sphere);
