// The fields of box { ... } and the other parametric shapes. Lengths are in meters.
#pragma once

#include "script/field.h"

extern const struct field rf_box_fields[], rf_sphere_fields[], rf_cylinder_fields[], rf_torus_fields[],
    rf_disc_fields[], rf_plane_fields[], rf_polyhedron_fields[], rf_polygon_fields[], rf_quad_fields[];

// Sets node->mesh, which the scene owns. Shapes that differ only in scale share a mesh, even if the scale is animated.
void rf_shape_node_build_mesh(struct loader *loader, struct node *node);
