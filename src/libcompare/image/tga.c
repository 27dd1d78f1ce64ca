#include "image/tga.h"

#include "image/byte_order.h"
#include "image/metadata.h"
#include "image/orientation.h"

static constexpr size_t HEADER_BYTES = 18;
static constexpr size_t FOOTER_BYTES = 26;
static constexpr size_t EXTENSION_BYTES = 495;
static constexpr char FOOTER_SIGNATURE[] = "TRUEVISION-XFILE.";

// An image type is one of the first three values, plus optionally the fourth.
enum : uint8_t { TYPE_COLOR_MAPPED = 1, TYPE_TRUE_COLOR, TYPE_GRAY, TYPE_RUN_LENGTH = 8 };

// The fields of the image descriptor byte.
enum : uint8_t { ALPHA_BITS_MASK = 0x0F, RIGHT_TO_LEFT_BIT = 0x10, TOP_DOWN_BIT = 0x20, INTERLEAVE_MASK = 0xC0 };

// The values of the extension area's attributes type that define the alpha channel.
enum : uint8_t { ALPHA_STRAIGHT = 3, ALPHA_PREMULTIPLIED };

struct tga_reader {
    const struct byte_buffer *file;
    struct rf_error *error;
    size_t offset; // of the next pixel or packet
    uint8_t type, descriptor;
    bool is_run_length;
    size_t pixel_size; // in bytes
    int color_bits;    // of a pixel, or of a color map entry
    const uint8_t *color_map;
    uint32_t first_map_index, map_entry_count;
};

static bool fail_as_truncated(const struct tga_reader *reader) {
    return FAIL(reader->error, RF_ERROR_FILE_TRUNCATED, "the file is truncated at %zu bytes", reader->file->count);
}

static bool is_valid_encoding(const struct tga_reader *reader) {
    int bits = reader->color_bits;
    bool is_color = bits == 15 || bits == 16 || bits == 24 || bits == 32;
    if (reader->type == TYPE_COLOR_MAPPED)
        return (is_color || bits == 8) && reader->map_entry_count &&
               (reader->pixel_size == 1 || reader->pixel_size == 2);
    return reader->type == TYPE_GRAY ? bits == 8 || bits == 16 : reader->type == TYPE_TRUE_COLOR && is_color;
}

static bool read_header(struct tga_reader *reader) {
    const uint8_t *header = reader->file->items;
    if (reader->file->count < HEADER_BYTES)
        return fail_as_truncated(reader);
    reader->type = header[2] & (uint8_t)~TYPE_RUN_LENGTH;
    reader->is_run_length = header[2] & TYPE_RUN_LENGTH;
    reader->first_map_index = rf_bytes_read_little_endian(header + 3, 2);
    reader->map_entry_count = header[1] ? rf_bytes_read_little_endian(header + 5, 2) : 0;
    reader->color_bits = reader->type == TYPE_COLOR_MAPPED ? header[7] : header[16];
    reader->pixel_size = (header[16] + 7U) / 8;
    reader->descriptor = header[17];
    if (header[1] > 1 || !is_valid_encoding(reader))
        return FAIL(reader->error, RF_ERROR_FILE_CORRUPT,
                    "the header is invalid: color map type %d, image type %d, %d bits per pixel", header[1], header[2],
                    header[16]);
    if (reader->descriptor & INTERLEAVE_MASK)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "interleaved rows are not supported; convert the file to PNG");
    reader->offset = HEADER_BYTES + header[0] + (size_t)reader->map_entry_count * ((header[7] + 7U) / 8);
    if (reader->offset > reader->file->count)
        return fail_as_truncated(reader);
    reader->color_map = header + HEADER_BYTES + header[0];
    return true;
}

bool rf_tga_has_valid_header(const struct byte_buffer *file) {
    return read_header(&(struct tga_reader){.file = file, .error = &(struct rf_error){}});
}

static bool has_alpha(const struct tga_reader *reader) {
    return reader->color_bits == 32 ||
           (reader->color_bits == 16 && (reader->type == TYPE_GRAY || reader->descriptor & ALPHA_BITS_MASK));
}

static void convert_color(const struct tga_reader *reader, const uint8_t *color, uint8_t *output, int channel_count) {
    if (reader->color_bits >= 24) {
        for (int c = 0; c < channel_count; c++)
            output[c] = color[c < 3 ? 2 - c : c];
    } else if (reader->type == TYPE_GRAY || reader->color_bits == 8) {
        for (int c = 0; c < channel_count; c++)
            output[c] = color[c / 3];
    } else {
        uint32_t bits = rf_bytes_read_little_endian(color, 2);
        for (int c = 0; c < channel_count; c++)
            output[c] = (uint8_t)(c < 3 ? (bits >> (10 - 5 * c) & 31) * UINT8_MAX / 31 : (bits >> 15) * UINT8_MAX);
    }
}

