#include "view/reflection.h"

static constexpr int MAX_REFLECTION_DEPTH = 8;
// A dielectric's typical reflectance at a grazing angle, and the weight below which a view gets no further reflections.
// So a dielectric shows in another, and no deeper.
static constexpr float DIELECTRIC_WEIGHT = 0.3F;
static constexpr float MIN_REFLECTION_WEIGHT = 0.2F;
// Planes are equal if they differ by this fraction of their distance from the eye.
static constexpr float PLANE_TOLERANCE = 1e-4F;

bool rf_reflection_find_plane(const struct view *view, const struct surface *surface, vec4s *plane) {
    const struct item *item = &surface->item;
    vec4s local = item->node->reflection_plane;
    vec3s normal =
              rf_vec3_normalize_safe(glms_mat3_mulv(rf_mat4_compute_normal_matrix(item->matrix), glms_vec3(local))),
          point = rf_mat4_transform_point(item->matrix, glms_vec3_scale(glms_vec3(local), -local.w));
    *plane = glms_vec4(normal, -glms_vec3_dot(normal, point));
    if (rf_view_get_plane_side(view, *plane) < 0 && item->material->double_sided)
        *plane = glms_vec4_negate(*plane);
    return rf_view_get_plane_side(view, *plane) > 0 && view->reflection_depth < MAX_REFLECTION_DEPTH &&
           view->reflection_weight >= MIN_REFLECTION_WEIGHT;
}

static float compute_plane_tolerance(const struct view *view, const struct surface *surface, vec4s plane) {
    return PLANE_TOLERANCE * (fabsf(plane.w) + (view->is_orthographic ? view->scale / view->projection.m11 : 0)) +
           surface->rounding_error +
           4 * FLT_EPSILON * glms_vec3_dot(glms_vec3_abs(glms_vec3(plane)), glms_vec3_abs(view->eye));
}

bool rf_reflection_can_reuse_view(const struct view *child, const struct surface *surface, vec4s plane) {
    return child->reflection_depth > child->parent->reflection_depth &&
           glms_vec3_distance(glms_vec3(child->reflection_plane), glms_vec3(plane)) < PLANE_TOLERANCE &&
           fabsf(child->reflection_plane.w - plane.w) <= compute_plane_tolerance(child->parent, surface, plane);
}

// The faces that lie in the mirror are kept. Otherwise the pixels where an object stands on the mirror would show the
// background through the object's underside.
void rf_reflection_init_view(struct view *child, const struct surface *surface, vec4s plane) {
    vec3s normal = glms_vec3(plane);
    child->reflection_tolerance = compute_plane_tolerance(child, surface, plane);
    rf_view_apply_transform(
        child, rf_plane_compute_reflection(glms_vec4(normal, plane.w - glms_vec3_dot(normal, child->eye))));
    child->clip_planes[0] = glms_vec4(normal, child->reflection_tolerance - plane.w);
    child->clip_plane_count = 1;
    child->rect = (struct gl_rect){};
    child->mirror = nullptr;
    child->shows_overlays = false;
    child->is_reflection = true;
    child->reflection_plane = plane;
    child->reflection_depth++;
    child->reflection_weight = 0;
}

// Returns the standard deviation of the widest blur, in pixels.
static float compute_max_blur(const struct view *view, const struct material *material) {
    float roughness = glm_max(material->roughness, material->clearcoat > 0 ? material->clearcoat_roughness : 0);
    return REFLECTION_LOBE_WIDTH * roughness * roughness * rf_reflection_get_focal_length(view);
}

static bool has_normal_map(const struct material *material) {
    return material->maps[MAP_NORMAL] || material->maps[MAP_CLEARCOAT_NORMAL];
}

bool rf_reflection_needs_blur(const struct view *view, const struct surface *surface) {
    constexpr float min_blur_pixels = 0.2F;
    return has_normal_map(surface->item.material) || compute_max_blur(view, surface->item.material) > min_blur_pixels;
}

void rf_reflection_add_surface(struct view *child, const struct surface *surface) {
    constexpr float normal_map_margin = 0.05F; // as a fraction of the focal length
    const struct view *view = child->parent;
    const struct material *material = surface->item.material;
    float margin = 2 * compute_max_blur(view, material) +
                   (has_normal_map(material) ? normal_map_margin * rf_reflection_get_focal_length(view) : 0);
    child->rect = rf_gl_rect_union(child->rect, rf_view_expand_rect(view, rf_surface_get_rect(view, surface), margin));
    float reflectance =
        glm_lerp(DIELECTRIC_WEIGHT, glm_min(glms_vec3_max(rf_item_get_color(&surface->item)), 1), material->metalness);
    child->reflection_weight = glm_max(child->reflection_weight, view->reflection_weight * reflectance);
}

bool rf_reflection_clip_surface(const struct view *view, struct surface *surface) {
    struct item *item = &surface->item;
    vec4s front = view->clip_planes[0];
    front.w -= 2 * view->reflection_tolerance + surface->rounding_error;
    if (rf_aabb_compute_max_plane_distance(rf_item_compute_bounds(item), item->matrix, front) <= 0)
        return false;
    surface->overlaps_clip_plane =
        !rf_surface_is_blended(surface) && !item->is_clipped && !item->material->double_sided;
    if (item->material->double_sided && !item->is_clipped) { // such as the floor of a room, which would hide everything
        item->is_clipped = true;
        item->clip_plane = front;
    }
    return true;
}
