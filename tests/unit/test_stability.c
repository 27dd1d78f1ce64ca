// Inputs that alias, extrapolate or exceed float precision, against computed values. Images hold linear RGBA, and each
// is rendered by the default and by the reference path.
#include <math.h>

#include "render_library.h"
#include "scene_fixture.h"

static constexpr int SIZE = 64;

struct frame {
    float pixels[SIZE][SIZE][4];
};

struct request {
    struct rf_render_parameter parameters[3]; // the first selects the case; unused entries have no name
    bool is_plain;
    enum rf_render_background background;
    enum rf_render_pass pass;
};

// Frame i has the time i / count.
static void render_frames(struct request request, struct frame *frames, int count) {
    struct rf_render_options options = rf_render_get_default_options();
    char *scene = rf_path_join(getenv("SOURCE"), "tests/inputs/stability/cases.lua");
    options.scene = scene;
    options.width = options.height = SIZE;
    options.disable_optimizer = request.is_plain;
    options.background = request.background;
    options.parameters = request.parameters;
    for (size_t i = 0; i < ARRAY_SIZE(request.parameters) && request.parameters[i].name; i++)
        options.parameter_count++;
    struct rf_renderer *renderer = open_renderer(&options);
    for (int i = 0; i < count; i++) {
        struct rf_error error;
        const struct rf_render_buffer buffer = {.pixels = frames[i].pixels,
                                                .width = SIZE,
                                                .height = SIZE,
                                                .row_stride = sizeof *frames->pixels,
                                                .format = RF_RENDER_FORMAT_RGBA32F};
        assert_success(rf_render_draw_frame(renderer, (double)i / count, request.pass, &buffer, &error), &error);
    }
    rf_render_close_renderer(renderer);
    free(scene);
}

#define RENDER_CASE(frame, name, ...)                                                                                  \
    render_frames((struct request){.parameters[0] = {"case", name}, __VA_ARGS__}, frame, 1)

struct statistics {
    double min, max, sum, mean;
};

// Returns the statistics of one channel, in the square whose top left pixel is (left, top).
static struct statistics measure_square(const struct frame *frame, int left, int top, int side, int channel) {
    struct statistics result = {.min = INFINITY, .max = -INFINITY};
    for (int y = top; y < top + side; y++)
        for (int x = left; x < left + side; x++) {
            double value = frame->pixels[y][x][channel];
            assert_true(isfinite(value));
            result.min = fmin(result.min, value);
            result.max = fmax(result.max, value);
            result.sum += value;
        }
    result.mean = result.sum / (side * side);
    return result;
}

static struct statistics measure_frame(const struct frame *frame, int channel) {
    return measure_square(frame, 0, 0, SIZE, channel);
}

TEST(minified_alpha_keeps_its_coverage_and_color) {
    constexpr double wires = 1 - 0.75 * 0.875;
    // Masks with four cutoffs, alpha blending, the default for a translucent texture, and two masks in a row.
    const double expected[] = {wires, wires, 1, 0, wires, 0.4, 1 - (1 - wires) * (1 - wires)};
    struct frame frame;
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        RENDER_CASE(&frame, "masks", .is_plain = is_plain);
        for (int i = 0; i < (int)ARRAY_SIZE(expected); i++)
            assert_near(measure_square(&frame, i % 4 * 16 + 4, i / 4 * 16 + 4, 8, 1).mean, expected[i], 0.025);
        assert_near(measure_frame(&frame, 0).max, 0, 0);
    }
}

// A mirror sphere of radius r scatters r² / 4 of the irradiance into each steradian, wherever the light is.
TEST(glint_keeps_its_energy_in_motion) {
    constexpr int frame_count = 6;
    constexpr double expected = 0.1 * 24 * 24 / 4;
    static struct frame frames[frame_count];
    for (int i = 0; i < 4; i++) {
        render_frames(
            (struct request){.parameters = {{"case", "glint"}, {"light_z", i / 2 ? "-1" : "1"}}, .is_plain = i % 2},
            frames, frame_count);
        for (int j = 0; j < frame_count; j++)
            assert_near(measure_frame(&frames[j], 1).sum / expected, 1, 0.12);
    }
}

// The light's mirror image has an irradiance of 0.001, and a pixel subtends 0.0001 steradians.
TEST(glint_on_a_flat_mirror_keeps_its_energy_in_motion) {
    constexpr int frame_count = 6;
    static struct frame frames[frame_count];
    for (int i = 0; i < 2; i++) {
        render_frames((struct request){.parameters = {{"case", "streak"}, {"point", i ? "on" : "off"}}, .is_plain = i},
                      frames, frame_count);
        for (int j = 0; j < frame_count; j++)
            assert_near(measure_frame(&frames[j], 1).sum, 10, 1);
    }
}

