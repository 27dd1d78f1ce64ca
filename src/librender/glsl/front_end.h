// A C interface to glslang's preprocessor and reflection, for GLSL ES. `version` is 100 or 300. Thread-safe.
// Valid as C++.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct front_end_includer {
    // Returns the text for an #include in the file `parent_index`, and sets `*file_index` to the index of the included
    // file; or returns nullptr on error. The text must stay valid until preprocessing ends. `is_system` means <name>.
    const char *(*read_include)(void *context, int parent_index, const char *name, bool is_system, int *file_index);
    void *context;
};

struct front_end_reflector {
    // `gl_type` is a constant such as GL_FLOAT_VEC3. `array_length` is 1 for a uniform that is not an array.
    void (*add_uniform)(void *context, const char *name, unsigned gl_type, int array_length);
    void *context;
};

// `text` has the file index 0. Sets `*output`, which the caller frees, to the preprocessed text. On failure it is
// glslang's log, or nullptr if memory ran out.
[[nodiscard]] bool rf_front_end_preprocess_source(const char *text, int version, struct front_end_includer includer,
                                                  char **output);
// Reports each uniform that main() references. On failure, sets `*log` like `*output` above.
[[nodiscard]] bool rf_front_end_reflect_uniforms(const char *text, int version, struct front_end_reflector reflector,
                                                 char **log);

#ifdef __cplusplus
}
#endif
