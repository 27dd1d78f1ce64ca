#include "gltf_writer.h"

#include <meshoptimizer.h>

#include "support.h"

struct gltf_writer {
    json_t *root;
    struct byte_buffer *binary;
    size_t buffer_index;
};

json_t *read_gltf_input(const char *name) {
    char *path = rf_string_format("%s/tests/inputs/gltf/%s", getenv("SOURCE"), name);
    json_t *json = read_json(path);
    free(path);
    return json;
}

static void write_texels(const char *path, int width, const uint8_t *texels) {
    struct image image;
    rf_image_init(&image, width, 1, 4);
    memcpy(image.pixels, texels, rf_image_get_sample_count(&image));
    write_image(path, image);
}

void write_gltf_images(void) {
    write_image("t.png", create_test_image(16, 16, 3));
    write_texels("halves.png", 2, (uint8_t[]){0, 0, 0, 255, 255, 255, 255, 255});
    write_texels("tilted.png", 1, (uint8_t[]){204, 166, 230, 153});
    run_command("cp t.png 'café 100%%.png' && ffmpeg -v error -i t.png -lossless 1 -pix_fmt bgra t.webp");
}

static size_t get_size_or_default(const json_t *object, const char *key, size_t default_value) {
    return json_object_get(object, key) ? (size_t)json_integer_value(json_object_get(object, key)) : default_value;
}

static size_t append_element(json_t *root, const char *array_name, json_t *element) {
    json_array_append_new(json_object_get(root, array_name), element);
    return json_array_size(json_object_get(root, array_name)) - 1;
}

static struct byte_buffer pack_components(const json_t *values, size_t component_type, size_t component_count,
                                          size_t stride, size_t offset) {
    size_t size = component_type <= 5121 ? 1 : component_type <= 5123 ? 2 : 4, count = json_array_size(values);
    stride = stride ? stride : size * component_count;
    struct byte_buffer bytes = {.items = rf_memory_alloc_zeroed(count / component_count * stride, 1),
                                .count = count / component_count * stride};
    for (size_t i = 0; i < count; i++) {
        double value = json_number_value(json_array_get(values, i));
        uint32_t bits = component_type == 5126 ? rf_float_to_bits((float)value) : (uint32_t)(int64_t)value;
        memcpy(bytes.items + offset + i / component_count * stride + i % component_count * size, &bits, size);
    }
    return bytes;
}

// Frees `bytes`.
static json_t *store_buffer_view(const struct gltf_writer *writer, struct byte_buffer bytes) {
    json_t *view = json_pack("{s:I, s:I, s:I}", "buffer", writer->buffer_index, "byteOffset", writer->binary->count,
                             "byteLength", bytes.count);
    rf_byte_buffer_append(writer->binary, bytes.items, bytes.count);
    rf_byte_buffer_append(writer->binary, "\0\0\0", -bytes.count % 4);
    free(bytes.items);
    return view;
}

// The view's own buffer is a fallback that does not exist.
static json_t *store_compressed_buffer_view(const struct gltf_writer *writer, struct byte_buffer uncompressed,
                                            json_t *accessor, size_t count) {
    constexpr size_t MAX_COMPRESSED_BYTES = 4096;
    const char *mode = rf_json_get_string_member(accessor, "meshopt"),
               *filter = rf_json_get_string_member(accessor, "filter");
    const unsigned *indices = (void *)uncompressed.items;
    size_t stride = uncompressed.count / count;
    struct byte_buffer compressed = {.items = rf_memory_alloc_zeroed(MAX_COMPRESSED_BYTES, 1)};
    meshopt_encodeIndexVersion(1);
    compressed.count =
        *mode == 'A'
            ? meshopt_encodeVertexBuffer(compressed.items, MAX_COMPRESSED_BYTES, uncompressed.items, count, stride)
        : *mode == 'T' ? meshopt_encodeIndexBuffer(compressed.items, MAX_COMPRESSED_BYTES, indices, count)
                       : meshopt_encodeIndexSequence(compressed.items, MAX_COMPRESSED_BYTES, indices, count);
    json_t *compression = store_buffer_view(writer, compressed);
    json_object_update_new(compression, json_pack("{s:s, s:s, s:I, s:I}", "mode", mode, "filter",
                                                  *filter ? filter : "NONE", "count", count, "byteStride", stride));
    if (*filter)
        json_object_set_new(accessor, "componentType", json_integer(5126));
    free(uncompressed.items);
    return json_pack("{s:I, s:I, s:{s:o}}", "buffer", writer->buffer_index + 1, "byteLength", uncompressed.count,
                     "extensions", "EXT_meshopt_compression", compression);
}

static json_t *add_buffer_view(const struct gltf_writer *writer, json_t *view) {
    return json_pack("{s:I}", "bufferView", append_element(writer->root, "bufferViews", view));
}

