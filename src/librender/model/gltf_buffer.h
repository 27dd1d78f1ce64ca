// glTF URIs, buffers and buffer views. Returned bytes are borrowed, and valid until the import ends.
#pragma once

#include "model/gltf_json.h"

// Returns the content of the data URI in the object's "uri". For a file URI, sets `*name` to the file name and returns
// an empty buffer.
struct byte_buffer rf_gltf_resolve_uri(struct gltf_importer *gltf, const json_t *object, const char **name);
// Returns the buffer view that the object's "bufferView" indexes, decompressed.
struct byte_buffer rf_gltf_get_buffer_view(struct gltf_importer *gltf, const json_t *object);
// Returns `size` bytes at the object's "byteOffset" in `bytes`. `source_name` describes `bytes` in an error.
const uint8_t *rf_gltf_get_byte_range(struct gltf_importer *gltf, const json_t *object, struct byte_buffer bytes,
                                      size_t size, const char *source_name);
