// Parses the header and the scalar values of a PLY file: ASCII, little-endian or big-endian.
#pragma once

#include "base/string_utils.h"

struct ply_type {
    int size_bytes; // 0 for an absent or unknown type
    bool is_float, is_signed;
};

struct ply_property {
    char name[32];
    struct ply_type type, count_type; // `count_type` is set only for a list
};

struct ply_element {
    char name[32];
    size_t count;
    LIST(struct ply_property) properties;
};

enum ply_format : int { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN };

struct ply_file {
    enum ply_format format;
    LIST(struct ply_element) elements;
    struct string_list texture_names; // from "comment TextureFile" lines
    const char *cursor, *end;         // the unread data
};

// Parses the header. `file` borrows `content`. Call rf_ply_file_finish even on failure.
[[nodiscard]] bool rf_ply_file_init(struct ply_file *file, const struct byte_buffer *content, struct rf_error *error);
void rf_ply_file_finish(struct ply_file *file);
// Reads the next value. Returns false at the end of the data, or at text that is not a number.
[[nodiscard]] bool rf_ply_file_read_number(struct ply_file *file, struct ply_type type, double *number);
