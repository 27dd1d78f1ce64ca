#include "pass/variant.h"

#include <assert.h>
#include <string.h>

#include "image/image.h"
#include "scene/environment.h"
#include "scene/map_packing.h"
#include "scene/model.h"
#include "view/lens.h"

// From this roughness on, a dielectric's reflection is so weak and blurred that the diffuse irradiance can replace it.
static constexpr float MATTE_ROUGHNESS = 0.7F;

static_assert(MAX_SHADOW_LIGHTS <= 8 && FEATURE_DISPERSION < 8 && MAP_COUNT <= 32,
              "the masks of variant_key need a bit for each element");

static bool has_color_target(const struct program_variant *variant) {
    return rf_format_has_color(variant->key.format);
}

static enum environment_mode select_environment_mode(const struct program_variant *variant,
                                                     const struct material *material,
                                                     const struct environment *environment) {
    constexpr uint32_t roughness_maps = 1U << MAP_METAL_ROUGHNESS | 1U << MAP_GLOSSINESS | 1U << MAP_ROUGHNESS;
    float min_roughness =
        variant->key.map_mask & roughness_maps || material->shader || material->clearcoat > 0 ? 0 : material->roughness;
    return !environment                                                     ? ENVIRONMENT_NONE
           : min_roughness >= MATTE_ROUGHNESS && !variant->key.feature_mask ? ENVIRONMENT_DIFFUSE
           : min_roughness < MAX_SHARP_ROUGHNESS && environment->panorama->width > SHARP_PANORAMA_WIDTH_THRESHOLD
               ? ENVIRONMENT_SHARP
               : ENVIRONMENT_SPECULAR;
}

static void set_lighting_key(struct program_variant *variant, const struct view *view, const struct draw *draw) {
    const struct item *item = &draw->surface->item;
    const struct material *material = item->material;
    variant->key.lit = !material->shader && material->shading_model == SHADING_MODEL_STANDARD;
    if (!rf_material_is_lit(material))
        return;
    const struct light_list *lights = &view->contents->lights;
    light_mask unshadowed = rf_draw_get_unshadowed_lights(view, draw);
    variant->key.directional_light_count = (uint8_t)rf_light_mask_count_bits(unshadowed & ~POINT_LIGHT_MASK);
    variant->key.point_light_count = (uint8_t)rf_light_mask_count_bits(unshadowed & POINT_LIGHT_MASK);
    variant->key.has_spot_lights = rf_light_list_has_spot_lights(lights, unshadowed);
    LIGHT_MASK_EACH (index, rf_draw_get_shadowed_lights(draw)) {
        const struct light *light = &lights->items[index];
        variant->key.punctual_shadow_mask |= (uint8_t)(!light->directional << variant->key.shadow_count);
        variant->key.soft_shadow_mask |= (uint8_t)((light->shadow_softness > 0) << variant->key.shadow_count);
        variant->key.portal_shadow_mask |= (uint8_t)((light->portal != nullptr) << variant->key.shadow_count);
        variant->key.shadow_count++;
    }
    variant->key.is_cut = variant->key.shadow_count && rf_surface_is_cut(draw->surface);
    variant->key.feature_mask = (uint8_t)rf_material_get_feature_mask(material);
    bool is_curved = item->mesh->is_curved || material->vertex_shader;
    bool filters_highlights =
        (variant->key.directional_light_count || variant->key.point_light_count || variant->key.shadow_count) &&
        rf_material_may_be_glossy(material, is_curved);
    variant->key.filters_specular = filters_highlights && is_curved;
    variant->key.filters_flat_specular = filters_highlights && !is_curved;
    variant->key.has_sphere_view = draw->surface->has_sphere_view;
    variant->key.analytic_sphere |= variant->key.has_sphere_view;
    variant->key.has_occlusion_volume = item->submesh && item->node->model->occlusion;
    variant->key.rough_transmission = draw->inputs[INPUT_VIEW] && draw->surface->blur_radius > 0;
    variant->key.catches_shadows = rf_material_is_shadow_catcher(material);
    variant->key.has_irradiance_map =
        view->contents->world->environment && view->contents->world->environment->irradiance_map;
    variant->key.environment_mode =
        (uint8_t)select_environment_mode(variant, material, view->contents->world->environment);
}

