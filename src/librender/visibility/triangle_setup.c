#include "visibility/triangle_setup.h"

#include "pass/draw_geometry.h"
#include "visibility/simd.h"

// The bits of an outcode, and the order of clipping. Bits 0 to 2 are x, y and z above w; 4 to 6 are x and y below -w
// and z below 0.
static constexpr int FIRST_USER_PLANE = 8;
static constexpr int PLANE_COUNT = FIRST_USER_PLANE + DRAW_CLIP_PLANE_COUNT;
static constexpr unsigned SIDE_PLANES = 0x33;
static constexpr unsigned DEPTH_PLANES = 0x44;
static constexpr unsigned INVALID_VERTEX = 1U << PLANE_COUNT;
static constexpr size_t MAX_POLYGON_VERTICES = 3 + PLANE_COUNT;

struct projected_vertex {
    float4 clip;
    union {
        int4 lanes;
        struct {
            int32_t x, y; // in subpixels; these and `depth` are valid only if `outcode` is 0
            float depth;
            unsigned outcode;
        };
    };
    float plane_distances[DRAW_CLIP_PLANE_COUNT]; // only for a clipped draw
    unsigned incident_plane_mask;                 // likewise: the planes that it lies in, within rounding
};

struct draw_setup {
    struct triangle_sink *sink;
    const struct view *view;
    const struct mesh *mesh;
    mat4s model_matrix, view_projection;
    mat3s normal_matrix;
    struct draw_clipping clipping;
    bool is_clipped;
    unsigned plane_mask;
    float4 viewport_scale, viewport_offset;
    int front_sign; // of the area of a front face
    bool keeps_counter_clockwise, keeps_clockwise;
    // Sample positions are `first_sample` subpixels past the multiples of 1 << sample_step_bits on both axes.
    int first_sample, sample_step_bits;
};

// The points' x, y and z are given, and w is 1.
SIMD_INLINE void transform_points(const mat4s *matrix, const float8 points[3], int row_count, float8 *result) {
    for (int row = 0; row < row_count; row++)
        result[row] = matrix->raw[0][row] * points[0] + matrix->raw[1][row] * points[1] +
                      matrix->raw[2][row] * points[2] + matrix->raw[3][row];
}

// Eight points, with one vector for each coordinate.
struct point_group {
    float8 positions[3]; // eye-relative
    float8 clip[4];
    float8 window[3];
    int8 outcodes;
};

SIMD_INLINE void project_points(const struct draw_setup *setup, const float8 object_positions[3],
                                struct point_group *group) {
    transform_points(&setup->model_matrix, object_positions, 3, group->positions);
    transform_points(&setup->view_projection, group->positions, 4, group->clip);
    float8 w = group->clip[3], inverse_w = 1 / w, sum = w;
    int8 outcodes = {};
    for (int axis = 0; axis < 3; axis++) {
        float8 coordinate = group->clip[axis];
        outcodes |= ((coordinate > w) & 1 << axis) | ((coordinate < (axis == 2 ? (float8){} : -w)) & 16 << axis);
        group->window[axis] = coordinate * inverse_w * setup->viewport_scale[axis] + setup->viewport_offset[axis];
        sum += coordinate;
    }
    group->outcodes = (outcodes & (int32_t)setup->plane_mask) | ((sum * 0 != 0) & (int32_t)INVALID_VERTEX);
}

// Adding the bias leaves the nearest integer in the low bits. The subtraction wraps for a point outside the viewport.
static constexpr float ROUNDING_BIAS = 0x1.8p23F;
static constexpr uint32_t ROUNDING_BIAS_BITS = 0x4B400000;
#define SNAP_TO_SUBPIXELS(uint_type, window)                                                                           \
    ((uint_type)((window) * (float)(1 << SUBPIXEL_BITS) + ROUNDING_BIAS) - ROUNDING_BIAS_BITS)

