#include "image/tiff_page.h"

#include <endian.h>

#include "image/metadata.h"

// The decompressed strips or tiles of a page, in the file's order.
struct sample_blocks {
    uint32_t width, height, block_width, block_height;
    uint16_t bit_count, sample_count, sample_format, photometric;
    bool is_planar;
    size_t column_count, blocks_per_plane, row_size, block_size; // the sizes are in bytes
    uint8_t *data;                                               // owned
};

uint16_t rf_tiff_get_u16(const struct tiff_reader *reader, uint32_t tag) {
    uint16_t value = 0;
    reader->library.TIFFGetFieldDefaulted(reader->tiff, tag, &value);
    return value;
}

static uint32_t get_u32(const struct tiff_reader *reader, uint32_t tag) {
    uint32_t value = 0;
    reader->library.TIFFGetFieldDefaulted(reader->tiff, tag, &value);
    return value;
}

static bool fail_as_corrupt(const struct tiff_reader *reader) {
    return FAIL(reader->error, RF_ERROR_FILE_CORRUPT, "the TIFF pixel data is truncated or corrupt (%s)",
                reader->message);
}

static void finish_blocks(struct sample_blocks *blocks) {
    free(blocks->data);
}

static size_t get_data_size(const struct sample_blocks *blocks) {
    return blocks->blocks_per_plane * (blocks->is_planar ? blocks->sample_count : 1) * blocks->block_size;
}

static bool compute_block_layout(const struct tiff_reader *reader, struct sample_blocks *blocks) {
    bool is_tiled = reader->library.TIFFIsTiled(reader->tiff);
    blocks->block_width = is_tiled ? get_u32(reader, TIFFTAG_TILEWIDTH) : blocks->width;
    blocks->block_height =
        is_tiled ? get_u32(reader, TIFFTAG_TILELENGTH) : MIN(get_u32(reader, TIFFTAG_ROWSPERSTRIP), blocks->height);
    if (!rf_image_check_size(blocks->block_width, blocks->block_height, reader->error))
        return FAIL_WITH_CONTEXT(reader->error, "a strip or tile");
    blocks->column_count = (blocks->width - 1) / blocks->block_width + 1;
    blocks->blocks_per_plane = blocks->column_count * ((blocks->height - 1) / blocks->block_height + 1);
    blocks->row_size =
        ((size_t)blocks->block_width * (blocks->is_planar ? 1 : blocks->sample_count) * blocks->bit_count + 7) / 8;
    blocks->block_size = blocks->row_size * blocks->block_height;
    return true;
}

static bool read_blocks(struct tiff_reader *reader, struct sample_blocks *blocks) {
    if (!compute_block_layout(reader, blocks))
        return false;
    typeof(&TIFFReadEncodedStrip) read_block = reader->library.TIFFIsTiled(reader->tiff)
                                                   ? reader->library.TIFFReadEncodedTile
                                                   : reader->library.TIFFReadEncodedStrip;
    blocks->data = rf_memory_alloc_zeroed(get_data_size(blocks), 1);
    for (size_t i = 0; i * blocks->block_size < get_data_size(blocks); i++)
        if (read_block(reader->tiff, (uint32_t)i, blocks->data + i * blocks->block_size, (tmsize_t)blocks->block_size) <
                0 ||
            reader->has_lost_pixels)
            return fail_as_corrupt(reader);
    return true;
}

// libtiff returns 16-bit and 32-bit samples in host byte order. Others are packed from the most significant bit.
static uint32_t read_sample(const struct sample_blocks *blocks, uint32_t x, uint32_t y, size_t channel) {
    size_t block_index = y / blocks->block_height * blocks->column_count + x / blocks->block_width +
                         (blocks->is_planar ? channel * blocks->blocks_per_plane : 0);
    const uint8_t *row = blocks->data + block_index * blocks->block_size + y % blocks->block_height * blocks->row_size;
    size_t index = blocks->is_planar ? x % blocks->block_width
                                     : (size_t)(x % blocks->block_width) * blocks->sample_count + channel;
    if (blocks->bit_count == 8)
        return row[index];
    if (blocks->bit_count == 16)
        return ((const uint16_t *)row)[index];
    if (blocks->bit_count == 32)
        return ((const uint32_t *)row)[index];
    uint32_t value = 0;
    for (size_t bit = index * blocks->bit_count; bit < (index + 1) * blocks->bit_count; bit++)
        value = value << 1 | ((unsigned)row[bit / 8] >> (7 - bit % 8) & 1U);
    return value;
}

static int get_color_sample_count(const struct sample_blocks *blocks) {
    return blocks->photometric == PHOTOMETRIC_RGB ? 3 : 1;
}

