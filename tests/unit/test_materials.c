// The rendered standard material, against values from physics. Images hold linear radiance.
#include <math.h>

#include "linear_render.h"

// The variable arguments are further fields of struct linear_render_request.
#define RENDER_SCENE(image, ...)                                                                                       \
    render_linear_image(image, &(struct linear_render_request){.directory = "materials", __VA_ARGS__})

// Returns the maximum relative difference between any sphere and the environment, from its center to near its
// silhouette.
static float measure_furnace_error(const char *albedo) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "furnace.lua", .width = 320, .height = 40, .parameters = {{"albedo", albedo}});
    float error = 0;
    for (int sphere = 0; sphere < 8; sphere++)
        for (int x = 40 * sphere + 20; x < 40 * sphere + 36; x++)
            error = fmaxf(error, fabsf(get_float_sample(&image, x, 20, 1) / 0.5F - 1));
    rf_image_finish(&image);
    return error;
}

TEST(materials_pass_the_white_furnace_test) {
    write_panorama("uniform.hdr", 64, 1, (uint8_t[]){128, 128});
    assert_true(measure_furnace_error("1") < 0.015F);
    assert_true(measure_furnace_error("0.95") > 0.015F);
}

static float measure_chrome_contrast(const char *roughness) {
    struct image image = {};
    RENDER_SCENE(&image, .scene = "chrome.lua", .width = 200, .height = 100, .parameters = {{"roughness", roughness}});
    float min_radiance = INFINITY, max_radiance = 0;
    for (int x = 0; x < image.width; x++) {
        min_radiance = fminf(min_radiance, get_float_sample(&image, x, 50, 1));
        max_radiance = fmaxf(max_radiance, get_float_sample(&image, x, 50, 1));
    }
    rf_image_finish(&image);
    return max_radiance / min_radiance;
}

// The stripes are half a degree wide, with a contrast ratio of 16.
TEST(chrome_reflects_a_large_panorama_sharply) {
    write_panorama("stripes.hdr", 2048, 3, (uint8_t[]){125, 129});
    assert_in_range(lroundf(measure_chrome_contrast("0")), 15, 17);
    assert_true(measure_chrome_contrast("0.15") < 1.5F);
}

// Returns the first column at which `channel` reaches `fraction` of its value in the last column.
static int find_edge_column(const struct image *image, int channel, float fraction) {
    int x = 0;
    while (get_float_sample(image, x, 50, channel) < fraction * get_float_sample(image, image->width - 1, 50, channel))
        x++;
    return x;
}

// By Snell's law a ray is deflected by 45° − asin(sin 45° / ior), so the edge moves by the thickness times the sine of
// that angle.
static int compute_expected_edge(double ior) {
    return (int)lround(100 + 100 * sin(M_PI / 4 - asin(M_SQRT1_2 / ior)));
}

TEST(glass_refracts_absorbs_and_blurs) {
    struct image thin = {}, thick = {}, prism = {}, rough = {};
    RENDER_SCENE(&thin, .scene = "glass.lua", .width = 200, .height = 100);
    RENDER_SCENE(&thick, .scene = "glass.lua", .width = 200, .height = 100, .parameters = {{"thickness", "1"}});
    RENDER_SCENE(&prism, .scene = "glass.lua", .width = 200, .height = 100,
                 .parameters = {{"thickness", "1"}, {"dispersion", "10"}});
    RENDER_SCENE(&rough, .scene = "glass.lua", .width = 200, .height = 100, .parameters = {{"roughness", "0.5"}});
    assert_int_equal(find_edge_column(&thin, 0, 0.5F), 100);
    assert_int_equal(find_edge_column(&thick, 0, 0.5F), compute_expected_edge(1.5));
    for (int channel = 0; channel < 3; channel++) { // two attenuation distances; an Abbe number of 2
        assert_float_equal(get_float_sample(&thin, 180, 50, channel), 1, 0.005F);
        assert_float_equal(get_float_sample(&thick, 180, 50, channel), powf(0.25F, (float)channel), 0.005F);
        assert_int_equal(find_edge_column(&prism, channel, 0.5F), compute_expected_edge(1.5 + 0.125 * (channel - 1)));
    }
    assert_true(find_edge_column(&thin, 0, 0.9F) - find_edge_column(&thin, 0, 0.1F) <= 1);
    assert_in_range(find_edge_column(&rough, 0, 0.9F) - find_edge_column(&rough, 0, 0.1F), 6, 14);
    struct image *images[] = {&thin, &thick, &prism, &rough};
    for (size_t i = 0; i < ARRAY_SIZE(images); i++)
        rf_image_finish(images[i]);
}

TEST_MAIN(TEST_ENTRY(materials_pass_the_white_furnace_test), TEST_ENTRY(chrome_reflects_a_large_panorama_sharply),
          TEST_ENTRY(glass_refracts_absorbs_and_blurs))
