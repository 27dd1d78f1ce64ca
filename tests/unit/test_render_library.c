// <render-frames/render.h>: the same pixels as the command, buffer layouts, queries and error codes.
#include <string.h>

#include "image/image_file.h"
#include "render_library.h"

static const char *const pass_names[] = {"color", "depth", "normal", "id", "nan"};

static enum rf_render_format get_format(const struct image *image) {
    return (enum rf_render_format)(2 * (int)image->type + (image->channel_count == 4));
}

// Renders in the layout of `expected`, and returns the result.
static struct image draw_like(struct rf_renderer *renderer, double time, enum rf_render_pass pass,
                              const struct image *expected) {
    struct image actual;
    struct rf_error error;
    rf_image_init_with_type(&actual, expected->width, expected->height, expected->channel_count, expected->type);
    struct rf_render_buffer buffer = {.pixels = actual.pixels,
                                      .width = actual.width,
                                      .height = actual.height,
                                      .row_stride = actual.width * (ptrdiff_t)rf_image_get_bytes_per_pixel(&actual),
                                      .format = get_format(&actual)};
    assert_success(rf_render_draw_frame(renderer, time, pass, &buffer, &error), &error);
    return actual;
}

// Compares a frame byte for byte with the file that the command writes for `flags`.
static void expect_same_as_command(struct rf_renderer *renderer, const char *flags, double time,
                                   enum rf_render_pass pass, const char *path) {
    [[gnu::cleanup(rf_image_finish)]] struct image expected = {};
    struct rf_error error;
    run_command(RENDER_SMALL "%s --start %.9g --pass %s --out %s", flags, time, pass_names[pass], path);
    assert_success(rf_image_file_read(path, &expected, &error), &error);
    [[gnu::cleanup(rf_image_finish)]] struct image actual = draw_like(renderer, time, pass, &expected);
    assert_memory_equal(actual.pixels, expected.pixels,
                        rf_image_get_pixel_count(&actual) * rf_image_get_bytes_per_pixel(&actual));
    size_t pixel_size = rf_image_get_bytes_per_pixel(&actual);
    if (pass == RF_RENDER_PASS_COLOR) // the image is not uniform
        assert_memory_not_equal(actual.pixels, actual.pixels + pixel_size,
                                (rf_image_get_pixel_count(&actual) - 1) * pixel_size);
}

static void expect_same_at_any_time(const struct rf_render_options *options, const char *flags) {
    static const double times[] = {1.5, 0.25, 0.3000004, 1.5};
    struct rf_renderer *renderer = open_renderer(options);
    for (size_t i = 0; i < ARRAY_SIZE(times); i++)
        expect_same_as_command(renderer, flags, times[i], RF_RENDER_PASS_COLOR, "expected.png");
    rf_render_close_renderer(renderer);
}

TEST(scene_matches_the_command_in_any_order) {
    struct rf_render_options options = get_small_options();
    expect_same_at_any_time(&options, "");
    options.scene = "time-stop";
    options.parameters = &(struct rf_render_parameter){.name = "refraction", .value = "2"};
    options.parameter_count = 1;
    options.hidden_objects = (const char *const[]){"stars"};
    options.hidden_object_count = 1;
    options.seed = 5;
    options.sample_count = 1;
    options.exposure_stops = 0.5;
    options.background = RF_RENDER_BACKGROUND_COLOR;
    options.background_srgb[1] = 0.2F;
    options.disable_optimizer = true;
    expect_same_at_any_time(&options, "--scene time-stop --set refraction=2 --hide stars --seed 5 --samples 1 "
                                      "--exposure 0.5 --background 003300 --plain");
}

