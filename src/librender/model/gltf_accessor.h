// glTF accessors. A returned accessor has been bounds-checked, and its data is valid until the import ends.
#pragma once

#include "model/gltf_json.h"

enum component_type : int {
    COMPONENT_INT8,
    COMPONENT_UINT8,
    COMPONENT_INT16,
    COMPONENT_UINT16,
    COMPONENT_UINT32,
    COMPONENT_FLOAT
};

struct accessor {
    const json_t *json;
    const uint8_t *data;    // nullptr for an absent accessor
    size_t count, stride;   // `stride` is in bytes
    size_t component_count; // per element
    enum component_type component_type;
    bool normalized;
    const float *floats; // set by rf_gltf_get_float_accessor
};

// Returns the accessor that member `key` indexes, whose elements must have `min_components` to `max_components`
// components. Returns a zeroed accessor if the member is absent.
struct accessor rf_gltf_get_accessor(struct gltf_importer *gltf, const json_t *object, const char *key,
                                     size_t min_components, size_t max_components);
// Returns a required accessor, with all components converted to `floats`, which are finite and which the scene owns.
struct accessor rf_gltf_get_float_accessor(struct gltf_importer *gltf, const json_t *object, const char *key,
                                           size_t component_count);
// Writes the `component_count` components of element `index` to `values`.
void rf_accessor_read_floats(const struct accessor *accessor, size_t index, float *values);
// Returns the first component of element `index`. The component type must be unsigned.
uint32_t rf_accessor_read_uint(const struct accessor *accessor, size_t index);
// Fails unless the accessor's component type is an unsigned integer.
void rf_gltf_require_unsigned(struct gltf_importer *gltf, const struct accessor *accessor);
