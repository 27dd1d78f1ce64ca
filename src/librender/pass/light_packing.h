// Lights, shadow maps and occlusion volumes, as the vectors that light.glsl and shadow.glsl read. Positions are
// eye-relative.
#pragma once

#include "pass/shadow_passes.h"

struct packed_light {
    vec4s position, color;
};

struct packed_shadow {
    vec4s vectors[SHADOW_VECTOR_COUNT];
};

struct packed_light rf_light_pack(const struct view *view, const struct light *light);
vec4s rf_light_pack_cone(const struct light *light);
// `light_index` selects a light with shadows of the view's world.
struct packed_shadow rf_light_pack_shadow(const struct view *view, int light_index);
// Returns the offsets of a shadow lookup along the normal: for rounding error, and for the mesh's chord error.
vec2s rf_surface_get_shadow_offset(const struct surface *surface);
// Returns the transform from a position to the texels of the occlusion volume of the item's model.
mat4s rf_item_compute_occlusion_matrix(const struct item *item);
