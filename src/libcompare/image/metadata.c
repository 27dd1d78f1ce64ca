#include "image/metadata.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/json.h"

// Pixel densities are rounded to integers, so a ratio this close to 1 means square pixels.
static constexpr double SQUARE_PIXEL_TOLERANCE = 5e-4;

struct image_metadata *rf_image_ensure_metadata(struct image *image) {
    if (!image->metadata)
        image->metadata = rf_memory_alloc_zeroed(1, sizeof *image->metadata);
    return image->metadata;
}

void rf_image_discard_metadata(struct image *image) {
    rf_metadata_destroy(image->metadata);
    image->metadata = nullptr;
}

void rf_image_add_frame_layer(struct image *image, int frame_index, int end_milliseconds) {
    char name[32];
    snprintf(name, sizeof name, "frame %d", frame_index);
    rf_image_add_layer(image, name, false);
    rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "frame timing", "%d ms", end_milliseconds);
}

const struct image_attribute *rf_metadata_find_attribute(const struct image_metadata *metadata, const char *name) {
    LIST_FOR_EACH (attribute, metadata->attributes)
        if (strcmp(attribute->name, name) == 0)
            return attribute;
    return nullptr;
}

void rf_image_add_attribute(struct image *image, enum attribute_kind kind, const char *name, const char *format, ...) {
    struct image_metadata *metadata = rf_image_ensure_metadata(image);
    struct image_attribute attribute = {.kind = kind};
    snprintf(attribute.name, sizeof attribute.name, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(attribute.value, sizeof attribute.value, format, arguments);
    va_end(arguments);
    struct image_attribute *first = (struct image_attribute *)rf_metadata_find_attribute(metadata, attribute.name);
    if (!first) {
        LIST_PUSH(metadata->attributes, attribute);
    } else if (kind != ATTRIBUTE_WARNING) {
        char *values = rf_string_format("%s\n%s", first->value, attribute.value);
        snprintf(first->value, sizeof first->value, "digest %.16s", rf_hash_compute_digest(values, strlen(values)).hex);
        free(values);
    }
}

void rf_image_add_digest(struct image *image, enum attribute_kind kind, const char *name, const void *data,
                         size_t size) {
    rf_image_add_attribute(image, kind, name, "digest %.16s", rf_hash_compute_digest(data, size).hex);
}

void rf_image_add_pixel_aspect(struct image *image, double width, double height) {
    if (width > 0 && height > 0 && fabs(width / height - 1) > SQUARE_PIXEL_TOLERANCE)
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "pixel aspect ratio", "%.4g", width / height);
}

void rf_image_add_layer(struct image *image, const char *name, bool holds_ids) {
    struct image_metadata *metadata = rf_image_ensure_metadata(image);
    struct image_layer layer = {.holds_ids = holds_ids};
    json_t *utf8 = json_string(name);
    size_t length = 0;
    for (size_t i = 0, count = strlen(name); i < count && length + sizeof "\\xFF" <= sizeof layer.name; i++) {
        uint8_t byte = (uint8_t)name[i];
        if (byte >= ' ' && (utf8 || byte <= '~'))
            layer.name[length++] = name[i];
        else
            length += (size_t)snprintf(layer.name + length, sizeof layer.name - length, "\\x%02X", byte);
    }
    json_decref(utf8);
    LIST_PUSH(metadata->layers, layer);
}

char *rf_metadata_serialize(const struct image_metadata *metadata) {
    json_t *attributes = json_array(), *layers = json_array();
    LIST_FOR_EACH (attribute, metadata->attributes)
        if (attribute->kind != ATTRIBUTE_WARNING)
            json_array_append_new(attributes, json_pack("[iss]", attribute->kind, attribute->name, attribute->value));
    LIST_FOR_EACH (layer, metadata->layers)
        json_array_append_new(layers, json_pack("[ob]", rf_json_create_string(layer->name), layer->holds_ids));
    json_t *root = json_pack("{so so}", "attributes", attributes, "layers", layers);
    struct byte_buffer text = {};
    rf_json_serialize(&text, root, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(root);
    return (char *)text.items;
}

static void restore_members(struct image *image, const json_t *attributes, const json_t *layers) {
    const char *name = nullptr, *value = nullptr;
    int number = 0;
    rf_image_discard_metadata(image);
    rf_image_ensure_metadata(image);
    for (size_t i = 0; i < json_array_size(attributes); i++)
        if (json_unpack(json_array_get(attributes, i), "[iss]", &number, &name, &value) == 0 &&
            (unsigned)number < ATTRIBUTE_WARNING)
            rf_image_add_attribute(image, (enum attribute_kind)number, name, "%s", value);
    for (size_t i = 0; i < json_array_size(layers); i++) {
        bool is_valid = json_unpack(json_array_get(layers, i), "[sb]", &name, &number) == 0;
        rf_image_add_layer(image, is_valid ? name : "", is_valid && number);
    }
}

void rf_image_restore_metadata(struct image *image, const char *text, size_t size) {
    json_t *root = json_loadb(text, size, 0, nullptr);
    const json_t *layers = json_object_get(root, "layers");
    if (layers && (size_t)image->height % MAX(json_array_size(layers), 1) == 0)
        restore_members(image, json_object_get(root, "attributes"), layers);
    json_decref(root);
}
