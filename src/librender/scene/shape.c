#include "scene/shape.h"

#include "scene/polygon.h"

// A sphere whose facets span less than this angle is within about 1% of a true one.
static constexpr float MAX_FINE_FACET_ANGLE = 0.3F;

struct shape rf_shape_get_default(enum shape_kind kind) {
    struct shape shape = {.kind = kind,
                          .size = VEC3(1, 1, 1),
                          .radius = 1,
                          .top_radius = NAN,
                          .height = 1,
                          .tube_radius = 0.25F,
                          .segment_count = 48,
                          .ring_count = 24};
    if (kind == SHAPE_PLANE)
        shape.segment_count = 1;
    return shape;
}

bool rf_shape_scales_by_radius(const struct shape *shape) {
    return shape->kind != SHAPE_CYLINDER && shape->kind != SHAPE_TORUS;
}

size_t rf_shape_estimate_quad_count(const struct shape *shape) {
    size_t segment_count = (size_t)shape->segment_count;
    if (shape->kind == SHAPE_SPHERE || shape->kind == SHAPE_TORUS)
        return segment_count * (size_t)shape->ring_count;
    return segment_count * (shape->kind == SHAPE_PLANE ? segment_count : shape->kind == SHAPE_CYLINDER ? 3 : 1);
}

vec3s rf_shape_extract_scale(struct shape *shape) {
    vec3s scale = VEC3(1, 1, 1);
    if (shape->kind == SHAPE_BOX || shape->kind == SHAPE_PLANE) {
        scale = VEC3(shape->size.x, shape->size.y, shape->kind == SHAPE_BOX ? shape->size.z : 1);
        shape->size = VEC3(1, 1, 1);
    } else if (rf_shape_scales_by_radius(shape)) {
        scale = glms_vec3_broadcast(shape->radius);
        shape->radius = 1;
    }
    return scale;
}

// Returns the point at `step` of `step_count` on the unit circle. Steps 0 and `step_count` give identical results.
static vec2s sample_unit_circle(int step, int step_count) {
    double angle = 2 * GLM_PI * (step % step_count) / step_count;
    return VEC2((float)cos(angle), (float)sin(angle));
}

typedef void surface_evaluator(const struct shape *shape, int column, int row, struct vertex *vertex);

static void add_grid(struct mesh *mesh, const struct shape *shape, surface_evaluator *evaluate, int column_count,
                     int row_count) {
    uint32_t first = (uint32_t)mesh->vertices.count, stride = (uint32_t)column_count + 1;
    for (int row = 0; row <= row_count; row++)
        for (int column = 0; column <= column_count; column++) {
            struct vertex vertex = {};
            evaluate(shape, column, row, &vertex);
            rf_mesh_add_vertex(mesh, vertex.position, vertex.normal,
                               VEC2((float)column / (float)column_count, (float)row / (float)row_count));
        }
    for (uint32_t row = 0; row < (uint32_t)row_count; row++)
        for (uint32_t index = first + row * stride; index < first + row * stride + stride - 1; index++) {
            rf_mesh_add_triangle(mesh, index, index + 1, index + stride + 1);
            rf_mesh_add_triangle(mesh, index, index + stride + 1, index + stride);
        }
}

static void evaluate_sphere(const struct shape *shape, int column, int row, struct vertex *vertex) {
    vec2s azimuth = sample_unit_circle(column, shape->segment_count),
          polar = sample_unit_circle(row, 2 * shape->ring_count);
    float ring_radius = row == shape->ring_count ? 0 : polar.y;
    vertex->position = vertex->normal = VEC3(-azimuth.x * ring_radius, -polar.x, azimuth.y * ring_radius);
}

static float get_top_radius(const struct shape *shape) {
    return isnan(shape->top_radius) ? shape->radius : shape->top_radius;
}

static void evaluate_cylinder(const struct shape *shape, int column, int row, struct vertex *vertex) {
    vec2s azimuth = sample_unit_circle(column, shape->segment_count);
    float radius = row ? get_top_radius(shape) : shape->radius;
    vertex->position = VEC3(radius * azimuth.y, ((float)row - 0.5F) * shape->height, radius * azimuth.x);
    vertex->normal = glms_vec3_normalize(
        VEC3(azimuth.y * shape->height, shape->radius - get_top_radius(shape), azimuth.x * shape->height));
}