// As rf_clip_distance in surface.vert.
static void compute_plane_distances(const struct draw_setup *setup, vec3s position, vec3s object_normal,
                                    struct projected_vertex *vertex) {
    constexpr float min_height = 1e-20F;
    constexpr float relative_tolerance = 4 * FLT_EPSILON;
    const struct draw_clipping *clipping = &setup->clipping;
    vec3s normal = glms_mat3_mulv(setup->normal_matrix, object_normal);
    float height = glms_vec3_dot(normal, rf_view_get_ray_direction(setup->view, position)),
          range = glms_vec3_norm(position);
    vertex->incident_plane_mask = 0;
    for (int i = 0; i < DRAW_CLIP_PLANE_COUNT; i++) {
        vec4s plane = clipping->planes[i];
        vec3s gradient = rf_vec3_add_scaled(glms_vec3_scale(glms_vec3(plane), height), normal,
                                            rf_view_get_plane_side(setup->view, plane));
        float slope = fabsf(glms_vec3_dot(gradient, clipping->overlap.col[0])) +
                      fabsf(glms_vec3_dot(gradient, clipping->overlap.col[1]));
        float overlap = glm_min(slope / glm_max(fabsf(height), min_height), clipping->overlap.col[2].x);
        float distance = rf_plane_compute_distance(plane, position) + overlap * vertex->clip[3];
        bool is_incident = fabsf(distance) < relative_tolerance * range * glms_vec3_norm(glms_vec3(plane));
        vertex->plane_distances[i] = is_incident ? 0 : distance;
        vertex->incident_plane_mask |= (unsigned)is_incident << i;
        vertex->outcode |= (unsigned)(vertex->plane_distances[i] < 0) << (FIRST_USER_PLANE + i);
    }
}

// Projects the mesh's vertices at `indices`, or its first ones for nullptr. `vertices` has room for a multiple of 8.
SIMD_INLINE void project_vertices(const struct draw_setup *setup, const uint32_t *indices, size_t count,
                                  struct projected_vertex *vertices) {
    for (size_t first = 0; first < count; first += 8, vertices += 8) {
        const void *sources[8];
        for (size_t i = 0; i < 8; i++) {
            size_t index = MIN(first + i, count - 1);
            sources[i] = &setup->mesh->vertices.items[indices ? indices[index] : index];
        }
        float8 positions[4];
        rf_float8_load_transposed(sources, positions);
        struct point_group group;
        project_points(setup, positions, &group);
        float8 lanes[] = {(float8)SNAP_TO_SUBPIXELS(uint8, group.window[0]),
                          (float8)SNAP_TO_SUBPIXELS(uint8, group.window[1]), group.window[2], (float8)group.outcodes};
        rf_float8_store_transposed(group.clip, sizeof *vertices / sizeof(float), (float *)&vertices->clip);
        rf_float8_store_transposed(lanes, sizeof *vertices / sizeof(float), (float *)&vertices->lanes);
        for (int i = 0; i < 8 && setup->is_clipped; i++)
            compute_plane_distances(setup, VEC3(group.positions[0][i], group.positions[1][i], group.positions[2][i]),
                                    ((const struct vertex *)sources[i])->normal, &vertices[i]);
    }
}

SIMD_INLINE double4 cross_xyw(double4 a, double4 b) {
    return __builtin_shufflevector(a, a, 1, 3, 2, 0) * __builtin_shufflevector(b, b, 3, 0, 2, 1) -
           __builtin_shufflevector(a, a, 3, 0, 2, 1) * __builtin_shufflevector(b, b, 1, 3, 2, 0);
}

// Solves for the plane in homogeneous coordinates, which works for corners behind the eye too.
SIMD_INLINE struct depth_plane compute_depth_plane(const struct draw_setup *setup,
                                                   const struct projected_vertex *const corners[3]) {
    double4 a = __builtin_convertvector(corners[0]->clip, double4),
            b = __builtin_convertvector(corners[1]->clip, double4) - a,
            c = __builtin_convertvector(corners[2]->clip, double4) - a;
    double4 normal = cross_xyw(b, c), plane = normal * a[2] + cross_xyw(c, a) * b[2] + cross_xyw(a, b) * c[2];
    double determinant = normal[0] * a[0] + normal[1] * a[1] + normal[3] * a[3];
    if (determinant == 0)
        return (struct depth_plane){.at_origin = corners[0]->depth};
    plane /= determinant * (double4){setup->viewport_scale[0], setup->viewport_scale[1], 1, 1};
    return (struct depth_plane){.at_origin = plane[3] - plane[0] * setup->viewport_offset[0] -
                                             plane[1] * setup->viewport_offset[1],
                                .dx = plane[0],
                                .dy = plane[1]};
}

