// Planar reflections of the standard material. The coplanar surfaces of a view share one mirrored view.
#pragma once

#include "view/view.h"

// The standard deviation of the reflected direction, in radians, over GGX's alpha: that of the Gaussian whose edge
// spread fits the lobe's.
constexpr float REFLECTION_LOBE_WIDTH = 1.9F;

// In an orthographic view, the blur of a reflection would grow without bound. So it is computed as if the mirror were
// at this depth in a perspective view.
static inline float rf_reflection_get_reference_depth(const struct view *view) {
    constexpr float view_heights = 2;
    return view->is_orthographic ? 2 * view_heights / view->projection.m11 : 1;
}

// Returns the pixels by which a distant object's reflection moves for each radian of the reflected ray.
static inline float rf_reflection_get_focal_length(const struct view *view) {
    return rf_view_get_focal_length(view) * rf_reflection_get_reference_depth(view);
}

// Sets `plane` to the surface's, with the visible side positive. Returns false if the surface needs no mirrored
// view: it faces away, or would contribute too little.
bool rf_reflection_find_plane(const struct view *view, const struct surface *surface, vec4s *plane);
// Returns true if `child` mirrors its parent in the surface's `plane`.
bool rf_reflection_can_reuse_view(const struct view *child, const struct surface *surface, vec4s plane);
// Turns `child`, a copy of its parent, into the parent's mirror image, with an empty rectangle.
void rf_reflection_init_view(struct view *child, const struct surface *surface, vec4s plane);
// Extends `child` to what `surface` samples.
void rf_reflection_add_surface(struct view *child, const struct surface *surface);
// Returns true if the surface's lookups may be blurred or displaced.
bool rf_reflection_needs_blur(const struct view *view, const struct surface *surface);
// For a surface of a view with is_reflection. Returns false if no part of it lies in front of the mirror.
bool rf_reflection_clip_surface(const struct view *view, struct surface *surface);
