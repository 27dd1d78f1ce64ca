// Portal links: the transform from a portal to its destination, and crossing tests in world space. A portal lies in its
// local XY plane and faces +Z. All nodes must have been evaluated.
#pragma once

#include "scene/node.h"

// Returns true if `portal` is a visible portal node with a destination, and neither end has zero area.
bool rf_link_is_open(const struct node *portal);
// Returns true if the link is open and either end transmits light.
bool rf_link_transmits_light(const struct node *portal);
const struct world *rf_link_get_destination_world(const struct node *portal);
// Returns the geometric mean of the portal's X and Y scales.
float rf_link_compute_scale(const struct node *portal);
// Returns exit × half-turn × entry⁻¹, which maps the portal's side to the destination.
mat4s rf_link_compute_matrix(const struct node *portal);
// Fails with RF_ERROR_INVALID_SCENE if the open link is not a similarity transform.
[[nodiscard]] bool rf_link_validate(const struct node *portal, struct rf_error *error);
// Returns 1 if `point` is in front of `portal` at `pose`, and -1 if it is behind. A point in the plane also gets a
// side.
int rf_link_classify_point(const struct node *portal, mat4s pose, vec3s point);
// Returns true if the orthogonal projection of `point` onto the portal's plane lies in the aperture.
bool rf_link_aperture_contains_point(const struct node *portal, vec3s point);
// Returns the fraction, from 0 to 1, at which the segment from `from` to `to` crosses `portal`, or INFINITY.
// `start_pose` is the portal's matrix at the start of the motion.
float rf_link_intersect_segment(const struct node *portal, mat4s start_pose, vec3s from, vec3s to);
