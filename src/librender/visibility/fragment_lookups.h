// The lookups that the CPU makes for a draw's fragments, and lists as words; see pass/fragment_list.h. llvmpipe takes
// longer for each.
#pragma once

#include "pass/fragment_list.h"
#include "visibility/shadow_filter.h"
#include "visibility/texture_filter.h"

constexpr size_t MAX_LOOKUP_WORDS = 2 * MAP_COUNT + MAX_SHADOW_LIGHTS + 1;

// What the lookups of a frame read. Zero-initialize to create.
struct lookup_sources {
    struct mip_cache mips;
    const float *shadow_pages; // as in struct shadow_filter
    const vec4s *page_table;
};

// The attributes of up to MAX_LOOKUP_GROUPS groups of eight fragments.
struct lookup_inputs {
    size_t group_count;
    struct uv_group uv_sets[2][MAX_LOOKUP_GROUPS];    // if maps are listed
    struct surface_group surfaces[MAX_LOOKUP_GROUPS]; // if shadows or occlusion are
    float8 facings[MAX_LOOKUP_GROUPS];                // likewise: -1 on a back face, and otherwise 1
};

// Maps that are filtered at the same texels.
struct map_set {
    const struct texture *texture;
    const struct uv_mapping *mapping; // or nullptr
    struct uv_matrix matrix;
    bool uses_second_uv;
    size_t first_image, image_count;
};

// The state of one draw. It borrows the sources, the view and the surface.
struct fragment_lookups {
    struct fragment_words layout;
    size_t map_count, set_count, shadow_count;
    struct map_set sets[MAP_COUNT];
    struct filtered_image images[MAP_COUNT]; // by set
    struct shadow_filter shadows[MAX_SHADOW_LIGHTS];
    const struct texture *occlusion;
    mat4s occlusion_rows;
    word_array words[MAX_LOOKUP_WORDS]; // the results
};

// `draw` shades a fragment list.
void rf_fragment_lookups_init(struct fragment_lookups *lookups, struct lookup_sources *sources, const struct view *view,
                              const struct draw *draw, struct fragment_words layout);
void rf_fragment_lookups_compute_words(struct fragment_lookups *lookups, const struct lookup_inputs *inputs);
