// The error of linear interpolation over a length e is at most |f''| e² / 8. This file bounds that for each term that
// light.glsl has for a material without features.
#include "visibility/coarse_shading.h"

#include "scene/model.h"
#include "shadow/plan.h"

// The permitted error, in 8-bit levels.
static constexpr float TOLERANCE_LEVELS = 0.75F;
// The maximum of |f''| / f' for tone mapping.
static constexpr float TONEMAP_MAX_CURVATURE = 12.5F;
// sRGB is linear below SRGB_LINEAR_CUTOFF, where one level is SRGB_MIN_STEP. Above it, a level is at least
// SRGB_STEP_FACTOR × √radiance, and |f''| / f' is SRGB_CURVATURE / radiance.
static constexpr float SRGB_LINEAR_CUTOFF = 0.0031F;
static constexpr float SRGB_MIN_STEP = 0.0003F;
static constexpr float SRGB_STEP_FACTOR = 0.006F;
static constexpr float SRGB_CURVATURE = 0.58F;

// Bounds of the radiance of a region of a surface, by channel.
struct radiance_bounds {
    vec3s min, max;
    vec3s slope;     // |f'| e
    vec3s curvature; // |f''| e²
};

// The region, as seen from the eye.
struct shading_region {
    vec3s albedo, normal, view_direction;
    float alpha2;
    float view_angle_range; // of the view direction across the region, in radians
    float min_n_dot_v;
};

// Adds a term of at most `value`. Its slope and curvature across the region are fractions of `value`.
static void add_radiance_term(struct radiance_bounds *bounds, vec3s value, float slope, float curvature) {
    bounds->max = glms_vec3_add(bounds->max, value);
    bounds->slope = rf_vec3_add_scaled(bounds->slope, value, slope);
    bounds->curvature = rf_vec3_add_scaled(bounds->curvature, value, curvature);
}

// `light_angle` is the region's size over its distance from the light or its range limit; 0 for a directional light.
static void add_light(struct radiance_bounds *bounds, const struct shading_region *part, vec3s to_light,
                      vec3s irradiance, float light_angle) {
    float cosine = glms_vec3_dot(part->normal, to_light), angle = part->view_angle_range + light_angle;
    if (cosine <= 0)
        return;
    irradiance = glms_vec3_scale(irradiance, 1 / GLM_PIf);
    vec3s half = glms_vec3_add(to_light, part->view_direction);
    float length = glms_vec3_norm(half), half_angle = angle / length;
    float grazing = glm_min(1 - length / 2 + angle / 4, 1), grazing3 = grazing * grazing * grazing;
    float schlick_weight = grazing3 * grazing * grazing;

    // Irradiance on a plane is proportional to distance⁻³, whose derivatives have factors of 3 and 12.
    vec3s diffuse = glms_vec3_scale(glms_vec3_mul(part->albedo, irradiance), cosine);
    add_radiance_term(bounds, diffuse, 3 * light_angle, 12 * light_angle * light_angle);
    bounds->min =
        rf_vec3_add_scaled(bounds->min, diffuse, glm_max(1 - DIELECTRIC_F0 - schlick_weight - 3 * light_angle, 0));

    // GGX is proportional to spread⁻², so its relative slope is at most 4 / √spread, and its curvature 1.5 slope².
    float sine = sqrtf(glm_max(1 - glm_pow2(glms_vec3_dot(part->normal, half) / length), 0));
    float spread = glm_lerp(glm_pow2(glm_max(sine - half_angle / 2, 0)), 1, part->alpha2);
    float lobe =
        0.5F * part->alpha2 / (spread * spread * sqrtf(glm_lerp(glm_pow2(part->min_n_dot_v), 1, part->alpha2)));
    float change = 4 * half_angle * sqrtf((1 - part->alpha2) / spread) + angle + 3 * light_angle;
    add_radiance_term(bounds, glms_vec3_scale(irradiance, (DIELECTRIC_F0 + schlick_weight) * lobe), change,
                      1.5F * change * change);

    // The Schlick weight moves radiance from the diffuse term to the lobe. `grazing` changes at half the angle.
    vec3s weight = rf_vec3_add_scaled(diffuse, irradiance, lobe);
    float slope = 5 * grazing3 * grazing * angle / 2;
    bounds->slope = rf_vec3_add_scaled(bounds->slope, weight, slope);
    bounds->curvature =
        rf_vec3_add_scaled(bounds->curvature, weight, 5 * grazing3 * angle * angle + 2 * slope * change);
}

