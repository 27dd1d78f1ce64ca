// Rendered shadows, skies and post-processing effects, against computed values. golden/light.lua checks shadows against
// a ray caster.
#include <math.h>

#include "linear_render.h"

// The variable arguments are further fields of struct linear_render_request.
#define RENDER_SCENE(image, ...)                                                                                       \
    render_linear_image(                                                                                               \
        image, &(struct linear_render_request){.directory = "light", .width = 400, .height = 200, __VA_ARGS__})

// Returns the sum of the green channel in the columns from `left` up to, but excluding, `right`.
static float sum_radiance(const struct image *image, int left, int right) {
    float sum = 0;
    for (int y = 0; y < image->height; y++)
        for (int x = left; x < right; x++)
            sum += get_float_sample(image, x, y, 1);
    return sum;
}

// Returns the number of pixels in row 100 that have between 10% and 90% of `full_radiance`.
static int count_blurred_pixels(const struct image *image, int left, int right, float full_radiance) {
    int count = 0;
    for (int x = left; x < right; x++)
        count += fabsf(get_float_sample(image, x, 100, 1) / full_radiance - 0.5F) < 0.4F;
    return count;
}

TEST(bloom_spreads_a_fraction_of_radiance_above_the_threshold) {
    struct image image = {};
    for (int has_portal = 0; has_portal < 2; has_portal++) {
        RENDER_SCENE(&image, .scene = "post-effects.lua",
                     .parameters = {{"effect", "bloom"}, {"portal", has_portal ? "on" : "off"}});
        assert_float_equal(sum_radiance(&image, 0, 200), 400 * (5 + 0.25 * 4), 30);
        assert_float_equal(sum_radiance(&image, 200, 400), 400 * 0.9, 0.5);
        assert_true(get_float_sample(&image, 120, 100, 1) > 0.01F);
    }
    RENDER_SCENE(&image, .scene = "post-effects.lua");
    assert_float_equal(sum_radiance(&image, 0, 200), 400 * 5, 1);
    rf_image_finish(&image);
}

// A circle of confusion of radius r spreads the 10% to 90% transition of an edge over 1.37 r.
TEST(depth_of_field_blurs_by_the_circle_of_confusion) {
    struct image image = {};
    for (int has_portal = 0; has_portal < 2; has_portal++) {
        RENDER_SCENE(&image, .scene = "post-effects.lua",
                     .parameters = {{"effect", "focus"}, {"portal", has_portal ? "on" : "off"}});
        assert_in_range(count_blurred_pixels(&image, 0, 100, 5), 0, 1);
        assert_float_equal(count_blurred_pixels(&image, 200, 300, 0.9F), 1.37F * 0.04F * 200 * (1 - 5.0F / 20), 2);
    }
    RENDER_SCENE(&image, .scene = "post-effects.lua", .parameters = {{"effect", "focus"}, {"focus", "20"}});
    assert_true(count_blurred_pixels(&image, 0, 100, 5) > 5 && count_blurred_pixels(&image, 200, 300, 0.9F) <= 1);
    rf_image_finish(&image);
}

TEST(depth_of_field_keeps_a_saturated_display_color) {
    struct image sharp = {}, blurred = {};
    RENDER_SCENE(&sharp, .scene = "display-focus.lua", .parameters = {{"blur", "0.001"}});
    RENDER_SCENE(&blurred, .scene = "display-focus.lua");
    for (int channel = 0; channel < 3; channel++) {
        float expected = get_float_sample(&sharp, 200, 100, channel);
        assert_float_equal(get_float_sample(&blurred, 200, 100, channel), expected, 0.02F * fabsf(expected));
        // Just outside the square, the blur adds light in every channel, or at least removes none.
        assert_true(get_float_sample(&blurred, 222, 100, channel) >
                    0.95F * get_float_sample(&sharp, 222, 100, channel));
    }
    assert_true(get_float_sample(&blurred, 222, 100, 1) > 1.2F * get_float_sample(&sharp, 222, 100, 1));
    rf_image_finish(&sharp);
    rf_image_finish(&blurred);
}

TEST(shader_samples_a_blurred_view) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "post-effects.lua", .parameters = {{"effect", "blur"}});
    assert_int_equal(count_blurred_pixels(&image, 0, 100, 5), 0);
    assert_in_range(count_blurred_pixels(&image, 200, 300, 0.9F), 8, 24);
    assert_float_equal(sum_radiance(&image, 200, 400), 400 * 0.9, 40);
    rf_image_finish(&image);
}

