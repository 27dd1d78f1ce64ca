// Indexed meshes of triangles (front faces are counter-clockwise), lines or points. UV (0, 0) is the bottom left of an
// image, and colors are linear. A mesh owns its lists, and a zero-initialized mesh is empty.
#pragma once

#include "base/memory.h"
#include "scene/vector_math.h"

constexpr int MAX_MESH_TRIANGLES = 20000000;
// Planar faces are extracted, and rays are cast, only for meshes up to this size.
constexpr int MAX_SMALL_MESH_TRIANGLES = 4096;
constexpr int MAX_FACE_VERTICES = 256;

struct vertex {
    vec3s position, normal;
    vec2s uv;
    vec4s color;
};

// Optional vertex attributes.
struct vertex_extra {
    vec4s tangent; // w is the sign of the bitangent
    vec2s second_uv;
};

enum topology : int { TOPOLOGY_TRIANGLES, TOPOLOGY_LINES, TOPOLOGY_POINTS };

enum vertex_attribute : int {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_TANGENT,
    ATTRIBUTE_SECOND_UV,
    ATTRIBUTE_COUNT
};

// A strided view of one vertex attribute.
struct attribute_array {
    float *data;                    // or nullptr
    size_t component_count, stride; // in floats
};

// Consecutive triangles that form a planar convex polygon over which every attribute is affine.
struct face {
    uint32_t first_index, vertex_count;
    uint32_t first_face_index; // in mesh.face_indices
};

struct mesh {
    LIST(struct vertex) vertices;
    LIST(struct vertex_extra) extras; // one for each vertex, or none
    LIST(uint32_t) indices;
    enum topology topology;
    float point_size;           // point width that closes the gaps between points; 0 for the line width
    bool has_tangents;          // in `extras`
    bool needs_flat_normals;    // flat normals are computed after deformation
    bool is_unit_sphere;        // approximates the unit sphere
    bool is_finely_tessellated; // close enough to be treated as an exact sphere
    // If set, each triangle stands for a 3D Gaussian at its centroid, with these principal axes of one standard
    // deviation. Borrowed.
    const mat3s *splat_axes;
    // Set by rf_mesh_update_derived_data:
    struct aabb bounds;
    uint32_t revision;       // incremented by each update
    float chord_error;       // estimated distance between the triangles and the smooth surface that the normals imply
    bool is_curved;          // the normals of some triangle differ
    bool has_vertex_colors;  // some vertex is not opaque white
    vec4s color_bounds[2];   // the minimum and the maximum of the vertex colors
    LIST(struct face) faces; // empty above MAX_SMALL_MESH_TRIANGLES
    LIST(uint32_t) face_indices; // vertex indices of each face's outline, counter-clockwise
};

// A Gaussian is drawn up to this many standard deviations from its center.
constexpr float SPLAT_RADIUS_SIGMAS = 3;

// Returns a corner of the equilateral triangle around the unit circle.
static inline vec2s rf_splat_get_corner(int corner_index) {
    return corner_index ? VEC2(corner_index == 1 ? -1.7320508F : 1.7320508F, -1) : VEC2(0, 2);
}

uint32_t rf_mesh_add_vertex(struct mesh *mesh, vec3s position, vec3s normal, vec2s uv);
// Skips a degenerate triangle.
void rf_mesh_add_triangle(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c);
// Gives each planar face its own vertices with the face normal. Like the next two functions, this one leaves lines and
// points unchanged.
void rf_mesh_compute_flat_normals(struct mesh *mesh);
// Unwelds the triangles, and assigns each the UVs (0, 0), (1, 0) and (0, 1).
void rf_mesh_assign_barycentric_uvs(struct mesh *mesh);
// Unwelds the triangles, and computes normals that are smooth except across creases.
void rf_mesh_compute_smooth_normals(struct mesh *mesh);
// Sets each tangent to the mean direction of increasing u over the adjacent triangles.
void rf_mesh_compute_tangents(struct mesh *mesh);
// Merges identical vertices. Requires a mesh without `extras`.
void rf_mesh_weld_vertices(struct mesh *mesh);
// Replaces each zero or non-finite normal with the normal of an adjacent triangle.
void rf_mesh_repair_normals(struct mesh *mesh);
struct attribute_array rf_mesh_get_attribute(const struct mesh *mesh, enum vertex_attribute attribute);
// Sets point_size.
void rf_mesh_estimate_point_size(struct mesh *mesh);
// Must be called after any modification. May retriangulate planar faces.
void rf_mesh_update_derived_data(struct mesh *mesh);
// Leaves an empty mesh with the same revision, so that no cache mistakes a rebuilt mesh for an earlier one.
void rf_mesh_finish(struct mesh *mesh);

struct mesh_hit {
    float distance; // in multiples of the ray direction; INFINITY for a miss
    bool is_back_face;
};

// Returns the nearest triangle hit by a ray in mesh space.
struct mesh_hit rf_mesh_raycast_triangles(const struct mesh *mesh, vec3s origin, vec3s direction);
// Like rf_mesh_raycast_triangles, but intersects the exact sphere if mesh->is_unit_sphere.
struct mesh_hit rf_mesh_raycast(const struct mesh *mesh, vec3s origin, vec3s direction);

// Returns the number of indices per triangle, line or point.
static inline size_t rf_mesh_get_primitive_size(const struct mesh *mesh) {
    return 3 - (size_t)mesh->topology;
}

static inline const struct vertex *rf_mesh_get_face_vertex(const struct mesh *mesh, struct face face, uint32_t corner) {
    return &mesh->vertices.items[mesh->face_indices.items[face.first_face_index + corner]];
}

static inline struct vertex rf_vertex_interpolate(const struct vertex *const corners[3], const float weights[3]) {
    union vertex_components {
        struct vertex vertex;
        float components[sizeof(struct vertex) / sizeof(float)];
    } sum, a = {.vertex = *corners[0]}, b = {.vertex = *corners[1]}, c = {.vertex = *corners[2]};
    for (size_t i = 0; i < ARRAY_SIZE(sum.components); i++)
        sum.components[i] = a.components[i] + (b.components[i] - a.components[i]) * weights[1] +
                            (c.components[i] - a.components[i]) * weights[2];
    return sum.vertex;
}
