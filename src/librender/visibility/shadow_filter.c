#include "visibility/shadow_filter.h"

#include "visibility/texture_filter.h"

static constexpr float EPSILON = 1e-8F; // as in brdf.glsl
static constexpr float MAX_REFERENCE = 0.9999F;
static constexpr int MANTISSA_BITS = FLT_MANT_DIG - 1;
static constexpr int EXPONENT_BIAS = FLT_MAX_EXP - 1;

// The state of a group's lookup.
struct page_lookup {
    int8 grid;                      // of the page table: the level from the first, and then the face
    int8 is_in_table;               // the level is
    float8 level_scale, texel_size; // pages for each page of level 0; meters
    float8 page_position[2], light_depth;
    int8 is_before_portal;
};

SIMD_INLINE void select_level(const struct shadow_filter *filter, bool is_punctual, const struct surface_group *group,
                              float8 distance, struct page_lookup *lookup) {
    vec4s levels = filter->shadow.vectors[SHADOW_LEVELS], table = filter->shadow.vectors[SHADOW_TABLE];
    float8 depth = group->clip_w;
    float8 max_texel_size = filter->view->is_orthographic ? levels.x / distance
                            : is_punctual                 ? levels.x * (depth / rf_float8_clamp_below(depth, levels.y))
                                                          : levels.x * depth;
    if (levels.z > 0)
        max_texel_size = rf_float8_max(max_texel_size, levels.z * SHADOW_SOFT_TEXEL_SIZE / distance);
    float8 ratio =
        rf_float8_clamp(max_texel_size / levels.w, FLT_MIN, is_punctual ? 1 << SHADOW_PUNCTUAL_MAX_LEVEL : 1 / FLT_MIN);
    int8 level = ((int8)ratio >> MANTISSA_BITS) - EXPONENT_BIAS;
    lookup->grid = level - (int)table.z;
    lookup->is_in_table = (lookup->grid >= 0) & (lookup->grid < (int)table.w);
    lookup->level_scale = (float8)((EXPONENT_BIAS - level) << MANTISSA_BITS);
    lookup->texel_size = levels.w * distance * (float8)((EXPONENT_BIAS + level) << MANTISSA_BITS);
}

// Moves the position toward the eye at a grazing angle, and away from a portal that cuts the surface.
SIMD_INLINE struct vectors8 retreat_position(const struct shadow_filter *filter, const struct surface_group *group,
                                             float8 texel_size) {
    constexpr float max_retreat_texels = 5;
    constexpr float thin_wall_meters = 0.04F;
    constexpr float min_slide_squared = 0.5F;
    float8 cosine = rf_float8_clamp_below(rf_float8_abs(rf_vectors8_dot(group->normal, group->ray)), EPSILON);
    float8 retreat = filter->shadow.vectors[SHADOW_EYE].z * group->clip_w * (1 / cosine - cosine) -
                     rf_float8_clamp_below(thin_wall_meters - texel_size, 0);
    struct vectors8 position =
        rf_vectors8_add_scaled(group->position, group->ray,
                               -rf_float8_min(rf_float8_clamp_below(retreat, 0), max_retreat_texels * texel_size));
    if (!filter->is_cut)
        return position;
    const float *plane = filter->surface->item.clip_plane.raw;
    struct vectors8 plane_normal = rf_vectors8_fill(plane),
                    slide = rf_vectors8_add_scaled(plane_normal, group->normal,
                                                   -rf_vectors8_dot(group->normal, plane_normal));
    float8 clearance = (filter->light->shadow_softness > 0 ? 1.5F * SHADOW_SOFT_RADIUS_TEXELS : 1.5F) * texel_size;
    return rf_vectors8_add_scaled(position, slide,
                                  rf_float8_clamp_below(clearance - rf_vectors8_evaluate_plane(position, plane), 0) /
                                      rf_float8_clamp_below(rf_vectors8_dot(slide, slide), min_slide_squared));
}

// Moves the position sideways by about the filter's radius, and off the surface by its error.
SIMD_INLINE struct vectors8 offset_position(const struct shadow_filter *filter, struct vectors8 position,
                                            struct vectors8 normal, struct vectors8 to_light, float8 texel_size) {
    constexpr float min_sine_squared = 0.01F;
    constexpr float hard_radius_texels = 0.6F;
    float8 cosine = rf_vectors8_dot(normal, to_light), sign = TO_FLOAT8((cosine < 0) - (cosine > 0));
    float8 lateral = (filter->light->shadow_softness > 0 ? SHADOW_SOFT_RADIUS_TEXELS : hard_radius_texels) *
                     texel_size * sign / rf_float8_sqrt(rf_float8_clamp_below(1 - cosine * cosine, min_sine_squared));
    float8 height = sign * (filter->normal_offset.x + filter->normal_offset.y * (1 - rf_float8_abs(cosine)));
    return rf_vectors8_add_scaled(rf_vectors8_add_scaled(position, normal, lateral + height), to_light,
                                  -cosine * lateral);
}

