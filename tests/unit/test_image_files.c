// The image decoders and encoders, through rf_image_read and rf_image_write where those reach them.
// ffmpeg and stb_image are the independent implementations.
#include <stb_image.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "image/exr.h"
#include "image/image_view.h"
#include "image/tiff.h"
#include "image/webp.h"
#include "support.h"

#define CONVERT "ffmpeg -v error -y -i a.png "
#define WRITE_LITERAL(path, literal) write_bytes(path, literal, sizeof literal - 1)

static const struct rf_compare_options exact_options = {.profile = RF_PROFILE_EXACT};

static void write_bytes(const char *path, const void *data, size_t size) {
    struct rf_error error;
    assert_success(rf_file_write(path, data, size, &error), &error);
}

static struct byte_buffer read_bytes(const char *path) {
    struct byte_buffer file = {};
    struct rf_error error;
    assert_success(rf_file_read(path, &file, &error), &error);
    return file;
}

static void expect_view_matches(struct rf_image_view actual, const char *path,
                                const struct rf_compare_options *options) {
    struct rf_image expected;
    struct rf_verdict verdict;
    struct rf_error error;
    assert_success(rf_image_read(path, &expected, &error), &error);
    assert_success(rf_compare_buffers(&expected.view, &actual, options, &verdict, nullptr, &error), &error);
    if (!verdict.passed)
        fail_msg("%s: %s", path, verdict.reason);
    rf_image_release(&expected);
}

static void expect_files_match(const char *path_a, const char *path_b, const struct rf_compare_options *options) {
    struct rf_image image;
    struct rf_error error;
    assert_success(rf_image_read(path_a, &image, &error), &error);
    expect_view_matches(image.view, path_b, options);
    rf_image_release(&image);
}

static void expect_read_error(const char *path, enum rf_error_code code, const char *text) {
    struct rf_image image;
    struct rf_error error;
    assert_error_code(rf_image_read(path, &image, &error), &error, code);
    assert_error_mentions(&error, path);
    assert_error_mentions(&error, text);
    assert_null(image.pixels);
}

TEST(written_files_preserve_every_sample) {
    for (enum rf_sample_type type = RF_SAMPLE_U8; type <= RF_SAMPLE_F32; type++)
        for (int channel_count = 3; channel_count <= 4; channel_count++) {
            struct image image = create_test_image(61, 40, channel_count);
            rf_image_convert_sample_type(&image, type);
            image.pixels[0] ^= 1;
            struct rf_image_view view = rf_image_view_flip_rows(rf_image_get_view(&image));
            const char *path = type == RF_SAMPLE_F32 ? "new/a.exr" : "new/a.png";
            struct rf_error error;
            assert_success(rf_image_write(path, &view, &error), &error);
            expect_view_matches(view, path, &exact_options);
            assert_error_code(rf_image_write("a.jpg", &view, &error), &error, RF_ERROR_UNSUPPORTED_FORMAT);
            rf_image_finish(&image);
        }
}

TEST(every_png_color_type_decodes_to_equal_pixels) {
    run_command("ffmpeg -v error -f lavfi -i 'color=black:32x16,drawbox=4:4:9:9:white:fill' -frames:v 1 -pix_fmt monob "
                "a.png && " CONVERT "-pix_fmt gray gray.png -pix_fmt ya8 ya8.png -pix_fmt rgb24 rgb.png -pix_fmt rgba "
                "rgba.png -pix_fmt rgb24 -flags +ildct interlaced.png "
                "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse' palette.png");
    static const char *const paths[] = {"gray.png", "ya8.png", "rgb.png", "rgba.png", "interlaced.png", "palette.png"};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        expect_files_match("a.png", paths[i], &exact_options);
}

TEST(every_format_decodes_to_equal_pixels) {
    write_image("a.png", create_test_image(61, 40, 3));
    run_command(CONVERT "a.bmp a.tga a.ppm a.PPM -pix_fmt gray gray.png -pix_fmt rgb48be wide.png -pix_fmt yuvj444p "
                        "-q 1 a.jpg -pix_fmt gbrpf32le a.exr && ffmpeg -v error -i gray.png gray.pgm && "
                        "ffmpeg -v error -i wide.png wide.ppm");
    static const char *const pairs[][2] = {{"a.png", "a.bmp"}, {"a.png", "a.tga"},       {"a.png", "a.ppm"},
                                           {"a.png", "a.PPM"}, {"gray.png", "gray.pgm"}, {"wide.png", "wide.ppm"}};
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
        expect_files_match(pairs[i][0], pairs[i][1], &exact_options);
    struct rf_compare_options lossy_options = rf_compare_get_default_options();
    lossy_options.limits[RF_METRIC_OUTLIER] = lossy_options.limits[RF_METRIC_WINDOW] = 9;
    lossy_options.limits[RF_METRIC_BIAS] = 2;
    expect_files_match("a.png", "a.jpg", &lossy_options);
    expect_files_match("a.png", "a.exr", nullptr);
}