TEST(camera_and_shutter_match_the_command) {
    struct rf_render_options options = get_small_options();
    options.camera.has_eye = options.camera.has_target = true;
    memcpy(options.camera.eye, (float[]){-3, 2, 4}, sizeof options.camera.eye);
    options.camera.target[1] = 1.5F;
    options.camera.fov_degrees = 30;
    options.shutter_seconds = 0.1;
    options.effects = RF_RENDER_EFFECTS_SPLIT;
    struct rf_renderer *renderer = open_renderer(&options);
    const char *flags = "--eye -3,2,4 --target 0,1.5,0 --fov 30 --motion-blur 0.1 --effects split";
    expect_same_as_command(renderer, flags, 1, RF_RENDER_PASS_COLOR, "expected.png");
    expect_same_as_command(renderer, flags, 1, RF_RENDER_PASS_DEPTH, "expected.png");
    rf_render_close_renderer(renderer);
}

TEST(model_matches_the_command_in_any_order) {
    copy_library_inputs();
    struct rf_render_options options = get_small_options();
    options.model.path = "triangle.gltf";
    expect_same_at_any_time(&options, "--model triangle.gltf");
    options.model = (struct rf_render_model_options){
        .path = "pyramid.obj", .up_axis = RF_RENDER_UP_NEGATIVE_Z, .look = RF_RENDER_LOOK_CLAY, .disable_lights = true};
    options.camera.elevation_degrees = 40;
    options.camera.yaw_degrees = 10;
    options.camera.zoom = 1.2;
    options.camera.is_clockwise = true;
    options.duration_seconds = 4;
    options.background = RF_RENDER_BACKGROUND_TRANSPARENT;
    expect_same_at_any_time(&options, "--model pyramid.obj --up -z --look clay --lights off --elevation 40 --yaw 10 "
                                      "--zoom 1.2 --direction cw --duration 4 --background transparent");
}

#define SHADER_FLAGS "--shader image.glsl --channel0 texture.png --mouse 20,10 --set gain=0.8"

static struct rf_render_options get_shader_options(void) {
    static const struct rf_render_parameter gain = {.name = "gain", .value = "0.8"};
    struct rf_render_options options = get_small_options();
    options.shader = (struct rf_render_shader_options){
        .path = "image.glsl", .channel_paths = {"texture.png"}, .has_mouse = true, .mouse_pixels = {20, 10}};
    options.parameters = &gain;
    options.parameter_count = 1;
    return options;
}

TEST(shader_with_buffers_matches_the_command_in_any_order) {
    copy_library_inputs();
    struct rf_render_options options = get_shader_options();
    expect_same_at_any_time(&options, SHADER_FLAGS);
}

// The scene has shadows and bloom, whose cached resources must not carry over between passes.
TEST(one_renderer_matches_the_command_in_every_pass) {
    struct rf_render_options options = get_small_options();
    options.scene = "sunbeam";
    struct rf_renderer *renderer = open_renderer(&options);
    for (int i = 0; i <= RF_RENDER_PASS_NAN + 1; i++)
        expect_same_as_command(renderer, "--scene sunbeam", 1, (enum rf_render_pass)((i + 1) % 5), "expected.png");
    rf_render_close_renderer(renderer);
}

TEST(float_formats_match_the_commands_exr) {
    struct rf_render_options options = get_small_options();
    struct rf_renderer *renderer = open_renderer(&options);
    for (enum rf_render_pass pass = RF_RENDER_PASS_COLOR; pass <= RF_RENDER_PASS_NORMAL; pass++) {
        expect_same_as_command(renderer, "", 1, pass, "expected.exr");
        expect_same_as_command(renderer, "", 1, pass, "expected.png");
    }
    rf_render_close_renderer(renderer);

    copy_library_inputs();
    options = get_shader_options();
    renderer = open_renderer(&options);
    expect_same_as_command(renderer, SHADER_FLAGS, 0.5, RF_RENDER_PASS_COLOR, "expected.png");
    expect_same_as_command(renderer, SHADER_FLAGS, 0.5, RF_RENDER_PASS_COLOR, "expected.exr");
    expect_same_as_command(renderer, SHADER_FLAGS, 0.5, RF_RENDER_PASS_NAN, "expected.png");
    assert_int_equal(read_pixel_color("expected.png", 0, SMALL_HEIGHT - 1), 0xffffff);
    rf_render_close_renderer(renderer);
}

