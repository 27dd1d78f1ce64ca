// Path patterns. In a pattern with `*` or `?`, these and `[...]` match within one path component as in a shell, and a
// component `**` matches any number of directories. Any other pattern matches only itself.
#pragma once

#include "base/string_utils.h"

bool rf_glob_has_wildcard(const char *pattern);
bool rf_glob_match_path(const char *pattern, const char *path);
// Returns true if `pattern` can match a path in a subdirectory.
bool rf_glob_is_recursive(const char *pattern);
// Fills the empty `names` with the sorted paths, relative to `directory`, of the files that match `pattern`.
[[nodiscard]] bool rf_glob_list_files(const char *directory, const char *pattern, struct string_list *names,
                                      struct rf_error *error);
// Returns the length of the directories before the first wildcard or the base name, including the last slash.
size_t rf_glob_get_directory_length(const char *pattern);
