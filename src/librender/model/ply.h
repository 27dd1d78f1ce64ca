// Imports PLY meshes, point clouds and Gaussian splats. assimp would lose their UV seams and double precision.
#pragma once

#include "model/import_state.h"

bool rf_ply_probe_file(const struct importer *importer);
[[nodiscard]] bool rf_ply_import(struct importer *importer);