// Each format with alpha equals the one without it, plus opaque alpha: unaligned, bottom-up and with intact padding.
TEST(buffer_may_have_alpha_padding_and_a_negative_stride) {
    constexpr uint8_t PADDING_BYTE = 0xa5;
    constexpr size_t STRIDE = 16 * SMALL_WIDTH + 3;
    const void *const opaque_samples[] = {&(uint8_t){UINT8_MAX}, &(uint16_t){UINT16_MAX}, &(float){1}};
    static uint8_t rows[SMALL_HEIGHT][STRIDE];
    struct rf_render_options options = get_small_options();
    struct rf_renderer *renderer = open_renderer(&options);
    struct rf_error error;
    for (int type = 0; type < 3; type++) {
        size_t sample_size = (size_t)1 << type;
        struct image layout = {
            .width = SMALL_WIDTH, .height = SMALL_HEIGHT, .channel_count = 3, .type = (enum rf_sample_type)type};
        [[gnu::cleanup(rf_image_finish)]] struct image expected = draw_like(renderer, 0, RF_RENDER_PASS_DEPTH, &layout);
        layout.channel_count = 4;
        memset(rows, PADDING_BYTE, sizeof rows);
        struct rf_render_buffer buffer = {.pixels = rows[SMALL_HEIGHT - 1],
                                          .width = SMALL_WIDTH,
                                          .height = SMALL_HEIGHT,
                                          .row_stride = -(ptrdiff_t)STRIDE,
                                          .format = get_format(&layout)};
        assert_success(rf_render_draw_frame(renderer, 0, RF_RENDER_PASS_DEPTH, &buffer, &error), &error);
        for (int y = 0; y < SMALL_HEIGHT; y++) {
            const uint8_t *pixel = rows[SMALL_HEIGHT - 1 - y];
            for (int x = 0; x < SMALL_WIDTH; x++, pixel += 4 * sample_size) {
                assert_memory_equal(pixel, rf_image_get_pixel(&expected, x, y), 3 * sample_size);
                assert_memory_equal(pixel + 3 * sample_size, opaque_samples[type], sample_size);
            }
            assert_int_equal(*pixel, PADDING_BYTE);
        }
    }
    rf_render_close_renderer(renderer);
}

static void store_line(void *context, const char *line) {
    rf_string_list_append(context, line);
}

TEST(info_reports_timing_warnings_and_printed_lines) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list lines = {};
    copy_library_inputs();
    struct rf_render_options options = get_small_options();
    options.scene = "print-and-warning.lua";
    options.start_seconds = 1;
    options.frame_rate_numerator = 30000;
    options.frame_rate_denominator = 1001;
    options.on_print = store_line;
    options.print_context = &lines;
    struct rf_renderer *renderer = open_renderer(&options);
    struct rf_render_info info = rf_render_get_info(renderer);
    assert_true(info.width == SMALL_WIDTH && info.height == SMALL_HEIGHT && info.duration_seconds == 2.5);
    assert_true(info.frames_per_second == 30000.0 / 1001 && rf_render_get_frame_time(renderer, 1) == 1.033367);
    assert_int_equal(info.frame_count, 75);
    assert_non_null(strstr(info.driver, "OpenGL ES"));
    assert_int_equal(info.warning_count, 1);
    assert_non_null(strstr(rf_render_get_warning(renderer, 0), "print-and-warning.lua:3"));
    assert_null(rf_render_get_warning(renderer, 1));
    assert_int_equal(lines.count, 1);
    assert_string_equal(lines.items[0], "loaded\t7");
    rf_render_close_renderer(renderer);

    options = get_small_options();
    options.frame_count = 30;
    renderer = open_renderer(&options);
    assert_true(rf_render_get_info(renderer).duration_seconds == 0.5);
    rf_render_close_renderer(renderer);
}

