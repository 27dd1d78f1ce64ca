#include "camera/json_cursor.h"

#include <stdio.h>
#include <string.h>

// A path is at most a few names and indices long, so it is never truncated.
static struct json_cursor make_child(const struct json_cursor *parent, const json_t *value, const char *suffix) {
    struct json_cursor child = *parent;
    child.value = json_is_null(value) ? nullptr : value;
    strncat(child.path, suffix, sizeof child.path - strlen(child.path) - 1);
    return child;
}

struct json_cursor rf_json_cursor_get_member(const struct json_cursor *object, const char *key) {
    const json_t *value = json_object_get(object->value, key);
    const char *name = nullptr;
    json_t *member = nullptr;
    json_object_foreach ((json_t *)object->value, name, member)
        value = !value && strcasecmp(name, key) == 0 ? member : value;
    char suffix[sizeof object->path];
    snprintf(suffix, sizeof suffix, "%s%s", *object->path ? "." : "", key);
    return make_child(object, value, suffix);
}

struct json_cursor rf_json_cursor_get_element(const struct json_cursor *array, size_t index) {
    char suffix[32];
    snprintf(suffix, sizeof suffix, "[%zu]", index);
    return make_child(array, json_array_get(array->value, index), suffix);
}

bool rf_json_cursor_fail(const struct json_cursor *cursor, const char *expected, struct rf_error *error) {
    constexpr int max_shown_length = 60;
    if (!cursor->value)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "%s: the value is missing; expected %s", cursor->path, expected);
    char *text = json_dumps(cursor->value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
    rf_error_set(error, RF_ERROR_INVALID_ARGUMENT, "%s: found %.*s%s; expected %s", cursor->path, max_shown_length,
                 text ? text : "", text && strlen(text) > max_shown_length ? "..." : "", expected);
    free(text);
    return false;
}

bool rf_json_cursor_read_number(const struct json_cursor *cursor, double min, double max, double *number,
                                struct rf_error *error) {
    *number = json_number_value(cursor->value);
    if (!json_is_number(cursor->value) &&
        !(json_is_string(cursor->value) && rf_string_parse_number(json_string_value(cursor->value), number)))
        return rf_json_cursor_fail(cursor, "a number", error);
    if (!(*number >= min && *number <= max))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "%s: found %g; expected %g to %g", cursor->path, *number, min, max);
    return true;
}

bool rf_json_cursor_read_member(const struct json_cursor *object, const char *key, double min, double max,
                                double *number, struct rf_error *error) {
    struct json_cursor member = rf_json_cursor_get_member(object, key);
    return member.value || isnan(*number) ? rf_json_cursor_read_number(&member, min, max, number, error) : true;
}

bool rf_json_cursor_read_pose(const struct json_cursor *cursor, struct file_pose *pose, struct rf_error *error) {
    constexpr double tolerance = 1e-4;
    size_t length = json_array_size(cursor->value);
    bool is_nested = json_is_array(json_array_get(cursor->value, 0));
    size_t count = is_nested ? 4 * length : length;
    if (count != 12 && count != 16)
        return rf_json_cursor_fail(cursor, "a 4x4 or 3x4 matrix, row by row", error);
    for (size_t i = 0; i < count; i++) {
        struct json_cursor row = is_nested ? rf_json_cursor_get_element(cursor, i / 4) : *cursor;
        if (is_nested && json_array_size(row.value) != 4)
            return rf_json_cursor_fail(&row, "a row of 4 numbers", error);
        struct json_cursor element = rf_json_cursor_get_element(&row, is_nested ? i % 4 : i);
        double number = 0;
        if (!rf_json_cursor_read_number(&element, -MAX_FILE_COORDINATE, MAX_FILE_COORDINATE, &number, error))
            return false;
        if (i < 12)
            pose->rows[i / 4][i % 4] = number;
        else if (fabs(number - (i == 15)) > tolerance)
            return rf_json_cursor_fail(&element, "a last row of 0, 0, 0, 1; a column-major matrix must be transposed",
                                       error);
    }
    return true;
}

bool rf_json_cursor_read_distortion(const struct json_cursor *object, struct lens_distortion *lens,
                                    struct rf_error *error) {
    for (size_t i = 0; i < DISTORTION_COEFFICIENT_COUNT; i++) {
        double value = lens->coefficients[i];
        if (!rf_json_cursor_read_member(object, rf_lens_coefficient_names[i], -MAX_FILE_COORDINATE, MAX_FILE_COORDINATE,
                                        &value, error))
            return false;
        lens->coefficients[i] = (float)value;
    }
    return true;
}
