#include "base/json.h"

#include <math.h>

json_t *rf_json_create_string(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = rf_string_duplicate(text);
    for (char *cursor = ascii; *cursor; cursor++)
        if (*cursor & 0x80)
            *cursor = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *rf_json_create_number(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

void rf_json_set_member(json_t *object, const char *key, json_t *value) {
    json_t *sanitized_key = rf_json_create_string(key);
    json_object_set_new(object, json_string_value(sanitized_key), value);
    json_decref(sanitized_key);
}

const char *rf_json_get_string_member(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_t *rf_json_parse(const struct byte_buffer *content) {
    return json_loads(rf_string_skip_bom(rf_string_from_buffer(content)), 0, nullptr);
}

static int append_chunk(const char *chunk, size_t size, void *text) {
    rf_byte_buffer_append(text, chunk, size);
    return 0;
}

void rf_json_serialize(struct byte_buffer *text, const json_t *value, size_t flags) {
    json_dump_callback(value, append_chunk, text, flags);
    rf_string_append_format(text, "\n");
}
