// Reads JSON values, and names their JSON paths in errors. A cursor borrows its value.
#pragma once

#include "base/json.h"
#include "camera/reader.h"

struct json_cursor {
    const json_t *value; // nullptr if it is missing or null
    char path[80];       // such as "frames[3].fl_x"; empty for the root
};

// `key` matches in any letter case.
struct json_cursor rf_json_cursor_get_member(const struct json_cursor *object, const char *key);
struct json_cursor rf_json_cursor_get_element(const struct json_cursor *array, size_t index);
// Fails with the cursor's path and value. `expected` describes a valid value. Returns false.
bool rf_json_cursor_fail(const struct json_cursor *cursor, const char *expected, struct rf_error *error);
// Reads a number from `min` to `max`, which may be written as a string.
[[nodiscard]] bool rf_json_cursor_read_number(const struct json_cursor *cursor, double min, double max, double *number,
                                              struct rf_error *error);
// Reads a member as rf_json_cursor_read_number does. If `*number` is not NaN, it is the default for a missing member.
[[nodiscard]] bool rf_json_cursor_read_member(const struct json_cursor *object, const char *key, double min, double max,
                                              double *number, struct rf_error *error);
// Reads the members that rf_lens_coefficient_names names. A missing one keeps its value in `lens`.
[[nodiscard]] bool rf_json_cursor_read_distortion(const struct json_cursor *object, struct lens_distortion *lens,
                                                  struct rf_error *error);
// Reads three or four rows of an affine matrix, which are nested or in one flat list.
[[nodiscard]] bool rf_json_cursor_read_pose(const struct json_cursor *cursor, struct file_pose *pose,
                                            struct rf_error *error);
