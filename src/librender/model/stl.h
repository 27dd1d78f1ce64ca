// Imports binary STL files, with the facet colors of VisCAM and of Materialise Magics. assimp reads ASCII STL.
#pragma once

#include "model/import_state.h"

bool rf_stl_probe_binary_file(const struct importer *importer);
[[nodiscard]] bool rf_stl_import_binary(struct importer *importer);