static bool read_pixel(struct tga_reader *reader, uint8_t *output, int channel_count) {
    const uint8_t *color = reader->file->items + reader->offset;
    if (reader->pixel_size > reader->file->count - reader->offset)
        return fail_as_truncated(reader);
    reader->offset += reader->pixel_size;
    if (reader->type == TYPE_COLOR_MAPPED) {
        uint32_t index = rf_bytes_read_little_endian(color, reader->pixel_size);
        if (index - reader->first_map_index >= reader->map_entry_count)
            return FAIL(reader->error, RF_ERROR_FILE_CORRUPT,
                        "a pixel has index %u, but the color map has %u entries from index %u", index,
                        reader->map_entry_count, reader->first_map_index);
        color = reader->color_map + (size_t)(index - reader->first_map_index) * (size_t)((reader->color_bits + 7) / 8);
    }
    convert_color(reader, color, output, channel_count);
    return true;
}

// A packet may continue on the next row. An uncompressed file is read as one literal packet.
static bool read_pixels(struct tga_reader *reader, struct image *image) {
    size_t pixel_size = (size_t)image->channel_count, remaining_count = reader->is_run_length ? 0 : SIZE_MAX;
    bool is_run = false;
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = rf_image_get_pixel(image, 0, y);
        for (uint8_t *output = row; output < row + rf_image_get_samples_per_row(image);
             output += pixel_size, remaining_count--) {
            if (is_run && remaining_count) {
                memcpy(output, output - pixel_size, pixel_size);
                continue;
            }
            if (!remaining_count) {
                if (reader->offset == reader->file->count)
                    return fail_as_truncated(reader);
                uint8_t packet = reader->file->items[reader->offset++];
                is_run = packet & 0x80;
                remaining_count = (packet & 0x7FU) + 1;
            }
            if (!read_pixel(reader, output, image->channel_count))
                return false;
        }
    }
    return true;
}

// Returns nullptr if the file has no extension area.
static const uint8_t *find_extension(const struct byte_buffer *file) {
    const uint8_t *end = file->items + file->count;
    if (file->count < HEADER_BYTES + EXTENSION_BYTES + FOOTER_BYTES ||
        memcmp(end - sizeof FOOTER_SIGNATURE, FOOTER_SIGNATURE, sizeof FOOTER_SIGNATURE) != 0)
        return nullptr;
    size_t offset = rf_bytes_read_little_endian(end - FOOTER_BYTES, 4);
    return offset && offset + EXTENSION_BYTES <= file->count ? file->items + offset : nullptr;
}

static void read_extension(const struct byte_buffer *file, const uint8_t *extension, struct image *image) {
    constexpr size_t COLOR_TABLE_BYTES = 2048;
    rf_image_add_pixel_aspect(image, rf_bytes_read_little_endian(extension + 474, 2),
                              rf_bytes_read_little_endian(extension + 476, 2));
    double gamma_denominator = rf_bytes_read_little_endian(extension + 480, 2);
    if (gamma_denominator > 0)
        rf_image_add_attribute(image, ATTRIBUTE_COLOR_TAG, "gamma", "%g",
                               rf_bytes_read_little_endian(extension + 478, 2) / gamma_denominator);
    size_t table_offset = rf_bytes_read_little_endian(extension + 482, 4);
    if (table_offset && table_offset + COLOR_TABLE_BYTES <= file->count)
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "correction table", file->items + table_offset,
                            COLOR_TABLE_BYTES);
    uint8_t alpha_type = extension[494];
    if (alpha_type == ALPHA_STRAIGHT || image->channel_count == 3 ||
        rf_pixels_are_opaque(image->pixels, rf_image_get_pixel_count(image)))
        return;
    if (alpha_type == ALPHA_PREMULTIPLIED)
        rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "alpha type", "premultiplied");
    else
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "alpha type", "undefined");
}

static void read_metadata(const struct byte_buffer *file, struct image *image) {
    uint32_t x = rf_bytes_read_little_endian(file->items + 8, 2), y = rf_bytes_read_little_endian(file->items + 10, 2);
    // Encoders of top-down files often put the origin at the image's height.
    if (x || (y && y != (uint32_t)image->height))
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "offset", "(%u, %u)", x, y);
    const uint8_t *extension = find_extension(file);
    if (extension)
        read_extension(file, extension, image);
}

bool rf_tga_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    struct tga_reader reader = {.file = file, .error = error};
    if (!read_header(&reader))
        return false;
    int width = (int)rf_bytes_read_little_endian(file->items + 12, 2),
        height = (int)rf_bytes_read_little_endian(file->items + 14, 2);
    if (!rf_image_check_size(width, height, error))
        return false;
    rf_image_init(image, width, height, has_alpha(&reader) ? 4 : 3);
    if (!read_pixels(&reader, image))
        return false;
    // Some encoders declare no alpha bits and store alpha anyway, and some declare one bit and never set it.
    if ((reader.descriptor & ALPHA_BITS_MASK) <= 1 && rf_image_is_fully_transparent(image))
        rf_image_set_channel_count(image, 3);
    rf_image_apply_orientation(image, (struct orientation){.flips_x = reader.descriptor & RIGHT_TO_LEFT_BIT,
                                                           .flips_y = !(reader.descriptor & TOP_DOWN_BIT)});
    read_metadata(file, image);
    return true;
}
