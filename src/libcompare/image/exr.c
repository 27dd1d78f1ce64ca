#include "image/exr.h"

#include "base/string_utils.h"
#include "image/exr_block.h"
#include "image/exr_layout.h"
#include "image/exr_module.h"
#include "image/lazy_library.h"
#include "image/metadata.h"

static constexpr int ALPHA_CHANNEL = 3;
// Floats represent every integer up to this one.
static constexpr uint32_t MAX_EXACT_INTEGER = 1 << 24;
// The two HTJ2K types follow DWAB, since OpenEXR 3.4.
static constexpr uint8_t LAST_HTJ2K_COMPRESSION = 11;

struct exr_reader {
    const struct byte_buffer *file;
    struct rf_error *error;
    bool use_reference_path;
    struct exr_layout layout;
    exr_decode_pipeline_t decoder;
};

// One resolution level of one part, and its destination in a stack of layers.
struct exr_level {
    const struct exr_part *part;
    int part_index, level_x, level_y;
    struct image *image;
    struct rf_image_rect rect; // in the part's first layer
    int layer_height;
};

// Returns the address of a channel's sample. `x` and `y` count from the corner of the level.
static float *get_destination(const struct exr_level *level, size_t channel_index, int x, int y) {
    struct channel_mapping mapping = level->part->mappings.items[channel_index];
    return (float *)rf_image_get_pixel(level->image, level->rect.x + x,
                                       level->rect.y + y + mapping.layer_index * level->layer_height) +
           mapping.channel_index;
}

static bool read_block(struct exr_reader *reader, const struct exr_level *level, const exr_chunk_info_t *block, int x,
                       int y) {
    exr_context_t context = reader->layout.context;
    exr_decode_pipeline_t *decoder = &reader->decoder;
    if (!rf_exr_check_result((decoder->channels ? exr_decoding_update
                                                : exr_decoding_initialize)(context, level->part_index, block, decoder),
                             reader->error))
        return false;
    if (block->width > level->rect.width - x || block->height > level->rect.height - y)
        return rf_exr_check_result(EXR_ERR_CORRUPT_CHUNK, reader->error);
    for (int i = 0; i < decoder->channel_count; i++) {
        decoder->channels[i].decode_to_ptr = (uint8_t *)get_destination(level, (size_t)i, x, y);
        rf_exr_block_set_channel_layout(&decoder->channels[i], level->image);
    }
    if (!rf_exr_check_result(exr_decoding_choose_default_routines(context, level->part_index, decoder), reader->error))
        return false;
    rf_exr_block_set_decode_callbacks(decoder, reader->use_reference_path);
    return rf_exr_check_result(exr_decoding_run(context, level->part_index, decoder), reader->error);
}

static void finish_decoder(struct exr_reader *reader) {
    if (reader->decoder.channels)
        exr_decoding_destroy(reader->layout.context, &reader->decoder);
    reader->decoder = (exr_decode_pipeline_t){};
}

static bool read_blocks(struct exr_reader *reader, const struct exr_level *level) {
    exr_context_t context = reader->layout.context;
    bool is_tiled = level->part->storage == EXR_STORAGE_TILED;
    int32_t block_width = level->rect.width, block_height = 0;
    finish_decoder(reader);
    if (!rf_exr_check_result(is_tiled ? exr_get_tile_sizes(context, level->part_index, level->level_x, level->level_y,
                                                           &block_width, &block_height)
                                      : exr_get_scanlines_per_chunk(context, level->part_index, &block_height),
                             reader->error))
        return false;
    for (int y = 0; y < level->rect.height; y += block_height)
        for (int x = 0; x < level->rect.width; x += block_width) {
            exr_chunk_info_t block;
            exr_result_t result =
                is_tiled ? exr_read_tile_chunk_info(context, level->part_index, x / block_width, y / block_height,
                                                    level->level_x, level->level_y, &block)
                         : exr_read_scanline_chunk_info(context, level->part_index, level->part->data_window.min.y + y,
                                                        &block);
            if (!rf_exr_check_result(result, reader->error) || !read_block(reader, level, &block, x, y))
                return false;
        }
    return true;
}

// OpenEXRCore 3.1 has no DWA decoder, and under B44 decodes the rows of 32-bit channels in the wrong order.
static bool needs_module(const struct exr_part *part) {
    for (int i = 0; part->compression >= EXR_COMPRESSION_B44 && i < part->channels->num_channels; i++)
        if (part->channels->entries[i].pixel_type != EXR_PIXEL_HALF)
            return true;
    return part->compression >= EXR_COMPRESSION_DWAA;
}

