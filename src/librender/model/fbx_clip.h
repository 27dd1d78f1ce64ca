// Bakes FBX animation stacks into clips. The curves are sampled, because tracks have no Euler angles or pivots.
#pragma once

#include "model/assimp_state.h"

// Requires the model's parts to have been added.
void rf_fbx_read_clips(const struct assimp_importer *assimp);
