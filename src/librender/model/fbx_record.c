#include "model/fbx_record.h"

#include <string.h>

#include "base/deflate.h"
#include "image/image.h"

static const char binary_magic[] = "Kaydara FBX Binary  \0\x1A";

static constexpr size_t MAX_DEFLATE_RATIO = 1032;

struct record_visitor {
    void (*visit)(void *context, const struct fbx_record *record);
    void *context;
    size_t header_field_bytes; // size of each field in a binary record's header
};

bool rf_fbx_value_equals_string(struct fbx_value value, const char *text) {
    return value.string && value.length == strlen(text) && memcmp(value.string, text, value.length) == 0;
}

// Returns the end of the values.
static const char *read_text_values(struct fbx_record *record, const char *cursor) {
    while (*(cursor += strspn(cursor, " \t,")) && !strchr("\r\n{", *cursor) &&
           record->value_count < ARRAY_SIZE(record->values)) {
        bool quoted = *cursor == '"';
        size_t length = quoted ? strcspn(++cursor, "\"\r\n") : strcspn(cursor, " \t,\r\n{");
        record->values[record->value_count++] =
            quoted ? (struct fbx_value){.string = cursor, .length = length}
                   : (struct fbx_value){.number = strtod(cursor, nullptr), .integer = strtoll(cursor, nullptr, 10)};
        if (*cursor == '*' && !quoted) // "*COUNT { a: NUMBERS }"
            record->array = cursor + strcspn(cursor, ":}");
        cursor += length + (cursor[length] == '"');
    }
    return cursor;
}

// Each line is "Name: value, value", and may open or close a block.
static void visit_text_records(const struct record_visitor *visitor, const char *cursor) {
    for (int depth = 0; *(cursor += strspn(cursor, " \t\r\n")); cursor += strcspn(cursor, "\r\n")) {
        struct fbx_record record = {.depth = depth};
        size_t length = strcspn(cursor, ":\r\n");
        depth -= *cursor == '}';
        if (*cursor == ';' || cursor[length] != ':' || length >= sizeof record.name)
            continue;
        memcpy(record.name, cursor, length);
        cursor = read_text_values(&record, cursor + length + 1);
        depth += *cursor == '{';
        visitor->visit(visitor->context, &record);
    }
}

static uint64_t read_uint(const void *cursor, size_t size) {
    uint64_t value = 0;
    memcpy(&value, cursor, size);
    return value;
}

// Returns the size in bytes for an FBX type code, or 0 for a non-numeric type.
static size_t get_scalar_size(char type) {
    return !type ? 0 : strchr("IFif", type) ? 4 : strchr("LDld", type) ? 8 : 0;
}

static struct fbx_value read_scalar(const void *cursor, char type) {
    uint64_t bits = read_uint(cursor, get_scalar_size(type));
    struct fbx_value value = {.integer = get_scalar_size(type) == 4 ? (int32_t)bits : (int64_t)bits};
    value.number = strchr("Ff", type) ? rf_float_from_bits((uint32_t)bits) : (double)value.integer;
    if (strchr("Dd", type))
        memcpy(&value.number, cursor, sizeof value.number);
    return value;
}

// Stops at the first value that is neither a string nor a scalar of 4 or 8 bytes.
static void read_binary_values(struct fbx_record *record, const char *cursor, const char *end) {
    for (; record->value_count < ARRAY_SIZE(record->values) && end - cursor > 4; record->value_count++) {
        char type = *cursor++;
        size_t size = type == 'S' ? 4 + read_uint(cursor, 4) : get_scalar_size(type);
        if (size && type >= 'a') {
            record->array = cursor - 1;
            record->array_size = (size_t)(end - record->array);
        }
        if (!size || record->array || size > (size_t)(end - cursor))
            return;
        record->values[record->value_count] =
            type == 'S' ? (struct fbx_value){.string = cursor + 4, .length = size - 4} : read_scalar(cursor, type);
        cursor += size;
    }
}

