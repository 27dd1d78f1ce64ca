// View trees, culling, sorting, lenses, glass and billboards, as data. No GL.
#include "scene_fixture.h"
#include "view/billboard.h"
#include "view/glass.h"
#include "view/lens.h"
#include "view/triangle_sort.h"

static void expect_rect(struct gl_rect actual, struct gl_rect expected) {
    assert_memory_equal(&actual, &expected, sizeof actual);
}

static void expect_surface_order(const struct view *view, const char *const *names, size_t count) {
    assert_int_equal(view->surfaces.count, count);
    for (size_t i = 0; i < count; i++)
        assert_string_equal(view->surfaces.items[i].item.node->label, names[i]);
}

static const struct view *get_child_view(const struct scene_fixture *fixture, const char *name) {
    const struct surface *surface = find_surface(fixture->tree.views, name);
    int view_index = surface ? surface->view_index : 0;
    assert_int_not_equal(view_index, 0);
    return &fixture->tree.views[view_index];
}

TEST(rect_operations_handle_empty_rects) {
    const struct gl_rect a = {.x1 = 4, .y1 = 4}, b = {.x0 = 6, .y0 = 2, .x1 = 8, .y1 = 9};
    assert_int_equal(rf_gl_rect_get_area(rf_gl_rect_intersect(a, b)), 0);
    expect_rect(rf_gl_rect_union(a, b), (struct gl_rect){.x1 = 8, .y1 = 9});
    expect_rect(rf_gl_rect_union((struct gl_rect){}, b), b);
    expect_rect(rf_gl_rect_cover_bounds(VEC4(-INFINITY, 1.5F, 2.5F, 1e30F), a),
                (struct gl_rect){.y0 = 1, .x1 = 3, .y1 = 4});
}

TEST(depth_is_reversed_and_equal_fog_segments_merge) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct view view = *scene_fixture_build_views(&fixture);
    assert_near(rf_view_get_depth(&view, VEC3(1, 2, -5)), 5, 1e-6);
    assert_near(rf_view_encode_depth(&view, view.near), 1, 1e-6);
    assert_near(rf_view_encode_depth(&view, view.far), 0, 1e-6);
    rf_view_add_fog_segment(&view, VEC4(0, 0, -1, -2), view.fog);
    assert_int_equal(view.fog_segment_count, 0);
    rf_view_add_fog_segment(&view, VEC4(0, 0, -1, -2), (struct fog){.density = 1});
    assert_int_equal(view.fog_segment_count, 1);
    assert_vec3_equal(view.fog_segments[0].end_plane, 0, 0, -0.5F);
}

TEST(surfaces_are_culled_projected_and_sorted_front_to_back) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    scene_fixture_add_shape(&fixture, "far", SHAPE_BOX, VEC3(0, 0, -9));
    scene_fixture_add_shape(&fixture, "near", SHAPE_PLANE, VEC3(1.025F, 1.025F, -5));
    scene_fixture_add_shape(&fixture, "behind", SHAPE_BOX, VEC3(0, 0, 5));
    scene_fixture_add_shape(&fixture, "offscreen", SHAPE_BOX, VEC3(30, 0, -5));
    const struct view *view = scene_fixture_build_views(&fixture);
    expect_surface_order(view, (const char *[]){"near", "far"}, 2);
    expect_rect(rf_surface_get_rect(view, view->surfaces.items),
                (struct gl_rect){.x0 = 210, .y0 = 110, .x1 = 231, .y1 = 131});
    fixture.options.disable_culling = true;
    assert_non_null(find_surface(scene_fixture_build_views(&fixture), "offscreen"));
}

TEST(recursive_portal_closes_at_its_max_depth) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *entry = scene_fixture_add_portal(&fixture, "entry", VEC3(0, 0, -2));
    struct node *exit = scene_fixture_add_portal(&fixture, "exit", VEC3(0, 0, 1));
    exit->rotation.y = TWO_PI / 2;
    entry->portal.exit = exit;
    entry->portal.max_depth = 3;
    scene_fixture_build_views(&fixture);
    assert_int_equal(fixture.tree.count, 4);
    const struct view *last_view = &fixture.tree.views[3];
    assert_vec3_equal(last_view->eye, 0, 0, 9);
    assert_true(last_view->surfaces.items[0].closed);
}

