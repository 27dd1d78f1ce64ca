#include "lower/material_uniforms.h"

#include "glsl/shader.h"

// Lowers a cutoff, so that the rounding of interpolation does not decide for an alpha that equals it.
static constexpr float CUTOFF_TOLERANCE = 1e-4F;
// In the ID pass, a blended surface covers the pixels where its alpha reaches this value.
static constexpr float ID_ALPHA_CUTOFF = 0.25F - CUTOFF_TOLERANCE;
// For depth of field, a blended surface sets the depth where it adds at least this much to the pixel.
static constexpr float FOCUS_ALPHA_CUTOFF = 0.5F - CUTOFF_TOLERANCE;

void rf_material_uniforms_add_custom(const struct draw_context *context, const struct material *material) {
    int unit = UNIT_FIRST_USER;
    uniform_slot slot = BUILTIN_UNIFORM_END - 1;
    LIST_FOR_EACH (uniform, material->uniforms) {
        char *name = rf_shader_mangle_uniform_name(uniform->name);
        slot = rf_command_list_intern_uniform(context->commands, name, slot);
        free(name);
        if (uniform->texture) {
            rf_uniform_bind_texture(context, (struct command_binding){.unit = unit, .sampler = slot}, uniform->texture,
                                    TEXEL_DECODE_NONE);
            unit++;
        } else if (uniform->component_count) {
            rf_command_list_add_uniform(context->commands, slot, rf_resource_describe_uniform(uniform),
                                        uniform->element_count, uniform->floats);
        }
    }
}

// The sample offset varies the dither among the renders that are averaged.
static void add_coverage_map(const struct draw_context *context, const struct material *material, int unit) {
    constexpr float rounding_error = 1e-3F;
    const struct texture *texture = material->maps[context->variant->key.coverage_map];
    float threshold = glm_max(ceilf(UINT8_MAX * material->alpha_cutoff / material->opacity - rounding_error), 1);
    struct texture_desc desc = rf_resource_describe_mask(context->commands, texture, (uint8_t)threshold);
    rf_command_list_set_texture(context->commands, desc);
    rf_command_list_add_binding(context->commands, (struct command_binding){.unit = unit, .texture = desc.key});
    rf_uniform_add_vec2(
        context, U_MASK,
        VEC2(context->pass->view->options->jitter_pixels.y, texture->sampler.mipmap_mode == MIPMAP_NEAREST));
}

static enum texel_decode select_texel_decode(const struct variant_key *key, enum material_map map) {
    if (map == MAP_COLOR && key->has_premultiplied_color_map)
        return TEXEL_DECODE_PREMULTIPLIED;
    return rf_material_map_is_color(map) ? TEXEL_DECODE_SRGB : TEXEL_DECODE_NONE;
}

static void add_texture_maps(const struct draw_context *context, const struct material *material) {
    const struct variant_key *key = &context->variant->key;
    struct uv_matrix uv_matrix = rf_uv_transform_get_matrix(material->uv_transform), map_matrices[MAP_COUNT];
    float max_anisotropy[MAP_COUNT];
    int map_count = 0;
    for (uint32_t bits = key->map_mask & ~key->unsampled_map_mask; bits; bits &= bits - 1, map_count++) {
        enum material_map map = (enum material_map)__builtin_ctz(bits);
        if (key->has_coverage_map && map == key->coverage_map)
            add_coverage_map(context, material, map_count);
        else if (!key->lists_maps)
            rf_uniform_bind_texture(context, (struct command_binding){.unit = map_count}, material->maps[map],
                                    select_texel_decode(key, map));
        max_anisotropy[map_count] = (float)MAX(material->maps[map]->max_anisotropy, 1);
        if (key->has_map_transforms)
            map_matrices[map_count] = rf_uv_transform_get_matrix(material->uv_mappings[map].transform);
    }
    rf_uniform_add_array(context, U_UV_MATRIX, 2, 3, 1, &uv_matrix);
    if (key->map_mask & 1U << MAP_NORMAL)
        rf_uniform_add_vec2(context, U_NORMAL_MAP_SIZE,
                            VEC2((float)material->maps[MAP_NORMAL]->width, (float)material->maps[MAP_NORMAL]->height));
    if (map_count && key->anisotropic_mask)
        rf_uniform_add_array(context, U_MAX_ANISOTROPY, 1, 1, map_count, max_anisotropy);
    if (map_count && key->has_map_transforms)
        rf_uniform_add_array(context, U_MAP_UV_MATRICES, 2, 3, map_count, map_matrices);
}

