// A rasterizer's error anywhere on a triangle is proportional to the distance of its nearest vertex, so a huge ground
// plane is imprecise next to the camera. Refinement adds vertices at the points of such triangles nearest to the eye.
#pragma once

#include "view/view.h"

// The permitted position error at a distance d from the eye is meters + slope * d.
struct position_tolerance {
    float meters, slope;
};

// If the mesh of `surface` exceeds `tolerance`, replaces it by a refined copy from `pool` and sets surface->is_refined.
void rf_mesh_refinement_apply(struct mesh_pool *pool, struct surface *surface, struct position_tolerance tolerance);
void rf_mesh_pool_finish(struct mesh_pool *pool);
