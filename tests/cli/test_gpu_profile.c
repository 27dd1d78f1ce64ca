// The GPU profile, forced on the software device, against --plain.
#include "support.h"

#define FORCED "RENDER_FRAMES_DEVICE_PROFILE=gpu " RENDER_SMALL

static void expect_same_frames_as_plain(const char *flags) {
    run_command("rm -rf plain frames; " RENDER_SMALL "%s --plain --out plain && " FORCED
                "%s && rm plain/manifest.json frames/manifest.json && diff -r plain frames",
                flags, flags);
}

TEST(frames_equal_the_reference) {
    static const char *const cases[] = {
        "--scene s.lua --frames 5 --jobs 3",
        "--scene s.lua --frames 4 --jobs 1 --background transparent",
        "--scene s.lua --frames 2 --samples 16",
        "--scene s.lua --frames 2 --pass depth",
        "--frames 2 --effects split",
    };
    copy_input("sequence/instances.lua", "s.lua");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        expect_same_frames_as_plain(cases[i]);
}

TEST(resume_video_and_trace_use_the_same_frames) {
    copy_input("sequence/time-as-gray.glsl", "a.glsl");
    expect_same_frames_as_plain("--shader a.glsl --frames 9 --jobs 4");
    run_command(
        FORCED "--shader a.glsl --frames 9 --out all --trace all.jsonl && cp -r all part && rm part/0000[0458].png &&"
               "for i in 1 2; do " FORCED "--shader a.glsl --frames 9 --out part --resume --trace part.jsonl || exit 1;"
               "done; diff -r all part && cmp all.jsonl part.jsonl");
    run_command(FORCED "--shader a.glsl --frames 9 --jobs 4 --out forced.mp4 && " RENDER_SMALL
                       "--shader a.glsl --frames 9 --out plain.mp4 && cmp forced.mp4 plain.mp4");
}

TEST(loop_limit_is_detected_after_the_earlier_frames_are_written) {
    copy_input("sequence/late-long-loop.lua", "s.lua");
    copy_input("sequence/late-long-loop.frag", "late-long-loop.frag");
    // Mesa 22 truncates the loop from frame 4 on, and later versions complete it.
    run_command(RENDER_SMALL "--scene s.lua --frames 6 --plain --out plain 2> plain.txt; status=$?; " FORCED
                             "--scene s.lua --frames 6 2> forced.txt; test $? = $status && diff -r plain frames -x "
                             "manifest.json && test -e frames/00003.png && "
                             "{ test $status = 0 || { grep 65,535 forced.txt && test ! -e frames/00004.png; }; }");
}

TEST(failures_of_the_rendering_process_are_reported) {
    copy_input("faults/slow-shader.glsl", "slow.glsl");
    expect_command(2, "timed out after 0.5 s",
                   FORCED "--shader slow.glsl --size 2000x2000 --frames 3 --time-limit 0.5");
    // At the hard limit on CPU time, the kernel kills the rendering process.
    expect_command(3, "was killed", "ulimit -t 1; " FORCED "--shader slow.glsl --size 2000x2000 --frames 3");
    expect_command(3, "--device 99", FORCED "--device 99 --frames 3");
    expect_command(2, "RENDER_FRAMES_DEVICE_PROFILE is 'fast'",
                   "RENDER_FRAMES_DEVICE_PROFILE=fast " RENDER_SMALL "--frames 3");
    run_command("test ! -e frames/00000.png");
}

TEST_MAIN(TEST_ENTRY(frames_equal_the_reference), TEST_ENTRY(resume_video_and_trace_use_the_same_frames),
          TEST_ENTRY(loop_limit_is_detected_after_the_earlier_frames_are_written),
          TEST_ENTRY(failures_of_the_rendering_process_are_reported))
