// Runs assimp on a model, serving its file requests from the model's package.
#pragma once

#include "model/assimp_state.h"

// Sets `reader` and `source` of `assimp`, and frees the importer's file content.
[[nodiscard]] bool rf_assimp_read_scene(struct assimp_importer *assimp);
