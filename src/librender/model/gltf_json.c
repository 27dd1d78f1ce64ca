#include "model/gltf_json.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <string.h>

// Appends the JSON path from `ancestor` to `json`. Returns false if `json` is not a descendant.
static bool append_json_path(struct byte_buffer *path, const json_t *ancestor, const json_t *json) {
    size_t length = path->count, index = 0;
    const char *key = nullptr;
    json_t *child = nullptr;
    if (ancestor == json)
        return true;
    json_object_foreach ((json_t *)ancestor, key, child) {
        rf_string_append_format(path, "%s%s", length ? "." : "", key);
        if (append_json_path(path, child, json))
            return true;
        path->count = length;
    }
    json_array_foreach (ancestor, index, child) {
        rf_string_append_format(path, "[%zu]", index);
        if (append_json_path(path, child, json))
            return true;
        path->count = length;
    }
    return false;
}

[[noreturn]] static void throw_error(struct gltf_importer *gltf, const json_t *json, const char *key) {
    struct byte_buffer path = {};
    append_json_path(&path, gltf->root, json);
    rf_string_append_format(&path, "%s%s", key && *key != '[' && path.count ? "." : "", key ? key : "");
    if (path.count)
        rf_error_add_context(gltf->importer->error, "%s", rf_string_from_buffer(&path));
    LIST_FREE(path);
    longjmp(gltf->error_jump, 1);
}

void rf_gltf_fail(struct gltf_importer *gltf, enum rf_error_code code, const json_t *json, const char *key,
                  const char *format, ...) {
    struct rf_error *error = gltf->importer->error;
    va_list arguments;
    va_start(arguments, format);
    *error = (struct rf_error){.code = code};
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    throw_error(gltf, json, key);
}

void rf_gltf_check_result(struct gltf_importer *gltf, const json_t *json, bool ok) {
    if (!ok)
        throw_error(gltf, json, nullptr);
}

void rf_gltf_track_allocation(struct gltf_importer *gltf, const json_t *json, size_t count, size_t size) {
    size_t byte_count = 0;
    if (ckd_mul(&byte_count, count, size) || byte_count > GLTF_MAX_DECODED_BYTES - gltf->allocated_bytes)
        rf_gltf_fail(gltf, RF_ERROR_LIMIT_EXCEEDED, json, nullptr,
                     "%zu more elements of %zu bytes exceed the limit of %zu GB of decoded data; simplify the model",
                     count, size, GLTF_MAX_DECODED_BYTES >> 30);
    gltf->allocated_bytes += byte_count;
}

void *rf_gltf_allocate_scratch(struct gltf_importer *gltf, const json_t *json, size_t count, size_t size) {
    rf_gltf_track_allocation(gltf, json, count, size);
    return *LIST_ADD(gltf->scratch_allocations, rf_memory_alloc_zeroed(count, size));
}

void *rf_gltf_allocate_persistent(struct gltf_importer *gltf, const json_t *json, size_t count, size_t size) {
    rf_gltf_track_allocation(gltf, json, count, size);
    return rf_scene_allocate(gltf->importer->scene, count * size, nullptr);
}

// Some exporters write null for an absent member.
static const json_t *get_member(struct gltf_importer *gltf, const json_t *object, const char *key, bool required) {
    const json_t *value = json_object_get(object, key);
    if (required && (!value || json_is_null(value)))
        rf_gltf_fail(gltf, RF_ERROR_MISSING_VALUE, object, key, "required member is missing");
    return json_is_null(value) ? nullptr : value;
}

static const char *const json_type_names[] = {
    [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
    [JSON_REAL] = "a number",    [JSON_TRUE] = "true",      [JSON_FALSE] = "false",     [JSON_NULL] = "null"};

static const char *get_type_name(const json_t *value) {
    return value ? json_type_names[json_typeof(value)] : "no value";
}

static const json_t *get_typed_member(struct gltf_importer *gltf, const json_t *object, const char *key, bool required,
                                      json_type type) {
    const json_t *value = get_member(gltf, object, key, required);
    if (value && json_typeof(value) != type)
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, object, key, "expected %s, found %s", json_type_names[type],
                     get_type_name(value));
    return value;
}

const json_t *rf_gltf_get_object(struct gltf_importer *gltf, const json_t *object, const char *key) {
    return get_typed_member(gltf, object, key, false, JSON_OBJECT);
}

const json_t *rf_gltf_require_object(struct gltf_importer *gltf, const json_t *object, const char *key) {
    return get_typed_member(gltf, object, key, true, JSON_OBJECT);
}

const json_t *rf_gltf_get_array(struct gltf_importer *gltf, const json_t *object, const char *key) {
    return get_typed_member(gltf, object, key, false, JSON_ARRAY);
}

const json_t *rf_gltf_get_extension(struct gltf_importer *gltf, const json_t *object, const char *name) {
    return rf_gltf_get_object(gltf, rf_gltf_get_object(gltf, object, "extensions"), name);
}

static const char *format_index_key(size_t index, char key[32]) {
    snprintf(key, 32, "[%zu]", index);
    return key;
}

