#include "image/encoder.h"

#include <png.h>
#include <stb_image_write.h>
#include <string.h>

#include "base/string_utils.h"
#include "image/metadata.h"
#include "image/png_chunk.h"
#include "image/png_fast_encoder.h"

static void append_from_stb(void *file, void *data, int size) {
    rf_byte_buffer_append(file, data, (size_t)size);
}

static void append_from_libpng(png_structp png, png_bytep data, size_t size) {
    rf_byte_buffer_append(png_get_io_ptr(png), data, size);
}

// Unwinds on failure, so libpng never sees a failed allocation.
static png_voidp allocate_for_libpng(png_structp, png_alloc_size_t size) {
    return rf_memory_realloc(nullptr, size, 1);
}

static void free_for_libpng(png_structp, png_voidp memory) {
    free(memory);
}

// The default handler prints. No error handler is needed: a valid image cannot cause an error.
static void ignore_warning(png_structp, png_const_charp) {}

static void encode_with_libpng(const struct image *image, int compression_level, struct byte_buffer *file) {
    png_structp png = png_create_write_struct_2(PNG_LIBPNG_VER_STRING, nullptr, nullptr, ignore_warning, nullptr,
                                                allocate_for_libpng, free_for_libpng);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, append_from_libpng, nullptr);
    png_set_compression_level(png, compression_level);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, 8 << image->type,
                 image->channel_count == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (compression_level == 1)
        png_set_filter(png, 0, PNG_FILTER_SUB);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < image->height; y++)
        png_write_row(png, rf_image_get_pixel(image, 0, y));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
}

void rf_png_encode(const struct image *image, struct byte_buffer *file) {
    if (image->type == RF_SAMPLE_U8)
        rf_png_encode_fast(image, file);
    else
        encode_with_libpng(image, 1, file);
}

void rf_png_encode_max_compression(const struct image *image, struct byte_buffer *file) {
    size_t start = file->count;
    encode_with_libpng(image, 9, file);
    if (!image->metadata)
        return;
    char *metadata = rf_metadata_serialize(image->metadata);
    rf_png_chunk_insert(file, start, "tEXt", STORED_METADATA_KEY, metadata, strlen(metadata));
    free(metadata);
}

void rf_jpeg_encode(const struct image *image, int quality, struct byte_buffer *file) {
    stbi_write_jpg_to_func(append_from_stb, file, image->width, image->height, image->channel_count, image->pixels,
                           quality);
}

void rf_ppm_encode(const struct image *image, struct byte_buffer *file) {
    rf_string_append_format(file, "P6\n%d %d\n255\n", image->width, image->height);
    if (image->channel_count == 3) {
        rf_byte_buffer_append(file, image->pixels, rf_image_get_sample_count(image));
        return;
    }
    LIST_RESERVE(*file, file->count + 3 * rf_image_get_pixel_count(image));
    rf_pixels_convert_rgba_to_rgb(file->items + file->count, image->pixels, rf_image_get_pixel_count(image));
    file->count += 3 * rf_image_get_pixel_count(image);
}
