#include "visibility/fragment_lookups.h"

#include "scene/ambient_occlusion.h"
#include "scene/model.h"

static bool have_same_texels(const struct material *material, uint64_t map, uint64_t other_map) {
    const struct texture *a = material->maps[map], *b = material->maps[other_map];
    if (a->width != b->width || a->height != b->height || !rf_sampler_is_equal(a->sampler, b->sampler) ||
        a->max_anisotropy != b->max_anisotropy)
        return false;
    if (!material->uv_mappings)
        return true;
    struct uv_mapping first = material->uv_mappings[map], second = material->uv_mappings[other_map];
    return first.uses_second_uv == second.uses_second_uv && rf_uv_transform_is_equal(first.transform, second.transform);
}

static void add_map_sets(struct fragment_lookups *lookups, struct mip_cache *mips, const struct material *material) {
    struct fragment_words layout = lookups->layout;
    for (uint32_t remaining = layout.map_mask; remaining;) {
        unsigned first_map = (unsigned)__builtin_ctz(remaining);
        struct map_set *set = &lookups->sets[lookups->set_count++];
        *set = (struct map_set){.texture = material->maps[first_map],
                                .mapping = material->uv_mappings ? &material->uv_mappings[first_map] : nullptr,
                                .uses_second_uv = layout.second_uv_mask >> first_map & 1,
                                .first_image = lookups->map_count};
        if (set->mapping)
            set->matrix = rf_uv_transform_get_matrix(set->mapping->transform);
        BIT_FOR_EACH (map, remaining) {
            if (map != first_map && !have_same_texels(material, map, first_map))
                continue;
            remaining &= ~(1U << map);
            set->image_count++;
            lookups->images[lookups->map_count++] = (struct filtered_image){
                .levels =
                    rf_mip_cache_get_levels(mips, material->maps[map], map == MAP_COLOR && layout.premultiplies_color),
                .is_srgb = rf_material_map_is_color((enum material_map)map),
                .words =
                    lookups->words + (size_t)2 * (unsigned)__builtin_popcount(layout.map_mask & ((1U << map) - 1))};
        }
    }
}

void rf_fragment_lookups_init(struct fragment_lookups *lookups, struct lookup_sources *sources, const struct view *view,
                              const struct draw *draw, struct fragment_words layout) {
    const struct surface *surface = draw->surface;
    lookups->layout = layout;
    lookups->map_count = lookups->set_count = lookups->shadow_count = 0;
    if (layout.map_mask)
        add_map_sets(lookups, &sources->mips, surface->item.material);
    LIGHT_MASK_EACH (index, layout.shadow_count ? rf_draw_get_shadowed_lights(draw) : 0)
        lookups->shadows[lookups->shadow_count++] =
            (struct shadow_filter){.pages = sources->shadow_pages,
                                   .page_table = sources->page_table,
                                   .view = view,
                                   .surface = surface,
                                   .light = &view->contents->lights.items[index],
                                   .shadow = rf_light_pack_shadow(view, index),
                                   .normal_offset = rf_surface_get_shadow_offset(surface),
                                   .is_cut = rf_surface_is_cut(surface)};
    if (layout.has_occlusion) {
        lookups->occlusion = surface->item.submesh->instance->occlusion;
        lookups->occlusion_rows = glms_mat4_transpose(rf_item_compute_occlusion_matrix(&surface->item));
    }
}

SIMD_INLINE void transform_uv(const struct uv_matrix *matrix, const struct uv_group *group, struct uv_group *result) {
    for (int i = 0; i < 2; i++) {
        float along_u = matrix->columns[0].raw[i], along_v = matrix->columns[1].raw[i];
        result->uv[i] = along_u * group->uv[0] + along_v * group->uv[1] + matrix->columns[2].raw[i];
        for (int axis = 0; axis < 2; axis++)
            result->gradients[axis][i] = along_u * group->gradients[axis][0] + along_v * group->gradients[axis][1];
    }
}

SIMD_INLINE void sample_maps(struct fragment_lookups *lookups, const struct lookup_inputs *inputs) {
    for (const struct map_set *set = lookups->sets; set < lookups->sets + lookups->set_count; set++) {
        const struct uv_group *groups = inputs->uv_sets[set->uses_second_uv];
        struct uv_group transformed[MAX_LOOKUP_GROUPS];
        for (size_t i = 0; set->mapping && i < inputs->group_count; i++)
            transform_uv(&set->matrix, &groups[i], &transformed[i]);
        rf_texture_filter_sample_images(set->texture, lookups->images + set->first_image, set->image_count,
                                        set->mapping ? transformed : groups, inputs->group_count);
    }
}

// As rf_sample_ambient_occlusion in surface.frag.
SIMD_INLINE void sample_occlusion(const struct fragment_lookups *lookups, const struct lookup_inputs *inputs,
                                  float8 *occlusions) {
    const vec4s *rows = lookups->occlusion_rows.col;
    struct vectors8 normals[MAX_LOOKUP_GROUPS], positions[MAX_LOOKUP_GROUPS];
    word_array words[2];
    struct filtered_image image = {.levels = (const uint8_t *const[]){lookups->occlusion->pixels}, .words = words};
    for (size_t i = 0; i < inputs->group_count; i++) {
        const struct surface_group *group = &inputs->surfaces[i];
        struct vectors8 normal =
            lookups->layout.is_two_sided ? rf_vectors8_scale(group->normal, inputs->facings[i]) : group->normal;
        normals[i] =
            rf_vectors8_normalize((struct vectors8){.x = rf_vectors8_dot(normal, rf_vectors8_fill(rows[0].raw)),
                                                    .y = rf_vectors8_dot(normal, rf_vectors8_fill(rows[1].raw)),
                                                    .z = rf_vectors8_dot(normal, rf_vectors8_fill(rows[2].raw))});
        positions[i] =
            rf_vectors8_add_scaled((struct vectors8){.x = rf_vectors8_evaluate_plane(group->position, rows[0].raw),
                                                     .y = rf_vectors8_evaluate_plane(group->position, rows[1].raw),
                                                     .z = rf_vectors8_evaluate_plane(group->position, rows[2].raw)},
                                   normals[i], rf_float8_fill(OCCLUSION_OFFSET_TEXELS));
    }
    rf_texture_filter_sample_volume(lookups->occlusion, &image, positions, inputs->group_count);
    for (size_t i = 0; i < inputs->group_count; i++) {
        float8 texel[4];
        for (int c = 0; c < 4; c++)
            texel[c] = rf_word_array_get_channel(words, i, c);
        struct vectors8 direction = {.x = 2 * texel[0] - 1, .y = 2 * texel[1] - 1, .z = 2 * texel[2] - 1};
        occlusions[i] = rf_float8_clamp(
            1 + OCCLUSION_NOISE_MARGIN - OCCLUSION_GAIN * texel[3] - rf_vectors8_dot(normals[i], direction), 0, 1);
    }
}

SIMD_TARGET_CLONES static void compute_words(struct fragment_lookups *lookups, const struct lookup_inputs *inputs) {
    sample_maps(lookups, inputs);
    word_array *words = lookups->words + 2 * lookups->map_count;
    for (size_t i = 0; i < lookups->shadow_count; i++)
        rf_shadow_filter_sample_groups(&lookups->shadows[i], inputs->surfaces, inputs->group_count, (float8 *)*words++);
    if (lookups->layout.has_occlusion)
        sample_occlusion(lookups, inputs, (float8 *)*words);
}

void rf_fragment_lookups_compute_words(struct fragment_lookups *lookups, const struct lookup_inputs *inputs) {
    compute_words(lookups, inputs);
}
