// The tools under signals, full disks, timeouts, failed allocations and missing drivers.
#include <string.h>
#include <unistd.h>

#include "support.h"

#define RENDER_JOB "render-frames --size 96x54 --frames 200 --jobs 2 "
#define CHILD_PIDS(process) "$(cat /proc/" process "/task/" process "/children)"
// Every process of a job inherits the FIFO, so its end of file proves that all have exited.
#define START_JOB(command) "mkfifo alive; cat alive & reader=$!; env --default-signal " command " > alive & job=$!;"
#define WAIT_UNTIL(condition) "until " condition "; do kill -0 $job || exit 9; sleep 0.01; done;"
#define WAIT_FOR_EXIT "wait $job; status=$?; wait $reader; rm alive; exit $status"

// From frame 20 on, the scene writes more to standard error than a pipe holds. The job therefore blocks until the test
// has sent its signal and reads the pipe.
#define BLOCKING_JOB RENDER_SMALL "--frames 40 --jobs 2 --scene blocking.lua --motion-blur 0.01 "

TEST(an_interrupted_job_resumes_to_the_same_frames) {
    static const struct {
        const char *kill_command;
        int exit_status;
    } cases[] = {{"kill -INT $job", 130},
                 {"kill -TERM $job", 143},
                 {"kill -KILL $job", 137},
                 {"set -- " CHILD_PIDS("$job") "; set -- " CHILD_PIDS("$1") "; kill -KILL $1", 3}};
    copy_input("faults/blocking.lua", "blocking.lua");
    run_command(BLOCKING_JOB "--out expected 2> /dev/null");
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        expect_command(
            cases[i].exit_status, "",
            "rm -rf frames errors; mkfifo errors;" START_JOB(BLOCKING_JOB "2> errors") "exec 3< errors;" WAIT_UNTIL(
                "test -e frames/0000%zu.png") "%s; cat <&3 > /dev/null;" WAIT_FOR_EXIT,
            3 * i, cases[i].kill_command);
        run_command("test ! -e frames/00039.png && for f in $(ls -A frames); do cmp frames/$f expected/$f || exit 1; "
                    "done &&" BLOCKING_JOB "--resume 2> /dev/null && diff -r frames expected");
    }
}

TEST(a_killed_video_job_leaves_the_previous_file) {
    write_text("v.mp4", "previous");
    expect_command(137, "",
                   START_JOB(RENDER_JOB "--frames 9999 --out v.mp4")
                       WAIT_UNTIL("set -- " CHILD_PIDS("$job") "; test $# = 1 && set -- " CHILD_PIDS(
                           "$1") " && test $# = 3") "kill -KILL $job;" WAIT_FOR_EXIT);
    expect_command(0, "v.mp4 previous", "echo $(ls -A) $(cat v.mp4)");
}

TEST(two_jobs_cannot_write_to_one_directory) {
    expect_command(143, "frames",
                   START_JOB(RENDER_JOB "--frames 99999") WAIT_UNTIL("test -e frames/00000.png") RENDER_JOB
                   "--swirl 2; test $? = 2 || exit 8;" RENDER_JOB
                   "--swirl 2 --shard 1/2; test $? = 2 || exit 8; kill $job;" WAIT_FOR_EXIT);
}

// A file size limit simulates a full disk: both cause a partial write.
TEST(a_full_disk_leaves_no_partial_files) {
    run_command(RENDER_SMALL "--frames 2 --out old.mov &&" RENDER_SMALL
                             "--out old.png && mkdir before && cp old.* before");
    copy_input("faults/suite-with-large-golden.lua", "s.lua");
    expect_command(3, "frames/00000.png",
                   "ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true render-frames --size 320x180 --frames 3");
    expect_command(3, "old.png",
                   "ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true render-frames --size 320x180 --out old.png");
    expect_command(3, "old.mov",
                   "ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true render-frames --size 320x180 --frames 3 --out old.mov");
    expect_command(3, "File too large", "ulimit -f 8; MESA_SHADER_CACHE_DISABLE=true render-test s.lua --update");
    expect_command(
        0, "= manifest.json =",
        "cmp old.png before/old.png && cmp old.mov before/old.mov && echo = $(ls -A frames) $(ls -A s-goldens) =");
    expect_command(3, "No space left", RENDER_SMALL "--out - > /dev/full");
}

TEST(a_closed_pipe_ends_the_job) {
    expect_command(0, "Broken pipe\n3", "{ " RENDER_JOB "--out -; echo $? >&2; } | head -c 10 > /dev/null");
}

// llvmpipe limits the iterations of each loop, so the shader has many loops.
TEST(a_shader_timeout_fails_only_its_case) {
    copy_input("faults/slow-shader.glsl", "slow.glsl");
    copy_input("faults/suite-with-timeouts.lua", "s.lua");
    expect_command(2, "timed out after 1 s",
                   "render-frames --shader slow.glsl --size 2000x2000 --time-limit 1 --out a.png");
    expect_command(1, "1 passed, 2 failed", "render-test s.lua --time-limit 1");
    assert_non_null(strstr(get_command_output(), "slow: "));
    assert_non_null(strstr(get_command_output(), "timed out after 1 s"));
    assert_non_null(strstr(get_command_output(), "stuck: s.lua:2: "));
}

