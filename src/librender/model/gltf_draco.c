#include "model/gltf_draco.h"

#include "model/draco.h"
#include "model/gltf_buffer.h"

// The primitive's own accessor has no data, but gives the attribute's component count and normalization.
static struct accessor decode_attribute(struct gltf_importer *gltf, const json_t *primitive,
                                        const json_t *attribute_ids, const char *name) {
    struct accessor accessor =
        rf_gltf_get_accessor(gltf, rf_gltf_require_object(gltf, primitive, "attributes"), name, 1, 4);
    size_t id = rf_gltf_get_uint(gltf, attribute_ids, name, GLTF_NONE), count = rf_draco_get_vertex_count(gltf->draco);
    float *values = rf_gltf_allocate_scratch(gltf, attribute_ids, count * accessor.component_count, sizeof *values);
    if (accessor.data &&
        !rf_draco_copy_attribute(gltf->draco, (uint32_t)id, accessor.normalized, accessor.component_count, values))
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, attribute_ids, name,
                     "the compressed mesh has no attribute with ID %zu", id);
    return (struct accessor){.json = accessor.json,
                             .data = accessor.data ? (const uint8_t *)values : nullptr,
                             .count = count,
                             .stride = accessor.component_count * sizeof *values,
                             .component_count = accessor.component_count,
                             .component_type = COMPONENT_FLOAT};
}

struct decoded_primitive rf_gltf_decode_draco(struct gltf_importer *gltf, const json_t *primitive) {
    const json_t *json = rf_gltf_get_extension(gltf, primitive, "KHR_draco_mesh_compression");
    struct decoded_primitive decoded = {};
    if (!json)
        return decoded;
    json_t *attribute_ids = (json_t *)rf_gltf_require_object(gltf, json, "attributes");
    struct byte_buffer compressed = rf_gltf_get_buffer_view(gltf, json);
    rf_draco_destroy_mesh(gltf->draco);
    gltf->draco = rf_draco_decode_mesh(compressed.items, compressed.count);
    if (!gltf->draco)
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, json, nullptr,
                     "the compressed data is corrupt, or needs a newer libdraco");
    size_t count = rf_draco_get_index_count(gltf->draco);
    uint32_t *indices = rf_gltf_allocate_scratch(gltf, json, count, sizeof *indices);
    rf_draco_copy_indices(gltf->draco, indices);
    decoded.indices = (struct accessor){.json = json,
                                        .data = (const uint8_t *)indices,
                                        .count = count,
                                        .stride = sizeof *indices,
                                        .component_count = 1,
                                        .component_type = COMPONENT_UINT32};
    decoded.attribute_names =
        rf_gltf_allocate_scratch(gltf, json, json_object_size(attribute_ids), sizeof *decoded.attribute_names);
    decoded.attributes =
        rf_gltf_allocate_scratch(gltf, json, json_object_size(attribute_ids), sizeof *decoded.attributes);
    for (void *iterator = json_object_iter(attribute_ids); iterator;
         iterator = json_object_iter_next(attribute_ids, iterator), decoded.attribute_count++) {
        decoded.attribute_names[decoded.attribute_count] = json_object_iter_key(iterator);
        decoded.attributes[decoded.attribute_count] =
            decode_attribute(gltf, primitive, attribute_ids, json_object_iter_key(iterator));
    }
    return decoded;
}
