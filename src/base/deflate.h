// Fast zlib streams, through ISA-L. Equal chunks give equal streams, and separate compressors work in separate threads.
#pragma once

#include "base/memory.h"

// The state of one stream at a time: about 400 KiB.
struct deflate_compressor;

[[nodiscard]] struct deflate_compressor *rf_deflate_compressor_create(void);
// Accepts nullptr.
void rf_deflate_compressor_destroy(struct deflate_compressor *compressor);
// Compresses the next `size` bytes, and appends to `stream` whatever output is ready. `is_last` completes the stream,
// and the next call then starts a new one.
void rf_deflate_compress_chunk(struct deflate_compressor *compressor, struct byte_buffer *stream, const void *data,
                               size_t size, bool is_last);
// Appends a complete stream, using a temporary compressor.
void rf_deflate_compress(struct byte_buffer *stream, const void *data, size_t size);

// Returns true if `stream` is complete, passes its checksum and holds exactly `size` bytes. `data` must have capacity
// for size + 1 bytes.
[[nodiscard]] bool rf_deflate_decompress_exact(const void *stream, size_t stream_size, void *data, size_t size);
