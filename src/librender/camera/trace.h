// The camera in a line of a trace, which is JSON Lines: its serialization, and the reader that replays it.
#pragma once

#include "camera/json_cursor.h"

// Returns a new reference. Matrices are lists of rows, in OpenGL's conventions. `width` and `height` are in pixels.
[[nodiscard]] json_t *rf_trace_serialize_camera(const struct camera *camera, int width, int height);
// Returns true if `root` has the form of a trace's line.
bool rf_trace_is_line(const struct json_cursor *root);
[[nodiscard]] bool rf_trace_read(struct camera_reader *reader);
