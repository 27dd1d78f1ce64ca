// Vector math, polygons, shapes and meshes, against values computed by hand.
#include "scene/polygon.h"
#include "scene/shape.h"
#include "scene_fixture.h"

static const struct aabb unit_cube = {.min = {{-0.5F, -0.5F, -0.5F}}, .max = {{0.5F, 0.5F, 0.5F}}};

static void build_shape(struct mesh *mesh, enum shape_kind kind) {
    struct shape shape = rf_shape_get_default(kind);
    assert_true(rf_shape_build_mesh(&shape, nullptr, mesh));
}

static vec3s get_position(const struct mesh *mesh, size_t index) {
    return mesh->vertices.items[mesh->indices.items[index]].position;
}

// Returns the signed volume, which is positive if the triangles are counter-clockwise from outside.
static float compute_volume(const struct mesh *mesh) {
    float volume = 0;
    for (size_t i = 0; i < mesh->indices.count; i += 3)
        volume += glms_vec3_dot(get_position(mesh, i),
                                glms_vec3_cross(get_position(mesh, i + 1), get_position(mesh, i + 2))) /
                  6;
    return volume;
}

TEST(trs_matrix_applies_scale_then_rotation_then_translation) {
    mat4s matrix = rf_mat4_compose_trs(VEC3(1, 2, 3), VEC3(0, 0, TWO_PI / 4), VEC3(2, 1, 1));
    assert_vec3_equal(rf_mat4_transform_point(matrix, VEC3(1, 0, 0)), 1, 4, 3);
    assert_near(rf_mat4_get_max_scale(matrix), 2, 1e-6);
    assert_false(rf_mat4_is_similarity(matrix, 1e-3F));
    assert_false(rf_mat4_is_mirrored(matrix));
    assert_near(rf_aabb_compute_max_plane_distance(unit_cube, matrix, VEC4(0, 1, 0, 0)), 3, 1e-5);
    assert_near(rf_aabb_compute_world_sphere(unit_cube, matrix).radius, sqrtf(1.5F), 1e-5);
}

TEST(look_at_is_orthonormal_when_looking_along_up) {
    mat4s pose = rf_mat4_look_at(VEC3(0, 5, 0), VEC3(0, 0, 0), VEC3(0, 1, 0));
    assert_vec3_equal(rf_mat4_get_axis(pose, 2), 0, 1, 0);
    assert_true(rf_mat4_is_similarity(pose, 1e-6F));
}

TEST(reflection_matrix_mirrors_points_in_the_plane) {
    mat4s reflection = rf_plane_compute_reflection(VEC4(0, 1, 0, -2));
    assert_vec3_equal(rf_mat4_transform_point(reflection, VEC3(1, 5, 3)), 1, -1, 3);
    assert_true(rf_mat4_is_mirrored(reflection));
}

TEST(make_invertible_accepts_rank_2_and_rejects_rank_1) {
    mat4s planar = glms_scale_make(VEC3(2, 0, 2)), linear = glms_scale_make(VEC3(2, 0, 0));
    assert_true(rf_mat4_make_invertible(&planar));
    assert_true(planar.m11 > 0 && planar.m11 < 1e-5F);
    assert_false(rf_mat4_make_invertible(&linear));
}

TEST(normalize_safe_handles_zero_and_huge_vectors) {
    assert_vec3_equal(rf_vec3_normalize_safe(VEC3(0, 0, 0)), 0, 0, 0);
    assert_vec3_equal(rf_vec3_normalize_safe(VEC3(3e30F, 4e30F, 0)), 0.6F, 0.8F, 0);
}

TEST(closed_shapes_have_their_analytic_volume) {
    static const struct {
        enum shape_kind kind;
        double volume;
    } cases[] = {{SHAPE_BOX, 1},
                 {SHAPE_SPHERE, 4 * M_PI / 3},
                 {SHAPE_CYLINDER, M_PI},
                 {SHAPE_TORUS, M_PI * M_PI / 8},
                 {SHAPE_OCTAHEDRON, 4.0 / 3},
                 {SHAPE_ICOSAHEDRON, 2.536}};
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        build_shape(&mesh, cases[i].kind);
        assert_near(compute_volume(&mesh) / cases[i].volume, 1, 0.02);
    }
}

TEST(extract_scale_leaves_a_unit_shape) {
    struct shape box = rf_shape_get_default(SHAPE_BOX);
    box.size = VEC3(2, 3, 4);
    assert_vec3_equal(rf_shape_extract_scale(&box), 2, 3, 4);
    assert_vec3_equal(box.size, 1, 1, 1);
}