static void evaluate_torus(const struct shape *shape, int column, int row, struct vertex *vertex) {
    vec2s azimuth = sample_unit_circle(column, shape->segment_count), tube = sample_unit_circle(row, shape->ring_count);
    vertex->normal = VEC3(azimuth.x * tube.x, azimuth.y * tube.x, tube.y);
    vertex->position = rf_vec3_add_scaled(VEC3(azimuth.x * shape->radius, azimuth.y * shape->radius, 0), vertex->normal,
                                          shape->tube_radius);
}

static void evaluate_plane(const struct shape *shape, int column, int row, struct vertex *vertex) {
    vertex->position =
        VEC3((float)column / (float)shape->segment_count - 0.5F, (float)row / (float)shape->segment_count - 0.5F, 0);
    vertex->normal = VEC3(0, 0, 1);
}

static void add_triangle_fan(struct mesh *mesh, uint32_t vertex_count) {
    uint32_t first = (uint32_t)mesh->vertices.count - vertex_count;
    for (uint32_t i = 2; i < vertex_count; i++)
        rf_mesh_add_triangle(mesh, first, first + i - 1, first + i);
}

static void add_disc(struct mesh *mesh, int segment_count, vec3s center, vec3s x, vec3s y, float radius) {
    for (int i = 0; i < segment_count; i++) {
        vec2s point = sample_unit_circle(i, segment_count);
        rf_mesh_add_vertex(mesh,
                           rf_vec3_add_scaled(rf_vec3_add_scaled(center, x, radius * point.x), y, radius * point.y),
                           glms_vec3_cross(x, y), VEC2(0.5F + 0.5F * point.x, 0.5F + 0.5F * point.y));
    }
    add_triangle_fan(mesh, (uint32_t)segment_count);
}

static void add_box(struct mesh *mesh) {
    static const vec3s face_axes[6][2] = {// the right and up axes of each face
                                          {{{1, 0, 0}}, {{0, 1, 0}}},  {{{0, 0, -1}}, {{0, 1, 0}}},
                                          {{{-1, 0, 0}}, {{0, 1, 0}}}, {{{0, 0, 1}}, {{0, 1, 0}}},
                                          {{{1, 0, 0}}, {{0, 0, -1}}}, {{{1, 0, 0}}, {{0, 0, 1}}}};
    static const vec2s corners[4] = {{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 1}}};
    for (int face = 0; face < 6; face++) {
        vec3s normal = glms_vec3_cross(face_axes[face][0], face_axes[face][1]);
        for (int i = 0; i < 4; i++) {
            vec3s position = rf_vec3_add_scaled(glms_vec3_scale(normal, 0.5F), face_axes[face][0], corners[i].x - 0.5F);
            rf_mesh_add_vertex(mesh, rf_vec3_add_scaled(position, face_axes[face][1], corners[i].y - 0.5F), normal,
                               corners[i]);
        }
        add_triangle_fan(mesh, 4);
    }
}

// Adds a regular polyhedron with triangular faces, which are the triples of `corners` that are `edge_length` apart.
static void add_regular_polyhedron(struct mesh *mesh, const vec3s *corners, int count, float edge_length) {
    constexpr float tolerance = 1.001F;
    for (int triple = 0; triple < count * count * count; triple++) {
        int index[3] = {triple / count / count, triple / count % count, triple % count};
        vec3s a = corners[index[0]], b = corners[index[1]], c = corners[index[2]];
        vec3s normal = glms_vec3_normalize(glms_vec3_add(glms_vec3_add(a, b), c));
        if (index[0] >= index[1] || index[0] >= index[2] || glms_vec3_dot(glms_vec3_cross(a, b), c) <= 0 ||
            glms_vec3_distance(a, b) + glms_vec3_distance(b, c) + glms_vec3_distance(c, a) >
                3 * edge_length * tolerance)
            continue;
        for (int i = 0; i < 3; i++)
            rf_mesh_add_vertex(mesh, glms_vec3_normalize(corners[index[i]]), normal,
                               VEC2(i == 2 ? 0.5F : (float)i, i == 2));
        add_triangle_fan(mesh, 3);
    }
}

