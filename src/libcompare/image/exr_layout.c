#include "image/exr_layout.h"

#include "base/string_utils.h"
#include "image/metadata.h"

void rf_exr_ignore_error(exr_const_context_t, exr_result_t, const char *) {}

static int64_t read_bytes(exr_const_context_t, void *file, void *data, uint64_t size, uint64_t offset,
                          exr_stream_error_func_ptr_t) {
    const struct byte_buffer *bytes = file;
    offset = MIN(offset, bytes->count);
    size = MIN(size, bytes->count - offset);
    memcpy(data, bytes->items + offset, size);
    return (int64_t)size;
}

static int64_t get_file_size(exr_const_context_t, void *file) {
    return (int64_t)((const struct byte_buffer *)file)->count;
}

exr_result_t rf_exr_open_context(exr_context_t *context, const struct byte_buffer *file) {
    exr_context_initializer_t initializer = EXR_DEFAULT_CONTEXT_INITIALIZER;
    initializer.user_data = (void *)file;
    initializer.read_fn = read_bytes;
    initializer.size_fn = get_file_size;
    initializer.error_handler_fn = rf_exr_ignore_error;
    return exr_start_read(context, "memory", &initializer);
}

bool rf_exr_check_result(exr_result_t result, struct rf_error *error) {
    if (result != EXR_ERR_SUCCESS)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "the file is truncated or corrupt (%s)",
                    exr_get_default_error_message(result));
    return true;
}

int rf_exr_get_rgba_index(const char *channel_name) {
    const char *suffix = strrchr(channel_name, '.') ? strrchr(channel_name, '.') + 1 : channel_name;
    return rf_string_find_choice(suffix, (const char *const[]){"R", "G", "B", "A", nullptr});
}

static bool read_part_header(exr_const_context_t context, int part_index, struct exr_part *part,
                             struct rf_error *error) {
    exr_result_t result = exr_get_storage(context, part_index, &part->storage);
    if (result == EXR_ERR_SUCCESS)
        result = exr_get_compression(context, part_index, &part->compression);
    if (result == EXR_ERR_SUCCESS)
        result = exr_get_data_window(context, part_index, &part->data_window);
    if (result == EXR_ERR_SUCCESS)
        result = exr_get_channels(context, part_index, &part->channels);
    if (!rf_exr_check_result(result, error))
        return false;
    if (part->storage > EXR_STORAGE_TILED)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "part %d has deep samples, which are not supported; flatten it", part_index);
    for (int i = 0; i < part->channels->num_channels; i++) {
        const exr_attr_chlist_entry_t *channel = &part->channels->entries[i];
        if (channel->x_sampling != 1 || channel->y_sampling != 1)
            return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE, "channel '%s' is subsampled by %dx%d; save it as RGB",
                        channel->name.str, channel->x_sampling, channel->y_sampling);
    }
    return true;
}

// Returns the RGBA index of a channel, or -1 if it needs a layer of its own: it is alone, holds integers, or would
// overwrite an earlier channel whose name differs only in the case of its suffix.
static int find_component_index(const exr_attr_chlist_t *channels, int channel_index) {
    const exr_attr_chlist_entry_t *channel = &channels->entries[channel_index];
    int rgba_index = rf_exr_get_rgba_index(channel->name.str);
    if (rgba_index < 0 || channels->num_channels == 1 || channel->pixel_type == EXR_PIXEL_UINT)
        return -1;
    for (const exr_attr_chlist_entry_t *other = channels->entries; other < channel; other++)
        if (other->name.length == channel->name.length && rf_exr_get_rgba_index(other->name.str) == rgba_index &&
            strncmp(other->name.str, channel->name.str, (size_t)channel->name.length - 1) == 0)
            return -1;
    return rgba_index;
}

