// Procedural meshes of the built-in shapes, centered on the origin, in meters. Planar shapes and the torus lie in XY
// and face +Z; a cylinder's axis is Y.
#pragma once

#include "scene/mesh.h"

enum shape_kind : int {
    SHAPE_NONE,
    SHAPE_BOX,
    SHAPE_SPHERE,
    SHAPE_CYLINDER,
    SHAPE_TORUS,
    SHAPE_DISC,
    SHAPE_PLANE,
    SHAPE_OCTAHEDRON,
    SHAPE_ICOSAHEDRON,
    SHAPE_POLYGON,
    SHAPE_MESH, // defined by vertex lists, and not built by this module
};

struct point_list {
    vec3s *items;
    size_t count, capacity;
};

// The struct has no padding, so that equal shapes hash equally.
struct shape {
    enum shape_kind kind;
    vec3s size;       // box and plane
    float radius;     // a cylinder's bottom radius, or a torus's major radius
    float top_radius; // NaN for the same as `radius`
    float height, tube_radius;
    int segment_count, ring_count; // subdivisions around the axis, and along it or around the tube
    int flat_shaded;
};

struct shape rf_shape_get_default(enum shape_kind kind);
// If `shape` is a scaled unit shape, replaces it with that unit shape. Returns the scale.
vec3s rf_shape_extract_scale(struct shape *shape);
// Rebuilds `mesh` from the unit `shape`. `outline` is used by SHAPE_POLYGON. Returns false if the outline intersects
// itself, has no area, or does not have 3 to MAX_FACE_VERTICES points.
bool rf_shape_build_mesh(const struct shape *shape, const struct point_list *outline, struct mesh *mesh);
bool rf_shape_scales_by_radius(const struct shape *shape);
// Returns about half the triangle count of the shape's mesh.
size_t rf_shape_estimate_quad_count(const struct shape *shape);