static void add_transmission_uniforms(const struct draw_context *context, float ior) {
    constexpr float min_transmittance = 1e-9F; // keeps the logarithm finite
    const struct surface *surface = context->draw->surface;
    const struct material *material = surface->item.material;
    float thickness = surface->has_sphere_view ? 2 * rf_mat4_get_max_scale(surface->item.matrix)
                                               : material->thickness * surface->item.thickness_scale;
    float relative_thickness =
        glm_min(thickness / (material->attenuation_distance * surface->item.attenuation_scale), 1 / min_transmittance);
    vec4s absorption = VEC4(0, 0, 0, surface->refraction_offset * (float)context->pass->view->options->height);
    for (int c = 0; c < 3; c++)
        absorption.raw[c] = thickness > 0 ? log2f(glm_clamp(material->attenuation_color.raw[c], min_transmittance, 1)) *
                                                relative_thickness
                                          : 0;
    const struct view *refracted_view =
        surface->has_sphere_view ? &context->list->tree->views[surface->view_index] : context->pass->view;
    rf_uniform_add_vec4(context, U_TRANSMISSION, VEC4(material->transmission, thickness, ior, material->dispersion));
    rf_uniform_add_vec4(context, U_ABSORPTION, absorption);
    rf_uniform_add_mat4(context, U_REFRACTION_VIEW_PROJECTION, refracted_view->view_projection);
}

static void add_feature_uniforms(const struct draw_context *context, const struct material *material) {
    constexpr float infinite_ior = 1e6F;
    float ior = material->ior >= 1 ? material->ior : infinite_ior;
    vec3s f0 = glms_vec3_scale(material->specular_color, glm_pow2((ior - 1) / (ior + 1)));
    rf_uniform_add_vec4(context, U_SPECULAR, glms_vec4(f0, material->specular));
    rf_uniform_add_vec4(context, U_SHEEN, glms_vec4(material->sheen_color, material->sheen_roughness));
    rf_uniform_add_vec3(context, U_CLEARCOAT,
                        VEC3(material->clearcoat, material->clearcoat_roughness, material->clearcoat_normal_scale));
    rf_uniform_add_vec4(context, U_IRIDESCENCE,
                        VEC4(material->iridescence, material->iridescence_ior, material->iridescence_thickness.x,
                             material->iridescence_thickness.y));
    rf_uniform_add_vec3(
        context, U_ANISOTROPY,
        VEC3(cosf(material->anisotropy_rotation), sinf(material->anisotropy_rotation), material->anisotropy));
    if (rf_item_is_glass(&context->draw->surface->item))
        add_transmission_uniforms(context, ior);
}

static float get_alpha_cutoff(const struct draw_context *context) {
    const struct item *item = &context->draw->surface->item;
    if (!rf_material_is_blended(item->material))
        return item->material->alpha_cutoff;
    if (context->variant->key.format != FORMAT_LINEAR_DEPTH)
        return ID_ALPHA_CUTOFF;
    float brightness = item->material->blend == BLEND_ALPHA ? 1 : glms_vec3_max(rf_item_get_color(item));
    return FOCUS_ALPHA_CUTOFF / glm_clamp(brightness, FLT_EPSILON, 1);
}

void rf_material_uniforms_add(const struct draw_context *context) {
    const struct item *item = &context->draw->surface->item;
    const struct material *material = item->material;
    vec3s emissive = glms_vec3_scale(material->emissive, material->emissive_intensity);
    float alpha_cutoff = get_alpha_cutoff(context);
    if (context->variant->key.has_vertex_colors && !context->variant->key.falloff)
        rf_uniform_add_array(context, U_VERTEX_COLOR_BOUNDS, 4, 1, 2, item->mesh->color_bounds);
    if (context->draw->shading != SHADING_ZERO)
        rf_uniform_add_vec4(context, U_COLOR, glms_vec4(rf_item_get_color(item), material->opacity));
    rf_uniform_add_vec4(context, U_EMISSIVE, glms_vec4(emissive, material->occlusion_strength));
    rf_uniform_add_vec4(context, U_MATERIAL,
                        VEC4(material->roughness, material->metalness, alpha_cutoff, material->normal_scale));
    if (context->variant->key.falloff == FALLOFF_GLOW) { // the variant of glows, bands and streaks
        float is_glow = material->falloff == FALLOFF_GLOW ? 1 : 0,
              is_streak = material->falloff == FALLOFF_STREAK ? 1 : 0;
        rf_uniform_add_vec3(context, U_FALLOFF, VEC3(is_glow, is_streak, is_glow));
    }
    if (context->variant->key.feature_mask & ~(1U << FEATURE_METAL))
        add_feature_uniforms(context, material);
    add_texture_maps(context, material);
    rf_material_uniforms_add_custom(context, material);
}
