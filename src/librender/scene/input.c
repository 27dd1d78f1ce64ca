#include "scene/input.h"

#include <string.h>

#include "base/file.h"
#include "base/input_log.h"
#include "scene/embedded_file.h"

static const struct embedded_file *find_built_in_file(const char *name) {
    static const char *const directories[] = {"scenes", "shaders/effects"};
    for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
        char *path = rf_string_format("%s/%s", directories[i], name);
        const struct embedded_file *file = rf_embedded_file_find(path);
        free(path);
        if (file)
            return file;
    }
    return nullptr;
}

bool rf_input_is_built_in(const char *path) {
    return strncmp(path, BUILT_IN_PREFIX, strlen(BUILT_IN_PREFIX)) == 0;
}

char *rf_input_resolve_path(const char *referrer_path, const char *name) {
    char *path = rf_input_is_built_in(name) || rf_input_is_built_in(referrer_path)
                     ? rf_string_duplicate(name)
                     : rf_path_resolve_sibling(referrer_path, name);
    if ((!rf_input_is_built_in(referrer_path) && rf_path_exists(path)) || !find_built_in_file(name))
        return path;
    free(path);
    return rf_string_format(BUILT_IN_PREFIX "%s", name);
}

void rf_input_watch_path(const struct scene *scene, const char *path) {
    if (scene->input_log_fd)
        rf_input_log_add_path(scene->input_log_fd, path);
}

bool rf_input_read_file(struct scene *scene, const char *path, struct byte_buffer *content, struct rf_error *error) {
    const struct embedded_file *built_in =
        rf_input_is_built_in(path) ? find_built_in_file(path + strlen(BUILT_IN_PREFIX)) : nullptr;
    content->count = 0;
    if (!built_in)
        rf_input_watch_path(scene, path);
    if (built_in)
        rf_byte_buffer_append(content, built_in->text, strlen(built_in->text));
    else if (!rf_file_read(path, content, error))
        return false;
    LIST_FOR_EACH (input, scene->inputs)
        if (strcmp(input->path, path) == 0)
            return true;
    LIST_PUSH(scene->inputs, (struct scene_input){.path = rf_scene_copy_string(scene, path),
                                                  .digest = rf_hash_compute_digest(content->items, content->count)});
    return true;
}
