// Detects FBX constraints that a clip depends on. Constraints are not evaluated: a file stores their result in the rest
// pose, but in a clip only if the exporter has baked it to keyframes.
#pragma once

#include "model/assimp_state.h"

// Returns a constraint that would move geometry in the animation layer `layer` and is not baked, or nullptr. Requires
// the joints and parts to have been added.
const struct fbx_object *rf_fbx_find_unbaked_constraint(const struct assimp_importer *assimp,
                                                        const struct fbx_object *layer);
