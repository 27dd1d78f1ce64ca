// A change to what an image file means never passes under the exact profile.
// The writers here follow the formats' specifications, share no code with the decoders, and mark the bytes that affect
// the meaning.
#include <webp/encode.h>

#include "base/hash.h"
#include "compare/comparison.h"
#include "image/encoder.h"
#include "image/exr.h"
#include "image/image_file.h"
#include "image/lazy_library.h"
#include "image/png_chunk.h"
#include "support.h"

static constexpr int SEED_COUNT = 48;
static constexpr int BIT_FLIPS_PER_SEED = 24;

static const struct rf_compare_options exact_options = {.profile = RF_PROFILE_EXACT};

struct test_file {
    struct byte_buffer bytes;
    LIST(size_t) significant_bits; // offsets of bits that cannot flip without changing the meaning
};

static void finish_file(struct test_file *file) {
    LIST_FREE(file->bytes);
    LIST_FREE(file->significant_bits);
}

#define AUTO_FILE [[gnu::cleanup(finish_file)]] struct test_file
#define AUTO_IMAGE [[gnu::cleanup(rf_image_finish)]] struct image
#define APPEND_LITERAL(file, literal) rf_byte_buffer_append(&(file)->bytes, literal, sizeof literal - 1)

// Appends a little-endian integer of up to 4 bytes. The bits in `significant_mask` affect the meaning.
static void append_field(struct test_file *file, uint32_t value, size_t size, uint32_t significant_mask) {
    for (size_t bit = 0; bit < 8 * size; bit++)
        if (significant_mask >> bit & 1)
            LIST_PUSH(file->significant_bits, 8 * file->bytes.count + bit);
    for (size_t i = 0; i < size; i++)
        rf_byte_buffer_append(&file->bytes, &(uint8_t){(uint8_t)(value >> 8 * i)}, 1);
}

static void append_significant(struct test_file *file, uint32_t value, size_t size) {
    append_field(file, value, size, UINT32_MAX);
}

static void append_zeros(struct test_file *file, size_t count) {
    for (size_t i = 0; i < count; i++)
        append_field(file, 0, 1, 0);
}

// Returns the pixel that a file with this Exif orientation stores at `column` of `row`.
static const uint8_t *get_stored_pixel(const struct image *image, int orientation, int column, int row) {
    int right = image->width - 1, bottom = image->height - 1;
    const int coordinates[][2] = {
        {column, row}, {right - column, row}, {right - column, bottom - row}, {column, bottom - row},
        {row, column}, {right - row, column}, {right - row, bottom - column}, {row, bottom - column}};
    return rf_image_get_pixel(image, coordinates[orientation - 1][0], coordinates[orientation - 1][1]);
}

static struct image create_stored_image(const struct image *image, int orientation) {
    struct image stored;
    rf_image_init(&stored, orientation > 4 ? image->height : image->width,
                  orientation > 4 ? image->width : image->height, 3);
    for (int y = 0; y < stored.height; y++)
        for (int x = 0; x < stored.width; x++)
            memcpy(rf_image_get_pixel(&stored, x, y), get_stored_pixel(image, orientation, x, y), 3);
    return stored;
}

static void append_tiff_entry(struct test_file *file, uint32_t tag, uint32_t value, uint32_t significant_mask) {
    append_field(file, tag, 2, 0);
    append_field(file, 3, 2, 0); // SHORT
    append_field(file, 1, 4, 0);
    append_field(file, value, 4, significant_mask);
}

// Flipping bit 0 or 1 of a value from 4 to 7 gives another of those, and bit 0 of 2 or 3 gives the other.
static uint32_t get_orientation_mask(int orientation) {
    return orientation == 1 || orientation == 8 ? 0 : orientation < 4 ? 1 : 3;
}

static void append_exif(struct test_file *file, int orientation) {
    APPEND_LITERAL(file, "II*\0\10\0\0\0\1\0");
    append_tiff_entry(file, 274, (uint32_t)orientation, get_orientation_mask(orientation));
    append_zeros(file, 4);
}

// Each writer stores an 8-bit RGB image in one of the format's variants.
typedef void write_fn(struct test_file *file, const struct image *image, int variant);

