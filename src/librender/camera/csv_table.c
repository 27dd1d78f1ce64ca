#include "camera/csv_table.h"

#include <ctype.h>
#include <string.h>

static constexpr size_t MAX_NUMBER_LENGTH = 64;

static bool is_delimiter(const struct csv_cursor *cursor, char character) {
    return character == cursor->delimiter || (cursor->delimiter == ' ' && character == '\t');
}

// A quote opens only at the start of a cell, so that an inch mark in a note is text. An unclosed quote is text too.
static void read_cell(struct csv_cursor *cursor, struct byte_buffer *cell) {
    const char *text = cursor->text + strspn(cursor->text, cursor->delimiter == ' ' ? " \t" : " ");
    cell->count = 0;
    rf_byte_buffer_append(cell, "", 0);
    for (const char *end; *text == '"' && (end = strchr(text + 1, '"'));) {
        for (const char *inside = text + 1; inside < end; inside++)
            cursor->line_count += *inside == '\n';
        rf_byte_buffer_append(cell, text + 1, (size_t)(end - text - 1) + (end[1] == '"'));
        text = end + 1;
    }
    for (; *text && *text != '\n' && !is_delimiter(cursor, *text); text++)
        rf_byte_buffer_append(cell, text, 1);
    cursor->text = text;
}

bool rf_csv_read_row(struct csv_cursor *cursor, struct csv_row *row) {
    struct byte_buffer cell = {};
    bool has_content = false;
    while (*cursor->text && !has_content) {
        rf_string_list_finish(&row->cells);
        row->line_number = ++cursor->line_count;
        for (bool is_last = false; !is_last; cursor->text += *cursor->text != 0) {
            read_cell(cursor, &cell);
            rf_string_list_append(&row->cells, rf_string_trim((char *)cell.items));
            has_content |= *cell.items != 0;
            is_last = !is_delimiter(cursor, *cursor->text);
        }
        const char *first = row->cells.items[0]; // a spreadsheet's errors, such as #REF!, are not comments
        has_content &= first[0] != '#' || isupper((unsigned char)first[1]);
    }
    LIST_FREE(cell);
    return has_content;
}

// Returns the length of the first of `prefixes` that `text` starts with, or 0.
static size_t get_prefix_length(const char *text, const char *const *prefixes, size_t prefix_count) {
    for (size_t i = 0; i < prefix_count; i++)
        if (strncmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            return strlen(prefixes[i]);
    return 0;
}

// Returns the length of the thousands separator at `text`, or 0. `mark` is the one of '.' and ',' that is not decimal.
static size_t get_separator_length(const char *text, char mark) {
    static const char *const separators[] = {" ", "'", "\u00A0", "\u202F", "\u2019"};
    return *text == mark ? 1 : get_prefix_length(text, separators, ARRAY_SIZE(separators));
}

// A spreadsheet may display U+2212, which becomes an en dash in Windows-1252. Returns 0 if `text` has no minus sign.
static size_t get_minus_sign_length(const char *text) {
    static const char *const signs[] = {"-", "\u2212", "\u2013"};
    return get_prefix_length(text, signs, ARRAY_SIZE(signs));
}

bool rf_csv_parse_number(const char *cell, char decimal_mark, double *number) {
    static constexpr char DIGITS[] = "0123456789";
    char plain[MAX_NUMBER_LENGTH + 1] = "";
    if (strlen(cell) > MAX_NUMBER_LENGTH)
        return false;
    size_t sign_length = get_minus_sign_length(cell);
    size_t length = 0, digit_count = strspn(cell + sign_length, DIGITS);
    if (sign_length)
        plain[length++] = '-';
    cell += sign_length;
    bool may_group = digit_count >= 1 && digit_count <= 3 && *cell != '0';
    while (*cell) {
        size_t separator_length = get_separator_length(cell, decimal_mark == '.' ? ',' : '.');
        if (separator_length && (!may_group || strspn(cell + separator_length, DIGITS) != 3))
            return false;
        cell += separator_length;
        may_group &= isdigit((unsigned char)*cell) != 0;
        sign_length = get_minus_sign_length(cell); // of an exponent
        plain[length++] = (char)(sign_length ? '-' : *cell == decimal_mark ? '.' : *cell);
        cell += MAX(sign_length, 1);
    }
    return !strpbrk(plain, "xX") && rf_string_parse_number(plain, number);
}

char rf_csv_detect_decimal_mark(const char *cell) {
    double number = 0;
    bool fits_point = rf_csv_parse_number(cell, '.', &number), fits_comma = rf_csv_parse_number(cell, ',', &number);
    if (fits_point == fits_comma)
        return 0;
    return (char)(fits_point ? '.' : ',');
}
