// Renders a scene under tests/inputs with the render library, as linear RGB floats with rows from top to bottom.
#pragma once

#include <render-frames/render.h>

#include "support.h"

struct linear_render_request {
    const char *directory; // under tests/inputs; its files are copied to the working directory
    const char *scene;     // a file in `directory`
    int width, height;
    double time_seconds;
    enum rf_render_background background;
    struct rf_render_parameter parameters[2]; // unused entries have no name
};

// Replaces `image`, which must be zero-initialized or valid. The caller finishes it.
void render_linear_image(struct image *image, const struct linear_render_request *request);
