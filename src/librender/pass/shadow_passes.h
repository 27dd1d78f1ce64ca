// The passes that draw the pages of a frame's virtual shadow maps, and the page table that fragments search. A page is
// cached in one layer of an array texture, and only the cells where its light or a caster has changed are redrawn.
#pragma once

#include "pass/pass.h"
#include "shadow/plan.h"

constexpr int SHADOW_TABLE_WIDTH = 256;
// A page table entry's key is the page's coordinates, relative to the eye's page, modulo this range.
constexpr int SHADOW_KEY_RANGE = 2048;

// A page is invalidated in a grid of this many cells along each axis.
constexpr int SHADOW_CELLS_PER_AXIS = 8;

// The vec4 uniforms that shadow.glsl receives for each light.
#define SHADOW_VECTORS(X)                                                                                              \
    X(SHADOW_POSITION)                                                                                                 \
    X(SHADOW_COLOR)                                                                                                    \
    X(SHADOW_CONE)                                                                                                     \
    X(SHADOW_RIGHT)                                                                                                    \
    X(SHADOW_UP)                                                                                                       \
    X(SHADOW_LEVELS) /* texel slope, light distance, softness, texel size at level 0 */                                \
    X(SHADOW_EYE)    /* in pages; then, with MSAA, half a pixel in meters where clip-space w is 1 */                   \
    X(SHADOW_TABLE)  /* first entry, entries along one side, first level, level count */                               \
    X(SHADOW_PORTAL_PLANE)
enum shadow_vector : int { SHADOW_VECTORS(AS_ENUMERATOR) SHADOW_VECTOR_COUNT };

// Selects the faces that get a depth bias; see shadow.glsl.
#define CASTER_KINDS(X)                                                                                                \
    X(CASTER_ONE_SIDED)                                                                                                \
    X(CASTER_TWO_SIDED)                                                                                                \
    X(CASTER_SHELL)                                                                                                    \
    X(CASTER_APERTURE)
enum caster_kind : int { CASTER_KINDS(AS_ENUMERATOR) };

static inline enum caster_kind rf_shadow_get_caster_kind(const struct draw *draw) {
    if (draw->depth_blend == DEPTH_BLEND_DEPTH_ONLY)
        return CASTER_APERTURE;
    if (draw->surface->is_shell)
        return CASTER_SHELL;
    return draw->surface->item.material->double_sided ? CASTER_TWO_SIDED : CASTER_ONE_SIDED;
}

// Returns the depth bias of the caster that `draw` draws into the page of `pass`.
struct shadow_bias rf_shadow_get_caster_bias(const struct pass *pass, const struct draw *draw);

struct shadow_layer {
    uint64_t page_hash; // of the page's light, coordinates and depth range; 0 if empty
    uint64_t cell_hashes[SHADOW_CELLS_PER_AXIS][SHADOW_CELLS_PER_AXIS]; // of the casters that may overlap each cell
    uint64_t last_used_frame;
};

// A zeroed struct is ready for use.
struct shadow_passes {
    struct pass_list list;
    LIST(struct shadow_layer) layers; // a change of the count invalidates the whole texture
    LIST(vec4s) page_table;           // whole rows of {layer, key, depth scale, depth offset at the eye}
    uint64_t frame_index;
    struct frame_options options;
    struct view *views;                // two for each layer: the lit world, and the world beyond the light's portal
    LIST(struct gl_rect) caster_cells; // of the current page
};

// Assigns layers to the plan's pages and table entries to its lookups. The caller must execute the passes, because the
// cache records them as drawn.
void rf_shadow_passes_build(struct shadow_passes *shadows, struct shadow_plan *plan, const struct view_tree *tree);
void rf_shadow_passes_finish(struct shadow_passes *shadows);
