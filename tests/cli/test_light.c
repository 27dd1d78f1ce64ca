// Lighting through the command line: shadow caching across frames, --shadows, --background, and a mesh error.
#include "image/image_file.h"
#include "support.h"

TEST(cached_shadow_matches_a_fresh_render) {
    run_command("cp \"$SOURCE\"/tests/inputs/light/* .");
    const char *render = "render-frames --scene understated-displacement.lua --size 160x90 --fps 2";
    run_command("%s --frames 4 --jobs 1", render);
    run_command("%s --start 1.5 --out last.png", render);
    run_command("image-diff --profile exact frames/00003.png last.png");
}

TEST(shader_that_appears_later_samples_the_cached_shadows) {
    run_command("cp \"$SOURCE\"/tests/inputs/light/* .");
    const char *render = "render-frames --scene late-shadow-reader.lua --size 160x90 --fps 1";
    run_command("%s --frames 3 --jobs 1 && %s --frames 3 --jobs 1 --plain --out plain", render, render);
    run_command("image-diff plain frames");
}

static int measure_corner_darkening(const char *flags) {
    run_command("render-frames --model corner.obj --look clay --yaw 0 --size 200x200 --out m.png %s", flags);
    return (int)(read_pixel_color("m.png", 100, 70) & 0xFF) - (int)(read_pixel_color("m.png", 100, 122) & 0xFF);
}

TEST(studio_ambient_occlusion_darkens_a_corner) {
    copy_input("light/corner.obj", "corner.obj");
    assert_in_range(measure_corner_darkening(""), 12, 100);
    assert_in_range(abs(measure_corner_darkening("--shadows off")), 0, 3);
}

TEST(background_flag_shows_the_environment) {
    write_panorama("halves.hdr", 64, 32, (uint8_t[]){128, 130});
    run_command("cp \"$SOURCE\"/tests/inputs/light/* .");
    run_command("render-frames --scene skies.lua --size 400x200 --background environment --out s.exr");
    struct image image = {};
    struct rf_error error = {};
    assert_success(rf_image_file_read("s.exr", &image, &error), &error);
    assert_float_equal(get_float_sample(&image, 100, 100, 1), 3 * 0.5, 0.01);
    rf_image_finish(&image);
}

TEST(out_of_range_vertex_index_is_bad_input) {
    copy_input("light/vertex-colors.lua", "s.lua");
    expect_command(2, "'triangles'", RENDER_SMALL "--scene s.lua --last 5 --out s.png");
}

// The colors are computed from the operators' definitions in three.js. The scene selects aces.
TEST(tone_mapping_operators_give_the_computed_colors) {
    static const struct {
        const char *flags;
        uint32_t colors[3];
    } cases[] = {
        {"--tone-mapping agx", {0x808080, 0xCACACA, 0xF8CFA7}},
        {"", {0x7F7F7F, 0xE2E2E2, 0xFFE7A6}},
        {"--tone-mapping none", {0x767676, 0xFFFFFF, 0xFFFF59}},
    };
    copy_input("light/tone-mapping.lua", "chart.lua");
    for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++) {
        run_command("render-frames --scene chart.lua --size 60x20 --out chart.png %s %s", cases[i / 2].flags,
                    i % 2 ? "--plain" : "");
        for (int patch = 0; patch < 3; patch++)
            expect_color("chart.png", 10 + 20 * patch, 10, cases[i / 2].colors[patch], 1);
    }
    expect_command(2, "expected neutral, agx", "render-frames --tone-mapping filmic --out chart.png");
}

TEST(env_rotation_turns_a_panorama_counterclockwise) {
    write_panorama("halves.hdr", 64, 32, (uint8_t[]){120, 128});
    write_text("sky.lua", "world('w', { sky = 'halves.hdr' }) path('p', {})");
    run_command(RENDER_SMALL "--scene sky.lua --env-rotation 90 --tone-mapping none --out sky.png");
    expect_color("sky.png", 32, 18, 0xBCBCBC, 1); // the brighter half, on +X, has moved to -Z
    expect_command(2, "no world of the scene has an environment", "render-frames --env-rotation 90 --out sky.png");
}

TEST_MAIN(TEST_ENTRY(shader_that_appears_later_samples_the_cached_shadows),
          TEST_ENTRY(tone_mapping_operators_give_the_computed_colors),
          TEST_ENTRY(env_rotation_turns_a_panorama_counterclockwise), TEST_ENTRY(cached_shadow_matches_a_fresh_render),
          TEST_ENTRY(studio_ambient_occlusion_darkens_a_corner), TEST_ENTRY(background_flag_shows_the_environment),
          TEST_ENTRY(out_of_range_vertex_index_is_bad_input))