static json_t *add_accessor(const struct gltf_writer *writer, json_t *accessor) {
    const char *type_name = rf_json_get_string_member(accessor, "type");
    json_t *values = json_object_get(accessor, "values"), *sparse = json_object_get(accessor, "sparse");
    size_t component_count = *type_name == 'V'   ? (size_t)(type_name[3] - '0')
                             : *type_name == 'M' ? 16
                                                 : 1,
           count = json_array_size(values) / component_count;
    size_t component_type = get_size_or_default(accessor, "componentType", 5126),
           stride = get_size_or_default(accessor, "stride", 0);
    json_object_update_missing_new(accessor, json_pack("{s:I, s:I}", "count", count, "componentType", component_type));
    if (count) {
        struct byte_buffer bytes = pack_components(values, component_type, component_count, stride,
                                                   get_size_or_default(accessor, "byteOffset", 0));
        json_t *view = json_object_get(accessor, "meshopt")
                           ? store_compressed_buffer_view(writer, bytes, accessor, count)
                           : store_buffer_view(writer, bytes);
        if (stride)
            json_object_set_new(view, "byteStride", json_integer((json_int_t)stride));
        json_object_update_new(accessor, add_buffer_view(writer, view));
    }
    if (sparse) {
        json_t *index_data = json_object_get(sparse, "index_data"),
               *indices =
                   add_buffer_view(writer, store_buffer_view(writer, pack_components(index_data, 5121, 1, 0, 0)));
        json_object_set_new(indices, "componentType", json_integer(5121));
        json_object_update_new(
            sparse,
            json_pack("{s:I, s:o, s:o}", "count", json_array_size(index_data), "indices", indices, "values",
                      add_buffer_view(
                          writer, store_buffer_view(writer, pack_components(json_object_get(sparse, "value_data"),
                                                                            component_type, component_count, 0, 0)))));
    }
    json_object_del(accessor, "values");
    return json_integer((json_int_t)append_element(writer->root, "accessors", json_incref(accessor)));
}

static void resolve_inline_accessors(const struct gltf_writer *writer, json_t *json) {
    const char *key = nullptr;
    json_t *child = nullptr;
    void *next = nullptr;
    size_t index = 0;
    json_object_foreach_safe(json, next, key, child) {
        if (json_is_null(child))
            json_object_del(json, key);
        else if (json_object_get(child, "type") && json_object_get(child, "values"))
            json_object_set_new(json, key, add_accessor(writer, child));
        else if (strcmp(key, "accessors") != 0)
            resolve_inline_accessors(writer, child);
    }
    json_array_foreach (json, index, child)
        resolve_inline_accessors(writer, child);
}

json_t *build_gltf_json(const json_t *const *patches, struct byte_buffer *binary) {
    json_t *description = read_gltf_input("base.json");
    for (; *patches; patches++) {
        json_t *copy = json_deep_copy(*patches);
        json_object_update_recursive(description, copy);
        json_decref(copy);
    }
    json_t *root = json_incref(json_object_get(description, "root")),
           *primitive = json_object_get(description, "primitive");
    json_object_set(primitive, "attributes", json_object_get(description, "attributes"));
    json_object_set_new(json_object_get(description, "mesh"), "primitives", json_pack("[O]", primitive));
    json_t *arrays =
        json_pack("{s:[O], s:[O], s:[O]}", "meshes", json_object_get(description, "mesh"), "nodes",
                  json_object_get(description, "node"), "materials", json_object_get(description, "material"));
    json_array_extend(json_object_get(arrays, "nodes"), json_object_get(description, "extra_nodes"));
    json_array_extend(json_object_get(arrays, "materials"), json_object_get(root, "materials"));
    json_object_update_new(root, arrays);
    struct gltf_writer writer = {
        .root = root, .binary = binary, .buffer_index = json_array_size(json_object_get(root, "buffers"))};
    resolve_inline_accessors(&writer, json_object_get(root, "meshes"));
    resolve_inline_accessors(&writer, root);
    append_element(root, "buffers", json_pack("{s:s, s:I}", "uri", "data.bin", "byteLength", binary->count));
    json_decref(description);
    return root;
}

void write_gltf_from_input(const char *patch_name) {
    json_t *patch = read_gltf_input(patch_name);
    write_gltf("model.gltf", (const json_t *[]){patch, nullptr});
    json_decref(patch);
}

void write_gltf(const char *path, const json_t *const *patches) {
    struct byte_buffer binary = {};
    json_t *root = build_gltf_json(patches, &binary);
    assert_true(rf_file_write("data.bin", binary.items, binary.count, &(struct rf_error){}));
    assert_int_equal(json_dump_file(root, path, 0), 0);
    json_decref(root);
    LIST_FREE(binary);
}
