#include "image/radiance.h"

#include "base/string_utils.h"
#include "image/byte_order.h"
#include "image/metadata.h"
#include "image/orientation.h"

// A pixel is three mantissas and a shared exponent. The bias includes the mantissas' 8 bits.
static constexpr size_t PIXEL_BYTES = 4;
static constexpr int EXPONENT_BIAS = 136;
// Scanlines of other lengths cannot be run-length encoded by component.
static constexpr size_t MIN_ENCODED_LENGTH = 8;
static constexpr size_t MAX_ENCODED_LENGTH = 0x7FFF;
static constexpr uint8_t MAX_LITERAL_COUNT = 128;

struct radiance_reader {
    const uint8_t *cursor, *end; // a zero byte follows the end
    struct rf_error *error;
    // The products of all header lines of each kind:
    double exposure, pixel_aspect, color_correction[3];
};

bool rf_radiance_has_signature(const struct byte_buffer *file) {
    return file->count >= 2 && memcmp(file->items, "#?", 2) == 0;
}

static bool fail_as_truncated(const struct radiance_reader *reader) {
    return FAIL(reader->error, RF_ERROR_FILE_TRUNCATED, "the file is truncated");
}

// Returns a copy of the next line, which the caller frees, or nullptr if no newline ends it.
static char *read_line(struct radiance_reader *reader) {
    const uint8_t *start = reader->cursor, *newline = memchr(start, '\n', (size_t)(reader->end - start));
    if (!newline)
        return nullptr;
    reader->cursor = newline + 1;
    return rf_string_format("%.*s", (int)(newline - start), start);
}

// Returns the text after `prefix`, or nullptr if `line` starts otherwise.
static char *skip_prefix(char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : nullptr;
}

static void multiply_factors(char *text, double *products, int count) {
    for (int i = 0; text && i < count; i++)
        products[i] *= strtod(text, &text);
}

static bool read_header_line(struct radiance_reader *reader, char *line, struct image *image) {
    multiply_factors(skip_prefix(line, "EXPOSURE="), &reader->exposure, 1);
    multiply_factors(skip_prefix(line, "PIXASPECT="), &reader->pixel_aspect, 1);
    multiply_factors(skip_prefix(line, "COLORCORR="), reader->color_correction, 3);
    if (skip_prefix(line, "PRIMARIES="))
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "PRIMARIES", line, strlen(line));
    if (skip_prefix(line, "GAMMA="))
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, "GAMMA", line, strlen(line));
    char *format = skip_prefix(line, "FORMAT=");
    if (!format || strcmp(rf_string_trim(format), "32-bit_rle_rgbe") == 0)
        return true;
    if (strcmp(format, "32-bit_rle_xyze") != 0)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "FORMAT is '%.40s'; expected 32-bit_rle_rgbe or 32-bit_rle_xyze", format);
    rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, RADIANCE_COLOR_MODEL_ATTRIBUTE, "XYZ");
    return true;
}

// Reads up to the empty line, into the metadata of `image`.
static bool read_header(struct radiance_reader *reader, struct image *image) {
    for (bool is_last = false; !is_last;) {
        char *line = read_line(reader);
        if (!line)
            return fail_as_truncated(reader);
        is_last = !line[strspn(line, "\r")];
        bool ok = read_header_line(reader, line, image);
        free(line);
        if (!ok)
            return false;
    }
    const double *correction = reader->color_correction;
    if (reader->exposure != 1)
        rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "exposure", "%.7g", reader->exposure);
    if (correction[0] != 1 || correction[1] != 1 || correction[2] != 1)
        rf_image_add_attribute(image, ATTRIBUTE_REQUIRED, "color correction", "%.7g %.7g %.7g", correction[0],
                               correction[1], correction[2]);
    rf_image_add_pixel_aspect(image, 1, reader->pixel_aspect);
    return true;
}

// Parses a line such as "-Y 480 +X 640" into the scanline count and length. The Y axis points up.
static bool parse_resolution(char *text, double sizes[2], struct orientation *orientation) {
    char axes[2] = {};
    for (int i = 0; i < 2; i++) {
        text += strspn(text, " \t");
        if ((text[0] != '+' && text[0] != '-') || (text[1] != 'X' && text[1] != 'Y'))
            return false;
        axes[i] = text[1];
        orientation->flips_x |= text[0] == '-' && axes[i] == 'X';
        orientation->flips_y |= text[0] == '+' && axes[i] == 'Y';
        sizes[i] = (double)strtol(text + 2, &text, 10);
    }
    orientation->is_transposed = axes[0] == 'X';
    return axes[0] != axes[1];
}

// Allocates the image with the scanlines as its rows.
static bool read_resolution(struct radiance_reader *reader, struct image *image, struct orientation *orientation) {
    char *line = read_line(reader);
    if (!line)
        return fail_as_truncated(reader);
    double sizes[2] = {};
    bool is_valid = parse_resolution(line, sizes, orientation);
    free(line);
    if (!is_valid)
        return FAIL(reader->error, RF_ERROR_FILE_CORRUPT,
                    "the resolution line is invalid; expected one such as '-Y 480 +X 640'");
    if (!rf_image_check_size(sizes[1], sizes[0], reader->error))
        return false;
    struct image allocated;
    rf_image_init_with_type(&allocated, (int)sizes[1], (int)sizes[0], 3, RF_SAMPLE_F32);
    rf_image_replace_pixels(image, allocated);
    return true;
}