SIMD_INLINE void project_to_cube_face(struct vectors8 from_light, struct page_lookup *lookup) {
    float8 size_x = rf_float8_abs(from_light.x), size_y = rf_float8_abs(from_light.y),
           size_z = rf_float8_abs(from_light.z);
    int8 is_x = size_x >= rf_float8_max(size_y, size_z), is_y = size_y >= size_z;
    const float8 axes[] = {from_light.x, from_light.y, from_light.z};
    float8 rotated[3];
    for (int i = 0; i < 3; i++)
        rotated[i] = FLOAT8_SELECT(is_x, axes[(i + 1) % 3], FLOAT8_SELECT(is_y, axes[(i + 2) % 3], axes[i]));
    lookup->light_depth = 1 / rf_float8_clamp_below(rf_float8_abs(rotated[2]), EPSILON);
    for (int i = 0; i < 2; i++)
        lookup->page_position[i] =
            rf_float8_clamp(rotated[i] * lookup->light_depth + 1, 0, 2 * MAX_REFERENCE) * lookup->level_scale;
    lookup->grid = lookup->grid * SHADOW_FACE_COUNT + (~is_x & (2 + is_y)) + ((rotated[2] < 0) & 3);
}

// `is_punctual` is a constant at each call.
SIMD_INLINE void locate_group(const struct shadow_filter *filter, bool is_punctual, const struct surface_group *group,
                              struct page_lookup *lookup) {
    const vec4s *vectors = filter->shadow.vectors;
    const float8 one = rf_float8_fill(1);
    struct vectors8 light = rf_vectors8_fill(vectors[SHADOW_POSITION].raw), to_light = light;
    float8 distance = one;
    if (is_punctual) {
        to_light = rf_vectors8_add_scaled(light, group->position, -one);
        distance = rf_float8_max(rf_float8_abs(to_light.x),
                                 rf_float8_max(rf_float8_abs(to_light.y), rf_float8_abs(to_light.z)));
        to_light = rf_vectors8_normalize(to_light);
    }
    select_level(filter, is_punctual, group, distance, lookup);
    struct vectors8 position = retreat_position(filter, group, lookup->texel_size);
    lookup->is_before_portal = (int8){};
    if (filter->light->portal)
        lookup->is_before_portal =
            rf_vectors8_evaluate_plane(position, vectors[SHADOW_PORTAL_PLANE].raw) < -lookup->texel_size;
    position = offset_position(filter, position, group->normal, to_light, lookup->texel_size);
    if (is_punctual) {
        project_to_cube_face(
            rf_vectors8_add_scaled(rf_vectors8_add_scaled(position, light, -one), to_light,
                                   0.5F * rf_float8_min(vectors[SHADOW_LEVELS].x * group->clip_w, distance)),
            lookup);
        return;
    }
    lookup->light_depth = rf_vectors8_dot(position, to_light);
    for (int i = 0; i < 2; i++) {
        float8 eye = vectors[SHADOW_EYE].raw[i] * lookup->level_scale;
        lookup->page_position[i] =
            rf_vectors8_evaluate_plane(position, vectors[SHADOW_RIGHT + i].raw) * lookup->level_scale +
            (eye - rf_float8_floor(eye));
    }
}

// Returns the index of the first of four texels along one axis, and sets their weights. `fraction` is of a page.
SIMD_INLINE int8 compute_weights(bool is_soft, float8 fraction, float8 inverse_width, float8 weights[4]) {
    float8 texel = rf_float8_clamp(fraction, 0, 1) * SHADOW_PAGE_INNER_SIZE + SHADOW_PAGE_BORDER,
           corner = rf_float8_floor(texel - 0.5F);
    float8 sums[] = {{}, corner + 1.5F - texel, rf_float8_fill(1)};
    for (int i = 0; i < 3 && is_soft; i++) {
        float8 t = rf_float8_clamp((corner - texel + (float)i) * inverse_width + 0.5F, 0, 1);
        sums[i] = t * t * (3 - 2 * t);
    }
    weights[0] = sums[0];
    weights[1] = sums[1] - sums[0];
    weights[2] = sums[2] - sums[1];
    weights[3] = 1 - sums[2];
    return TO_INT8(corner) - 1;
}

