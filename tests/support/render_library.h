// Helpers for the tests of <render-frames/render.h>.
#pragma once

#include <render-frames/render.h>

#include "support.h"

// The frame size of RENDER_SMALL.
constexpr int SMALL_WIDTH = 64;
constexpr int SMALL_HEIGHT = 36;

// One small RGB8 frame.
struct small_frame {
    uint8_t pixels[SMALL_HEIGHT][SMALL_WIDTH][3];
};

static inline struct rf_render_options get_small_options(void) {
    struct rf_render_options options = rf_render_get_default_options();
    options.width = SMALL_WIDTH;
    options.height = SMALL_HEIGHT;
    return options;
}

static inline struct rf_render_buffer get_frame_buffer(struct small_frame *frame) {
    return (struct rf_render_buffer){.pixels = frame->pixels,
                                     .width = SMALL_WIDTH,
                                     .height = SMALL_HEIGHT,
                                     .row_stride = sizeof *frame->pixels,
                                     .format = RF_RENDER_FORMAT_RGB8};
}

// Asserts nothing, so any thread may call it.
static inline bool draw_small_frame(struct rf_renderer *renderer, double time, struct small_frame *frame,
                                    struct rf_error *error) {
    struct rf_render_buffer buffer = get_frame_buffer(frame);
    return rf_render_draw_frame(renderer, time, RF_RENDER_PASS_COLOR, &buffer, error);
}

static inline struct rf_renderer *open_renderer(const struct rf_render_options *options) {
    struct rf_error error;
    struct rf_renderer *renderer = rf_render_open_renderer(options, &error);
    assert_success(renderer != nullptr, &error);
    return renderer;
}

// Copies tests/inputs/library to the working directory, and writes the texture.png that its files name.
static inline void copy_library_inputs(void) {
    run_command("cp \"$SOURCE\"/tests/inputs/library/* .");
    write_image("texture.png", create_test_image(64, 32, 3));
}
