// Polygon triangulation by ear clipping. A ring is an array of vertex indices of a mesh, in outline order.
#pragma once

#include "scene/mesh.h"

// Tests the closed outline `points` in the XY plane.
bool rf_polygon_is_self_intersecting(const vec3s *points, size_t count);
// Returns the normal of `ring`, scaled by twice its area.
vec3s rf_polygon_compute_area_vector(const struct mesh *mesh, const uint32_t *ring, size_t count);
// Appends the triangles of `ring` to `mesh`, and overwrites `ring`. Returns false if a remainder had no ear and was
// triangulated as a fan.
bool rf_polygon_triangulate(struct mesh *mesh, uint32_t *ring, size_t count);