TEST(sky_renders_a_shader_or_a_panorama) {
    struct image image = {};
    write_panorama("halves.hdr", 64, 32, (uint8_t[]){128, 130});
    RENDER_SCENE(&image, .scene = "skies.lua");
    assert_float_equal(get_float_sample(&image, 300, 100, 0), sqrtf(2), 0.01);
    RENDER_SCENE(&image, .scene = "skies.lua", .parameters = {{"kind", "file"}});
    assert_true(get_float_sample(&image, 100, 100, 1) == 0.5F && get_float_sample(&image, 300, 100, 1) == 2);
    RENDER_SCENE(&image, .scene = "skies.lua", .parameters = {{"kind", "environment"}});
    assert_float_equal(get_float_sample(&image, 300, 100, 1), 3 * 2, 0.01);
    RENDER_SCENE(&image, .scene = "skies.lua", .background = RF_RENDER_BACKGROUND_ENVIRONMENT);
    assert_float_equal(get_float_sample(&image, 100, 100, 1), 3 * 0.5, 0.01);
    rf_image_finish(&image);
}

// In this row a stripe is 5 pixels wide, and a pixel's footprint has an aspect ratio of 10.
TEST(anisotropic_filtering_keeps_a_floor_sharp) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "striped-floor.lua", .parameters = {{"taps", "16"}});
    assert_true(get_float_sample(&image, 202, 109, 1) - get_float_sample(&image, 197, 109, 1) > 0.9F);
    RENDER_SCENE(&image, .scene = "striped-floor.lua");
    assert_true(get_float_sample(&image, 202, 109, 1) - get_float_sample(&image, 197, 109, 1) < 0.3F);
    rf_image_finish(&image);
}

TEST(vertex_colors_multiply_instance_colors) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "vertex-colors.lua");
    assert_float_equal(sum_radiance(&image, 0, 400), 40 * 40 * 0.25, 1);
    assert_float_equal(get_float_sample(&image, 110, 90, 0), 30.5 / 40, 0.002);
    assert_float_equal(get_float_sample(&image, 290, 110, 2), 0.75, 0.002);
    rf_image_finish(&image);
}

// Returns the length in pixels of the bar's shadow in row 60.
static float measure_shadow_length(const struct image *image, int left, int right) {
    float length = 0;
    for (int x = left; x < right; x++)
        length += 1 - get_float_sample(image, x, 60, 1) / get_float_sample(image, x, 20, 1);
    return length;
}

TEST(both_halves_of_a_portal_split_object_cast_shadows) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "sliced.lua", .time_seconds = 1);
    assert_float_equal(measure_shadow_length(&image, 0, 125), 40, 2);
    assert_float_equal(measure_shadow_length(&image, 125, 275), 0, 0.5);
    assert_float_equal(measure_shadow_length(&image, 275, 400), 40, 2);
    RENDER_SCENE(&image, .scene = "sliced.lua", .time_seconds = 1, .parameters = {{"receives", "off"}});
    assert_float_equal(measure_shadow_length(&image, 0, 400), 0, 1);
    rf_image_finish(&image);
}

// The camera moves one pixel per second.
TEST(shadow_does_not_shimmer_under_camera_motion) {
    struct image before = {}, after = {};
    RENDER_SCENE(&before, .scene = "sliced.lua", .time_seconds = 2);
    RENDER_SCENE(&after, .scene = "sliced.lua", .time_seconds = 9);
    for (int y = 40; y < 80; y++)
        for (int x = 0; x < 390; x++)
            assert_float_equal(get_float_sample(&before, x + 7, y, 1), get_float_sample(&after, x, y, 1), 0.01);
    rf_image_finish(&before);
    rf_image_finish(&after);
}

TEST(room_corners_have_no_light_leaks_or_shadow_acne) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "room.lua");
    assert_true(sum_radiance(&image, 0, 400) < 10); // a lit wall gives 0.3 in each pixel
    RENDER_SCENE(&image, .scene = "room.lua", .parameters = {{"inside", "on"}, {"shadow", "off"}});
    float unshadowed = sum_radiance(&image, 0, 400);
    RENDER_SCENE(&image, .scene = "room.lua", .parameters = {{"inside", "on"}});
    assert_float_equal(sum_radiance(&image, 0, 400), unshadowed, 0.5);
    rf_image_finish(&image);
}

TEST_MAIN(TEST_ENTRY(bloom_spreads_a_fraction_of_radiance_above_the_threshold),
          TEST_ENTRY(depth_of_field_blurs_by_the_circle_of_confusion),
          TEST_ENTRY(depth_of_field_keeps_a_saturated_display_color), TEST_ENTRY(shader_samples_a_blurred_view),
          TEST_ENTRY(sky_renders_a_shader_or_a_panorama), TEST_ENTRY(anisotropic_filtering_keeps_a_floor_sharp),
          TEST_ENTRY(vertex_colors_multiply_instance_colors),
          TEST_ENTRY(both_halves_of_a_portal_split_object_cast_shadows),
          TEST_ENTRY(shadow_does_not_shimmer_under_camera_motion),
          TEST_ENTRY(room_corners_have_no_light_leaks_or_shadow_acne))
