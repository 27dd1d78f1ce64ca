#include "suite/golden.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "base/json.h"
#include "image/encoder.h"
#include "image/exr.h"
#include "image/png_chunk.h"
#include "image/png_decoder.h"

static constexpr char METADATA_KEY[] = "render-frames golden";
// Ancillary, private and unsafe to copy: an editor that changes the pixels must drop the chunk.
static constexpr char ID_CHUNK_TYPE[] = "rfID";

static void format_metadata(struct byte_buffer *text, const struct object_map *map, const char *suite_path,
                            const char *driver) {
    json_t *objects = map->ids.pixels ? json_object() : nullptr;
    LIST_FOR_EACH (item, map->names) {
        char key[12];
        snprintf(key, sizeof key, "%06x", item->id);
        json_object_set_new(objects, key, rf_json_create_string(item->name));
    }
    json_t *root = json_pack("{s:i, s:s, s:o, s:o*, s:o*}", "format", GOLDEN_FORMAT_VERSION, "release", VERSION,
                             "suite", rf_json_create_string(suite_path), "driver",
                             driver ? rf_json_create_string(driver) : nullptr, "objects", objects);
    rf_json_serialize(text, root, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_SORT_KEYS);
    json_decref(root);
}

void rf_golden_encode(struct byte_buffer *file, const struct image *image, const struct object_map *map,
                      const char *suite_path, const char *driver) {
    AUTO_BUFFER struct byte_buffer metadata = {};
    format_metadata(&metadata, map, suite_path, driver);
    if (image->type == RF_SAMPLE_F32)
        rf_exr_encode(image, rf_exr_is_lossless_as_half(image), METADATA_KEY, rf_string_from_buffer(&metadata), file);
    else
        rf_png_encode_max_compression(image, file);
    if (map->ids.pixels) {
        AUTO_BUFFER struct byte_buffer id_file = {};
        rf_png_encode_max_compression(&map->ids, &id_file);
        rf_png_chunk_insert(file, 0, ID_CHUNK_TYPE, nullptr, id_file.items, id_file.count);
    }
    if (image->type != RF_SAMPLE_F32)
        rf_png_chunk_insert(file, 0, "tEXt", METADATA_KEY, metadata.items, metadata.count - 1); // without the newline
}

void rf_golden_encode_sidecar(struct byte_buffer *file, const char *suite_path) {
    format_metadata(file, &(struct object_map){}, suite_path, nullptr);
}

static json_t *parse_metadata(const struct byte_buffer *file) {
    if (file->count && *file->items == '{')
        return rf_json_parse(file);
    if (!rf_png_has_signature(file)) {
        AUTO_STRING char *text = rf_exr_read_string_attribute(file, METADATA_KEY);
        return text ? json_loads(text, 0, nullptr) : nullptr;
    }
    struct png_chunk chunk;
    if (!rf_png_chunk_find(file, "tEXt", METADATA_KEY, &chunk))
        return nullptr;
    return json_loadb((const char *)chunk.data, chunk.size, 0, nullptr);
}

static char *copy_optional_string(const json_t *object, const char *key) {
    const char *text = rf_json_get_string_member(object, key);
    return *text ? rf_string_duplicate(text) : nullptr;
}

bool rf_golden_read_metadata(const struct byte_buffer *file, struct golden_metadata *metadata) {
    *metadata = (struct golden_metadata){};
    json_t *root = parse_metadata(file);
    if (!root)
        return false;
    metadata->suite_path = rf_string_duplicate(rf_json_get_string_member(root, "suite"));
    metadata->driver = copy_optional_string(root, "driver");
    metadata->release = copy_optional_string(root, "release");
    const char *key = nullptr;
    json_t *name = nullptr;
    json_object_foreach (json_object_get(root, "objects"), key, name)
        if (json_is_string(name))
            LIST_PUSH(metadata->object_names,
                      (struct object_name){.id = (uint32_t)strtoul(key, nullptr, 16),
                                           .name = rf_string_duplicate(json_string_value(name))});
    rf_object_names_sort(&metadata->object_names);
    json_decref(root);
    return true;
}

void rf_golden_metadata_finish(struct golden_metadata *metadata) {
    free(metadata->suite_path);
    free(metadata->driver);
    free(metadata->release);
    rf_object_names_finish(&metadata->object_names);
    *metadata = (struct golden_metadata){};
}

void rf_golden_read_object_map(const struct byte_buffer *file, struct object_map *map) {
    struct golden_metadata metadata;
    rf_golden_read_metadata(file, &metadata);
    *map = (struct object_map){.names = metadata.object_names};
    metadata.object_names = (struct object_names){};
    rf_golden_metadata_finish(&metadata);
    struct png_chunk chunk;
    if (!rf_png_has_signature(file) || !rf_png_chunk_find(file, ID_CHUNK_TYPE, nullptr, &chunk))
        return;
    const struct byte_buffer id_file = {.items = (uint8_t *)chunk.data, .count = chunk.size};
    if (!rf_png_decode(&id_file, &map->ids, &(struct rf_error){}))
        rf_object_map_finish(map);
}
