// Shadow-map lookups on the CPU, for groups of eight fragments, as rf_sample_shadow in shadow.glsl defines them.
#pragma once

#include "pass/light_packing.h"
#include "visibility/simd.h"

constexpr size_t SHADOW_PAGE_TEXELS = (size_t)SHADOW_PAGE_SIZE * SHADOW_PAGE_SIZE;

// Eight fragments, relative to the eye.
struct surface_group {
    struct vectors8 position;
    struct vectors8 ray, normal; // unit vectors; the normal is the mesh's
    float8 clip_w;
    // Set where rf_shadow_may_affect_part is false for the primitive. The fragment may lie outside it, where the filter
    // could reach an adjoining face.
    int8 is_unshadowed;
};

// One light and one surface.
struct shadow_filter {
    const float *pages;      // SHADOW_PAGE_TEXELS for each layer
    const vec4s *page_table; // as in struct shadow_passes
    const struct view *view;
    const struct surface *surface;
    const struct light *light;
    struct packed_shadow shadow;
    vec2s normal_offset;
    bool is_cut;
};

// Writes the light's visibility, from 0 in full shadow to 1, for up to MAX_LOOKUP_GROUPS groups.
void rf_shadow_filter_sample_groups(const struct shadow_filter *filter, const struct surface_group *groups,
                                    size_t group_count, float8 *visibilities);
