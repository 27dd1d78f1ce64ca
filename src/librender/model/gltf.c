#include "model/gltf.h"

#include <string.h>

#include "base/file.h"
#include "model/draco.h"
#include "model/gltf_clip.h"
#include "model/gltf_material.h"
#include "model/gltf_node.h"

// A GLB file is a header followed by chunks, each with a chunk header.
struct glb_header {
    char magic[4];
    uint32_t version, size;
};

struct glb_chunk_header {
    uint32_t size;
    char type[4];
};

static bool is_glb(const struct importer *importer) {
    return strncmp(rf_string_from_buffer(&importer->file), "glTF", 4) == 0;
}

bool rf_gltf_probe_file(const struct importer *importer) {
    return is_glb(importer) || rf_path_has_extension(importer->path, "gltf") ||
           rf_path_has_extension(importer->path, "glb");
}

// Sets `bin_chunk`, and returns the JSON chunk. Both borrow the file's content.
static struct byte_buffer parse_glb_chunks(struct gltf_importer *gltf) {
    const struct byte_buffer *file = &gltf->importer->file;
    struct glb_header header = {.size = UINT32_MAX, .version = 2};
    struct byte_buffer json = {};
    if (file->count >= sizeof header)
        memcpy(&header, file->items, sizeof header);
    if (header.version != 2)
        rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FORMAT, nullptr, nullptr,
                     "GLB version is %u; only 2 is supported; convert with: npx gltf-pipeline -i IN.glb -o OUT.glb",
                     header.version);
    if (header.size > file->count)
        rf_gltf_fail(gltf, RF_ERROR_FILE_TRUNCATED, nullptr, nullptr,
                     "the file is truncated: found %zu bytes, expected %zu", file->count,
                     file->count < sizeof header ? sizeof header : header.size);
    struct glb_chunk_header chunk;
    for (size_t offset = sizeof header; offset + sizeof chunk <= header.size; offset += chunk.size) {
        memcpy(&chunk, file->items + offset, sizeof chunk);
        offset += sizeof chunk;
        if (chunk.size > header.size - offset)
            rf_gltf_fail(gltf, RF_ERROR_FILE_TRUNCATED, nullptr, nullptr,
                         "the file is truncated: a chunk has %u bytes, but only %zu remain", chunk.size,
                         header.size - offset);
        struct byte_buffer *destination = memcmp(chunk.type, "JSON", 4) == 0  ? &json
                                          : memcmp(chunk.type, "BIN", 4) == 0 ? &gltf->bin_chunk
                                                                              : nullptr;
        if (destination && !destination->items)
            *destination = (struct byte_buffer){.items = file->items + offset, .count = chunk.size};
    }
    if (!json.items)
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, nullptr, nullptr, "the GLB file has no JSON chunk");
    return json;
}

static void parse_json(struct gltf_importer *gltf) {
    struct byte_buffer text = is_glb(gltf->importer) ? parse_glb_chunks(gltf) : gltf->importer->file;
    json_error_t json_error;
    gltf->root = json_loadb((const char *)text.items, text.count,
                            JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &json_error);
    if (!gltf->root)
        rf_gltf_fail(gltf, RF_ERROR_SYNTAX, nullptr, nullptr, "invalid glTF JSON at line %d, column %d: %s",
                     json_error.line, json_error.column, json_error.text);
    if (!is_glb(gltf->importer))
        LIST_FREE(gltf->importer->file);
}

static void check_version(struct gltf_importer *gltf) {
    const json_t *asset = rf_gltf_require_object(gltf, gltf->root, "asset");
    const char *version = rf_gltf_get_string(gltf, asset, "version", nullptr),
               *min_version = rf_gltf_get_string(gltf, asset, "minVersion", "2.0");
    if (strtol(version, nullptr, 10) != 2)
        rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FORMAT, asset, "version", "glTF version is %s; only 2 is supported%s",
                     version, *version == '1' ? "; convert with: npx gltf-pipeline -i IN.gltf -o OUT.glb" : "");
    if (strverscmp(min_version, "2.0") > 0)
        rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FORMAT, asset, "minVersion",
                     "the model requires glTF %s; only 2.0 is supported", min_version);
}

// Includes the extensions for unsupported image formats: a texture with no fallback image fails where it is used.
static bool is_known_extension(const char *extension) {
    static const char *const extensions[] = {"EXT_mesh_gpu_instancing",
                                             "EXT_meshopt_compression",
                                             "EXT_texture_avif",
                                             "EXT_texture_webp",
                                             "KHR_draco_mesh_compression",
                                             "KHR_lights_punctual",
                                             "KHR_materials_pbrSpecularGlossiness",
                                             "KHR_materials_unlit",
                                             "KHR_materials_variants",
                                             "KHR_mesh_quantization",
                                             "KHR_meshopt_compression",
                                             "KHR_node_visibility",
                                             "KHR_texture_basisu",
                                             "KHR_texture_transform",
                                             "KHR_xmp",
                                             "KHR_xmp_json_ld",
                                             "MSFT_texture_dds",
                                             nullptr};
    return rf_string_find_choice(extension, extensions) >= 0 || rf_gltf_supports_material_extension(extension);
}

static void check_extensions(struct gltf_importer *gltf, const char *key, bool required) {
    const json_t *names = rf_gltf_get_array(gltf, gltf->root, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, names, nullptr, "element %zu must be a string", i);
        if (!is_known_extension(name) && required)
            rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FEATURE, names, nullptr,
                         "extension %s is not supported; export without it", name);
        if (!is_known_extension(name))
            rf_import_warn(gltf->importer, "unsupported extension %s is ignored", name);
    }
}

static bool try_read_document(struct gltf_importer *gltf) {
    if (setjmp(gltf->error_jump))
        return false;
    parse_json(gltf);
    check_version(gltf);
    check_extensions(gltf, "extensionsRequired", true);
    check_extensions(gltf, "extensionsUsed", false);
    rf_gltf_read_variants(gltf);
    rf_gltf_read_nodes(gltf);
    rf_gltf_read_clips(gltf);
    return true;
}

bool rf_gltf_import(struct importer *importer) {
    struct gltf_importer gltf = {.importer = importer};
    bool ok = try_read_document(&gltf);
    LIST_FOR_EACH (memory, gltf.scratch_allocations)
        free(*memory);
    LIST_FREE(gltf.scratch_allocations);
    rf_draco_destroy_mesh(gltf.draco);
    json_decref(gltf.root);
    return ok;
}
