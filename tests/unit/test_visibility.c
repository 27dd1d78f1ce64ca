// The CPU rasterizer and the optimizer around it, as data. No GL.
#include <string.h>

#include "pass/frame_passes.h"
#include "shadow/plan.h"
#include "shot/shot.h"
#include "support.h"
#include "visibility/compositor.h"
#include "visibility/optimizer.h"

// At this size and a field of view of 90°, one meter at a depth of 5 spans 24 pixels.
static constexpr int WIDTH = 480;
static constexpr int HEIGHT = 240;
static const char PORTAL_SCENE[] = "passes/portals-and-wall.lua";
static const char DENSE_SCENE[] = "passes/dense-and-forward.lua";

struct fixture {
    struct shot_options options;
    struct shot shot;
    struct view_tree tree;
    struct shadow_plan shadow_plan;
    struct frame_passes passes;
    struct optimizer optimizer;
    struct visibility_buffer *root;
};

static void fixture_init(struct fixture *fixture, const char *input, int seed, const char *disabled_parameter) {
    struct rf_error error;
    copy_input(input, "scene.lua");
    *fixture = (struct fixture){.options = rf_shot_options_get_defaults()};
    fixture->options.scene = "scene.lua";
    fixture->options.seed = seed;
    fixture->options.size = (struct frame_size){.width = WIDTH, .height = HEIGHT};
    if (disabled_parameter)
        rf_settings_set_value(&fixture->options.settings, disabled_parameter, "off", false);
    assert_success(rf_shot_init(&fixture->shot, &fixture->options, nullptr, &error), &error);
    assert_success(rf_shot_evaluate_pose(&fixture->shot, 0, nullptr, &error), &error);
    fixture->shot.settings.frame.multisample = true;
    rf_view_tree_build(&fixture->tree, &fixture->shot.snapshot, &fixture->shot.settings.frame);
    assert_success(rf_shadow_plan_build(&fixture->shadow_plan, &fixture->tree, &error), &error);
    rf_frame_passes_build(&fixture->passes, &fixture->tree);
    rf_optimizer_rewrite_passes(&fixture->optimizer, &fixture->passes.list);
    fixture->root = &fixture->optimizer.buffers.items[fixture->passes.list.view_images.count - 1];
}

static void fixture_finish(struct fixture *fixture) {
    rf_optimizer_finish(&fixture->optimizer);
    rf_frame_passes_finish(&fixture->passes);
    rf_shadow_plan_finish(&fixture->shadow_plan);
    rf_view_tree_finish(&fixture->tree);
    rf_shot_finish(&fixture->shot);
    rf_shot_options_finish(&fixture->options);
}

// Returns the one opaque coverage that has the sample.
static const struct coverage *find_coverage(const struct visibility_buffer *buffer, int x, int y, int sample) {
    struct visibility_tile tile =
        buffer->tiles.items[rf_tile_get_index(buffer->forward_tiles.bounds, x / TILE_SIZE, y / TILE_SIZE)];
    const struct coverage *found = nullptr;
    for (uint32_t i = 0; i < tile.coverage_count; i++) {
        const struct coverage *coverage = &buffer->coverages.items[tile.first_coverage + i];
        if (buffer->draws.items[coverage->draw_index].role <= ROLE_OPAQUE &&
            coverage->masks[sample] >> (y % TILE_SIZE * TILE_SIZE + x % TILE_SIZE) & 1) {
            assert_null(found);
            found = coverage;
        }
    }
    assert_non_null(found);
    return found;
}

static const char *get_label(const struct visibility_buffer *buffer, int x, int y, int sample) {
    const struct surface *surface = buffer->draws.items[find_coverage(buffer, x, y, sample)->draw_index].draw->surface;
    return surface ? surface->item.node->label : "sky";
}

