#include "scene/embedded_file.h"

#include <assert.h>
#include <string.h>

const struct embedded_file *rf_embedded_file_find(const char *path) {
    for (const struct embedded_file *file = rf_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return nullptr;
}

const char *rf_embedded_file_get_text(const char *path) {
    const struct embedded_file *file = rf_embedded_file_find(path);
    assert(file);
    return file->text;
}