static bool fail_as_overrun(const struct radiance_reader *reader, size_t count, size_t x, size_t length) {
    return FAIL(reader->error, RF_ERROR_FILE_CORRUPT, "a run of %zu pixels starts at pixel %zu of %zu", count, x,
                length);
}

static bool read_component_runs(struct radiance_reader *reader, uint8_t *components, size_t length) {
    for (size_t x = 0; x < length;) {
        if (reader->cursor == reader->end)
            return fail_as_truncated(reader);
        size_t count = *reader->cursor++;
        bool is_run = count > MAX_LITERAL_COUNT;
        count -= is_run ? MAX_LITERAL_COUNT : 0;
        if (count > length - x)
            return fail_as_overrun(reader, count, x, length);
        if ((size_t)(reader->end - reader->cursor) < (is_run ? 1 : count))
            return fail_as_truncated(reader);
        for (size_t i = 0; i < count; i++, x++)
            components[PIXEL_BYTES * x] = reader->cursor[is_run ? 0 : i];
        reader->cursor += is_run ? 1 : count;
    }
    return true;
}

// The original encoding: mantissas of 1, 1, 1 repeat the previous pixel, and consecutive counts are base-256 digits.
static bool read_pixel_runs(struct radiance_reader *reader, uint8_t *pixels, size_t length) {
    for (size_t x = 0, shift = 0; x < length; reader->cursor += PIXEL_BYTES) {
        if ((size_t)(reader->end - reader->cursor) < PIXEL_BYTES)
            return fail_as_truncated(reader);
        bool is_run = x && memcmp(reader->cursor, "\1\1\1", 3) == 0;
        size_t count = is_run ? (size_t)reader->cursor[3] << shift : 1;
        if (count > length - x)
            return fail_as_overrun(reader, count, x, length);
        for (; count; count--, x++)
            memcpy(pixels + PIXEL_BYTES * x, is_run ? pixels + PIXEL_BYTES * (x - 1) : reader->cursor, PIXEL_BYTES);
        shift = is_run ? MIN(shift + 8, 24) : 0;
    }
    return true;
}

static bool read_scanline(struct radiance_reader *reader, uint8_t *pixels, size_t length) {
    const uint8_t *start = reader->cursor;
    if (length < MIN_ENCODED_LENGTH || length > MAX_ENCODED_LENGTH || (size_t)(reader->end - start) < PIXEL_BYTES ||
        start[0] != 2 || start[1] != 2 || start[2] & 0x80)
        return read_pixel_runs(reader, pixels, length);
    if (rf_bytes_read_big_endian(start + 2, 2) != length)
        return FAIL(reader->error, RF_ERROR_FILE_CORRUPT, "a scanline has %u pixels; expected %zu",
                    rf_bytes_read_big_endian(start + 2, 2), length);
    reader->cursor += PIXEL_BYTES;
    for (size_t c = 0; c < PIXEL_BYTES; c++)
        if (!read_component_runs(reader, pixels + c, length))
            return false;
    return true;
}

static bool read_pixels(struct radiance_reader *reader, struct image *image) {
    size_t length = (size_t)image->width;
    uint8_t *pixels = rf_memory_alloc_zeroed(length, PIXEL_BYTES);
    float *output = image->pixels_f32, scales[UINT8_MAX + 1] = {};
    for (int exponent = 1; exponent <= UINT8_MAX; exponent++)
        scales[exponent] = ldexpf(1, exponent - EXPONENT_BIAS);
    bool ok = true;
    for (int y = 0; ok && y < image->height; y++) {
        ok = read_scanline(reader, pixels, length);
        for (const uint8_t *pixel = pixels; pixel < pixels + length * PIXEL_BYTES; pixel += PIXEL_BYTES)
            for (int c = 0; c < 3; c++)
                *output++ = (float)pixel[c] * scales[pixel[3]];
    }
    free(pixels);
    return ok;
}

bool rf_radiance_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    struct radiance_reader reader = {.cursor = file->items,
                                     .end = file->items + file->count,
                                     .error = error,
                                     .exposure = 1,
                                     .pixel_aspect = 1,
                                     .color_correction = {1, 1, 1}};
    struct orientation orientation = {};
    if (!read_header(&reader, image) || !read_resolution(&reader, image, &orientation))
        return false;
    if (!read_pixels(&reader, image))
        return false;
    rf_image_apply_orientation(image, orientation);
    const struct byte_buffer remainder = {.items = (uint8_t *)reader.cursor,
                                          .count = (size_t)(reader.end - reader.cursor)};
    if (rf_radiance_has_signature(&remainder))
        rf_image_add_digest(image, ATTRIBUTE_EXACT, "appended image", remainder.items, remainder.count);
    return true;
}
