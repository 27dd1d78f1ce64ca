// Compiles and links GLSL programs, and sets their uniforms.
#pragma once

#include <GLES3/gl31.h>

#include "base/error.h"
#include "command/resource.h"

// A GL program, as code outside gpu/ holds it. 0 means none.
typedef GLuint program_handle;

// Returns a program, which the caller destroys, or 0 on error. Frees the sources of `desc`. With file maps, an error is
// RF_ERROR_SHADER at the user's file and line; without them it is RF_ERROR_DRIVER. Leaves the program current.
[[nodiscard]] program_handle rf_program_create(struct program_desc desc, struct rf_error *error);
// Accepts 0.
void rf_program_destroy(program_handle program);
void rf_program_make_current(program_handle program);
// Sets the current program's uniform at `location` to `element_count` elements of `values`.
void rf_program_upload_uniform(GLint location, struct uniform_shape shape, int element_count, const void *values);
// Like rf_program_upload_uniform, by name. `program` must be current. Does nothing if it lacks the uniform.
void rf_program_set_uniform(program_handle program, const char *name, struct uniform_shape shape, int element_count,
                            const void *values);
// Initializes the driver's compiler, so that the first program's compile time does not include that.
void rf_program_warm_up_compiler(void);