static void store_sample(const struct sample_blocks *blocks, uint32_t bits, bool is_inverted, struct image *page,
                         size_t index) {
    if (page->type == RF_SAMPLE_F32) {
        float value = blocks->bit_count == 16 ? rf_float_from_half(bits) : rf_float_from_bits(bits);
        page->pixels_f32[index] = is_inverted ? 1 - value : value;
        return;
    }
    uint32_t max_value = (1U << blocks->bit_count) - 1,
             full_scale = page->type == RF_SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
    uint32_t value = is_inverted ? max_value - bits : bits;
    if (max_value != full_scale)
        value = (value * full_scale + max_value / 2) / max_value;
    if (page->type == RF_SAMPLE_U8)
        page->pixels[index] = (uint8_t)value;
    else
        page->pixels_u16[index] = (uint16_t)value;
}

static void convert_samples(const struct sample_blocks *blocks, struct image *page) {
    size_t color_count = (size_t)get_color_sample_count(blocks), index = 0;
    for (uint32_t y = 0; y < blocks->height; y++)
        for (uint32_t x = 0; x < blocks->width; x++)
            for (size_t c = 0; c < (size_t)page->channel_count; c++)
                store_sample(blocks, read_sample(blocks, x, y, c < 3 ? MIN(c, color_count - 1) : color_count),
                             c < 3 && blocks->photometric == PHOTOMETRIC_MINISWHITE, page, index++);
}

// Overwrites the color samples of the 16-bit `page`. Some encoders widen 8-bit colors with a zero byte.
static bool apply_palette(const struct tiff_reader *reader, const struct sample_blocks *blocks, struct image *page) {
    uint16_t *palette[3] = {};
    if (!reader->library.TIFFGetField(reader->tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]))
        return fail_as_corrupt(reader);
    bool has_low_byte = false, has_high_byte = false;
    for (size_t i = 0; i < (size_t)1 << blocks->bit_count; i++) {
        has_low_byte |= (palette[0][i] | palette[1][i] | palette[2][i]) & UINT8_MAX;
        has_high_byte |= (palette[0][i] | palette[1][i] | palette[2][i]) > UINT8_MAX;
    }
    for (uint32_t y = 0; y < blocks->height; y++)
        for (uint32_t x = 0; x < blocks->width; x++)
            for (int c = 0; c < 3; c++) {
                uint16_t value = palette[c][read_sample(blocks, x, y, 0)];
                ((uint16_t *)rf_image_get_pixel(page, (int)x, (int)y))[c] =
                    has_low_byte && has_high_byte ? value : (uint16_t)(value | value >> 8 | value << 8);
            }
    return true;
}

// Returns false if a color exceeds its alpha, and so has no straight form.
static bool unpremultiply_integers(struct image *page) {
    bool is_u8 = page->type == RF_SAMPLE_U8, is_lossless = true;
    uint32_t full_scale = is_u8 ? UINT8_MAX : UINT16_MAX;
    for (size_t i = 0; i < rf_image_get_sample_count(page); i++) {
        uint32_t alpha = is_u8 ? page->pixels[i | 3] : page->pixels_u16[i | 3],
                 value = is_u8 ? page->pixels[i] : page->pixels_u16[i];
        is_lossless &= value <= alpha;
        if (i % 4 == 3 || !alpha)
            continue;
        value = MIN((value * full_scale + alpha / 2) / alpha, full_scale);
        if (is_u8)
            page->pixels[i] = (uint8_t)value;
        else
            page->pixels_u16[i] = (uint16_t)value;
    }
    return is_lossless;
}

// Returns false if a transparent pixel loses its color.
static bool premultiply_floats(struct image *page) {
    bool is_lossless = true;
    for (float *pixel = page->pixels_f32; pixel < page->pixels_f32 + rf_image_get_sample_count(page); pixel += 4)
        for (int c = 0; c < 3; c++) {
            is_lossless &= pixel[3] != 0 || pixel[c] == 0;
            pixel[c] *= pixel[3];
        }
    return is_lossless;
}

static bool has_associated_alpha(const struct tiff_reader *reader) {
    uint16_t count = 0, *kinds = nullptr;
    return reader->library.TIFFGetField(reader->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) && count &&
           *kinds == EXTRASAMPLE_ASSOCALPHA;
}

// Converts to the alpha convention of struct image. Returns false if that loses information.
static bool convert_alpha(const struct tiff_reader *reader, struct image *page) {
    bool is_float = page->type == RF_SAMPLE_F32;
    if (page->channel_count == 3 || has_associated_alpha(reader) == is_float ||
        (is_float && rf_image_is_fully_transparent(page)))
        return true;
    return is_float ? premultiply_floats(page) : unpremultiply_integers(page);
}

