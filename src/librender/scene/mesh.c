#include "scene/mesh.h"

#include <string.h>

#include "base/hash.h"

uint32_t rf_mesh_add_vertex(struct mesh *mesh, vec3s position, vec3s normal, vec2s uv) {
    LIST_PUSH(mesh->vertices,
              (struct vertex){.position = position, .normal = normal, .uv = uv, .color = VEC4(1, 1, 1, 1)});
    return (uint32_t)mesh->vertices.count - 1;
}

// Returns the normal, scaled by twice the triangle's area.
static vec3s compute_area_vector(vec3s a, vec3s b, vec3s c) {
    return glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
}

static const struct vertex *get_indexed_vertex(const struct mesh *mesh, size_t index) {
    return &mesh->vertices.items[mesh->indices.items[index]];
}

static vec3s compute_triangle_normal(const struct mesh *mesh, size_t first) {
    vec3s area =
        compute_area_vector(get_indexed_vertex(mesh, first)->position, get_indexed_vertex(mesh, first + 1)->position,
                            get_indexed_vertex(mesh, first + 2)->position);
    return rf_vec3_normalize_safe(area);
}

void rf_mesh_add_triangle(struct mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    const struct vertex *v = mesh->vertices.items;
    if (glms_vec3_eq(compute_area_vector(v[a].position, v[b].position, v[c].position), 0))
        return;
    LIST_PUSH(mesh->indices, a);
    LIST_PUSH(mesh->indices, b);
    LIST_PUSH(mesh->indices, c);
}

// Appends to `destination` the vertex that mesh->indices.items[index] refers to.
static struct vertex *copy_indexed_vertex(struct mesh *destination, const struct mesh *mesh, size_t index) {
    if (mesh->extras.count)
        LIST_PUSH(destination->extras, mesh->extras.items[mesh->indices.items[index]]);
    return LIST_ADD(destination->vertices, *get_indexed_vertex(mesh, index));
}

void rf_mesh_compute_flat_normals(struct mesh *mesh) {
    if (mesh->topology != TOPOLOGY_TRIANGLES)
        return;
    constexpr float normal_tolerance = 1e-9F; // squared distances
    struct mesh flat = {};
    vec3s last_normal = {};
    for (size_t first = 0; first < mesh->indices.count; first += 3) {
        vec3s normal = compute_triangle_normal(mesh, first);
        // a coplanar triangle shares vertices with the previous one
        bool coplanar = glms_vec3_distance2(normal, last_normal) < normal_tolerance;
        for (size_t i = first; i < first + 3; i++) {
            size_t duplicate = coplanar ? first - 3 : first;
            while (duplicate < first && mesh->indices.items[duplicate] != mesh->indices.items[i])
                duplicate++;
            uint32_t index = duplicate < first ? flat.indices.items[duplicate] : (uint32_t)flat.vertices.count;
            if (duplicate == first)
                copy_indexed_vertex(&flat, mesh, i)->normal = normal;
            LIST_PUSH(flat.indices, index);
        }
        last_normal = normal;
    }
    flat.revision = mesh->revision;
    rf_mesh_finish(mesh);
    *mesh = flat;
}

static void unweld_vertices(struct mesh *mesh) {
    struct mesh unwelded = {};
    LIST_RESERVE(unwelded.vertices, mesh->indices.count);
    for (size_t i = 0; i < mesh->indices.count; i++) {
        copy_indexed_vertex(&unwelded, mesh, i);
        mesh->indices.items[i] = (uint32_t)i;
    }
    LIST_FREE(mesh->vertices);
    LIST_FREE(mesh->extras);
    mesh->vertices = unwelded.vertices;
    mesh->extras = unwelded.extras;
}

void rf_mesh_assign_barycentric_uvs(struct mesh *mesh) {
    if (mesh->topology != TOPOLOGY_TRIANGLES)
        return;
    unweld_vertices(mesh);
    for (size_t i = 0; i < mesh->vertices.count; i++)
        mesh->vertices.items[i].uv = VEC2(i % 3 == 1, i % 3 == 2);
}

