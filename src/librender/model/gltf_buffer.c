#include "model/gltf_buffer.h"

#include <ctype.h>
#include <meshoptimizer.h>
#include <string.h>

#include "base/base64.h"
#include "base/file.h"
#include "model/resolver.h"

static struct byte_buffer decode_percent_encoding(struct gltf_importer *gltf, const json_t *object, const char *text) {
    struct byte_buffer decoded = {};
    decoded.items = rf_gltf_allocate_scratch(gltf, object, strlen(text) + 1, 1);
    for (; *text; text++) {
        bool escaped = *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        decoded.items[decoded.count++] =
            (uint8_t)(escaped ? strtol((char[]){text[1], text[2], 0}, nullptr, 16) : *text);
        text += escaped ? 2 : 0;
    }
    return decoded;
}

struct byte_buffer rf_gltf_resolve_uri(struct gltf_importer *gltf, const json_t *object, const char **name) {
    static const char data_scheme[] = "data:", base64_marker[] = ";base64,";
    const char *uri = rf_gltf_get_string(gltf, object, "uri", nullptr), *comma = strchr(uri, ',');
    if (strncasecmp(uri, data_scheme, strlen(data_scheme)) != 0 || !comma) {
        *name = (const char *)decode_percent_encoding(gltf, object, uri).items;
        // Some exporters do not escape percent signs in file names.
        char *literal_path = strcmp(*name, uri) != 0 ? rf_path_resolve_sibling(gltf->importer->path, uri) : nullptr;
        *name = literal_path && rf_package_has_file(&gltf->importer->package, literal_path) ? uri : *name;
        free(literal_path);
        return (struct byte_buffer){};
    }
    const char *payload = comma + 1;
    if ((size_t)(payload - uri) < strlen(base64_marker) ||
        strncasecmp(payload - strlen(base64_marker), base64_marker, strlen(base64_marker)) != 0)
        return decode_percent_encoding(gltf, object, payload);
    payload = strchr(payload, '%') ? (const char *)decode_percent_encoding(gltf, object, payload).items : payload;
    struct byte_buffer bytes = {};
    bytes.items = rf_gltf_allocate_scratch(gltf, object, strlen(payload) / 4 + 1, 3);
    if (!rf_base64_decode(payload, bytes.items, &bytes.count))
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, object, "uri", "the data URI is not valid base64");
    return bytes;
}

static struct byte_buffer read_buffer_file(struct gltf_importer *gltf, const json_t *buffer, const char *name) {
    struct importer *importer = gltf->importer;
    struct byte_buffer content = {};
    char *path = rf_resolver_find_file(&importer->package, importer->path, name, false, nullptr);
    if (!path)
        rf_gltf_fail(gltf, RF_ERROR_FILE_NOT_FOUND, buffer, "uri",
                     "file '%s' not found; put it in the model's directory", name);
    bool ok = rf_package_read_file(&importer->package, path, &content, importer->error);
    free(path);
    LIST_PUSH(gltf->scratch_allocations, content.items);
    rf_gltf_check_result(gltf, buffer, ok);
    return content;
}

// Returns the buffer that the object's "buffer" indexes. Buffers load on first use, because a meshopt fallback buffer
// may be absent.
static struct byte_buffer get_buffer(struct gltf_importer *gltf, const json_t *object) {
    size_t count = rf_gltf_count_elements(gltf, "buffers"),
           index = rf_gltf_require_index(gltf, object, "buffer", count);
    if (!gltf->buffers)
        gltf->buffers = rf_gltf_allocate_scratch(gltf, object, count, sizeof *gltf->buffers);
    if (gltf->buffers[index].items)
        return gltf->buffers[index];
    const json_t *buffer = rf_gltf_get_root_element(gltf, "buffers", index);
    const char *name = nullptr;
    bool in_glb = index == 0 && gltf->bin_chunk.items && !*rf_gltf_get_string(gltf, buffer, "uri", "");
    struct byte_buffer bytes = in_glb ? gltf->bin_chunk : rf_gltf_resolve_uri(gltf, buffer, &name);
    if (name)
        bytes = read_buffer_file(gltf, buffer, name);
    size_t size = rf_gltf_get_uint(gltf, buffer, "byteLength", GLTF_NONE);
    if (size > bytes.count)
        rf_gltf_fail(gltf, RF_ERROR_FILE_TRUNCATED, buffer, "byteLength", "expected %zu bytes, but the buffer has %zu",
                     size, bytes.count);
    return gltf->buffers[index] = (struct byte_buffer){.items = bytes.items, .count = size};
}

const uint8_t *rf_gltf_get_byte_range(struct gltf_importer *gltf, const json_t *object, struct byte_buffer bytes,
                                      size_t size, const char *source_name) {
    size_t offset = rf_gltf_get_uint(gltf, object, "byteOffset", 0);
    if (offset > bytes.count || size > bytes.count - offset)
        rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, object, nullptr, "%zu bytes at offset %zu exceed the %s of %zu bytes",
                     size, offset, source_name, bytes.count);
    return bytes.items + offset;
}

