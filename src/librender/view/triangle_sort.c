#include "view/triangle_sort.h"

#include <string.h>

// A counting sort by centroid depth, quantized over the depth range of the bounding sphere.
void rf_sort_triangles(struct mesh *sorted, const struct view *view, const struct surface *surface) {
    constexpr int BUCKETS_PER_TRIANGLE = 16;
    const struct mesh *mesh = surface->item.mesh;
    size_t triangle_count = mesh->indices.count / 3,
           bucket_count = MIN(BUCKETS_PER_TRIANGLE * triangle_count, UINT16_MAX);
    mat4s local_to_clip = glms_mat4_mul(rf_view_get_depth_projection(view), surface->item.matrix);
    vec4s depth_plane = VEC4(local_to_clip.m03, local_to_clip.m13, local_to_clip.m23, local_to_clip.m33);
    float radius = surface->bounding_sphere.radius / view->scale,
          max_depth = rf_view_get_depth(view, surface->bounding_sphere.center) + radius;
    uint16_t *bucket_indices = rf_memory_realloc(nullptr, triangle_count, sizeof *bucket_indices);
    uint32_t *bucket_offsets = rf_memory_alloc_zeroed(bucket_count + 2, sizeof *bucket_offsets);
    for (size_t i = 0; i < triangle_count; i++) {
        float centroid_depth = 0;
        for (size_t corner = 3 * i; corner < 3 * i + 3; corner++)
            centroid_depth +=
                rf_plane_compute_distance(depth_plane, mesh->vertices.items[mesh->indices.items[corner]].position) / 3;
        bucket_indices[i] =
            (uint16_t)(fminf(fmaxf((max_depth - centroid_depth) / (2 * radius), 0), 1) * (float)bucket_count);
        bucket_offsets[bucket_indices[i] + 1]++;
    }
    for (size_t bucket = 0; bucket < bucket_count; bucket++)
        bucket_offsets[bucket + 1] += bucket_offsets[bucket];
    struct mesh previous = *sorted;
    *sorted = *mesh;
    sorted->indices = previous.indices;
    sorted->faces.count = 0;
    LIST_RESIZE(sorted->indices, mesh->indices.count);
    for (size_t i = 0; i < triangle_count; i++)
        memcpy(sorted->indices.items + 3 * (size_t)bucket_offsets[bucket_indices[i]]++, mesh->indices.items + 3 * i,
               3 * sizeof(uint32_t));
    free(bucket_offsets);
    free(bucket_indices);
}
