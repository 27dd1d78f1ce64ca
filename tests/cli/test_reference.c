// Validates the reference path (--plain) against a CPU ray caster, and the default path against the reference path.
#include "base/hash.h"
#include "ray_caster.h"
#include "support.h"

#define RENDER_RAY_CAST_SCENE                                                                                          \
    "render-frames --scene \"$SOURCE/tests/inputs/reference/ray-cast.lua\" --size 320x180 --samples 64 --plain "

TEST(reference_path_matches_the_ray_caster) {
    write_image("cast.png", ray_caster_render(320, 180));
    run_command(RENDER_RAY_CAST_SCENE "--out plain.png && image-diff cast.png plain.png");
    run_command(RENDER_RAY_CAST_SCENE "--intensity 27 --out dim.png");
    expect_command(1, "differs", "image-diff cast.png dim.png");
}

TEST(fast_path_edge_cases_pass) {
    expect_command(0, " passed, 0 failed", RUN_LONG_SUITE "\"$SOURCE/tests/inputs/reference/suite.lua\"");
}

TEST(lines_match_the_reference_path_across_bands) {
    struct byte_buffer text = {};
    uint64_t random_state = 1;
    for (int i = 0; i < 3000; i++) {
        double x = rf_random_generate_double(&random_state), y = rf_random_generate_double(&random_state);
        rf_string_append_format(&text, "v %f %f 0\nv %f %f 0\nl -2 -1\n", x, y, x + 0.05,
                                y + 0.002 * rf_random_generate_double(&random_state));
    }
    write_text("lines.obj", "%s", rf_string_from_buffer(&text));
    LIST_FREE(text);
    run_command(
        "for file in lines.png lines.exr; do render='render-frames --model lines.obj --size 320x240 --yaw 0'; "
        "$render --out $file && $render --plain --out plain-$file && image-diff plain-$file $file || exit; done");
}

TEST(random_scenes_match_the_reference_path) {
    expect_command(0, "20 passed, 0 failed", RUN_LONG_SUITE "\"$SOURCE/golden/random.lua\" --shard 1/101");
    // Seed 521 defocuses an unlit floor that has a depth bias.
    expect_command(0, "1 passed, 0 failed", RUN_LONG_SUITE "\"$SOURCE/golden/random.lua\" --filter 'random 0521'");
}

TEST_MAIN(TEST_ENTRY(lines_match_the_reference_path_across_bands), TEST_ENTRY(reference_path_matches_the_ray_caster),
          TEST_ENTRY(fast_path_edge_cases_pass), TEST_ENTRY(random_scenes_match_the_reference_path))