// Returns true for the channel Y of a part that has no R, G or B.
static bool is_luminance(const exr_attr_chlist_t *channels, int channel_index) {
    if (strcmp(channels->entries[channel_index].name.str, "Y") != 0 ||
        channels->entries[channel_index].pixel_type == EXR_PIXEL_UINT)
        return false;
    for (int i = 0; i < channels->num_channels; i++)
        if (channels->entries[i].name.length == 1 && strchr("RGBrgb", *channels->entries[i].name.str))
            return false;
    return true;
}

// `key` is a gray channel's name, or else the prefix of color channels.
static void add_layer(struct image *image, const char *part_name, const char *key, bool is_prefix, bool holds_ids) {
    int length = (int)strlen(key) - (is_prefix && *key);
    char *name = !*key ? rf_string_duplicate(*part_name ? part_name : "color")
                       : rf_string_format("%s%s%.*s", part_name, *part_name ? ":" : "", length, key);
    rf_image_add_layer(image, name, holds_ids);
    free(name);
}

// Channels without a prefix form the part's first layer.
static void map_channels(struct exr_layout *layout, struct exr_part *part, const char *part_name, struct image *image) {
    const exr_attr_chlist_t *channels = part->channels;
    struct string_list keys = {};
    LIST_RESIZE(part->mappings, (size_t)channels->num_channels);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < channels->num_channels; i++) {
            const exr_attr_chlist_entry_t *channel = &channels->entries[i];
            int rgba_index = find_component_index(channels, i);
            bool is_shared = rgba_index >= 0 || is_luminance(channels, i);
            if ((is_shared && channel->name.length == 1) == pass)
                continue;
            // The first character keeps a gray channel out of a color layer of the same name.
            char *key =
                rf_string_format("%c%.*s", is_shared ? 'c' : 'g', channel->name.length - is_shared, channel->name.str);
            size_t layer_index = 0;
            while (layer_index < keys.count && strcmp(keys.items[layer_index], key) != 0)
                layer_index++;
            if (layer_index == keys.count) {
                rf_string_list_append(&keys, key);
                add_layer(image, part_name, key + 1, is_shared, channel->pixel_type == EXR_PIXEL_UINT);
            }
            part->mappings.items[i] = (struct channel_mapping){
                .layer_index = (int)layer_index, .channel_index = MAX(rgba_index, 0), .is_gray = rgba_index < 0};
            layout->has_alpha |= rgba_index == 3;
            free(key);
        }
    part->first_layer_index = layout->layer_count;
    part->layer_count = (int)keys.count;
    layout->layer_count += part->layer_count;
    rf_string_list_finish(&keys);
}

// Returns nullptr unless the part has an attribute of that name and type.
static const exr_attribute_t *find_attribute(exr_const_context_t context, int part_index, const char *name,
                                             exr_attribute_type_t type) {
    const exr_attribute_t *attribute = nullptr;
    return exr_get_attribute_by_name(context, part_index, name, &attribute) == EXR_ERR_SUCCESS &&
                   attribute->type == type
               ? attribute
               : nullptr;
}

static void read_color_tags(exr_const_context_t context, int part_index, struct image *image) {
    const exr_attribute_t *attribute = find_attribute(context, part_index, "chromaticities", EXR_ATTR_CHROMATICITIES);
    if (attribute)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, attribute->name, attribute->chromaticities,
                            sizeof *attribute->chromaticities);
    attribute = find_attribute(context, part_index, "whiteLuminance", EXR_ATTR_FLOAT);
    if (attribute)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, attribute->name, &attribute->f, sizeof attribute->f);
    attribute = find_attribute(context, part_index, "adoptedNeutral", EXR_ATTR_V2F);
    if (attribute)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, attribute->name, attribute->v2f, sizeof *attribute->v2f);
    attribute = find_attribute(context, part_index, "colorInteropID", EXR_ATTR_STRING);
    if (attribute)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, attribute->name, attribute->string->str,
                            (size_t)attribute->string->length);
}

