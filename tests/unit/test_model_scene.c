// Models in a scene: animation sequences, time offsets, names, material overrides, attachments, and the studio's
// framing. inputs/rig/rig.gltf has unit squares in the XY plane: Body (materials Paint and Trim) at the origin, its
// child Arm (Paint) at x = 2, and two nodes Wheel at x = -2 and -4. Hand is 1 m beyond Arm, with a scale of 0.01. Over
// 2 s, Slide moves Arm to x = 6, and Lift moves it to y = 8 and morphs it to z = 1. Turn holds it at 90° around Z.
#include <string.h>

#include "options/device.h"
#include "scene/object_id.h"
#include "scene/selection.h"
#include "scene_fixture.h"
#include "shot/frame.h"

struct fixture {
    struct shot_options options;
    struct shot shot;
    struct rf_error error;
};

static void finish_fixture(struct fixture *fixture) {
    rf_shot_finish(&fixture->shot);
    rf_shot_options_finish(&fixture->options);
}

#define FIXTURE(name) [[gnu::cleanup(finish_fixture)]] struct fixture name = {.options = rf_shot_options_get_defaults()}

static bool load_shot(struct fixture *fixture) {
    rf_shot_finish(&fixture->shot);
    copy_input("rig/rig.gltf", "rig.gltf");
    return rf_shot_init(&fixture->shot, &fixture->options, nullptr, &fixture->error);
}

// Loads a scene with the model "rig", which has these further `fields`.
static bool load_rig(struct fixture *fixture, const char *fields) {
    write_text("s.lua",
               "local w = world('w')\nw:add(model { name = 'rig', file = 'rig.gltf', %s })\n"
               "w:add(time_field { position = { 0, 0, -500 }, radius = 100, rate = 0.5 })",
               fields);
    fixture->options.scene = "s.lua";
    return load_shot(fixture);
}

static const struct world_snapshot *capture_world(struct fixture *fixture, double time) {
    assert_success(rf_shot_evaluate_pose(&fixture->shot, time, nullptr, &fixture->error), &fixture->error);
    return fixture->shot.snapshot.worlds.items;
}

// Returns the item with `label` of the instance `index`, or nullptr.
static const struct item *find_item(struct fixture *fixture, double time, const char *label, int index) {
    const struct world_snapshot *contents = capture_world(fixture, time);
    LIST_FOR_EACH (item, contents->items)
        if (strcmp(item->submesh ? item->submesh->label : item->node->label, label) == 0 && index-- == 0)
            return item;
    return nullptr;
}

static vec3s get_center(struct fixture *fixture, double time, const char *label, int index) {
    const struct item *item = find_item(fixture, time, label, index);
    assert_non_null(item);
    return rf_aabb_compute_world_sphere(item->mesh->bounds, item->matrix).center;
}

static vec3s get_arm_center(struct fixture *fixture, double time) {
    return get_center(fixture, time, "rig/Arm", 0);
}

TEST(sequence_fades_scales_and_holds_in_any_order_of_times) {
    FIXTURE(fixture);
    assert_success(
        load_rig(
            &fixture,
            "animation = { { clip = 'Slide' }, { clip = 'Lift', start = 3, fade = 1, speed = 0.5, loop = false } }"),
        &fixture.error);
    assert_vec3_equal(get_arm_center(&fixture, 100), 2, 8, 1);
    assert_vec3_equal(get_arm_center(&fixture, 2.5), 3, 0, 0);
    assert_vec3_equal(get_arm_center(&fixture, 3.5), 3.5F, 0.5F, 0.0625F); // half of Slide at 1.5 s and Lift at 0.25 s
    assert_vec3_equal(get_arm_center(&fixture, 5), 2, 4, 0.5F);
    assert_vec3_equal(get_arm_center(&fixture, -0.5), 5, 0, 0);
}

TEST(sequence_has_default_starts_cuts_and_reverse_playback) {
    FIXTURE(fixture);
    assert_success(
        load_rig(
            &fixture,
            "animation = { { clip = 1, start = 0.1, speed = -1 }, { clip = 'Lift' }, { clip = 'none', start = 9 } }"),
        &fixture.error);
    assert_vec3_equal(get_arm_center(&fixture, 0), 2, 0, 0);
    assert_vec3_equal(get_arm_center(&fixture, 0.1), 6, 0, 0);
    assert_vec3_equal(get_arm_center(&fixture, 0.6), 5, 0, 0);
    assert_vec3_equal(get_arm_center(&fixture, 2.6), 2, 2, 0.25F);
    assert_vec3_equal(get_arm_center(&fixture, 9), 2, 0, 0);
}

