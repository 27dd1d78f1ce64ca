// The commands, with image files other than 8-bit PNG.
#include "image/image_file.h"
#include "support.h"

#define CONVERT "ffmpeg -v error -y -i a.png "

static struct image read_any_format(const char *path) {
    struct image image;
    struct rf_error error;
    assert_success(rf_image_file_read(path, &image, &error), &error);
    return image;
}

static void write_two_floats(const char *path, float left, float right) {
    struct rf_image_view view = rf_image_view_create((float[]){left, right}, 2, 1, 1, RF_SAMPLE_F32);
    struct rf_error error;
    assert_success(rf_image_write(path, &view, &error), &error);
}

TEST(operands_may_differ_in_format) {
    write_image("a.png", create_test_image(61, 40, 3));
    run_command(CONVERT "a.bmp && image-diff a.png a.bmp --profile exact");
    expect_command(2, "cut.bmp", "head -c -60 a.bmp > cut.bmp && image-diff a.bmp cut.bmp");
    expect_command(2, "animated", CONVERT "-vf loop=1:1 -f apng two.png && image-diff a.png two.png");
}

TEST(no_image_in_a_directory_is_skipped) {
    write_image("a.png", create_test_image(61, 40, 3));
    run_command("mkdir x y && for f in png ppm exr pam; do " CONVERT "x/a.$f && cp x/a.$f y; done && image-diff x y");
    expect_command(1, "2 passed, 2 failed",
                   "for f in ppm exr; do " CONVERT "-vf vflip y/a.$f; done; image-diff x y --report report --out out");
    run_command(
        "cp a.png y/new.png && cp a.png x/removed.png && ! image-diff x y --update && rm x/removed.png && diff -r x y");
    run_command(
        "image-diff fresh y/a.ppm --update; test ! -e fresh && rm y/a.pam && image-diff fresh y --update && diff -r "
        "fresh y");
    expect_command(2, "a.pam", CONVERT "-vf vflip y/a.pam; image-diff x y");
}

TEST(nan_fails_even_against_itself_and_is_never_copied) {
    write_two_floats("a.exr", 1, 2);
    write_two_floats("infinity.exr", 1, INFINITY);
    write_two_floats("nan.exr", 1, NAN);
    expect_command(1, "NaN", "image-diff nan.exr nan.exr");
    expect_command(1, "NaN", "image-diff a.exr nan.exr --update");
    run_command("image-diff infinity.exr infinity.exr && image-diff a.exr nan.exr --ignore 1,0,1,1");
    expect_command(1, "FLIP mean", "image-diff a.exr infinity.exr --flip");
}

TEST(exr_frames_hold_linear_radiance_and_depth_in_meters) {
    write_text("wall.lua",
               "world('w'):add(plane {}) path('p', { eye = { 0, 0, 2.5 }, target = { 0, 0, 0 }, far = 10 })");
    write_text("sky.lua", "world('w', { sky = { 8, 0.5, 0.25 } }) path('p', {})");
    run_command(RENDER_SMALL
                "--scene sky.lua --out sky.exr && " RENDER_SMALL
                "--scene sky.lua --samples 16 --out many.exr && image-diff sky.exr many.exr && " RENDER_SMALL
                "--scene wall.lua --pass depth --out depth.exr");
    struct image sky = read_any_format("sky.exr"), depth = read_any_format("depth.exr");
    assert_float_equal(sky.pixels_f32[0], 8, 0.01);
    assert_float_equal(sky.pixels_f32[2], 0.25, 0.001);
    assert_float_equal(*(float *)rf_image_get_pixel(&depth, 32, 18), 2.5, 1e-4);
    rf_image_finish(&sky);
    rf_image_finish(&depth);
    run_command(RENDER_SMALL
                "--frames 3 --out f && " RENDER_SMALL
                "--frames 2 --format exr --out f && test ! -e f/00000.png && rm f/00001.exr && " RENDER_SMALL
                "--frames 2 --format exr --out f --resume && ffmpeg -v error -i f/00001.exr other.exr && image-diff "
                "f/00001.exr other.exr --profile exact");
    expect_command(2, "00001.exr", "cp other.exr f/00001.exr && " RENDER_SMALL "--frames 2 --format exr --out f");
}

TEST_MAIN(TEST_ENTRY(operands_may_differ_in_format), TEST_ENTRY(no_image_in_a_directory_is_skipped),
          TEST_ENTRY(nan_fails_even_against_itself_and_is_never_copied),
          TEST_ENTRY(exr_frames_hold_linear_radiance_and_depth_in_meters))