// Twice the area, positive if the corners are counter-clockwise. The subtraction wraps for a vertex that is not
// snapped.
SIMD_INLINE int64_t compute_signed_area(const struct projected_vertex *a, const struct projected_vertex *b,
                                        const struct projected_vertex *c) {
    int4 first = (int4)((uint4)b->lanes - (uint4)a->lanes), second = (int4)((uint4)c->lanes - (uint4)a->lanes);
    return (int64_t)first[0] * second[1] - (int64_t)first[1] * second[0];
}

// Returns false for a triangle that is culled, or lies between the rows or the columns of samples. It has no branch,
// since the result cannot be predicted.
SIMD_INLINE bool may_cover_samples(const struct draw_setup *setup, const struct projected_vertex *a,
                                   const struct projected_vertex *b, const struct projected_vertex *c) {
    int4 b_is_less = b->lanes < a->lanes, low = INT_SELECT(b_is_less, b->lanes, a->lanes),
         high = INT_SELECT(b_is_less, a->lanes, b->lanes);
    low = INT_SELECT(c->lanes < low, c->lanes, low);
    high = INT_SELECT(c->lanes > high, c->lanes, high);
    uint4 first_sample = (uint4){} + (unsigned)setup->first_sample;
    int4 misses = ((uint4)high - first_sample) >> setup->sample_step_bits ==
                  ((uint4)low - first_sample - 1) >> setup->sample_step_bits;
    int64_t area = compute_signed_area(a, b, c);
    return ((rf_int4_get_sign_mask(misses) & 3) == 0) &
           (((area > 0) & setup->keeps_counter_clockwise) | ((area < 0) & setup->keeps_clockwise));
}

// `corners` lie within the viewport, and may cover samples. `source` are the corners before clipping.
SIMD_INLINE void emit_triangle(const struct draw_setup *setup, const struct projected_vertex *const corners[3],
                               const struct projected_vertex *const source[3], uint32_t triangle_index,
                               uint32_t primitive_index) {
    const struct projected_vertex *a = corners[0], *b = corners[1], *c = corners[2];
    int min_x = MIN(a->x, MIN(b->x, c->x)), max_x = MAX(a->x, MAX(b->x, c->x));
    int min_y = MIN(a->y, MIN(b->y, c->y)), max_y = MAX(a->y, MAX(b->y, c->y));
    int first = setup->first_sample;
    int64_t area = compute_signed_area(a, b, c);
    bool is_front_facing = area * setup->front_sign > 0;
    struct gl_rect pixels =
        rf_gl_rect_intersect(setup->sink->scissor, (struct gl_rect){.x0 = (min_x + first - 1) >> SUBPIXEL_BITS,
                                                                    .y0 = (min_y + first - 1) >> SUBPIXEL_BITS,
                                                                    .x1 = ((max_x - first) >> SUBPIXEL_BITS) + 1,
                                                                    .y1 = ((max_y - first) >> SUBPIXEL_BITS) + 1});
    if (rf_gl_rect_is_empty(pixels))
        return;
    b = corners[area > 0 ? 1 : 2];
    c = corners[area > 0 ? 2 : 1];
    bool is_whole = corners == source;
    bool lies_in_clip_plane = setup->is_clipped && (source[0]->incident_plane_mask & source[1]->incident_plane_mask &
                                                    source[2]->incident_plane_mask);
    float min_depth = glm_min(a->depth, glm_min(b->depth, c->depth)),
          max_depth = glm_max(a->depth, glm_max(b->depth, c->depth));
    setup->sink->add_triangle(setup->sink,
                              &(struct screen_triangle){.x = {a->x, b->x, c->x},
                                                        .y = {a->y, b->y, c->y},
                                                        .pixels = pixels,
                                                        .depth = compute_depth_plane(setup, source),
                                                        .min_depth = is_whole ? glm_clamp_zo(min_depth) : 0,
                                                        .max_depth = is_whole ? glm_clamp_zo(max_depth) : 1,
                                                        .triangle_index = triangle_index,
                                                        .primitive_index = primitive_index,
                                                        .is_front_facing = is_front_facing,
                                                        .lies_in_clip_plane = lies_in_clip_plane});
}

