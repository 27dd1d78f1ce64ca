// Jansson wrappers that accept arbitrary strings and numbers. A returned `json_t *` is a new reference.
#pragma once

#include <jansson.h>

#include "base/string_utils.h"

// If `text` is not valid UTF-8, each non-ASCII byte becomes a question mark.
[[nodiscard]] json_t *rf_json_create_string(const char *text);
// Returns JSON null for NaN and infinity.
[[nodiscard]] json_t *rf_json_create_number(double number);
// Takes ownership of `value`. `key` is sanitized as by rf_json_create_string.
void rf_json_set_member(json_t *object, const char *key, json_t *value);
// Returns "" if the member is missing or is not a string.
const char *rf_json_get_string_member(const json_t *object, const char *key);
// Skips a byte order mark. Returns nullptr if `content` is not valid JSON.
[[nodiscard]] json_t *rf_json_parse(const struct byte_buffer *content);
// Appends `value` and a newline to `text`. `flags` are those of json_dumps.
void rf_json_serialize(struct byte_buffer *text, const json_t *value, size_t flags);
