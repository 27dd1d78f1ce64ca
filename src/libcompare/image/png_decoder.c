#include "image/png_decoder.h"

#include <png.h>
#include <string.h>

#include "base/file.h"
#include "base/memory_stream.h"
#include "image/png_chunk.h"
#include "image/png_reader.h"

struct png_source {
    struct memory_stream stream;
    enum rf_error_code error_code; // for the next error that libpng reports
    struct rf_error *error;
    bool lacks_end_chunk;
};

// Returns true if intact chunks are followed by nothing, or by a truncated IEND chunk.
static bool lacks_only_end_chunk(const struct byte_buffer *file) {
    static const char end_chunk[] = "\0\0\0\0IEND\xAE\x42\x60\x82";
    size_t offset = PNG_SIGNATURE_BYTES;
    if (!rf_png_has_signature(file))
        return false;
    for (struct png_chunk chunk; file->count - offset >= sizeof end_chunk - 1;)
        if (!rf_png_chunk_read_next(file, &offset, &chunk) || !rf_png_chunk_has_valid_crc(&chunk) ||
            strcmp(chunk.type, "IEND") == 0)
            return false;
    return memcmp(file->items + offset, end_chunk, file->count - offset) == 0;
}

static void read_bytes(png_structp png, png_bytep data, size_t size) {
    struct png_source *source = png_get_io_ptr(png);
    if (rf_memory_stream_read(&source->stream, data, size) < size) {
        source->error_code = RF_ERROR_FILE_TRUNCATED;
        png_error(png, "the file is truncated");
    }
}

static void handle_error(png_structp png, png_const_charp message) {
    struct png_source *source = png_get_error_ptr(png);
    rf_error_set(source->error, source->error_code, "not a valid PNG: %s", message);
    png_longjmp(png, 1);
}

static void handle_warning(png_structp png, png_const_charp message) {
    if (strncmp(message, "IDAT: incorrect data check", 26) == 0) // for libpng, a bad Adler-32 is only a warning
        png_error(png, message);
}

static void read_image(png_structp png, png_infop info, struct image *image) {
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // rf_image_check_size has the better message
    png_read_info(png, info);
    const struct png_source *source = png_get_error_ptr(png);
    if (!rf_image_check_size(png_get_image_width(png, info), png_get_image_height(png, info), source->error))
        png_longjmp(png, 1);
    png_set_expand(png);
    png_set_swap(png);
    png_set_gray_to_rgb(png);
    int pass_count = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t stride = png_get_rowbytes(png, info);
    *image = (struct image){.width = (int)png_get_image_width(png, info),
                            .height = (int)png_get_image_height(png, info),
                            .channel_count = png_get_channels(png, info),
                            .type = png_get_bit_depth(png, info) == 16 ? RF_SAMPLE_U16 : RF_SAMPLE_U8};
    image->pixels = rf_memory_alloc_zeroed((size_t)image->height, stride);
    for (int pass = 0; pass < pass_count; pass++)
        for (size_t y = 0; y < (size_t)image->height; y++)
            png_read_row(png, image->pixels + y * stride, nullptr);
    if (!source->lacks_end_chunk)
        png_read_end(png, nullptr);
}

static bool try_read_image(png_structp png, png_infop info, struct image *image) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    read_image(png, info, image);
    return true;
}

bool rf_png_decode_with_libpng(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    *image = (struct image){};
    if (!file->count)
        return FAIL(error, RF_ERROR_FILE_TRUNCATED, "not a valid PNG: the file is empty");
    struct png_source source = {.stream = {.content = file},
                                .error_code = RF_ERROR_FILE_CORRUPT,
                                .error = error,
                                .lacks_end_chunk = lacks_only_end_chunk(file)};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &source, handle_error, handle_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        png_destroy_read_struct(&png, nullptr, nullptr);
        return FAIL(error, RF_ERROR_OUT_OF_MEMORY, "out of memory: cannot create a PNG decoder");
    }
    png_set_read_fn(png, &source, read_bytes);
    bool ok = try_read_image(png, info, image);
    png_destroy_read_struct(&png, &info, nullptr);
    if (!ok)
        rf_image_finish(image);
    return ok;
}

bool rf_png_decode(const struct byte_buffer *file, struct image *image, struct rf_error *error) {
    if (rf_png_decode_fast(file, image))
        return true;
    return rf_png_decode_with_libpng(file, image, error);
}

bool rf_png_decode_file(const char *path, struct image *image, struct rf_error *error) {
    struct byte_buffer file = {};
    *image = (struct image){};
    bool ok = rf_file_read(path, &file, error);
    if (ok && !rf_png_decode(&file, image, error))
        ok = FAIL_WITH_CONTEXT(error, "%s", path);
    LIST_FREE(file);
    return ok;
}
