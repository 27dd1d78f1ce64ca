// Converts glTF animations to clips, with times in seconds.
#pragma once

#include "model/gltf_json.h"

// Requires rf_gltf_read_nodes to have run.
void rf_gltf_read_clips(struct gltf_importer *gltf);
