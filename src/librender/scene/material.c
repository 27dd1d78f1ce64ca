#include "scene/material.h"

struct material rf_material_get_default(void) {
    return (struct material){.blend = BLEND_UNSET,
                             .color = VEC3(1, 1, 1),
                             .intensity = 1,
                             .emissive_intensity = 1,
                             .opacity = 1,
                             .alpha_cutoff = 0.5F,
                             .roughness = 1,
                             .normal_scale = 1,
                             .occlusion_strength = 1,
                             .ior = DEFAULT_IOR,
                             .specular = 1,
                             .specular_color = VEC3(1, 1, 1),
                             .clearcoat_normal_scale = 1,
                             .iridescence_ior = 1.3F,
                             .iridescence_thickness = VEC2(100, 400),
                             .attenuation_color = VEC3(1, 1, 1),
                             .attenuation_distance = INFINITY,
                             .uv_transform = UV_IDENTITY,
                             .receives_fog = true,
                             .sample_radius = 1};
}

uint32_t rf_material_get_map_mask(const struct material *material) {
    uint32_t mask = 0;
    for (enum material_map map = 0; map < MAP_COUNT; map++)
        mask |= (uint32_t)(material->maps[map] != nullptr) << map;
    return mask;
}

uint32_t rf_material_get_feature_mask(const struct material *material) {
    // a shader may set any metalness
    const bool is_used[] = {[FEATURE_METAL] = material->metalness > 0 || material->shader,
                            [FEATURE_SPECULAR] = material->ior != DEFAULT_IOR || material->specular != 1 ||
                                                 !glms_vec3_eq(material->specular_color, 1) ||
                                                 material->maps[MAP_SPECULAR] || material->maps[MAP_SPECULAR_COLOR],
                            [FEATURE_SHEEN] = glms_vec3_max(material->sheen_color) > 0,
                            [FEATURE_CLEARCOAT] = material->clearcoat > 0,
                            [FEATURE_IRIDESCENCE] = material->iridescence > 0,
                            [FEATURE_ANISOTROPY] = material->anisotropy > 0,
                            [FEATURE_TRANSMISSION] = rf_material_is_transmissive(material),
                            [FEATURE_DISPERSION] = rf_material_is_transmissive(material) && material->dispersion > 0 &&
                                                   material->thickness > 0};
    uint32_t mask = 0;
    for (size_t feature = 0; feature < ARRAY_SIZE(is_used); feature++)
        mask |= (uint32_t)is_used[feature] << feature;
    return mask;
}

void rf_material_set_uv_mappings(struct material *material, const struct uv_mapping mappings[MAP_COUNT]) {
    uint32_t map_mask = rf_material_get_map_mask(material);
    struct uv_transform first = map_mask ? mappings[__builtin_ctz(map_mask)].transform : UV_IDENTITY;
    for (enum material_map map = 0; map < MAP_COUNT; map++)
        if (material->maps[map] &&
            (mappings[map].uses_second_uv || !rf_uv_transform_is_equal(mappings[map].transform, first)))
            material->uv_mappings = mappings;
    material->uv_transform = material->uv_mappings ? UV_IDENTITY : first;
}

bool rf_material_may_be_glossy(const struct material *material, bool is_curved) {
    constexpr float max_flat_roughness = 0.2F;
    float max_roughness = is_curved ? sqrtf(sqrtf(MAX_NORMAL_VARIANCE)) : max_flat_roughness;
    return rf_material_is_lit(material) &&
           (material->shader || material->roughness < max_roughness || material->clearcoat > 0 ||
            material->maps[MAP_METAL_ROUGHNESS] || material->maps[MAP_ROUGHNESS]);
}

bool rf_material_uses_color_alpha(const struct material *material) {
    constexpr unsigned alpha_bit = 1U << 3;
    const struct texture *texture = material->maps[MAP_COLOR];
    return texture && !texture->alpha_source && !(texture->white_channel_mask & alpha_bit) &&
           (rf_material_is_blended(material) || (material->blend == BLEND_MASK && material->alpha_cutoff > 0));
}