static void add_octahedron(struct mesh *mesh) {
    vec3s corners[6] = {};
    for (int i = 0; i < 6; i++)
        corners[i].raw[i / 2] = i % 2 ? -1 : 1;
    add_regular_polyhedron(mesh, corners, 6, GLM_SQRT2f);
}

static void add_icosahedron(struct mesh *mesh) {
    constexpr float golden_ratio = 1.61803399F;
    vec3s corners[12] = {};
    for (int i = 0; i < 12; i++) {
        corners[i].raw[i / 4] = i & 1 ? -1 : 1;
        corners[i].raw[(i / 4 + 1) % 3] = i & 2 ? -golden_ratio : golden_ratio;
    }
    add_regular_polyhedron(mesh, corners, 12, 2);
}

static bool add_polygon(struct mesh *mesh, const struct point_list *outline) {
    const vec3s *points = outline->items;
    size_t count = outline->count;
    if (count < 3 || count > MAX_FACE_VERTICES || rf_polygon_is_self_intersecting(points, count))
        return false;
    struct aabb bounds = AABB_EMPTY;
    for (size_t i = 0; i < count; i++)
        rf_aabb_add_point(&bounds, points[i]);
    uint32_t ring[MAX_FACE_VERTICES];
    for (size_t i = 0; i < count; i++) {
        vec3s uv = glms_vec3_div(glms_vec3_sub(points[i], bounds.min), glms_vec3_sub(bounds.max, bounds.min));
        ring[i] = rf_mesh_add_vertex(mesh, VEC3(points[i].x, points[i].y, 0), VEC3(0, 0, 1), VEC2(uv.x, uv.y));
    }
    bool is_clockwise = rf_polygon_compute_area_vector(mesh, ring, count).z <= 0;
    for (size_t i = 0; is_clockwise && i < count; i++)
        ring[i] = (uint32_t)(count - 1 - i);
    return rf_polygon_triangulate(mesh, ring, count) && mesh->indices.count;
}

bool rf_shape_build_mesh(const struct shape *shape, const struct point_list *outline, struct mesh *mesh) {
    const vec3s x = VEC3(1, 0, 0), y = VEC3(0, 1, 0), z = VEC3(0, 0, 1);
    bool is_valid = true;
    rf_mesh_finish(mesh);
    switch (shape->kind) {
    case SHAPE_NONE:
    case SHAPE_MESH:
        break;
    case SHAPE_BOX:
        add_box(mesh);
        break;
    case SHAPE_SPHERE:
        add_grid(mesh, shape, evaluate_sphere, shape->segment_count, shape->ring_count);
        mesh->is_unit_sphere = true;
        mesh->is_finely_tessellated =
            hypotf(TWO_PI / (float)shape->segment_count, TWO_PI / 2 / (float)shape->ring_count) <= MAX_FINE_FACET_ANGLE;
        break;
    case SHAPE_CYLINDER:
        add_grid(mesh, shape, evaluate_cylinder, shape->segment_count, 1);
        add_disc(mesh, shape->segment_count, glms_vec3_scale(y, shape->height / 2), z, x, get_top_radius(shape));
        add_disc(mesh, shape->segment_count, glms_vec3_scale(y, -shape->height / 2), z, glms_vec3_negate(x),
                 shape->radius);
        break;
    case SHAPE_TORUS:
        add_grid(mesh, shape, evaluate_torus, shape->segment_count, shape->ring_count);
        break;
    case SHAPE_DISC:
        add_disc(mesh, shape->segment_count, VEC3(0, 0, 0), x, y, 1);
        break;
    case SHAPE_PLANE:
        add_grid(mesh, shape, evaluate_plane, shape->segment_count, shape->segment_count);
        break;
    case SHAPE_OCTAHEDRON:
        add_octahedron(mesh);
        break;
    case SHAPE_ICOSAHEDRON:
        add_icosahedron(mesh);
        break;
    case SHAPE_POLYGON:
        is_valid = add_polygon(mesh, outline);
        break;
    }
    if (shape->flat_shaded)
        rf_mesh_compute_flat_normals(mesh);
    rf_mesh_update_derived_data(mesh);
    return is_valid;
}