static void set_map_layout_key(struct variant_key *key, const struct material *material) {
    struct map_layout layout = rf_map_packing_get_layout(material);
    key->unsampled_map_mask = layout.unsampled_map_mask;
    key->normal_alpha_content = layout.alpha_contents[0];
    key->emissive_alpha_content = layout.alpha_contents[1];
    key->color_alpha_content = layout.alpha_contents[2];
    key->has_packed_color_map = material->maps[MAP_COLOR] && material->maps[MAP_COLOR]->alpha_source;
}

// The alpha test can be applied to the texels in advance if nothing else varies alpha over the surface.
static void set_coverage_key(struct variant_key *key, const struct item *item) {
    const struct material *material = item->material;
    enum material_map map = rf_material_uses_color_alpha(material) ? MAP_COLOR : MAP_OPACITY;
    const struct texture *texture = material->maps[map];
    bool has_vertex_alpha = item->mesh->has_vertex_colors && !material->ignores_vertex_colors &&
                            (item->mesh->color_bounds[0].w != 1 || item->mesh->color_bounds[1].w != 1);
    if (material->blend != BLEND_MASK || !texture || texture->sampler.mipmap_mode == MIPMAP_NONE ||
        MAX(texture->width, texture->height) == 1 || key->unsampled_map_mask >> map & 1 || material->shader ||
        has_vertex_alpha || !(material->alpha_cutoff > 0 && material->alpha_cutoff <= material->opacity))
        return;
    key->has_coverage_map = true;
    key->coverage_map = (uint8_t)map;
    key->anisotropic_mask |= 1U << map; // that filter computes the mip level
}

static void set_map_key(struct program_variant *variant, const struct item *item) {
    const struct material *material = item->material;
    variant->key.map_mask = rf_material_get_map_mask(material);
    set_map_layout_key(&variant->key, material);
    variant->key.has_map_transforms = material->uv_mappings != nullptr;
    for (enum material_map map = 0; material->uv_mappings && item->mesh->extras.count && map < MAP_COUNT; map++)
        variant->key.second_uv_mask |= (uint32_t)(material->maps[map] && material->uv_mappings[map].uses_second_uv)
                                       << map;
    for (uint32_t bits = variant->key.map_mask; bits; bits &= bits - 1)
        variant->key.anisotropic_mask |= material->maps[__builtin_ctz(bits)]->max_anisotropy > 1 ? bits & -bits : 0;
    variant->key.has_tangents = item->mesh->has_tangents;
    // A shadow overlay is black.
    variant->key.has_premultiplied_color_map = rf_material_uses_color_alpha(material) && !material->is_shadow_overlay;
    set_coverage_key(&variant->key, item);
}

// Sets the fields that only a custom shader needs.
static void set_shader_key(struct program_variant *variant, const struct pass_list *list, const struct draw *draw) {
    constexpr float similarity_tolerance = 1e-4F;
    const struct surface *surface = draw->surface;
    const struct item *item = &surface->item;
    variant->shader = item->material->shader;
    variant->key.analytic_sphere = item->mesh->is_finely_tessellated && !item->material->double_sided &&
                                   !item->material->vertex_shader && !surface->contains_eye &&
                                   rf_mat4_is_similarity(item->matrix, similarity_tolerance);
    variant->key.has_occlusion_mask =
        draw->inputs[INPUT_VIEW] && rf_lens_needs_depth_peeling(&list->tree->views[surface->view_index]);
    variant->key.uv_mapped = item->node->portal.mapping != MAPPING_SCREEN;
    variant->key.is_screen = item->node->kind == NODE_SCREEN;
}