// Returns, for each vertex, the index of the first vertex with the same leading `size` bytes. The caller frees the
// array.
static uint32_t *find_duplicate_vertices(const struct mesh *mesh, size_t size) {
    size_t slot_count = 2 * mesh->vertices.count + 1;
    uint32_t *table = rf_memory_alloc_zeroed(slot_count, sizeof *table),
             *duplicates = rf_memory_alloc_zeroed(mesh->vertices.count, sizeof *duplicates);
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        size_t slot = rf_hash_compute_u64(&mesh->vertices.items[i], size, 0) % slot_count;
        while (table[slot] && memcmp(&mesh->vertices.items[table[slot] - 1], &mesh->vertices.items[i], size) != 0)
            slot = (slot + 1) % slot_count;
        table[slot] = table[slot] ? table[slot] : i + 1;
        duplicates[i] = table[slot] - 1;
    }
    free(table);
    return duplicates;
}

void rf_mesh_weld_vertices(struct mesh *mesh) {
    uint32_t *duplicates = find_duplicate_vertices(mesh, sizeof(struct vertex)), kept_count = 0;
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        mesh->vertices.items[kept_count] = mesh->vertices.items[i];
        duplicates[i] = duplicates[i] == i ? kept_count++ : duplicates[duplicates[i]];
    }
    LIST_FOR_EACH (index, mesh->indices)
        *index = duplicates[*index];
    mesh->vertices.count = mesh->vertices.capacity = kept_count;
    mesh->vertices.items = rf_memory_realloc(mesh->vertices.items, kept_count, sizeof(struct vertex));
    free(duplicates);
}

void rf_mesh_compute_smooth_normals(struct mesh *mesh) {
    constexpr int MAX_NEIGHBORS = 256;
    constexpr float crease_cosine = 0.6F; // edges with a smaller cosine stay sharp
    if (mesh->topology != TOPOLOGY_TRIANGLES)
        return;
    unweld_vertices(mesh);
    uint32_t *duplicates = find_duplicate_vertices(mesh, sizeof(vec3s)),
             *next = rf_memory_alloc_zeroed(mesh->vertices.count, sizeof *next);
    vec3s *normals = rf_memory_alloc_zeroed(mesh->vertices.count / 3, sizeof *normals);
    for (uint32_t i = 0; i < mesh->vertices.count; i++) { // links the vertices at one position into a ring
        normals[i / 3] = i % 3 ? normals[i / 3] : compute_triangle_normal(mesh, i);
        next[i] = duplicates[i] == i ? i : next[duplicates[i]];
        next[duplicates[i]] = i;
    }
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        vec3s sum = VEC3(0, 0, 0);
        for (uint32_t other = duplicates[i], visited_count = 0;
             visited_count < MAX_NEIGHBORS && (!visited_count || other != duplicates[i]);
             other = next[other], visited_count++)
            if (glms_vec3_dot(normals[other / 3], normals[i / 3]) > crease_cosine)
                sum = glms_vec3_add(sum, normals[other / 3]);
        mesh->vertices.items[i].normal = glms_vec3_norm2(sum) > 0 ? glms_vec3_normalize(sum) : normals[i / 3];
    }
    free(normals);
    free(next);
    free(duplicates);
}

void rf_mesh_repair_normals(struct mesh *mesh) {
    size_t invalid_count = 0;
    LIST_FOR_EACH (vertex, mesh->vertices)
        if (!isnormal(glms_vec3_norm2(vertex->normal))) {
            vertex->normal = mesh->topology == TOPOLOGY_TRIANGLES ? VEC3(0, 0, 0) : VEC3(0, 1, 0);
            invalid_count += mesh->topology == TOPOLOGY_TRIANGLES;
        }
    for (size_t i = 0; invalid_count && i < mesh->indices.count; i++) {
        struct vertex *vertex = &mesh->vertices.items[mesh->indices.items[i]];
        if (glms_vec3_eq(vertex->normal, 0))
            vertex->normal = compute_triangle_normal(mesh, i - i % 3);
    }
}

