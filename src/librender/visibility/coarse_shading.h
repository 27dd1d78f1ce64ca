// Decides where a surface's color changes so evenly that a tile can be shaded at its corners alone, to within about one
// 8-bit level.
#pragma once

#include "visibility/flat_region.h"

// The state of one draw. It borrows the view and the surface.
struct coarse_shading {
    const struct view *view;
    const struct surface *surface;
    bool is_smooth;    // the color varies by lights and fog alone, so its error can be bounded
    light_mask lights; // all but those that come through portals
    float exposure;
    mat3s normal_matrix;
};

struct coarse_shading rf_coarse_shading_from_draw(const struct pass_list *list, const struct view *view,
                                                  const struct draw *draw, bool has_display_layer);
// For a smooth draw. The result does not depend on the cache's contents.
bool rf_coarse_shading_is_accurate(const struct coarse_shading *shading, struct flat_region_cache *cache,
                                   const struct view_rays *rays, const struct coverage *coverage, int tile_x,
                                   int tile_y);
