// The state of loading a scene file. A script only builds tables, called declarations, which are read after it returns.
// All readers run inside rf_script_call_protected, and raise Lua errors. The scene owns the loader.
#pragma once

#include "scene/input.h"
#include "script/request.h"
#include "script/script.h"

struct loader;
struct field;

// Converts the value on top of the Lua stack into `*value`, and leaves the stack unchanged.
typedef void field_reader(struct loader *loader, const struct field *field, void *value);

// Describes one field of a declaration. A table of fields ends with a row that has no name.
struct field {
    const char *name;
    field_reader *read;
    size_t offset;              // of the destination, in field_set.values
    double min, max;            // inclusive; if both are 0, any finite number is valid
    const char *const *choices; // the names of an enum's values, followed by nullptr
    bool is_constant;           // cannot be a function of time
    enum shader_stage stage;    // for a shader
    bool is_integer;            // for a uniform: components are stored as integers
    bool is_cube_map;           // for a texture
    bool is_data_texture;       // for a texture: texels are linear data, not sRGB colors
    int component_count;        // per element of a uniform; for a point list, the minimum per point
    int array_length;           // of a uniform; for a point list, the maximum
};

// A table of fields, or nullptr, and the struct that it fills.
struct field_set {
    const struct field *fields;
    void *values;
};

// A field whose value is a function of time.
struct field_binding {
    struct field field;
    void *value; // the destination
    const char *source_location;
};

// The loader's tables in the Lua registry.
enum registry_table : int {
    REGISTRY_FUNCTIONS, // the function of each binding, at its index + 1
    REGISTRY_SOURCES,   // the text of each script, by path
    REGISTRY_CACHE,     // C objects, by the declaration, file or shape that they were created from
    REGISTRY_WORLDS,    // a list of declarations
    REGISTRY_PATHS,     // a list of declarations
    REGISTRY_INCLUDES,  // the result of each included script, by path
    REGISTRY_OBJECTS,   // a list of the declarations of nodes
    REGISTRY_TABLE_COUNT,
};

struct loader {
    struct script script;
    lua_State *lua;
    struct scene *scene;
    struct scene_request request; // its pointers are valid only until `is_loaded` is set
    int registry_refs[REGISTRY_TABLE_COUNT];
    LIST(struct field_binding) bindings;
    const char *source_location;       // "file:line" of the current declaration
    bool is_loaded;                    // if set, readers call functions of time instead of binding them
    struct animation_time time_sample; // the arguments for functions of time
    uint64_t state_hash;               // of the Lua state after loading, for the purity check
    size_t reserved_bytes;             // the total of rf_loader_reserve_memory
    struct byte_buffer file_buffer;    // the last file read; owned here so that a Lua error cannot leak it
};

static inline struct loader *rf_loader_get_from_state(lua_State *lua) {
    return rf_script_get_from_state(lua)->owner;
}

static inline void rf_loader_push_registry_table(struct loader *loader, enum registry_table table) {
    lua_rawgeti(loader->lua, LUA_REGISTRYINDEX, loader->registry_refs[table]);
}

// Raises an error at the current declaration: at the line of `field_name`, if that is not nullptr and can be found.
[[noreturn]] [[gnu::format(printf, 4, 5)]] void rf_loader_raise_error(struct loader *loader, enum rf_error_code code,
                                                                      const char *field_name, const char *format, ...);
// The same, with the code and the message of `error`.
[[noreturn]] void rf_loader_forward_error(struct loader *loader, const char *field_name, const struct rf_error *error);
// Adds a warning to the scene, located like an error, once for each source location and field.
void rf_loader_add_warning(struct loader *loader, const char *field_name, const char *text);
// Accounts for count * size bytes that a declaration is about to allocate outside Lua. Raises an error if the total
// exceeds SCRIPT_MAX_MEMORY_BYTES.
void rf_loader_reserve_memory(struct loader *loader, size_t count, size_t size);
// Returns the object that is cached under the Lua value at `key_index`, or nullptr.
void *rf_loader_get_cached(struct loader *loader, int key_index);
void rf_loader_set_cached(struct loader *loader, int key_index, const void *object);
// Resolves the file `name` relative to the script of the current declaration. Pushes and returns the path.
const char *rf_loader_push_resolved_path(struct loader *loader, const char *name);
// Appends the value on top of the stack to a registry table that is a list, and leaves it on the stack.
void rf_loader_append_to_registry(struct loader *loader, enum registry_table table);
