// A read-only stream over a borrowed buffer, for libraries that take I/O callbacks.
#pragma once

#include <stdio.h>

#include "base/memory.h"

struct memory_stream {
    const struct byte_buffer *content;
    size_t offset;
};

// Returns the number of bytes read, which is less than `size` at the end of the stream.
static inline size_t rf_memory_stream_read(struct memory_stream *stream, void *destination, size_t size) {
    size = MIN(size, stream->content->count - stream->offset);
    rf_memory_move(destination, stream->content->items + stream->offset, size);
    stream->offset += size;
    return size;
}

// `origin` is SEEK_SET, SEEK_CUR or SEEK_END; a negative `offset` wraps around. Returns false, and keeps the position,
// if the new position is outside the buffer.
static inline bool rf_memory_stream_seek(struct memory_stream *stream, size_t offset, int origin) {
    offset += origin == SEEK_CUR ? stream->offset : origin == SEEK_END ? stream->content->count : 0;
    if (offset > stream->content->count)
        return false;
    stream->offset = offset;
    return true;
}
