#include "image/png_metadata.h"

#include "image/metadata.h"
#include "image/orientation.h"
#include "image/png_chunk.h"

// Two 4-byte values and a unit, in pHYs and oFFs.
static constexpr size_t VECTOR_CHUNK_BYTES = 9;

static bool is_color_tag(const char *type) {
    static const char *const types[] = {"gAMA", "cHRM", "sRGB", "iCCP", "cICP", "mDCV", "cLLI", "sBIT", "pCAL"};
    for (size_t i = 0; i < ARRAY_SIZE(types); i++)
        if (strcmp(type, types[i]) == 0)
            return true;
    return false;
}

static void read_vector_chunk(const struct png_chunk *chunk, struct image *image) {
    uint32_t x = rf_png_read_u32_be(chunk->data), y = rf_png_read_u32_be(chunk->data + 4);
    if (strcmp(chunk->type, "pHYs") == 0)
        rf_image_add_pixel_aspect(image, y, x);
    else if (strcmp(chunk->type, "oFFs") == 0 && (x || y))
        rf_image_add_attribute(image, ATTRIBUTE_EXACT, "offset", "(%d, %d)%s", (int32_t)x, (int32_t)y,
                               chunk->data[8] ? " micrometers" : "");
}

static void read_chunk(const struct png_chunk *chunk, struct image *image) {
    if (is_color_tag(chunk->type))
        rf_image_add_digest(image, ATTRIBUTE_COLOR_TAG, chunk->type, chunk->data, chunk->size);
    else if (strcmp(chunk->type, "eXIf") == 0)
        rf_image_read_exif_orientation(image, chunk->data, chunk->size);
    else if (chunk->size == VECTOR_CHUNK_BYTES)
        read_vector_chunk(chunk, image);
}

// Records an IEND chunk that is missing, or that another PNG file follows. `offset` is after the last chunk.
static void read_file_end(const struct byte_buffer *file, size_t offset, bool has_end_chunk, struct image *image) {
    if (!has_end_chunk)
        rf_image_add_attribute(image, ATTRIBUTE_WARNING, "IEND", "has no IEND chunk, but all of its rows are present");
    else if (rf_png_has_signature(&(struct byte_buffer){.items = file->items + offset, .count = file->count - offset}))
        rf_image_add_digest(image, ATTRIBUTE_EXACT, "appended image", file->items + offset, file->count - offset);
}

void rf_png_read_metadata(const struct byte_buffer *file, struct image *image) {
    size_t offset = PNG_SIGNATURE_BYTES;
    bool has_end_chunk = false, has_text = false;
    struct png_chunk chunk;
    rf_image_ensure_metadata(image);
    while (!has_end_chunk && rf_png_chunk_read_next(file, &offset, &chunk)) {
        has_end_chunk = strcmp(chunk.type, "IEND") == 0;
        has_text |= strcmp(chunk.type, "tEXt") == 0;
        if (strcmp(chunk.type, "IDAT") != 0)
            read_chunk(&chunk, image);
    }
    read_file_end(file, offset, has_end_chunk, image);
    if (!has_text || !rf_png_chunk_find(file, "tEXt", GOLDEN_METADATA_KEY, &chunk))
        return;
    rf_image_discard_metadata(image);
    if (rf_png_chunk_find(file, "tEXt", STORED_METADATA_KEY, &chunk))
        rf_image_restore_metadata(image, (const char *)chunk.data, chunk.size);
}