TEST(no_display_or_home_is_needed) {
    run_command("DISPLAY=:77 WAYLAND_DISPLAY=gone HOME=/proc/nowhere XDG_CACHE_HOME=/proc/nowhere " RENDER_SMALL
                "--out a.png");
    run_command("mkdir bin locked && cp \"$BUILD/render-frames\" bin && chmod 777 . && chmod 555 locked");
    const char *unprivileged_prefix = geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups" : "";
    run_command("%s bin/" RENDER_SMALL "--out b.png && cmp a.png b.png", unprivileged_prefix);
    expect_command(3, "Permission denied", "%s bin/" RENDER_SMALL "--frames 2 --out locked", unprivileged_prefix);
    run_command("rmdir locked");
}

TEST(a_missing_driver_names_its_package) {
    expect_command(3, "libegl-mesa0", "__EGL_VENDOR_LIBRARY_FILENAMES=/nowhere " RENDER_SMALL);
    expect_command(3, "OpenGL ES 3.1", "MESA_GLES_VERSION_OVERRIDE=2.0 " RENDER_SMALL);
    expect_command(3, "--info", RENDER_SMALL "--device 63");
    expect_command(3, "libegl-mesa0",
                   "__EGL_VENDOR_LIBRARY_FILENAMES=/nowhere render-test \"$SOURCE/example/suite.lua\"");
    run_command("test -z \"$(ls -A)\"");
}

#define WITH_MOCK_DEVICES                                                                                              \
    "export LD_PRELOAD=\"$BUILD/tests/libbroken_device.so\" ASAN_OPTIONS=verify_asan_link_order=0; "

TEST(a_device_that_cannot_be_opened_is_skipped) {
    expect_command(0, "device 0 (software): cannot be opened",
                   WITH_MOCK_DEVICES "render-frames --info &&" RENDER_SMALL "--out a.png");
}

TEST(the_reason_of_each_unusable_device_is_reported) {
    static const char *const commands[] = {"render-frames --info", RENDER_SMALL};
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        expect_command(3, "device 0 cannot be opened",
                       WITH_MOCK_DEVICES "MESA_EXTENSION_OVERRIDE=-GL_EXT_clip_control %s", commands[i]);
        assert_non_null(strstr(get_command_output(), "lacks GL_EXT_clip_control"));
        assert_non_null(strstr(get_command_output(), "check MESA_EXTENSION_OVERRIDE"));
    }
}

TEST(the_software_device_never_renders_on_a_gpu) {
    copy_input("sequence/time-as-gray.glsl", "a.glsl");
    expect_command(0, "\"llvmpipe",
                   "GALLIUM_DRIVER=zink MESA_LOADER_DRIVER_OVERRIDE=zink " RENDER_SMALL
                   "--shader a.glsl --frames 1 && cat frames/manifest.json");
    expect_command(0, "(gpu): D3D12", WITH_MOCK_DEVICES "MOCK_RENDERER=D3D12 render-frames --info");
    expect_command(3, "runs on a GPU",
                   WITH_MOCK_DEVICES "MOCK_RENDERER=D3D12 " RENDER_SMALL "--shader a.glsl --out a.png");
    run_command(WITH_MOCK_DEVICES "MOCK_RENDERER=D3D12 " RENDER_SMALL "--shader a.glsl --device gpu --out a.png");
}

TEST(a_killed_update_leaves_complete_goldens) {
    copy_input("faults/suite-with-many-frames.lua", "s.lua");
    expect_command(137, "",
                   START_JOB("render-test s.lua --update")
                       WAIT_UNTIL("test -e s-goldens/a_00003.png") "kill -KILL $job;" WAIT_FOR_EXIT);
    expect_command(1, "there is no golden yet",
                   "test -z \"$(ls -A s-goldens | grep -v '^a_.*png$')\" && render-test s.lua --profile exact");
    assert_true(!strstr(get_command_output(), "not a valid PNG") && !strstr(get_command_output(), "changed"));
}

TEST_MAIN(TEST_ENTRY(an_interrupted_job_resumes_to_the_same_frames),
          TEST_ENTRY(a_killed_video_job_leaves_the_previous_file), TEST_ENTRY(two_jobs_cannot_write_to_one_directory),
          TEST_ENTRY(a_full_disk_leaves_no_partial_files), TEST_ENTRY(a_closed_pipe_ends_the_job),
          TEST_ENTRY(a_shader_timeout_fails_only_its_case), TEST_ENTRY(no_display_or_home_is_needed),
          TEST_ENTRY(a_missing_driver_names_its_package), TEST_ENTRY(a_device_that_cannot_be_opened_is_skipped),
          TEST_ENTRY(the_reason_of_each_unusable_device_is_reported),
          TEST_ENTRY(the_software_device_never_renders_on_a_gpu), TEST_ENTRY(a_killed_update_leaves_complete_goldens))
