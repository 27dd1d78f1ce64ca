// The flags for editing a scene: --watch, --sheet, --eye and --describe, and the printing of warnings.
#include "support.h"

TEST(watch_survives_an_error_and_a_renamed_file) {
    copy_input("editing/watch.sh", "watch.sh");
    run_command("timeout 120 sh watch.sh && cmp first.png kept.png");
    assert_true(read_pixel_color("first.png", 0, 0) >> 16 > 200);
    assert_true((read_pixel_color("out.png", 0, 0) & 0xff) > 200);
    expect_command(2, "--watch", RENDER_SMALL "--watch --out out.png");
}

TEST(watched_still_equals_a_new_render_after_each_edit) {
    copy_input("editing/watch-still.sh", "watch.sh");
    run_command("timeout 120 sh watch.sh");
}

TEST(contact_sheet_has_frames_and_distinct_captions) {
    constexpr int GAP = 4;
    constexpr int CELL_WIDTH = 64 + GAP;
    constexpr int CELL_HEIGHT = 36 + 12 + GAP;
    run_command(RENDER_MOVING_BOX "--frames 7 --fps 1 --sheet 4 &&" RENDER_MOVING_BOX "--start 6 --out last.png");
    struct image sheet = read_image("sheet.png"), last = read_image("last.png");
    assert_int_equal(sheet.width, GAP + 2 * CELL_WIDTH);
    for (int y = 0; y < last.height; y++)
        assert_memory_equal(rf_image_get_pixel(&sheet, GAP + CELL_WIDTH, GAP + CELL_HEIGHT + y),
                            rf_image_get_pixel(&last, 0, y), rf_image_get_samples_per_row(&last));
    uint32_t caption_difference = 0; // between the first two cells
    for (int y = GAP + last.height; y < CELL_HEIGHT; y++)
        caption_difference +=
            rf_samples_compute_sad(rf_image_get_pixel(&sheet, GAP, y), rf_image_get_pixel(&sheet, GAP + CELL_WIDTH, y),
                                   rf_image_get_samples_per_row(&last));
    assert_true(caption_difference > 0);
    rf_image_finish(&sheet);
    rf_image_finish(&last);
    write_image("sheet.png", create_test_image(8, 8, 3));
    expect_command(2, "sheet.png", RENDER_SMALL "--sheet 2");
    expect_command(2, "16384", "render-frames --sheet 400 --frames 400 --out big.png");
}

TEST(eye_and_target_flags_equal_a_camera_file) {
    write_text("camera.lua", "path('p', { eye = { -3, 2, 4 }, target = { 0, 1.5, 0 }, fov = 30 })");
    run_command(RENDER_SMALL "--camera camera.lua --out a.png &&" RENDER_SMALL
                             "--eye -3,2,4 --target '0, 1.5, 0' --fov 30 --out b.png && cmp a.png b.png");
    expect_command(2, "X,Y,Z", RENDER_SMALL "--eye 1,2 --out c.png");
    expect_command(2, "target", RENDER_SMALL "--eye 1,2,3 --target 1,2,3 --out c.png");
    write_text("camera.lua", "\npath('p', { eye = { 0, 1, 0 } })");
    expect_command(2, "camera.lua:2: ", RENDER_SMALL "--camera camera.lua --out c.png");
}

TEST(describe_lists_objects_with_their_pixel_counts) {
    copy_input("editing/room.lua", "room.lua");
    expect_command(0, "wall: in room, from -1,-1,-0.25 to 1,1,0.25; 400 pixels",
                   "render-frames --scene room.lua --size 80x40 --describe");
}

TEST(warnings_are_printed_once_and_bundled_scenes_have_none) {
    copy_input("editing/five-warnings.lua", "s.lua");
    expect_command(0, "5\n", RENDER_SMALL "--scene s.lua --out out.png 2> log && wc -l < log");
    expect_command(0, "warning: s.lua:2: ", "cat log");
    copy_input("editing/room.lua", "room.lua");
    run_command("for s in room.lua \"$SOURCE\"/scenes/*.lua \"$SOURCE\"/example/pond.lua; do " RENDER_SMALL
                "--scene $s --out out.png 2>&1 | cmp - /dev/null || exit; done");
}

TEST_MAIN(TEST_ENTRY(watched_still_equals_a_new_render_after_each_edit),
          TEST_ENTRY(watch_survives_an_error_and_a_renamed_file),
          TEST_ENTRY(contact_sheet_has_frames_and_distinct_captions),
          TEST_ENTRY(eye_and_target_flags_equal_a_camera_file),
          TEST_ENTRY(describe_lists_objects_with_their_pixel_counts),
          TEST_ENTRY(warnings_are_printed_once_and_bundled_scenes_have_none))