struct attribute_array rf_mesh_get_attribute(const struct mesh *mesh, enum vertex_attribute attribute) {
    static const struct {
        size_t offset, component_count;
    } fields[] = {[ATTRIBUTE_POSITION] = {offsetof(struct vertex, position), 3},
                  [ATTRIBUTE_NORMAL] = {offsetof(struct vertex, normal), 3},
                  [ATTRIBUTE_UV] = {offsetof(struct vertex, uv), 2},
                  [ATTRIBUTE_COLOR] = {offsetof(struct vertex, color), 4},
                  [ATTRIBUTE_TANGENT] = {offsetof(struct vertex_extra, tangent), 4},
                  [ATTRIBUTE_SECOND_UV] = {offsetof(struct vertex_extra, second_uv), 2}};
    bool is_extra = attribute >= ATTRIBUTE_TANGENT;
    float *items = !is_extra            ? (float *)mesh->vertices.items
                   : mesh->extras.count ? (float *)mesh->extras.items
                                        : nullptr;
    size_t element_size = is_extra ? sizeof(struct vertex_extra) : sizeof(struct vertex);
    return (struct attribute_array){.data = items ? items + fields[attribute].offset / sizeof(float) : nullptr,
                                    .component_count = fields[attribute].component_count,
                                    .stride = element_size / sizeof(float)};
}

// On a surface, a point's fourth nearest neighbor is about one spacing away, for both regular and random sampling.
void rf_mesh_estimate_point_size(struct mesh *mesh) {
    constexpr int PROBE_COUNT = 15;
    constexpr int NEIGHBOR_COUNT = 4;
    constexpr float overlap = 1.5F;
    float spacings[PROBE_COUNT];
    for (size_t probe = 0; probe < PROBE_COUNT; probe++) {
        vec3s position = mesh->vertices.items[(2 * probe + 1) * mesh->vertices.count / PROBE_COUNT / 2].position;
        float nearest[NEIGHBOR_COUNT] = {FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}; // squared
        LIST_FOR_EACH (vertex, mesh->vertices) {
            float distance_squared = glms_vec3_distance2(vertex->position, position);
            if (distance_squared > 0 && distance_squared < nearest[NEIGHBOR_COUNT - 1]) {
                nearest[NEIGHBOR_COUNT - 1] = distance_squared;
                qsort(nearest, NEIGHBOR_COUNT, sizeof *nearest, rf_float_compare);
            }
        }
        spacings[probe] = sqrtf(nearest[NEIGHBOR_COUNT - 1]);
    }
    qsort(spacings, PROBE_COUNT, sizeof *spacings, rf_float_compare);
    mesh->point_size = overlap * spacings[PROBE_COUNT / 2];
}

// Returns true if the triangle that starts at index `next` extends the fan of `face`.
static bool can_extend_face(const struct mesh *mesh, struct face face, size_t next) {
    const uint32_t *index = mesh->indices.items;
    if (mesh->extras.count || face.vertex_count == MAX_FACE_VERTICES || index[next] != index[face.first_index] ||
        index[next + 1] != index[next - 1])
        return false;
    const struct vertex *base[3] = {rf_mesh_get_face_vertex(mesh, face, 0),
                                    rf_mesh_get_face_vertex(mesh, face, face.vertex_count / 2),
                                    get_indexed_vertex(mesh, next - 1)};
    const struct vertex *added = get_indexed_vertex(mesh, next + 2);
    vec3s a = base[0]->position, b = base[1]->position, c = base[2]->position, d = added->position;
    vec3s area = compute_area_vector(a, b, c);
    float area_squared = glms_vec3_norm2(area);
    float weights[3] = {0, glms_vec3_dot(compute_area_vector(a, d, c), area) / area_squared,
                        glms_vec3_dot(compute_area_vector(a, b, d), area) / area_squared};
    struct vertex expected = rf_vertex_interpolate(base, weights);
    bool is_convex =
        glms_vec3_dot(compute_area_vector(get_indexed_vertex(mesh, next - 2)->position, c, d), area) > 0 &&
        weights[1] < 0 &&
        glms_vec3_dot(compute_area_vector(d, a, rf_mesh_get_face_vertex(mesh, face, 1)->position), area) > 0;
    // Position and UV tolerances are slightly above the rounding error. The shading tolerance is a quarter of an 8-bit
    // level.
    constexpr float position_error = 2e-5F;
    constexpr float uv_error = 1e-4F;
    constexpr float shading_error = 1e-3F;
    return is_convex && glms_vec3_distance(expected.position, d) < position_error * glms_vec3_distance(a, b) &&
           glms_vec3_distance(expected.normal, added->normal) < shading_error &&
           glms_vec2_distance(expected.uv, added->uv) < uv_error &&
           glms_vec4_distance(expected.color, added->color) < shading_error;
}

