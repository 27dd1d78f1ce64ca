// Converts assimp's animations to clips, with times in seconds.
#pragma once

#include "model/assimp_state.h"

// Requires the model's parts to have been added.
void rf_assimp_read_clips(const struct assimp_importer *assimp);
