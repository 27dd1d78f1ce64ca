// Reads a COLMAP text model: cameras.txt and images.txt. Its poses map the world to a camera that looks along +Z with
// +Y down. The world has no up axis.
#pragma once

#include "camera/reader.h"

// Returns true for a directory, and for a file that is named like a part of a model.
bool rf_colmap_is_model_path(const char *path);
[[nodiscard]] bool rf_colmap_read(struct camera_reader *reader);