// Returns false if the region is too near the light or its range limit for any bound.
static bool add_point_light(struct radiance_bounds *bounds, const struct shading_region *part, const struct view *view,
                            const struct light *light, struct bounding_sphere sphere) {
    vec3s offset = glms_vec3_sub(glms_vec3_sub(light->position, view->eye), sphere.center);
    float distance = glms_vec3_norm(offset), range = light->range > 0 ? light->range : INFINITY;
    if (distance - sphere.radius >= range)
        return true;
    float clearance = glm_min(distance - MIN_LIGHT_DISTANCE, range - distance) - sphere.radius;
    if (clearance <= 2 * sphere.radius)
        return false;
    float window = glm_pow2(1 - glm_pow2(glm_pow2(distance / range)));
    add_light(bounds, part, glms_vec3_divs(offset, distance),
              glms_vec3_scale(light->color, window / (distance * distance)), 2 * sphere.radius / clearance);
    return true;
}

// The specular reflectance that ambient light loses is proportional to (1 − NoV)⁸, up to a clamp.
static void add_ambient_light(struct radiance_bounds *bounds, const struct shading_region *part,
                              const struct light_list *lights, float roughness) {
    constexpr float base_reflectance = 0.05F;
    vec3s irradiance = rf_vec3_add_scaled(lights->ambient, lights->ambient_gradient, part->normal.y);
    vec3s value = glms_vec3_scale(glms_vec3_mul(irradiance, part->albedo), 1 / GLM_PIf);
    float smoothness = 1 - roughness, max_reflectance = smoothness * smoothness * smoothness,
          edge = 1 - part->min_n_dot_v;
    float change = glm_min(smoothness * 8 * edge * glm_pow2(edge * edge * edge) * part->min_n_dot_v *
                               part->view_angle_range * (1 + part->view_angle_range),
                           max_reflectance);
    add_radiance_term(bounds, value, change, 2 * change);
    bounds->min = rf_vec3_add_scaled(bounds->min, value, glm_max(1 - base_reflectance - max_reflectance, 0));
}

static bool add_lights(struct radiance_bounds *bounds, const struct coarse_shading *shading, vec3s normal,
                       struct bounding_sphere sphere, float angle) {
    const struct material *material = shading->surface->item.material;
    const struct light_list *lights = &shading->view->contents->lights;
    vec3s ray = rf_view_get_ray_direction(shading->view, sphere.center);
    float roughness = glm_max(material->roughness, MIN_ROUGHNESS), distance = glms_vec3_norm(ray);
    float max_distance = shading->view->is_orthographic ? distance : distance + sphere.radius;
    struct shading_region part = {.albedo = rf_item_get_color(&shading->surface->item),
                                  .normal = normal,
                                  .view_direction = glms_vec3_divs(ray, -distance),
                                  .alpha2 = glm_pow2(roughness * roughness),
                                  .view_angle_range = angle,
                                  .min_n_dot_v = -glms_vec3_dot(normal, ray) / max_distance};

    if (part.min_n_dot_v <= 0)
        return false;
    add_ambient_light(bounds, &part, lights, roughness);
    LIGHT_MASK_EACH (index, shading->lights & ~POINT_LIGHT_MASK)
        add_light(bounds, &part, lights->items[index].position, lights->items[index].color, 0);
    LIGHT_MASK_EACH (index, shading->lights & POINT_LIGHT_MASK)
        if (!add_point_light(bounds, &part, shading->view, &lights->items[index], sphere))
            return false;
    return true;
}

