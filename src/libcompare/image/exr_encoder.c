// The encoding functions of exr.h.
#include "base/deflate.h"
#include "image/exr.h"
#include "image/exr_block.h"
#include "image/exr_layout.h"
#include "image/metadata.h"

bool rf_exr_is_lossless_as_half(const struct image *image) {
    constexpr float MAX_HALF = 65504;
    constexpr float SUBNORMAL_SCALE = 0x1p24F; // the reciprocal of the smallest half float
    for (size_t i = 0; i < rf_image_get_sample_count(image); i++) {
        float magnitude = fabsf(image->pixels_f32[i]);
        if (isfinite(magnitude) && (magnitude > MAX_HALF || rf_float_to_bits(magnitude) & 0x1FFF ||
                                    magnitude * SUBNORMAL_SCALE != floorf(magnitude * SUBNORMAL_SCALE)))
            return false;
    }
    return true;
}

static int64_t write_bytes(exr_const_context_t, void *file, const void *data, uint64_t size, uint64_t offset,
                           exr_stream_error_func_ptr_t) {
    struct byte_buffer *bytes = file;
    LIST_RESIZE(*bytes, MAX(bytes->count, offset + size));
    memcpy(bytes->items + offset, data, size);
    return (int64_t)size;
}

// Unwinds on failure. Encoding a valid image has no other failure mode, so the encoder checks no result codes.
static void *allocate_for_encoder(size_t size) {
    return rf_memory_realloc(nullptr, size, 1);
}

static void write_block(exr_context_t context, exr_encode_pipeline_t *encoder, struct deflate_compressor *compressor,
                        const struct image *image, int y) {
    exr_chunk_info_t block;
    exr_write_scanline_chunk_info(context, 0, y, &block);
    (y ? exr_encoding_update : exr_encoding_initialize)(context, 0, &block, encoder);
    for (exr_coding_channel_info_t *channel = encoder->channels; channel < encoder->channels + encoder->channel_count;
         channel++) {
        channel->encode_from_ptr =
            rf_image_get_pixel(image, 0, y) + sizeof(float) * (size_t)rf_exr_get_rgba_index(channel->channel_name);
        rf_exr_block_set_channel_layout(channel, image);
    }
    exr_encoding_choose_default_routines(context, 0, encoder);
    rf_exr_block_set_encode_callbacks(encoder, compressor);
    exr_encoding_run(context, 0, encoder);
}

void rf_exr_encode(const struct image *image, bool use_half, const char *attribute_name, const char *attribute_value,
                   struct byte_buffer *file) {
    static const char *const channel_names[] = {"R", "G", "B", "A"};
    struct byte_buffer encoded = {};
    exr_context_t context = nullptr;
    exr_encode_pipeline_t encoder = {};
    exr_context_initializer_t initializer = EXR_DEFAULT_CONTEXT_INITIALIZER;
    int32_t block_height = 0;
    initializer.user_data = &encoded;
    initializer.write_fn = write_bytes;
    initializer.error_handler_fn = rf_exr_ignore_error;
    initializer.alloc_fn = allocate_for_encoder;
    initializer.free_fn = free;
    exr_start_write(&context, "memory", EXR_WRITE_FILE_DIRECTLY, &initializer);
    exr_add_part(context, nullptr, EXR_STORAGE_SCANLINE, &(int){});
    exr_initialize_required_attr_simple(context, 0, image->width, image->height, EXR_COMPRESSION_ZIP);
    for (size_t c = 0; c < MIN((size_t)image->channel_count, ARRAY_SIZE(channel_names)); c++)
        exr_add_channel(context, 0, channel_names[c], use_half ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT,
                        EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    exr_attr_set_string(context, 0, attribute_name, attribute_value);
    if (image->metadata) {
        char *metadata = rf_metadata_serialize(image->metadata);
        exr_attr_set_string(context, 0, STORED_METADATA_KEY, metadata);
        free(metadata);
    }
    exr_write_header(context);
    exr_get_scanlines_per_chunk(context, 0, &block_height);
    struct deflate_compressor *compressor = rf_deflate_compressor_create();
    for (int y = 0; y < image->height; y += block_height)
        write_block(context, &encoder, compressor, image, y);
    rf_deflate_compressor_destroy(compressor);
    exr_encoding_destroy(context, &encoder);
    exr_finish(&context);
    rf_byte_buffer_append(file, encoded.items, encoded.count);
    LIST_FREE(encoded);
}
