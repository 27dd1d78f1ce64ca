// A shadow-casting light, its casters, and the layout of its virtual shadow map. Each level has half the resolution of
// the previous one and is divided into world-aligned pages. A directional light has one unbounded face; a punctual
// light has six cube faces. Positions are in world space, in meters. A source owns its caster list and borrows from the
// snapshot.
#pragma once

#include "scene/snapshot.h"

constexpr int SHADOW_PAGE_SIZE = 256;
// Adjacent pages overlap by twice this many texels, so that a filter kernel stays within one page.
constexpr int SHADOW_PAGE_BORDER = 2;
constexpr int SHADOW_PAGE_INNER_SIZE = SHADOW_PAGE_SIZE - 2 * SHADOW_PAGE_BORDER;
constexpr int SHADOW_FACE_COUNT = 6;
// The maximum penumbra width in texels. The minimum is half of this.
constexpr float SHADOW_FILTER_TEXELS = 3.0F;
// The kernel radius of the soft filter. The radius of the sharp filter is one texel.
constexpr float SHADOW_SOFT_RADIUS_TEXELS = 2.0F;

struct shadow_caster {
    const struct item *item;
    bool behind_portal; // belongs to the world from which the light shines through a portal
    bool is_aperture;   // is that portal
    mat4s matrix;       // mesh space to the lit world
    struct aabb box;    // in mesh space, expanded for vertex displacement
    struct bounding_sphere bounding_sphere;
    mat4s world_to_local; // set only if the source has few casters
    uint64_t hash;        // of every input that affects its shadow
};

struct shadow_source {
    const struct world_snapshot *contents;
    const struct light *light;
    mat4s link_transform; // from the lit world to the light's own world
    mat3s basis;          // directional light: the columns are right, up and toward the light
    // The inner size of a level-0 page: in meters, or for a punctual light in tangent units, of which a face spans 2.
    float base_page_size;
    LIST(struct shadow_caster) casters;
};

// A page spans [x, x + 1] × base_page_size × 2^level, and likewise in y. The cube faces of a punctual light start at 0.
struct page_coordinates {
    int face, level;
    int64_t x, y;
};

// The volume bounded by four inward-facing planes.
struct page_frustum {
    vec4s planes[4];
};

// A planar part of a surface, in world space.
struct shadow_receiver {
    vec4s plane;
    struct bounding_sphere bounding_sphere;
    const vec3s *corners; // of its convex hull, relative to `origin`
    size_t corner_count;
    vec3s origin;
    float margin; // maximum distance of a shadow lookup from the receiver
};

// Collects the casters of `light`, reusing the memory of `source`, which must be zeroed before its first use.
void rf_shadow_source_init(struct shadow_source *source, const struct snapshot *snapshot,
                           const struct world_snapshot *contents, const struct light *light);
// Returns the basis of `face`. The columns are right, up, and away from a punctual light or toward a directional one.
mat3s rf_shadow_source_get_basis(const struct shadow_source *source, int face);
// Computes the bounds of a page, including its border, in the units of base_page_size.
void rf_shadow_source_get_page_bounds(const struct shadow_source *source, struct page_coordinates coordinates,
                                      double low[2], double high[2]);
struct page_frustum rf_shadow_source_get_page_frustum(const struct shadow_source *source,
                                                      struct page_coordinates coordinates);
// Tests `point` against the caster's oriented bounding box.
bool rf_shadow_caster_contains_point(const struct shadow_caster *caster, vec3s point);
bool rf_shadow_caster_intersects_frustum(const struct shadow_caster *caster, const struct page_frustum *frustum);
// Returns false only if no caster can shadow `receiver`, or, for a light that shines through a portal, if the light
// cannot reach `receiver`.
bool rf_shadow_source_may_affect_receiver(const struct shadow_source *source, const struct shadow_receiver *receiver);