TEST(concave_polygon_is_triangulated_inside_its_outline) {
    vec3s l_shape[] = {{{0, 0, 0}}, {{0, 2, 0}}, {{1, 2, 0}}, {{1, 1, 0}}, {{2, 1, 0}}, {{2, 0, 0}}}; // clockwise
    struct shape shape = rf_shape_get_default(SHAPE_POLYGON);
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    assert_true(rf_shape_build_mesh(&shape, &(struct point_list){.items = l_shape, .count = 6}, &mesh));
    float area = 0;
    for (size_t i = 0; i < mesh.indices.count; i += 3) {
        float triangle_area = rf_polygon_compute_area_vector(&mesh, mesh.indices.items + i, 3).z / 2;
        assert_true(triangle_area > 0);
        area += triangle_area;
    }
    assert_near(area, 3, 1e-6);
}

TEST(self_intersecting_outline_is_detected) {
    const vec3s bowtie[] = {{{0, 0, 0}}, {{1, 1, 0}}, {{1, 0, 0}}, {{0, 1, 0}}};
    assert_true(rf_polygon_is_self_intersecting(bowtie, 4));
    assert_false(rf_polygon_is_self_intersecting(bowtie, 3));
}

TEST(box_has_six_faces_and_unit_bounds) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    build_shape(&mesh, SHAPE_BOX);
    assert_int_equal(mesh.faces.count, 6);
    assert_memory_equal(&mesh.bounds, &unit_cube, sizeof unit_cube);
    rf_mesh_add_triangle(&mesh, 0, 1, 1); // degenerate
    assert_int_equal(mesh.indices.count, 36);
}

TEST(smooth_normals_keep_creases_and_welding_merges_duplicates) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    build_shape(&mesh, SHAPE_BOX);
    rf_mesh_compute_smooth_normals(&mesh);
    assert_int_equal(mesh.vertices.count, 36);
    assert_vec3_equal(mesh.vertices.items[0].normal, 0, 0, 1);
    rf_mesh_weld_vertices(&mesh);
    assert_int_equal(mesh.vertices.count, 24);
    assert_near(compute_volume(&mesh), 1, 1e-6);
}

TEST(tangents_follow_u_and_invalid_normals_are_repaired) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    build_shape(&mesh, SHAPE_PLANE);
    rf_mesh_compute_tangents(&mesh);
    assert_vec3_equal(glms_vec3_normalize(glms_vec3(mesh.extras.items[0].tangent)), 1, 0, 0);
    mesh.vertices.items[0].normal.x = NAN;
    rf_mesh_repair_normals(&mesh);
    assert_vec3_equal(mesh.vertices.items[0].normal, 0, 0, 1);
}

TEST(raycast_reports_distance_and_back_faces) {
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    build_shape(&mesh, SHAPE_BOX);
    struct mesh_hit hit = rf_mesh_raycast(&mesh, VEC3(0, 0, 4.5F), VEC3(0, 0, -2));
    assert_near(hit.distance, 2, 1e-6);
    assert_false(hit.is_back_face);
    assert_true(rf_mesh_raycast(&mesh, VEC3(0, 0, 0), VEC3(0, 0, -1)).is_back_face);
    assert_true(isinf(rf_mesh_raycast(&mesh, VEC3(1, 0, 4), VEC3(0, 0, -1)).distance));
    build_shape(&mesh, SHAPE_SPHERE);
    assert_near(rf_mesh_raycast(&mesh, VEC3(0.6F, 0, 4), VEC3(0, 0, -1)).distance, 3.2, 1e-5);
}

TEST_MAIN(TEST_ENTRY(trs_matrix_applies_scale_then_rotation_then_translation),
          TEST_ENTRY(look_at_is_orthonormal_when_looking_along_up),
          TEST_ENTRY(reflection_matrix_mirrors_points_in_the_plane),
          TEST_ENTRY(make_invertible_accepts_rank_2_and_rejects_rank_1),
          TEST_ENTRY(normalize_safe_handles_zero_and_huge_vectors),
          TEST_ENTRY(closed_shapes_have_their_analytic_volume), TEST_ENTRY(extract_scale_leaves_a_unit_shape),
          TEST_ENTRY(concave_polygon_is_triangulated_inside_its_outline),
          TEST_ENTRY(self_intersecting_outline_is_detected), TEST_ENTRY(box_has_six_faces_and_unit_bounds),
          TEST_ENTRY(smooth_normals_keep_creases_and_welding_merges_duplicates),
          TEST_ENTRY(tangents_follow_u_and_invalid_normals_are_repaired),
          TEST_ENTRY(raycast_reports_distance_and_back_faces))
