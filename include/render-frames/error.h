// Error codes and messages, shared by both libraries. Valid as C11 and C++17.
#ifndef RENDER_FRAMES_ERROR_H
#define RENDER_FRAMES_ERROR_H

#include <stdbool.h>

// Marks the functions that a library exports.
#define RF_API __attribute__((visibility("default")))
// Marks a function whose result reports a failure.
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
#define RF_NODISCARD [[nodiscard]]
#else
#define RF_NODISCARD __attribute__((warn_unused_result))
#endif

// X(code, value, description). Values are stable. Below 100 the input is at fault, and from 100 on the system is.
#define RF_ERROR_CODES(X)                                                                                              \
    X(RF_OK, 0, "no error")                                                                                            \
    X(RF_ERROR_INVALID_ARGUMENT, 1, "a value has the wrong type or form")                                              \
    X(RF_ERROR_OUT_OF_RANGE, 2, "a value or index is out of range")                                                    \
    X(RF_ERROR_UNKNOWN_NAME, 3, "a name is not defined")                                                               \
    X(RF_ERROR_DUPLICATE_NAME, 4, "a name is used twice or is ambiguous")                                              \
    X(RF_ERROR_MISSING_VALUE, 5, "a required value is missing")                                                        \
    X(RF_ERROR_CONFLICTING_OPTIONS, 6, "options exclude each other")                                                   \
    X(RF_ERROR_LIMIT_EXCEEDED, 7, "the input exceeds a documented limit")                                              \
    X(RF_ERROR_SIZE_MISMATCH, 8, "dimensions that must be equal differ")                                               \
    X(RF_ERROR_EMPTY_INPUT, 9, "there is nothing to render or compare")                                                \
    X(RF_ERROR_FILE_NOT_FOUND, 20, "a file does not exist")                                                            \
    X(RF_ERROR_FILE_READ, 21, "a file cannot be read")                                                                 \
    X(RF_ERROR_FILE_TRUNCATED, 22, "a file ends too early")                                                            \
    X(RF_ERROR_FILE_CORRUPT, 23, "a file violates its format")                                                         \
    X(RF_ERROR_UNSUPPORTED_FORMAT, 24, "a file format or encoding is not supported")                                   \
    X(RF_ERROR_UNSUPPORTED_FEATURE, 25, "the input uses a feature that is not supported")                              \
    X(RF_ERROR_WOULD_OVERWRITE, 26, "the output would replace an unrelated file")                                      \
    X(RF_ERROR_OUTPUT_LOCKED, 27, "another process is writing the output")                                             \
    X(RF_ERROR_STALE_INPUT, 28, "stored results belong to other inputs")                                               \
    X(RF_ERROR_NOT_PERMITTED, 29, "an operation needs an explicit permission")                                         \
    X(RF_ERROR_SYNTAX, 40, "Lua or JSON source has a syntax error")                                                    \
    X(RF_ERROR_SCRIPT, 41, "a Lua script raised an error")                                                             \
    X(RF_ERROR_IMPURE_SCENE, 42, "a scene keeps state between frames")                                                 \
    X(RF_ERROR_INVALID_SCENE, 43, "a scene is inconsistent")                                                           \
    X(RF_ERROR_SHADER, 44, "a shader does not compile or link")                                                        \
    X(RF_ERROR_TIMEOUT, 45, "a script, shader or import exceeded its time limit")                                      \
    X(RF_ERROR_OUT_OF_MEMORY, 100, "out of memory")                                                                    \
    X(RF_ERROR_FILE_WRITE, 101, "a file cannot be written")                                                            \
    X(RF_ERROR_NO_DEVICE, 102, "there is no usable EGL device")                                                        \
    X(RF_ERROR_DRIVER, 103, "the graphics driver failed")                                                              \
    X(RF_ERROR_SUBPROCESS, 104, "a child process failed")                                                              \
    X(RF_ERROR_SYSTEM, 105, "a system call failed")

#define RF_ERROR_ENUMERATOR(code, value, description) code = value,
enum rf_error_code { RF_ERROR_CODES(RF_ERROR_ENUMERATOR) };
#undef RF_ERROR_ENUMERATOR

// Filled by a function that fails, and otherwise left unchanged. It owns no memory.
struct rf_error {
    enum rf_error_code code;
    char message[2048]; // UTF-8: the location, the value found and the remedy
};

// Returns a static string that describes `code`.
static inline const char *rf_error_get_description(enum rf_error_code code) {
#define RF_ERROR_CASE(code, value, description)                                                                        \
    case code:                                                                                                         \
        return description;
    switch (code) { RF_ERROR_CODES(RF_ERROR_CASE) }
#undef RF_ERROR_CASE
    return "unknown error code";
}

// Returns true if the system is at fault, and false if the input is or `code` is RF_OK.
static inline bool rf_error_is_system(enum rf_error_code code) {
    return code >= RF_ERROR_OUT_OF_MEMORY;
}

#endif
