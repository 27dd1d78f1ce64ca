#include "scene/model_fit.h"

#include "scene/contact_shadow.h"

struct aabb rf_model_instance_compute_bounds(struct model_instance *instance) {
    struct point_list points = {};
    struct aabb bounds = AABB_EMPTY;
    rf_model_instance_collect_points(instance, glms_mat4_identity(), &points);
    LIST_FOR_EACH (point, points)
        rf_aabb_add_point(&bounds, *point);
    LIST_FREE(points);
    return bounds;
}

// Returns the new bounds.
static struct aabb scale_to_size(struct model_instance *instance, struct aabb bounds) {
    vec3s center = glms_vec3_center(bounds.min, bounds.max);
    float scale = instance->size / glms_vec3_max(glms_vec3_sub(bounds.max, bounds.min));
    mat4s transform =
        glms_translate(glms_scale_make(glms_vec3_broadcast(scale)), VEC3(-center.x, -bounds.min.y, -center.z));
    rf_model_instance_set_root_matrix(instance, glms_mat4_mul(transform, instance->root_matrix));
    return (struct aabb){.min = rf_mat4_transform_point(transform, bounds.min),
                         .max = rf_mat4_transform_point(transform, bounds.max)};
}

bool rf_model_instance_fit_bounds(struct model_instance *instance) {
    struct aabb bounds = rf_model_instance_compute_bounds(instance);
    float extent = glms_vec3_max(glms_vec3_sub(bounds.max, bounds.min));
    if (!(extent > 0 && isfinite(extent)))
        return false;
    instance->bounds = instance->size > 0 ? scale_to_size(instance, bounds) : bounds;
    instance->bake_time = NAN;
    LIST_FOR_EACH (submesh, instance->submeshes)
        if (submesh->is_auxiliary)
            submesh->matrix = rf_contact_shadow_compute_matrix(instance->bounds);
    return true;
}