TEST(instances_have_their_own_time_offsets_on_a_local_clock) {
    FIXTURE(fixture);
    assert_success(load_rig(&fixture,
                            "clip = 'Lift', time_offset = 0.25, shadow = true, clock = 'local', clock_at = { 0, 0, "
                            "-500 }, instances = function(t) return { "
                            "{ time_offset = 1 }, { 0, 0, 0 }, { time_offset = t }, { time_offset = 1 } } end"),
                   &fixture.error);
    assert_vec3_equal(get_center(&fixture, 1, "rig/Arm", 0), 2, 7, 0.875F);
    assert_vec3_equal(get_center(&fixture, 1, "rig/Arm", 1), 2, 3, 0.375F);
    assert_vec3_equal(get_center(&fixture, 1, "rig/Arm", 2), 2, 5, 0.625F);
    assert_vec3_equal(get_center(&fixture, 0, "rig/Arm", 0), 2, 5, 0.625F);
    assert_ptr_equal(find_item(&fixture, 1, "rig/Arm", 0)->mesh, find_item(&fixture, 1, "rig/Arm", 3)->mesh);
    const struct texture *first_shadow = find_item(&fixture, 1, "rig", 0)->material->maps[MAP_OPACITY];
    assert_ptr_not_equal(first_shadow, find_item(&fixture, 1, "rig", 1)->material->maps[MAP_OPACITY]);
}

TEST(attached_object_follows_its_joint_in_the_units_of_the_scene) {
    FIXTURE(fixture);
    assert_success(
        load_rig(&fixture,
                 "position = { 0, 0, 5 }, animation = { { clip = 'none' }, { clip = 'Turn', start = 1, fade = 3 } }, "
                 "box { name = 'tool', joint = 'Hand', position = { 1, 0, 0 } }"),
        &fixture.error);
    assert_vec3_equal(get_center(&fixture, 0, "tool", 0), 4, 0, 5);
    assert_vec3_equal(get_center(&fixture, 2, "tool", 0), 2 + sqrtf(3), 1, 5); // a third of the rotation
    assert_vec3_equal(get_center(&fixture, 4, "tool", 0), 2, 2, 5);
    rf_string_list_append(&fixture.options.hidden_objects, "Arm");
    assert_success(load_shot(&fixture), &fixture.error);
    assert_null(find_item(&fixture, 0, "tool", 0));
}

static void expect_selection(struct fixture *fixture, const char *name, const char *expected_labels) {
    [[gnu::cleanup(rf_selection_finish)]] struct selection selection = {};
    assert_success(rf_selection_add_name(&selection, fixture->shot.scene, name, &fixture->error), &fixture->error);
    struct byte_buffer labels = {};
    LIST_FOR_EACH (submesh, selection.submeshes)
        rf_string_append_format(&labels, "%s%s", labels.count ? " " : "", (*submesh)->label + strlen("rig/"));
    assert_string_equal(rf_string_from_buffer(&labels), expected_labels);
    LIST_FREE(labels);
}

TEST(names_select_nodes_with_their_descendants_or_materials) {
    FIXTURE(fixture);
    assert_success(load_rig(&fixture, ""), &fixture.error);
    expect_selection(&fixture, "Body", "Body/Paint Body/Trim Arm");
    expect_selection(&fixture, "rig/Paint", "Body/Paint Arm");
    expect_selection(&fixture, "rig/Body/Paint", "Body/Paint");
    expect_selection(&fixture, "Wheel#2", "Wheel#2");
    expect_selection(&fixture, "Wheel", "Wheel#1 Wheel#2");
    expect_selection(&fixture, "material:Wheel", "Wheel#1 Wheel#2");
    struct object_label_list labels = {};
    rf_scene_list_object_labels(fixture.shot.scene, &labels);
    assert_int_equal(labels.count, 7);
    for (size_t i = 0; i < labels.count; i++)
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(*labels.items[i].id, *labels.items[j].id);
    LIST_FREE(labels);
    rf_string_list_append(&fixture.options.hidden_objects, "rig/Amr");
    assert_error_code(load_shot(&fixture), &fixture.error, RF_ERROR_UNKNOWN_NAME);
    assert_error_mentions(&fixture.error, "did you mean 'rig/Arm'");
}

