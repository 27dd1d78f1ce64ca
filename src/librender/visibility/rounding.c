#include "visibility/rounding.h"

#include "visibility/simd.h"

// True if the color depends only on the fields that rf_rounding_have_same_color compares.
static bool has_plain_material(const struct visibility_draw *draw) {
    const struct item *item = &draw->draw->surface->item;
    return draw->role == ROLE_OPAQUE && draw->draw->shading == SHADING_MATERIAL && !item->mesh->has_vertex_colors &&
           !item->material->shader && !rf_material_get_map_mask(item->material) &&
           !(rf_material_get_feature_mask(item->material) & ~(1U << FEATURE_METAL));
}

bool rf_rounding_have_same_color(const struct visibility_draw *a, const struct visibility_draw *b) {
    const struct item *first = &a->draw->surface->item, *second = &b->draw->surface->item;
    const struct material *material = first->material, *other = second->material;
    bool shows_object = a->pass->view->options->aov == AOV_ID;
    return has_plain_material(a) && has_plain_material(b) &&
           (!shows_object || rf_item_get_object_id(first) == rf_item_get_object_id(second)) &&
           glms_vec3_eqv(rf_item_get_color(first), rf_item_get_color(second)) &&
           glms_vec3_eqv(material->emissive, other->emissive) &&
           material->emissive_intensity == other->emissive_intensity && material->roughness == other->roughness &&
           material->metalness == other->metalness && material->shading_model == other->shading_model &&
           material->receives_fog == other->receives_fog && material->has_reflection == other->has_reflection &&
           first->node->effective_receives_shadow == second->node->effective_receives_shadow;
}

// An alpha test turns the noise of a map without mipmaps into steps too.
static bool has_unfiltered_map(const struct material *material) {
    BIT_FOR_EACH (map, rf_material_get_map_mask(material)) {
        struct sampler sampler = material->maps[map]->sampler;
        if (sampler.mag_nearest || sampler.min_nearest ||
            (material->blend == BLEND_MASK && sampler.mipmap_mode == MIPMAP_NONE))
            return true;
    }
    return false;
}

// A float image is compared to a thousandth of each value. Texture filters, shadows, narrow highlights and the normals
// at a curved silhouette change by more with the last bits of their inputs. Blending accumulates the rounding of the
// half-float target, and a back face may tie with a front face.
static bool shows_rounding_in_floats(const struct view *view, const struct surface *surface, enum draw_role role) {
    constexpr float min_exact_roughness = 0.35F;
    const struct item *item = &surface->item;
    const struct material *material = item->material;
    if (role > ROLE_OVERLAY || rf_material_get_map_mask(material) || material->shader ||
        (material->double_sided && !item->coplanar_layer))
        return true;
    return material->shading_model == SHADING_MODEL_STANDARD &&
           (material->roughness < min_exact_roughness || view->contents->world->environment ||
            surface->shadowed_lights || item->mesh->chord_error > 0 ||
            rf_material_get_feature_mask(material) & ~(1U << FEATURE_METAL));
}

// Returns the shift of the draw's shading that goes unnoticed, in pixels.
static float get_tolerance_pixels(const struct view *view, const struct material *material, bool is_float_color) {
    if (is_float_color)
        return 5 * RASTER_ERROR_PIXELS;
    if (material->shader) // it may have steps, which a glass sphere's lookups filter as if they were a map
        return view->glass_sphere ? 10 * RASTER_ERROR_PIXELS : RASTER_ERROR_PIXELS;
    return rf_material_get_map_mask(material) ? 10 * RASTER_ERROR_PIXELS : INFINITY;
}

float rf_rounding_find_max_exact_depth(const struct view *view, const struct draw *draw, enum draw_role role,
                                       enum target_format format) {
    if (draw->shading != SHADING_MATERIAL)
        return INFINITY;
    const struct surface *surface = draw->surface;
    const struct material *material = surface->item.material;
    bool is_float_color = view->options->linear_output && view->options->aov == AOV_COLOR;
    if (has_unfiltered_map(material) ||
        (is_float_color && (format == FORMAT_LINEAR_DEPTH || shows_rounding_in_floats(view, surface, role))))
        return -INFINITY;
    float min_distance =
        surface->rounding_error * rf_view_get_pixel_scale(view) / get_tolerance_pixels(view, material, is_float_color);
    if (surface->item.node->kind == NODE_SCREEN || min_distance <= rf_view_get_clip_w(view, view->near))
        return INFINITY;
    return view->is_orthographic ? 0 : rf_view_encode_depth(view, min_distance);
}

bool rf_rounding_has_axis_pixels(const struct frame_options *options, int tile_x, int tile_y) {
    return (options->width % 2 && options->width / 2 / TILE_SIZE == tile_x) ||
           (options->height % 2 && options->height / 2 / TILE_SIZE == tile_y);
}