static void add_fog(struct radiance_bounds *bounds, const struct view *view, struct bounding_sphere sphere,
                    float angle) {
    struct fog fog = view->fog;
    float depth = 2 * fog.density * sphere.radius;
    float transmittance = expf(-fog.density * (rf_view_get_ray_length(view, sphere.center) - sphere.radius));
    vec3s contrast = glms_vec3_maxv(glms_vec3_sub(bounds->max, fog.color), glms_vec3_sub(fog.color, bounds->min));
    bounds->curvature = rf_vec3_add_scaled(rf_vec3_add_scaled(bounds->curvature, bounds->slope, 2 * depth), contrast,
                                           depth * (depth + angle));
    bounds->curvature = glms_vec3_scale(bounds->curvature, transmittance);
    bounds->slope = glms_vec3_scale(rf_vec3_add_scaled(bounds->slope, contrast, depth), transmittance);
    bounds->min = rf_vec3_add_scaled(glms_vec3_scale(bounds->min, transmittance * glm_max(1 - depth, 0)), fog.color,
                                     1 - transmittance);
    bounds->max = glms_vec3_maxv(bounds->max, fog.color);
}

// The slope of tone mapping is discontinuous where another channel becomes the darkest or the brightest.
static bool has_tonemap_slope_discontinuity(const struct radiance_bounds *bounds, float change) {
    vec3s minimum = bounds->min;
    float low = glms_vec3_min(minimum), high = glms_vec3_max(minimum),
          middle = minimum.x + minimum.y + minimum.z - low - high;
    return (low < TONEMAP_TOE && middle - low < change) ||
           (glms_vec3_max(bounds->max) > TONEMAP_SHOULDER && high - middle < change);
}

static bool is_within_tolerance(struct radiance_bounds bounds, float exposure) {
    vec3s *const terms[] = {&bounds.min, &bounds.max, &bounds.slope, &bounds.curvature};
    for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
        *terms[i] = glms_vec3_scale(*terms[i], exposure);
    float low = glms_vec3_min(bounds.min), toe = glm_min(low, TONEMAP_TOE), change = glms_vec3_max(bounds.slope);
    float offset_curvature =
        has_tonemap_slope_discontinuity(&bounds, change) ? 2 * change : 0; // the darkest channel offsets all three
    for (int c = 0; c < 3; c++)
        if (low < TONEMAP_TOE && bounds.min.raw[c] == low)
            offset_curvature = glm_max(offset_curvature,
                                       bounds.curvature.raw[c] + TONEMAP_MAX_CURVATURE * glm_pow2(bounds.slope.raw[c]));
    for (int c = 0; c < 3; c++) {
        float radiance = bounds.min.raw[c] - toe + toe * toe / (2 * TONEMAP_TOE);
        float curvature = SRGB_CURVATURE / glm_max(radiance, SRGB_LINEAR_CUTOFF) +
                          (glms_vec3_max(bounds.max) > TONEMAP_SHOULDER ? TONEMAP_MAX_CURVATURE : 0);
        float total_curvature =
            glm_max(bounds.curvature.raw[c], offset_curvature) + curvature * glm_pow2(bounds.slope.raw[c]);
        if (!(total_curvature / 8 <= TOLERANCE_LEVELS * glm_max(SRGB_STEP_FACTOR * sqrtf(radiance), SRGB_MIN_STEP)))
            return false;
    }
    return true;
}