// Record layout: end offset, value count, size of the values, name length, name, values, child records.
static void visit_binary_records(const struct record_visitor *visitor, const char *file, size_t offset, size_t end,
                                 int depth) {
    constexpr int MAX_DEPTH = 4;
    size_t field_size = visitor->header_field_bytes, header_size = 3 * field_size + 1;
    while (end - offset > header_size) {
        size_t next_offset = read_uint(file + offset, field_size),
               values_size = read_uint(file + offset + 2 * field_size, field_size),
               name_length = (uint8_t)file[offset + header_size - 1];
        size_t values_offset = offset + header_size + name_length;
        if (next_offset > end || next_offset < values_offset || values_size > next_offset - values_offset)
            return;
        struct fbx_record record = {.depth = depth};
        memcpy(record.name, file + offset + header_size, MIN(name_length, sizeof record.name - 1));
        read_binary_values(&record, file + values_offset, file + values_offset + values_size);
        visitor->visit(visitor->context, &record);
        if (depth < MAX_DEPTH)
            visit_binary_records(visitor, file, values_offset + values_size, next_offset, depth + 1);
        offset = next_offset;
    }
}

unsigned rf_fbx_get_binary_version(const struct byte_buffer *file) {
    bool is_binary =
        file->count > sizeof binary_magic + 4 && memcmp(file->items, binary_magic, sizeof binary_magic - 1) == 0;
    return is_binary ? (unsigned)read_uint(file->items + sizeof binary_magic, 4) : 0;
}

void rf_fbx_visit_records(const struct byte_buffer *file, void (*visit)(void *context, const struct fbx_record *record),
                          void *context) {
    constexpr unsigned FIRST_64_BIT_VERSION = 7500;
    unsigned version = rf_fbx_get_binary_version(file);
    struct record_visitor visitor = {
        .visit = visit, .context = context, .header_field_bytes = version >= FIRST_64_BIT_VERSION ? 8 : 4};
    if (version)
        visit_binary_records(&visitor, rf_string_from_buffer(file), sizeof binary_magic + 4, file->count, 0);
    else
        visit_text_records(&visitor, rf_string_from_buffer(file));
}

// Array layout: type code, element count, deflate flag, stored size, data.
static void read_binary_array(const struct fbx_record *record, bool as_bits, struct fbx_number_list *numbers) {
    constexpr size_t HEADER_SIZE = 13;
    if (record->array_size < HEADER_SIZE)
        return;
    char type = (char)(as_bits ? 'i' : *record->array);
    const char *data = record->array + HEADER_SIZE;
    size_t count = read_uint(record->array + 1, 4), size = count * get_scalar_size(type),
           stored_size = MIN(read_uint(record->array + 9, 4), record->array_size - HEADER_SIZE);
    bool deflated = read_uint(record->array + 5, 4);
    if (size > MIN(stored_size * (deflated ? MAX_DEFLATE_RATIO : 1), INT32_MAX))
        return;
    char *inflated = deflated ? rf_memory_realloc(nullptr, size + 1, 1) : nullptr;
    if (deflated && !rf_deflate_decompress_exact(data, stored_size, inflated, size))
        count = 0;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(*numbers, read_scalar((deflated ? inflated : data) + i * get_scalar_size(type), type).number);
    free(inflated);
}

void rf_fbx_read_array(const struct fbx_record *record, bool as_bits, struct fbx_number_list *numbers) {
    numbers->count = 0;
    if (record->array_size)
        read_binary_array(record, as_bits, numbers);
    for (const char *cursor = record->array; cursor && !record->array_size && (*cursor == ':' || *cursor == ',');
         cursor += strspn(cursor, " \t\r\n")) {
        const char *start = cursor + 1;
        double number = strtod(start, (char **)&cursor);
        // ASCII files store bit patterns as integers, but those from before 2012 store the floats.
        bool is_float = strcspn(start, ".eE,}") < (size_t)(cursor - start) || fabs(number) < UINT16_MAX;
        LIST_PUSH(*numbers, as_bits && is_float ? rf_float_to_bits((float)number) : number);
    }
}
