// Backward compatibility with the files that earlier releases wrote: 0.1.0 in tests/inputs/format-1, and 0.2.0 in
// tests/inputs/release-0.2. Never regenerate them.
#include "support.h"

#define COPY_FILES "cp -r \"$SOURCE\"/tests/inputs/format-1/* . && "
#define COPY_0_2_FILES "cp -r \"$SOURCE\"/tests/inputs/release-0.2/* . && "
#define RUN_0_2_SUITE "render-test suite.lua --allow-commands "

TEST(stored_suite_matches_goldens) {
    expect_command(0, "4 passed, 0 failed", COPY_FILES "render-test suite.lua");
    expect_command(1, "crate", "sed -i s/c08040/4080c0/ hall.lua && render-test suite.lua");
}

TEST(stored_report_is_accepted) {
    run_command(
        COPY_FILES
        "mv suite-goldens old && render-test suite.lua --accept report && image-diff old suite-goldens --profile "
        "exact");
}

TEST(stored_frames_are_encoded_and_replaced) {
    run_command(COPY_FILES "cp -r frames old && render-frames --encode frames --out v.mp4");
    run_command("render-frames --scene hall.lua --size 96x54 --frames 2 --out frames && image-diff old frames");
}

TEST(stored_copy_of_built_in_scene_loads) {
    expect_command(0, "monster-inside", COPY_FILES RENDER_SMALL "--scene time-stop.lua --start 2 --describe");
}

TEST(stored_exr_and_command_goldens_match_and_are_kept) {
    expect_command(0, "8 passed, 0 failed", COPY_0_2_FILES RUN_0_2_SUITE);
    run_command("cp -r suite-goldens old && " RUN_0_2_SUITE "--update --prune && diff -r old suite-goldens");
    expect_command(1, "7 passed, 1 failed",
                   "printf AAAA | dd of=source/sub/radiance.pfm bs=1 seek=12 conv=notrunc && " RUN_0_2_SUITE);
}

// Pruning a golden needs its stored metadata, which names the suite.
TEST(stored_exr_and_command_goldens_are_pruned) {
    run_command(COPY_0_2_FILES
                "sed -i '/\"hall\"/d; /\"files\"/d; /\"timed\"/d' suite.lua && rm source/sub/* && " RUN_0_2_SUITE
                "--prune");
    expect_command(0, "[command/color.ppm.png command/ramp.pgm.png]",
                   "cd suite-goldens && echo [$(find * -type f | sort)]");
}

TEST(stored_report_with_exr_images_is_accepted_and_replaced) {
    expect_command(0, "8 passed, 0 failed",
                   COPY_0_2_FILES "mv suite-goldens old && render-test suite.lua --accept report && image-diff old "
                                  "suite-goldens --profile exact");
    run_command(RUN_0_2_SUITE "--report report && test -z \"$(find report -name '*actual*')\"");
    json_t *results = read_json("report/results.json");
    assert_true(json_is_true(json_object_get(results, "pass")));
    json_decref(results);
}

TEST(stored_exr_frames_are_replaced) {
    run_command(COPY_0_2_FILES
                "render-frames --scene hall.lua --size 48x27 --frames 1 --format exr --out frames && test ! -e "
                "frames/00001.exr && image-diff suite-goldens/files/00000.exr frames/00000.exr");
}

TEST_MAIN(TEST_ENTRY(stored_suite_matches_goldens), TEST_ENTRY(stored_report_is_accepted),
          TEST_ENTRY(stored_frames_are_encoded_and_replaced), TEST_ENTRY(stored_copy_of_built_in_scene_loads),
          TEST_ENTRY(stored_exr_and_command_goldens_match_and_are_kept),
          TEST_ENTRY(stored_exr_and_command_goldens_are_pruned),
          TEST_ENTRY(stored_report_with_exr_images_is_accepted_and_replaced),
          TEST_ENTRY(stored_exr_frames_are_replaced))
