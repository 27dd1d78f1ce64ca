// Tokenizes the records of an ASCII or binary FBX file. Records and values borrow the file's content.
#pragma once

#include "base/string_utils.h"

struct fbx_value {
    const char *string; // not NUL-terminated; nullptr for a number
    size_t length;
    double number;
    int64_t integer;
};

struct fbx_number_list {
    double *items;
    size_t count, capacity;
};

struct fbx_record {
    int depth; // 0 for a top-level record
    char name[32];
    struct fbx_value values[7]; // later values are dropped
    size_t value_count;
    const char *array; // start of the encoded array, if the value is one
    size_t array_size; // in bytes; 0 in an ASCII file
};

// Returns the version in a binary file's header, such as 7400, or 0 for any other file.
unsigned rf_fbx_get_binary_version(const struct byte_buffer *file);
// Calls `visit` for each record in file order, and skips malformed data.
void rf_fbx_visit_records(const struct byte_buffer *file, void (*visit)(void *context, const struct fbx_record *record),
                          void *context);
// Replaces `numbers` with the record's array, which is empty if absent or corrupt. With `as_bits`, floats are returned
// as their bit patterns.
void rf_fbx_read_array(const struct fbx_record *record, bool as_bits, struct fbx_number_list *numbers);
bool rf_fbx_value_equals_string(struct fbx_value value, const char *text);
