// Computes the rest pose of an FBX file: corrects the joints and parts that assimp produced from the FBX document.
#pragma once

#include "model/assimp_state.h"

// Returns a node's transform relative to its parent.
struct transform rf_fbx_compute_local_transform(const struct fbx_properties *properties);
// Sets each joint's rest transform and fills `fbx_models`. Requires the joints to have been added.
void rf_fbx_fix_joints(struct assimp_importer *assimp);
// Applies the geometric transform, skin and blend shapes to `part`. Writes one of `weights` for each morph target.
[[nodiscard]] bool rf_fbx_fix_part(const struct assimp_importer *assimp, const struct aiMesh *source,
                                   struct model_part *part, float *weights);
// Returns the blend shape channel that weights a morph target of `model`, or nullptr.
const struct fbx_object *rf_fbx_find_blend_channel(const struct fbx_object *model, size_t target_index);
