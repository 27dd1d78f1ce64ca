// The render-frames command: reference images, determinism, queries and usage errors.
#include <string.h>

#include "support.h"

static void check_reference(char *const *fields) {
    run_command(
        "render-frames --size %sx%s --start %s --swirl %s --out actual.png && cp \"$SOURCE/tests/data/reference/%s\" "
        "expected.png",
        fields[1], fields[2], fields[3], fields[4], fields[0]);
    struct image actual = read_image("actual.png"), expected = read_image("expected.png");
    rf_image_set_channel_count(&expected, 3);
    long outlier_count = 0;
    for (size_t i = 0; i < rf_image_get_sample_count(&actual); i += 3)
        outlier_count += abs(actual.pixels[i] - expected.pixels[i]) > 24 ||
                         abs(actual.pixels[i + 1] - expected.pixels[i + 1]) > 24 ||
                         abs(actual.pixels[i + 2] - expected.pixels[i + 2]) > 24;
    assert_true(rf_samples_compute_sad(actual.pixels, expected.pixels, rf_image_get_sample_count(&actual)) /
                    (double)rf_image_get_sample_count(&actual) <=
                strtod(fields[5], nullptr));
    assert_in_range(outlier_count, 0, strtoul(fields[6], nullptr, 10));
    rf_image_finish(&actual);
    rf_image_finish(&expected);
}

TEST(portal_matches_the_reference) {
    assert_int_equal(for_each_row("reference/limits.tsv", check_reference), 5);
}

TEST(frame_is_independent_of_order_rate_and_workers) {
    static const char *const scenes[] = {"portal", "time-stop", "rooms"};
    for (size_t i = 0; i < ARRAY_SIZE(scenes); i++)
        run_command(
            "r='render-frames --size 160x90 --scene %s'; $r --start 2.5 --out alone.png && $r --fps 4 --frames 11 "
            "--jobs 1 --out one &&"
            "$r --fps 10 --start 1.8 --frames 8 --jobs 3 --out three && cmp alone.png one/00010.png && cmp alone.png "
            "three/00007.png",
            scenes[i]);
}

TEST(invalid_input_prints_one_line_and_writes_nothing) {
    static const char *const cases[][2] = {{"--swirl 3", "0 to 2"},
                                           {"--swirl nan", "--swirl nan"},
                                           {"--size 0x0", "--size 0x0"},
                                           {"--scene portl", "'portal'"},
                                           {"--swril 1", "'swirl'"},
                                           {"--set swril=1", "'swirl'"},
                                           {"--frams 2", "'frames'"},
                                           {"--camera nowhere", "sway, turntable"},
                                           {"--world day", "'day'"},
                                           {"--hide dor", "'door'"},
                                           {"--samples 8", "1, 4, 16, 64"},
                                           {"--fps 0", "--fps 0"},
                                           {"--background mauve", "#rrggbb"},
                                           {"--look clay", "--model"},
                                           {"--out x.png --frames 120", "--frames is 120"},
                                           {"--out x.mkv", "x.mkv: .mkv"},
                                           {"--out x.mp4 --shard 1/2", "--shard"},
                                           {"--out x.GLB", "x.GLB: .GLB"},
                                           {"--out x.mp4 --trace ./x.mp4", "--trace ./x.mp4"},
                                           {"--trace ../late.lua", "--trace ../late.lua"},
                                           {"--zoom 2", "--camera turntable"},
                                           {"--mouse 1,1", "--shader"},
                                           {"--encode x --out x.mp4", "--size"},
                                           {"--trcae t", "'trace'"},
                                           {"--shard 0/2", "--shard 0/2"},
                                           {"portal", "'portal'"},
                                           {"--scene ../late.lua", "late.lua:2: too late"},
                                           {"--background transparent --out x.jpg", "JPEG"}};
    copy_input("render/error-after-one-second.lua", "late.lua");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        expect_command(2, cases[i][1], "mkdir -p empty && cd empty && " RENDER_SMALL "%s", cases[i][0]);
        assert_ptr_equal(strchr(get_command_output(), '\n'), strrchr(get_command_output(), '\n'));
        run_command("rmdir empty");
    }
}

TEST(queries_print_their_results) {
    expect_command(0, "corridor", "render-frames --list");
    expect_command(0, "--swirl 1.5", "render-frames --describe --swirl=1.5");
    copy_input("render/parameter-named-seed.lua", "s.lua");
    expect_command(0, "--set seed=0.333", "render-frames --describe --scene s.lua");
    expect_command(0, "device 0", "render-frames --info");
    run_command(
        "for c in render-frames render-test image-diff; do $c --help | grep Examples && $c --version || exit 1; done");
    run_command("render-frames --scene time-stop --source > copy.lua &&" RENDER_SMALL
                "--scene copy.lua --out a.png &&" RENDER_SMALL "--scene time-stop --out b.png && cmp a.png b.png");
}

TEST(pass_flag_writes_depth_normals_and_ids) {
    copy_input("render/passes-hold-depth-normals.lua", "wall.lua");
    run_command("for p in depth normal id; do"
                " " RENDER_SMALL "--scene wall.lua --pass $p --out $p.png || exit 1; done");
    struct image depth = read_image("depth.png");
    assert_in_range(*(uint16_t *)rf_image_get_pixel(&depth, 32, 18), 16383, 16385);
    rf_image_finish(&depth);
    expect_color("depth.png", 0, 0, 0xffffff, 0);
    expect_color("normal.png", 32, 18, 0x8080ff, 1);
    expect_color("id.png", 0, 0, 0, 0);
    assert_int_not_equal(read_pixel_color("id.png", 32, 18), 0);
}

TEST(trace_records_the_camera_world_and_object_positions) {
    expect_command(0, "hall garden tower table",
                   RENDER_SMALL "--scene rooms --fps 4 --pass id --trace t.jsonl && "
                                "grep -o '\"world\": \"[a-z]*' t.jsonl | cut -d'\"' -f4 | uniq | xargs");
    run_command("head -n 1 t.jsonl > first.json");
    json_t *first = read_json("first.json");
    double y = 0;
    assert_int_equal(json_unpack(first, "{s:{s:[F,F,F]}}", "objects", "hall-door", &(double){}, &y, &(double){}), 0);
    assert_float_equal(y, 1.3, 1e-6);
    json_decref(first);
}

TEST(extreme_sizes_render) {
    run_command("render-frames --size 7680x4320 --time-limit 900 --out big.png && render-frames --size 1x1 --out "
                "tiny.png && render-frames "
                "--size 3x1001 --effects split --out thin.png");
    expect_color("big.png", 10, 4300, 0x70b440, 3);
}

TEST_MAIN(TEST_ENTRY(portal_matches_the_reference), TEST_ENTRY(frame_is_independent_of_order_rate_and_workers),
          TEST_ENTRY(invalid_input_prints_one_line_and_writes_nothing), TEST_ENTRY(queries_print_their_results),
          TEST_ENTRY(pass_flag_writes_depth_normals_and_ids),
          TEST_ENTRY(trace_records_the_camera_world_and_object_positions), TEST_ENTRY(extreme_sizes_render))
