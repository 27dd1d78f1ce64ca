#include "image/png_chunk.h"

#include <arpa/inet.h>
#include <isa-l/crc.h>
#include <string.h>

#include "base/file.h"

static constexpr size_t IHDR_END_OFFSET = 33;
static constexpr size_t CHUNK_OVERHEAD_BYTES = 12; // length, type and CRC

static const char FILE_SIGNATURE[] = "\x89PNG\r\n\x1a\n";
static constexpr char SOFTWARE_KEYWORD[] = "Software";

bool rf_png_has_signature(const struct byte_buffer *file) {
    return file->count >= PNG_SIGNATURE_BYTES && memcmp(file->items, FILE_SIGNATURE, PNG_SIGNATURE_BYTES) == 0;
}

uint32_t rf_png_read_u32_be(const uint8_t *big_endian) {
    uint32_t value;
    memcpy(&value, big_endian, sizeof value);
    return ntohl(value);
}

bool rf_png_chunk_read_next(const struct byte_buffer *file, size_t *offset, struct png_chunk *chunk) {
    if (*offset + CHUNK_OVERHEAD_BYTES > file->count)
        return false;
    const uint8_t *start = file->items + *offset;
    *chunk = (struct png_chunk){.data = start + 8, .size = rf_png_read_u32_be(start)};
    memcpy(chunk->type, start + 4, 4);
    *offset += CHUNK_OVERHEAD_BYTES + chunk->size;
    return *offset <= file->count;
}

bool rf_png_chunk_has_valid_crc(const struct png_chunk *chunk) {
    return crc32_gzip_refl(0, chunk->data - 4, chunk->size + 4) == rf_png_read_u32_be(chunk->data + chunk->size);
}

bool rf_png_chunk_find(const struct byte_buffer *file, const char *type, const char *keyword, struct png_chunk *chunk) {
    size_t keyword_size = keyword ? strlen(keyword) + 1 : 0;
    for (size_t offset = PNG_SIGNATURE_BYTES; rf_png_chunk_read_next(file, &offset, chunk);)
        if (strcmp(chunk->type, type) == 0 && chunk->size >= keyword_size &&
            (!keyword || memcmp(chunk->data, keyword, keyword_size) == 0) && rf_png_chunk_has_valid_crc(chunk)) {
            chunk->data += keyword_size;
            chunk->size -= keyword_size;
            return true;
        }
    return false;
}

static void append_u32_be(struct byte_buffer *bytes, uint32_t value) {
    value = htonl(value);
    rf_byte_buffer_append(bytes, &value, sizeof value);
}

void rf_png_append_signature(struct byte_buffer *file) {
    rf_byte_buffer_append(file, FILE_SIGNATURE, PNG_SIGNATURE_BYTES);
}

static void append_chunk(struct byte_buffer *file, const char *type, const char *keyword, const void *data,
                         size_t size) {
    size_t keyword_size = keyword ? strlen(keyword) + 1 : 0;
    append_u32_be(file, (uint32_t)(keyword_size + size));
    size_t start = file->count;
    rf_byte_buffer_append(file, type, 4);
    rf_byte_buffer_append(file, keyword, keyword_size);
    rf_byte_buffer_append(file, data, size);
    append_u32_be(file, crc32_gzip_refl(0, file->items + start, file->count - start));
}

void rf_png_chunk_append(struct byte_buffer *file, const char *type, const void *data, size_t size) {
    append_chunk(file, type, nullptr, data, size);
}

void rf_png_chunk_insert(struct byte_buffer *file, size_t start, const char *type, const char *keyword,
                         const void *data, size_t size) {
    struct byte_buffer chunk = {};
    append_chunk(&chunk, type, keyword, data, size);
    LIST_RESERVE(*file, file->count + chunk.count + 1);
    uint8_t *insertion_point = file->items + start + IHDR_END_OFFSET;
    rf_memory_move(insertion_point + chunk.count, insertion_point, file->count + 1 - start - IHDR_END_OFFSET);
    rf_memory_move(insertion_point, chunk.items, chunk.count);
    file->count += chunk.count;
    LIST_FREE(chunk);
}

void rf_png_insert_software_tag(struct byte_buffer *file, size_t start, const char *program) {
    rf_png_chunk_insert(file, start, "tEXt", SOFTWARE_KEYWORD, program, strlen(program));
}

bool rf_png_has_software_tag(const char *path, const char *program) {
    uint8_t prefix[128];
    size_t prefix_size = rf_file_read_prefix(path, prefix, sizeof prefix);
    const struct byte_buffer file = {.items = prefix, .count = prefix_size};
    struct png_chunk chunk;
    return rf_png_chunk_find(&file, "tEXt", SOFTWARE_KEYWORD, &chunk) && chunk.size == strlen(program) &&
           memcmp(chunk.data, program, chunk.size) == 0;
}
