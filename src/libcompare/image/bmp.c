#include "image/bmp.h"

#include "image/byte_order.h"
#include "image/metadata.h"

static constexpr size_t FILE_HEADER_BYTES = 14;

// The sizes of the information header's versions.
enum : uint32_t {
    CORE_HEADER_BYTES = 12,
    INFO_HEADER_BYTES = 40,
    V3_HEADER_BYTES = 56,
    V4_HEADER_BYTES = 108,
    V5_HEADER_BYTES = 124
};

enum : uint32_t { BI_RGB, BI_RLE8, BI_RLE4, BI_BITFIELDS, BI_ALPHABITFIELDS = 6 };

// The second byte of a run of length 0. A larger value counts literal indices.
enum : uint8_t { RLE_END_OF_LINE, RLE_END_OF_BITMAP, RLE_DELTA };

struct bmp_reader {
    const struct byte_buffer *file;
    struct rf_error *error;
    uint32_t header_size, compression, bits_per_pixel;
    int64_t width, height; // a negative height means top-down rows
    size_t pixel_offset, palette_count, palette_entry_size;
    uint32_t masks[4]; // RGBA
};

bool rf_bmp_has_signature(const struct byte_buffer *file) {
    return file->count >= 2 && memcmp(file->items, "BM", 2) == 0;
}

// Returns 0 past the end of the file.
static uint32_t read_field(const struct bmp_reader *reader, size_t offset, size_t size) {
    return offset + size <= reader->file->count ? rf_bytes_read_little_endian(reader->file->items + offset, size) : 0;
}

static bool fail_as_truncated(const struct bmp_reader *reader) {
    return FAIL(reader->error, RF_ERROR_FILE_TRUNCATED, "the file is truncated at %zu bytes", reader->file->count);
}

static bool has_bit_fields(const struct bmp_reader *reader) {
    return reader->compression == BI_BITFIELDS || reader->compression == BI_ALPHABITFIELDS;
}

static bool is_supported_encoding(const struct bmp_reader *reader) {
    uint32_t bits = reader->bits_per_pixel;
    if (has_bit_fields(reader))
        return bits == 16 || bits == 32;
    if (reader->compression == BI_RGB)
        return bits == 24 || (bits <= 32 && __builtin_popcount(bits) == 1);
    return (reader->compression == BI_RLE8 && bits == 8) || (reader->compression == BI_RLE4 && bits == 4);
}

static bool read_masks(struct bmp_reader *reader) {
    static const uint32_t default_masks[][4] = {
        {0x7C00, 0x3E0, 0x1F}, {0xFF0000, 0xFF00, 0xFF}, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}};
    if (!has_bit_fields(reader)) {
        memcpy(reader->masks, default_masks[reader->bits_per_pixel / 8 - 2], sizeof reader->masks);
        return true;
    }
    bool has_alpha = reader->compression == BI_ALPHABITFIELDS || reader->header_size >= V3_HEADER_BYTES;
    for (size_t c = 0; c < 3U + has_alpha; c++) {
        uint32_t mask = reader->masks[c] = read_field(reader, FILE_HEADER_BYTES + INFO_HEADER_BYTES + 4 * c, 4);
        uint32_t max_value = mask ? mask >> __builtin_ctz(mask) : 0;
        if (max_value > UINT16_MAX || (max_value & (max_value + 1)))
            return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                        "the bit field 0x%08X is not up to 16 consecutive bits; convert the file to PNG", mask);
    }
    if (!(reader->masks[0] | reader->masks[1] | reader->masks[2]))
        return FAIL(reader->error, RF_ERROR_FILE_CORRUPT, "the red, green and blue bit fields are all 0");
    return true;
}