TEST(bloom_limits_one_bright_pixel_and_ignores_nan) {
    struct frame frame;
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        RENDER_CASE(&frame, "bloom", .is_plain = is_plain);
        assert_near(measure_frame(&frame, 1).sum, 1000 + 0.5 * (16 - 1), 2);
    }
    RENDER_CASE(&frame, "bloom", .parameters[1] = {"extent", "8"});
    assert_near(measure_frame(&frame, 1).sum / (64 * (1000 + 0.5 * 999)), 1, 0.03);
    RENDER_CASE(&frame, "bloom", .pass = RF_RENDER_PASS_NAN);
    assert_near(measure_frame(&frame, 1).sum, 4, 0);
}

TEST(slivers_reflect_no_more_than_their_light) {
    struct frame frame;
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        RENDER_CASE(&frame, "slivers", .is_plain = is_plain);
        for (int channel = 0; channel < 2; channel++) {
            struct statistics statistics = measure_frame(&frame, channel);
            assert_true(statistics.min >= 0 && statistics.max > 0.1 && statistics.max <= 1);
        }
    }
    RENDER_CASE(&frame, "slivers", .pass = RF_RENDER_PASS_NAN);
    assert_near(measure_frame(&frame, 1).sum, 0, 0);
}

// The upper half has a white backdrop. Over nothing, alpha is what the glass does not transmit.
TEST(glass_shows_the_glass_behind_and_inside_it) {
    const double stack = pow(0.96 * 0.8, 6), nested = 0.96 * 0.96 * 0.5;
    struct frame frame;
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        RENDER_CASE(&frame, "glass", .is_plain = is_plain, .background = RF_RENDER_BACKGROUND_TRANSPARENT);
        assert_near(frame.pixels[26][16][1], stack, 0.01);
        assert_near(frame.pixels[26][48][1], nested, 0.01);
        assert_near(frame.pixels[26][16][3], 1, 0.001);
        assert_near(frame.pixels[38][16][3], 1 - stack, 0.01);
        assert_near(frame.pixels[52][48][3], 0.04, 0.01);
    }
}

TEST(blended_surface_at_the_focus_distance_is_sharp) {
    struct frame frame;
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        RENDER_CASE(&frame, "focus", .is_plain = is_plain);
        struct statistics stripes = measure_square(&frame, 28, 28, 8, 1);
        assert_near(stripes.min, 0, 0.01);
        assert_near(stripes.max, 0.9, 0.01);
    }
}

TEST(shadows_do_not_depend_on_the_size_of_the_ground) {
    static struct frame expected, actual;
    for (int i = 0; i < 3; i++) {
        struct request request = {
            .parameters = {{"case", "ground"}, {"point", i == 2 ? "on" : "off"}, {"extent", "30"}}, .is_plain = i == 1};
        render_frames(request, &expected, 1);
        request.parameters[2].value = "1000000";
        render_frames(request, &actual, 1);
        assert_near(measure_square(&expected, 8, 16, 32, 1).min, 0, 0);
        float difference = 0; // a lit pixel has 0.7, so the limit moves the outline of 80 pixels by a tenth
        for (int y = 16; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++)
                difference += fabsf(actual.pixels[y][x][1] - expected.pixels[y][x][1]);
        assert_near(difference, 0, 5.6);
    }
}

TEST(closed_room_with_thick_walls_is_dark) {
    struct frame frame;
    RENDER_CASE(&frame, "room");
    assert_near(measure_frame(&frame, 1).max, 0, 0.0001);
}

TEST(object_in_a_portal_has_no_seam) {
    struct frame frame;
    for (int is_plain = 0; is_plain < 2; is_plain++) {
        RENDER_CASE(&frame, "cut", .is_plain = is_plain);
        assert_near(measure_frame(&frame, 1).min, 1, 0.002);
    }
}

TEST(no_light_leaks_along_the_cut_of_an_object_in_a_portal) {
    struct frame frame;
    RENDER_CASE(&frame, "shaded_cut");
    struct statistics statistics = measure_frame(&frame, 1);
    assert_near(statistics.min, 1, 0.002);
    assert_near(statistics.max, 1, 0.002);
}

TEST_MAIN(TEST_ENTRY(minified_alpha_keeps_its_coverage_and_color), TEST_ENTRY(glint_keeps_its_energy_in_motion),
          TEST_ENTRY(glint_on_a_flat_mirror_keeps_its_energy_in_motion),
          TEST_ENTRY(bloom_limits_one_bright_pixel_and_ignores_nan),
          TEST_ENTRY(slivers_reflect_no_more_than_their_light), TEST_ENTRY(glass_shows_the_glass_behind_and_inside_it),
          TEST_ENTRY(blended_surface_at_the_focus_distance_is_sharp),
          TEST_ENTRY(shadows_do_not_depend_on_the_size_of_the_ground), TEST_ENTRY(closed_room_with_thick_walls_is_dark),
          TEST_ENTRY(object_in_a_portal_has_no_seam), TEST_ENTRY(no_light_leaks_along_the_cut_of_an_object_in_a_portal))
