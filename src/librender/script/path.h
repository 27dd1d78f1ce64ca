// path(name, { ... }): a camera path. Times are in seconds.
#pragma once

#include "script/field.h"

// Adds each declaration in REGISTRY_PATHS to the scene. Call this after rf_loader_read_worlds.
void rf_loader_read_camera_paths(struct loader *loader);
