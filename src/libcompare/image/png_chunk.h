// Reads and writes the chunks of a PNG file in memory.
#pragma once

#include "base/error.h"
#include "base/memory.h"

constexpr size_t PNG_SIGNATURE_BYTES = 8;

struct png_chunk {
    char type[5];
    const uint8_t *data; // points into the file
    size_t size;
};

bool rf_png_has_signature(const struct byte_buffer *file);
// Reads the chunk at `*offset` and advances `*offset` past it. Returns false if the file ends inside the chunk.
bool rf_png_chunk_read_next(const struct byte_buffer *file, size_t *offset, struct png_chunk *chunk);
bool rf_png_chunk_has_valid_crc(const struct png_chunk *chunk);
// Finds the first chunk of `type` with a valid CRC. With a `keyword`, the data must start with that keyword and a zero
// byte, which `chunk` then omits.
bool rf_png_chunk_find(const struct byte_buffer *file, const char *type, const char *keyword, struct png_chunk *chunk);

void rf_png_append_signature(struct byte_buffer *file);
void rf_png_chunk_append(struct byte_buffer *file, const char *type, const void *data, size_t size);
// Inserts a chunk after the IHDR chunk of the PNG at offset `start` of `file`. `keyword` may be nullptr.
void rf_png_chunk_insert(struct byte_buffer *file, size_t start, const char *type, const char *keyword,
                         const void *data, size_t size);
uint32_t rf_png_read_u32_be(const uint8_t *big_endian);

// A software tag is a "Software" tEXt chunk directly after IHDR. The tag identifies the files that `program` wrote.
void rf_png_insert_software_tag(struct byte_buffer *file, size_t start, const char *program);
bool rf_png_has_software_tag(const char *path, const char *program);
