// The part of a flat primitive that a square of tiles shows, for tests that hold for all of its pixels.
#pragma once

#include "view/rays.h"
#include "visibility/visibility_buffer.h"

// The side of the squares whose results are cached, in tiles.
constexpr int REGION_SIDE_TILES = 4;

// The plane of a primitive whose normals are all equal. It is eye-relative.
struct flat_primitive {
    vec3s point, plane_normal;
    vec3s normal; // for shading, on the side of the eye
};

// The result of a test for one primitive in one square.
struct flat_region {
    uint32_t draw_index, primitive_index; // draw 0 is the sky, so a zeroed region matches no primitive
    int x, y;                             // the first tile
    bool passes;
};

// Zero-initialize for each view image.
struct flat_region_cache {
    struct flat_region regions[256];
};

// Returns false if the coverage's primitive is not flat.
bool rf_flat_primitive_init(struct flat_primitive *flat, const struct item *item, mat3s normal_matrix,
                            const struct coverage *coverage);
// Describes the square of `side` tiles whose first is (x, y). `part` borrows `corners`. Returns false if the square
// reaches past the plane's horizon or the far plane.
bool rf_flat_primitive_get_part(const struct flat_primitive *flat, const struct view *view,
                                const struct view_rays *rays, int x, int y, int side, vec3s corners[4],
                                struct surface_part *part);
// Returns the region that holds the tile. If it was not cached, sets `is_new`, and `passes` is false until the caller
// sets it.
struct flat_region *rf_flat_region_cache_find_region(struct flat_region_cache *cache, const struct coverage *coverage,
                                                     int tile_x, int tile_y, bool *is_new);