TEST(door_covers_exactly_its_projected_pixels) {
    struct fixture fixture;
    fixture_init(&fixture, PORTAL_SCENE, 0, nullptr);
    for (int y = 90; y < 150; y++)
        for (int x = 210; x < 270; x++)
            for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++)
                assert_string_equal(get_label(fixture.root, x, y, sample),
                                    x >= 240 - 24 && x < 240 + 24 && y >= 120 - 24 && y < 120 + 24 ? "door" : "wall");
    fixture_finish(&fixture);
}

TEST(hidden_view_gets_no_pass_and_no_target_is_multisampled) {
    struct fixture fixture;
    fixture_init(&fixture, PORTAL_SCENE, 0, nullptr);
    const struct pass_list *list = &fixture.optimizer.list;
    assert_int_equal(fixture.passes.list.view_images.count, 3);
    assert_int_equal(list->passes.count, 2);
    LIST_FOR_EACH (pass, list->passes)
        assert_true(pass->visibility_index && rf_pass_get_target(list, pass)->sample_count == 1);
    assert_int_equal(list->passes.items[1].color, list->output_target);
    fixture_finish(&fixture);
}

TEST(smooth_wall_is_shaded_at_few_fragments) {
    struct fixture fixture;
    struct fragment_batch batch = {};
    size_t fragment_count = 0;
    fixture_init(&fixture, PORTAL_SCENE, 0, nullptr);
    rf_fragment_batch_begin_image(&batch, fixture.root);
    while (rf_fragment_batch_advance(&batch))
        fragment_count += batch.fragment_count;
    assert_in_range(fragment_count, WIDTH * HEIGHT / TILE_PIXEL_COUNT, WIDTH * HEIGHT / 5);
    rf_fragment_batch_finish(&batch);
    fixture_finish(&fixture);
}

// Triangles of about one pixel would have more than two fragments in each pixel.
TEST(small_triangles_merge_fragments_and_keep_every_sample) {
    struct fixture fixture;
    fixture_init(&fixture, "passes/dense-sphere.lua", 0, nullptr);
    constexpr int radius = 24;
    int fragment_count = 0;
    for (int y = HEIGHT / 2 - radius; y < HEIGHT / 2 + radius; y++)
        for (int x = WIDTH / 2 - radius; x < WIDTH / 2 + radius; x++)
            for (int sample = 0; sample < MSAA_SAMPLE_COUNT; sample++) {
                assert_string_equal(get_label(fixture.root, x, y, sample), "sphere");
                bool is_new = true;
                for (int other = 0; other < sample; other++)
                    is_new &= find_coverage(fixture.root, x, y, other) != find_coverage(fixture.root, x, y, sample);
                fragment_count += is_new;
            }
    assert_in_range(fragment_count, 4 * radius * radius, 5 * radius * radius);
    fixture_finish(&fixture);
}

// Casts a ray at every triangle of every surface. Returns the nearest front face's depth beyond the near plane.
static float cast_reference_ray(const struct view *view, vec3s ray) {
    float nearest = INFINITY;
    LIST_FOR_EACH (surface, view->surfaces) {
        mat4s inverse = glms_mat4_inv(surface->item.matrix);
        vec3s origin = rf_mat4_get_translation(inverse), direction = rf_mat4_transform_direction(inverse, ray);
        const struct mesh *mesh = surface->item.mesh;
        for (const uint32_t *corners = mesh->indices.items; corners < mesh->indices.items + mesh->indices.count;
             corners += 3) {
            vec3s a = glms_vec3_sub(mesh->vertices.items[corners[0]].position, origin),
                  b = glms_vec3_sub(mesh->vertices.items[corners[1]].position, origin),
                  c = glms_vec3_sub(mesh->vertices.items[corners[2]].position, origin);
            if (glms_vec3_dot(glms_vec3_cross(a, b), direction) > 0 ||
                glms_vec3_dot(glms_vec3_cross(b, c), direction) > 0 ||
                glms_vec3_dot(glms_vec3_cross(c, a), direction) > 0)
                continue;
            vec3s normal = glms_vec3_cross(glms_vec3_sub(b, a), glms_vec3_sub(c, a));
            float depth = glms_vec3_dot(normal, a) / glms_vec3_dot(normal, direction);
            nearest = depth > view->near ? glm_min(nearest, depth) : nearest;
        }
    }
    return nearest;
}

