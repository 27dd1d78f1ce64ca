// Several passes in one run, WebP files and sprite sheets.
#include <string.h>

#include "image/webp.h"
#include "support.h"

#define RENDER_BOX "render-frames --scene box.lua --size 32x16 --fps 30 "

static void write_scene(void) {
    write_text("box.lua", "world('stage', { sky = '#000000' }):add(box { name = 'crate', lighting = 'unlit', size = 2,"
                          "position = function(t) return { 20 * t, 1, 0 } end })\npath('front', {})");
}

TEST(several_passes_equal_separate_runs) {
    write_scene();
    run_command(RENDER_BOX
                "--frames 2 --pass color,depth,ID --out all --trace trace.jsonl &&" RENDER_BOX
                "--frames 2 --pass depth --out depth && diff -r depth all/depth && test $(wc -l < trace.jsonl) = 2 &&"
                "rm all/id/00001.png &&" RENDER_BOX "--frames 2 --pass color,depth,id --out all --resume &&" RENDER_BOX
                "--camera trace.jsonl --pass id,color --out still.png && cmp still.id.png all/id/00000.png &&"
                "cmp still.color.png all/color/00000.png && test -f all/id/00001.png");
    char color[16];
    snprintf(color, sizeof color, "#%06x", read_pixel_color("all/id/00000.png", 16, 8));
    json_auto_t *manifest = read_json("all/manifest.json"), *id_manifest = read_json("all/id/manifest.json");
    assert_string_equal(rf_json_get_string_member(json_object_get(manifest, "ids"), color), "crate");
    assert_true(json_equal(json_object_get(manifest, "ids"), json_object_get(id_manifest, "ids")));
    expect_command(2, "subdirectory", "render-frames --encode all --out all.webp");
    expect_command(2, "one pass", RENDER_BOX "--pass color,id --out - > stream");
    expect_command(2, "--pass", RENDER_BOX "--pass color,");
    expect_command(2, "00000.png",
                   "mkdir -p new/id && cp still.id.png new/id/00000.png &&" RENDER_BOX "--pass color,id --out new");
    assert_false(rf_path_exists("new/color"));
}

static struct image read_webp_frames(const char *path) {
    struct byte_buffer file = {};
    struct image frames;
    struct rf_error error;
    assert_success(rf_file_read(path, &file, &error), &error);
    assert_success(rf_webp_decode_frames(&file, &frames, &error), &error);
    LIST_FREE(file);
    return frames;
}

// A one-column atlas stacks the frames as the WebP decoder does.
TEST(webp_and_atlas_hold_the_frames) {
    write_scene();
    run_command(RENDER_BOX "--frames 3 --background transparent --out frames &&" RENDER_BOX
                           "--frames 3 --background transparent --quality 100 --out moving.webp &&" RENDER_BOX
                           "--frames 3 --atlas 1 --out column.png &&" RENDER_BOX "--frames 3 --atlas 2 &&" RENDER_BOX
                           "--out still.webp && render-frames --encode frames --quality 100 --out encoded.webp && cmp "
                           "moving.webp encoded.webp");
    struct image column = read_image("column.png"), atlas = read_image("atlas.png"),
                 last = read_image("frames/00002.png"), moving = read_webp_frames("moving.webp"),
                 still = read_webp_frames("still.webp");
    assert_int_equal(moving.height, 3 * 16);
    assert_memory_equal(moving.pixels, column.pixels, rf_image_get_sample_count(&column));
    assert_int_equal(still.height, 16);
    assert_true(*rf_image_get_pixel(&still, 16, 8) > 220 && *rf_image_get_pixel(&still, 2, 8) < 10);
    json_auto_t *index = read_json("atlas.json");
    int x = 0, y = 0;
    assert_int_equal(
        json_unpack(json_array_get(json_object_get(index, "frames"), 2), "{s:{s:i, s:i}}", "frame", "x", &x, "y", &y),
        0);
    assert_true(atlas.width == 64 && atlas.height == 32 && rf_image_get_pixel(&atlas, 48, 24)[3] == 0);
    for (int row = 0; row < 16; row++)
        assert_memory_equal(rf_image_get_pixel(&atlas, x, y + row), rf_image_get_pixel(&last, 0, row),
                            rf_image_get_samples_per_row(&last));
    struct image *const images[] = {&column, &atlas, &last, &moving, &still};
    for (size_t i = 0; i < ARRAY_SIZE(images); i++)
        rf_image_finish(images[i]);
    expect_command(2, "notes.json", "echo '{}' > notes.json &&" RENDER_BOX "--atlas 2 --frames 2 --out notes.png");
    expect_command(2, "16384", RENDER_BOX "--atlas 1 --frames 2000");
    expect_command(2, "--fps", "render-frames --scene box.lua --fps 120 --frames 2 --out fast.webp");
}

TEST_MAIN(TEST_ENTRY(several_passes_equal_separate_runs), TEST_ENTRY(webp_and_atlas_hold_the_frames))