static void write_png(struct test_file *file, const struct image *image, int variant) {
    AUTO_IMAGE stored = create_stored_image(image, 1 + variant % 8);
    AUTO_FILE exif = {};
    rf_image_convert_sample_type(&stored, variant & 8 ? RF_SAMPLE_U16 : RF_SAMPLE_U8);
    rf_png_encode(&stored, &file->bytes);
    append_exif(&exif, 1 + variant % 8);
    rf_png_chunk_insert(&file->bytes, 0, "eXIf", nullptr, exif.bytes.items, exif.bytes.count);
    for (size_t bit = 0; bit < 8 * (file->bytes.count - 12); bit++) // checksums cover everything before IEND
        LIST_PUSH(file->significant_bits, bit);
}

static void write_jpeg(struct test_file *file, const struct image *image, int variant) {
    AUTO_IMAGE stored = create_stored_image(image, 1 + variant % 8);
    struct byte_buffer jpeg = {};
    rf_jpeg_encode(&stored, 100, &jpeg);
    APPEND_LITERAL(file, "\xFF\xD8\xFF\xE1\0\42Exif\0\0");
    append_exif(file, 1 + variant % 8);
    rf_byte_buffer_append(&file->bytes, jpeg.items + 2, jpeg.count - 2);
    LIST_FREE(jpeg);
}

static void write_webp(struct test_file *file, const struct image *image, int variant) {
    AUTO_IMAGE stored = create_stored_image(image, 1 + variant % 8);
    typeof(&WebPEncodeLosslessRGB) encode = nullptr;
    struct rf_error error;
    assert_success(rf_lazy_library_load("libwebp.so.7", "libwebp7",
                                        (const char *const[]){"WebPEncodeLosslessRGB", nullptr}, (void *)&encode,
                                        &error),
                   &error);
    uint8_t *webp = nullptr;
    size_t size = encode(stored.pixels, stored.width, stored.height, 3 * stored.width, &webp);
    APPEND_LITERAL(file, "RIFF");
    append_field(file, (uint32_t)size - 8 + 18 + 34, 4, 0); // with the VP8X and EXIF chunks
    APPEND_LITERAL(file, "WEBPVP8X\12\0\0\0\10\0\0\0");
    append_significant(file, (uint32_t)stored.width - 1, 3);
    append_significant(file, (uint32_t)stored.height - 1, 3);
    rf_byte_buffer_append(&file->bytes, webp + 12, size - 12);
    APPEND_LITERAL(file, "EXIF\32\0\0\0");
    append_exif(file, 1 + variant % 8);
    free(webp);
}

// Has 8-bit, 16-bit or float samples, and one or two pages. The second page is the image's lower half.
static void write_tiff(struct test_file *file, const struct image *image, int variant) {
    int orientation = 1 + variant % 8, page_count = 1 + variant / 24 % 2;
    APPEND_LITERAL(file, "II*\0\10\0\0\0");
    for (int i = 0; i < page_count; i++) {
        const struct image page = {.width = image->width,
                                   .height = image->height / page_count,
                                   .channel_count = 3,
                                   .pixels = rf_image_get_pixel(image, 0, i * image->height / 2)};
        AUTO_IMAGE stored = create_stored_image(&page, orientation);
        rf_image_convert_sample_type(&stored, (enum rf_sample_type)(variant / 8 % 3));
        uint32_t size = (uint32_t)rf_image_get_sample_count(&stored) << stored.type,
                 offset = (uint32_t)file->bytes.count + 2 + 9 * 12 + 4;
        append_field(file, 9, 2, 0);
        append_tiff_entry(file, 256, (uint32_t)stored.width, UINT16_MAX);
        append_tiff_entry(file, 257, (uint32_t)stored.height, UINT16_MAX);
        append_tiff_entry(file, 258, 8U << stored.type, UINT16_MAX);
        append_tiff_entry(file, 262, 2, 0xFFFE); // libtiff reads 3, without a palette, as RGB
        append_tiff_entry(file, 273, offset, UINT16_MAX);
        append_tiff_entry(file, 274, (uint32_t)orientation, get_orientation_mask(orientation));
        append_tiff_entry(file, 277, 3, UINT16_MAX);
        append_tiff_entry(file, 279, size, 0);
        append_tiff_entry(file, 339, stored.type == RF_SAMPLE_F32 ? 3 : 1, UINT16_MAX);
        append_field(file, i + 1 < page_count ? offset + size : 0, 4, 0);
        for (size_t k = 0; k < size; k++)
            append_significant(file, stored.pixels[k], 1);
    }
}

