#include "model/draco.h"

#include <draco/compression/decode.h>

struct draco_mesh {
    std::unique_ptr<draco::Mesh> decoded;
};

draco_mesh *rf_draco_decode_mesh(const uint8_t *data, size_t size) try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    return result.ok() ? new draco_mesh{std::move(result).value()} : nullptr;
} catch (const std::exception &) { // a corrupt count can cause std::bad_alloc
    return nullptr;
}

void rf_draco_destroy_mesh(draco_mesh *mesh) {
    delete mesh;
}

size_t rf_draco_get_vertex_count(const draco_mesh *mesh) {
    return mesh->decoded->num_points();
}

size_t rf_draco_get_index_count(const draco_mesh *mesh) {
    return size_t{3} * mesh->decoded->num_faces();
}

void rf_draco_copy_indices(const draco_mesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->decoded->num_faces(); ++face)
        for (const draco::PointIndex &corner : mesh->decoded->face(face))
            *indices++ = corner.value();
}

bool rf_draco_copy_attribute(draco_mesh *mesh, uint32_t id, bool normalized, size_t component_count, float *values) {
    const int index = mesh->decoded->GetAttributeIdByUniqueId(id);
    if (index < 0)
        return false;
    const draco::PointAttribute *attribute = mesh->decoded->attribute(index);
    // The accessor's `normalized` flag overrides the one in the stream.
    draco::GeometryAttribute view;
    view.Init(attribute->attribute_type(), attribute->buffer(), attribute->num_components(), attribute->data_type(),
              normalized, attribute->byte_stride(), attribute->byte_offset());
    for (draco::PointIndex point(0); point < mesh->decoded->num_points(); ++point, values += component_count)
        if (attribute->mapped_index(point).value() >= attribute->size() ||
            !view.ConvertValue(attribute->mapped_index(point), static_cast<int8_t>(component_count), values))
            return false;
    return true;
}