static void set_material_key(struct program_variant *variant, const struct pass_list *list, const struct view *view,
                             const struct draw *draw) {
    const struct surface *surface = draw->surface;
    const struct material *material = surface->item.material;
    if (variant->key.format == FORMAT_SHADOW &&
        (draw->depth_blend == DEPTH_BLEND_DEPTH_ONLY || !rf_material_may_discard(material)))
        return;
    set_map_key(variant, &surface->item);
    variant->key.has_vertex_colors = surface->item.mesh->has_vertex_colors && !material->ignores_vertex_colors;
    // Particles face the camera.
    bool has_back_faces = rf_surface_is_double_sided(surface) && surface->source_item;
    variant->key.two_sided = has_back_faces && (material->shading_model == SHADING_MODEL_STANDARD || material->shader ||
                                                variant->key.format == FORMAT_NORMAL);
    // Glows, bands and streaks share one program, with or without vertex colors.
    variant->key.falloff = (uint8_t)MIN(material->falloff, FALLOFF_GLOW);
    variant->key.has_vertex_colors |= variant->key.falloff == FALLOFF_GLOW;
    variant->key.blend = (uint8_t)material->blend;
    if (!has_color_target(variant)) {
        variant->key.blend = material->blend == BLEND_OPAQUE ? BLEND_OPAQUE : BLEND_MASK;
        if (material->shader && (material->shader->has_discard || material->blend == BLEND_MASK ||
                                 (material->blend == BLEND_ALPHA && variant->key.format == FORMAT_LINEAR_DEPTH)))
            set_shader_key(variant, list, draw);
        return;
    }
    variant->key.writes_sample_mask = variant->key.has_coverage_map && view->options->multisample;
    variant->key.transmits_alpha = rf_item_is_glass(&surface->item) && draw->inputs[INPUT_VIEW] &&
                                   !list->tree->views[surface->view_index].linear_output;
    if (rf_material_is_blended(material)) // a blended material's output does not depend on the target
        variant->key.format = FORMAT_HDR_COLOR;
    if (material->shader)
        set_shader_key(variant, list, draw);
    // The view that a lens, mirror or screen samples already includes all the fog from the eye.
    bool is_input_fogged = !rf_surface_is_portal(surface) && !rf_item_is_glass(&surface->item) &&
                           (surface->view_index || surface->mirror_view_index || variant->key.is_screen);
    variant->key.has_fog =
        material->receives_fog && !is_input_fogged && (view->fog.density > 0 || view->fog_segment_count);
    variant->key.fog_segment_count = variant->key.has_fog ? (uint8_t)view->program_fog_segment_count : 0;
    variant->key.removes_fog = variant->key.has_fog && surface->view_index && rf_surface_view_is_fogged(surface);
    set_lighting_key(variant, view, draw);
}

// True if the program takes derivatives of more than the attributes.
static bool needs_quads(const struct program_variant *variant) {
    const struct variant_key *key = &variant->key;
    return variant->shader || key->sky_kind == SKY_PANORAMA || key->falloff == FALLOFF_DISC ||
           key->environment_mode == ENVIRONMENT_SHARP || key->input_mask & 1U << INPUT_LENS_FRONT;
}

// A mask's mipmaps depend on its cutoff, and a screen's coordinates on the frame.
static bool can_list_maps(const struct variant_key *key, const struct material *material) {
    uint32_t sampled_maps = key->map_mask & ~key->unsampled_map_mask;
    for (uint32_t bits = sampled_maps; bits; bits &= bits - 1) {
        const struct texture *texture = material->maps[__builtin_ctz(bits)];
        if (texture->is_hdr || texture->uses_driver_mipmaps)
            return false;
    }
    return sampled_maps && !key->has_coverage_map && !key->is_screen;
}

// A custom shader may light another position than the fragment's. The pages of a float image are drawn by GL.
static void set_lookup_key(struct program_variant *variant, const struct view *view, const struct material *material) {
    struct variant_key *key = &variant->key;
    key->lists_maps = has_color_target(variant) && can_list_maps(key, material);
    key->lists_shadows = key->shadow_count && !variant->shader && !view->options->linear_output;
    key->lists_occlusion = key->has_occlusion_volume;
    key->lists_uv = key->shades_quads || key->falloff || (key->map_mask && !key->lists_maps);
    if (key->lists_maps)
        key->anisotropic_mask = 0;
    if (key->lists_shadows)
        key->soft_shadow_mask = key->portal_shadow_mask = key->is_cut = 0;
}