static bool is_part_accurate(const struct coarse_shading *shading, const struct surface_part *part) {
    struct bounding_sphere sphere = part->bounding_sphere;
    constexpr float max_angle = 0.5F; // beyond this, higher derivatives matter too
    const struct material *material = shading->surface->item.material;
    float angle =
        shading->view->is_orthographic ? 0 : 2 * sphere.radius / (glms_vec3_norm(sphere.center) - sphere.radius);
    if (!(angle >= 0 && angle < max_angle))
        return false;
    vec3s emitted = glms_vec3_scale(material->emissive, material->emissive_intensity);
    if (material->shading_model == SHADING_MODEL_UNLIT)
        emitted = glms_vec3_add(emitted, rf_item_get_color(&shading->surface->item));
    struct radiance_bounds bounds = {.min = emitted, .max = emitted};
    if (material->shading_model == SHADING_MODEL_STANDARD && !add_lights(&bounds, shading, part->normal, sphere, angle))
        return false;
    if (material->receives_fog && shading->view->fog.density > 0)
        add_fog(&bounds, shading->view, sphere, angle);
    return is_within_tolerance(bounds, shading->exposure) &&
           !rf_shadow_may_affect_part(shading->view, shading->surface, part);
}

// For the square of `side` tiles whose first is (x, y).
static bool is_square_accurate(const struct coarse_shading *shading, const struct view_rays *rays,
                               const struct flat_primitive *flat, int x, int y, int side) {
    struct surface_part part;
    vec3s corners[4];
    return rf_flat_primitive_get_part(flat, shading->view, rays, x, y, side, corners, &part) &&
           is_part_accurate(shading, &part);
}

bool rf_coarse_shading_is_accurate(const struct coarse_shading *shading, struct flat_region_cache *cache,
                                   const struct view_rays *rays, const struct coverage *coverage, int tile_x,
                                   int tile_y) {
    bool is_new = false;
    struct flat_region *region = rf_flat_region_cache_find_region(cache, coverage, tile_x, tile_y, &is_new);
    if (region->passes)
        return true;
    struct flat_primitive flat;
    if (!rf_flat_primitive_init(&flat, &shading->surface->item, shading->normal_matrix, coverage))
        return false;
    if (is_new)
        region->passes = is_square_accurate(shading, rays, &flat, region->x, region->y, REGION_SIDE_TILES);
    return region->passes || is_square_accurate(shading, rays, &flat, tile_x, tile_y, 1);
}

static bool has_smooth_color(const struct view *view, const struct draw *draw, bool magnifies_error) {
    const struct item *item = &draw->surface->item;
    const struct material *material = item->material;
    bool lit = material->shading_model == SHADING_MODEL_STANDARD;
    bool fogged = material->receives_fog && (view->fog.density > 0 || view->fog_segment_count);
    if (rf_material_get_map_mask(material) || draw->inputs[INPUT_REFLECTION] || draw->inputs[INPUT_OCCLUSION] ||
        (lit &&
         (rf_material_get_feature_mask(material) ||
          (!item->mesh->is_curved && rf_material_may_be_glossy(material, false)) || // its highlights are widened
          rf_light_list_has_spot_lights(&view->contents->lights, draw->lights & ~view->contents->lights.portal_mask))))
        return false;
    if (draw->shading != SHADING_MATERIAL || view->options->aov != AOV_COLOR || material->blend != BLEND_OPAQUE ||
        material->shader || material->vertex_shader || item->mesh->has_vertex_colors ||
        (fogged && view->fog_segment_count) ||
        (lit && (view->contents->world->environment || (item->submesh && item->node->model->occlusion))))
        return false;
    if (!lit && !fogged)
        return true;
    // The bound is in display levels. Linear output has finer ones, and inverting the tone mapping for a display layer
    // magnifies the error, as may any operator but the neutral one.
    return !view->options->linear_output && !magnifies_error;
}

struct coarse_shading rf_coarse_shading_from_draw(const struct pass_list *list, const struct view *view,
                                                  const struct draw *draw, bool has_display_layer) {
    return (struct coarse_shading){
        .view = view,
        .surface = draw->surface,
        .is_smooth = has_smooth_color(view, draw,
                                      list->tree->snapshot->tone_mapping != TONE_MAPPING_NEUTRAL ||
                                          (has_display_layer && (view->linear_output || view->is_effect_input))),
        .lights = draw->lights & ~view->contents->lights.portal_mask,
        .exposure = list->tree->snapshot->exposure_scale,
        .normal_matrix = rf_mat4_compute_normal_matrix(draw->surface->item.matrix)};
}
