// Applies the FullWeights of FBX blend shape channels, which assimp ignores. They are the percentage at which a shape
// applies in full, except that Blender stores a weight for each vertex of the shape.
#pragma once

#include "model/assimp_state.h"

// Replaces the deltas of `morph`, an attribute of `mesh`, by scaled ones that the scene owns. `channel` belongs to
// `model`, and may be nullptr.
void rf_fbx_apply_full_weights(const struct assimp_importer *assimp, const struct fbx_object *model,
                               const struct fbx_object *channel, const struct mesh *mesh,
                               struct morph_attribute *morph);
