// Shadow casters and virtual shadow map pages, as data. No GL.
#include "scene_fixture.h"
#include "shadow/plan.h"

static struct node *add_light(struct scene_fixture *fixture, enum node_kind kind, vec3s position) {
    struct node *node = scene_fixture_add_node(fixture, "light", kind, position);
    node->light.casts_shadow = true;
    return node;
}

// Adds a 40 m wall at depth 10, a box in front of it, and a directional light along the view axis. Returns the box.
static struct node *add_wall_and_box(struct scene_fixture *fixture) {
    scene_fixture_add_shape(fixture, "wall", SHAPE_PLANE, VEC3(0, 0, -10))->shape.size = VEC3(40, 40, 1);
    add_light(fixture, NODE_DIRECTIONAL_LIGHT, VEC3(0, 0, 1));
    return scene_fixture_add_shape(fixture, "box", SHAPE_BOX, VEC3(2, 2, -5));
}

static const struct view *build_plan(struct scene_fixture *fixture, struct shadow_plan *plan) {
    const struct view *view = scene_fixture_build_views(fixture);
    assert_success(rf_shadow_plan_build(plan, &fixture->tree, &fixture->error), &fixture->error);
    return view;
}

TEST(transparent_surfaces_and_bulbs_are_not_casters) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    [[gnu::cleanup(rf_shadow_plan_finish)]] struct shadow_plan plan = {};
    add_light(&fixture, NODE_POINT_LIGHT, VEC3(0, 3, -5));
    scene_fixture_add_shape(&fixture, "bulb", SHAPE_SPHERE, VEC3(0, 3, -5))->material.emissive = VEC3(1, 1, 1);
    struct node *transparent = scene_fixture_add_shape(&fixture, "transparent", SHAPE_BOX, VEC3(2, 0, -5));
    transparent->material.blend = BLEND_ALPHA;
    transparent->material.opacity = 0.4F;
    scene_fixture_add_shape(&fixture, "disabled", SHAPE_BOX, VEC3(-2, 0, -5))->casts_shadow = false;
    const struct node *opaque = scene_fixture_add_shape(&fixture, "opaque", SHAPE_BOX, VEC3(0, 0, -5));
    build_plan(&fixture, &plan);
    assert_int_equal(plan.sources.items[0].casters.count, 1);
    assert_ptr_equal(plan.sources.items[0].casters.items[0].item->node, opaque);
}

TEST(page_bounds_double_with_each_level_and_include_the_border) {
    const struct light light = {.directional = true};
    const struct shadow_source source = {.light = &light, .base_page_size = SHADOW_PAGE_INNER_SIZE};
    double low[2], high[2];
    rf_shadow_source_get_page_bounds(&source, (struct page_coordinates){.level = 1, .x = -1, .y = 0}, low, high);
    assert_near(low[0], -2 * (SHADOW_PAGE_INNER_SIZE + SHADOW_PAGE_BORDER), 0);
    assert_near(low[1], -2 * SHADOW_PAGE_BORDER, 0);
    assert_near(high[0] - low[0], 2 * SHADOW_PAGE_SIZE, 0);
}

TEST(only_pages_with_an_occluder_are_required) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    [[gnu::cleanup(rf_shadow_plan_finish)]] struct shadow_plan plan = {};
    struct node *box = add_wall_and_box(&fixture);
    const struct view *view = build_plan(&fixture, &plan);
    assert_int_equal(view->surfaces.items[1].shadowed_lights, (light_mask)1 << MAX_POINT_LIGHTS);
    assert_true(plan.required_page_count > 0 && plan.required_page_count < plan.pages.count);
    box->visible = false; // a plane cannot shadow itself
    view = build_plan(&fixture, &plan);
    assert_int_equal(plan.required_page_count, 0);
    assert_int_equal(view->surfaces.items[0].shadowed_lights, 0);
}

static bool may_shadow_wall_point(const struct view *view, float x, float y) {
    const vec3s point = VEC3(x, y, -10);
    const struct surface_part part = {
        .corners = &point, .corner_count = 1, .bounding_sphere = {.center = point}, .normal = VEC3(0, 0, 1)};
    return rf_shadow_may_affect_part(view, find_surface(view, "wall"), &part);
}

TEST(receiver_outside_the_shadow_volume_is_unaffected) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    [[gnu::cleanup(rf_shadow_plan_finish)]] struct shadow_plan plan = {};
    add_wall_and_box(&fixture);
    const struct view *view = build_plan(&fixture, &plan);
    assert_true(may_shadow_wall_point(view, 2.4F, 2));
    assert_false(may_shadow_wall_point(view, 3.5F, 2));
}

TEST(pages_that_do_not_fit_exceed_the_limit) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    [[gnu::cleanup(rf_shadow_plan_finish)]] struct shadow_plan plan = {};
    for (int i = 0; i < MAX_SHADOW_LIGHTS; i++)
        add_light(&fixture, NODE_DIRECTIONAL_LIGHT, VEC3(0, 0, 1));
    // Each doubling of depth needs its own level, so the page count stays high at any resolution.
    fixture.path.far = 1e9F;
    for (int level = 0; level < 24; level++) {
        float depth = ldexpf(1, level);
        scene_fixture_add_shape(&fixture, "plane", SHAPE_PLANE, VEC3(0, 0, -depth))->shape.size = VEC3(depth, depth, 1);
    }
    scene_fixture_build_views(&fixture);
    assert_error_code(rf_shadow_plan_build(&plan, &fixture.tree, &fixture.error), &fixture.error,
                      RF_ERROR_LIMIT_EXCEEDED);
}

TEST_MAIN(TEST_ENTRY(transparent_surfaces_and_bulbs_are_not_casters),
          TEST_ENTRY(page_bounds_double_with_each_level_and_include_the_border),
          TEST_ENTRY(only_pages_with_an_occluder_are_required),
          TEST_ENTRY(receiver_outside_the_shadow_volume_is_unaffected),
          TEST_ENTRY(pages_that_do_not_fit_exceed_the_limit))