TEST(half_floats_equal_the_eight_bit_samples_that_they_round) {
    struct image image = create_test_image(61, 40, 3), floats = rf_image_copy_with_sample_type(&image, RF_SAMPLE_F32);
    struct byte_buffer file = {};
    rf_exr_encode(&floats, true, "comments", "", &file);
    write_bytes("half.exr", file.items, file.count);
    expect_view_matches(rf_image_get_view(&image), "half.exr", &exact_options);
    LIST_FREE(file);
    rf_image_finish(&floats);
    rf_image_finish(&image);
}

TEST(netpbm_and_radiance_rows_decode_top_down) {
    WRITE_LITERAL("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 1\n\200\0\0\201\0\200\0\201");
    WRITE_LITERAL("ascii.ppm", "P3\r\n# text\r\n1 2 15\r\n15 0 0\r\n0 15 0\r\n");
    WRITE_LITERAL("binary.ppm", "P6 1 2 255\n\377\0\0\0\377\0");
    WRITE_LITERAL("a.pfm", "PF 1 2 -1.0\n\0\0\0\0\0\0\200?\0\0\0\0\0\0\200?\0\0\0\0\0\0\0\0");
    static const char *const paths[] = {"a.hdr", "ascii.ppm", "binary.ppm", "a.pfm"};
    static const uint8_t red_above_green[] = {255, 0, 0, 0, 255, 0};
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        expect_view_matches(rf_image_view_create(red_above_green, 1, 2, 3, RF_SAMPLE_U8), paths[i], &exact_options);
}

TEST(truncated_files_are_rejected) {
    static const char *const paths[] = {"cut.png", "cut.jpg", "cut.bmp", "cut.tga", "cut.ppm", "cut.pgm", "cut.pfm"};
    write_image("a.png", create_test_image(61, 40, 3));
    run_command(CONVERT "cut.png cut.jpg cut.bmp cut.tga cut.ppm cut.pgm cut.pfm cut.exr && truncate -s -60 cut.*");
    for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
        expect_read_error(paths[i], RF_ERROR_FILE_TRUNCATED, "");
    expect_read_error("cut.exr", RF_ERROR_FILE_CORRUPT, "EXR");
    WRITE_LITERAL("cut.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 9\n\2\2\0\11");
    expect_read_error("cut.hdr", RF_ERROR_FILE_TRUNCATED, "Radiance HDR");
    write_bytes("empty.bmp", "", 0);
    expect_read_error("empty.bmp", RF_ERROR_FILE_TRUNCATED, "");
}

TEST(corrupt_oversized_and_animated_files_are_rejected) {
    write_image("a.png", create_test_image(61, 40, 3));
    run_command(CONVERT "a.ppm a.gif -vf loop=1:1 -f apng animated.png && cat a.ppm a.ppm > two.ppm");
    struct byte_buffer file = read_bytes("a.png");
    file.items[file.count - 13] ^= 1;
    write_bytes("crc.png", file.items, file.count);
    LIST_FREE(file);
    WRITE_LITERAL("large.ppm", "P6 99999 9999 255\n");
    expect_read_error("crc.png", RF_ERROR_FILE_CORRUPT, "CRC");
    expect_read_error("large.ppm", RF_ERROR_LIMIT_EXCEEDED, "99999x9999");
    expect_read_error("two.ppm", RF_ERROR_UNSUPPORTED_FEATURE, "");
    expect_read_error("animated.png", RF_ERROR_UNSUPPORTED_FEATURE, "");
    expect_read_error("a.gif", RF_ERROR_UNSUPPORTED_FORMAT, "");
    expect_read_error("missing.png", RF_ERROR_FILE_NOT_FOUND, "");
}

static void expect_verdict(const char *expected_path, const char *actual_path, enum rf_verdict_status status,
                           const char *text) {
    struct rf_verdict verdict;
    struct rf_error error;
    assert_success(rf_compare_files(expected_path, actual_path, &exact_options, &verdict, nullptr, &error), &error);
    if (verdict.status != status || !strstr(verdict.reason, text))
        fail_msg("%s: status %d: %s", actual_path, verdict.status, verdict.reason);
}

