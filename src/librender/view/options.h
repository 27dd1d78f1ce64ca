// Options for rendering one frame from a snapshot.
#pragma once

#include "view/gl_rect.h"

// Arbitrary output variable: the quantity stored in the pixels.
enum aov : int { AOV_COLOR, AOV_DEPTH, AOV_NORMAL, AOV_ID, AOV_NAN };

struct frame_options {
    int width, height;
    enum aov aov;
    bool multisample;
    bool enable_effects;    // portals, lenses and screens
    bool disable_culling;   // draw every surface and pixel of every view; must give identical pixels
    bool disable_optimizer; // run the passes without the tile optimizer
    bool linear_output;     // write linear color without tone mapping, and depth in meters
    bool opaque_portals;    // the ID pass shows the portal surfaces instead of their destinations
    vec2s jitter_pixels;    // subpixel offset of the projection
};

static inline bool rf_aov_has_color(enum aov aov) {
    return aov == AOV_COLOR || aov == AOV_NAN;
}

static inline struct gl_rect rf_frame_get_rect(const struct frame_options *options) {
    return (struct gl_rect){.x0 = 0, .y0 = 0, .x1 = options->width, .y1 = options->height};
}