TEST(blended_surface_is_split_by_a_plane_that_it_intersects) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    scene_fixture_add_shape(&fixture, "plane", SHAPE_PLANE, VEC3(0, 0, -5))->material.blend = BLEND_ALPHA;
    scene_fixture_add_shape(&fixture, "box", SHAPE_BOX, VEC3(0, 0, -5.2F))->material.blend = BLEND_ALPHA;
    const struct view *view = scene_fixture_build_views(&fixture);
    expect_surface_order(view, (const char *[]){"box", "plane", "box"}, 3);
    assert_true(view->surfaces.items[0].item.clip_plane.w > 0 && view->surfaces.items[2].item.clip_plane.w < 0);
}

TEST(triangles_are_sorted_back_to_front) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    scene_fixture_add_shape(&fixture, "box", SHAPE_BOX, VEC3(0, 0, -5));
    const struct view *view = scene_fixture_build_views(&fixture);
    struct mesh sorted = {};
    rf_sort_triangles(&sorted, view, view->surfaces.items);
    assert_int_equal(sorted.indices.count, 36);
    float previous_z = -INFINITY;
    for (size_t first = 0; first < sorted.indices.count; first += 3) {
        float z = 0;
        for (size_t i = first; i < first + 3; i++)
            z += sorted.vertices.items[sorted.indices.items[i]].position.z;
        assert_true(z >= previous_z);
        previous_z = z;
    }
    LIST_FREE(sorted.indices);
}

TEST(lens_view_excludes_the_lens_and_surfaces_in_front_of_it) {
    static const struct shader shader = {.reads_view = true};
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *lens = scene_fixture_add_shape(&fixture, "lens", SHAPE_SPHERE, VEC3(0, 0, -5));
    lens->material.shader = &shader;
    scene_fixture_add_shape(&fixture, "front", SHAPE_BOX, VEC3(0, 0, -2));
    scene_fixture_add_shape(&fixture, "back", SHAPE_BOX, VEC3(0, 0, -9));
    scene_fixture_build_views(&fixture);
    const struct view *lens_view = get_child_view(&fixture, "lens");
    expect_surface_order(lens_view, (const char *[]){"back"}, 1);
    assert_near(rf_lens_get_front_depth(lens_view), 4, 0.05);
    lens->position.z = 0;
    const struct view *view = scene_fixture_build_views(&fixture);
    expect_surface_order(view, (const char *[]){"lens"}, 1);
    assert_true(view->surfaces.items[0].contains_eye);
}

TEST(solid_glass_sphere_gets_a_view_from_its_far_side) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *glass = scene_fixture_add_shape(&fixture, "glass", SHAPE_SPHERE, VEC3(0, 0, -5));
    glass->material.transmission = glass->material.thickness = 1;
    scene_fixture_build_views(&fixture);
    assert_vec3_equal(get_child_view(&fixture, "glass")->eye, 0, 0, 0);
    glass->is_solid_sphere = true;
    scene_fixture_build_views(&fixture);
    assert_vec3_equal(get_child_view(&fixture, "glass")->eye, 0, 0, -5 - SPHERE_VIEW_OFFSET);
}

TEST(subpixel_sprite_is_widened_and_faded) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct particle_params *params =
        &scene_fixture_add_node(&fixture, "dust", NODE_PARTICLES, VEC3(0, 0, -5))->particles;
    params->size.values[0].x = 0.025F; // half a pixel, a fifth of the minimum
    LIST_PUSH(params->positions, VEC3(0, 0, 0));
    const struct view *view = scene_fixture_build_views(&fixture);
    [[gnu::cleanup(rf_mesh_finish)]] struct mesh mesh = {};
    rf_billboard_build_mesh(&mesh, view, view->contents->batches.items);
    assert_vec3_equal(glms_vec3_sub(mesh.bounds.max, mesh.bounds.min), 0.125F, 0.125F, 0);
    assert_near(mesh.vertices.items[0].color.w, 1.0 / 25, 1e-5);
}

TEST_MAIN(TEST_ENTRY(rect_operations_handle_empty_rects), TEST_ENTRY(depth_is_reversed_and_equal_fog_segments_merge),
          TEST_ENTRY(surfaces_are_culled_projected_and_sorted_front_to_back),
          TEST_ENTRY(recursive_portal_closes_at_its_max_depth),
          TEST_ENTRY(blended_surface_is_split_by_a_plane_that_it_intersects),
          TEST_ENTRY(triangles_are_sorted_back_to_front),
          TEST_ENTRY(lens_view_excludes_the_lens_and_surfaces_in_front_of_it),
          TEST_ENTRY(solid_glass_sphere_gets_a_view_from_its_far_side),
          TEST_ENTRY(subpixel_sprite_is_widened_and_faded))