// For a conversion that maps different samples to one color.
static void add_sample_digest(const struct sample_blocks *blocks, struct image *page) {
    rf_image_add_digest(page, ATTRIBUTE_EXACT, "data before conversion to RGB", blocks->data, get_data_size(blocks));
}

static bool decode_direct_page(struct tiff_reader *reader, struct sample_blocks *blocks, struct image *page) {
    bool is_float = blocks->sample_format == SAMPLEFORMAT_IEEEFP,
         is_indexed = blocks->photometric == PHOTOMETRIC_PALETTE;
    bool is_unsigned = blocks->sample_format == SAMPLEFORMAT_UINT || blocks->sample_format == SAMPLEFORMAT_VOID;
    int extra_count = blocks->sample_count - get_color_sample_count(blocks), bit_count = blocks->bit_count;
    if (is_float && !is_indexed ? bit_count != 16 && bit_count != 32 : !is_unsigned || bit_count < 1 || bit_count > 16)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%d-bit TIFF samples of format %d are not supported; save unsigned integers of up to 16 bits, or "
                    "floats of 16 or 32",
                    bit_count, blocks->sample_format);
    if (extra_count < 0 || extra_count > 1)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "a TIFF pixel has %d samples, and only one besides its color is supported; convert the file to EXR",
                    blocks->sample_count);
    if (!read_blocks(reader, blocks))
        return false;
    rf_image_init_with_type(page, (int)blocks->width, (int)blocks->height, 3 + extra_count,
                            is_float                      ? RF_SAMPLE_F32
                            : is_indexed || 8 % bit_count ? RF_SAMPLE_U16
                                                          : RF_SAMPLE_U8);
    convert_samples(blocks, page);
    if (is_indexed && !apply_palette(reader, blocks, page))
        return false;
    if (!convert_alpha(reader, page))
        add_sample_digest(blocks, page);
    return true;
}

// Lets libtiff convert YCbCr, CMYK, Lab or LogLuv to 8-bit RGB.
static bool decode_converted_page(struct tiff_reader *reader, struct sample_blocks *blocks, struct image *page) {
    if (!reader->library.TIFFRGBAImageOK(reader->tiff, reader->message))
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE, "unsupported TIFF: %s; convert it to PNG",
                    reader->message);
    rf_image_init(page, (int)blocks->width, (int)blocks->height, 4);
    if (blocks->photometric != PHOTOMETRIC_YCBCR) {
        if (!read_blocks(reader, blocks))
            return false;
        add_sample_digest(blocks, page);
    }
    uint32_t *pixels = (void *)page->pixels;
    if (!reader->library.TIFFReadRGBAImageOriented(reader->tiff, blocks->width, blocks->height, pixels,
                                                   rf_tiff_get_u16(reader, TIFFTAG_ORIENTATION), true) ||
        reader->has_lost_pixels)
        return fail_as_corrupt(reader);
    for (size_t i = 0; i < rf_image_get_pixel_count(page); i++)
        pixels[i] = htole32(pixels[i]);
    return true;
}

bool rf_tiff_page_decode(struct tiff_reader *reader, struct image *page) {
    [[gnu::cleanup(finish_blocks)]] struct sample_blocks blocks = {
        .width = get_u32(reader, TIFFTAG_IMAGEWIDTH),
        .height = get_u32(reader, TIFFTAG_IMAGELENGTH),
        .bit_count = rf_tiff_get_u16(reader, TIFFTAG_BITSPERSAMPLE),
        .sample_count = rf_tiff_get_u16(reader, TIFFTAG_SAMPLESPERPIXEL),
        .sample_format = rf_tiff_get_u16(reader, TIFFTAG_SAMPLEFORMAT),
        .is_planar = rf_tiff_get_u16(reader, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
    if (!rf_image_check_size(blocks.width, blocks.height, reader->error))
        return false;
    if (get_u32(reader, TIFFTAG_IMAGEDEPTH) > 1)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "the TIFF is a volume of depth %u; save each slice as a page", get_u32(reader, TIFFTAG_IMAGEDEPTH));
    if (!reader->library.TIFFGetField(reader->tiff, TIFFTAG_PHOTOMETRIC, &blocks.photometric))
        blocks.photometric = blocks.sample_count < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    if (blocks.photometric <= PHOTOMETRIC_PALETTE)
        return decode_direct_page(reader, &blocks, page);
    return decode_converted_page(reader, &blocks, page);
}
