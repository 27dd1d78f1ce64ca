// The binary encoding of the structs that a forked worker sends to its parent. Both ends run the same executable, so
// values keep their in-memory layout and the reader trusts the sizes.
#pragma once

#include "base/string_utils.h"

// A cursor in a message, which it borrows.
struct message_reader {
    const struct byte_buffer *message;
    size_t offset;
};

// `text` may be nullptr.
void rf_message_write_string(struct byte_buffer *message, const char *text);
void rf_message_read_bytes(struct message_reader *reader, void *data, size_t size);
// Returns a copy that the caller frees, or nullptr if nullptr was written.
[[nodiscard]] char *rf_message_read_string(struct message_reader *reader);

static inline bool rf_message_has_data(const struct message_reader *reader) {
    return reader->offset < reader->message->count;
}