TEST(material_override_changes_only_its_fields_of_one_model) {
    FIXTURE(fixture);
    assert_success(load_rig(&fixture, "materials = { Paint = { opacity = function(t) return t end, texture = false }, "
                                      "Trim = standard { color = { 0, 1, 1 } } }, "
                                      "model { name = 'twin', file = 'rig.gltf' }"),
                   &fixture.error);
    const struct material *paint = find_item(&fixture, 0.25, "rig/Arm", 0)->material;
    assert_near(paint->opacity, 0.25, 0);
    assert_int_equal(paint->blend, BLEND_ALPHA);
    assert_vec3_equal(paint->color, 0.5F, 0, 0);
    const struct material *trim = find_item(&fixture, 0, "rig/Body/Trim", 0)->material;
    assert_vec3_equal(trim->color, 0, 1, 1);
    assert_true(trim->double_sided && trim->blend == BLEND_OPAQUE && trim->shading_model == SHADING_MODEL_STANDARD);
    assert_near(find_item(&fixture, 0.25, "twin/Arm", 0)->material->opacity, 1, 0);
}

TEST(invalid_model_fields_have_specific_codes) {
    static const struct {
        const char *fields;
        enum rf_error_code code;
        const char *message;
    } cases[] = {
        {"animation = { { clip = 'Slid' } }", RF_ERROR_UNKNOWN_NAME, "did you mean 'Slide'"},
        {"animation = { clip = 'Slide' }", RF_ERROR_INVALID_ARGUMENT, "a list of 1 to 1000 tables"},
        {"animation = { { clip = 1 }, speed = 2 }", RF_ERROR_UNKNOWN_NAME, "'speed'"},
        {"animation = { { start = 1 } }", RF_ERROR_MISSING_VALUE, "needs a 'clip'"},
        {"animation = { { clip = 1, start = 2 }, { clip = 2, start = 1 } }", RF_ERROR_OUT_OF_RANGE, "must increase"},
        {"animation = { { clip = 1, fade = -1 } }", RF_ERROR_OUT_OF_RANGE, "'fade'"},
        {"animation = { { clip = 1 } }, clip = 'Lift'", RF_ERROR_CONFLICTING_OPTIONS, "both"},
        {"materials = { Pain = {} }", RF_ERROR_UNKNOWN_NAME, "did you mean 'Paint'"},
        {"materials = { Paint = { colr = 1 } }", RF_ERROR_UNKNOWN_NAME, "did you mean 'color'"},
        {"materials = { Paint = '#ff0000' }", RF_ERROR_INVALID_ARGUMENT, "a table of material fields"},
        {"materials = { Paint = { reflection = true } }", RF_ERROR_UNSUPPORTED_FEATURE, "'reflection'"},
        {"box { joint = 'Hnd' }", RF_ERROR_UNKNOWN_NAME, "did you mean 'Hand'"},
        {"box { joint = 'Wheel' }", RF_ERROR_DUPLICATE_NAME, "'Wheel#1' or 'Wheel#2'"},
        {"group { box { joint = 'Hand' } }", RF_ERROR_INVALID_SCENE, "a child of a model"},
        {"instances = { { 0, 0, 0 } }, box { joint = 'Hand' }", RF_ERROR_UNSUPPORTED_FEATURE, "'instances'"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        FIXTURE(fixture);
        assert_error_code(load_rig(&fixture, cases[i].fields), &fixture.error, cases[i].code);
        assert_error_mentions(&fixture.error, cases[i].message);
        assert_error_mentions(&fixture.error, "s.lua:2");
    }
}

// Returns the bounds of the model's image, from -1 to 1 across the frame.
static struct aabb project_model(struct fixture *fixture) {
    const struct world_snapshot *contents = capture_world(fixture, rf_shot_options_get_start(&fixture->options));
    struct view view = rf_view_make_root(&fixture->shot.snapshot, &fixture->shot.settings.frame);
    struct aabb bounds = AABB_EMPTY;
    LIST_FOR_EACH (item, contents->items)
        for (size_t i = 0; !item->submesh->is_auxiliary && i < item->mesh->vertices.count; i++) {
            vec3s point = rf_mat4_transform_point(item->matrix, item->mesh->vertices.items[i].position);
            vec4s clip = glms_mat4_mulv(view.view_projection, glms_vec4(glms_vec3_sub(point, view.eye), 1));
            rf_aabb_add_point(&bounds, VEC3(clip.x / clip.w, clip.y / clip.w, 0));
        }
    return bounds;
}

TEST(view_fit_centers_the_visible_pose_within_the_padding) {
    for (int i = 0; i < 8; i++) {
        FIXTURE(fixture);
        fixture.options.model = "rig.gltf";
        fixture.options.fit = FIT_VIEW;
        fixture.options.is_still = true;
        fixture.options.size = (struct frame_size){.width = i & 1 ? 100 : 900, .height = 100};
        fixture.options.start_seconds = 0.4 * i;
        fixture.options.turntable.padding = 0.05 * i;
        if (i & 2)
            rf_string_list_append(&fixture.options.hidden_objects, "Wheel");
        assert_success(load_shot(&fixture), &fixture.error);
        struct aabb bounds = project_model(&fixture);
        assert_near(fmaxf(bounds.max.x, bounds.max.y), 1 - 0.1 * i, 2e-3);
        assert_near(bounds.min.x + bounds.max.x, 0, 2e-3);
        assert_near(bounds.min.y + bounds.max.y, 0, 2e-3);
    }
}

// Returns the maximum alpha of the pixels that are not opaque: on the frame's border, or else anywhere.
static int render_max_shadow_alpha(struct fixture *fixture, const struct gpu_context *context, bool is_border_only) {
    [[gnu::cleanup(rf_accumulator_finish)]] struct accumulator accumulator = {};
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    assert_success(load_shot(fixture), &fixture->error);
    assert_success(rf_frame_render(&accumulator, context, &fixture->shot, 0, nullptr, &image, &fixture->error),
                   &fixture->error);
    int max_alpha = 0;
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++) {
            int alpha = rf_image_get_pixel(&image, x, y)[3];
            if (is_border_only ? !x || !y || x == image.width - 1 || y == image.height - 1 : alpha < UINT8_MAX)
                max_alpha = MAX(max_alpha, alpha);
        }
    return max_alpha;
}

