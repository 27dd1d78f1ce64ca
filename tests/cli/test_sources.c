// render-test on images from files and from commands.
#include "support.h"

#define RUN_WITH_COMMANDS "render-test suite.lua --allow-commands "

static void write_test_images(void) {
    write_image("a.png", create_test_image(64, 40, 3));
    run_command("ffmpeg -v error -i a.png -vf vflip b.png");
}

TEST(file_goldens_keep_precision) {
    write_test_images();
    run_command("mkdir 'oût put' && ffmpeg -v error -i a.png 'oût put/a.ppm' && " RENDER_SMALL
                "--out 'oût put/light.exr'");
    write_text("suite.lua", "case('file', { images = 'a.png' }) case('directory', { images = 'oût put' })");
    run_command(
        "export __EGL_VENDOR_LIBRARY_FILENAMES=/none; ! render-test suite.lua && render-test suite.lua --update && "
        "render-test suite.lua");
    run_command(
        "cd suite-goldens && test -f file.png && test -f directory/a.ppm.png && image-diff directory/light.exr '../oût "
        "put/light.exr' --profile exact");
    run_command(RENDER_SMALL "--exposure 0.01 --out 'oût put/light.exr' && rm 'oût put/a.ppm'");
    expect_command(1, "FAIL directory/light.exr", "render-test suite.lua --report report");
    assert_non_null(strstr(get_command_output(), "FAIL directory/a.ppm.png"));
    expect_command(0, "wrote suite-goldens/directory/light.exr", "render-test suite.lua --accept report");
    run_command("! render-test suite.lua --update && render-test suite.lua --prune && test ! -e "
                "suite-goldens/directory/a.ppm.png");
    write_text("suite.lua", "case('file', { images = 'a.png' })");
    expect_command(1, "FAIL directory/light.exr", "render-test suite.lua");
}

TEST(commands_need_permission_and_expand_fields) {
    write_test_images();
    write_text("suite.lua", "case('c', { command = { 'cp', '{from}.png', '{out}/{time} {width}x{height} $x; {y}.png' },"
                            " sweep = { from = { 'a', 'b' } }, times = { 0.5 }, size = '8x6' })");
    expect_command(2, "--allow-commands", "render-test suite.lua --update");
    run_command("render-test suite.lua --list && ! " RUN_WITH_COMMANDS
                "--report report && render-test suite.lua --accept report && " RUN_WITH_COMMANDS "--shard 2/2");
    run_command("image-diff b.png 'suite-goldens/c_from=b_t=0.5/0.5 8x6 $x; {y}.png' --profile exact");
    write_text("suite.lua",
               "property('p', {}, function(shot) shot:with { command = { 'touch', 'ran', '{out}' } } end)");
    expect_command(1, "--allow-commands", "render-test suite.lua");
    run_command("test ! -e ran");
}

TEST(failing_command_is_isolated_and_cleaned_up) {
    static const char *const messages[] = {"crash: sh crashed (Segmentation fault); its output ended:\nfinal output",
                                           "status 7",
                                           "99999\n100000",
                                           "hang: sh timed out after 1 s",
                                           "nothing: sh wrote no image",
                                           "absent: ./no-such-program could not be started",
                                           "a second run failed too",
                                           "p.png is not a regular file",
                                           "name-collision/x.tga.png",
                                           "FAIL crash/a.png",
                                           "3 passed, 8 failed"};
    write_test_images();
    copy_input("sources/commands.lua", "suite.lua");
    expect_command(1, "", "mkdir tmp; DISPLAY=:9 TMPDIR=tmp " RUN_WITH_COMMANDS "--update --time-limit 1");
    for (size_t i = 0; i < ARRAY_SIZE(messages); i++)
        assert_non_null(strstr(get_command_output(), messages[i]));
    run_command("rmdir tmp && test -f suite-goldens/first/deep/two.png");
    run_command("TMPDIR=. timeout -s KILL 0.5 " RUN_WITH_COMMANDS "--case hang; for i in $(seq 50); do "
                "grep -qa 'sleep.98[567]' /proc/[0-9]*/cmdline || exit 0; sleep 0.1; done; exit 1");
}

TEST(properties_apply_to_external_images) {
    copy_input("sources/properties.lua", "suite.lua");
    run_command(RENDER_SMALL
                "--frames 6 --fps 10 --out frames && cp -r frames loop && cp -r frames blank && cp loop/00000.png "
                "loop/00006.png && " RENDER_SMALL
                "--out light.exr && ffmpeg -v error -y -f lavfi -i color=black:64x36 -frames 1 blank/00003.png && "
                "printf 'Pf 1 1 1\\n\\177\\300\\0\\0' > nan.pfm");
    expect_command(0, "14 passed, 0 failed", RUN_WITH_COMMANDS);
}

// test_manual.c runs the unmodified examples.
TEST(examples_detect_change) {
    run_command(COPY_EXAMPLES " && mv example/engine example/webgl . && sed -i s/12.0/11.0/ webgl/page.html");
    run_command(
        "sed -i 's/0.8 \\* sin/0.7 * sin/' engine/engine.c && cc engine/engine.c -o engine/engine -lEGL -lGLESv2");
    expect_command(1, "FAIL triangle t=0/triangle.ppm", "render-test engine/suite.lua --allow-commands");
    require_browser();
    expect_command(1, "not flaky", "render-test webgl/suite.lua --allow-commands");
}

TEST_MAIN(TEST_ENTRY(file_goldens_keep_precision), TEST_ENTRY(commands_need_permission_and_expand_fields),
          TEST_ENTRY(failing_command_is_isolated_and_cleaned_up), TEST_ENTRY(properties_apply_to_external_images),
          TEST_ENTRY(examples_detect_change))
