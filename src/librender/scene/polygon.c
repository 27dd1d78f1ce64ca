#include "scene/polygon.h"

// Positive if a, b and c are counter-clockwise around `normal`.
static float compute_winding(vec3s a, vec3s b, vec3s c, vec3s normal) {
    return glms_vec3_dot(glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a)), normal);
}

bool rf_polygon_is_self_intersecting(const vec3s *points, size_t count) {
    const vec3s z = VEC3(0, 0, 1);
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 2; j < count; j++) {
            vec3s a = points[i], b = points[i + 1], c = points[j], d = points[(j + 1) % count];
            if (compute_winding(a, b, c, z) * compute_winding(a, b, d, z) < 0 &&
                compute_winding(c, d, a, z) * compute_winding(c, d, b, z) < 0)
                return true;
        }
    return false;
}

static vec3s get_ring_position(const struct mesh *mesh, const uint32_t *ring, size_t count, size_t index) {
    return mesh->vertices.items[ring[index % count]].position;
}

vec3s rf_polygon_compute_area_vector(const struct mesh *mesh, const uint32_t *ring, size_t count) {
    vec3s area = VEC3(0, 0, 0);
    for (size_t i = 2; i < count; i++) {
        vec3s first = get_ring_position(mesh, ring, count, 0);
        area = glms_vec3_add(area, glms_vec3_cross(glms_vec3_sub(get_ring_position(mesh, ring, count, i - 1), first),
                                                   glms_vec3_sub(get_ring_position(mesh, ring, count, i), first)));
    }
    return area;
}

static bool is_ear(const struct mesh *mesh, const uint32_t *ring, size_t count, size_t tip, vec3s normal) {
    vec3s a = get_ring_position(mesh, ring, count, tip - 1), b = get_ring_position(mesh, ring, count, tip),
          c = get_ring_position(mesh, ring, count, tip + 1);
    for (size_t i = tip + 2; i < tip + count - 1; i++) {
        vec3s other = get_ring_position(mesh, ring, count, i);
        if (glms_vec3_eqv(other, a) || glms_vec3_eqv(other, b) || glms_vec3_eqv(other, c))
            continue; // the outline returns along a bridge to a hole
        if (compute_winding(a, b, other, normal) >= 0 && compute_winding(b, c, other, normal) >= 0 &&
            compute_winding(c, a, other, normal) >= 0)
            return false;
    }
    return compute_winding(a, b, c, normal) >= 0;
}

// Returns a corner that repeats its successor or ends a spike, and so has no interior side, or 0 if there is none.
static size_t find_degenerate_corner(const struct mesh *mesh, const uint32_t *ring, size_t count) {
    for (size_t tip = 1; tip <= count; tip++) {
        vec3s next = get_ring_position(mesh, ring, count, tip + 1);
        if (glms_vec3_eqv(next, get_ring_position(mesh, ring, count, tip)) ||
            glms_vec3_eqv(next, get_ring_position(mesh, ring, count, tip - 1)))
            return tip;
    }
    return 0;
}

// Returns the index, from 1 to `count`, of the next corner to clip, or 0 if there is none.
static size_t find_ear(const struct mesh *mesh, const uint32_t *ring, size_t count, vec3s normal) {
    size_t degenerate_tip = find_degenerate_corner(mesh, ring, count);
    for (size_t tip = 1; !degenerate_tip && tip <= count; tip++)
        if (is_ear(mesh, ring, count, tip, normal))
            return tip;
    return degenerate_tip;
}

bool rf_polygon_triangulate(struct mesh *mesh, uint32_t *ring, size_t count) {
    vec3s normal = rf_vec3_normalize_safe(rf_polygon_compute_area_vector(mesh, ring, count));
    for (size_t tip; count > 3 && (tip = find_ear(mesh, ring, count, normal));) {
        size_t tip_index = tip % count;
        rf_mesh_add_triangle(mesh, ring[tip - 1], ring[tip_index], ring[(tip + 1) % count]);
        count--;
        rf_memory_move(ring + tip_index, ring + tip_index + 1, (count - tip_index) * sizeof *ring);
    }
    for (size_t i = 2; i < count; i++)
        rf_mesh_add_triangle(mesh, ring[0], ring[i - 1], ring[i]);
    return count <= 3;
}