TEST(default_turntable_frames_all_instances_of_a_model) {
    FIXTURE(fixture);
    assert_success(load_rig(&fixture, "clip = 'none', instances = { { 100, 0, 0 }, { 140, 0, 0 } }"), &fixture.error);
    assert_vec3_equal(fixture.shot.camera_path->params.target, 119, 0.5F, 0);
    assert_true(fixture.shot.camera_path->orbit_radius > 20);
}

TEST(ground_shadow_fades_out_inside_the_frame) {
    FIXTURE(fixture);
    [[gnu::cleanup(rf_gpu_context_finish)]] struct gpu_context context = {};
    struct device_options device = {.device_index = DEVICE_SOFTWARE, .disable_llvm_optimization = true};
    assert_success(rf_device_create_context(&context, device, &fixture.error), &fixture.error);
    copy_input("models/white-cube.obj", "cube.obj");
    fixture.options.model = "cube.obj";
    fixture.options.size = (struct frame_size){.width = 96, .height = 96};
    fixture.options.sample_count_log4 = 0;
    fixture.options.background.kind = BACKGROUND_TRANSPARENT;
    fixture.options.is_still = true;
    rf_settings_set_value(&fixture.options.settings, "shadows", "off", false);
    for (fixture.options.fit = FIT_TURNTABLE; fixture.options.fit <= FIT_VIEW; fixture.options.fit++)
        assert_int_equal(render_max_shadow_alpha(&fixture, &context, true), 0);
    assert_true(render_max_shadow_alpha(&fixture, &context, false) > 100);
    fixture.options.hides_ground_shadow = true;
    assert_int_equal(render_max_shadow_alpha(&fixture, &context, false), 0);
}

TEST_MAIN(TEST_ENTRY(sequence_fades_scales_and_holds_in_any_order_of_times),
          TEST_ENTRY(sequence_has_default_starts_cuts_and_reverse_playback),
          TEST_ENTRY(instances_have_their_own_time_offsets_on_a_local_clock),
          TEST_ENTRY(attached_object_follows_its_joint_in_the_units_of_the_scene),
          TEST_ENTRY(names_select_nodes_with_their_descendants_or_materials),
          TEST_ENTRY(material_override_changes_only_its_fields_of_one_model),
          TEST_ENTRY(invalid_model_fields_have_specific_codes),
          TEST_ENTRY(view_fit_centers_the_visible_pose_within_the_padding),
          TEST_ENTRY(default_turntable_frames_all_instances_of_a_model),
          TEST_ENTRY(ground_shadow_fades_out_inside_the_frame))
