#include "model/gltf_accessor.h"

#include <string.h>

#include "model/gltf_buffer.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "accessor data is read without byte swapping");

static constexpr size_t MAX_COMPONENT_COUNT = 16;

static const size_t component_sizes[] = {1, 1, 2, 2, 4, 4};

static enum component_type read_component_type(struct gltf_importer *gltf, const json_t *json) {
    return (enum component_type)rf_gltf_get_int_enum(
        gltf, json, "componentType", (const unsigned[]){5120, 5121, 5122, 5123, 5125, 5126, 0}, GLTF_NONE);
}

uint32_t rf_accessor_read_uint(const struct accessor *accessor, size_t index) {
    const uint8_t *element = accessor->data + index * accessor->stride;
    uint32_t value = *element;
    if (accessor->component_type == COMPONENT_UINT32)
        memcpy(&value, element, sizeof value);
    else if (accessor->component_type == COMPONENT_UINT16)
        value |= (uint32_t)element[1] << 8;
    return value;
}

void rf_accessor_read_floats(const struct accessor *accessor, size_t index, float *values) {
    const uint8_t *element = accessor->data + index * accessor->stride;
#define CONVERT_COMPONENTS(type, max_value)                                                                            \
    for (size_t i = 0; i < accessor->component_count; i++) {                                                           \
        type stored;                                                                                                   \
        memcpy(&stored, element + i * sizeof stored, sizeof stored);                                                   \
        values[i] = accessor->normalized ? glm_max((float)stored / (float)(max_value), -1) : (float)stored;            \
    }                                                                                                                  \
    break
    switch (accessor->component_type) {
    case COMPONENT_INT8:
        CONVERT_COMPONENTS(int8_t, INT8_MAX);
    case COMPONENT_UINT8:
        CONVERT_COMPONENTS(uint8_t, UINT8_MAX);
    case COMPONENT_INT16:
        CONVERT_COMPONENTS(int16_t, INT16_MAX);
    case COMPONENT_UINT16:
        CONVERT_COMPONENTS(uint16_t, UINT16_MAX);
    case COMPONENT_UINT32:
        CONVERT_COMPONENTS(uint32_t, UINT32_MAX);
    case COMPONENT_FLOAT:
        CONVERT_COMPONENTS(float, 1);
    }
}

void rf_gltf_require_unsigned(struct gltf_importer *gltf, const struct accessor *accessor) {
    if (accessor->component_type != COMPONENT_UINT8 && accessor->component_type != COMPONENT_UINT16 &&
        accessor->component_type != COMPONENT_UINT32)
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, accessor->json, "componentType",
                     "indices must be unsigned integers (5121, 5123 or 5125)");
}

// Replaces the accessor's data with a dense copy that has the sparse values applied.
static void apply_sparse_values(struct gltf_importer *gltf, struct accessor *accessor, const json_t *sparse,
                                size_t element_size) {
    const json_t *values = rf_gltf_require_object(gltf, sparse, "values");
    struct accessor indices = {};
    indices.json = rf_gltf_require_object(gltf, sparse, "indices");
    indices.count = rf_gltf_get_uint(gltf, sparse, "count", GLTF_NONE);
    indices.component_type = read_component_type(gltf, indices.json);
    indices.stride = component_sizes[indices.component_type];
    rf_gltf_require_unsigned(gltf, &indices);
    indices.data = rf_gltf_get_byte_range(gltf, indices.json, rf_gltf_get_buffer_view(gltf, indices.json),
                                          indices.count * indices.stride, "buffer view");
    const uint8_t *replacements = rf_gltf_get_byte_range(gltf, values, rf_gltf_get_buffer_view(gltf, values),
                                                         indices.count * element_size, "buffer view");
    uint8_t *dense = rf_gltf_allocate_scratch(gltf, accessor->json, accessor->count, element_size);
    for (size_t i = 0; accessor->stride && i < accessor->count; i++)
        memcpy(dense + i * element_size, accessor->data + i * accessor->stride, element_size);
    for (size_t i = 0; i < indices.count; i++) {
        size_t index = rf_accessor_read_uint(&indices, i);
        if (index >= accessor->count)
            rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, indices.json, nullptr,
                         "index %zu is out of range for %zu elements", index, accessor->count);
        memcpy(dense + index * element_size, replacements + i * element_size, element_size);
    }
    accessor->data = dense;
    accessor->stride = element_size;
}

