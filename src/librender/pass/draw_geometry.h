// How the vertices of a surface's draw are projected and clipped, for GL and the CPU rasterizer alike.
#pragma once

#include "pass/pass.h"

// The viewport extends this far past the frame. A driver clips triangles to it in floats, which could otherwise leave a
// huge one short of the frame's edge.
constexpr int GUARD_BAND_PIXELS = 128;
// The view's planes, and the item's own.
constexpr int DRAW_CLIP_PLANE_COUNT = MAX_CLIP_PLANES + 1;

// Eye-relative, as surface.vert takes them.
struct draw_clipping {
    vec4s planes[DRAW_CLIP_PLANE_COUNT]; // an unused one keeps everything
    mat3s overlap;                       // the view ray's x and y derivatives; then the maximum overlap
};

// Includes the depth bias, for a viewport with this guard band.
mat4s rf_draw_compute_view_projection(const struct view *view, const struct draw *draw, int guard_band_pixels);
struct draw_clipping rf_draw_compute_clipping(const struct view *view, const struct draw *draw);

// Returns true if depths are clamped, and not clipped at the near and far planes.
static inline bool rf_draw_clamps_depth(const struct draw *draw) {
    return draw->surface->depth_clamp || draw->depth_blend == DEPTH_BLEND_APERTURE;
}
