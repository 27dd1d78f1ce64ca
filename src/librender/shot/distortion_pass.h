// Draws the frame of a camera with lens distortion: renders a pinhole image with overscan, and resamples it. Color is
// filtered, depth is extrapolated from the nearest pixel along its surface, and the other passes take that pixel.
#pragma once

#include "render/renderer.h"

// A zeroed struct is ready for use.
struct distortion_pass {
    struct camera_intrinsics intrinsics; // with `lens`, the camera of the following members
    struct lens_distortion lens;
    LIST(vec2s) positions;            // in the pinhole frame, in pixels, for each pixel of the distorted frame
    struct rf_image_rect source_rect; // the part of the pinhole frame that is rendered; it may exceed that frame
    struct image source;
};

// As rf_renderer_draw_frame, which it calls directly for a camera without distortion.
[[nodiscard]] bool rf_distortion_pass_draw_frame(struct distortion_pass *pass, struct renderer *renderer,
                                                 const struct snapshot *snapshot,
                                                 const struct render_settings *settings, struct image *image,
                                                 struct rf_error *error);
void rf_distortion_pass_finish(struct distortion_pass *pass);
