// The files of shaders/ and scenes/, embedded in the library as static data.
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *path; // relative to the root of the source tree
    const void *text; // null-terminated
};

// The last row has a null path.
extern const struct embedded_file rf_embedded_files[];

// Returns nullptr if no file has this `path`.
const struct embedded_file *rf_embedded_file_find(const char *path);
// Requires that `path` is embedded.
const char *rf_embedded_file_get_text(const char *path);
