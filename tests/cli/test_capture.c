// render-frames --capture: its outputs, its errors, and its cleanup.
#include "capture_program.h"
#include "image/image_file.h"
#include "support.h"

#define CAPTURE "render-frames --capture "
#define PROGRAM " -- \"$BUILD/tests/capture_program\" glx"

TEST(a_directory_holds_the_selected_frames_and_the_driver) {
    run_command(CAPTURE "--fps 10 --start 0.3 --frames 2 --input 4:key=a" PROGRAM " --frames");
    expect_color("frames/00000.png", 0, ROW_MILLISECONDS, 300, 0);
    expect_color("frames/00001.png", 0, ROW_FRAME_INDEX, 4, 0);
    expect_color("frames/00001.png", 0, ROW_KEYSYM, 'a', 0);
    run_command("test ! -e frames/00002.png && grep 'driver.*Mesa' frames/manifest.json");
}

TEST(every_output_kind_is_written) {
    run_command(CAPTURE "--frames 3 --out demo.mp4" PROGRAM);
    expect_command(0, "64,48,3", "ffprobe -v error -show_entries stream=width,height,nb_frames -of csv demo.mp4");
    run_command(CAPTURE "--frames 2 --out -" PROGRAM " > stream && test $(grep -ac P6 stream) = 2");
    run_command(CAPTURE "--frames 9 --sheet 2" PROGRAM);
    [[gnu::cleanup(rf_image_finish)]] struct image sheet = read_image("sheet.png");
    assert_true(rf_image_get_pixel_count(&sheet) > (size_t)2 * CAPTURE_PROGRAM_WIDTH * CAPTURE_PROGRAM_HEIGHT);
    run_command(CAPTURE "--out still.exr" PROGRAM);
    [[gnu::cleanup(rf_image_finish)]] struct image still = {};
    struct rf_error error;
    assert_success(rf_image_file_read("still.exr", &still, &error), &error);
    assert_float_equal(get_float_sample(&still, 0, ROW_COUNT, 2), 0.2159F, 0.001F); // sRGB 0x80
}

TEST(a_resized_window_leaves_no_video) {
    expect_command(2, "is 80x60, but the frames before it are 64x48",
                   CAPTURE "--frames 9 --out a.mp4" PROGRAM " resize");
    run_command("test ! -e a.mp4");
}

TEST(invalid_usage_exits_2) {
    expect_command(2, "needs a program", CAPTURE);
    expect_command(2, "--resume cannot be used with --capture", CAPTURE "--resume" PROGRAM);
    expect_command(2, "--input needs --capture", "render-frames --input 1:key=a");
    expect_command(2, "follows the last captured frame, 1", CAPTURE "--frames 2 --input 2:key=a" PROGRAM);
    expect_command(2, "would be overwritten", "touch a.png && " CAPTURE "--out a.png" PROGRAM " a.png");
    expect_command(2, "frame 0 is 64x48, but --size is 320x200", CAPTURE "--size 320x200" PROGRAM);
    expect_command(2, "status 5 and never presented a frame\nIts output ends with:\nno level",
                   CAPTURE "-- sh -c 'echo no level; exit 5'");
}

TEST(a_missing_xvfb_exits_3) {
    expect_command(3, "install the package xvfb", "PATH=\"$BUILD\" " CAPTURE PROGRAM);
}

// A zombie has no command line, so the loop ends when Xvfb and the program have exited.
TEST(a_killed_tool_leaves_no_process) {
    run_command(CAPTURE "--frames 100000" PROGRAM " \"$PWD\" & "
                        "until [ -e frames/00000.png ]; do kill -0 $! || exit 1; sleep 0.05; done;"
                        "kill -KILL $!;"
                        "timeout 60 sh -c 'while grep -qsaE \"$0\" /proc/[0-9]*/cmdline; do sleep 0.05; done' "
                        "\"auth.[/]proc/$!/|gl[x].$PWD\"");
}

TEST_MAIN(TEST_ENTRY(a_directory_holds_the_selected_frames_and_the_driver), TEST_ENTRY(every_output_kind_is_written),
          TEST_ENTRY(a_resized_window_leaves_no_video), TEST_ENTRY(invalid_usage_exits_2),
          TEST_ENTRY(a_missing_xvfb_exits_3), TEST_ENTRY(a_killed_tool_leaves_no_process))
