// The image-diff command: flags, exit statuses, directories and output files.
#include <math.h>
#include <string.h>

#include "image/png_chunk.h"
#include "support.h"

// On a busy machine, softpipe exceeds the default timeout.
#define RENDER_WITH_LONG_TIMEOUT "render-frames --time-limit 900 "
#define RENDER_CORRIDOR RENDER_WITH_LONG_TIMEOUT "--size 200x150 --scene corridor --start 1 "

static const struct rf_image_rect patch = {.x = 10, .y = 10, .width = 6, .height = 4};

// Writes a.png, and b.png with `levels` added to the red channel within `rect`.
static void write_pair(struct rf_image_rect rect, int levels) {
    struct image image = create_test_image(64, 40, 4);
    for (int y = rect.y; y < rect.y + rect.height; y++)
        for (int x = rect.x; x < rect.x + rect.width; x++)
            *rf_image_get_pixel(&image, x, y) = (uint8_t)(*rf_image_get_pixel(&image, x, y) + levels);
    write_image("a.png", create_test_image(64, 40, 4));
    write_image("b.png", image);
}

// The fields are the file name, the verdicts under two profiles, and the mean and maximum FLIP error.
static void check_verdict_row(char *const *fields) {
    static const char *const profiles[] = {"default", "cross-driver"};
    for (size_t i = 0; i < ARRAY_SIZE(profiles); i++)
        if (strcmp(fields[1 + i], "either") != 0)
            expect_command(*fields[1 + i] == 'f', "",
                           "v=$SOURCE/tests/data/verdicts; "
                           "image-diff \"$v/base.png\" \"$v/%s\" --profile %s --flip --json > results.json",
                           fields[0], profiles[i]);
    json_t *results = read_json("results.json");
    double mean = NAN, max = NAN;
    json_unpack(results, "{s:[{s:{s:F, s:F}}]}", "pairs", "flip", "mean", &mean, "max", &max);
    assert_true(fabs(mean - strtod(fields[3], nullptr)) <= 0.0002 && fabs(max - strtod(fields[4], nullptr)) <= 0.002);
    json_decref(results);
}

TEST(stored_pairs_get_their_verdicts_and_flip_errors) {
    assert_int_equal(for_each_row("verdicts/expected.tsv", check_verdict_row), 12);
}

// softpipe takes seconds for the shadow map, so it renders the intact frame, and llvmpipe renders the defects.
TEST(other_drivers_pass_and_defects_fail_across_drivers) {
    static const char *const defect_flags[] = {"--depth 3 --hide skylight", "--depth 2"};
    run_command("r='" RENDER_CORRIDOR "--depth 3'; $r --out a.png && GALLIUM_DRIVER=softpipe $r --out softpipe.png && "
                "GALLIUM_OVERRIDE_CPU_CAPS=sse4.1 MESA_SHADER_CACHE_DISABLE=true $r --out sse.png && "
                "image-diff a.png sse.png && image-diff a.png softpipe.png --profile cross-driver");
    for (size_t i = 0; i < ARRAY_SIZE(defect_flags); i++)
        expect_command(1, "something differs",
                       RENDER_CORRIDOR
                       "%s --out defect.png && image-diff softpipe.png defect.png --profile cross-driver",
                       defect_flags[i]);
}