const json_t *rf_gltf_get_element(struct gltf_importer *gltf, const json_t *array, size_t index) {
    const json_t *element = json_array_get(array, index);
    if (!json_is_object(element))
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, array, format_index_key(index, (char[32]){}),
                     "expected an object, found %s", get_type_name(element));
    return element;
}

const json_t *rf_gltf_get_root_element(struct gltf_importer *gltf, const char *array_name, size_t index) {
    return index == GLTF_NONE ? nullptr
                              : rf_gltf_get_element(gltf, rf_gltf_get_array(gltf, gltf->root, array_name), index);
}

size_t rf_gltf_count_elements(struct gltf_importer *gltf, const char *array_name) {
    return json_array_size(rf_gltf_get_array(gltf, gltf->root, array_name));
}

const char *rf_gltf_get_string(struct gltf_importer *gltf, const json_t *object, const char *key,
                               const char *default_value) {
    const json_t *value = get_typed_member(gltf, object, key, !default_value, JSON_STRING);
    return value ? json_string_value(value) : default_value;
}

// Exporters write FLT_MAX for infinity, and round it up in decimal.
static float convert_to_float(const json_t *number) {
    return (float)CLAMP(json_real_value(number), -FLT_MAX, FLT_MAX);
}

float rf_gltf_get_float(struct gltf_importer *gltf, const json_t *object, const char *key, float default_value) {
    const json_t *value = get_typed_member(gltf, object, key, isnan(default_value), JSON_REAL);
    return value ? convert_to_float(value) : default_value;
}

void rf_gltf_get_floats(struct gltf_importer *gltf, const json_t *object, const char *key, float *values,
                        size_t count) {
    const json_t *array = rf_gltf_get_array(gltf, object, key);
    for (size_t i = 0; array && i < count; i++) {
        if (json_array_size(array) != count || !json_is_real(json_array_get(array, i)))
            rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, object, key,
                         "expected %zu numbers, found %zu elements, of which element %zu is %s", count,
                         json_array_size(array), i, get_type_name(json_array_get(array, i)));
        values[i] = convert_to_float(json_array_get(array, i));
    }
}

bool rf_gltf_get_bool(struct gltf_importer *gltf, const json_t *object, const char *key, bool default_value) {
    const json_t *value = get_member(gltf, object, key, false);
    if (value && !json_is_boolean(value))
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, object, key, "expected true or false, found %s",
                     get_type_name(value));
    return value ? json_is_true(value) : default_value;
}

// `value` is the member `key` of `json`.
static size_t convert_to_uint(struct gltf_importer *gltf, const json_t *json, const char *key, const json_t *value) {
    double number = json_real_value(value);
    if (!json_is_real(value))
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, json, key, "expected an integer, found %s", get_type_name(value));
    if (number < 0 || number > UINT32_MAX || number != floor(number))
        rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, json, key, "expected an integer from 0 to %u, found %.10g",
                     UINT32_MAX, number);
    return (size_t)number;
}

size_t rf_gltf_get_uint(struct gltf_importer *gltf, const json_t *object, const char *key, size_t default_value) {
    const json_t *value = get_member(gltf, object, key, default_value == GLTF_NONE);
    return value ? convert_to_uint(gltf, object, key, value) : default_value;
}

int rf_gltf_get_string_enum(struct gltf_importer *gltf, const json_t *object, const char *key,
                            const char *const *choices, const char *default_value) {
    struct suggestion suggestion = {.unknown_name = rf_gltf_get_string(gltf, object, key, default_value)};
    int choice = rf_string_find_choice(suggestion.unknown_name, choices);
    if (choice >= 0)
        return choice;
    rf_suggestion_add_candidates(&suggestion, choices);
    rf_gltf_fail(gltf, RF_ERROR_UNKNOWN_NAME, object, key, "unknown value '%s'; %s", suggestion.unknown_name,
                 rf_suggestion_format_message(&suggestion));
}

int rf_gltf_get_int_enum(struct gltf_importer *gltf, const json_t *object, const char *key, const unsigned *codes,
                         size_t default_value) {
    size_t code = rf_gltf_get_uint(gltf, object, key, default_value);
    for (int i = 0; codes[i]; i++)
        if (codes[i] == code)
            return i;
    rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, object, key, "%zu is not a valid glTF constant for this member", code);
}

static size_t convert_to_index(struct gltf_importer *gltf, const json_t *json, const char *key, const json_t *value,
                               size_t count) {
    size_t index = convert_to_uint(gltf, json, key, value);
    if (index >= count)
        rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, json, key, "index %zu is out of range for %zu elements", index,
                     count);
    return index;
}

size_t rf_gltf_get_index(struct gltf_importer *gltf, const json_t *object, const char *key, size_t count) {
    return get_member(gltf, object, key, false) ? rf_gltf_require_index(gltf, object, key, count) : GLTF_NONE;
}

size_t rf_gltf_require_index(struct gltf_importer *gltf, const json_t *object, const char *key, size_t count) {
    return convert_to_index(gltf, object, key, get_member(gltf, object, key, true), count);
}

size_t rf_gltf_get_index_at(struct gltf_importer *gltf, const json_t *array, size_t position, size_t count) {
    return convert_to_index(gltf, array, format_index_key(position, (char[32]){}), json_array_get(array, position),
                            count);
}
