#include "base/deflate.h"

#include <isa-l/igzip_lib.h>

// ISA-L 2.30's x86 match loop (igzip_icf_body_h1_gr_bt.asm) starts a stream by hashing a register that still holds the
// isal_zstream pointer instead of the input at offset 2, so its output depends on that address. Input of at most 16
// bytes bypasses that loop. Flushing such a prefix as its own block starts the stream's history without the defect, and
// costs about 10 bytes.
static constexpr size_t PREFIX_BYTES = 16;

struct deflate_compressor {
    struct isal_zstream state;
    uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
    size_t missing_prefix_bytes;
};

static void start_stream(struct deflate_compressor *compressor) {
    isal_deflate_init(&compressor->state);
    compressor->state.level = 1;
    compressor->state.level_buf = compressor->level_buffer;
    compressor->state.level_buf_size = sizeof compressor->level_buffer;
    compressor->state.gzip_flag = IGZIP_ZLIB;
    compressor->missing_prefix_bytes = PREFIX_BYTES;
}

struct deflate_compressor *rf_deflate_compressor_create(void) {
    struct deflate_compressor *compressor = rf_memory_realloc(nullptr, 1, sizeof *compressor);
    start_stream(compressor);
    return compressor;
}

void rf_deflate_compressor_destroy(struct deflate_compressor *compressor) {
    free(compressor);
}

static void deflate_bytes(struct isal_zstream *state, struct byte_buffer *stream, const uint8_t *data, size_t size,
                          bool is_last) {
    static constexpr uint32_t OUTPUT_BATCH_BYTES = 1 << 18;
    static constexpr size_t MAX_INPUT_BYTES = 1 << 30; // avail_in has 32 bits
    const uint8_t *end = data + size;
    state->next_in = (uint8_t *)data;
    do {
        size_t remaining_size = (size_t)(end - state->next_in);
        LIST_RESERVE(*stream, stream->count + OUTPUT_BATCH_BYTES);
        state->avail_in = (uint32_t)MIN(remaining_size, MAX_INPUT_BYTES);
        state->end_of_stream = is_last && remaining_size <= MAX_INPUT_BYTES;
        state->next_out = stream->items + stream->count;
        state->avail_out = OUTPUT_BATCH_BYTES;
        isal_deflate(state);
        stream->count += OUTPUT_BATCH_BYTES - state->avail_out;
    } while (is_last ? state->internal_state.state != ZSTATE_END : state->next_in < end || !state->avail_out);
}

void rf_deflate_compress_chunk(struct deflate_compressor *compressor, struct byte_buffer *stream, const void *data,
                               size_t size, bool is_last) {
    struct isal_zstream *state = &compressor->state;
    size_t prefix_size = MIN(size, compressor->missing_prefix_bytes);
    if (prefix_size) {
        compressor->missing_prefix_bytes -= prefix_size;
        state->flush = compressor->missing_prefix_bytes ? NO_FLUSH : SYNC_FLUSH;
        deflate_bytes(state, stream, data, prefix_size, false);
        state->flush = NO_FLUSH;
    }
    deflate_bytes(state, stream, (const uint8_t *)data + prefix_size, size - prefix_size, is_last);
    if (is_last)
        start_stream(compressor);
}

void rf_deflate_compress(struct byte_buffer *stream, const void *data, size_t size) {
    struct deflate_compressor *compressor = rf_deflate_compressor_create();
    rf_deflate_compress_chunk(compressor, stream, data, size, true);
    rf_deflate_compressor_destroy(compressor);
}

bool rf_deflate_decompress_exact(const void *stream, size_t stream_size, void *data, size_t size) {
    struct inflate_state *state = rf_memory_realloc(nullptr, 1, sizeof *state);
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = (uint8_t *)stream;
    state->avail_in = (uint32_t)stream_size;
    state->next_out = data;
    state->avail_out = (uint32_t)size + 1; // the spare byte lets ISA-L continue to the checksum
    int result = isal_inflate(state);
    bool ok = result == ISAL_DECOMP_OK && state->avail_out == 1 && state->block_state == ISAL_BLOCK_FINISH;
    free(state);
    return ok;
}
