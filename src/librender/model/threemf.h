// Imports 3MF packages, in meters and with Y up. assimp loses their colors and parts, and Debian's lib3mf 1.8 their
// composite materials and multi-properties.
#pragma once

#include "model/import_state.h"

[[nodiscard]] bool rf_threemf_import(struct importer *importer);