// OpenImageIO wrote the EXR files other than dwa.exr.
TEST(files_of_other_encoders_are_compared) {
    run_command("cp \"$SOURCE\"/tests/inputs/formats/* .");
    expect_verdict("run-length-twin.png", "run-length.bmp", RF_VERDICT_IDENTICAL, "");
    expect_verdict("dwa-twin.exr", "dwa.exr", RF_VERDICT_IDENTICAL, "");
    expect_verdict("two-parts-a.exr", "two-parts-b.exr", RF_VERDICT_LIMIT_EXCEEDED,
                   "4x4 at (13, 7) of layer 'diffuse'");
    expect_verdict("mipmap-level-0.exr", "mipmap.exr", RF_VERDICT_METADATA_MISMATCH, "mipmap");
    run_command("truncate -s -60 dwa.exr && : > empty.tif && ffmpeg -v error -f lavfi -i testsrc=32x16:d=0.12 "
                "-lossless 1 a.webp -vf 'negate=enable=eq(n\\,2)' -lossless 1 b.webp");
    expect_verdict("a.webp", "b.webp", RF_VERDICT_LIMIT_EXCEEDED, "layers that changed: 'frame 2'");
    expect_read_error("dwa.exr", RF_ERROR_FILE_CORRUPT, "EXR");
    expect_read_error("empty.tif", RF_ERROR_FILE_TRUNCATED, "empty");
}

TEST(harmless_defects_are_noted) {
    write_image("a.png", create_test_image(61, 40, 3));
    run_command(CONVERT "a.jpg && head -c -12 a.png > no-end.png && head -c -13 a.png > cut.png && { head -c -2 a.jpg; "
                        "printf %%020d 0; tail -c 2 a.jpg; } > padded.jpg && cat a.jpg a.jpg > two.jpg");
    expect_verdict("a.png", "no-end.png", RF_VERDICT_IDENTICAL, "IEND");
    expect_read_error("cut.png", RF_ERROR_FILE_TRUNCATED, "");
    expect_verdict("a.jpg", "padded.jpg", RF_VERDICT_IDENTICAL, "extraneous");
    expect_verdict("a.jpg", "two.jpg", RF_VERDICT_METADATA_MISMATCH, "appended image");
}

TEST(radiance_decodes_its_original_runs) {
    WRITE_LITERAL("flat.hdr", "#?RADIANCE\n\n-Y 1 +X 3\n\200@ \201\200@ \201\200@ \201");
    WRITE_LITERAL("runs.hdr", "#?RADIANCE\n\n-Y 1 +X 3\n\200@ \201\1\1\1\2");
    WRITE_LITERAL("overrun.hdr", "#?RADIANCE\n\n-Y 1 +X 3\n\200@ \201\1\1\1\3");
    expect_verdict("flat.hdr", "runs.hdr", RF_VERDICT_IDENTICAL, "");
    expect_read_error("overrun.hdr", RF_ERROR_FILE_CORRUPT, "run");
}

TEST(an_image_is_limited_by_its_area) {
    struct image image = create_test_image(8, 40000, 3), changed;
    rf_image_copy(&changed, &image);
    *rf_image_get_pixel(&changed, 3, 39990) ^= 128;
    write_image("a.png", image);
    write_image("b.png", changed);
    expect_verdict("a.png", "b.png", RF_VERDICT_LIMIT_EXCEEDED, "(3, 39990)");
}

typedef bool decode_fn(const struct byte_buffer *file, struct image *image, struct rf_error *error);

// Checks `decode` on the file, which equals a.png, and on its first half, about which it must print nothing.
static void check_texture_decoder(const char *path, decode_fn *decode) {
    struct byte_buffer file = read_bytes(path);
    struct image image = {};
    struct rf_error error;
    assert_success(decode(&file, &image, &error), &error);
    expect_view_matches(rf_image_get_view(&image), "a.png", &exact_options);
    rf_image_finish(&image);
    file.count /= 2;
    FILE *log = tmpfile();
    int saved_stderr = dup(STDERR_FILENO);
    if (!log || saved_stderr < 0)
        abort();
    dup2(fileno(log), STDERR_FILENO);
    bool ok = decode(&file, &image, &error);
    dup2(saved_stderr, STDERR_FILENO);
    close(saved_stderr);
    assert_error_code(ok, &error, RF_ERROR_FILE_CORRUPT);
    assert_int_equal(lseek(fileno(log), 0, SEEK_END), 0);
    fclose(log);
    LIST_FREE(file);
}

