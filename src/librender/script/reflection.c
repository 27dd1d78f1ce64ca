#include "script/reflection.h"

// Returns the plane of the largest triangle, or zeros if there is none.
static vec4s find_mesh_plane(const struct mesh *mesh) {
    vec4s plane = VEC4(0, 0, 0, 0);
    float max_area = 0;
    for (size_t first = 0; first + 2 < mesh->indices.count; first += 3) {
        vec3s corners[3];
        for (size_t i = 0; i < 3; i++)
            corners[i] = mesh->vertices.items[mesh->indices.items[first + i]].position;
        vec3s normal = glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]), glms_vec3_sub(corners[2], corners[0]));
        float area = glms_vec3_norm(normal);
        if (area > max_area)
            plane = glms_vec4_divs(glms_vec4(normal, -glms_vec3_dot(normal, corners[0])), area);
        max_area = glm_max(max_area, area);
    }
    return plane;
}

static bool is_mesh_in_plane(const struct mesh *mesh, vec4s plane) {
    constexpr float relative_tolerance = 1e-4F;
    float tolerance = relative_tolerance * glms_vec3_distance(mesh->bounds.min, mesh->bounds.max);
    LIST_FOR_EACH (vertex, mesh->vertices)
        if (fabsf(rf_plane_compute_distance(plane, vertex->position)) > tolerance)
            return false;
    return !glms_vec4_eq(plane, 0);
}

void rf_reflection_configure_node(struct loader *loader, struct node *node) {
    const struct material *material = &node->material;
    enum shape_kind kind = node->shape.kind;
    if (node->kind != NODE_MESH || material->shading_model != SHADING_MODEL_STANDARD || material->shader ||
        material->vertex_shader || material->is_shadow_overlay)
        rf_loader_raise_error(loader, RF_ERROR_CONFLICTING_OPTIONS, "reflection",
                              "'reflection' needs a shape with the standard material, without 'shader', "
                              "'vertex_shader' or 'shadow_catcher'; a shader can call mirror_color() instead");
    node->reflection_plane = kind == SHAPE_MESH ? find_mesh_plane(node->mesh) : VEC4(0, 0, 1, 0);
    bool is_flat = kind == SHAPE_MESH ? is_mesh_in_plane(node->mesh, node->reflection_plane)
                                      : kind == SHAPE_PLANE || kind == SHAPE_DISC || kind == SHAPE_POLYGON;
    if (!is_flat)
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, "reflection",
                              "'reflection' needs a flat shape: a plane, disc, polygon or planar mesh; for one face of "
                              "a solid, lay a plane on that face");
}