static struct byte_buffer slice_buffer(struct gltf_importer *gltf, const json_t *object) {
    size_t size = rf_gltf_get_uint(gltf, object, "byteLength", GLTF_NONE);
    const uint8_t *data = rf_gltf_get_byte_range(gltf, object, get_buffer(gltf, object), size, "buffer");
    return (struct byte_buffer){.items = (uint8_t *)data, .count = size};
}

// Validates the stride and count first, because meshoptimizer asserts on invalid ones. Returns no data for an
// encoding that this libmeshoptimizer does not know.
static struct byte_buffer decompress_meshopt(struct gltf_importer *gltf, const json_t *json) {
    constexpr size_t MAX_STRIDE = 256;
    enum meshopt_mode : int { ATTRIBUTES, TRIANGLES, INDICES };
    enum meshopt_filter : int { NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL, COLOR };
    constexpr uint8_t VERSION_1_HEADER = 0xA1;
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const filters[])(void *, size_t, size_t) = {nullptr, meshopt_decodeFilterOct,
                                                              meshopt_decodeFilterQuat, meshopt_decodeFilterExp};
    int mode = rf_gltf_get_string_enum(gltf, json, "mode",
                                       (const char *const[]){"ATTRIBUTES", "TRIANGLES", "INDICES", nullptr}, nullptr);
    int filter = rf_gltf_get_string_enum(
        gltf, json, "filter",
        (const char *const[]){"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", nullptr}, "NONE");
    if (filter == COLOR)
        return (struct byte_buffer){};
    size_t count = rf_gltf_get_uint(gltf, json, "count", GLTF_NONE),
           stride = rf_gltf_get_uint(gltf, json, "byteStride", GLTF_NONE);
    bool is_valid_stride = mode != ATTRIBUTES     ? (stride == 2 || stride == 4) && filter == NONE
                           : filter == OCTAHEDRAL ? stride == 4 || stride == 8
                           : filter == QUATERNION ? stride == 8
                                                  : stride && stride % 4 == 0 && stride <= MAX_STRIDE;
    if (!is_valid_stride)
        rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, json, "byteStride", "stride %zu is invalid for this mode and filter",
                     stride);
    if (mode == TRIANGLES && count % 3)
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, json, "count", "expected a multiple of 3, found %zu", count);
    struct byte_buffer compressed = slice_buffer(gltf, json), decoded = {.count = count * stride};
    decoded.items = rf_gltf_allocate_scratch(gltf, json, count, stride);
    if (decoders[mode](decoded.items, count, stride, compressed.items, compressed.count) != 0) {
        if (compressed.count && *compressed.items == VERSION_1_HEADER)
            return (struct byte_buffer){};
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, json, nullptr, "the compressed data is corrupt");
    }
    if (filter != NONE)
        filters[filter](decoded.items, count, stride);
    return decoded;
}

static bool has_fallback_data(struct gltf_importer *gltf, const json_t *view) {
    size_t index = rf_gltf_require_index(gltf, view, "buffer", rf_gltf_count_elements(gltf, "buffers"));
    return (index == 0 && gltf->bin_chunk.items) ||
           json_object_get(rf_gltf_get_root_element(gltf, "buffers", index), "uri");
}

static struct byte_buffer read_compressed_view(struct gltf_importer *gltf, const json_t *view,
                                               const json_t *compression) {
    struct byte_buffer decoded = decompress_meshopt(gltf, compression);
    if (decoded.items)
        return decoded;
    if (!has_fallback_data(gltf, view))
        rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FORMAT, compression, nullptr,
                     "meshopt version 1 and its COLOR filter are not supported, and the file has no fallback buffer; "
                     "convert it with: "
                     "npx gltfpack -i %s -o converted.glb -noq -kn -km",
                     rf_import_quote_path(gltf->importer));
    return slice_buffer(gltf, view);
}

struct byte_buffer rf_gltf_get_buffer_view(struct gltf_importer *gltf, const json_t *object) {
    size_t count = rf_gltf_count_elements(gltf, "bufferViews"),
           index = rf_gltf_require_index(gltf, object, "bufferView", count);
    if (!gltf->buffer_views)
        gltf->buffer_views = rf_gltf_allocate_scratch(gltf, object, count, sizeof *gltf->buffer_views);
    if (gltf->buffer_views[index].items)
        return gltf->buffer_views[index];
    const json_t *view = rf_gltf_get_root_element(gltf, "bufferViews", index),
                 *compression = rf_gltf_get_extension(gltf, view, "EXT_meshopt_compression");
    if (!compression)
        compression = rf_gltf_get_extension(gltf, view, "KHR_meshopt_compression");
    return gltf->buffer_views[index] =
               compression ? read_compressed_view(gltf, view, compression) : slice_buffer(gltf, view);
}