struct fragment_words rf_variant_get_words(const struct variant_key *key) {
    return (struct fragment_words){.has_uv = key->lists_uv,
                                   .map_mask = key->lists_maps ? key->map_mask & ~key->unsampled_map_mask : 0,
                                   .shadow_count = key->lists_shadows ? key->shadow_count : 0,
                                   .has_occlusion = key->lists_occlusion,
                                   .second_uv_mask = key->second_uv_mask,
                                   .premultiplies_color = key->has_premultiplied_color_map,
                                   .is_two_sided = key->two_sided,
                                   .has_sphere_normal = key->analytic_sphere};
}

static void set_fragment_list_key(struct program_variant *variant, const struct view *view, const struct draw *draw) {
    struct variant_key *key = &variant->key;
    key->fragment_list = true;
    key->clipped = false;
    key->shades_quads = needs_quads(variant);
    if (key->kind != PROGRAM_MATERIAL)
        return;
    set_lookup_key(variant, view, draw->surface->item.material);
    bool needs_tangent_frame =
        key->map_mask & (1U << MAP_NORMAL | 1U << MAP_CLEARCOAT_NORMAL) || key->feature_mask & 1U << FEATURE_ANISOTROPY;
    bool needs_normal = key->lit || variant->shader || key->map_mask || key->falloff || key->format == FORMAT_NORMAL;
    bool needs_gradients = !key->shades_quads && ((key->map_mask && !key->lists_maps) || needs_tangent_frame);
    key->has_tangents &= needs_tangent_frame;
    key->fragment_attribute_mask =
        (uint8_t)(needs_normal << FRAGMENT_NORMAL | key->has_vertex_colors << FRAGMENT_COLOR |
                  key->has_tangents << FRAGMENT_TANGENT | (key->second_uv_mask && key->lists_uv) << FRAGMENT_SECOND_UV |
                  needs_gradients << FRAGMENT_UV_GRADIENTS |
                  (needs_gradients && key->second_uv_mask) << FRAGMENT_SECOND_UV_GRADIENTS |
                  (needs_gradients && needs_tangent_frame && !key->has_tangents) << FRAGMENT_DEPTH_GRADIENTS);
}

static bool has_exact_sky(const struct view *view) {
    return view->contents->world->sky.kind == SKY_EXACT;
}

static enum program_kind select_program_kind(const struct program_variant *variant, const struct pass *pass,
                                             const struct draw *draw) {
    switch (draw->shading) {
    case SHADING_MATERIAL:
        return PROGRAM_MATERIAL;
    case SHADING_COPY:
        return PROGRAM_COPY;
    case SHADING_ZERO:
        return draw->surface ? PROGRAM_SOLID_SURFACE : PROGRAM_SOLID_COLOR;
    case SHADING_SKY:
        return has_color_target(variant) && !has_exact_sky(pass->view) ? PROGRAM_SKY : PROGRAM_SOLID_COLOR;
    case SHADING_FILTER:
        return pass->filter.kind >= FILTER_REFLECTION ? PROGRAM_LIGHTING_FILTER : PROGRAM_FILTER;
    case SHADING_RESOLVE:
        break;
    }
    return PROGRAM_RESOLVE;
}