static float get_plane_distance(const struct projected_vertex *vertex, int plane) {
    if (plane >= FIRST_USER_PLANE)
        return vertex->plane_distances[plane - FIRST_USER_PLANE];
    float coordinate = vertex->clip[plane % 4];
    return plane < 4 ? vertex->clip[3] - coordinate : plane % 4 == 2 ? coordinate : vertex->clip[3] + coordinate;
}

// Interpolates from the end that is nearer to the plane, so that the triangles on both sides of an edge agree.
static struct projected_vertex intersect_edge(const struct projected_vertex *inside,
                                              const struct projected_vertex *outside, int plane) {
    bool from_inside = get_plane_distance(inside, plane) <= -get_plane_distance(outside, plane);
    const struct projected_vertex *start = from_inside ? inside : outside, *end = from_inside ? outside : inside;
    float distance = get_plane_distance(start, plane), t = distance / (distance - get_plane_distance(end, plane));
    struct projected_vertex vertex = {.clip = start->clip + (end->clip - start->clip) * t};
    for (int i = 0; i < DRAW_CLIP_PLANE_COUNT; i++)
        vertex.plane_distances[i] = glm_lerp(start->plane_distances[i], end->plane_distances[i], t);
    return vertex;
}

// One step of Sutherland-Hodgman. Returns the new vertex count.
static size_t clip_polygon(const struct projected_vertex *polygon, size_t count, int plane,
                           struct projected_vertex *result) {
    size_t result_count = 0;
    for (size_t i = 0; i < count && result_count + 2 <= MAX_POLYGON_VERTICES; i++) {
        const struct projected_vertex *vertex = &polygon[i], *next = &polygon[(i + 1) % count];
        bool is_inside = get_plane_distance(vertex, plane) >= 0;
        if (is_inside)
            result[result_count++] = *vertex;
        if (is_inside != (get_plane_distance(next, plane) >= 0))
            result[result_count++] = intersect_edge(is_inside ? vertex : next, is_inside ? next : vertex, plane);
    }
    return result_count;
}

static void clip_triangle(const struct draw_setup *setup, const struct projected_vertex *const corners[3],
                          uint32_t triangle_index, uint32_t primitive_index) {
    static const int plane_order[] = {0, 4, 1, 5, 6, 2, FIRST_USER_PLANE, FIRST_USER_PLANE + 1, FIRST_USER_PLANE + 2};
    static_assert(ARRAY_SIZE(plane_order) == 6 + DRAW_CLIP_PLANE_COUNT);
    unsigned planes = corners[0]->outcode | corners[1]->outcode | corners[2]->outcode;
    struct projected_vertex buffers[2][MAX_POLYGON_VERTICES], *polygon = buffers[0];
    size_t count = planes & INVALID_VERTEX ? 0 : 3;
    for (size_t i = 0; i < count; i++)
        polygon[i] = setup->is_clipped ? *corners[i] : (struct projected_vertex){.clip = corners[i]->clip};
    for (size_t i = 0; i < ARRAY_SIZE(plane_order) && count >= 3; i++) {
        if (!(planes >> plane_order[i] & 1))
            continue;
        struct projected_vertex *result = buffers[polygon == buffers[0]];
        count = clip_polygon(polygon, count, plane_order[i], result);
        polygon = result;
    }
    for (size_t i = 0; i < count; i++) {
        // Rounding can leave a vertex outside the viewport, by far if it is next to the eye.
        float4 *clip = &polygon[i].clip;
        (*clip)[3] = glm_max((*clip)[3], FLT_MIN);
        for (int axis = 0; axis < 2; axis++)
            (*clip)[axis] = glm_clamp((*clip)[axis], -(*clip)[3], (*clip)[3]);
        float4 window = *clip * (1 / (*clip)[3]) * setup->viewport_scale + setup->viewport_offset;
        polygon[i].lanes = (int4)SNAP_TO_SUBPIXELS(uint4, window);
        polygon[i].depth = window[2];
    }
    for (size_t i = 2; i < count; i++)
        if (may_cover_samples(setup, polygon, &polygon[i - 1], &polygon[i]))
            emit_triangle(setup, (const struct projected_vertex *const[]){polygon, &polygon[i - 1], &polygon[i]},
                          corners, triangle_index, primitive_index);
}

