// Cuts, the pole of a look-at camera, the cameras of models, and the orthographic projection.
#include "scene_fixture.h"
#include "shot_fixture.h"

#define FIXTURE [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture

static void load_path(struct shot_fixture *fixture, const char *fields, const char *flags) {
    write_text("scene.lua", "world('stage', {})\npath('shot', { %s })", fields);
    char *all_flags = rf_string_format("--scene scene.lua %s", flags);
    assert_success(shot_fixture_load(fixture, all_flags), &fixture->error);
    free(all_flags);
}

TEST(smooth_path_does_not_depend_on_the_other_side_of_a_cut) {
    static const char *const endings[] = {"", "loop = true,"};
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
        FIXTURE fixture;
        char *fields =
            rf_string_format("%s curve = 'smooth', target = { 0, 0, -20 }, keys = { { t = 0, eye = { 0, 1, 5 } },"
                             "{ t = 2, eye = { 1, 1, 5 } }, { t = 2.5, eye = { 50, 1, 5 }, ease = 'step' },"
                             "{ t = 5, eye = { 51, 1, 5 } } }",
                             endings[i]);
        load_path(&fixture, fields, "--fps 4");
        for (size_t frame = 0; frame < 20; frame++) {
            double time = (double)frame / 4, expected = time < 2.5 ? fmin(time / 2, 1) : 49 + time / 2.5;
            assert_near(shot_fixture_get_camera(&fixture, frame).pose.m30, expected, 1e-4);
        }
        free(fields);
    }
}

TEST(cut_on_a_frame_time_belongs_to_that_frame) {
    FIXTURE fixture;
    load_path(&fixture,
              "keys = { { t = 0, eye = { 0, 1, 5 } }, { t = 0.1, eye = { 1, 1, 5 }, ease = 'step' },"
              "{ t = 1 / 3, eye = { 2, 1, 5 }, ease = 'step' } }, duration = 1",
              "--fps 30");
    for (size_t frame = 0; frame < 12; frame++)
        assert_near(shot_fixture_get_camera(&fixture, frame).pose.m30, (frame >= 3) + (frame >= 10), 0);
}

TEST(shutter_ends_at_a_cut) {
    static const struct {
        const char *fields;
        double open, close; // of the frame at 1 s
    } cases[] = {
        {"keys = { { t = 0, eye = { 5, 6, 0 } }, { t = 1, eye = { 0, 3, 6 }, ease = 'step' } }", 0, 0.05},
        {"keys = { { t = 0, fov = 30 }, { t = 1.02, fov = 31, ease = 'step' } }", -0.05, 0.02},
        {"target = function(t) return { t < 0.99 and 0 or 1, 0, 0 } end", -0.01, 0.05},
        {"loop = true, keys = { { t = 0, roll = 0 }, { t = 1, roll = 1 } }", 0, 0.05},
        {"keys = { { t = 0.99, eye = { 0, 1, 5 } }, { t = 1.01, eye = { 90, 1, 5 } } }", -0.05, 0.05},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        FIXTURE fixture;
        struct shutter_interval shutter;
        load_path(&fixture, cases[i].fields, "--motion-blur 0.1");
        assert_success(rf_shot_compute_shutter(&fixture.shot, 1, nullptr, &shutter, &fixture.error), &fixture.error);
        assert_near(shutter.open, cases[i].open, 1e-6);
        assert_near(shutter.close, cases[i].close, 1e-6);
    }
}

