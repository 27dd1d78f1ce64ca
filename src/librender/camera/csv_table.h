// Splits delimited text into rows of cells, and parses their numbers in the notation of the spreadsheet's locale.
#pragma once

#include "base/string_utils.h"

struct csv_row {
    struct string_list cells; // unquoted and trimmed
    size_t line_number;       // of its first line, from 1
};

struct csv_cursor {
    const char *text;  // the remainder, with LF line ends
    size_t line_count; // consumed so far
    char delimiter;    // a space stands for any run of blanks
};

// Replaces `row` with the next row that is neither empty nor a # comment. Returns false at the end of the text.
bool rf_csv_read_row(struct csv_cursor *cursor, struct csv_row *row);
// Returns '.' or ',' if `cell` is a number whose decimal mark can only be that, and otherwise 0.
char rf_csv_detect_decimal_mark(const char *cell);
// Returns true if all of `cell` is a finite number, with optional digit grouping.
[[nodiscard]] bool rf_csv_parse_number(const char *cell, char decimal_mark, double *number);