static bool read_header(struct bmp_reader *reader) {
    reader->pixel_offset = read_field(reader, 10, 4);
    reader->header_size = read_field(reader, 14, 4);
    size_t header_end = FILE_HEADER_BYTES + reader->header_size;
    if (reader->file->count < FILE_HEADER_BYTES + CORE_HEADER_BYTES || reader->pixel_offset > reader->file->count)
        return fail_as_truncated(reader);
    bool is_core = reader->header_size == CORE_HEADER_BYTES;
    if ((!is_core && reader->header_size < INFO_HEADER_BYTES) || reader->pixel_offset < header_end)
        return FAIL(reader->error, RF_ERROR_FILE_CORRUPT,
                    "the header is invalid: its size is %u, and the pixel offset %zu", reader->header_size,
                    reader->pixel_offset);
    reader->width = (int32_t)read_field(reader, 18, is_core ? 2 : 4);
    reader->height = (int32_t)(is_core ? read_field(reader, 20, 2) : read_field(reader, 22, 4));
    reader->bits_per_pixel = read_field(reader, is_core ? 24 : 28, 2);
    reader->compression = is_core ? BI_RGB : read_field(reader, 30, 4);
    reader->palette_entry_size = is_core ? 3 : 4;
    reader->palette_count = (reader->pixel_offset - header_end) / reader->palette_entry_size;
    if (!is_supported_encoding(reader))
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "compression %u with %u bits per pixel is not supported; convert the file to PNG",
                    reader->compression, reader->bits_per_pixel);
    if (!rf_image_check_size((double)reader->width, fabs((double)reader->height), reader->error))
        return false;
    return reader->bits_per_pixel <= 8 ? true : read_masks(reader);
}

static void read_metadata(const struct bmp_reader *reader, struct image *image) {
    constexpr size_t COLOR_SPACE_OFFSET = 70;
    constexpr size_t COLOR_SPACE_BYTES = 52; // type, endpoints and gammas
    static const uint8_t unspecified[COLOR_SPACE_BYTES] = {};
    if (reader->header_size >= INFO_HEADER_BYTES)
        rf_image_add_pixel_aspect(image, read_field(reader, 42, 4), read_field(reader, 38, 4));
    if (reader->header_size < V4_HEADER_BYTES)
        return;
    const uint8_t *color_space = reader->file->items + COLOR_SPACE_OFFSET;
    if (memcmp(color_space, "BGRs", 4) == 0 || memcmp(color_space, " niW", 4) == 0 ||
        memcmp(color_space, unspecified, sizeof unspecified) == 0)
        return;
    rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "BMP", color_space, COLOR_SPACE_BYTES);
    size_t profile_offset = FILE_HEADER_BYTES + read_field(reader, 126, 4), profile_size = read_field(reader, 130, 4);
    if (reader->header_size >= V5_HEADER_BYTES && profile_size && profile_offset + profile_size <= reader->file->count)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "ICC", reader->file->items + profile_offset, profile_size);
}

// Indices are packed from the most significant bit.
static uint8_t read_index(const uint8_t *bytes, size_t position, uint32_t bit_count) {
    size_t bit_offset = position * bit_count;
    return (uint8_t)((bytes[bit_offset / 8] >> (8 - bit_count - bit_offset % 8)) & ((1 << bit_count) - 1));
}

// Expands the runs to one zero-initialized byte for each pixel. Encoders pad rows, so a run may pass the right edge.
static bool expand_runs(const struct bmp_reader *reader, uint8_t *indices, size_t width, size_t height) {
    const uint8_t *cursor = reader->file->items + reader->pixel_offset,
                  *end = reader->file->items + reader->file->count;
    uint32_t bits = reader->bits_per_pixel;
    for (size_t x = 0, y = 0; y < height && (x < width || y + 1 < height);) {
        if (end - cursor < 2)
            return fail_as_truncated(reader);
        const uint8_t run_length = cursor[0], code = cursor[1];
        size_t operand_size = run_length || code < RLE_DELTA ? 0 : code == RLE_DELTA ? 2 : (code * bits + 15) / 16 * 2;
        cursor += 2;
        if ((size_t)(end - cursor) < operand_size)
            return fail_as_truncated(reader);
        if (run_length || code > RLE_DELTA) {
            for (size_t i = 0; i < (run_length ? run_length : code) && x < width; i++, x++)
                indices[y * width + x] =
                    run_length ? read_index(&code, i % (8 / bits), bits) : read_index(cursor, i, bits);
        } else if (code == RLE_END_OF_BITMAP) {
            break;
        } else {
            x = code == RLE_DELTA ? x + cursor[0] : 0;
            y += code == RLE_DELTA ? cursor[1] : 1;
        }
        cursor += operand_size;
    }
    return true;
}

static uint8_t *get_output_row(const struct bmp_reader *reader, const struct image *image, int stored_row) {
    return rf_image_get_pixel(image, 0, reader->height < 0 ? stored_row : image->height - 1 - stored_row);
}

