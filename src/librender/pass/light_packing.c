#include "pass/light_packing.h"

#include "scene/model.h"

struct packed_light rf_light_pack(const struct view *view, const struct light *light) {
    return (struct packed_light){.position = light->directional
                                                 ? glms_vec4(light->position, 0)
                                                 : glms_vec4(glms_vec3_sub(light->position, view->eye),
                                                             light->range > 0 ? 1 / glm_pow2(light->range) : 0),
                                 .color = glms_vec4(light->color, light->has_smooth_cone)};
}

vec4s rf_light_pack_cone(const struct light *light) {
    return glms_vec4_eq(light->cone, 0) ? VEC4(0, 0, 0, 1) : light->cone;
}

// The eye's position is split into a float and its remainder, so that shadows stay stable far from the origin.
struct packed_shadow rf_light_pack_shadow(const struct view *view, int light_index) {
    const struct shadow_lookup *lookup = rf_shadow_get_lookup(view, light_index);
    const struct shadow_source *source = lookup->source;
    const struct light *light = source->light;
    vec4s rows[2];
    for (int axis = 0; axis < 2; axis++)
        rows[axis] = glms_vec4(glms_vec3_divs(source->basis.col[axis], source->base_page_size),
                               (float)(lookup->eye[axis] - (float)lookup->eye[axis]));
    float half_pixel = view->options->multisample ? view->scale / (2 * rf_view_get_focal_length(view)) : 0;
    struct packed_light packed = rf_light_pack(view, light);
    return (struct packed_shadow){
        .vectors = {
            [SHADOW_POSITION] = packed.position,
            [SHADOW_COLOR] = packed.color,
            [SHADOW_CONE] = rf_light_pack_cone(light),
            [SHADOW_RIGHT] = rows[0],
            [SHADOW_UP] = rows[1],
            [SHADOW_LEVELS] = VEC4(lookup->texel_slope, lookup->light_distance, light->shadow_softness,
                                   source->base_page_size / SHADOW_PAGE_INNER_SIZE),
            [SHADOW_EYE] = VEC4((float)lookup->eye[0], (float)lookup->eye[1], half_pixel, 0),
            [SHADOW_TABLE] = VEC4((float)lookup->first_entry, (float)lookup->table_size, (float)lookup->first_level,
                                  (float)lookup->level_count),
            [SHADOW_PORTAL_PLANE] =
                glms_vec4(glms_vec3(light->portal_plane), rf_plane_compute_distance(light->portal_plane, view->eye)),
        }};
}

vec2s rf_surface_get_shadow_offset(const struct surface *surface) {
    float rounding_error = surface->is_refined ? rf_aabb_estimate_rounding_error((struct aabb){}, surface->item.matrix)
                                               : surface->rounding_error;
    return VEC2(2 * rounding_error, surface->item.mesh->chord_error * rf_mat4_get_max_scale(surface->item.matrix));
}

mat4s rf_item_compute_occlusion_matrix(const struct item *item) {
    mat4s mesh_to_volume = glms_mat4_mul(item->submesh->instance->occlusion_matrix, item->submesh->matrix);
    return glms_mat4_mul(mesh_to_volume, glms_mat4_inv(item->matrix));
}