TEST(renderer_needs_neither_the_options_nor_the_files_after_open) {
    struct small_frame expected, actual;
    struct rf_error error;
    copy_library_inputs();
    struct rf_render_options options = get_small_options();
    char *path = rf_string_duplicate("pyramid.obj");
    options.model.path = path;
    struct rf_renderer *first = open_renderer(&options), *second = open_renderer(&options);
    assert_success(draw_small_frame(first, 1, &expected, &error), &error);
    rf_render_close_renderer(first);
    free(path);
    options = (struct rf_render_options){};
    run_command("rm pyramid.* texture.png");
    assert_success(draw_small_frame(second, 1, &actual, &error), &error);
    assert_memory_equal(&actual, &expected, sizeof actual);
    rf_render_close_renderer(second);
}

#define EXPECT_OPEN_ERROR(member, value, code, text)                                                                   \
    do {                                                                                                               \
        struct rf_render_options options = get_small_options();                                                        \
        options.member = value;                                                                                        \
        expect_open_error(&options, code, text);                                                                       \
    } while (false)

static void expect_open_error(const struct rf_render_options *options, enum rf_error_code code, const char *text) {
    struct rf_error error;
    assert_error_code(rf_render_open_renderer(options, &error) != nullptr, &error, code);
    assert_error_mentions(&error, text);
}

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): a C caller can pass any integer
TEST(invalid_options_have_error_codes) {
    expect_open_error(nullptr, RF_ERROR_MISSING_VALUE, "options");
    expect_open_error(&(struct rf_render_options){}, RF_ERROR_OUT_OF_RANGE, "width");
    EXPECT_OPEN_ERROR(height, 16385, RF_ERROR_OUT_OF_RANGE, "16385");
    EXPECT_OPEN_ERROR(sample_count, 8, RF_ERROR_OUT_OF_RANGE, "sample_count");
    EXPECT_OPEN_ERROR(frame_rate_denominator, 0, RF_ERROR_OUT_OF_RANGE, "frame_rate_denominator");
    EXPECT_OPEN_ERROR(camera.eye[2], NAN, RF_ERROR_OUT_OF_RANGE, "camera.eye[2]");
    EXPECT_OPEN_ERROR(exposure_stops, INFINITY, RF_ERROR_OUT_OF_RANGE, "exposure_stops");
    EXPECT_OPEN_ERROR(background, (enum rf_render_background)4, RF_ERROR_OUT_OF_RANGE, "background");
    EXPECT_OPEN_ERROR(duration_seconds, 1e7, RF_ERROR_LIMIT_EXCEEDED, "10000000");
    EXPECT_OPEN_ERROR(scene, "", RF_ERROR_MISSING_VALUE, "scene");
    EXPECT_OPEN_ERROR(parameter_count, 1, RF_ERROR_MISSING_VALUE, "parameters[0]");
    EXPECT_OPEN_ERROR(hidden_object_count, 1, RF_ERROR_MISSING_VALUE, "hidden_objects[0]");
    EXPECT_OPEN_ERROR(model.look, RF_RENDER_LOOK_CLAY, RF_ERROR_CONFLICTING_OPTIONS, "model.path");
    EXPECT_OPEN_ERROR(model.path, "missing.glb", RF_ERROR_FILE_NOT_FOUND, "missing.glb");
    EXPECT_OPEN_ERROR(camera.name, "nowhere", RF_ERROR_UNKNOWN_NAME, "nowhere");
    EXPECT_OPEN_ERROR(device, 63, RF_ERROR_NO_DEVICE, "63");
    rf_render_close_renderer(nullptr);
}

#define EXPECT_BUFFER_ERROR(member, value, code)                                                                       \
    do {                                                                                                               \
        struct rf_render_buffer invalid = buffer;                                                                      \
        invalid.member = value;                                                                                        \
        assert_error_code(rf_render_draw_frame(renderer, 0, RF_RENDER_PASS_COLOR, &invalid, &error), &error, code);    \
    } while (false)