// Returns false for a triangle that neither needs clipping nor may cover a sample.
SIMD_INLINE bool is_triangle_needed(const struct draw_setup *setup, const struct projected_vertex *a,
                                    const struct projected_vertex *b, const struct projected_vertex *c) {
    bool needs_clipping = a->outcode | b->outcode | c->outcode;
    return (needs_clipping | may_cover_samples(setup, a, b, c)) & !(a->outcode & b->outcode & c->outcode);
}

SIMD_INLINE void process_triangle(const struct draw_setup *setup, const struct projected_vertex *a,
                                  const struct projected_vertex *b, const struct projected_vertex *c,
                                  uint32_t triangle_index, uint32_t primitive_index) {
    const struct projected_vertex *const corners[] = {a, b, c};
    if (a->outcode | b->outcode | c->outcode)
        clip_triangle(setup, corners, triangle_index, primitive_index);
    else
        emit_triangle(setup, corners, corners, triangle_index, primitive_index);
}

SIMD_TARGET_CLONES static void process_mesh(const struct draw_setup *setup, struct projected_vertex *vertices) {
    const struct mesh *mesh = setup->mesh;
    project_vertices(setup, nullptr, mesh->vertices.count, vertices);
    uint32_t face_index = 0;
    for (uint32_t i = 0; i < mesh->indices.count / 3; i++) {
        const uint32_t *corners = mesh->indices.items + (size_t)3 * i;
        const struct projected_vertex *a = &vertices[corners[0]], *b = &vertices[corners[1]],
                                      *c = &vertices[corners[2]];
        face_index += face_index + 1 < mesh->faces.count && mesh->faces.items[face_index + 1].first_index == 3 * i;
        if (is_triangle_needed(setup, a, b, c))
            process_triangle(setup, a, b, c, i, mesh->faces.count ? face_index : i);
    }
}

// `margin` is how far rounding may move a vertex in object space.
SIMD_INLINE bool is_box_needed(const struct draw_setup *setup, const struct aabb *box, float margin) {
    constexpr float depth_margin = 1e-5F;
    const int8 corner_indices = {0, 1, 2, 3, 4, 5, 6, 7};
    float8 corners[3];
    for (int axis = 0; axis < 3; axis++)
        corners[axis] = FLOAT8_SELECT((corner_indices & 1 << axis) != 0, (float8){} + (box->max.raw[axis] + margin),
                                      (float8){} + (box->min.raw[axis] - margin));
    struct point_group group;
    project_points(setup, corners, &group);
    int32_t all_outside = -1;
    for (int i = 0; i < 8; i++)
        all_outside &= group.outcodes[i];
    int8 is_behind_eye = group.clip[3] <= 0;
    if (all_outside || INT8_GET_SIGN_MASK(is_behind_eye))
        return !all_outside;
    vec4s low = glms_vec4_fill(INFINITY), high = glms_vec4_fill(-INFINITY);
    for (int i = 0; i < 8; i++) {
        vec4s corner = VEC4(group.window[0][i], group.window[1][i], group.window[2][i], 0);
        low = glms_vec4_minv(low, corner);
        high = glms_vec4_maxv(high, corner);
    }
    struct triangle_sink *sink = setup->sink;
    struct gl_rect pixels = rf_gl_rect_cover_bounds(
        glms_vec4_muladds(VEC4(-1, -1, 1, 1), RASTER_ERROR_PIXELS, VEC4(low.x, low.y, high.x, high.y)), sink->scissor);
    if (rf_gl_rect_is_empty(pixels))
        return false;
    return !sink->is_region_needed || sink->is_region_needed(sink, pixels, high.z * (1 + depth_margin));
}

