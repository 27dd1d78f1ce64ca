// Scene evaluation: nodes, lights, portal links, particles, the simulation and snapshots.
#include "scene/link.h"
#include "scene_fixture.h"

static const vec3s origin = {};

static const struct world_snapshot *capture_world(struct scene_fixture *fixture, double time) {
    assert_success(scene_fixture_capture(fixture, time), &fixture->error);
    return fixture->snapshot.worlds.items;
}

static void expect_capture_error(struct scene_fixture *fixture, double time, enum rf_error_code code,
                                 const char *text) {
    assert_error_code(scene_fixture_capture(fixture, time), &fixture->error, code);
    assert_error_mentions(&fixture->error, text);
}

// Links a portal at (0, 0, -2) to an exit at (10, 0, 0) that faces -Z, so that the link is a translation.
static struct node *add_link(struct scene_fixture *fixture, struct node **exit) {
    struct node *entry = scene_fixture_add_portal(fixture, "entry", VEC3(0, 0, -2));
    *exit = scene_fixture_add_portal(fixture, "exit", VEC3(10, 0, 0));
    (*exit)->rotation.y = TWO_PI / 2;
    entry->portal.exit = *exit;
    return entry;
}

static vec3s move_forward(double time) {
    return VEC3(0, 0, (float)-time);
}

static vec3s jump_forward(double time) {
    return VEC3(0, 0, time < 1.003 ? 0 : -4);
}

TEST(unknown_names_suggest_the_nearest_one) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct rf_error *error = &fixture.error;
    const struct node *node = scene_fixture_add_node(&fixture, "table", NODE_GROUP, origin);
    assert_ptr_equal(rf_scene_find_node(fixture.scene, "table", error), node);
    assert_error_code(rf_scene_find_node(fixture.scene, "tabel", error), error, RF_ERROR_UNKNOWN_NAME);
    assert_error_mentions(error, "table");
    assert_error_code(rf_scene_find_world(fixture.scene, "mein", error), error, RF_ERROR_UNKNOWN_NAME);
    assert_error_mentions(error, "main");
}

TEST(children_inherit_transform_and_visibility) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *parent = scene_fixture_add_node(&fixture, "parent", NODE_GROUP, VEC3(1, 0, 0));
    parent->scale = VEC3(2, 2, 2);
    scene_fixture_add_shape(&fixture, "child", SHAPE_BOX, VEC3(0, 1, 0))->parent = parent;
    assert_vec3_equal(rf_mat4_get_translation(capture_world(&fixture, 0)->items.items[0].matrix), 1, 2, 0);
    parent->visible = false;
    assert_int_equal(capture_world(&fixture, 0)->items.count, 0);
}

TEST(polygon_without_points_is_an_invalid_scene) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    scene_fixture_add_shape(&fixture, "outline", SHAPE_POLYGON, origin);
    expect_capture_error(&fixture, 0, RF_ERROR_INVALID_SCENE, "outline");
}

TEST(frame_triangle_limit_counts_instances) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *node = scene_fixture_add_shape(&fixture, "spheres", SHAPE_SPHERE, origin);
    node->instanced = true;
    while (node->instances.count < MAX_FRAME_TRIANGLES / 2000) // a sphere has over 2000 triangles
        LIST_PUSH(node->instances, glms_mat4_identity());
    expect_capture_error(&fixture, 0, RF_ERROR_LIMIT_EXCEEDED, "spheres");
}

TEST(overlapping_coplanar_items_get_distinct_layers) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    scene_fixture_add_shape(&fixture, "decal", SHAPE_PLANE, origin)->material.is_decal = true;
    scene_fixture_add_shape(&fixture, "lower", SHAPE_PLANE, origin);
    scene_fixture_add_shape(&fixture, "upper", SHAPE_PLANE, VEC3(-0.5F, 0, 0));
    scene_fixture_add_shape(&fixture, "adjacent", SHAPE_PLANE, VEC3(1, 0, 0));
    scene_fixture_add_shape(&fixture, "solid", SHAPE_BOX, origin);
    const struct item *items = capture_world(&fixture, 0)->items.items;
    const int expected_layers[] = {3, 1, 2, 1, 0};
    for (size_t i = 0; i < ARRAY_SIZE(expected_layers); i++)
        assert_int_equal(items[i].coplanar_layer, expected_layers[i]);
}