// The meshes are dense enough to be culled by cluster, and one is mirrored.
TEST(seeded_dense_meshes_have_the_depths_of_a_ray_caster) {
    static const float sample_x[] = {MSAA_SAMPLE_X}, sample_y[] = {MSAA_SAMPLE_Y};
    int hit_count = 0, mismatch_count = 0;
    for (int seed = 1; seed <= 4; seed++) {
        struct fixture fixture;
        uint64_t random_state = (uint64_t)seed;
        fixture_init(&fixture, DENSE_SCENE, seed, "forward");
        const struct view *view = fixture.root->view;
        struct view_rays rays = rf_view_compute_rays(view);
        assert_true(fixture.optimizer.rasterizer.setup.clusters.entries.count > 0);
        for (int i = 0; i < 100; i++) {
            int x = WIDTH / 4 + (int)(rf_random_generate_u64(&random_state) % (WIDTH / 2)),
                y = (int)(rf_random_generate_u64(&random_state) % HEIGHT), sample = i % MSAA_SAMPLE_COUNT;
            float expected = cast_reference_ray(
                view, rf_view_rays_get_ray(&rays, (float)x + sample_x[sample], (float)y + sample_y[sample]));
            const struct coverage *coverage = find_coverage(fixture.root, x, y, sample);
            float actual = rf_view_decode_depth(
                view, rf_coverage_get_depth(coverage, (uint64_t)y % TILE_SIZE * TILE_SIZE + (uint64_t)x % TILE_SIZE,
                                            sample_x[sample], sample_y[sample]));
            hit_count += isfinite(expected);
            mismatch_count +=
                isfinite(expected) ? !(fabsf(actual - expected) <= 1e-2F * expected) : coverage->draw_index != 0;
        }
        fixture_finish(&fixture);
    }
    assert_true(hit_count > 80);
    assert_int_equal(mismatch_count, 0);
}

TEST(only_z_fighting_tiles_are_drawn_forward_in_bands) {
    struct fixture fixture;
    fixture_init(&fixture, DENSE_SCENE, 1, nullptr);
    struct gl_rect tiles =
        rf_tile_mask_compute_bounds(&fixture.root->forward_tiles, fixture.root->forward_tiles.bounds);
    // The faces overlap from x = 0 to 0.1 and y = -0.1 to 0.1, at a depth of 0.9: 13.3 pixels for 0.1.
    assert_memory_equal(&tiles, &((struct gl_rect){.x0 = 30, .y0 = 13, .x1 = 32, .y1 = 17}), sizeof tiles);
    const struct pass_list *list = &fixture.optimizer.list;
    const struct target *samples = rf_pass_get_target(list, list->passes.items);
    assert_true(samples->sample_count == MSAA_SAMPLE_COUNT && samples->row_count && samples->row_count < HEIGHT);
    assert_true(list->passes.items[list->passes.count - 1].visibility_index);
    fixture_finish(&fixture);
}

TEST(fragment_order_fills_each_pixel_once_in_quads) {
    bool is_used[2 * FRAGMENT_STRIP_SIZE] = {};
    for (size_t i = 0; i < ARRAY_SIZE(is_used); i++) {
        size_t pixel = rf_fragment_list_get_pixel_index(i);
        assert_true(pixel < ARRAY_SIZE(is_used) && !is_used[pixel]);
        is_used[pixel] = true;
        assert_int_equal(pixel, rf_fragment_list_get_pixel_index(i / 4 * 4) + i % 2 + i / 2 % 2 * FRAGMENT_LIST_WIDTH);
    }
}

