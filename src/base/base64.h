// Base64 encoding and decoding (RFC 4648).
#pragma once

#include "base/string_utils.h"

// Appends the padded encoding of `data` to `text`, without a terminating zero.
void rf_base64_encode(struct byte_buffer *text, const struct byte_buffer *data);
// Writes `*size` bytes to `data`, which needs three bytes per four characters. Ignores padding and whitespace.
// Returns false if `text` has any other character outside the alphabet.
[[nodiscard]] bool rf_base64_decode(const char *text, uint8_t *data, size_t *size);
