#include "view/glass.h"

#include "view/glass_layers.h"

void rf_glass_compute_sample_radius(const struct view *view, struct surface *glass) {
    constexpr float footprint = 8;          // radius of a blurred lookup, in texels of its mip level
    constexpr float min_blur_pixels = 0.1F; // smaller blurs are invisible
    const struct material *material = glass->item.material;
    float width = (float)view->options->width, height = (float)view->options->height;
    float inverse_depth =
        rf_view_get_clip_w(view, glm_min(glass->extent.max_inverse_depth, 1 / view->near)) / view->scale;
    glass->refraction_offset =
        glm_min(material->thickness * glass->item.thickness_scale * inverse_depth * view->projection.m11 / 2, 1);
    glass->blur_radius = (powf(GLASS_BLUR_RANGE, material->roughness) - 1) / (GLASS_BLUR_RANGE - 1);
    glass->blur_radius = glass->blur_radius * height < min_blur_pixels ? 0 : glass->blur_radius;
    float blur_footprint = glass->blur_radius > 0 ? footprint * (glass->blur_radius + 1 / height) : 0;
    glass->sample_radius = glm_min((glass->refraction_offset + blur_footprint) * glm_max(height / width, 1), 1);
}

bool rf_glass_can_reuse_view(const struct view *view, const struct surface *glass) {
    return rf_glass_layers_get_layer(view->parent, glass) == view->glass_layer &&
           (view->parent->merges_glass_views || glass->item.node == view->glass->item.node);
}

bool rf_glass_excludes_surface(const struct view *view, const struct surface *surface) {
    return surface->extent.min_inverse_depth > view->glass_inverse_depth ||
           (rf_item_is_glass(&surface->item) && rf_glass_layers_get_layer(view->parent, surface) <= view->glass_layer);
}

bool rf_glass_contains_opaque_surface(const struct view *view, const struct surface *glass) {
    struct bounding_sphere sphere = {.center = rf_mat4_get_translation(glass->item.matrix),
                                     .radius = rf_mat4_get_max_scale(glass->item.matrix)};
    LIST_FOR_EACH (other, view->surfaces)
        if (glass->item.node->is_solid_sphere && other != glass && !rf_surface_is_blended(other) &&
            other->bounding_sphere.radius < glass->bounding_sphere.radius &&
            glms_vec3_distance(other->bounding_sphere.center, sphere.center) < sphere.radius)
            return true;
    return false;
}

bool rf_glass_is_solid_sphere(const struct view *view, const struct surface *glass) {
    constexpr float similarity_tolerance = 1e-3F;
    constexpr float min_ior = 1.25F;
    const struct item *item = &glass->item;
    return item->node->is_solid_sphere && item->material->thickness > 0 && item->material->ior >= min_ior &&
           !item->material->vertex_shader && !view->glass_sphere &&
           rf_mat4_is_similarity(item->matrix, similarity_tolerance) &&
           rf_view_get_ray_length(view, rf_mat4_get_translation(item->matrix)) > rf_mat4_get_max_scale(item->matrix);
}

// The view is a centered square with about as many pixels as the sphere can show.
void rf_glass_init_sphere_view(struct view *view, struct surface *sphere) {
    constexpr float max_slope = 2.5F;
    constexpr float oversampling = 4;
    constexpr float min_size = 32;
    constexpr float near_plane_radii = 0.02F;
    float width = (float)view->options->width, height = (float)view->options->height;
    vec4s bounds = sphere->extent.bounds;
    float size = sphere->blur_radius > 0
                     ? INFINITY
                     : glm_max(oversampling * glm_max(bounds.z - bounds.x, bounds.w - bounds.y), min_size);
    vec2s dimensions = VEC2(glm_min(size, width), glm_min(size, height));
    sphere->sample_bounds = VEC4(floorf((width - dimensions.x) / 2), floorf((height - dimensions.y) / 2),
                                 ceilf((width + dimensions.x) / 2), ceilf((height + dimensions.y) / 2));
    sphere->has_sphere_view = true;
    vec3s center = rf_mat4_get_translation(sphere->item.matrix);
    center = rf_vec3_add_scaled(center, rf_vec3_normalize_safe(rf_view_get_ray_direction(view, center)),
                                SPHERE_VIEW_OFFSET * rf_mat4_get_max_scale(sphere->item.matrix));
    vec3s world_center = glms_vec3_add(view->eye, center);
    for (int i = 0; i < view->clip_plane_count; i++)
        view->clip_planes[i].w = rf_plane_compute_distance(view->clip_planes[i], center);
    view->rect = rf_gl_rect_cover_bounds(sphere->sample_bounds, rf_frame_get_rect(view->options));
    view->glass_sphere = sphere;
    view->mirror = nullptr;
    view->blurred = sphere->blur_radius > 0;
    view->shows_overlays = false;
    view->shift = VEC2(0, 0);
    view->fog_segment_count = 0;
    view->near = near_plane_radii * rf_mat4_get_max_scale(sphere->item.matrix) / view->scale;
    view->far = glm_max(view->camera_far, 2 * view->near);
    mat4s pose =
        glms_scale_uni(rf_mat4_look_at(VEC3(0, 0, 0), rf_vec3_normalize_safe(rf_view_get_ray_direction(view, center)),
                                       rf_mat4_get_axis(view->pose, 1)),
                       view->scale);
    mat4s projection = glms_perspective(1, 1, view->near, view->far);
    pose.col[3] = glms_vec4(world_center, 1);
    projection.m00 = dimensions.x / width / max_slope;
    projection.m11 = dimensions.y / height / max_slope;
    rf_view_set_camera(view, pose, projection);
}
