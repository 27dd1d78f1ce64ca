#include "view/mesh_refinement.h"

#include <string.h>

// A mesh with more triangles has none that is huge.
static constexpr size_t MAX_REFINED_TRIANGLES = 4096;

// The corners of a triangle. Positions are eye-relative, in double precision.
struct triangle {
    uint32_t indices[3];
    double positions[3][3];
};

static double compute_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static struct triangle load_triangle(const struct item *item, const uint32_t indices[3]) {
    struct triangle triangle = {.indices = {indices[0], indices[1], indices[2]}};
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 3; axis++) {
            triangle.positions[i][axis] = item->matrix.raw[3][axis];
            for (int column = 0; column < 3; column++)
                triangle.positions[i][axis] += (double)item->matrix.raw[column][axis] *
                                               item->mesh->vertices.items[indices[i]].position.raw[column];
        }
    return triangle;
}

// Sets `result` to the weighted sum of three structs of floats.
static void blend_floats(void *result, const void *const sources[3], size_t size, const double weights[3]) {
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        double sum = 0;
        for (int i = 0; i < 3; i++) {
            float value;
            memcpy(&value, (const uint8_t *)sources[i] + offset, sizeof value);
            sum += weights[i] * value;
        }
        memcpy((uint8_t *)result + offset, &(float){(float)sum}, sizeof(float));
    }
}

// Appends the vertex with barycentric `weights`, if it is inside and the corners that it lies between are too far away
// for `tolerance`. Returns the vertex's distance from the eye, or infinity if it was not added.
static double add_vertex(struct mesh *mesh, const struct triangle *triangle, const double weights[3],
                         struct position_tolerance tolerance) {
    constexpr double min_distance_ratio = 4;
    double point[3] = {}, corner_distance = INFINITY;
    for (int i = 0; i < 3; i++) {
        if (!(weights[i] >= 0))
            return INFINITY;
        for (int axis = 0; axis < 3; axis++)
            point[axis] += weights[i] * triangle->positions[i][axis];
        if (weights[i] > 0)
            corner_distance = fmin(corner_distance, sqrt(compute_dot(triangle->positions[i], triangle->positions[i])));
    }
    double distance = sqrt(compute_dot(point, point));
    if (corner_distance <= min_distance_ratio * distance ||
        4 * FLT_EPSILON * corner_distance <= tolerance.meters + tolerance.slope * distance)
        return INFINITY;
    const uint32_t *indices = triangle->indices;
    struct vertex vertex, *vertices = mesh->vertices.items;
    blend_floats(&vertex, (const void *[]){&vertices[indices[0]], &vertices[indices[1]], &vertices[indices[2]]},
                 sizeof vertex, weights);
    LIST_PUSH(mesh->vertices, vertex);
    if (mesh->extras.count) {
        struct vertex_extra extra, *extras = mesh->extras.items;
        blend_floats(&extra, (const void *[]){&extras[indices[0]], &extras[indices[1]], &extras[indices[2]]},
                     sizeof extra, weights);
        LIST_PUSH(mesh->extras, extra);
    }
    return distance;
}

// The result depends only on the edge's ends, and not on their order, so adjacent triangles get the same vertex.
static double add_edge_vertex(struct mesh *mesh, const struct triangle *triangle, int first,
                              struct position_tolerance tolerance) {
    int second = (first + 1) % 3;
    const double *a = triangle->positions[first], *b = triangle->positions[second];
    double edge[] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]}, weights[3] = {};
    weights[first] = compute_dot(b, edge) / compute_dot(edge, edge);
    weights[second] = -compute_dot(a, edge) / compute_dot(edge, edge);
    return add_vertex(mesh, triangle, weights, tolerance);
}

