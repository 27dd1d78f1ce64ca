// C interface to libdraco's mesh decoder.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct draco_mesh;

// Returns a mesh for rf_draco_destroy_mesh, or nullptr if `data` is corrupt.
[[nodiscard]] struct draco_mesh *rf_draco_decode_mesh(const uint8_t *data, size_t size);
void rf_draco_destroy_mesh(struct draco_mesh *mesh);
size_t rf_draco_get_vertex_count(const struct draco_mesh *mesh);
size_t rf_draco_get_index_count(const struct draco_mesh *mesh);
void rf_draco_copy_indices(const struct draco_mesh *mesh, uint32_t *indices);
// Writes `component_count` floats for each vertex to `values`. With `normalized`, integers are divided by the maximum
// of their type. Returns false if attribute `id` is absent or cannot be converted.
[[nodiscard]] bool rf_draco_copy_attribute(struct draco_mesh *mesh, uint32_t id, bool normalized,
                                           size_t component_count, float *values);

#ifdef __cplusplus
}
#endif
