// Shot arguments, cameras, timing, and the sampling of a frame.
#include <string.h>

#include "options/device.h"
#include "sequence/description.h"
#include "sequence/visibility.h"
#include "shot/frame.h"
#include "shot_fixture.h"

// Renders the shot's first frame to a PNG file.
static void render_png(const char *path, const char *flags) {
    write_image(path, render_first_frame(flags, false));
}

TEST(invalid_arguments_have_error_codes) {
    static const struct {
        const char *flags;
        enum rf_error_code code;
        const char *text;
    } cases[] = {
        {"--size 0x0", RF_ERROR_OUT_OF_RANGE, "0x0"},
        {"--size big", RF_ERROR_INVALID_ARGUMENT, "big"},
        {"--fps 0", RF_ERROR_OUT_OF_RANGE, "--fps 0"},
        {"--fps 1/0", RF_ERROR_OUT_OF_RANGE, "1/0"},
        {"--fps fast", RF_ERROR_INVALID_ARGUMENT, "fast"},
        {"--set swirl", RF_ERROR_INVALID_ARGUMENT, "NAME=VALUE"},
        {"--set swril=1", RF_ERROR_UNKNOWN_NAME, "'swirl'"},
        {"--camra turntable --zoom 2", RF_ERROR_UNKNOWN_NAME, "'camera'"},
        {"--camera nowhere", RF_ERROR_UNKNOWN_NAME, "sway, turntable"},
        {"--eye 1,2", RF_ERROR_INVALID_ARGUMENT, "X,Y,Z"},
        {"--target 1,2,3,4", RF_ERROR_INVALID_ARGUMENT, "1,2,3,4"},
        {"--mouse left", RF_ERROR_INVALID_ARGUMENT, "left"},
        {"--background mauve", RF_ERROR_INVALID_ARGUMENT, "mauve"},
        {"--background environment", RF_ERROR_MISSING_VALUE, "environment"},
        {"--duration 1e7", RF_ERROR_LIMIT_EXCEEDED, "10000000"},
        {"--scene portal --model a.glb", RF_ERROR_CONFLICTING_OPTIONS, "--scene"},
        {"--look clay", RF_ERROR_CONFLICTING_OPTIONS, "--model"},
        {"--zoom 2", RF_ERROR_CONFLICTING_OPTIONS, "turntable"},
        {"--channel2 a.png", RF_ERROR_CONFLICTING_OPTIONS, "--channel2"},
        {"--shader a.glsl --pass id", RF_ERROR_CONFLICTING_OPTIONS, "--pass"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture fixture;
        assert_error_code(shot_fixture_load(&fixture, cases[i].flags), &fixture.error, cases[i].code);
        assert_error_mentions(&fixture.error, cases[i].text);
    }
}

TEST(device_flag_accepts_a_kind_or_an_index) {
    struct rf_error error;
    int device_index = 0;
    assert_success(rf_device_parse_flag("gpu", &device_index, &error), &error);
    assert_int_equal(device_index, DEVICE_GPU);
    assert_success(rf_device_parse_flag("2", &device_index, &error), &error);
    assert_int_equal(device_index, 2);
    assert_error_code(rf_device_parse_flag("-1", &device_index, &error), &error, RF_ERROR_INVALID_ARGUMENT);
}

TEST(frame_count_and_times_follow_the_frame_rate) {
    [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture fixture;
    assert_success(shot_fixture_load(&fixture, "--duration 0.1 --fps 30 --start -0.1"), &fixture.error);
    assert_int_equal(fixture.shot.frame_count, 3);
    assert_true(rf_shot_get_time(&fixture.shot, 1) == -0.066667);
    assert_false(signbit(rf_shot_get_time(&fixture.shot, 3)));
}

// Stored manifests hold these flags as text, so --resume needs the same spelling from every release.
TEST(manifest_stores_flags_verbatim) {
    [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture fixture;
    assert_success(shot_fixture_load(&fixture, "--eye 1.50,2,4e0 --background 3A7 --frames 2"), &fixture.error);
    json_auto_t *job = rf_shot_serialize_job(&fixture.shot, &fixture.arguments);
    json_t *flags = json_object_get(job, "flags");
    assert_string_equal(rf_json_get_string_member(flags, "eye"), "1.50,2,4e0");
    assert_string_equal(rf_json_get_string_member(flags, "background"), "3A7");
    assert_null(json_object_get(flags, "target"));
}

TEST(background_color_is_not_tone_mapped) {
    render_png("a.png", "--background #3a7b09 --exposure 2");
    render_png("b.png", "--scene time-stop --background 3A7B09 --hide stars");
    render_png("c.png", "--background transparent");
    expect_color("a.png", 0, 0, 0x3a7b09, 0);
    expect_color("b.png", 0, 0, 0x3a7b09, 0);
    [[gnu::cleanup(rf_image_finish)]] struct image transparent = read_image("c.png");
    assert_int_equal(rf_image_get_pixel(&transparent, 0, 0)[3], 0);
    assert_int_equal(rf_image_get_pixel(&transparent, 0, 35)[3], 255);
}

// A white plane covers 0.3 of the middle column of nine.
TEST(coverage_converges_with_the_sample_count) {
    static const struct {
        int sample_count;
        uint32_t level;
    } cases[] = {{1, 0}, {4, 64}, {16, 80}, {64, 76}};
    copy_input("render/vertical-edge.lua", "edge.lua");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        char *flags = rf_string_format("--scene edge.lua --size 9x9 --samples %d", cases[i].sample_count);
        render_png("edge.png", flags);
        free(flags);
        expect_color("edge.png", 4, 4, cases[i].level * 0x010101, 1);
    }
}

// The pixel is white for a quarter of the shutter time, and linear 0.25 is sRGB level 137.
TEST(motion_blur_averages_linear_values) {
    copy_input("sequence/white-after-delay.glsl", "a.glsl");
    render_png("a.png", "--shader a.glsl --start 1 --motion-blur 0.4");
    expect_color("a.png", 5, 5, 0x898989, 1);
}

TEST(turntable_frames_the_requested_world) {
    copy_input("render/two-worlds.lua", "s.lua");
    render_png("b.png", "--scene s.lua --world b");
    expect_color("b.png", 32, 18, 0x00c000, 1);
}

TEST(negative_time_shows_the_initial_state) {
    render_png("a.png", "--scene time-stop --camera fixed --hide monster-outside --start -7");
    render_png("b.png", "--scene time-stop --camera fixed --hide monster-outside");
    run_command("cmp a.png b.png");
}

TEST(lint_warnings_name_their_lines) {
    static const char *const expected[][2] = {{"s.lua:2: ", "group"},
                                              {"s.lua:4: ", "lit"},
                                              {"s.lua:5: ", "255"},
                                              {"s.lua:7: ", "'softness'"},
                                              {"s.lua:7: ", "lights"}};
    [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture fixture;
    copy_input("editing/five-warnings.lua", "s.lua");
    assert_success(shot_fixture_load(&fixture, "--scene s.lua"), &fixture.error);
    assert_int_equal(fixture.shot.scene->warnings.count, ARRAY_SIZE(expected));
    for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
        bool found = false;
        LIST_FOR_EACH (warning, fixture.shot.scene->warnings)
            found |= strstr(*warning, expected[i][0]) && strstr(*warning, expected[i][1]);
        if (!found)
            fail_msg("no warning at %smentions %s", expected[i][0], expected[i][1]);
    }
}

TEST(visibility_reports_bounds_pixels_and_reasons) {
    static const char *const lines[] = {"wall: in room, from -1,-1,-0.25 to 1,1,0.25; 400 pixels",
                                        "-2.75; 0 pixels: occluded (wall)",
                                        "31,1,1; 0 pixels: out of view",
                                        "ghost: in room, at 0,0,0; 0 pixels: hidden",
                                        "2.5,0.5,0; 0 pixels: back-facing",
                                        "trunk: in attic"};
    [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture fixture;
    struct byte_buffer text = {};
    copy_input("editing/room.lua", "room.lua");
    assert_success(shot_fixture_load(&fixture, "--scene room.lua --size 80x40"), &fixture.error);
    assert_success(rf_visibility_describe_objects(&fixture.shot, DEVICE_SOFTWARE, nullptr, &text, &fixture.error),
                   &fixture.error);
    for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
        if (!strstr(rf_string_from_buffer(&text), lines[i]))
            fail_msg("expected '%s' in:\n%s", lines[i], rf_string_from_buffer(&text));
    LIST_FREE(text);
}

TEST_MAIN(TEST_ENTRY(invalid_arguments_have_error_codes), TEST_ENTRY(device_flag_accepts_a_kind_or_an_index),
          TEST_ENTRY(frame_count_and_times_follow_the_frame_rate), TEST_ENTRY(manifest_stores_flags_verbatim),
          TEST_ENTRY(background_color_is_not_tone_mapped), TEST_ENTRY(coverage_converges_with_the_sample_count),
          TEST_ENTRY(motion_blur_averages_linear_values), TEST_ENTRY(turntable_frames_the_requested_world),
          TEST_ENTRY(negative_time_shows_the_initial_state), TEST_ENTRY(lint_warnings_name_their_lines),
          TEST_ENTRY(visibility_reports_bounds_pixels_and_reasons))
