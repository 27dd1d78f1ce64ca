#include "batch/model_list.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/json.h"
#include "model/package.h"
#include "options/glob.h"

struct model_search {
    const char *base_directory;
    struct string_list paths;
    char *root; // the common directories of the patterns: empty, or ending in a slash
};

static void finish_search(struct model_search *search) {
    rf_string_list_finish(&search->paths);
    free(search->root);
}

static char *resolve_path(const struct model_search *search, const char *path) {
    if (search->base_directory)
        return rf_path_join(search->base_directory, path);
    return rf_string_duplicate(*path ? path : ".");
}

static void narrow_root(struct model_search *search, const char *directory) {
    if (!search->root) {
        search->root = rf_string_duplicate(directory);
        return;
    }
    size_t length = 0;
    for (size_t i = 0; search->root[i] && search->root[i] == directory[i]; i++)
        length = directory[i] == '/' ? i + 1 : length;
    search->root[length] = 0;
}

// `directory` is empty or ends in a slash.
static bool add_matching_files(struct model_search *search, const char *directory, const char *glob,
                               struct rf_error *error) {
    AUTO_STRING char *path = resolve_path(search, directory);
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    if (!rf_glob_list_files(path, glob, &names, error))
        return false;
    LIST_FOR_EACH (name, names)
        if (rf_package_is_model_path(*name))
            LIST_PUSH(search->paths, rf_string_format("%s%s", directory, *name));
    narrow_root(search, directory);
    return true;
}

static bool add_pattern(struct model_search *search, const char *pattern, struct rf_error *error) {
    AUTO_STRING char *path = resolve_path(search, pattern);
    if (*pattern && rf_path_is_directory(path)) {
        AUTO_STRING char *directory = rf_string_format("%s%s", pattern, pattern[strlen(pattern) - 1] == '/' ? "" : "/");
        return add_matching_files(search, directory, "**", error);
    }
    if (*pattern && rf_path_exists(path)) {
        AUTO_STRING char *directory = rf_string_format("%.*s", (int)(rf_path_get_basename(pattern) - pattern), pattern);
        narrow_root(search, directory);
        if (rf_package_is_model_path(rf_path_get_basename(pattern)))
            rf_string_list_append(&search->paths, pattern);
        return true;
    }
    if (!rf_glob_has_wildcard(pattern))
        return FAIL(error, RF_ERROR_FILE_NOT_FOUND,
                    "'%s' does not exist; name a directory, or a glob such as 'assets/**/*.glb'", pattern);
    size_t directory_length = rf_glob_get_directory_length(pattern);
    AUTO_STRING char *directory = rf_string_format("%.*s", (int)directory_length, pattern);
    return add_matching_files(search, directory, pattern + directory_length, error);
}

// Removes the components that could lead out of an output directory. They occur only if the patterns have no common
// root.
static char *get_relative_path(const char *path, const char *root) {
    AUTO_STRING char *copy = rf_string_duplicate(path + strlen(root));
    struct byte_buffer result = {};
    for (char *remainder = copy; remainder;) {
        const char *component = strsep(&remainder, "/");
        if (*component && strcmp(component, ".") != 0 && strcmp(component, "..") != 0)
            rf_string_append_format(&result, "%s%s", result.count ? "/" : "", component);
    }
    return (char *)result.items;
}

// Returns the number of times that `name` was counted in any letter case, including the `increment` of this call.
static json_int_t count_name(json_t *counts, const char *name, int increment) {
    AUTO_STRING char *key = rf_string_fold_case(name);
    json_int_t count = json_integer_value(json_object_get(counts, key)) + increment;
    json_object_set_new_nocheck(counts, key, json_integer(count));
    return count;
}

static char *remove_extension(const char *path) {
    return rf_string_format("%.*s", (int)(rf_path_get_extension(path) - 1 - path), path);
}

// Each name is the relative path on entry.
static void make_names_distinct(struct model_list *models) {
    json_auto_t *stem_counts = json_object(), *name_counts = json_object();
    LIST_FOR_EACH (model, *models) {
        AUTO_STRING char *stem = remove_extension(model->name);
        count_name(stem_counts, stem, 1);
    }
    LIST_FOR_EACH (model, *models) {
        AUTO_STRING char *path = model->name;
        AUTO_STRING char *stem = remove_extension(path);
        const char *preferred_name = count_name(stem_counts, stem, 0) == 1 ? stem : path;
        model->name = rf_string_duplicate(preferred_name);
        for (int number = 2; count_name(name_counts, model->name, 1) > 1; number++) {
            free(model->name);
            model->name = rf_string_format("%s-%d", preferred_name, number);
        }
    }
}

bool rf_model_list_init(struct model_list *models, const struct string_list *patterns, const char *base_directory,
                        struct rf_error *error) {
    [[gnu::cleanup(finish_search)]] struct model_search search = {.base_directory = base_directory};
    *models = (struct model_list){};
    LIST_FOR_EACH (pattern, *patterns)
        if (!add_pattern(&search, *pattern, error))
            return false;
    if (!search.paths.count)
        return FAIL(error, RF_ERROR_EMPTY_INPUT,
                    "'%s' has no model file; expected glTF, GLB, FBX, DAE, OBJ, PLY, STL, 3MF or zip",
                    patterns->count ? patterns->items[0] : "");
    rf_string_list_sort(&search.paths);
    LIST_FOR_EACH (path, search.paths)
        if (path == search.paths.items || strcmp(path[-1], *path) != 0)
            LIST_PUSH(*models, (struct model_file){.path = rf_string_duplicate(*path),
                                                   .name = get_relative_path(*path, search.root)});
    make_names_distinct(models);
    return true;
}

void rf_model_list_finish(struct model_list *models) {
    LIST_FOR_EACH (model, *models) {
        free(model->path);
        free(model->name);
    }
    LIST_FREE(*models);
}
