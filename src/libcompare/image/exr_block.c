#include "image/exr_block.h"

#include <string.h>

// ZIP compression stores the even bytes and then the odd bytes, each as its difference from the previous byte plus this
// bias.
static constexpr int PREDICTOR_BIAS = 128;

void rf_exr_block_set_channel_layout(exr_coding_channel_info_t *channel, const struct image *image) {
    channel->user_data_type = EXR_PIXEL_FLOAT;
    channel->user_bytes_per_element = sizeof(float);
    channel->user_pixel_stride = (int32_t)sizeof(float) * image->channel_count;
    channel->user_line_stride = channel->user_pixel_stride * image->width;
}

// Computes a prefix sum in whole vectors, so `bytes` needs 16 bytes of padding.
SIMD_TARGET_CLONES static void decode_deltas(uint8_t *bytes, size_t size) {
    typedef uint8_t u8x16 [[gnu::vector_size(16)]];
    typedef uint64_t u64x2 [[gnu::vector_size(16)]];
    u8x16 carry = (u8x16){} + PREDICTOR_BIAS;
    for (size_t i = 0; i < size; i += sizeof carry) {
        u8x16 sums;
        memcpy(&sums, bytes + i, sizeof sums);
        sums -= PREDICTOR_BIAS;
        sums += (u8x16)((u64x2)sums << 8);
        sums += (u8x16)((u64x2)sums << 16);
        sums += (u8x16)((u64x2)sums << 32);
        sums +=
            __builtin_shufflevector((u8x16){}, sums, 0, 0, 0, 0, 0, 0, 0, 0, 23, 23, 23, 23, 23, 23, 23, 23) + carry;
        memcpy(bytes + i, &sums, sizeof sums);
        carry = (u8x16){} + sums[sizeof sums - 1];
    }
}

SIMD_TARGET_CLONES static void interleave_bytes(uint8_t *restrict destination, const uint8_t *restrict source,
                                                size_t pair_count) {
    for (size_t i = 0; i < pair_count; i++) {
        destination[2 * i] = source[i];
        destination[2 * i + 1] = source[pair_count + i];
    }
}

static exr_result_t decompress_zip(exr_decode_pipeline_t *decoder) {
    size_t size = decoder->chunk.unpacked_size;
    uint8_t *scratch = rf_memory_realloc(nullptr, size + 16, 1);
    bool ok = rf_deflate_decompress_exact(decoder->packed_buffer, decoder->chunk.packed_size, scratch, size);
    decode_deltas(scratch, size);
    interleave_bytes(decoder->unpacked_buffer, scratch, size / 2);
    free(scratch);
    return ok ? EXR_ERR_SUCCESS : EXR_ERR_CORRUPT_CHUNK;
}

SIMD_TARGET_CLONES static void unpack_half_row(float *restrict destination, const uint16_t *restrict source,
                                               size_t count, bool has_alpha) {
    for (size_t i = 0; i < count && !has_alpha; i++)
        for (size_t c = 0; c < 3; c++)
            destination[3 * i + c] = rf_float_from_half(source[(2 - c) * count + i]);
    for (size_t i = 0; i < count * has_alpha; i++)
        for (size_t c = 0; c < 4; c++)
            destination[4 * i + c] = rf_float_from_half(source[(3 - c) * count + i]);
}

// Each row stores its channels consecutively, sorted by name. UINT samples keep their bits.
static exr_result_t unpack_generic_block(exr_decode_pipeline_t *decoder) {
    const uint8_t *source = decoder->unpacked_buffer;
    for (ptrdiff_t y = 0; y < decoder->chunk.height; y++)
        for (const exr_coding_channel_info_t *channel = decoder->channels;
             channel < decoder->channels + decoder->channel_count; channel++) {
            uint8_t *destination = channel->decode_to_ptr + y * channel->user_line_stride;
            for (int x = 0; x < channel->width;
                 x++, source += channel->bytes_per_element, destination += channel->user_pixel_stride) {
                uint32_t bits = 0;
                if (channel->data_type == EXR_PIXEL_HALF)
                    memcpy(&bits, source, sizeof(uint16_t));
                else
                    memcpy(&bits, source, sizeof bits);
                *(float *)destination = channel->data_type == EXR_PIXEL_HALF ? rf_float_from_half((uint16_t)bits)
                                                                             : rf_float_from_bits(bits);
            }
        }
    return EXR_ERR_SUCCESS;
}