// Writes the triangles between the outline vertices `first` and `last`, and returns the end of the output. Bisection
// gives much shorter edges than a fan, and llvmpipe shades the pixels along every edge twice.
static uint32_t *triangulate_face(uint32_t *destination, const uint32_t *outline, uint32_t first, uint32_t last) {
    if (last - first < 2)
        return destination;
    uint32_t middle = (first + last + 1) / 2;
    destination = triangulate_face(destination, outline, first, middle);
    memcpy(destination, (uint32_t[]){outline[first], outline[middle], outline[last]}, 3 * sizeof *destination);
    return triangulate_face(destination + 3, outline, middle, last);
}

static void find_faces(struct mesh *mesh) {
    struct face *face = nullptr;
    for (size_t first = 0; first < mesh->indices.count; first += 3) {
        bool extends = face && can_extend_face(mesh, *face, first);
        if (!extends)
            face = LIST_ADD(mesh->faces, (struct face){.first_index = (uint32_t)first,
                                                       .vertex_count = 0,
                                                       .first_face_index = (uint32_t)mesh->face_indices.count});
        for (size_t corner = extends ? 2 : 0; corner < 3; corner++, face->vertex_count++)
            LIST_PUSH(mesh->face_indices, mesh->indices.items[first + corner]);
    }
    LIST_FOR_EACH (found_face, mesh->faces)
        triangulate_face(mesh->indices.items + found_face->first_index,
                         mesh->face_indices.items + found_face->first_face_index, 0, found_face->vertex_count - 1);
}

// Estimates the error from a sample of the edges. A chord of length l over the angle a has a sagitta of l a / 8.
static float estimate_chord_error(const struct mesh *mesh) {
    constexpr int SAMPLE_COUNT = 96;
    size_t count = mesh->topology == TOPOLOGY_TRIANGLES ? mesh->indices.count : 0, step = count / SAMPLE_COUNT | 1,
           sample_count = 0;
    float sum = 0, max_sagitta = 0;
    for (size_t index = 0; index < count; index += step, sample_count++) {
        const struct vertex *start = get_indexed_vertex(mesh, index),
                            *end = get_indexed_vertex(mesh, index - index % 3 + (index + 1) % 3);
        vec3s normal_delta = glms_vec3_sub(rf_vec3_normalize_safe(end->normal), rf_vec3_normalize_safe(start->normal));
        float sagitta = glm_max(glms_vec3_dot(glms_vec3_sub(end->position, start->position), normal_delta), 0) / 8;
        sum += sagitta;
        max_sagitta = glm_max(max_sagitta, sagitta);
    }
    return sample_count ? glm_min(max_sagitta, 2 * sum / (float)sample_count) : 0;
}

static bool has_curved_triangle(const struct mesh *mesh) {
    const struct vertex *vertices = mesh->vertices.items;
    for (size_t i = 1; mesh->topology == TOPOLOGY_TRIANGLES && i < mesh->indices.count; i++)
        if (i % 3 &&
            !glms_vec3_eqv(vertices[mesh->indices.items[i]].normal, vertices[mesh->indices.items[i - 1]].normal))
            return true;
    return false;
}

void rf_mesh_update_derived_data(struct mesh *mesh) {
    mesh->is_curved = has_curved_triangle(mesh);
    mesh->revision++;
    mesh->chord_error = estimate_chord_error(mesh);
    mesh->bounds = mesh->vertices.count ? AABB_EMPTY : (struct aabb){};
    mesh->color_bounds[0] = mesh->color_bounds[1] =
        mesh->vertices.count ? mesh->vertices.items->color : VEC4(1, 1, 1, 1);
    LIST_FOR_EACH (vertex, mesh->vertices) {
        rf_aabb_add_point(&mesh->bounds, vertex->position);
        mesh->color_bounds[0] = glms_vec4_minv(mesh->color_bounds[0], vertex->color);
        mesh->color_bounds[1] = glms_vec4_maxv(mesh->color_bounds[1], vertex->color);
    }
    mesh->has_vertex_colors = !glms_vec4_eq(mesh->color_bounds[0], 1) || !glms_vec4_eq(mesh->color_bounds[1], 1);
    mesh->faces.count = mesh->face_indices.count = 0;
    if (mesh->topology == TOPOLOGY_TRIANGLES && mesh->indices.count / 3 <= MAX_SMALL_MESH_TRIANGLES)
        find_faces(mesh);
}

