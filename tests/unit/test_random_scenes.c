// The default renderer against the reference path on the scenes of golden/random.lua, as float images, which an EXR
// file holds. RANDOM_SEEDS=FIRST-LAST selects other seeds than the first few.
#include <render-frames/compare.h>

#include "render_library.h"

static struct rf_image_view render_floats(const struct rf_render_options *options, struct image *image) {
    struct rf_error error;
    struct rf_renderer *renderer = open_renderer(options);
    if (options->seed % 8 == 2)
        assert_success(rf_render_set_projection(renderer, RF_RENDER_PROJECTION_ORTHOGRAPHIC, NAN, &error), &error);
    rf_image_init_with_type(image, options->width, options->height, 4, RF_SAMPLE_F32);
    struct rf_image_view view = rf_image_view_create(image->pixels, image->width, image->height, 4, RF_SAMPLE_F32);
    struct rf_render_buffer buffer = {.pixels = image->pixels,
                                      .width = image->width,
                                      .height = image->height,
                                      .row_stride = view.row_stride,
                                      .format = RF_RENDER_FORMAT_RGBA32F};
    assert_success(rf_render_draw_frame(renderer, 0, RF_RENDER_PASS_COLOR, &buffer, &error), &error);
    rf_render_close_renderer(renderer);
    return view;
}

static bool matches_reference(struct rf_render_options options) {
    struct image images[2];
    struct rf_verdict verdict;
    struct rf_error error;
    struct rf_image_view actual = render_floats(&options, &images[0]);
    options.disable_optimizer = true;
    struct rf_image_view expected = render_floats(&options, &images[1]);
    assert_success(rf_compare_buffers(&expected, &actual, nullptr, &verdict, nullptr, &error), &error);
    if (!verdict.passed)
        print_message("seed %d: %s\n", options.seed, verdict.reason);
    rf_image_finish(&images[0]);
    rf_image_finish(&images[1]);
    return verdict.passed;
}

TEST(random_scenes_match_the_reference) {
    static const int sizes[][2] = {{320, 180}, {480, 270}, {211, 157}, {640, 360}};
    int seeds[] = {1, 4}, failure_count = 0;
    if (getenv("RANDOM_SEEDS"))
        assert_true(rf_string_parse_integers(getenv("RANDOM_SEEDS"), '-', 2, seeds));
    char *scene = rf_path_join(getenv("SOURCE"), "golden/scenes/random.lua");
    struct rf_render_options options = rf_render_get_default_options();
    options.scene = scene;
    for (options.seed = seeds[0]; options.seed <= seeds[1]; options.seed++) {
        options.width = sizes[options.seed % 4][0];
        options.height = sizes[options.seed % 4][1];
        options.sample_count = options.seed % 19 ? 4 : 1;
        options.background = options.seed % 23 == 3 ? RF_RENDER_BACKGROUND_TRANSPARENT : RF_RENDER_BACKGROUND_SKY;
        failure_count += !matches_reference(options);
    }
    free(scene);
    assert_int_equal(failure_count, 0);
}

TEST(small_portal_frame_matches_the_reference) {
    struct rf_render_options options = rf_render_get_default_options();
    options.width = 320;
    options.height = 180;
    assert_true(matches_reference(options));
}

TEST_MAIN(TEST_ENTRY(random_scenes_match_the_reference), TEST_ENTRY(small_portal_frame_matches_the_reference))