TEST(tiff_and_webp_decode_and_fail_silently) {
    write_image("a.png", create_test_image(61, 40, 3));
    run_command(CONVERT "a.tiff -pix_fmt bgra -lossless 1 a.webp");
    check_texture_decoder("a.tiff", rf_tiff_decode);
    check_texture_decoder("a.webp", rf_webp_decode);
}

static void expect_same_as_stb(const char *path) {
    int width = 0, height = 0;
    uint16_t *expected = stbi_load_16(path, &width, &height, nullptr, 4);
    struct image image = read_image(path);
    rf_image_set_channel_count(&image, 4);
    assert_true(expected && width == image.width && height == image.height);
    for (size_t i = 0; expected && i < rf_image_get_sample_count(&image); i++)
        if (expected[i] != (image.type == RF_SAMPLE_U16 ? image.pixels_u16[i] : image.pixels[i] * 257))
            fail_msg("%s differs at sample %zu", path, i);
    rf_image_finish(&image);
    free(expected);
}

TEST(pngsuite_decodes_as_in_stb_image) {
    char *directory = rf_path_join(require_public_data(), "pngsuite");
    struct string_list names = {};
    struct rf_error error;
    assert_success(rf_directory_list_files(directory, (const char *const[]){"png", nullptr}, true, &names, &error),
                   &error);
    assert_true(names.count > 170);
    LIST_FOR_EACH (name, names) {
        char *path = rf_path_join(directory, *name);
        if (strncmp(*name, "invalid/", 8) == 0)
            expect_read_error(path, RF_ERROR_FILE_CORRUPT, "PNG");
        else
            expect_same_as_stb(path);
        free(path);
    }
    rf_string_list_finish(&names);
    free(directory);
}

// A sample repeats its predecessor with a probability of repeat_eighths / 8.
static struct image create_random_floats(uint64_t *random, int channel_count, uint64_t repeat_eighths) {
    int width = 1 + (int)(rf_random_generate_u64(random) % 90);
    int height = 1 + (int)(rf_random_generate_u64(random) % 50);
    struct image image;
    rf_image_init_with_type(&image, width, height, channel_count, RF_SAMPLE_F32);
    for (size_t i = 0; i < rf_image_get_sample_count(&image); i++) {
        bool repeats = rf_random_generate_u64(random) % 8 < repeat_eighths;
        int exponent = (int)(rf_random_generate_u64(random) % 48) - 28;
        image.pixels_f32[i] =
            i && repeats ? image.pixels_f32[i - 1] : ldexpf((float)rf_random_generate_double(random) - 0.3F, exponent);
    }
    return image;
}

TEST(fast_exr_decoding_equals_the_reference) {
    for (uint64_t seed = 0, random = 0; seed < 40; seed++) {
        struct image image = create_random_floats(&random, 3 + (int)(seed % 2), seed % 8), fast = {}, reference = {};
        size_t size = rf_image_get_sample_count(&image) * sizeof(float);
        bool use_half = seed % 3;
        struct byte_buffer file = {};
        struct rf_error error;
        rf_exr_encode(&image, use_half, "comments", "", &file);
        assert_success(rf_exr_decode(&file, &fast, &error), &error);
        assert_success(rf_exr_decode_reference(&file, &reference, &error), &error);
        assert_memory_equal(fast.pixels, reference.pixels, size);
        assert_int_equal(rf_exr_is_lossless_as_half(&fast), use_half);
        if (!use_half)
            assert_memory_equal(fast.pixels, image.pixels, size);
        rf_image_finish(&image);
        rf_image_finish(&fast);
        rf_image_finish(&reference);
        LIST_FREE(file);
    }
}

TEST_MAIN(TEST_ENTRY(written_files_preserve_every_sample), TEST_ENTRY(every_png_color_type_decodes_to_equal_pixels),
          TEST_ENTRY(every_format_decodes_to_equal_pixels),
          TEST_ENTRY(half_floats_equal_the_eight_bit_samples_that_they_round),
          TEST_ENTRY(netpbm_and_radiance_rows_decode_top_down), TEST_ENTRY(truncated_files_are_rejected),
          TEST_ENTRY(corrupt_oversized_and_animated_files_are_rejected),
          TEST_ENTRY(files_of_other_encoders_are_compared), TEST_ENTRY(harmless_defects_are_noted),
          TEST_ENTRY(radiance_decodes_its_original_runs), TEST_ENTRY(an_image_is_limited_by_its_area),
          TEST_ENTRY(tiff_and_webp_decode_and_fail_silently), TEST_ENTRY(pngsuite_decodes_as_in_stb_image),
          TEST_ENTRY(fast_exr_decoding_equals_the_reference))
