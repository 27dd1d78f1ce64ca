// A custom shader: preprocessed GLSL source and its reflection data. The scene owns all that the structs point to.
#pragma once

#include "base/string_utils.h"
#include "scene/texture.h"

constexpr int MAX_UNIFORM_COMPONENTS = 256;
constexpr int MAX_UNIFORM_TEXTURES = 8;

enum uniform_type : int {
    UNIFORM_FLOAT,
    UNIFORM_INT,
    UNIFORM_UINT,
    UNIFORM_BOOL,
    UNIFORM_TEXTURE,
    UNIFORM_CUBE,
    UNIFORM_VOLUME
};

// A uniform or struct member of a basic type or an array type, with its value.
struct uniform {
    const char *name; // in GL syntax, such as "lights[1].color"
    enum uniform_type type;
    int component_count, element_count; // components per element (0 for a texture), and array length
    int column_count;                   // of a matrix; otherwise 0
    bool used;
    union {
        float *floats;
        uint32_t *integers; // for int, uint and bool
    };
    const struct texture *texture;
};

enum shader_stage : int { STAGE_FRAGMENT, STAGE_VERTEX };

// The #line directives number `files` from first_file_index. Mesa omits the file number from most messages, so it is
// encoded in the line number: file × SOURCE_LINE_STRIDE + line.
constexpr int SOURCE_LINE_STRIDE = 1 << 20;
struct shader {
    char *source;     // preprocessed; defines rf_start(), which must be called first
    char *extensions; // the #extension directives
    int version;      // 100 or 300
    struct string_list files;
    int first_file_index;
    struct string_list defined_names; // global names that the source defines
    struct string_list used_names;    // names reachable from the entry point
    LIST(struct uniform) uniforms;
    bool has_discard, has_loops, calls_lit;
    bool uses_view_blur; // passes a blur to view_color
    // reads_view_depth implies reads_view, and reads_mirror_depth implies reads_mirror.
    bool reads_view, reads_view_depth, reads_mirror, reads_mirror_depth;
};

static inline bool rf_uniform_is_integer(const struct uniform *uniform) {
    return uniform->component_count && uniform->type != UNIFORM_FLOAT;
}
