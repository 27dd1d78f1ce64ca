// Prevents z-fighting between overlapping coplanar shapes. Later items cover earlier ones, and portals and decals cover
// all others.
#pragma once

#include "scene/item.h"

// Sets coplanar_layer, plane_normal and rounding_error of each planar item.
void rf_coplanar_assign_layers(struct item *items, size_t count);