// Faint defects are detectable only in smooth regions, which this scene has.
TEST(cross_driver_passes_softpipe_and_fails_faint_structural_defects) {
    copy_input("format-1/rooms.lua", "rooms.lua");
    run_command("r='" RENDER_WITH_LONG_TIMEOUT "--scene rooms.lua --size 320x180 --start 1' && $r --out a.png && "
                "GALLIUM_DRIVER=softpipe $r --out softpipe.png && "
                "image-diff a.png softpipe.png --profile cross-driver");
    static const char *const defects[][2] = {{"8*eq(Y,100)", "a row differs"},
                                             {"2*eq(mod(X,16),0)", "a column differs"},
                                             {"3*lt(hypot(X-90,Y-30),25)", "a wide area"},
                                             {"80*lt(hypot(X-90,Y-160),1.5)", "is smooth"}};
    for (size_t i = 0; i < ARRAY_SIZE(defects); i++)
        expect_command(1, defects[i][1],
                       "ffmpeg -v error -y -i softpipe.png "
                       "-vf \"geq=r='r(X,Y)':g='g(X,Y)':b='max(b(X,Y)-%s,0)':interpolation=n\" b.png && "
                       "image-diff a.png b.png --profile cross-driver",
                       defects[i][0]);
    expect_command(1, "edges have moved",
                   "render-frames --scene rooms.lua --size 320x180 --start 1.004 --out b.png && "
                   "image-diff a.png b.png --profile cross-driver");
}

TEST(operands_are_expected_then_actual) {
    write_image("a.png", create_test_image(64, 40, 4));
    write_image("b.png", create_test_image(64, 41, 4));
    expect_command(1, "expected 64x41, actual 64x40", "image-diff b.png a.png");
}

TEST(profile_and_limit_flags_set_the_verdict) {
    write_pair((struct rf_image_rect){.width = 64, .height = 40}, 1);
    run_command("image-diff a.png b.png && image-diff a.png a.png --max-window-levels 0");
    expect_command(1, "1 level", "image-diff a.png b.png --profile exact");
    expect_command(1, "1 level", "image-diff a.png b.png --max-window-levels 0");
    expect_command(1, "mean-levels", "image-diff a.png b.png --max-mean-levels 0.2");
    expect_command(1, "changed-pixels", "image-diff a.png b.png --max-changed-pixels 9");
    expect_command(2, "--max-changed-pixels", "image-diff a.png b.png --max-changed-pixels 9 --profile exact");
}

TEST(color_tags_are_reported_but_not_applied) {
    struct byte_buffer file = {};
    struct rf_error error;
    write_image("a.png", create_test_image(64, 40, 4));
    assert_success(rf_file_read("a.png", &file, &error), &error);
    rf_png_chunk_insert(&file, 0, "gAMA", nullptr, "\0\1\0\0", 4);
    assert_success(rf_file_write("b.png", file.items, file.count, &error), &error);
    expect_command(0, "gAMA", "image-diff a.png b.png --profile exact");
    LIST_FREE(file);
}

TEST(invalid_inputs_exit_with_2) {
    write_pair(patch, 90);
    expect_command(2, "cut.png", "head -c -20 a.png > cut.png; image-diff cut.png cut.png");
    expect_command(2, "CRC", "{ head -c -13 a.png; printf x; tail -c 12 a.png; } > crc.png; image-diff a.png crc.png");
    expect_command(2, "Git LFS", "echo version https://git-lfs.github.com/spec/v1 > lfs.png; image-diff lfs.png a.png");
    expect_command(2, "missing.png", "image-diff a.png missing.png");
    expect_command(2, "empty-a", "mkdir empty-a empty-b; image-diff empty-a empty-b");
    expect_command(2, "masked", "image-diff a.png a.png --mask a.png");
    expect_command(2, "--out", "image-diff a.png b.png --out a.png");
    expect_command(2, "--out", "mkdir x y; cp a.png x; image-diff x y --out x/diffs");
}

TEST(ignore_and_mask_flags_exclude_only_their_pixels) {
    write_pair(patch, 90);
    run_command("image-diff a.png b.png --profile exact --ignore 10,10,6,4 --out d.png && test ! -e d.png && "
                "image-diff a.png b.png --ignore 10,10,3,4 --ignore 13,0,99,99");
    expect_command(1, "1x4 at (15, 10)", "image-diff a.png b.png --ignore 10,10,5,4 --out d.png");
    expect_color("d.png", 15, 10, 0xff0000, 0);
    struct image mask;
    rf_image_init(&mask, 64, 40, 3);
    memset(mask.pixels, 0, rf_image_get_sample_count(&mask));
    memset(mask.pixels, 255, 13 * rf_image_get_samples_per_row(&mask));
    write_image("mask.png", mask);
    expect_command(1, "6x1 at (10, 13)", "image-diff a.png b.png --mask mask.png");
}