static void append_bmp_header(struct test_file *file, const struct image *image, bool is_top_down, uint32_t bit_count,
                              uint32_t compression, uint32_t table_size) {
    APPEND_LITERAL(file, "BM\0\0\0\0\0\0\0\0");
    append_field(file, 54 + table_size, 4, 0);
    append_field(file, 40, 4, 0);
    append_significant(file, (uint32_t)image->width, 4);
    append_significant(file, (uint32_t)(is_top_down ? -image->height : image->height), 4);
    append_field(file, 1, 2, 0);
    append_significant(file, bit_count, 2);
    append_field(file, compression, 4, 0);
    append_zeros(file, 4);
    append_field(file, 512, 4, 0x1FF); // pixels per meter
    append_field(file, 512, 4, 0);
    append_zeros(file, 8);
}

// Gives each pixel its own palette entry. Rows alternate between literals and runs of one pixel.
static void write_run_length_bmp(struct test_file *file, const struct image *image) {
    append_bmp_header(file, image, false, 8, 1, 4 * (uint32_t)rf_image_get_pixel_count(image));
    for (size_t i = 0; i < rf_image_get_pixel_count(image); i++)
        append_field(file, rf_image_get_packed_rgb(image, i), 4, 0xFFFFFF);
    for (int y = image->height - 1; y >= 0; y--) {
        if (y % 2)
            append_field(file, (uint32_t)image->width << 8, 2, 0);
        for (int x = 0; x < image->width; x++) {
            append_field(file, 1, !(y % 2), 0);
            append_significant(file, (uint32_t)(y * image->width + x), 1);
        }
        append_zeros(file, 2 + (size_t)(y % 2 * image->width % 2));
    }
    APPEND_LITERAL(file, "\0\1");
}

static void write_bmp(struct test_file *file, const struct image *image, int variant) {
    bool is_top_down = variant / 4 % 2, has_bit_fields = variant % 4 == 2;
    size_t pixel_size = variant % 4 ? 4 : 3;
    if (variant % 4 == 3) {
        write_run_length_bmp(file, image);
        return;
    }
    append_bmp_header(file, image, is_top_down, 8 * (uint32_t)pixel_size, has_bit_fields ? 3 : 0,
                      has_bit_fields ? 12 : 0);
    for (int c = 0; has_bit_fields && c < 3; c++)
        append_field(file, 0xFF000000U >> 8 * c, 4, 0);
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++)
            append_field(
                file,
                rf_image_get_packed_rgb(
                    image, (size_t)(is_top_down ? y : image->height - 1 - y) * (size_t)image->width + (size_t)x)
                    << 8 * has_bit_fields,
                pixel_size, has_bit_fields ? 0xFFFFFF00 : UINT32_MAX);
        append_zeros(file, -((size_t)image->width * pixel_size) % 4);
    }
}