SIMD_TARGET_CLONES static void process_cluster(const struct draw_setup *setup, const struct mesh_clusters *clusters,
                                               const struct cluster *cluster, float margin) {
    static_assert(MAX_CLUSTER_VERTICES % 8 == 0);
    if (!is_box_needed(setup, &cluster->bounds, margin))
        return;
    struct projected_vertex vertices[MAX_CLUSTER_VERTICES];
    project_vertices(setup, clusters->vertices.items + cluster->first_vertex, cluster->vertex_count, vertices);
    const uint8_t (*triangles)[3] = (const void *)(clusters->corners.items + cluster->first_corner);
    uint32_t needed[MAX_CLUSTER_TRIANGLES] = {}, needed_count = 0;
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        needed[needed_count] = i;
        needed_count += is_triangle_needed(setup, &vertices[triangles[i][0]], &vertices[triangles[i][1]],
                                           &vertices[triangles[i][2]]);
    }
    for (const uint32_t *index = needed; index < needed + needed_count; index++) {
        const uint8_t *corners = triangles[*index];
        process_triangle(setup, &vertices[corners[0]], &vertices[corners[1]], &vertices[corners[2]],
                         cluster->first_triangle + *index, cluster->first_triangle + *index);
    }
}

static void process_clusters(const struct draw_setup *setup, const struct mesh_clusters *clusters) {
    vec3s eye = rf_mat4_get_translation(glms_mat4_inv(setup->model_matrix));
    struct aabb bounds = setup->mesh->bounds;
    float margin = 8 * FLT_EPSILON * (glms_vec3_norm(eye) + glms_vec3_norm(bounds.min) + glms_vec3_norm(bounds.max));
    LIST_FOR_EACH (cluster, clusters->clusters)
        process_cluster(setup, clusters, cluster, margin);
}

void rf_triangle_setup_process_draw(struct triangle_setup *setup, const struct view *view, const struct draw *draw,
                                    bool culls_back_faces, struct triangle_sink *sink) {
    const struct surface *surface = draw->surface;
    const struct mesh *mesh = surface->item.mesh;
    float half_width = (float)view->options->width / 2, half_height = (float)view->options->height / 2;
    struct draw_setup draw_setup = {
        .sink = sink,
        .view = view,
        .mesh = mesh,
        .model_matrix = surface->item.matrix,
        .view_projection = rf_draw_compute_view_projection(view, draw, GUARD_BAND_PIXELS),
        .is_clipped = surface->clipped || surface->item.is_clipped,
        .plane_mask = rf_draw_clamps_depth(draw) ? SIDE_PLANES : SIDE_PLANES | DEPTH_PLANES,
        .viewport_scale = {half_width + GUARD_BAND_PIXELS, half_height + GUARD_BAND_PIXELS, 1},
        .viewport_offset = {half_width, half_height},
        .front_sign = surface->winding_flipped ? -1 : 1,
        .keeps_counter_clockwise = !culls_back_faces || !surface->winding_flipped,
        .keeps_clockwise = !culls_back_faces || surface->winding_flipped,
        .first_sample = (1 << SUBPIXEL_BITS) / (2 * sink->sample_count),
        .sample_step_bits = SUBPIXEL_BITS - __builtin_ctz((unsigned)sink->sample_count)};
    if (draw_setup.is_clipped) {
        draw_setup.clipping = rf_draw_compute_clipping(view, draw);
        draw_setup.normal_matrix = rf_mat4_compute_normal_matrix(surface->item.matrix);
    }
    if (rf_surface_has_persistent_mesh(surface) && mesh->indices.count / 3 > MAX_SMALL_MESH_TRIANGLES) {
        process_clusters(&draw_setup, rf_cluster_cache_get_clusters(&setup->clusters, mesh));
        return;
    }
    LIST_RESIZE(setup->vertices, mesh->vertices.count + 8);
    process_mesh(&draw_setup, setup->vertices.items);
}

void rf_triangle_setup_finish(struct triangle_setup *setup) {
    rf_cluster_cache_finish(&setup->clusters);
    LIST_FREE(setup->vertices);
}
