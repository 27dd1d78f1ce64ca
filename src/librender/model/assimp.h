// Imports OBJ, ASCII STL, FBX, DAE and the other formats that assimp reads.
#pragma once

#include "model/import_state.h"

[[nodiscard]] bool rf_assimp_import(struct importer *importer);
