#include "visibility/clusters.h"

#include <meshoptimizer.h>
#include <string.h>

static void compute_bounds(struct cluster *cluster, const struct mesh_clusters *clusters) {
    const uint32_t *indices = clusters->vertices.items + cluster->first_vertex;
    cluster->bounds = AABB_EMPTY;
    for (size_t i = 0; i < cluster->vertex_count; i++)
        rf_aabb_add_point(&cluster->bounds, clusters->mesh->vertices.items[indices[i]].position);
}

// The scan keeps the order of the triangles, which decides between equal depths, and is fast enough to repeat for each
// pose of a skinned mesh.
static void build_clusters(struct mesh_clusters *clusters) {
    const struct mesh *mesh = clusters->mesh;
    size_t count = meshopt_buildMeshletsBound(mesh->indices.count, MAX_CLUSTER_VERTICES, MAX_CLUSTER_TRIANGLES);
    struct meshopt_Meshlet *meshlets = rf_memory_realloc(nullptr, count, sizeof *meshlets);
    LIST_RESIZE(clusters->vertices, count * MAX_CLUSTER_VERTICES);
    LIST_RESIZE(clusters->corners, count * MAX_CLUSTER_TRIANGLES * 3);
    count = meshopt_buildMeshletsScan(meshlets, clusters->vertices.items, clusters->corners.items, mesh->indices.items,
                                      mesh->indices.count, mesh->vertices.count, MAX_CLUSTER_VERTICES,
                                      MAX_CLUSTER_TRIANGLES);
    LIST_RESIZE(clusters->clusters, count);
    uint32_t first_triangle = 0;
    for (size_t i = 0; i < count; first_triangle += meshlets[i++].triangle_count) {
        clusters->clusters.items[i] = (struct cluster){.first_vertex = meshlets[i].vertex_offset,
                                                       .vertex_count = meshlets[i].vertex_count,
                                                       .first_corner = meshlets[i].triangle_offset,
                                                       .first_triangle = first_triangle,
                                                       .triangle_count = meshlets[i].triangle_count};
        compute_bounds(&clusters->clusters.items[i], clusters);
    }
    clusters->revision = mesh->revision;
    free(meshlets);
}

const struct mesh_clusters *rf_cluster_cache_get_clusters(struct cluster_cache *cache, const struct mesh *mesh) {
    size_t low = 0, high = cache->entries.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)cache->entries.items[middle].mesh < (uintptr_t)mesh)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_new = low == cache->entries.count || cache->entries.items[low].mesh != mesh;
    if (is_new) {
        LIST_RESIZE(cache->entries, cache->entries.count + 1);
        struct mesh_clusters *slot = cache->entries.items + low;
        memmove(slot + 1, slot, (cache->entries.count - 1 - low) * sizeof *slot);
        *slot = (struct mesh_clusters){.mesh = mesh};
    }
    struct mesh_clusters *clusters = &cache->entries.items[low];
    if (is_new || clusters->revision != mesh->revision)
        build_clusters(clusters);
    return clusters;
}

void rf_cluster_cache_finish(struct cluster_cache *cache) {
    LIST_FOR_EACH (entry, cache->entries) {
        LIST_FREE(entry->clusters);
        LIST_FREE(entry->vertices);
        LIST_FREE(entry->corners);
    }
    LIST_FREE(cache->entries);
}