// A color map starts at index 5. The fourth byte of a 32-bit pixel is 0, with no alpha bits declared.
static void write_tga(struct test_file *file, const struct image *image, int variant) {
    static const uint32_t descriptors[] = {0x20, 0x30, 0x10, 0};
    AUTO_IMAGE stored = create_stored_image(image, 1 + variant % 4);
    bool is_run_length = variant & 4, is_mapped = variant / 8 % 3 == 2;
    uint32_t pixel_size = is_mapped         ? 1
                          : variant / 8 % 3 ? 4
                                            : 3,
             pixel_count = (uint32_t)rf_image_get_pixel_count(image);
    append_field(file, (uint32_t)is_mapped << 8, 2, 0);
    append_significant(file, (is_mapped ? 1U : 2U) + 8 * is_run_length, 1);
    append_field(file, is_mapped ? 5 | pixel_count << 16 : 0, 4, is_mapped ? UINT16_MAX : 0);
    append_field(file, is_mapped ? 24 : 0, 1, 0);
    append_field(file, 0, 4, UINT16_MAX); // the origin
    append_significant(file, (uint32_t)(image->width | image->height << 16), 4);
    append_field(file, 8 * pixel_size, 1, 0xF8);
    append_field(file, descriptors[variant % 4], 1, 0xF0);
    for (uint32_t i = 0; is_mapped && i < pixel_count; i++)
        append_significant(file, rf_image_get_packed_rgb(&stored, i), 3);
    for (uint32_t i = 0; i < pixel_count; i++) {
        append_field(file, i % 2 << 7, is_run_length, 0);
        append_significant(file, is_mapped ? 5 + i : rf_image_get_packed_rgb(&stored, i), pixel_size);
    }
}

