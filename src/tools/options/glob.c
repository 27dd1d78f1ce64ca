#include "options/glob.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/string_utils.h"

static constexpr char WILDCARDS[] = "*?";

bool rf_glob_has_wildcard(const char *pattern) {
    return strpbrk(pattern, WILDCARDS) != nullptr;
}

static bool match_components(const char *pattern, const char *path) {
    int pattern_length = (int)strcspn(pattern, "/"), path_length = (int)strcspn(path, "/");
    if (strcmp(pattern, "**") == 0)
        return true;
    if (strncmp(pattern, "**/", strlen("**/")) == 0)
        return match_components(pattern + strlen("**/"), path) ||
               (path[path_length] && match_components(pattern, path + path_length + 1));
    char *pattern_component = rf_string_format("%.*s", pattern_length, pattern);
    char *path_component = rf_string_format("%.*s", path_length, path);
    bool is_match = pattern[pattern_length] == path[path_length] && fnmatch(pattern_component, path_component, 0) == 0;
    free(pattern_component);
    free(path_component);
    if (!is_match)
        return false;
    return !path[path_length] || match_components(pattern + pattern_length + 1, path + path_length + 1);
}

bool rf_glob_match_path(const char *pattern, const char *path) {
    return rf_glob_has_wildcard(pattern) ? match_components(pattern, path) : strcmp(pattern, path) == 0;
}

bool rf_glob_is_recursive(const char *pattern) {
    return strchr(pattern, '/') || strstr(pattern, "**");
}

bool rf_glob_list_files(const char *directory, const char *pattern, struct string_list *names, struct rf_error *error) {
    bool ok = rf_glob_is_recursive(pattern) ? rf_directory_list_entries(directory, names, error)
                                            : rf_directory_list_files(directory, nullptr, false, names, error);
    size_t match_count = 0;
    LIST_FOR_EACH (name, *names)
        if (rf_glob_match_path(pattern, *name))
            names->items[match_count++] = *name;
        else
            free(*name);
    names->count = match_count;
    return ok;
}

size_t rf_glob_get_directory_length(const char *pattern) {
    size_t length = strcspn(pattern, WILDCARDS);
    while (length && pattern[length - 1] != '/')
        length--;
    return length;
}
