#include "view/occlusion.h"

float rf_occlusion_get_radius(const struct view *view) {
    return view->contents->ambient_occlusion->occlusion.radius / view->scale;
}

static bool has_occlusion(const struct view *view) {
    constexpr float min_reflection_weight = 0.5F; // a dielectric's reflection is too faint to show it
    const struct node *node = view->contents->ambient_occlusion;
    return node && node->occlusion.radius > 0 && node->occlusion.strength > 0 && view->options->aov == AOV_COLOR &&
           !view->pending_screen_count && view->reflection_weight >= min_reflection_weight;
}

static bool can_reuse_occlusion(const struct view *view) {
    constexpr float relative_tolerance = 1e-3F;
    return view->occlusion_view && view->aperture && view->aperture->is_passthrough &&
           fabsf(rf_occlusion_get_radius(view) / rf_occlusion_get_radius(view->occlusion_view) - 1) <
               relative_tolerance;
}

void rf_occlusion_init_view(struct view *view) {
    if (!has_occlusion(view)) {
        view->occlusion_view = nullptr;
        return;
    }
    if (can_reuse_occlusion(view))
        return;
    view->occlusion_view = view;
    // The occluders may lie beside what the parent's surface shows.
    const struct surface *surface = view->aperture ? view->aperture : view->lens ? view->lens : view->glass;
    if (surface)
        view->rect = rf_view_expand_rect(view, view->rect,
                                         rf_occlusion_get_radius(view) * rf_view_get_focal_length(view) *
                                             rf_view_get_clip_w(view, surface->extent.max_inverse_depth));
}

bool rf_occlusion_affects_surface(const struct surface *surface) {
    const struct material *material = surface->item.material;
    return rf_material_is_lit(material) && !material->is_overlay && !material->is_shadow_overlay &&
           !rf_item_is_glass(&surface->item);
}
