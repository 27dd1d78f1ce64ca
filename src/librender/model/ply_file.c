#include "model/ply_file.h"

#include <stdio.h>
#include <string.h>

#include "image/image.h"

static struct ply_type parse_type(const char *name) {
    static const char *const names[] = {"char",  "uchar",  "short",   "ushort",  "int",   "uint",
                                        "float", "double", "int8",    "uint8",   "int16", "uint16",
                                        "int32", "uint32", "float32", "float64", nullptr};
    static const struct ply_type types[] = {{1, false, true}, {1}, {2, false, true}, {2},
                                            {4, false, true}, {4}, {4, true},        {8, true}};
    int choice = rf_string_find_choice(name, names);
    return choice < 0 ? (struct ply_type){} : types[(size_t)choice % ARRAY_SIZE(types)];
}

static bool parse_property(struct ply_file *file, const char *line) {
    struct ply_property property = {};
    char type[32] = "", count_type[32] = "";
    bool is_list = sscanf(line, "property list %31s %31s %31s", count_type, type, property.name) == 3;
    if (!file->elements.count || (!is_list && sscanf(line, "property %31s %31s", type, property.name) != 2))
        return false;
    property.type = parse_type(type);
    property.count_type = parse_type(count_type);
    LIST_PUSH(file->elements.items[file->elements.count - 1].properties, property);
    return property.type.size_bytes && is_list == (property.count_type.size_bytes > 0);
}

// Returns false if `line` is malformed. Ignores unknown keywords.
static bool parse_header_line(struct ply_file *file, const char *line) {
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian", nullptr};
    struct ply_element element = {};
    char keyword[32] = "", name[32] = "", count_text[32] = "";
    int argument_offset = 0;
    sscanf(line, "%31s %31s %n%31s", keyword, name, &argument_offset, count_text);
    if (strcmp(keyword, "comment") == 0 && strcasecmp(name, "TextureFile") == 0 && argument_offset)
        rf_string_list_append(&file->texture_names, line + argument_offset);
    if (strcmp(keyword, "format") == 0) {
        file->format = (enum ply_format)MAX(rf_string_find_choice(name, formats), 0);
        return rf_string_find_choice(name, formats) >= 0;
    }
    if (strcmp(keyword, "property") == 0)
        return parse_property(file, line + strspn(line, " \t"));
    if (strcmp(keyword, "element") != 0)
        return true;
    double count = 0;
    if (!rf_string_parse_number(count_text, &count) || count < 0 || count > UINT32_MAX)
        return false;
    memcpy(element.name, name, sizeof element.name);
    element.count = (size_t)count;
    LIST_PUSH(file->elements, element);
    return true;
}

bool rf_ply_file_init(struct ply_file *file, const struct byte_buffer *content, struct rf_error *error) {
    constexpr int MAX_HEADER_LINES = 10'000;
    *file = (struct ply_file){.cursor = rf_string_from_buffer(content),
                              .end = rf_string_from_buffer(content) + content->count};
    // Binary data may start with any byte, so the first line determines the header's line ending.
    const char *first_line_end = file->cursor + strcspn(file->cursor, "\r\n");
    bool uses_cr_endings = first_line_end[0] == '\r' && first_line_end[1] != '\n';
    for (int line_number = 1; line_number < MAX_HEADER_LINES; line_number++) {
        char *line = rf_string_trim(rf_string_format("%.*s", (int)strcspn(file->cursor, "\r\n"), file->cursor));
        bool is_last_line = strcmp(line, "end_header") == 0, ok = parse_header_line(file, line);
        if (!ok)
            rf_error_set(error, RF_ERROR_FILE_CORRUPT, "line %d of the PLY header is invalid: '%.80s'", line_number,
                         line);
        free(line);
        file->cursor += strcspn(file->cursor, uses_cr_endings ? "\r" : "\n");
        if (!ok)
            return false;
        if (!*file->cursor++)
            break;
        if (is_last_line)
            return true;
    }
    return FAIL(error, RF_ERROR_FILE_TRUNCATED, "the PLY header has no end_header line within %d lines",
                MAX_HEADER_LINES);
}

void rf_ply_file_finish(struct ply_file *file) {
    LIST_FOR_EACH (element, file->elements)
        LIST_FREE(element->properties);
    LIST_FREE(file->elements);
    rf_string_list_finish(&file->texture_names);
}

bool rf_ply_file_read_number(struct ply_file *file, struct ply_type type, double *number) {
    const char *start = file->cursor;
    if (file->format == PLY_ASCII) {
        *number = strtod(start, (char **)&file->cursor);
        return file->cursor != start;
    }
    if (file->end - start < type.size_bytes)
        return false;
    file->cursor += type.size_bytes;
    uint64_t bits = 0;
    for (int i = 0; i < type.size_bytes; i++)
        bits = bits << 8 | (uint8_t)start[file->format == PLY_BIG_ENDIAN ? i : type.size_bytes - 1 - i];
    uint64_t sign_bit = type.is_signed ? UINT64_C(1) << (8 * type.size_bytes - 1) : 0;
    if (!type.is_float)
        *number = (double)((int64_t)(bits ^ sign_bit) - (int64_t)sign_bit);
    else if (type.size_bytes == sizeof(double))
        memcpy(number, &bits, sizeof *number);
    else
        *number = rf_float_from_bits((uint32_t)bits);
    return true;
}