TEST(light_counts_are_limited) {
    static const struct {
        enum node_kind kind;
        bool casts_shadow;
        int limit;
    } cases[] = {{NODE_POINT_LIGHT, false, MAX_POINT_LIGHTS},
                 {NODE_DIRECTIONAL_LIGHT, false, MAX_DIRECTIONAL_LIGHTS},
                 {NODE_POINT_LIGHT, true, MAX_SHADOW_LIGHTS}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
        scene_fixture_init(&fixture);
        for (int count = 0; count < cases[i].limit; count++)
            scene_fixture_add_node(&fixture, "light", cases[i].kind, VEC3(0, 1, 0))->light.casts_shadow =
                cases[i].casts_shadow;
        assert_int_equal(rf_light_mask_count_bits(capture_world(&fixture, 0)->lights.active_mask), cases[i].limit);
        scene_fixture_add_node(&fixture, "excess", cases[i].kind, VEC3(0, 1, 0))->light.casts_shadow =
            cases[i].casts_shadow;
        expect_capture_error(&fixture, 0, RF_ERROR_LIMIT_EXCEEDED, "excess");
    }
}

TEST(spot_light_is_bounded_by_cone_and_range_and_needs_a_direction) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *node = scene_fixture_add_node(&fixture, "flashlight", NODE_SPOT_LIGHT, VEC3(0, 1, 0));
    node->light.angle = TWO_PI / 8;
    node->light.range = 10;
    const struct light *light = capture_world(&fixture, 0)->lights.items;
    assert_true(rf_light_intersects_sphere(light, (struct bounding_sphere){.center = VEC3(6, -5, 0), .radius = 1}));
    assert_false(rf_light_intersects_sphere(light, (struct bounding_sphere){.center = VEC3(7, -5, 0), .radius = 1}));
    assert_false(rf_light_intersects_sphere(light, (struct bounding_sphere){.center = VEC3(0, -12, 0), .radius = 1}));
    node->light.target = node->position;
    expect_capture_error(&fixture, 0, RF_ERROR_INVALID_SCENE, "flashlight");
}

TEST(link_maps_entry_to_exit_and_must_be_a_similarity) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *exit, *entry = add_link(&fixture, &exit);
    capture_world(&fixture, 0);
    assert_true(rf_link_is_open(entry) && !rf_link_is_open(exit));
    assert_vec3_equal(rf_mat4_transform_point(rf_link_compute_matrix(entry), VEC3(1, 2, -3)), 11, 2, -1);
    assert_near(rf_link_intersect_segment(entry, entry->matrix, origin, VEC3(0, 0, -8)), 0.25, 1e-3);
    assert_true(isinf(rf_link_intersect_segment(entry, entry->matrix, origin, VEC3(4, 0, -8))));
    assert_true(isinf(rf_link_intersect_segment(entry, entry->matrix, VEC3(0, 0, -8), origin)));
    exit->scale.x = 2;
    expect_capture_error(&fixture, 0, RF_ERROR_INVALID_SCENE, "entry");
}

TEST(shadow_casting_light_shines_through_a_portal) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *exit, *entry = add_link(&fixture, &exit);
    entry->portal.transmits_light = true;
    scene_fixture_add_node(&fixture, "light", NODE_POINT_LIGHT, VEC3(10, 0, -1))->light.casts_shadow = true;
    const struct light_list *lights = &capture_world(&fixture, 0)->lights;
    assert_int_equal(lights->portal_mask, 1 << 1);
    assert_vec3_equal(lights->items[1].position, 0, 0, -3);
}

TEST(moving_node_is_split_at_a_portal_and_then_teleported) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *exit, *box = scene_fixture_add_shape(&fixture, "box", SHAPE_BOX, origin);
    add_link(&fixture, &exit);
    scene_fixture_animate(&fixture, box, move_forward);
    const struct item *items = capture_world(&fixture, 1.75)->items.items;
    assert_true(items[0].node == box && items[0].is_clipped && items[1].node == box && items[1].is_clipped);
    assert_false(capture_world(&fixture, 5)->items.items[0].is_clipped);
    assert_vec3_equal(rf_mat4_get_translation(box->matrix), 10, 0, -3);
}