static void read_accessor(struct gltf_importer *gltf, const json_t *json, struct accessor *accessor) {
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", nullptr};
    static const size_t component_counts[] = {1, 2, 3, 4, MAX_COMPONENT_COUNT};
    static const uint8_t zeros[MAX_COMPONENT_COUNT * sizeof(float)];
    *accessor = (struct accessor){.json = json, .data = zeros};
    accessor->count = rf_gltf_get_uint(gltf, json, "count", GLTF_NONE);
    accessor->component_count = component_counts[rf_gltf_get_string_enum(gltf, json, "type", types, nullptr)];
    accessor->component_type = read_component_type(gltf, json);
    accessor->normalized =
        rf_gltf_get_bool(gltf, json, "normalized", false) && accessor->component_type != COMPONENT_FLOAT;
    size_t element_size = accessor->component_count * component_sizes[accessor->component_type];
    const json_t *view = rf_gltf_get_root_element(
        gltf, "bufferViews", rf_gltf_get_index(gltf, json, "bufferView", rf_gltf_count_elements(gltf, "bufferViews")));
    if (view) {
        size_t stride = rf_gltf_get_uint(gltf, view, "byteStride", 0);
        if (stride && stride < element_size)
            rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, view, "byteStride",
                         "stride %zu is less than an accessor's element size of %zu bytes", stride, element_size);
        accessor->stride = stride ? stride : element_size;
        accessor->data = rf_gltf_get_byte_range(
            gltf, json, rf_gltf_get_buffer_view(gltf, json),
            accessor->count ? (accessor->count - 1) * accessor->stride + element_size : 0, "buffer view");
    }
    if (rf_gltf_get_object(gltf, json, "sparse"))
        apply_sparse_values(gltf, accessor, rf_gltf_get_object(gltf, json, "sparse"), element_size);
}

static struct accessor *find_accessor(struct gltf_importer *gltf, const json_t *object, const char *key,
                                      size_t min_components, size_t max_components) {
    size_t count = rf_gltf_count_elements(gltf, "accessors"), index = rf_gltf_require_index(gltf, object, key, count);
    if (!gltf->accessors)
        gltf->accessors = rf_gltf_allocate_scratch(gltf, object, count, sizeof *gltf->accessors);
    struct accessor *accessor = &gltf->accessors[index];
    if (!accessor->data)
        read_accessor(gltf, rf_gltf_get_root_element(gltf, "accessors", index), accessor);
    if (accessor->component_count < min_components || accessor->component_count > max_components)
        rf_gltf_fail(gltf, RF_ERROR_SIZE_MISMATCH, object, key,
                     "expected %zu components per element, but accessors[%zu] has %zu",
                     accessor->component_count < min_components ? min_components : max_components, index,
                     accessor->component_count);
    return accessor;
}

struct accessor rf_gltf_get_accessor(struct gltf_importer *gltf, const json_t *object, const char *key,
                                     size_t min_components, size_t max_components) {
    bool is_present = rf_gltf_get_index(gltf, object, key, rf_gltf_count_elements(gltf, "accessors")) != GLTF_NONE;
    return is_present ? *find_accessor(gltf, object, key, min_components, max_components) : (struct accessor){};
}

struct accessor rf_gltf_get_float_accessor(struct gltf_importer *gltf, const json_t *object, const char *key,
                                           size_t component_count) {
    struct accessor *accessor = find_accessor(gltf, object, key, component_count, component_count);
    if (accessor->floats)
        return *accessor;
    float *floats =
        rf_gltf_allocate_persistent(gltf, accessor->json, accessor->count * component_count, sizeof *floats);
    for (size_t i = 0; i < accessor->count; i++)
        rf_accessor_read_floats(accessor, i, floats + i * component_count);
    for (size_t i = 0; i < accessor->count * component_count; i++)
        if (!isfinite(floats[i]))
            rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, accessor->json, nullptr,
                         "element %zu contains %g; expected finite numbers", i / component_count, floats[i]);
    accessor->floats = floats;
    return *accessor;
}
