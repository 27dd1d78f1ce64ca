// State of one glTF import, and validated access to its JSON. On invalid input, every rf_gltf_ function sets an error
// with the JSON path and longjmps to `error_jump`, so readers must allocate only through this interface. An `object`
// parameter may be nullptr, which acts as an empty object.
#pragma once

#include <setjmp.h>

#include "base/json.h"
#include "model/import_state.h"

// Limit on the decoded data of one file.
constexpr size_t GLTF_MAX_DECODED_BYTES = (size_t)4 << 30;
// An absent index. As a `default_value`, marks the member as required.
constexpr size_t GLTF_NONE = SIZE_MAX;

struct gltf_importer {
    struct importer *importer;
    json_t *root;
    struct byte_buffer bin_chunk; // borrowed from a GLB file
    jmp_buf error_jump;
    LIST(void *) scratch_allocations;
    size_t allocated_bytes;
    // Caches, indexed like the file's top-level arrays. Each is a scratch array, or nullptr before its first use.
    struct byte_buffer *buffers, *buffer_views;
    struct accessor *accessors;
    struct gltf_material *materials;
    struct gltf_mesh *meshes;
    int *joint_indices;       // indexed by node
    struct draco_mesh *draco; // the most recently decoded mesh; owned
    size_t variant_index;     // the requested material variant, or GLTF_NONE
};

// Reports an error in member `key` of `json` (an object or array), or in `json` itself if `key` is nullptr.
[[noreturn]] void rf_gltf_fail(struct gltf_importer *gltf, enum rf_error_code code, const json_t *json, const char *key,
                               const char *format, ...) PRINTF_LIKE(5);
// If `ok` is false, reports the importer's current error at `json`.
void rf_gltf_check_result(struct gltf_importer *gltf, const json_t *json, bool ok);
// Counts `count` * `size` bytes against GLTF_MAX_DECODED_BYTES.
void rf_gltf_track_allocation(struct gltf_importer *gltf, const json_t *json, size_t count, size_t size);
// Returns zeroed memory that is freed when the import ends.
[[gnu::returns_nonnull]] void *rf_gltf_allocate_scratch(struct gltf_importer *gltf, const json_t *json, size_t count,
                                                        size_t size);
// Returns zeroed memory that the scene owns.
[[gnu::returns_nonnull]] void *rf_gltf_allocate_persistent(struct gltf_importer *gltf, const json_t *json, size_t count,
                                                           size_t size);

// The three getters return nullptr for an absent member.
const json_t *rf_gltf_get_object(struct gltf_importer *gltf, const json_t *object, const char *key);
const json_t *rf_gltf_get_array(struct gltf_importer *gltf, const json_t *object, const char *key);
const json_t *rf_gltf_get_extension(struct gltf_importer *gltf, const json_t *object, const char *name);
const json_t *rf_gltf_require_object(struct gltf_importer *gltf, const json_t *object, const char *key);
// Returns the object at `index` in `array`.
const json_t *rf_gltf_get_element(struct gltf_importer *gltf, const json_t *array, size_t index);
// Returns the object at `index` in a top-level array such as "nodes", or nullptr for GLTF_NONE.
const json_t *rf_gltf_get_root_element(struct gltf_importer *gltf, const char *array_name, size_t index);
size_t rf_gltf_count_elements(struct gltf_importer *gltf, const char *array_name);

// A `default_value` of nullptr or NaN marks the member as required.
const char *rf_gltf_get_string(struct gltf_importer *gltf, const json_t *object, const char *key,
                               const char *default_value);
float rf_gltf_get_float(struct gltf_importer *gltf, const json_t *object, const char *key, float default_value);
// Leaves `values` unchanged if the member is absent.
void rf_gltf_get_floats(struct gltf_importer *gltf, const json_t *object, const char *key, float *values, size_t count);
bool rf_gltf_get_bool(struct gltf_importer *gltf, const json_t *object, const char *key, bool default_value);
// Returns an integer in [0, 2^32).
size_t rf_gltf_get_uint(struct gltf_importer *gltf, const json_t *object, const char *key, size_t default_value);
// Return the index of the member's value in `choices`, which ends with nullptr, or in `codes`, which ends with 0.
int rf_gltf_get_string_enum(struct gltf_importer *gltf, const json_t *object, const char *key,
                            const char *const *choices, const char *default_value);
int rf_gltf_get_int_enum(struct gltf_importer *gltf, const json_t *object, const char *key, const unsigned *codes,
                         size_t default_value);
// Returns an index below `count`, or GLTF_NONE if the member is absent.
size_t rf_gltf_get_index(struct gltf_importer *gltf, const json_t *object, const char *key, size_t count);
size_t rf_gltf_require_index(struct gltf_importer *gltf, const json_t *object, const char *key, size_t count);
// Returns element `position` of `array`, which must be an index below `count`.
size_t rf_gltf_get_index_at(struct gltf_importer *gltf, const json_t *array, size_t position, size_t count);
