#include "visibility/flat_region.h"

#include "visibility/interpolator.h"

bool rf_flat_primitive_init(struct flat_primitive *flat, const struct item *item, mat3s normal_matrix,
                            const struct coverage *coverage) {
    constexpr float max_normal_error = 1e-4F;
    uint32_t corners[3];
    rf_primitive_get_corners(item->mesh, coverage->primitive_index, corners);
    const struct vertex *vertices = item->mesh->vertices.items, *first = &vertices[corners[0]];
    vec3s edges[2];
    for (int i = 0; i < 2; i++) {
        if (!(glms_vec3_distance2(vertices[corners[i + 1]].normal, first->normal) <
              max_normal_error * max_normal_error))
            return false;
        edges[i] = rf_vec3_normalize_safe(rf_mat4_transform_direction(
            item->matrix, glms_vec3_sub(vertices[corners[i + 1]].position, first->position)));
    }
    flat->point = rf_mat4_transform_point(item->matrix, first->position);
    flat->plane_normal = glms_vec3_cross(edges[0], edges[1]);
    flat->normal = glms_vec3_scale(rf_vec3_normalize_safe(glms_mat3_mulv(normal_matrix, first->normal)),
                                   coverage->is_front_facing ? 1 : -1);
    return true;
}

bool rf_flat_primitive_get_part(const struct flat_primitive *flat, const struct view *view,
                                const struct view_rays *rays, int x, int y, int side, vec3s corners[4],
                                struct surface_part *part) {
    struct aabb box = AABB_EMPTY;
    for (int i = 0; i < 4; i++) {
        vec3s ray =
            rf_view_rays_get_ray(rays, (x + (i == 1 || i == 2) * side) * TILE_SIZE, (y + (i >= 2) * side) * TILE_SIZE);
        vec3s origin = VEC3(0, 0, 0);
        if (view->is_orthographic) {
            origin = ray;
            ray = glms_vec3_scale(view->forward, view->scale);
        }
        float depth = glms_vec3_dot(flat->plane_normal, glms_vec3_sub(flat->point, origin)) /
                      glms_vec3_dot(flat->plane_normal, ray);
        if (!(depth > 0 && depth < view->far))
            return false;
        corners[i] = rf_vec3_add_scaled(origin, ray, depth);
        rf_aabb_add_point(&box, corners[i]);
    }
    *part = (struct surface_part){.corners = corners,
                                  .corner_count = 4,
                                  .bounding_sphere = rf_aabb_get_bounding_sphere(box),
                                  .normal = flat->normal};
    return true;
}

struct flat_region *rf_flat_region_cache_find_region(struct flat_region_cache *cache, const struct coverage *coverage,
                                                     int tile_x, int tile_y, bool *is_new) {
    constexpr size_t primitive_stride = 61;
    struct flat_region key = {.draw_index = coverage->draw_index,
                              .primitive_index = coverage->primitive_index,
                              .x = tile_x - tile_x % REGION_SIDE_TILES,
                              .y = tile_y - tile_y % REGION_SIDE_TILES};
    size_t hash = (size_t)(tile_x / REGION_SIDE_TILES) + primitive_stride * (key.draw_index + key.primitive_index);
    struct flat_region *region = &cache->regions[hash % ARRAY_SIZE(cache->regions)];
    *is_new = region->draw_index != key.draw_index || region->primitive_index != key.primitive_index ||
              region->x != key.x || region->y != key.y;
    if (*is_new)
        *region = key;
    return region;
}
