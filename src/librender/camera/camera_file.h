// Reads a camera path from a file of another tool: glTF, nerfstudio, COLMAP, CSV, or a trace.
#pragma once

#include "camera/request.h"

// Returns true if `name` is an existing file or directory, or has the form of a camera file's path.
bool rf_camera_file_is_path(const char *name);
// Sets the motion of `path`, which must have no keyframes, and those of `duration`, `near` and `far` that are NaN.
// The scene owns what `path` then points to, except path->keyframes, which the caller frees, after a failure too.
[[nodiscard]] bool rf_camera_file_load(struct scene *scene, const struct camera_file_request *request,
                                       struct camera_path *path, struct rf_error *error);