TEST(overhead_camera_keeps_its_orientation) {
    static const struct {
        const char *fields;
        vec3s right; // from 1 s to 2 s
    } cases[] = {
        {"keys = { { t = 0, eye = { 5, 6, 0 } }, { t = 1, eye = { 0, 6, 0 } } }", {{0, 0, -1}}},
        {"keys = { { t = 2, eye = { 0, 6, 0 } }, { t = 3, eye = { -5, 6, 0 } } }", {{0, 0, 1}}},
        {"eye = function(t) local a = math.min(t, 1) * math.pi / 2 return { 0, math.sin(a), -math.cos(a) } end",
         {{-1, 0, 0}}},
        {"keys = { { t = 0, eye = { 5, 6, 0 } }, { t = 1, eye = { 0, 6, 0 }, ease = 'step' } }", {{1, 0, 0}}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        FIXTURE fixture;
        char *fields = rf_string_format("target = { 0, 0, 0 }, duration = 4, %s", cases[i].fields);
        load_path(&fixture, fields, "--start 1 --fps 2");
        for (size_t frame = 0; frame < 3; frame++)
            check_vec3(rf_mat4_get_axis(shot_fixture_get_camera(&fixture, frame).pose, 0), cases[i].right, __FILE__,
                       __LINE__);
        free(fields);
    }
}

// The file has no mesh, and the camera's parent is invisible.
TEST(model_camera_crosses_portals) {
    copy_input("cameras/dolly.gltf", "dolly.gltf");
    write_text("scene.lua", "local day, dusk = world('day', {}), world('dusk', {})\n"
                            "day:add(model { file = 'dolly.gltf' }, portal { position = { 0, 1.4, 0 }, to = dusk })");
    FIXTURE fixture;
    assert_success(shot_fixture_load(&fixture, "--scene scene.lua --camera Shot --fps 5"), &fixture.error);
    FIXTURE studio;
    assert_error_code(shot_fixture_load(&studio, "--model dolly.gltf"), &studio.error, RF_ERROR_EMPTY_INPUT);
    assert_error_mentions(&studio.error, "--camera");
    assert_string_equal(shot_fixture_get_camera(&fixture, 2).world->name, "day");
    struct camera camera = shot_fixture_get_camera(&fixture, 4);
    assert_string_equal(camera.world->name, "dusk");
    assert_vec3_equal(rf_mat4_get_translation(camera.pose), 0, 1.4F, -1.2F);
}

// Returns the fraction of the samples that differ by more than `levels`.
static double measure_difference(const struct image *expected, const char *flags, int levels) {
    struct image actual = render_first_frame(flags, false);
    size_t count = 0, sample_count = rf_image_get_sample_count(expected);
    for (size_t i = 0; i < sample_count; i++)
        count += abs(expected->pixels[i] - actual.pixels[i]) > levels;
    rf_image_finish(&actual);
    return (double)count / (double)sample_count;
}

TEST(orthographic_view_is_the_limit_of_a_distant_camera) {
    copy_input("cameras/yard.lua", "yard.lua");
    struct image image = render_first_frame("--scene yard.lua --size 160x90", false);
    assert_near(measure_difference(&image, "--scene yard.lua --size 160x90 --plain", 3), 0, 0.001);
    assert_near(measure_difference(&image, "--scene yard.lua --size 160x90 --no-culling", 0), 0, 0);
    assert_near(measure_difference(&image, "--scene yard.lua --size 160x90 --camera distant", 24), 0, 0.005);
    assert_near(
        measure_difference(&image, "--scene yard.lua --size 160x90 --camera close --projection orthographic", 3), 0,
        0.001);
    assert_true(measure_difference(&image, "--scene yard.lua --size 160x90 --camera close", 24) > 0.05);
    rf_image_finish(&image);
}

// The portal's plane is at z = -3 - x / 2. From the second path, the part of it at x < -1 is behind the camera.
TEST(orthographic_fog_is_measured_from_the_camera_plane) {
    static const struct {
        const char *flags;
        double eye_z;
    } cases[] = {{"--scene fog.lua --size 16x16", 0},
                 {"--scene fog.lua --size 16x16 --plain", 0},
                 {"--scene fog.lua --size 16x16 --camera inside", -2.5}};
    copy_input("cameras/fog.lua", "fog.lua");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct image image = render_first_frame(cases[i].flags, true);
        for (int column = 0; column < 16; column++) {
            double portal_z = -3 - ((column + 0.5) / 4 - 2) / 2, near_length = cases[i].eye_z - portal_z;
            float actual = get_float_sample(&image, column, 3, 0);
            if (near_length > 0)
                assert_near(actual, exp(-0.1 * near_length - 0.3 * (portal_z + 6)), 0.002);
            else
                assert_near(actual, get_float_sample(&image, 0, 3, 0), 0); // the sky
        }
        rf_image_finish(&image);
    }
}

TEST(view_height_needs_an_orthographic_camera) {
    FIXTURE perspective, orthographic;
    assert_error_code(shot_fixture_load(&perspective, "--view-height 3"), &perspective.error,
                      RF_ERROR_CONFLICTING_OPTIONS);
    load_path(&orthographic, "projection = 'orthographic', keys = { { t = 0, height = 2 }, { t = 1, height = 4 } }",
              "--fps 2");
    assert_near(shot_fixture_get_camera(&orthographic, 1).half_height, 1.5, 1e-6);
}

TEST_MAIN(TEST_ENTRY(smooth_path_does_not_depend_on_the_other_side_of_a_cut),
          TEST_ENTRY(cut_on_a_frame_time_belongs_to_that_frame), TEST_ENTRY(shutter_ends_at_a_cut),
          TEST_ENTRY(overhead_camera_keeps_its_orientation), TEST_ENTRY(model_camera_crosses_portals),
          TEST_ENTRY(orthographic_view_is_the_limit_of_a_distant_camera),
          TEST_ENTRY(orthographic_fog_is_measured_from_the_camera_plane),
          TEST_ENTRY(view_height_needs_an_orthographic_camera))
