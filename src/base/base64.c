#include "base/base64.h"

#include <string.h>

static constexpr char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static constexpr unsigned BITS_PER_DIGIT = 6;
// Entries of the decoding table that are not digit values.
static constexpr uint8_t IGNORED_CHARACTER = 64;
static constexpr uint8_t INVALID_CHARACTER = 65;

void rf_base64_encode(struct byte_buffer *text, const struct byte_buffer *data) {
    LIST_RESERVE(*text, text->count + data->count / 3 * 4 + 4);
    for (size_t offset = 0; offset < data->count; offset += 3) {
        const uint8_t *bytes = data->items + offset;
        size_t remaining = data->count - offset;
        unsigned bits =
            (unsigned)bytes[0] << 16 | (remaining > 1 ? (unsigned)bytes[1] << 8 : 0) | (remaining > 2 ? bytes[2] : 0);
        for (size_t i = 0; i < 4; i++)
            text->items[text->count++] =
                (uint8_t)(i <= remaining ? ALPHABET[bits >> (18 - BITS_PER_DIGIT * i) & 63] : '=');
    }
}

bool rf_base64_decode(const char *text, uint8_t *data, size_t *size) {
    uint8_t values[UINT8_MAX + 1];
    memset(values, INVALID_CHARACTER, sizeof values);
    for (uint8_t i = 0; ALPHABET[i]; i++)
        values[(uint8_t)ALPHABET[i]] = i;
    values['='] = values[' '] = values['\r'] = values['\n'] = IGNORED_CHARACTER;
    uint8_t *output = data;
    for (unsigned accumulator = 0, bit_count = 0; values[(uint8_t)*text] != INVALID_CHARACTER; text++) {
        if (values[(uint8_t)*text] == IGNORED_CHARACTER)
            continue;
        accumulator = accumulator << BITS_PER_DIGIT | values[(uint8_t)*text];
        bit_count += BITS_PER_DIGIT;
        if (bit_count >= 8) {
            bit_count -= 8;
            *output++ = (uint8_t)(accumulator >> bit_count);
        }
    }
    *size = (size_t)(output - data);
    return !*text;
}