TEST(tone_mapping_has_known_values_and_inverts) {
    const float4 radiance[8] = {{0.18F, 0.18F, 0.18F, 1}, {1.5F, 1, 0.25F, 0.5F}, {0.01F, 0.02F, 0.03F, 1}};
    float4 colors[8];
    rf_tonemap_encode_colors(&(struct display_background){}, radiance, colors, ARRAY_SIZE(colors));
    assert_true(fabsf(colors[0][0] - (1.055F * powf(0.18F - 0.04F, 1 / 2.4F) - 0.055F)) <= 1e-3F);
    rf_tonemap_decode_colors(TONE_MAPPING_NEUTRAL, colors, ARRAY_SIZE(colors));
    for (int i = 0; i < 3; i++)
        for (int channel = 0; channel < 4; channel++)
            assert_true(fabsf(colors[i][channel] - radiance[i][channel]) <= 0.02F * radiance[i][channel]);
}

TEST(every_tone_mapping_inverts_any_display_color) {
    const float4 expected[8] = {
        {0.5F, 0.5F, 0.5F, 1}, {0.99F, 0.5F, 0.1F, 1}, {0.02F, 0.1F, 0.9F, 1}, {0.99F, 0.99F, 0.99F, 1}};
    for (enum tone_mapping mapping = 0; mapping <= TONE_MAPPING_NONE; mapping++) {
        float4 colors[8];
        memcpy(colors, expected, sizeof colors);
        rf_tonemap_decode_colors(mapping, colors, ARRAY_SIZE(colors));
        rf_tonemap_encode_colors(&(struct display_background){.tone_mapping = mapping}, colors, colors,
                                 ARRAY_SIZE(colors));
        for (int i = 0; i < 5; i++)
            for (int channel = 0; channel < 3; channel++)
                assert_true(fabsf(colors[i][channel] - expected[i][channel]) <= 1.0F / 255);
    }
}

TEST(tile_mask_dilates) {
    struct tile_mask mask = {};
    rf_tile_mask_reset(&mask, (struct gl_rect){.x0 = 2, .y0 = 3, .x1 = 12, .y1 = 13}, false);
    *rf_tile_mask_get_flag(&mask, 3, 8) = *rf_tile_mask_get_flag(&mask, 10, 12) = true;
    rf_tile_mask_dilate(&mask, 2, 1);
    struct gl_rect all = rf_tile_mask_compute_bounds(&mask, mask.bounds),
                   lower = rf_tile_mask_compute_bounds(&mask, (struct gl_rect){.x1 = 20, .y1 = 11});
    assert_memory_equal(&all, &((struct gl_rect){.x0 = 2, .y0 = 7, .x1 = 12, .y1 = 13}), sizeof all);
    assert_memory_equal(&lower, &((struct gl_rect){.x0 = 2, .y0 = 7, .x1 = 6, .y1 = 10}), sizeof lower);
    rf_tile_mask_finish(&mask);
}

TEST_MAIN(TEST_ENTRY(door_covers_exactly_its_projected_pixels),
          TEST_ENTRY(hidden_view_gets_no_pass_and_no_target_is_multisampled),
          TEST_ENTRY(smooth_wall_is_shaded_at_few_fragments),
          TEST_ENTRY(small_triangles_merge_fragments_and_keep_every_sample),
          TEST_ENTRY(seeded_dense_meshes_have_the_depths_of_a_ray_caster),
          TEST_ENTRY(only_z_fighting_tiles_are_drawn_forward_in_bands),

          TEST_ENTRY(fragment_order_fills_each_pixel_once_in_quads),
          TEST_ENTRY(tone_mapping_has_known_values_and_inverts),
          TEST_ENTRY(every_tone_mapping_inverts_any_display_color), TEST_ENTRY(tile_mask_dilates))