static bool read_with_module(const struct exr_reader *reader, const struct exr_level *level) {
    typeof(&rf_exr_module_read_level) read_module_level = nullptr;
    char *path = rf_lazy_library_find_module("render-frames-exr.so");
    bool ok =
        rf_lazy_library_load(path, "render-frames again", (const char *const[]){"rf_exr_module_read_level", nullptr},
                             (void *)&read_module_level, reader->error);
    free(path);
    if (!ok)
        return false;
    LIST(void *) destinations = {};
    for (size_t i = 0; i < level->part->mappings.count; i++)
        LIST_PUSH(destinations, get_destination(level, i, 0, 0));
    size_t pixel_stride = rf_image_get_bytes_per_pixel(level->image);
    ok = read_module_level(&(struct exr_module_request){.file = reader->file->items,
                                                        .file_size = reader->file->count,
                                                        .part_index = level->part_index,
                                                        .level_x = level->level_x,
                                                        .level_y = level->level_y,
                                                        .destinations = destinations.items,
                                                        .pixel_stride = pixel_stride,
                                                        .row_stride = pixel_stride * (size_t)level->image->width},
                           reader->error);
    LIST_FREE(destinations);
    return ok;
}

// Copies the red samples to green and blue. An integer that a float would round keeps its two halves there instead.
static void expand_gray_channel(const struct exr_level *level, size_t channel_index) {
    bool is_integer = level->part->channels->entries[channel_index].pixel_type == EXR_PIXEL_UINT;
    for (int y = 0; y < level->rect.height; y++) {
        float *pixel = get_destination(level, channel_index, 0, y);
        for (int x = 0; x < level->rect.width; x++, pixel += level->image->channel_count) {
            uint32_t bits = rf_float_to_bits(pixel[0]);
            bool is_split = is_integer && bits > MAX_EXACT_INTEGER;
            pixel[0] = is_integer ? (float)bits : pixel[0];
            pixel[1] = is_split ? (float)(bits >> 16) : pixel[0];
            pixel[2] = is_split ? (float)(bits & UINT16_MAX) : pixel[0];
        }
    }
}

static bool read_level(struct exr_reader *reader, const struct exr_level *level) {
    if (!(needs_module(level->part) ? read_with_module(reader, level) : read_blocks(reader, level)))
        return false;
    for (size_t i = 0; i < level->part->mappings.count; i++)
        if (level->part->mappings.items[i].is_gray)
            expand_gray_channel(level, i);
    return true;
}

// Records a digest of the samples of a level that is not the first, in the metadata of `image`.
static bool digest_level(struct exr_reader *reader, struct exr_level level, struct image *image) {
    level.rect = (struct rf_image_rect){};
    if (!rf_exr_check_result(exr_get_level_sizes(reader->layout.context, level.part_index, level.level_x, level.level_y,
                                                 &level.rect.width, &level.rect.height),
                             reader->error))
        return false;
    [[gnu::cleanup(rf_image_finish)]] struct image samples = {.width = level.rect.width,
                                                              .height = level.rect.height * level.part->layer_count,
                                                              .channel_count = 4,
                                                              .type = RF_SAMPLE_F32};
    samples.pixels = rf_memory_alloc_zeroed(rf_image_get_sample_count(&samples), sizeof(float));
    level.image = &samples;
    level.layer_height = level.rect.height;
    if (!read_level(reader, &level))
        return false;
    rf_image_add_digest(image, ATTRIBUTE_EXACT, "mipmap", samples.pixels,
                        rf_image_get_sample_count(&samples) * sizeof(float));
    return true;
}

static bool digest_smaller_levels(struct exr_reader *reader, struct exr_level level) {
    exr_context_t context = reader->layout.context;
    exr_tile_level_mode_t mode = EXR_TILE_ONE_LEVEL;
    int32_t column_count = 1, row_count = 1;
    exr_result_t result = exr_get_tile_descriptor(context, level.part_index, nullptr, nullptr, &mode, nullptr);
    if (result == EXR_ERR_SUCCESS)
        result = exr_get_tile_levels(context, level.part_index, &column_count, &row_count);
    if (!rf_exr_check_result(result, reader->error))
        return false;
    for (int i = 1; i < column_count * row_count; i++) {
        level.level_x = i % column_count;
        level.level_y = i / column_count;
        if ((mode == EXR_TILE_RIPMAP_LEVELS || level.level_x == level.level_y) &&
            !digest_level(reader, level, level.image))
            return false;
    }
    return true;
}

// Samples that the file does not store are 0, except that a layer without an alpha channel is opaque.
static void clear_part_layers(const struct exr_level *level) {
    const struct exr_part *part = level->part;
    const struct image *image = level->image;
    if (level->rect.width == image->width && level->rect.height == level->layer_height &&
        (size_t)part->layer_count * (size_t)image->channel_count == part->mappings.count)
        return;
    size_t layer_sample_count = (size_t)level->layer_height * rf_image_get_samples_per_row(image);
    for (int layer_index = 0; layer_index < part->layer_count; layer_index++) {
        bool is_opaque = image->channel_count == 4;
        LIST_FOR_EACH (mapping, part->mappings)
            is_opaque &= mapping->layer_index != layer_index || mapping->channel_index != ALPHA_CHANNEL;
        float *samples = image->pixels_f32 + (size_t)(part->first_layer_index + layer_index) * layer_sample_count;
        for (size_t i = 0; i < layer_sample_count; i++)
            samples[i] = is_opaque && i % 4 == ALPHA_CHANNEL ? 1 : 0;
    }
}

