#include "base/utf16.h"

#include <iconv.h>
#include <string.h>

// Without a byte order mark, the zero bytes of the first two characters identify UTF-16. Returns nullptr for other
// text.
static const char *detect_utf16(const struct byte_buffer *text) {
    const uint8_t *bytes = text->items;
    if (text->count < 4)
        return nullptr;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)
        return "UTF-16";
    if (bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return "UTF-16LE";
    return !bytes[0] && bytes[1] && !bytes[2] && bytes[3] ? "UTF-16BE" : nullptr;
}

void rf_utf16_convert_text(struct byte_buffer *text) {
    const char *encoding = detect_utf16(text);
    if (!encoding)
        return;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return;
    size_t input_size = text->count, output_size = 2 * input_size;
    char *converted = rf_memory_realloc(nullptr, output_size, 1), *input = (char *)text->items, *output = converted;
    if (iconv(converter, &input, &input_size, &output, &output_size) != (size_t)-1) {
        text->count = 0;
        rf_byte_buffer_append(text, converted, (size_t)(output - converted));
    }
    iconv_close(converter);
    free(converted);
}
