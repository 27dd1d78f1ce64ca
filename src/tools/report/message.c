#include "report/message.h"

#include <assert.h>
#include <string.h>

void rf_message_write_string(struct byte_buffer *message, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    rf_byte_buffer_append(message, &size, sizeof size);
    rf_byte_buffer_append(message, text, size);
}

void rf_message_read_bytes(struct message_reader *reader, void *data, size_t size) {
    assert(size <= reader->message->count - reader->offset);
    rf_memory_move(data, reader->message->items + reader->offset, size);
    reader->offset += size;
}

char *rf_message_read_string(struct message_reader *reader) {
    size_t size = 0;
    rf_message_read_bytes(reader, &size, sizeof size);
    if (!size)
        return nullptr;
    char *text = rf_memory_alloc_zeroed(size, 1);
    rf_message_read_bytes(reader, text, size);
    return text;
}
