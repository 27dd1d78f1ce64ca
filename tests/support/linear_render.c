#include "linear_render.h"

void render_linear_image(struct image *image, const struct linear_render_request *request) {
    run_command("cp \"$SOURCE\"/tests/inputs/%s/* .", request->directory);
    struct rf_render_options options = rf_render_get_default_options();
    options.scene = request->scene;
    options.width = request->width;
    options.height = request->height;
    options.background = request->background;
    options.parameters = request->parameters;
    for (size_t i = 0; i < ARRAY_SIZE(request->parameters) && request->parameters[i].name; i++)
        options.parameter_count++;
    struct rf_error error = {};
    struct rf_renderer *renderer = rf_render_open_renderer(&options, &error);
    assert_success(renderer, &error);

    rf_image_finish(image);
    rf_image_init_with_type(image, request->width, request->height, 3, RF_SAMPLE_F32);
    const struct rf_render_buffer buffer = {.pixels = image->pixels,
                                            .width = image->width,
                                            .height = image->height,
                                            .row_stride = (ptrdiff_t)sizeof(float[3]) * image->width,
                                            .format = RF_RENDER_FORMAT_RGB32F};
    assert_success(rf_render_draw_frame(renderer, request->time_seconds, RF_RENDER_PASS_COLOR, &buffer, &error),
                   &error);
    rf_render_close_renderer(renderer);
}