// Stores each level as a mantissa, with the exponent of 1/256.
static void write_radiance(struct test_file *file, const struct image *image, int variant) {
    static const char *const axes[][2] = {{"-Y", "+X"}, {"-Y", "-X"}, {"+Y", "-X"}, {"+Y", "+X"},
                                          {"+X", "-Y"}, {"-X", "-Y"}, {"-X", "+Y"}, {"+X", "+Y"}};
    AUTO_IMAGE stored = create_stored_image(image, 1 + variant % 8);
    bool is_encoded = variant & 8 && stored.width >= 8;
    APPEND_LITERAL(file, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\nEXPOSURE=0.25\nEXPOSURE=");
    append_field(file, '4', 1, 0x0F);
    APPEND_LITERAL(file, "\nCOLORCORR=1 1 ");
    append_field(file, '1', 1, 0x0F);
    rf_string_append_format(&file->bytes, "\n\n%s %d %s %d\n", axes[variant % 8][0], stored.height,
                            axes[variant % 8][1], stored.width);
    for (int y = 0; y < stored.height; y++) {
        append_field(file, 0x0202 | (uint32_t)stored.width << 24, is_encoded ? 4 : 0, 0);
        for (int i = 0; i < 4 * stored.width; i++) {
            int x = is_encoded ? i % stored.width : i / 4, c = is_encoded ? i / stored.width : i % 4;
            append_field(file, (uint32_t)stored.width, is_encoded && !x, 0);
            append_significant(file, c < 3 ? rf_image_get_pixel(&stored, x, y)[c] : 128, 1);
        }
    }
}

static void write_netpbm(struct test_file *file, const struct image *image, int variant) {
    AUTO_IMAGE stored = create_stored_image(image, variant % 3 == RF_SAMPLE_F32 ? 4 : 1);
    rf_image_convert_sample_type(&stored, (enum rf_sample_type)(variant % 3));
    static const char *const scales[] = {"255", "65535", "-1"};
    rf_string_append_format(&file->bytes, "P%c %d %d %s", stored.type == RF_SAMPLE_F32 ? 'F' : '6', image->width,
                            image->height, scales[stored.type]);
    LIST_PUSH(file->significant_bits, 8 * file->bytes.count - 7); // bit 1 of the scale's last digit
    APPEND_LITERAL(file, "\n");
    for (size_t i = 0; i < rf_image_get_sample_count(&stored) << stored.type; i++)
        append_significant(file, stored.pixels[i], 1);
}

struct exr_channel {
    const char *name;
    uint32_t type; // 0 is UINT, and 2 is FLOAT
};

static void append_exr_attribute(struct test_file *file, const char *name, const char *type, uint32_t size) {
    rf_byte_buffer_append(&file->bytes, name, strlen(name) + 1);
    rf_byte_buffer_append(&file->bytes, type, strlen(type) + 1);
    append_field(file, size, 4, 0);
}

// Moving an edge by a few pixels keeps the file small enough to decode quickly.
static void append_exr_window(struct test_file *file, const char *name, struct rf_image_rect window,
                              uint32_t significant_mask) {
    append_exr_attribute(file, name, "box2i", 16);
    const int edges[] = {window.x, window.y, window.x + window.width - 1, window.y + window.height - 1};
    for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
        append_field(file, (uint32_t)edges[i], 4, significant_mask);
}

// `samples` holds the bits of the data window's pixels, with the channels interleaved. The channels are sorted by name.
static void write_exr_channels(struct test_file *file, const struct exr_channel *channels, int channel_count,
                               struct rf_image_rect data, struct rf_image_rect display, const uint32_t *samples) {
    size_t list_size = 1;
    for (int c = 0; c < channel_count; c++)
        list_size += strlen(channels[c].name) + 17;
    APPEND_LITERAL(file, "v/1\1\2\0\0\0");
    append_exr_attribute(file, "channels", "chlist", (uint32_t)list_size);
    for (int c = 0; c < channel_count; c++) {
        for (const char *letter = channels[c].name; *letter; letter++)
            append_field(file, (uint8_t)*letter, 1, 0x1F);
        append_zeros(file, 1);
        append_field(file, channels[c].type, 4, 3);
        APPEND_LITERAL(file, "\0\0\0\0\1\0\0\0\1\0\0\0");
    }
    APPEND_LITERAL(file, "\0compression\0compression\0\1\0\0\0\0lineOrder\0lineOrder\0\1\0\0\0\0");
    append_exr_window(file, "dataWindow", data, 0x3F);
    append_exr_window(file, "displayWindow", display, 0x3F);
    append_exr_attribute(file, "pixelAspectRatio", "float", 4);
    append_field(file, rf_float_to_bits(1), 4, 0x07FF0000);
    append_exr_attribute(file, "screenWindowCenter", "v2f", 8);
    append_field(file, 0, 4, INT32_MAX);
    append_field(file, 0, 4, INT32_MAX);
    append_exr_attribute(file, "screenWindowWidth", "float", 4);
    append_significant(file, rf_float_to_bits(1), 4);
    append_zeros(file, 1);
    size_t row_size = 4 * (size_t)data.width * (size_t)channel_count,
           first_offset = file->bytes.count + 8 * (size_t)data.height;
    for (size_t y = 0; y < (size_t)data.height; y++) {
        append_field(file, (uint32_t)(first_offset + y * (8 + row_size)), 4, 0);
        append_zeros(file, 4);
    }
    for (int y = 0; y < data.height; y++) {
        append_field(file, (uint32_t)(data.y + y), 4, 0);
        append_field(file, (uint32_t)row_size, 4, 0);
        for (int i = 0; i < data.width * channel_count; i++)
            append_significant(file, samples[(y * data.width + i % data.width) * channel_count + i / data.width], 4);
    }
}

// An odd variant stores the image's lower half as a second layer.
static void write_exr(struct test_file *file, const struct image *image, int variant) {
    static const struct exr_channel channels[] = {{"B", 2},       {"G", 2},       {"R", 2},
                                                  {"lower.B", 2}, {"lower.G", 2}, {"lower.R", 2}};
    int layer_count = 1 + variant % 2;
    const struct rf_image_rect window = {
        .x = variant % 5 - 2, .y = variant % 3, .width = image->width, .height = image->height / layer_count};
    size_t count = rf_image_get_sample_count(image), channel_count = 3 * (size_t)layer_count;
    uint32_t *samples = rf_memory_alloc_zeroed(count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = rf_float_to_bits(rf_image_get_normalized_sample(image, i / channel_count * 3 + 2 - i % 3 +
                                                                                i % channel_count / 3 * count / 2));
    write_exr_channels(file, channels, (int)channel_count, window, window, samples);
    free(samples);
}

static struct image decode_file(const struct byte_buffer *file, const char *path) {
    struct image image;
    struct rf_error error;
    assert_success(rf_image_file_decode(file, path, &image, &error), &error);
    return image;
}

static struct comparison compare_images(const struct image *expected, const struct image *actual,
                                        const struct rf_compare_options *options) {
    struct comparison comparison;
    struct rf_error error;
    assert_success(rf_comparison_init_from_images(&comparison, expected, actual, options, false, &error), &error);
    return comparison;
}

static bool passes_as_file(const struct image *expected, const struct byte_buffer *file, const char *path) {
    AUTO_IMAGE actual = {};
    if (!rf_image_file_decode(file, path, &actual, &(struct rf_error){}))
        return false;
    return compare_images(expected, &actual, &exact_options).verdict.passed;
}

// Has up to 140 pixels, an even height, and no sample below 4, which Radiance could take for a run.
static struct image create_random_image(uint64_t *random) {
    struct image image;
    int width = 5 + (int)(rf_random_generate_u64(random) % 10);
    rf_image_init(&image, width, 4 + 2 * (int)(rf_random_generate_u64(random) % 4), 3);
    for (size_t i = 0; i < rf_image_get_sample_count(&image); i++)
        image.pixels[i] = (uint8_t)(4 + rf_random_generate_u64(random) % 252);
    return image;
}

struct format {
    const char *path;
    write_fn *write;
    float max_error; // in levels
};

static void expect_equal_samples(const struct format *format, const struct image *source, const struct image *decoded) {
    assert_int_equal(decoded->width, source->width);
    assert_int_equal(decoded->height, source->height);
    for (size_t i = 0; i < rf_image_get_sample_count(source); i++)
        assert_float_equal(255 *
                               rf_image_get_normalized_sample(decoded, i / 3 * (size_t)decoded->channel_count + i % 3),
                           source->pixels[i], format->max_error + 1e-3F);
}

static void check_seed(const struct format *format, int seed) {
    uint64_t random = (uint64_t)seed;
    AUTO_IMAGE source = create_random_image(&random);
    AUTO_FILE file = {};
    format->write(&file, &source, seed);
    AUTO_IMAGE decoded = decode_file(&file.bytes, format->path);
    expect_equal_samples(format, &source, &decoded);
    assert_true(passes_as_file(&decoded, &file.bytes, format->path));
    for (int i = 0; file.significant_bits.count && i < BIT_FLIPS_PER_SEED; i++) {
        // The cube favors the header.
        size_t bit =
            file.significant_bits
                .items[(size_t)(pow(rf_random_generate_double(&random), 3) * (double)file.significant_bits.count)];
        file.bytes.items[bit / 8] ^= (uint8_t)(1 << bit % 8);
        if (passes_as_file(&decoded, &file.bytes, format->path))
            fail_msg("%s, seed %d: passes with bit %zu of byte %zu flipped", format->path, seed, bit % 8, bit / 8);
        file.bytes.items[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    AUTO_FILE changed_file = {};
    source.pixels[rf_random_generate_u64(&random) % rf_image_get_sample_count(&source)] ^=
        format->max_error > 1 ? 128 : 1;
    format->write(&changed_file, &source, seed);
    assert_false(passes_as_file(&decoded, &changed_file.bytes, format->path));
}

TEST(no_change_of_meaning_passes_in_any_format) {
    static const struct format formats[] = {
        {"a.png", write_png},         {"a.jpg", write_jpeg, 5}, {"a.webp", write_webp},
        {"a.tif", write_tiff},        {"a.bmp", write_bmp},     {"a.tga", write_tga},
        {"a.hdr", write_radiance, 1}, {"a.ppm", write_netpbm},  {"a.exr", write_exr}};
    for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
        for (int seed = 0; seed < SEED_COUNT; seed++)
            check_seed(&formats[i], seed);
}

static constexpr struct rf_image_rect EXR_WINDOW = {.width = 8, .height = 8};

// Has gray color, and a second channel that is `value` in the right half and otherwise 7.
static struct image create_exr(struct exr_channel channel, uint32_t value, struct rf_image_rect data) {
    uint32_t samples[2 * 8 * 8];
    for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
        samples[i] = i % 2 == 0 ? rf_float_to_bits(0.5F) : i / 2 % 8 < 4 ? 7 : value;
    AUTO_FILE file = {};
    write_exr_channels(&file, (struct exr_channel[]){{"Y", 2}, channel}, 2, data, EXR_WINDOW, samples);
    return decode_file(&file.bytes, "a.exr");
}

// Finishes both images.
static void expect_default_verdict(struct image expected, struct image actual, enum rf_verdict_status status,
                                   const char *text) {
    struct rf_compare_options options = rf_compare_get_default_options();
    struct rf_verdict verdict = compare_images(&expected, &actual, &options).verdict;
    if (verdict.status != status || !strstr(verdict.reason, text))
        fail_msg("status %d: %s", verdict.status, verdict.reason);
    rf_image_finish(&expected);
    rf_image_finish(&actual);
}

TEST(exr_ids_layer_names_and_windows_count_by_default) {
    const struct exr_channel id = {"id", 0}, depth = {"Z", 2};
    expect_default_verdict(create_exr(id, 100'000, EXR_WINDOW), create_exr(id, 100'001, EXR_WINDOW),
                           RF_VERDICT_ID_MISMATCH, "(4, 0) of layer 'id'");
    expect_default_verdict(create_exr(id, 0x8000'8001, EXR_WINDOW), create_exr(id, 0x8000'8002, EXR_WINDOW),
                           RF_VERDICT_ID_MISMATCH, "integer samples differ");
    expect_default_verdict(create_exr(depth, 0, EXR_WINDOW), create_exr((struct exr_channel){"mist", 2}, 0, EXR_WINDOW),
                           RF_VERDICT_METADATA_MISMATCH, "'mist'");
    expect_default_verdict(create_exr(depth, 0, EXR_WINDOW), create_exr(depth, rf_float_to_bits(3), EXR_WINDOW),
                           RF_VERDICT_LIMIT_EXCEEDED, "4x8 at (4, 0) of layer 'Z'");
    expect_default_verdict(create_exr(depth, 0, (struct rf_image_rect){.width = 4, .height = 4}),
                           create_exr(depth, 0, (struct rf_image_rect){.x = 4, .width = 4, .height = 4}),
                           RF_VERDICT_LIMIT_EXCEEDED, "of layer 'color'");
}

// Finishes `image`.
static struct image store_as_golden(struct image image) {
    struct byte_buffer file = {};
    rf_exr_encode(&image, false, GOLDEN_METADATA_KEY, "{}", &file);
    rf_image_finish(&image);
    image = decode_file(&file, "golden.exr");
    LIST_FREE(file);
    return image;
}

TEST(goldens_keep_layer_names_and_earlier_goldens_still_pass) {
    const struct exr_channel depth = {"Z", 2}, latin1 = {"Z\xE9", 2};
    expect_default_verdict(store_as_golden(create_exr(latin1, 0, EXR_WINDOW)), create_exr(latin1, 0, EXR_WINDOW),
                           RF_VERDICT_IDENTICAL, "");
    expect_default_verdict(store_as_golden(create_exr(depth, 0, EXR_WINDOW)), create_exr(latin1, 0, EXR_WINDOW),
                           RF_VERDICT_METADATA_MISMATCH, "'Z\\xE9'");
    struct image earlier = create_exr(depth, 0, EXR_WINDOW);
    rf_image_discard_metadata(&earlier);
    expect_default_verdict(store_as_golden(earlier), create_exr(depth, 0, EXR_WINDOW), RF_VERDICT_IDENTICAL, "");
}

TEST(exr_with_an_unknown_compression_names_it) {
    AUTO_IMAGE source = create_test_image(8, 8, 3);
    AUTO_FILE file = {};
    write_exr(&file, &source, 0);
    uint8_t *next_attribute = memmem(file.bytes.items, file.bytes.count, "lineOrder", 9);
    next_attribute[-1] = 11;
    struct image image;
    struct rf_error error;
    assert_error_code(rf_image_file_decode(&file.bytes, "a.exr", &image, &error), &error, RF_ERROR_UNSUPPORTED_FEATURE);
    assert_error_mentions(&error, "HTJ2K");
}

TEST_MAIN(TEST_ENTRY(no_change_of_meaning_passes_in_any_format),
          TEST_ENTRY(exr_ids_layer_names_and_windows_count_by_default),
          TEST_ENTRY(goldens_keep_layer_names_and_earlier_goldens_still_pass),
          TEST_ENTRY(exr_with_an_unknown_compression_names_it))