static bool convert_indexed_rows(const struct bmp_reader *reader, const uint8_t *rows, size_t stride, uint32_t bits,
                                 struct image *image) {
    const uint8_t *palette = reader->file->items + FILE_HEADER_BYTES + reader->header_size;
    for (int y = 0; y < image->height; y++) {
        uint8_t *output = get_output_row(reader, image, y);
        for (size_t x = 0; x < (size_t)image->width; x++) {
            size_t index = read_index(rows + (size_t)y * stride, x, bits);
            if (index >= reader->palette_count)
                return FAIL(reader->error, RF_ERROR_FILE_CORRUPT,
                            "a pixel has index %zu, but the palette has %zu colors", index, reader->palette_count);
            for (size_t c = 0; c < 3; c++)
                *output++ = palette[index * reader->palette_entry_size + 2 - c];
        }
    }
    return true;
}

static bool read_run_length_pixels(const struct bmp_reader *reader, struct image *image) {
    uint8_t *indices = rf_memory_alloc_zeroed(rf_image_get_pixel_count(image), 1);
    bool ok = expand_runs(reader, indices, (size_t)image->width, (size_t)image->height);
    if (ok)
        ok = convert_indexed_rows(reader, indices, (size_t)image->width, 8, image);
    free(indices);
    return ok;
}

// Scales the field to the image's sample type by bit replication.
static void convert_channel(const struct bmp_reader *reader, const uint8_t *row, int channel, uint8_t *output,
                            const struct image *image) {
    uint32_t mask = reader->masks[channel];
    size_t pixel_size = reader->bits_per_pixel / 8;
    int shift = mask ? __builtin_ctz(mask) : 0, bit_count = mask ? __builtin_popcount(mask) : 16;
    for (size_t x = 0, i = (size_t)channel; x < (size_t)image->width; x++, i += (size_t)image->channel_count) {
        uint32_t value =
            (rf_bytes_read_little_endian(row + x * pixel_size, pixel_size) & mask) >> shift << (16 - bit_count);
        for (int filled_count = bit_count; filled_count < 16; filled_count *= 2)
            value |= value >> filled_count;
        if (image->type == RF_SAMPLE_U16)
            ((uint16_t *)output)[i] = (uint16_t)value;
        else
            output[i] = (uint8_t)(value >> 8);
    }
}

static void convert_direct_row(const struct bmp_reader *reader, const uint8_t *row, uint8_t *output,
                               const struct image *image) {
    size_t pixel_size = reader->bits_per_pixel / 8;
    if (has_bit_fields(reader) || pixel_size == 2) {
        for (int c = 0; c < image->channel_count; c++)
            convert_channel(reader, row, c, output, image);
        return;
    }
    memcpy(output, row, rf_image_get_samples_per_row(image));
    for (size_t i = 0; i < rf_image_get_samples_per_row(image); i += pixel_size) {
        output[i] = row[i + 2];
        output[i + 2] = row[i];
    }
}

static bool read_uncompressed_pixels(const struct bmp_reader *reader, struct image *image) {
    const uint8_t *rows = reader->file->items + reader->pixel_offset;
    size_t row_size = ((size_t)image->width * reader->bits_per_pixel + 7) / 8, stride = (row_size + 3) / 4 * 4;
    if (stride * (size_t)(image->height - 1) + row_size > reader->file->count - reader->pixel_offset)
        return fail_as_truncated(reader);
    if (reader->bits_per_pixel <= 8)
        return convert_indexed_rows(reader, rows, stride, reader->bits_per_pixel, image);
    for (int y = 0; y < image->height; y++)
        convert_direct_row(reader, rows + (size_t)y * stride, get_output_row(reader, image, y), image);
    // Without bit fields the fourth byte is reserved, but some encoders store alpha in it.
    if (!has_bit_fields(reader) && rf_image_is_fully_transparent(image))
        rf_image_set_channel_count(image, 3);
    return true;
}

bool rf_bmp_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    struct bmp_reader reader = {.file = file, .error = error};
    if (!read_header(&reader))
        return false;
    bool has_wide_field = false;
    for (size_t c = 0; c < ARRAY_SIZE(reader.masks); c++)
        has_wide_field |= __builtin_popcount(reader.masks[c]) > 8;
    rf_image_init_with_type(image, (int)reader.width, (int)llabs(reader.height), reader.masks[3] ? 4 : 3,
                            has_wide_field ? RF_SAMPLE_U16 : RF_SAMPLE_U8);
    read_metadata(&reader, image);
    if (reader.compression == BI_RLE8 || reader.compression == BI_RLE4)
        return read_run_length_pixels(&reader, image);
    return read_uncompressed_pixels(&reader, image);
}