TEST(directories_equal_single_pairs_and_256_failures_exit_with_1) {
    write_pair(patch, 90);
    expect_command(1, "6x4 at (10, 10)", "image-diff a.png b.png");
    run_command("mkdir -p x/sub y/sub && for i in $(seq 255); do ln a.png x/sub/$i.PNG; ln b.png y/sub/$i.PNG; done; "
                "cp a.png x; cp a.png y; cp b.png y; touch x/notes");
    expect_command(1, "1 passed, 256 failed", "image-diff x y --out diffs");
    assert_non_null(strstr(get_command_output(), "GROUP of 255 failures"));
    expect_command(0, "b.png: missing from x",
                   "image-diff x y --json | grep '\"reason.*pixels' | uniq > reasons; "
                   "image-diff a.png b.png --json | grep '\"reason' | cmp - reasons && "
                   "test -e diffs/sub/7.PNG && image-diff x y | grep -m 1 FAIL");
}

TEST(a_sequence_reports_its_first_failing_frame_and_offset) {
    run_command("r='render-frames --size 160x90 --fps 10 --frames 8'; $r --out a && $r --start 0.2 --out b && "
                "cp -r a c && cp b/00005.png c");
    expect_command(1, "2 frames ahead", "image-diff a b");
    expect_command(1, "1 of 8 frames", "image-diff a c");
    expect_command(1, "\"first_bad\": \"00005.png\"", "image-diff a c --json");
}

TEST(outputs_replace_only_earlier_outputs) {
    write_pair(patch, 90);
    expect_command(2, "user/b.png", "mkdir user; cp a.png user/b.png; image-diff a.png b.png --out user");
    expect_command(2, "d.jpg", "image-diff a.png b.png --out d.jpg");
    expect_command(1, "1 failed", "image-diff a.png b.png --out diffs --report r; image-diff a.png b.png --out diffs");
    expect_command(2, "--report", "image-diff a.png r/images/0-actual.png --report r");
    run_command("cmp a.png user/b.png && cmp b.png r/images/0-actual.png && test -e diffs/b.png && "
                "image-diff b.png b.png --out diffs && test ! -e diffs/b.png");
}

TEST(symbolic_link_cycles_are_not_followed) {
    write_image("x/a/1.png", create_test_image(64, 40, 4));
    write_image("x/b/1.png", create_test_image(64, 40, 4));
    expect_command(0, "4 passed", "ln -s .. x/a/up && ln -s ../b x/a/b && ln -s ../a x/b/a && image-diff x x");
}

TEST_MAIN(TEST_ENTRY(stored_pairs_get_their_verdicts_and_flip_errors),
          TEST_ENTRY(other_drivers_pass_and_defects_fail_across_drivers),
          TEST_ENTRY(cross_driver_passes_softpipe_and_fails_faint_structural_defects),
          TEST_ENTRY(operands_are_expected_then_actual), TEST_ENTRY(profile_and_limit_flags_set_the_verdict),
          TEST_ENTRY(color_tags_are_reported_but_not_applied), TEST_ENTRY(invalid_inputs_exit_with_2),
          TEST_ENTRY(ignore_and_mask_flags_exclude_only_their_pixels),
          TEST_ENTRY(directories_equal_single_pairs_and_256_failures_exit_with_1),
          TEST_ENTRY(a_sequence_reports_its_first_failing_frame_and_offset),
          TEST_ENTRY(outputs_replace_only_earlier_outputs), TEST_ENTRY(symbolic_link_cycles_are_not_followed))
