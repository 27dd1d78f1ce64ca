// Decides where the driver's rounding would show in the image. Such tiles are drawn forward, as the reference is.
#pragma once

#include "visibility/visibility_buffer.h"

// Returns true if it makes no difference which of the two draws wins a depth test.
bool rf_rounding_have_same_color(const struct visibility_draw *a, const struct visibility_draw *b);
// Returns the depth buffer value beyond which the draw is so near that GL's less precise interpolation changes it.
float rf_rounding_find_max_exact_depth(const struct view *view, const struct draw *draw, enum draw_role role,
                                       enum target_format format);
// Returns true if the tile has pixel centers on a center line of the frame. A symmetric scene puts a shader's steps
// exactly there.
bool rf_rounding_has_axis_pixels(const struct frame_options *options, int tile_x, int tile_y);