static exr_result_t unpack_half_block(exr_decode_pipeline_t *decoder) {
    const exr_coding_channel_info_t *red = &decoder->channels[decoder->channel_count - 1];
    size_t width = (size_t)red->width, samples_per_row = width * (size_t)decoder->channel_count;
    for (size_t y = 0; y < (size_t)red->height; y++)
        unpack_half_row((float *)(red->decode_to_ptr + y * (size_t)red->user_line_stride),
                        (const uint16_t *)decoder->unpacked_buffer + y * samples_per_row, width,
                        decoder->channel_count == 4);
    return EXR_ERR_SUCCESS;
}

// Returns true if the channels are half floats in the order BGR or ABGR.
static bool has_half_rgba_layout(const exr_decode_pipeline_t *decoder) {
    for (const exr_coding_channel_info_t *channel = decoder->channels;
         channel < decoder->channels + decoder->channel_count; channel++)
        if (channel->data_type != EXR_PIXEL_HALF ||
            channel->user_pixel_stride != (int)sizeof(float) * decoder->channel_count ||
            (channel > decoder->channels && channel->decode_to_ptr + sizeof(float) != channel[-1].decode_to_ptr))
            return false;
    return true;
}

void rf_exr_block_set_decode_callbacks(exr_decode_pipeline_t *decoder, bool use_reference_path) {
    const exr_chunk_info_t *block = &decoder->chunk;
    // OpenEXRCore 3.1 unpacks interleaved channels in file order, and ignores their destination pointers.
    decoder->unpack_and_convert_fn =
        !use_reference_path && has_half_rgba_layout(decoder) ? unpack_half_block : unpack_generic_block;
    if (!use_reference_path &&
        (block->compression == EXR_COMPRESSION_ZIP || block->compression == EXR_COMPRESSION_ZIPS) &&
        block->packed_size < block->unpacked_size)
        decoder->decompress_fn = decompress_zip;
}

SIMD_TARGET_CLONES static void encode_deltas(uint8_t *restrict destination, const uint8_t *restrict source,
                                             size_t pair_count) {
    destination[0] = source[0];
    destination[pair_count] = (uint8_t)(source[1] - source[2 * pair_count - 2] + PREDICTOR_BIAS);
    for (size_t i = 1; i < pair_count; i++) {
        destination[i] = (uint8_t)(source[2 * i] - source[2 * i - 2] + PREDICTOR_BIAS);
        destination[pair_count + i] = (uint8_t)(source[2 * i + 1] - source[2 * i - 1] + PREDICTOR_BIAS);
    }
}

// A block that does not shrink is stored uncompressed.
static exr_result_t compress_zip(exr_encode_pipeline_t *encoder) {
    size_t size = encoder->packed_bytes;
    uint8_t *differences = rf_memory_realloc(nullptr, size, 1);
    struct byte_buffer deflated = {};
    encode_deltas(differences, encoder->packed_buffer, size / 2);
    rf_deflate_compress_chunk(encoder->encoding_user_data, &deflated, differences, size, true);
    encoder->compressed_bytes = encoder->compressed_alloc_size = MIN(deflated.count, size);
    free(encoder->compressed_buffer);
    encoder->compressed_buffer = rf_memory_duplicate(deflated.count < size ? deflated.items : encoder->packed_buffer,
                                                     encoder->compressed_bytes, 1);
    LIST_FREE(deflated);
    free(differences);
    return EXR_ERR_SUCCESS;
}

void rf_exr_block_set_encode_callbacks(exr_encode_pipeline_t *encoder, struct deflate_compressor *compressor) {
    encoder->encoding_user_data = compressor;
    encoder->compress_fn = compress_zip;
}
