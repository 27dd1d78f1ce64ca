// Readers that validate Lua values against a struct field and store them. Each works on the value on top of the stack,
// leaves it there unless stated otherwise, and raises a Lua error for invalid input.
#pragma once

#include "script/declaration.h"

// Reads a table into `sets`. Unknown keys are errors, and so are list items unless `has_list`. Skips the fields that
// the table at `override_index` also has; 0 means no such table.
void rf_field_read_table(struct loader *loader, const struct field_set *sets, size_t set_count, bool has_list,
                         int override_index);
// Reads the value, or binds it if it is a function of time, and pops it.
void rf_field_read_or_bind(struct loader *loader, const struct field *field, void *value);
// Calls the function with loader->time_sample, and replaces it with its result. `salt` selects its random sequence.
void rf_field_call_function(struct loader *loader, uint64_t salt);
// Raises RF_ERROR_INVALID_ARGUMENT. In these three functions, `expected` describes a valid value, such as "a string".
[[noreturn]] void rf_field_raise_value_error(struct loader *loader, const struct field *field, const char *expected);
// Reads a list of `min_count` to `max_count` numbers, and returns their count.
int rf_field_read_number_list(struct loader *loader, const struct field *field, float *numbers, int min_count,
                              int max_count, const char *expected);
// Returns the length of a list, which must be from `min_count` to `max_count`.
size_t rf_field_check_list_length(struct loader *loader, const struct field *field, size_t min_count, size_t max_count,
                                  const char *expected);

// The comments give the type of the destination.
field_reader rf_field_read_number;  // float
field_reader rf_field_read_integer; // int
field_reader rf_field_read_boolean; // bool
field_reader rf_field_read_enum;    // int: the index in field->choices
field_reader rf_field_read_string;  // const char *, owned by the scene
field_reader rf_field_read_vec3;    // vec3s
field_reader rf_field_read_scale;   // vec3s; a single number sets all components
field_reader rf_field_read_vec2;    // float[2]; a single number sets both
field_reader rf_field_read_color;   // vec3s, in linear RGB
field_reader rf_field_read_points;  // struct point_list
field_reader rf_field_skip_value;   // none: for a field that other code reads
