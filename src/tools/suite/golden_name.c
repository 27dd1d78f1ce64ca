#include "suite/golden_name.h"

#include <ctype.h>
#include <string.h>

#include "base/cleanup.h"
#include "report/result_entry.h"

static constexpr char ESCAPED_PREFIX[] = "./";

char *rf_golden_name_encode(const char *file_name) {
    AUTO_STRING char *sanitized = rf_result_sanitize_utf8(rf_string_duplicate(file_name));
    if (strcmp(sanitized, file_name) == 0)
        return rf_string_duplicate(file_name);
    struct byte_buffer text = {};
    rf_string_append_format(&text, "%s", ESCAPED_PREFIX);
    for (const uint8_t *byte = (const uint8_t *)file_name; *byte; byte++)
        rf_string_append_format(&text, *byte == '%' || *byte > 0x7F ? "%%%02X" : "%c", *byte);
    return (char *)text.items;
}

char *rf_golden_name_decode(const char *text) {
    if (strncmp(text, ESCAPED_PREFIX, strlen(ESCAPED_PREFIX)) != 0)
        return rf_string_duplicate(text);
    AUTO_BUFFER struct byte_buffer name = {};
    for (const char *next = text + strlen(ESCAPED_PREFIX); *next;) {
        bool is_escape = *next == '%' && isxdigit((uint8_t)next[1]) && isxdigit((uint8_t)next[2]);
        uint8_t byte = is_escape ? (uint8_t)strtoul((char[]){next[1], next[2], 0}, nullptr, 16) : (uint8_t)*next;
        rf_byte_buffer_append(&name, &byte, 1);
        next += is_escape ? 3 : 1;
    }
    return rf_string_duplicate(rf_string_from_buffer(&name));
}
