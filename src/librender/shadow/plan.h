// Page marking for virtual shadow maps: finds the pages that a frame samples. A pixel samples the level whose texels
// are one to two pixels wide at its position, and finds the page in its view's page table. Pages without a caster are
// omitted. A plan owns its lists and borrows from the view tree.
#pragma once

#include "shadow/source.h"
#include "view/tree.h"

// 64 MB of depth texels.
constexpr int MAX_SHADOW_PAGES = 256;
// The maximum texel size for a softness of 1. Slightly below 2 / SHADOW_FILTER_TEXELS, so that rounding keeps a
// directional light at level 0.
constexpr float SHADOW_SOFT_TEXEL_SIZE = 1.999F / SHADOW_FILTER_TEXELS;
// The level at which one page covers a cube face.
constexpr int SHADOW_PUNCTUAL_MAX_LEVEL = 1;

struct shadow_page {
    const struct shadow_source *source;
    struct page_coordinates coordinates;
    size_t first_caster, caster_count; // range in shadow_plan.page_casters
    bool required;
    const struct view *last_view; // the last view that marked the page
    // A texel stores depth × depth_scale + depth_offset. For a directional light, depth is the coordinate toward the
    // light. For a punctual light, it is the inverse depth from the light.
    double depth_scale, depth_offset;
    int layer_index; // in the page texture array
};

// The parameters with which the pixels of one view find the pages of one light.
struct shadow_lookup {
    const struct shadow_source *source;
    float texel_slope;                        // maximum texel size per unit of clip-space w
    float light_distance;                     // from the eye, in units of view depth
    bool is_orthographic;                     // so a punctual light's texel_slope is a size in meters too
    double eye[3];                            // in a directional light's basis; x and y are in level-0 pages
    int first_level, level_count, table_size; // the page table has table_size² entries per level and face
    size_t first_entry;
    size_t first_page_ref, page_ref_count; // range in shadow_plan.page_refs
};

// A zero-initialized plan is valid.
struct shadow_plan {
    LIST(struct shadow_source) sources; // MAX_SHADOW_LIGHTS per world; unused entries have no light
    LIST(struct shadow_lookup) lookups; // MAX_SHADOW_LIGHTS per view
    LIST(struct shadow_page) pages;
    LIST(const struct shadow_caster *) page_casters;
    LIST(size_t) page_refs;

    size_t required_page_count;
};

// Sets shadow_lookups of each view and shadowed_lights of each surface, reusing the memory of `plan`. Fails with
// RF_ERROR_LIMIT_EXCEEDED if the pages do not fit at the lowest resolution.
bool rf_shadow_plan_build(struct shadow_plan *plan, struct view_tree *tree, struct rf_error *error);
void rf_shadow_plan_finish(struct shadow_plan *plan);
// Returns false if `part` is certainly unshadowed by each light of `surface`, or, for a light that shines through a
// portal, certainly unlit.
bool rf_shadow_may_affect_part(const struct view *view, const struct surface *surface, const struct surface_part *part);

static inline const struct shadow_lookup *rf_shadow_get_lookup(const struct view *view, int light_index) {
    return &view->shadow_lookups[rf_light_mask_count_bits(view->contents->lights.shadow_mask &
                                                          (((light_mask)1 << light_index) - 1))];
}
