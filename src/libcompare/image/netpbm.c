#include "image/netpbm.h"

#include <math.h>
#include <string.h>

#include "image/metadata.h"

static constexpr char WHITESPACE[] = " \t\r\n\v\f";

struct netpbm_reader {
    const char *cursor, *end; // a zero byte follows the end
    bool is_ascii, is_float;
    int channel_count;
    double max_value; // in PFM, a scale whose sign gives the byte order
};

bool rf_netpbm_has_signature(const struct byte_buffer *file) {
    return file->count > 2 && file->items[0] == 'P' && file->items[1] && strchr("2356Ff", file->items[1]);
}

static void skip_whitespace(struct netpbm_reader *reader) {
    while (*(reader->cursor += strspn(reader->cursor, WHITESPACE)) == '#')
        reader->cursor += strcspn(reader->cursor, "\r\n");
}

// Returns NaN if there is no number at the cursor.
static double read_number(struct netpbm_reader *reader) {
    char *end = nullptr;
    skip_whitespace(reader);
    double number = strtod(reader->cursor, &end);
    number = end > reader->cursor ? number : NAN;
    reader->cursor = end;
    return number;
}

static bool is_integer_in_range(double number, double min, double max) {
    return number >= min && number <= max && number == floor(number);
}

static size_t get_bytes_per_sample(const struct netpbm_reader *reader) {
    return reader->is_float ? sizeof(float) : reader->max_value > UINT8_MAX ? 2 : 1;
}

static uint32_t read_binary_sample(struct netpbm_reader *reader) {
    uint32_t bits = 0;
    for (size_t i = get_bytes_per_sample(reader); i > 0; i--)
        bits = bits << 8 | (uint8_t)*reader->cursor++;
    return reader->max_value < 0 ? __builtin_bswap32(bits) : bits;
}

// Gray fills all three channels. PFM rows are stored bottom-up.
static bool read_row(struct netpbm_reader *reader, struct image *image, int y) {
    size_t first_sample = (size_t)(reader->is_float ? image->height - 1 - y : y) * rf_image_get_samples_per_row(image);
    if (!reader->is_ascii && reader->channel_count == 3 && !reader->is_float && reader->max_value == UINT8_MAX) {
        memcpy(image->pixels + first_sample, reader->cursor, rf_image_get_samples_per_row(image));
        reader->cursor += rf_image_get_samples_per_row(image);
        return true;
    }
    double value = 0;
    for (size_t i = first_sample; i < first_sample + rf_image_get_samples_per_row(image); i++) {
        if (reader->channel_count == 3 || i % 3 == 0)
            value = reader->is_ascii ? read_number(reader) : read_binary_sample(reader);
        if (reader->is_float)
            memcpy(image->pixels_f32 + i, &(uint32_t){(uint32_t)value}, sizeof(float));
        else if (!is_integer_in_range(value, 0, reader->max_value))
            return false;
        else if (image->type == RF_SAMPLE_U16)
            image->pixels_u16[i] = (uint16_t)lround(value * UINT16_MAX / reader->max_value);
        else
            image->pixels[i] = (uint8_t)lround(value * UINT8_MAX / reader->max_value);
    }
    return true;
}

static void record_scale(const struct netpbm_reader *reader, struct image *image) {
    if (reader->is_float) {
        if (fabs(reader->max_value) != 1)
            rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "scale", "%.7g", fabs(reader->max_value));
        return;
    }
    int max_value = (int)reader->max_value, full_scale = image->type == RF_SAMPLE_U16 ? UINT16_MAX : UINT8_MAX;
    if (max_value != full_scale)
        rf_image_ensure_metadata(image)->max_sample_value = max_value;
    if (full_scale % max_value) // the samples are rounded
        rf_image_add_attribute(image, ATTRIBUTE_REPORTED, "maxval", "%d", max_value);
}

bool rf_netpbm_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    const char *start = (const char *)file->items;
    struct netpbm_reader reader = {.cursor = start + 2,
                                   .end = start + file->count,
                                   .is_ascii = strchr("23", start[1]),
                                   .is_float = strchr("Ff", start[1]),
                                   .channel_count = strchr("36F", start[1]) ? 3 : 1};
    double width = read_number(&reader);
    double height = read_number(&reader);
    reader.max_value = read_number(&reader);
    if (!is_integer_in_range(width, 1, INFINITY) || !is_integer_in_range(height, 1, INFINITY) ||
        reader.cursor == reader.end ||
        !(reader.is_float ? fabs(reader.max_value) > 0 : is_integer_in_range(reader.max_value, 1, UINT16_MAX)))
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "the header is invalid or incomplete: width %g, height %g, maxval %g",
                    width, height, reader.max_value);
    if (!rf_image_check_size(width, height, error))
        return false;
    size_t size = (size_t)(width * height) * (size_t)reader.channel_count * get_bytes_per_sample(&reader);
    // One whitespace byte ends the header; so does CR LF, if exactly the samples follow it.
    reader.cursor += strncmp(reader.cursor, "\r\n", 2) == 0 && (size_t)(reader.end - reader.cursor) == size + 2 ? 2 : 1;
    if ((size_t)(reader.end - reader.cursor) < size)
        return FAIL(error, RF_ERROR_FILE_TRUNCATED, "the file is truncated: it has %td of %zu sample bytes",
                    reader.end - reader.cursor, size);
    rf_image_init_with_type(image, (int)width, (int)height, 3,
                            reader.is_float                ? RF_SAMPLE_F32
                            : reader.max_value > UINT8_MAX ? RF_SAMPLE_U16
                                                           : RF_SAMPLE_U8);
    record_scale(&reader, image);
    for (int y = 0; y < image->height; y++)
        if (!read_row(&reader, image, y))
            return FAIL(error, RF_ERROR_FILE_CORRUPT, "row %d has a sample that is missing, or not from 0 to %g", y,
                        reader.max_value);
    skip_whitespace(&reader);
    if (reader.cursor != reader.end)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE, "%td bytes follow the image; write each frame to its own file",
                    reader.end - reader.cursor);
    return true;
}