static void read_projection(exr_const_context_t context, int part_index, struct image *image) {
    float aspect_ratio = 1, window_width = 1;
    exr_attr_v2f_t center = {};
    exr_get_pixel_aspect_ratio(context, part_index, &aspect_ratio);
    exr_get_screen_window_center(context, part_index, &center);
    exr_get_screen_window_width(context, part_index, &window_width);
    rf_image_add_pixel_aspect(image, aspect_ratio, 1);
    if (window_width != 1 || center.x != 0 || center.y != 0)
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "screen window", "width %g at (%g, %g)", window_width, center.x,
                               center.y);
    const exr_attribute_t *attribute = find_attribute(context, part_index, "envmap", EXR_ATTR_ENVMAP);
    if (attribute)
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "environment map type", "%s",
                               attribute->uc == EXR_ENVMAP_CUBE ? "cube" : "latitude-longitude");
    attribute = find_attribute(context, part_index, "view", EXR_ATTR_STRING);
    if (attribute)
        rf_image_add_digest(image, ATTRIBUTE_EXACT, "view list", attribute->string->str,
                            (size_t)attribute->string->length);
    attribute = find_attribute(context, part_index, "multiView", EXR_ATTR_STRING_VECTOR);
    for (int i = 0; attribute && i < attribute->stringvector->n_strings; i++)
        rf_image_add_digest(image, ATTRIBUTE_EXACT, "view list", attribute->stringvector->strings[i].str,
                            (size_t)attribute->stringvector->strings[i].length);
}

static bool compute_canvas(struct exr_layout *layout, struct image *image, struct rf_error *error) {
    exr_attr_box2i_t display, *canvas = &layout->canvas;
    if (!rf_exr_check_result(exr_get_display_window(layout->context, 0, &display), error))
        return false;
    *canvas = display;
    LIST_FOR_EACH (part, layout->parts) {
        exr_attr_box2i_t data = part->data_window;
        *canvas = (exr_attr_box2i_t){.min = {.x = MIN(canvas->min.x, data.min.x), .y = MIN(canvas->min.y, data.min.y)},
                                     .max = {.x = MAX(canvas->max.x, data.max.x), .y = MAX(canvas->max.y, data.max.y)}};
    }
    if (canvas->min.x || canvas->min.y)
        rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "origin", "(%d, %d)", canvas->min.x, canvas->min.y);
    if (display.min.x != canvas->min.x || display.min.y != canvas->min.y || display.max.x != canvas->max.x ||
        display.max.y != canvas->max.y)
        rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "display window", "(%d, %d) to (%d, %d)", display.min.x,
                               display.min.y, display.max.x, display.max.y);
    return rf_image_check_stack_size(1.0 + canvas->max.x - canvas->min.x, 1.0 + canvas->max.y - canvas->min.y,
                                     layout->layer_count, error);
}

bool rf_exr_layout_init(struct exr_layout *layout, const struct byte_buffer *file, struct image *image,
                        struct rf_error *error) {
    int part_count = 0;
    exr_result_t result = rf_exr_open_context(&layout->context, file);
    if (result == EXR_ERR_SUCCESS)
        result = exr_get_count(layout->context, &part_count);
    if (result != EXR_ERR_SUCCESS)
        return rf_exr_check_result(result, error);
    for (int i = 0; i < part_count; i++) {
        struct exr_part *part = LIST_ADD(layout->parts, (struct exr_part){});
        if (!read_part_header(layout->context, i, part, error))
            return false;
        const exr_attribute_t *name =
            part_count > 1 ? find_attribute(layout->context, i, "name", EXR_ATTR_STRING) : nullptr;
        map_channels(layout, part, name && name->string->length ? name->string->str : "", image);
        read_color_tags(layout->context, i, image);
        read_projection(layout->context, i, image);
    }
    return compute_canvas(layout, image, error);
}

void rf_exr_layout_finish(struct exr_layout *layout) {
    exr_finish(&layout->context);
    LIST_FOR_EACH (part, layout->parts)
        LIST_FREE(part->mappings);
    LIST_FREE(layout->parts);
}