static bool read_part(struct exr_reader *reader, int part_index, struct image *image) {
    const struct exr_part *part = &reader->layout.parts.items[part_index];
    exr_attr_box2i_t window = part->data_window, canvas = reader->layout.canvas;
    int layer_height = image->height / reader->layout.layer_count;
    const struct exr_level level = {.part = part,
                                    .part_index = part_index,
                                    .image = image,
                                    .rect = {.x = window.min.x - canvas.min.x,
                                             .y = window.min.y - canvas.min.y + part->first_layer_index * layer_height,
                                             .width = window.max.x - window.min.x + 1,
                                             .height = window.max.y - window.min.y + 1},
                                    .layer_height = layer_height};
    clear_part_layers(&level);
    if (!read_level(reader, &level))
        return false;
    return part->storage == EXR_STORAGE_TILED ? digest_smaller_levels(reader, level) : true;
}

// Returns a string that the context owns, or nullptr.
static const char *find_string_attribute(exr_const_context_t context, const char *name) {
    const char *text = nullptr;
    return exr_attr_get_string(context, 0, name, &(int32_t){}, &text) == EXR_ERR_SUCCESS ? text : nullptr;
}

// A file that this project wrote holds the layers of its source as one.
static void restore_source_metadata(const struct exr_layout *layout, struct image *image) {
    const char *text = find_string_attribute(layout->context, STORED_METADATA_KEY);
    if (layout->layer_count > 1)
        return;
    if (text)
        rf_image_restore_metadata(image, text, strlen(text));
    else if (find_string_attribute(layout->context, GOLDEN_METADATA_KEY))
        rf_image_discard_metadata(image);
}

static void finish_reader(struct exr_reader *reader) {
    finish_decoder(reader);
    rf_exr_layout_finish(&reader->layout);
}

static bool decode_image(const struct byte_buffer *file, bool use_reference_path, struct image *image,
                         struct rf_error *error) {
    [[gnu::cleanup(finish_reader)]] struct exr_reader reader = {
        .file = file, .error = error, .use_reference_path = use_reference_path};
    const struct exr_layout *layout = &reader.layout;
    if (!rf_exr_layout_init(&reader.layout, file, image, error))
        return false;
    struct image stack;
    rf_image_init_with_type(&stack, layout->canvas.max.x - layout->canvas.min.x + 1,
                            (layout->canvas.max.y - layout->canvas.min.y + 1) * layout->layer_count,
                            3 + layout->has_alpha, RF_SAMPLE_F32);
    rf_image_replace_pixels(image, stack);
    for (int i = 0; i < (int)layout->parts.count; i++)
        if (!read_part(&reader, i, image))
            return false;
    restore_source_metadata(layout, image);
    return true;
}

// OpenEXRCore replaces a compression type that it does not know by a default, and then finds the blocks corrupt.
static void explain_unknown_compression(const struct byte_buffer *file, struct rf_error *error) {
    static const char prefix[] = "compression\0compression\0\1\0\0"; // the attribute's name, type and size
    const uint8_t *last_byte = file->items + file->count - 1;
    for (const uint8_t *match = file->items;
         (match = memmem(match, (size_t)(last_byte - match), prefix, sizeof prefix)); match++) {
        uint8_t type = match[sizeof prefix];
        if (type >= EXR_COMPRESSION_LAST_TYPE)
            rf_error_set(
                error, RF_ERROR_UNSUPPORTED_FEATURE,
                "this build's OpenEXR does not support %s compression (type %d); save the file with ZIP, PIZ or DWA",
                type <= LAST_HTJ2K_COMPRESSION ? "HTJ2K" : "this", type);
    }
}

bool rf_exr_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    if (decode_image(file, false, image, error))
        return true;
    if (error->code == RF_ERROR_FILE_CORRUPT && rf_exr_has_signature(file))
        explain_unknown_compression(file, error);
    return false;
}

bool rf_exr_decode_reference(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    return decode_image(file, true, image, error);
}

char *rf_exr_read_string_attribute(const struct byte_buffer *file, const char *name) {
    if (!rf_exr_has_signature(file))
        return nullptr;
    exr_context_t context = nullptr;
    const char *text =
        rf_exr_open_context(&context, file) == EXR_ERR_SUCCESS ? find_string_attribute(context, name) : nullptr;
    char *copy = text ? rf_string_duplicate(text) : nullptr;
    exr_finish(&context);
    return copy;
}