static double add_interior_vertex(struct mesh *mesh, const struct triangle *triangle,
                                  struct position_tolerance tolerance) {
    const double *a = triangle->positions[0], *b = triangle->positions[1], *c = triangle->positions[2];
    double u[] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]}, v[] = {c[0] - a[0], c[1] - a[1], c[2] - a[2]};
    double uu = compute_dot(u, u), uv = compute_dot(u, v), vv = compute_dot(v, v), determinant = uu * vv - uv * uv;
    double s = (uv * compute_dot(a, v) - vv * compute_dot(a, u)) / determinant,
           t = (uv * compute_dot(a, u) - uu * compute_dot(a, v)) / determinant;
    return add_vertex(mesh, triangle, (double[]){1 - s - t, s, t}, tolerance);
}

// Appends a fan around the new vertex that is nearest to the eye.
static void refine_triangle(struct mesh *mesh, const struct triangle *triangle, struct position_tolerance tolerance) {
    uint32_t outline[6], center = triangle->indices[0];
    size_t count = 0;
    double min_distance = INFINITY;
    for (int i = 0; i < 3; i++) {
        outline[count++] = triangle->indices[i];
        double distance = add_edge_vertex(mesh, triangle, i, tolerance);
        if (isinf(distance))
            continue;
        outline[count++] = (uint32_t)mesh->vertices.count - 1;
        center = distance < min_distance ? outline[count - 1] : center;
        min_distance = fmin(min_distance, distance);
    }
    if (isfinite(add_interior_vertex(mesh, triangle, tolerance)))
        center = (uint32_t)mesh->vertices.count - 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t corners[] = {center, outline[i], outline[(i + 1) % count]};
        for (int j = 0; j < 3 && corners[1] != center && corners[2] != center; j++)
            LIST_PUSH(mesh->indices, corners[j]);
    }
}

// Returns the pool's next mesh, as a copy of `source` without triangles.
static struct mesh *prepare_mesh(struct mesh_pool *pool, const struct mesh *source) {
    if (pool->used_count == pool->meshes.count)
        LIST_PUSH(pool->meshes, rf_memory_alloc_zeroed(1, sizeof(struct mesh)));
    struct mesh *mesh = pool->meshes.items[pool->used_count], previous = *mesh;
    *mesh = *source;
    mesh->vertices = previous.vertices;
    mesh->extras = previous.extras;
    mesh->indices = previous.indices;
    mesh->faces = previous.faces;
    mesh->face_indices = previous.face_indices;
    mesh->indices.count = mesh->faces.count = mesh->face_indices.count = 0;
    LIST_COPY(mesh->vertices, source->vertices);
    LIST_COPY(mesh->extras, source->extras);
    return mesh;
}

// A vertex shader would displace the new vertices too.
void rf_mesh_refinement_apply(struct mesh_pool *pool, struct surface *surface, struct position_tolerance tolerance) {
    const struct item *item = &surface->item;
    const struct mesh *source = item->mesh;
    float min_distance = glm_max(glms_vec3_norm(surface->bounding_sphere.center) - surface->bounding_sphere.radius, 0);
    if (surface->rounding_error <= tolerance.meters + tolerance.slope * min_distance || !surface->source_item ||
        source->topology != TOPOLOGY_TRIANGLES || source->indices.count / 3 > MAX_REFINED_TRIANGLES ||
        item->material->vertex_shader)
        return;
    struct mesh *mesh = prepare_mesh(pool, source);
    for (size_t i = 0; i < source->indices.count; i += 3) {
        struct triangle triangle = load_triangle(item, source->indices.items + i);
        refine_triangle(mesh, &triangle, tolerance);
    }
    if (mesh->vertices.count == source->vertices.count)
        return;
    for (uint32_t i = 0; source->faces.count && i < mesh->indices.count; i += 3) // fast paths look for faces
        LIST_PUSH(mesh->faces, (struct face){.first_index = i, .vertex_count = 3, .first_face_index = i});
    LIST_COPY(mesh->face_indices, mesh->indices);
    pool->used_count++;
    surface->item.mesh = mesh;
    surface->is_refined = true;
}

void rf_mesh_pool_finish(struct mesh_pool *pool) {
    LIST_FOR_EACH (mesh, pool->meshes) {
        rf_mesh_finish(*mesh);
        free(*mesh);
    }
    LIST_FREE(pool->meshes);
}
