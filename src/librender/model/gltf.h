// Imports glTF 2.0, as .gltf or .glb.
#pragma once

#include "model/import_state.h"

bool rf_gltf_probe_file(const struct importer *importer);
[[nodiscard]] bool rf_gltf_import(struct importer *importer);
