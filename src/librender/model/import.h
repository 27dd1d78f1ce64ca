// Imports a model file (glTF, PLY, STL, 3MF, or a format that assimp reads) into a scene. Threads may import
// concurrently into separate scenes, and the result does not depend on the locale.
#pragma once

#include "model/import_state.h"

// Returns the model, which `scene` owns, or nullptr on error. Adds a warning to `scene` for each ignored feature.
[[nodiscard]] const struct model *rf_import_model(struct scene *scene, struct import_request request,
                                                  struct rf_error *error);
