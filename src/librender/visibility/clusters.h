// Dense meshes split into clusters (meshlets) of consecutive triangles, with the bounds that cull them.
// All positions are in the mesh's object space.
#pragma once

#include "scene/mesh.h"

constexpr size_t MAX_CLUSTER_VERTICES = 96;
constexpr size_t MAX_CLUSTER_TRIANGLES = 128;

struct cluster {
    struct aabb bounds;
    uint32_t first_vertex, vertex_count;     // in mesh_clusters.vertices
    uint32_t first_corner;                   // in mesh_clusters.corners
    uint32_t first_triangle, triangle_count; // in the mesh
};

struct mesh_clusters {
    const struct mesh *mesh;
    uint32_t revision; // of the mesh when it was split
    LIST(struct cluster) clusters;
    LIST(uint32_t) vertices; // indices into the mesh's vertices
    LIST(uint8_t) corners;   // three for each triangle: indices into its cluster's vertices
};

// Zero-initialize to create. Every mesh that it has seen must outlive it.
struct cluster_cache {
    LIST(struct mesh_clusters) entries; // sorted by mesh address
};

// Returns the clusters of a triangle mesh, valid until the next call. They are rebuilt when its revision changes.
const struct mesh_clusters *rf_cluster_cache_get_clusters(struct cluster_cache *cache, const struct mesh *mesh);
void rf_cluster_cache_finish(struct cluster_cache *cache);
