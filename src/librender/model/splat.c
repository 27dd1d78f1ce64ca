#include "model/splat.h"

// Alpha is a Gaussian, which is shifted to reach 0 at SPLAT_RADIUS_SIGMAS.
static const struct texture *create_falloff_texture(struct scene *scene) {
    constexpr int SIZE = 128;
    const float edge_value = expf(-SPLAT_RADIUS_SIGMAS * SPLAT_RADIUS_SIGMAS / 2);
    struct texture *texture = rf_scene_add_texture(scene);
    texture->width = texture->height = SIZE;
    texture->is_linear = true;
    texture->sampler = (struct sampler){.wrap = {WRAP_CLAMP, WRAP_CLAMP}, .mipmap_mode = MIPMAP_NONE};
    uint8_t *texel = texture->pixels = rf_memory_realloc(nullptr, (size_t)SIZE * SIZE, 4);
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++, texel += 4) {
            float distance = SPLAT_RADIUS_SIGMAS * hypotf((float)(2 * x + 1 - SIZE), (float)(2 * y + 1 - SIZE)) / SIZE;
            float alpha = fmaxf(expf(-distance * distance / 2) - edge_value, 0) / (1 - edge_value);
            memset(texel, (int)lroundf(UINT8_MAX * alpha), 4);
        }
    return texture;
}

// Returns the principal axes, scaled by their standard deviations. The shortest is the last.
static mat3s compute_axes(struct splat_parameters parameters) {
    mat3s rotation = glms_quat_mat3(glms_quat_normalize(parameters.rotation)), axes;
    const float *log_scale = parameters.log_scale.raw;
    int shortest = 0;
    for (int axis = 1; axis < 3; axis++)
        shortest = log_scale[axis] < log_scale[shortest] ? axis : shortest;
    for (int i = 0; i < 3; i++) {
        int axis = (shortest + 1 + i) % 3;
        axes.col[i] = glms_vec3_scale(rotation.col[axis], expf(log_scale[axis]));
    }
    return axes;
}

// The triangle's corners are two standard deviations from the center, in the plane of the longer axes.
static void add_triangle(struct mesh *mesh, struct vertex center, mat3s axes) {
    center.normal = rf_vec3_normalize_safe(glms_vec3_cross(axes.col[0], axes.col[1]));
    for (int corner = 0; corner < 3; corner++) {
        vec2s offset = rf_splat_get_corner(corner);
        LIST_PUSH(mesh->indices, (uint32_t)mesh->vertices.count);
        struct vertex *vertex = LIST_ADD(mesh->vertices, center);
        vertex->position = glms_vec3_add(center.position, glms_mat3_mulv(axes, VEC3(offset.x, offset.y, 0)));
        vertex->uv = glms_vec2_adds(glms_vec2_scale(offset, 0.5F), 0.5F);
    }
}

bool rf_splat_add_part(struct importer *importer, const struct mesh *centers,
                       const struct splat_parameters *parameters) {
    if (!rf_import_check_primitive_limit(importer, centers->vertices.count))
        return false;
    struct mesh *mesh = rf_scene_add_mesh(importer->scene);
    mat3s *axes = rf_scene_allocate(importer->scene, centers->vertices.count * sizeof *axes, nullptr);
    struct aabb bounds = AABB_EMPTY; // of the triangles in any view
    mesh->splat_axes = axes;
    for (size_t i = 0; i < centers->vertices.count; i++) {
        struct vertex center = centers->vertices.items[i];
        center.color.w = 1 / (1 + expf(-parameters[i].opacity_logit));
        *axes = compute_axes(parameters[i]);
        float radius = SPLAT_RADIUS_SIGMAS * expf(glms_vec3_max(parameters[i].log_scale));
        if (!(center.color.w >= 1.0F / UINT8_MAX) ||
            !isfinite(center.position.x + radius + glms_vec3_norm2(glms_mat3_mulv(*axes, VEC3(1, 1, 1)))))
            continue;
        add_triangle(mesh, center, *axes++);
        rf_aabb_add_point(&bounds, glms_vec3_adds(center.position, radius));
        rf_aabb_add_point(&bounds, glms_vec3_subs(center.position, radius));
    }
    rf_mesh_update_derived_data(mesh);
    mesh->bounds = bounds;
    struct material *material = rf_import_add_default_material(importer, true);
    material->shading_model = SHADING_MODEL_UNLIT;
    material->blend = BLEND_ALPHA;
    material->maps[MAP_OPACITY] = create_falloff_texture(importer->scene);
    return rf_import_add_part(importer, (struct model_part){.mesh = mesh, .material = material});
}