struct program_variant rf_variant_select(const struct pass_list *list, const struct pass *pass,
                                         const struct draw *draw) {
    const struct view *view = pass->view;
    struct program_variant variant = {.key.format = (uint8_t)rf_pass_get_target(list, pass)->format};
    if (draw->shades_fragment_list && has_color_target(&variant))
        variant.key.format = FORMAT_HDR_COLOR; // the CPU tone-maps
    enum program_kind kind = select_program_kind(&variant, pass, draw);
    if (kind == PROGRAM_SOLID_COLOR || kind == PROGRAM_SOLID_SURFACE)
        variant.key.format = FORMAT_DISPLAY_COLOR;
    variant.key.kind = (uint8_t)kind;
    variant.key.orthographic =
        view->is_orthographic && (draw->surface || kind == PROGRAM_SKY || kind == PROGRAM_LIGHTING_FILTER);
    variant.key.detects_nan = view->options->aov == AOV_NAN;
    if (draw->surface) {
        variant.vertex_shader = draw->surface->item.material->vertex_shader;
        variant.key.draws_points = draw->surface->item.mesh->topology == TOPOLOGY_POINTS;
        variant.key.clipped = draw->surface->item.is_clipped || view->clip_plane_count || view->program_has_clip_planes;
    }
    for (int input = 0; input < INPUT_COUNT; input++)
        variant.key.input_mask |= (uint32_t)(draw->inputs[input] != 0) << input;
    variant.key.has_exposure = list->tree->snapshot->exposure_scale != 1;
    variant.key.tone_mapping = (uint8_t)list->tree->snapshot->tone_mapping;
    const struct target *source =
        rf_pass_list_get_target(list, draw->inputs[draw->surface ? INPUT_VIEW : INPUT_SAMPLES]);
    if (kind == PROGRAM_MATERIAL) {
        set_material_key(&variant, list, view, draw);
    } else if (kind == PROGRAM_SKY) {
        const struct sky *sky = &view->contents->world->sky;
        variant.key.sky_kind = (uint8_t)sky->kind;
        variant.shader = sky->material ? sky->material->shader : nullptr;
        variant.key.fog_segment_count = view->fog_segment_count ? (uint8_t)view->program_fog_segment_count : 0;
    } else if (kind == PROGRAM_COPY) {
        variant.key.source_format = (uint8_t)source->format;
    } else if (kind == PROGRAM_FILTER) {
        variant.key.filter = (uint8_t)pass->filter.kind;
        variant.key.source_format = FORMAT_HDR_COLOR;
        variant.key.has_background = has_exact_sky(view) && variant.key.format == FORMAT_DISPLAY_COLOR;
    } else if (kind == PROGRAM_LIGHTING_FILTER) {
        variant.key.filter = (uint8_t)pass->filter.kind;
    } else if (kind == PROGRAM_RESOLVE) {
        variant.key.source_format = (uint8_t)source->format;
        variant.key.sample_count = (uint8_t)source->sample_count;
        variant.key.has_background = has_exact_sky(view) && source->format == FORMAT_HDR_COLOR && !view->linear_output;
    }
    if (draw->shades_fragment_list)
        set_fragment_list_key(&variant, view, draw);
    return variant;
}

// An exact background color cannot be blended in linear radiance. So an HDR target stays transparent there, and the
// resolve composites the background.
vec4s rf_variant_get_solid_color(const struct pass_list *list, const struct pass *pass, const struct draw *draw) {
    if (draw->shading == SHADING_ZERO)
        return VEC4(0, 0, 0, 0);
    const struct sky *sky = &pass->view->contents->world->sky;
    vec3s color = glms_vec3(sky->stops[0]);
    enum target_format format = rf_pass_get_target(list, pass)->format;
    if (format == FORMAT_DISPLAY_COLOR)
        return glms_vec4_scale(glms_vec4(color, 1), sky->alpha);
    if (format != FORMAT_HDR_COLOR)
        return VEC4(format == FORMAT_LINEAR_DEPTH ? (list->tree->options.aov == AOV_DEPTH ? INFINITY : SKY_DEPTH) : 0,
                    0, 0, 1);
    for (int i = 0; i < 3; i++)
        color.raw[i] = glm_min(rf_srgb_to_linear(color.raw[i]) * list->tree->snapshot->exposure_scale, MAX_RADIANCE);
    return pass->view->linear_output ? glms_vec4(color, 1) : VEC4(0, 0, 0, 0);
}
