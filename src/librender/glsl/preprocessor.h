// Preprocessing and tokenization of users' GLSL: expands includes and macros, and evaluates conditionals.
// A `line` encodes both file and line, as file index * SOURCE_LINE_STRIDE + line number.
#pragma once

#include "scene/scene.h"

constexpr int MAX_SHADER_FILES = 100;
constexpr size_t MAX_SHADER_BYTES = 1 << 20; // of all files together; also the maximum token count

struct shader_source {
    const char *name;
    const char *text; // nullptr to read the file `name`
};

struct token {
    const char *text; // in preprocessed_source.token_storage
    int line;
};

// A directive of the VS Code Shader Toy extension, such as #iChannel0 "self".
struct directive {
    char *text; // without the "#"
    int line;
    bool is_active; // neither in a comment nor excluded by a conditional
};

struct preprocessed_source {
    // Inputs, which the caller sets:
    int version, first_file_index;
    bool is_image_shader;      // defines Shadertoy's HW_PERFORMANCE, and allows directives
    const char *defined_macro; // or nullptr
    // Outputs, which must start zeroed and which this struct owns:
    struct string_list files;
    struct string_list file_contents; // of each file, with LF line endings and with its comments
    LIST(struct token) tokens;        // an empty token follows the last one
    LIST(struct directive) directives;
    struct byte_buffer extensions; // the #extension lines
    int declared_version;          // of the #version line, or 0
    bool declares_desktop_version;
    char *token_storage;
};

// Preprocesses the concatenation of `sources`, and records the files that it reads among the scene's inputs.
// Call rf_preprocessed_source_finish after a failure too.
[[nodiscard]] bool rf_preprocess_sources(struct scene *scene, struct preprocessed_source *result,
                                         const struct shader_source *sources, size_t source_count,
                                         struct rf_error *error);
void rf_preprocessed_source_finish(struct preprocessed_source *source);
// Prepends the file name and line number of `line` to the error's message, and returns false.
bool rf_preprocessed_source_fail_at_line(const struct preprocessed_source *source, int line, struct rf_error *error);
// Sets RF_ERROR_SHADER from the first error in a glslang log, or RF_ERROR_OUT_OF_MEMORY if `log` is nullptr.
// Returns false.
bool rf_preprocessed_source_report_log(const struct preprocessed_source *source, const char *log,
                                       struct rf_error *error);
