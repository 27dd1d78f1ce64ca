// Views and passes, as data. No GL.
#include <string.h>

#include "pass/frame_passes.h"
#include "pass/shadow_passes.h"
#include "shot/shot.h"
#include "support.h"
#include "visibility/optimizer.h"

// At this size and a field of view of 90°, one meter at a depth of 5 spans 24 pixels.
static constexpr int WIDTH = 480;
static constexpr int HEIGHT = 240;

struct fixture {
    struct shot_options options;
    struct shot shot;
    struct view_tree tree;
    struct frame_passes passes;
    struct optimizer optimizer;
    const struct pass_list *plain;
};

static void fixture_init(struct fixture *fixture) {
    struct rf_error error;
    copy_input("passes/portals-and-wall.lua", "s.lua");
    *fixture = (struct fixture){.options = rf_shot_options_get_defaults()};
    fixture->options.scene = "s.lua";
    fixture->options.size = (struct frame_size){.width = WIDTH, .height = HEIGHT};
    assert_success(rf_shot_init(&fixture->shot, &fixture->options, nullptr, &error), &error);
    assert_success(rf_shot_evaluate_pose(&fixture->shot, 0, nullptr, &error), &error);
    fixture->shot.settings.frame.multisample = true;
    rf_view_tree_build(&fixture->tree, &fixture->shot.snapshot, &fixture->shot.settings.frame);
    if (!fixture->tree.views)
        abort(); // unreachable; tells the static analyzer that the root view exists
    rf_frame_passes_build(&fixture->passes, &fixture->tree);
    fixture->plain = &fixture->passes.list;
    rf_optimizer_rewrite_passes(&fixture->optimizer, fixture->plain);
}

static void fixture_finish(struct fixture *fixture) {
    rf_optimizer_finish(&fixture->optimizer);
    rf_frame_passes_finish(&fixture->passes);
    rf_view_tree_finish(&fixture->tree);
    rf_shot_finish(&fixture->shot);
    rf_shot_options_finish(&fixture->options);
}

static const struct surface *find_surface(const struct view *view, const char *name) {
    LIST_FOR_EACH (surface, view->surfaces)
        if (strcmp(surface->item.node->label, name) == 0)
            return surface;
    return nullptr;
}

TEST(portal_view_has_its_rect_and_only_surfaces_behind_the_portal) {
    struct fixture fixture;
    fixture_init(&fixture);
    assert_int_equal(fixture.tree.count, 3);
    assert_null(find_surface(fixture.tree.views, "behind"));
    const struct view *view = &fixture.tree.views[find_surface(fixture.tree.views, "door")->view_index];
    assert_memory_equal(&view->rect,
                        &((struct gl_rect){.x0 = 240 - 25, .y0 = 120 - 25, .x1 = 240 + 25, .y1 = 120 + 25}),
                        sizeof view->rect);
    assert_true(find_surface(view, "beyond") && !find_surface(view, "before") && view->recursion_depth == 1 &&
                !view->linear_output);
    assert_int_equal(view->fog_segment_count, 1);
    assert_float_equal(view->fog_segments[0].end_plane.z, -1.0 / 5, 1e-6);
    assert_true(find_surface(fixture.tree.views, "rug")->depth_bias >
                find_surface(fixture.tree.views, "wall")->depth_bias);
    fixture_finish(&fixture);
}

static void expect_drawn_before_read(const struct pass_list *list) {
    bool *drawn = rf_memory_alloc_zeroed(list->targets.count, sizeof *drawn);
    LIST_FOR_EACH (pass, list->passes) {
        for (size_t i = pass->first_draw; i < pass->first_draw + pass->draw_count; i++)
            for (enum draw_input input = 0; input < INPUT_COUNT; input++) {
                target_id id = list->draws.items[i].inputs[input];
                assert_true(!id || (drawn[id] && id != pass->color && id != pass->depth));
            }
        drawn[pass->color] = drawn[pass->depth] = true;
    }
    assert_int_equal(list->passes.items[list->passes.count - 1].color, list->output_target);
    free(drawn);
}

TEST(passes_sample_only_targets_of_earlier_passes) {
    struct fixture fixture;
    fixture_init(&fixture);
    expect_drawn_before_read(fixture.plain);
    expect_drawn_before_read(&fixture.optimizer.list);
    fixture_finish(&fixture);
}

TEST(reference_passes_are_untiled_multisampled_and_shaded_per_pixel) {
    struct fixture fixture;
    fixture_init(&fixture);
    assert_int_equal(fixture.plain->view_images.count, 3);
    LIST_FOR_EACH (image, fixture.plain->view_images) {
        const struct pass *pass = &fixture.plain->passes.items[image->first_pass];
        assert_true(rf_pass_get_target(fixture.plain, pass)->sample_count == 4 &&
                    rf_pass_get_target(fixture.plain, pass)->format == FORMAT_HDR_COLOR);
        assert_memory_equal(&pass->scissor, &pass->view->rect, sizeof pass->scissor);
    }
    LIST_FOR_EACH (draw, fixture.plain->draws)
        assert_true(!draw->shades_fragment_list && (!draw->surface || !draw->index_count));
    fixture_finish(&fixture);
}

// The bar moves for the first second, and the camera after the second.
TEST(shadow_page_is_redrawn_only_after_a_change) {
    struct rf_error error;
    struct fixture fixture = {.options = rf_shot_options_get_defaults()};
    struct shadow_plan plan = {};
    struct shadow_passes shadows = {};
    fixture.options.scene = "s.lua";
    copy_input("light/sliced.lua", fixture.options.scene);
    assert_true(rf_shot_init(&fixture.shot, &fixture.options, nullptr, &error));
    for (int second = 0; second < 4; second++) {
        assert_true(rf_shot_evaluate_pose(&fixture.shot, second, nullptr, &error));
        rf_view_tree_build(&fixture.tree, &fixture.shot.snapshot, &fixture.shot.settings.frame);
        assert_true(rf_shadow_plan_build(&plan, &fixture.tree, &error) && plan.required_page_count);
        rf_shadow_passes_build(&shadows, &plan, &fixture.tree);
        assert_int_equal(shadows.list.passes.count > 0, second < 2);
    }
    rf_shadow_passes_finish(&shadows);
    rf_shadow_plan_finish(&plan);
    fixture_finish(&fixture);
}

TEST_MAIN(TEST_ENTRY(shadow_page_is_redrawn_only_after_a_change),
          TEST_ENTRY(portal_view_has_its_rect_and_only_surfaces_behind_the_portal),
          TEST_ENTRY(passes_sample_only_targets_of_earlier_passes),
          TEST_ENTRY(reference_passes_are_untiled_multisampled_and_shaded_per_pixel))