void rf_mesh_compute_tangents(struct mesh *mesh) {
    LIST_RESIZE(mesh->extras, mesh->vertices.count);
    memset(mesh->extras.items, 0, mesh->extras.count * sizeof *mesh->extras.items);
    for (size_t first = 0; first < mesh->indices.count; first += 3) {
        const struct vertex *a = get_indexed_vertex(mesh, first), *b = get_indexed_vertex(mesh, first + 1),
                            *c = get_indexed_vertex(mesh, first + 2);
        vec2s ab = glms_vec2_sub(b->uv, a->uv), ac = glms_vec2_sub(c->uv, a->uv);
        float handedness = glm_signf(glms_vec2_cross(ab, ac));
        vec3s direction = rf_vec3_add_scaled(glms_vec3_scale(glms_vec3_sub(b->position, a->position), ac.y),
                                             glms_vec3_sub(c->position, a->position), -ab.y);
        for (size_t i = first; i < first + 3; i++) {
            vec4s *tangent = &mesh->extras.items[mesh->indices.items[i]].tangent;
            *tangent = glms_vec4(rf_vec3_add_scaled(glms_vec3(*tangent), glms_vec3_normalize(direction), handedness),
                                 handedness < 0 ? -1 : 1);
        }
    }
    mesh->has_tangents = true;
}

void rf_mesh_finish(struct mesh *mesh) {
    LIST_FREE(mesh->vertices);
    LIST_FREE(mesh->extras);
    LIST_FREE(mesh->indices);
    LIST_FREE(mesh->faces);
    LIST_FREE(mesh->face_indices);
    *mesh = (struct mesh){.revision = mesh->revision};
}

static struct mesh_hit raycast_unit_sphere(vec3s origin, vec3s direction) {
    float a = glms_vec3_norm2(direction), b = glms_vec3_dot(origin, direction), c = glms_vec3_norm2(origin) - 1;
    float discriminant = b * b - a * c;
    if (discriminant < 0 || (c > 0 && b > 0))
        return (struct mesh_hit){.distance = INFINITY, .is_back_face = false};
    return (struct mesh_hit){.distance = (-b + (c < 0 ? sqrtf(discriminant) : -sqrtf(discriminant))) / a,
                             .is_back_face = c < 0};
}

struct mesh_hit rf_mesh_raycast(const struct mesh *mesh, vec3s origin, vec3s direction) {
    return mesh->is_unit_sphere ? raycast_unit_sphere(origin, direction)
                                : rf_mesh_raycast_triangles(mesh, origin, direction);
}

struct mesh_hit rf_mesh_raycast_triangles(const struct mesh *mesh, vec3s origin, vec3s direction) {
    constexpr float tolerance = 1e-5F; // barycentric tolerance that keeps shared edges watertight
    struct mesh_hit nearest = {.distance = INFINITY, .is_back_face = false};
    for (size_t first = 0; first < mesh->indices.count; first += 3) {
        vec3s a = get_indexed_vertex(mesh, first)->position, offset = glms_vec3_sub(origin, a);
        vec3s ab = glms_vec3_sub(get_indexed_vertex(mesh, first + 1)->position, a),
              ac = glms_vec3_sub(get_indexed_vertex(mesh, first + 2)->position, a);
        vec3s normal = glms_vec3_cross(ab, ac), offset_cross_direction = glms_vec3_cross(offset, direction);
        float determinant = -glms_vec3_dot(normal, direction);
        float u = glms_vec3_dot(ac, offset_cross_direction) / determinant,
              v = -glms_vec3_dot(ab, offset_cross_direction) / determinant;
        float distance = glms_vec3_dot(normal, offset) / determinant;
        if (u >= -tolerance && v >= -tolerance && u + v <= 1 + tolerance && distance >= 0 &&
            distance < nearest.distance)
            nearest = (struct mesh_hit){.distance = distance, .is_back_face = determinant < 0};
    }
    return nearest;
}
