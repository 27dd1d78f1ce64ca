#include "image/png_reader.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <limits.h>
#include <string.h>

#include "image/adler32.h"
#include "image/png_chunk.h"

typedef uint8_t u8x4 [[gnu::vector_size(4)]];
typedef int16_t i16x4 [[gnu::vector_size(8)]];

enum filter_type : uint8_t { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

// Loads four bytes even for RGB, so each row needs one byte of padding.
static inline i16x4 load_pixel(const uint8_t *source) {
    u8x4 pixel;
    memcpy(&pixel, source, sizeof pixel);
    return __builtin_convertvector(pixel, i16x4);
}

static inline i16x4 compute_abs(i16x4 value) {
    i16x4 sign = value >> 15;
    return (value ^ sign) - sign;
}

static inline i16x4 predict_paeth(i16x4 left, i16x4 up, i16x4 up_left) {
    i16x4 left_distance = compute_abs(up - up_left), up_distance = compute_abs(left - up_left);
    i16x4 up_left_distance = compute_abs(left + up - up_left - up_left);
    i16x4 use_up_left = up_left_distance < up_distance,
          skip_left = (left_distance > up_distance) | (left_distance > up_left_distance);
    i16x4 alternative = (up_left & use_up_left) | (up & ~use_up_left);
    return (alternative & skip_left) | (left & ~skip_left);
}

// Reverses the filters that depend on the left pixel, one pixel at a time.
[[gnu::always_inline]] static inline void unfilter_pixels(enum filter_type filter, uint8_t *restrict row,
                                                          const uint8_t *restrict filtered,
                                                          const uint8_t *restrict previous_row, size_t size,
                                                          size_t pixel_stride) {
    i16x4 left = {}, up_left = {};
    for (size_t i = 0; i < size; i += pixel_stride) {
        i16x4 up = load_pixel(previous_row + i);
        i16x4 prediction = filter == FILTER_SUB       ? left
                           : filter == FILTER_AVERAGE ? (left + up) >> 1
                                                      : predict_paeth(left, up, up_left);
        left = (load_pixel(filtered + i) + prediction) & 255;
        up_left = up;
        u8x4 pixel = __builtin_convertvector(left, u8x4);
        memcpy(row + i, &pixel, sizeof pixel);
    }
}

SIMD_TARGET_CLONES static bool unfilter_row(uint8_t *row, const uint8_t *filtered, const uint8_t *previous_row,
                                            size_t size, size_t pixel_stride) {
    switch (*filtered++) {
    case FILTER_NONE:
        memcpy(row, filtered, size);
        return true;
    case FILTER_UP:
        for (size_t i = 0; i < size; i++)
            row[i] = (uint8_t)(filtered[i] + previous_row[i]);
        return true;
    case FILTER_SUB:
        unfilter_pixels(FILTER_SUB, row, filtered, previous_row, size, pixel_stride);
        return true;
    case FILTER_AVERAGE:
        unfilter_pixels(FILTER_AVERAGE, row, filtered, previous_row, size, pixel_stride);
        return true;
    case FILTER_PAETH:
        unfilter_pixels(FILTER_PAETH, row, filtered, previous_row, size, pixel_stride);
        return true;
    default:
        return false;
    }
}

static bool read_header(const struct png_chunk *chunk, struct image *image) {
    if (strcmp(chunk->type, "IHDR") != 0 || chunk->size != 13 || !rf_png_chunk_has_valid_crc(chunk))
        return false;
    const uint8_t *format = chunk->data + 8; // depth, color type, compression, filter, interlace
    uint32_t width = rf_png_read_u32_be(chunk->data), height = rf_png_read_u32_be(chunk->data + 4);
    if (!rf_image_check_size(width, height, &(struct rf_error){}) || format[0] != 8 ||
        (format[1] != 2 && format[1] != 6) || format[2] || format[3] || format[4])
        return false;
    *image = (struct image){.width = (int)width, .height = (int)height, .channel_count = format[1] == 6 ? 4 : 3};
    return true;
}

// Rows are inflated in batches of about this size, so that they are still in the cache when they are unfiltered.
static constexpr int BATCH_BYTES = 96 << 10;
// libdeflate needs a buffer for its whole output. It is faster than ISA-L only on highly compressed RGB files, and only
// while that buffer fits in the last-level cache.
static constexpr size_t MAX_WHOLE_BYTES = 9 << 20;
static constexpr size_t MIN_WHOLE_COMPRESSION_RATIO = 8;

struct png_reader {
    const struct byte_buffer *file;
    size_t next_chunk_offset; // follows the IDAT chunk that is being inflated
    int row_index, batch_row_count;
    bool is_inflated; // `filtered_rows` holds all rows
    uint8_t *filtered_rows, *zero_row;
    uint32_t checksum; // of the inflated rows
    struct inflate_state state;
};

static bool is_ancillary(const struct png_chunk *chunk) {
    return chunk->type[0] >= 'a' && chunk->type[0] <= 'z';
}

// Returns the offset of the first IDAT chunk, or 0 if a chunk is corrupt or needs libpng.
static size_t find_first_idat(const struct byte_buffer *file, size_t offset) {
    size_t first_idat_offset = 0;
    bool is_after_idat = false;
    for (struct png_chunk chunk; true;) {
        size_t chunk_offset = offset;
        if (!rf_png_chunk_read_next(file, &offset, &chunk) || !rf_png_chunk_has_valid_crc(&chunk))
            return 0;
        if (strcmp(chunk.type, "IEND") == 0)
            return first_idat_offset;
        if (strcmp(chunk.type, "IDAT") == 0 && !is_after_idat)
            first_idat_offset = first_idat_offset ? first_idat_offset : chunk_offset;
        else if (!is_ancillary(&chunk) || strcmp(chunk.type, "tRNS") == 0 || strcmp(chunk.type, "acTL") == 0)
            return 0;
        else
            is_after_idat = first_idat_offset;
    }
}

// Makes the next IDAT chunk the input. Returns false if there is none.
static bool load_next_chunk(struct png_reader *reader) {
    struct png_chunk chunk;
    if (!rf_png_chunk_read_next(reader->file, &reader->next_chunk_offset, &chunk) || strcmp(chunk.type, "IDAT") != 0)
        return false;
    reader->state.next_in = (uint8_t *)chunk.data;
    reader->state.avail_in = (uint32_t)chunk.size;
    return true;
}

static bool read_stream_byte(struct png_reader *reader, uint8_t *byte) {
    while (!reader->state.avail_in)
        if (!load_next_chunk(reader))
            return false;
    reader->state.avail_in--;
    *byte = *reader->state.next_in++;
    return true;
}

// ISA-L gets only the deflate data, so that it computes no checksum. RFC 1950: the method is deflate with a window of
// up to 32 KiB, there is no preset dictionary, and the header is a multiple of 31.
static bool read_stream_header(struct png_reader *reader) {
    uint8_t method = 0, flags = 0;
    if (!read_stream_byte(reader, &method) || !read_stream_byte(reader, &flags))
        return false;
    return (method & 0x8F) == 8 && !(flags & 0x20) && (method << CHAR_BIT | flags) % 31 == 0;
}

struct png_reader *rf_png_reader_create(const struct byte_buffer *file, struct image *image) {
    size_t offset = PNG_SIGNATURE_BYTES;
    struct png_chunk header;
    *image = (struct image){};
    if (!rf_png_has_signature(file) || !rf_png_chunk_read_next(file, &offset, &header) || !read_header(&header, image))
        return nullptr;
    offset = find_first_idat(file, offset);
    if (!offset)
        return nullptr;
    size_t scanline_size = rf_image_get_samples_per_row(image) + 1;
    struct png_reader *reader = rf_memory_realloc(nullptr, 1, sizeof *reader);
    reader->file = file;
    reader->next_chunk_offset = offset;
    reader->row_index = 0;
    reader->is_inflated = false;
    reader->batch_row_count = 1 + (int)(BATCH_BYTES / scanline_size);
    reader->filtered_rows = rf_memory_realloc(nullptr, (size_t)reader->batch_row_count + 1, scanline_size);
    reader->zero_row = rf_memory_alloc_zeroed(scanline_size, 1);
    isal_inflate_init(&reader->state);
    reader->checksum = ADLER32_INITIAL_VALUE;
    if (read_stream_header(reader))
        return reader;
    rf_png_reader_destroy(reader);
    return nullptr;
}

// Compares the four bytes that follow the deflate data. ISA-L has already loaded some into its bit buffer.
static bool has_valid_checksum(struct png_reader *reader) {
    const struct inflate_state *state = &reader->state;
    uint64_t buffered_bytes = state->read_in >> state->read_in_length % CHAR_BIT;
    uint32_t stored_checksum = 0;
    for (int i = 0; i < (int)sizeof stored_checksum; i++, buffered_bytes >>= CHAR_BIT) {
        uint8_t byte = (uint8_t)buffered_bytes;
        if (i >= state->read_in_length / CHAR_BIT && !read_stream_byte(reader, &byte))
            return false;
        stored_checksum = stored_checksum << CHAR_BIT | byte;
    }
    return stored_checksum == reader->checksum;
}

// The last batch has one spare output byte, which lets ISA-L continue to the end of the stream.
static bool inflate_batch(struct png_reader *reader, size_t size, bool is_last) {
    struct inflate_state *state = &reader->state;
    state->next_out = reader->filtered_rows;
    state->avail_out = (uint32_t)size + is_last;
    while (true) {
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return false;
        if (state->block_state == ISAL_BLOCK_FINISH || !state->avail_out)
            break;
        if (state->avail_in || !load_next_chunk(reader))
            return false;
    }
    if (state->avail_out != is_last)
        return false;
    reader->checksum = rf_adler32_update(reader->checksum, reader->filtered_rows, size);
    return !is_last || has_valid_checksum(reader);
}

bool rf_png_reader_inflate_all(struct png_reader *reader, const struct image *image) {
    size_t size = (rf_image_get_samples_per_row(image) + 1) * (size_t)image->height;
    if (image->channel_count != 3 || size > MAX_WHOLE_BYTES || size < MIN_WHOLE_COMPRESSION_RATIO * reader->file->count)
        return false;
    struct byte_buffer stream = {};
    LIST_RESERVE(stream, reader->file->count);
    size_t offset = PNG_SIGNATURE_BYTES;
    for (struct png_chunk chunk;
         rf_png_chunk_read_next(reader->file, &offset, &chunk) && strcmp(chunk.type, "IEND") != 0;)
        if (strcmp(chunk.type, "IDAT") == 0)
            rf_byte_buffer_append(&stream, chunk.data, chunk.size);
    uint8_t *rows = rf_memory_realloc(nullptr, size + 1, 1);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    reader->is_inflated = decompressor && libdeflate_zlib_decompress(decompressor, stream.items, stream.count, rows,
                                                                     size, nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    LIST_FREE(stream);
    free(reader->is_inflated ? reader->filtered_rows : rows);
    if (!reader->is_inflated)
        return false;
    reader->filtered_rows = rows;
    reader->batch_row_count = image->height;
    return true;
}

void rf_png_reader_rewind(struct png_reader *reader) {
    reader->row_index = 0;
}

bool rf_png_reader_decode_row(struct png_reader *reader, const struct row_buffer *rows) {
    size_t stride = rf_image_get_samples_per_row(&rows->image);
    int y = reader->row_index, index_in_batch = y % reader->batch_row_count;
    reader->row_index++;
    if (index_in_batch == 0 && !reader->is_inflated) {
        int remaining_row_count = rows->image.height - y;
        size_t batch_size = (size_t)MIN(remaining_row_count, reader->batch_row_count) * (stride + 1);
        if (!inflate_batch(reader, batch_size, remaining_row_count <= reader->batch_row_count))
            return false;
    }
    return unfilter_row(rf_row_buffer_get_row(rows, y), reader->filtered_rows + (size_t)index_in_batch * (stride + 1),
                        y ? rf_row_buffer_get_row(rows, y - 1) : reader->zero_row, stride,
                        (size_t)rows->image.channel_count);
}

void rf_png_reader_destroy(struct png_reader *reader) {
    if (!reader)
        return;
    free(reader->filtered_rows);
    free(reader->zero_row);
    free(reader);
}

bool rf_png_decode_fast(const struct byte_buffer *file, struct image *image) {
    struct png_reader *reader = rf_png_reader_create(file, image);
    bool ok = reader;
    if (ok)
        image->pixels = rf_memory_alloc_huge_pages(rf_image_get_sample_count(image) + 1);
    struct row_buffer rows = rf_image_get_row_buffer(image);
    for (int y = 0; ok && y < image->height; y++)
        ok = rf_png_reader_decode_row(reader, &rows);
    rf_png_reader_destroy(reader);
    if (!ok)
        rf_image_finish(image);
    return ok;
}