// Returns the weight of the texels, in a square of 4x4 from `first_texels`, that do not block the light.
SIMD_INLINE float8 compare_depths(const float *pages, int8 first_texels, float8 reference, bool is_soft,
                                  float8 weights[2][4]) {
    float8 sum = {};
#pragma GCC unroll 4
    for (size_t row = 0; row < 4; row++) {
        if (!is_soft && row % 3 == 0)
            continue;
        const void *addresses[8];
        for (int lane = 0; lane < 8; lane++)
            addresses[lane] = pages + (size_t)first_texels[lane] + row * SHADOW_PAGE_SIZE;
        float8 depths[4];
        rf_float8_load_transposed(addresses, depths);
        for (int i = 0; i < 4; i++)
            depths[i] = (float8)((reference >= depths[i]) & (int8)weights[0][i]);
        sum += ((depths[0] + depths[1]) + (depths[2] + depths[3])) * weights[1][row];
    }
    return sum;
}

SIMD_INLINE float8 filter_group(const struct shadow_filter *filter, const struct page_lookup *lookup) {
    constexpr float max_page_index = 0x1p30F;
    vec4s table = filter->shadow.vectors[SHADOW_TABLE];
    int table_size = (int)table.y;
    float8 page_corners[2], entry[4], weights[2][4];
    int8 pages[2];
    for (int i = 0; i < 2; i++) {
        page_corners[i] = rf_float8_floor(rf_float8_clamp(lookup->page_position[i], -max_page_index, max_page_index));
        pages[i] = TO_INT8(page_corners[i]);
    }
    int8 indices = (int)table.x + (lookup->grid * table_size + (pages[1] & (table_size - 1))) * table_size +
                   (pages[0] & (table_size - 1));
    indices &= lookup->is_in_table;
    const void *addresses[8];
    for (int lane = 0; lane < 8; lane++)
        addresses[lane] = &filter->page_table[indices[lane]];
    rf_float8_load_transposed(addresses, entry);
    int8 key = (pages[0] & (SHADOW_KEY_RANGE - 1)) + (pages[1] & (SHADOW_KEY_RANGE - 1)) * SHADOW_KEY_RANGE,
         has_page = lookup->is_in_table & (entry[1] == TO_FLOAT8(key));
    float8 visibility = rf_float8_fill(filter->light->portal ? 0 : 1);
    if (INT8_GET_SIGN_MASK(has_page)) {
        float softness = filter->light->shadow_softness;
        float8 inverse_width = rf_float8_clamp(lookup->texel_size * (1 / glm_max(softness, EPSILON)),
                                               1 / SHADOW_FILTER_TEXELS, 2 / SHADOW_FILTER_TEXELS);
        int8 x = compute_weights(softness > 0, lookup->page_position[0] - page_corners[0], inverse_width, weights[0]),
             y = compute_weights(softness > 0, lookup->page_position[1] - page_corners[1], inverse_width, weights[1]);
        float8 reference = rf_float8_clamp(lookup->light_depth * entry[2] + entry[3], 0, MAX_REFERENCE);
        int8 first_texels = (TO_INT8(entry[0]) * SHADOW_PAGE_SIZE + y) * SHADOW_PAGE_SIZE + x;
        visibility = FLOAT8_SELECT(
            has_page, compare_depths(filter->pages, first_texels, reference, softness > 0, weights), visibility);
    }
    return (float8)((int8)visibility & ~lookup->is_before_portal);
}

SIMD_TARGET_CLONES static void sample_groups(const struct shadow_filter *filter, const struct surface_group *groups,
                                             size_t group_count, float8 *restrict visibilities) {
    struct page_lookup lookups[MAX_LOOKUP_GROUPS];
    for (size_t i = 0; i < group_count; i++)
        if (filter->light->directional)
            locate_group(filter, false, &groups[i], &lookups[i]);
        else
            locate_group(filter, true, &groups[i], &lookups[i]);
    for (size_t i = 0; i < group_count; i++)
        visibilities[i] = FLOAT8_SELECT(groups[i].is_unshadowed, rf_float8_fill(filter->light->portal ? 0 : 1),
                                        filter_group(filter, &lookups[i]));
}

void rf_shadow_filter_sample_groups(const struct shadow_filter *filter, const struct surface_group *groups,
                                    size_t group_count, float8 *visibilities) {
    sample_groups(filter, groups, group_count, visibilities);
}
