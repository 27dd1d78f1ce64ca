// Input beyond each limit in docs/limits.md is rejected within process limits on memory and CPU time.
#include <string.h>

#include "support.h"

#ifdef __SANITIZE_ADDRESS__ // ASan reserves terabytes of address space, and is several times slower
#define RESOURCE_LIMITS "ulimit -t 60;"
#else
#define RESOURCE_LIMITS "ulimit -t 20; ulimit -d 2000000;"
#endif

// Expects exit status 2, a one-line message that contains `text`, and no output file.
#define EXPECT_REJECTION(text, command, ...)                                                                           \
    do {                                                                                                               \
        expect_command(2, text, RESOURCE_LIMITS command, __VA_ARGS__);                                                 \
        assert_ptr_equal(strchr(get_command_output(), '\n'), strrchr(get_command_output(), '\n'));                     \
        run_command("test ! -e out && test ! -e out.gif");                                                             \
    } while (0)

TEST(jobs_beyond_a_limit_are_rejected) {
    static const char *const cases[][2] = {
        {"--size 16385x16", "16384"},       {"--frames 10000001", "10000000"},
        {"--duration 1000000", "10000000"}, {"--size 1920x1080 --fps 25 --frames 500 --out out.gif", "1000000000"},
        {"--samples 256", "1, 4, 16, 64"},  {"--scene rooms --start 86401", "86400"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        EXPECT_REJECTION(cases[i][1], "render-frames %s%s", cases[i][0],
                         strstr(cases[i][0], "--out") ? "" : " --out out");
}

static void check_large_scene(const char *input, const char *message) {
    copy_input("limits/common.lua", "common.lua");
    copy_input(input, "s.lua");
    EXPECT_REJECTION(message, RENDER_SMALL "--scene s.lua --start %g --frames 1 --out out", 0.1);
}

TEST(scenes_beyond_a_limit_are_rejected) {
    assert_int_equal(for_each_input("limits/large-scenes", check_large_scene), 18);
}

TEST(files_beyond_a_limit_are_rejected) {
    write_image("wide.png", create_test_image(16385, 1, 3));
    copy_input("limits/wide-texture.lua", "s.lua");
    run_command("truncate -s 2049M huge.obj && head -c 1100000 /dev/zero | tr '\\0' ' ' > long.glsl &&"
                "for i in $(seq 101); do echo \"#include \\\"$i.glsl\\\"\" >> many.glsl; echo > $i.glsl; done");
    static const char *const cases[][2] = {
        {"echo P6 16385 16384 255 > large.ppm && image-diff large.ppm large.ppm", "16384"},
        {RENDER_SMALL "--out out --scene s.lua", "16384"},
        {RENDER_SMALL "--out out --model huge.obj", "2 GB"},
        {RENDER_SMALL "--out out --scene huge.obj", "2 GB"},
        {RENDER_SMALL "--out out --shader long.glsl", "1 MB"},
        {RENDER_SMALL "--out out --shader many.glsl", "100 files"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        EXPECT_REJECTION(cases[i][1], "%s", cases[i][0]);
}

TEST_MAIN(TEST_ENTRY(jobs_beyond_a_limit_are_rejected), TEST_ENTRY(scenes_beyond_a_limit_are_rejected),
          TEST_ENTRY(files_beyond_a_limit_are_rejected))