TEST(invalid_draw_arguments_have_error_codes) {
    struct small_frame frame;
    struct rf_error error;
    struct rf_render_buffer buffer = get_frame_buffer(&frame);
    struct rf_render_options options = get_small_options();
    struct rf_renderer *renderer = open_renderer(&options);
    EXPECT_BUFFER_ERROR(pixels, nullptr, RF_ERROR_MISSING_VALUE);
    EXPECT_BUFFER_ERROR(height, SMALL_HEIGHT - 1, RF_ERROR_SIZE_MISMATCH);
    EXPECT_BUFFER_ERROR(row_stride, 3 * SMALL_WIDTH - 1, RF_ERROR_OUT_OF_RANGE);
    EXPECT_BUFFER_ERROR(row_stride, PTRDIFF_MIN, RF_ERROR_OUT_OF_RANGE);
    EXPECT_BUFFER_ERROR(format, RF_RENDER_FORMAT_RGBA8, RF_ERROR_OUT_OF_RANGE);
    EXPECT_BUFFER_ERROR(format, RF_RENDER_FORMAT_RGB16, RF_ERROR_UNSUPPORTED_FORMAT);
    EXPECT_BUFFER_ERROR(format, (enum rf_render_format)6, RF_ERROR_OUT_OF_RANGE);
    assert_error_code(draw_small_frame(renderer, NAN, &frame, &error), &error, RF_ERROR_OUT_OF_RANGE);
    assert_error_code(draw_small_frame(nullptr, 0, &frame, &error), &error, RF_ERROR_MISSING_VALUE);
    assert_error_code(rf_render_draw_frame(renderer, 0, (enum rf_render_pass)5, &buffer, &error), &error,
                      RF_ERROR_OUT_OF_RANGE);
    rf_render_close_renderer(renderer);

    options.background = RF_RENDER_BACKGROUND_TRANSPARENT;
    renderer = open_renderer(&options);
    assert_error_code(draw_small_frame(renderer, 0, &frame, &error), &error, RF_ERROR_CONFLICTING_OPTIONS);
    rf_render_close_renderer(renderer);

    copy_library_inputs();
    options = get_shader_options();
    renderer = open_renderer(&options);
    assert_error_code(rf_render_draw_frame(renderer, 0, RF_RENDER_PASS_ID, &buffer, &error), &error,
                      RF_ERROR_CONFLICTING_OPTIONS);
    assert_error_code(draw_small_frame(renderer, 1e6, &frame, &error), &error, RF_ERROR_LIMIT_EXCEEDED);
    rf_render_close_renderer(renderer);
}

// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

TEST(renderer_remains_usable_after_a_script_timeout) {
    struct small_frame expected, actual;
    struct rf_error error;
    copy_library_inputs();
    struct rf_render_options options = get_small_options();
    options.scene = "print-and-warning.lua";
    options.script_timeout_seconds = 0.2;
    struct rf_renderer *renderer = open_renderer(&options);
    assert_success(draw_small_frame(renderer, 0.5, &expected, &error), &error);
    actual = expected;
    assert_error_code(draw_small_frame(renderer, 2, &actual, &error), &error, RF_ERROR_TIMEOUT);
    assert_memory_equal(&actual, &expected, sizeof actual);
    actual = (struct small_frame){};
    assert_success(draw_small_frame(renderer, 0.5, &actual, &error), &error);
    assert_memory_equal(&actual, &expected, sizeof actual);
    rf_render_close_renderer(renderer);
}

TEST_MAIN(TEST_ENTRY(scene_matches_the_command_in_any_order), TEST_ENTRY(camera_and_shutter_match_the_command),
          TEST_ENTRY(model_matches_the_command_in_any_order),
          TEST_ENTRY(shader_with_buffers_matches_the_command_in_any_order),
          TEST_ENTRY(one_renderer_matches_the_command_in_every_pass), TEST_ENTRY(float_formats_match_the_commands_exr),
          TEST_ENTRY(buffer_may_have_alpha_padding_and_a_negative_stride),
          TEST_ENTRY(info_reports_timing_warnings_and_printed_lines),
          TEST_ENTRY(renderer_needs_neither_the_options_nor_the_files_after_open),
          TEST_ENTRY(invalid_options_have_error_codes), TEST_ENTRY(invalid_draw_arguments_have_error_codes),
          TEST_ENTRY(renderer_remains_usable_after_a_script_timeout))
