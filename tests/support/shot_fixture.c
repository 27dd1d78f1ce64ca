#include "shot_fixture.h"

#include <stdio.h>
#include <string.h>

#include "options/device.h"
#include "shot/frame.h"

void shot_fixture_finish(struct shot_fixture *fixture) {
    rf_shot_finish(&fixture->shot);
    rf_shot_arguments_finish(&fixture->arguments);
    rf_string_list_finish(&fixture->argv);
}

bool shot_fixture_load(struct shot_fixture *fixture, const char *flags) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list operands = {};
    *fixture = (struct shot_fixture){.arguments = rf_shot_arguments_get_defaults()};
    fixture->arguments.options.size = (struct frame_size){.width = 64, .height = 36};
    char *copy = rf_string_duplicate(flags);
    for (char *remainder = copy; remainder;)
        rf_string_list_append(&fixture->argv, strsep(&remainder, " "));
    free(copy);
    if (!rf_flags_parse((struct flag_group[]){SHOT_FLAG_GROUPS(&fixture->arguments), {}},
                        rf_string_list_get_argv(&fixture->argv), &operands, &fixture->arguments.options.settings,
                        &fixture->error))
        return false;
    return rf_shot_arguments_load_shot(&fixture->arguments, &fixture->shot, nullptr, &fixture->error);
}

struct camera shot_fixture_get_camera(struct shot_fixture *fixture, size_t frame_index) {
    struct shot *shot = &fixture->shot;
    assert_success(rf_shot_evaluate_pose(shot, rf_shot_get_time(shot, frame_index), nullptr, &fixture->error),
                   &fixture->error);
    return shot->snapshot.camera;
}

struct image shot_fixture_render(struct shot_fixture *fixture, size_t frame_index) {
    struct rf_error *error = &fixture->error;
    static struct gpu_context context; // shared by all shots, as in a suite, so that each program is loaded once
    struct accumulator accumulator = {};
    struct image image = {};
    if (!context.egl_context)
        assert_success(
            rf_device_create_context(&context, (struct device_options){.device_index = DEVICE_SOFTWARE}, error), error);
    assert_success(rf_frame_render(&accumulator, &context, &fixture->shot,
                                   rf_shot_get_time(&fixture->shot, frame_index), nullptr, &image, error),
                   error);
    rf_accumulator_finish(&accumulator);
    return image;
}

struct image render_first_frame(const char *flags, bool is_linear) {
    [[gnu::cleanup(shot_fixture_finish)]] struct shot_fixture fixture;
    assert_success(shot_fixture_load(&fixture, flags), &fixture.error);
    assert_success(rf_shot_set_output(&fixture.shot, fixture.arguments.options.pass, is_linear, &fixture.error),
                   &fixture.error);
    return shot_fixture_render(&fixture, 0);
}

void render_still(const char *path, const char *flags_format, ...) {
    char flags[1024];
    va_list arguments;
    va_start(arguments, flags_format);
    vsnprintf(flags, sizeof flags, flags_format, arguments);
    va_end(arguments);
    write_image(path, render_first_frame(flags, false));
}
