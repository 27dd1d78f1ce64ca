// Builds glTF files by applying JSON patches to inputs/gltf/base.json. A patch has the members "root" (the document),
// "node", "mesh", "primitive", "attributes" and "material" (the first of each), and "extra_nodes". A null value removes
// a member. An accessor is written inline instead of its index, with its "values", and optionally a "stride" or a
// "meshopt" mode.
#pragma once

#include "base/json.h"

// Returns a JSON file in inputs/gltf, which the caller releases.
json_t *read_gltf_input(const char *name);
// Writes the images that the patches refer to.
void write_gltf_images(void);
// `patches` ends with nullptr. Appends the accessor data to `binary`, which the document names data.bin.
json_t *build_gltf_json(const json_t *const *patches, struct byte_buffer *binary);
// Writes the document to `path`, and its buffer to data.bin.
void write_gltf(const char *path, const json_t *const *patches);
// Writes model.gltf with the patch inputs/gltf/`patch_name`.
void write_gltf_from_input(const char *patch_name);