TEST(discontinuous_motion_does_not_cross_a_portal) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *exit, *box = scene_fixture_add_shape(&fixture, "box", SHAPE_BOX, origin);
    add_link(&fixture, &exit);
    scene_fixture_animate(&fixture, box, jump_forward);
    capture_world(&fixture, 2);
    assert_vec3_equal(rf_mat4_get_translation(box->matrix), 0, 0, -4);
}

TEST(time_field_scales_a_local_clock) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    scene_fixture_add_node(&fixture, "field", NODE_TIME_FIELD, origin)->time_field.rate = 0.25F;
    struct node *node = scene_fixture_add_node(&fixture, "clock", NODE_GROUP, origin);
    node->clock = CLOCK_LOCAL;
    capture_world(&fixture, 2);
    assert_near(node->time, 0.5, 1e-6);
    expect_capture_error(&fixture, MAX_SIMULATION_SECONDS + 1, RF_ERROR_LIMIT_EXCEEDED, "86401");
}

TEST(particles_follow_a_ballistic_path_in_any_seek_order) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct particle_params *params = &scene_fixture_add_node(&fixture, "emitter", NODE_EMITTER, origin)->particles;
    params->velocity = VEC3(1, 0, 0);
    params->gravity = VEC3(0, -2, 0);
    params->lifetime_range = VEC2(4, 4);
    LIST_PUSH(params->bursts, (struct burst){.count = 3});
    const struct world_snapshot *world = capture_world(&fixture, 0.504);
    assert_int_equal(world->sprites.count, 3);
    const struct sprite first_sprite = world->sprites.items[0];
    assert_vec3_equal(first_sprite.position, 0.504F, -0.504F * 0.504F, 0);
    assert_int_equal(capture_world(&fixture, 5)->sprites.count, 0);
    assert_memory_equal(&capture_world(&fixture, 0.504)->sprites.items[0].position, &first_sprite.position,
                        sizeof(vec3s));
}

TEST(emitter_fails_above_its_particle_budget) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *node = scene_fixture_add_node(&fixture, "emitter", NODE_EMITTER, origin);
    capture_world(&fixture, 0);
    LIST_PUSH(node->particles.bursts, (struct burst){.count = 3});
    struct particle_system system = {};
    const struct time_step step = {.is_first = true, .particle_budget = 2};
    assert_error_code(rf_particle_system_step_emitter(&system, node, &(struct time_field_list){}, step, &fixture.error),
                      &fixture.error, RF_ERROR_LIMIT_EXCEEDED);
    LIST_FREE(system.particles);
}

TEST(trail_is_trimmed_to_its_duration) {
    [[gnu::cleanup(scene_fixture_finish)]] struct scene_fixture fixture;
    scene_fixture_init(&fixture);
    struct node *trail = scene_fixture_add_node(&fixture, "trail", NODE_TRAIL, origin);
    trail->particles.trail_seconds = 0.5F;
    scene_fixture_animate(&fixture, trail, move_forward);
    const struct world_snapshot *world = capture_world(&fixture, 2);
    assert_vec3_equal(world->sprites.items[0].position, 0, 0, -1.5F);
    assert_vec3_equal(world->sprites.items[world->sprites.count - 1].position, 0, 0, -2);
}

TEST_MAIN(TEST_ENTRY(unknown_names_suggest_the_nearest_one), TEST_ENTRY(children_inherit_transform_and_visibility),
          TEST_ENTRY(polygon_without_points_is_an_invalid_scene), TEST_ENTRY(frame_triangle_limit_counts_instances),
          TEST_ENTRY(overlapping_coplanar_items_get_distinct_layers), TEST_ENTRY(light_counts_are_limited),
          TEST_ENTRY(spot_light_is_bounded_by_cone_and_range_and_needs_a_direction),
          TEST_ENTRY(link_maps_entry_to_exit_and_must_be_a_similarity),
          TEST_ENTRY(shadow_casting_light_shines_through_a_portal),
          TEST_ENTRY(moving_node_is_split_at_a_portal_and_then_teleported),
          TEST_ENTRY(discontinuous_motion_does_not_cross_a_portal), TEST_ENTRY(time_field_scales_a_local_clock),
          TEST_ENTRY(particles_follow_a_ballistic_path_in_any_seek_order),
          TEST_ENTRY(emitter_fails_above_its_particle_budget), TEST_ENTRY(trail_is_trimmed_to_its_duration))
