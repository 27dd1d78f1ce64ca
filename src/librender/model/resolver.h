// Resolves the file names in a model, allowing for the renaming and the directory layouts of downloaded assets.
#pragma once

#include "model/package.h"

// Returns the path of the file `name`, which the caller frees, or nullptr. With `is_image`, another image extension
// also matches. Appends the directories that were searched to `searched_directories`, unless that is nullptr.
[[nodiscard]] char *rf_resolver_find_file(const struct package *package, const char *model_path, const char *name,
                                          bool is_image, struct string_list *searched_directories);
// Returns the form in which names are compared, which the caller frees: asset sites change case and spaces, macOS
// decomposes accents, and Windows tools write their own code page.
[[nodiscard]] char *rf_resolver_normalize_name(const char *name);
