// Converts glTF nodes to joints, and adds the meshes, skins, lights and cameras of the nodes in the default scene.
#pragma once

#include "model/gltf_json.h"

// Also fills `joint_indices`.
void rf_gltf_read_nodes(struct gltf_importer *gltf);
