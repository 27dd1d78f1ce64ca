#include "image/png_fast_encoder.h"

#include <png.h>
#include <string.h>

#include "base/deflate.h"
#include "image/png_chunk.h"

// Rows are filtered and deflated in batches of about this size, which fit in the cache.
static constexpr int BATCH_BYTES = 1 << 18;

SIMD_TARGET_CLONES static void subtract_rows(uint8_t *restrict filtered, const uint8_t *row,
                                             const uint8_t *previous_row, size_t size) {
    for (size_t i = 0; i < size; i++)
        filtered[i] = (uint8_t)(row[i] - previous_row[i]);
}

// The Up filter compresses rendered images best, and is the cheapest.
static void filter_rows(uint8_t *filtered, const struct image *image, int first_row, int end_row) {
    size_t stride = rf_image_get_samples_per_row(image);
    for (int y = first_row; y < end_row; y++, filtered += stride) {
        *filtered++ = y ? PNG_FILTER_VALUE_UP : PNG_FILTER_VALUE_NONE;
        if (y)
            subtract_rows(filtered, rf_image_get_pixel(image, 0, y), rf_image_get_pixel(image, 0, y - 1), stride);
        else
            memcpy(filtered, image->pixels, stride);
    }
}

static void deflate_image(const struct image *image, struct byte_buffer *deflated) {
    size_t scanline_size = rf_image_get_samples_per_row(image) + 1;
    int batch_row_count = (int)(BATCH_BYTES / scanline_size) + 1;
    uint8_t *batch = rf_memory_realloc(nullptr, (size_t)batch_row_count, scanline_size);
    struct deflate_compressor *compressor = rf_deflate_compressor_create();
    for (int first_row = 0; first_row < image->height; first_row += batch_row_count) {
        int end_row = MIN(first_row + batch_row_count, image->height);
        filter_rows(batch, image, first_row, end_row);
        rf_deflate_compress_chunk(compressor, deflated, batch, scanline_size * (size_t)(end_row - first_row),
                                  end_row == image->height);
    }
    rf_deflate_compressor_destroy(compressor);
    free(batch);
}

void rf_png_encode_fast(const struct image *image, struct byte_buffer *file) {
    struct byte_buffer deflated = {};
    deflate_image(image, &deflated);
    // IHDR: width, height, bit depth and color type, then zeros for deflate, adaptive filtering and no interlacing.
    uint8_t header[13] = {[8] = 8, image->channel_count == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB};
    png_save_uint_32(header, (png_uint_32)image->width);
    png_save_uint_32(header + 4, (png_uint_32)image->height);
    rf_png_append_signature(file);
    rf_png_chunk_append(file, "IHDR", header, sizeof header);
    rf_png_chunk_append(file, "IDAT", deflated.items, deflated.count);
    rf_png_chunk_append(file, "IEND", nullptr, 0);
    LIST_FREE(deflated);
}
