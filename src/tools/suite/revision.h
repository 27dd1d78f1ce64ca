// Exports a Git revision. Neither the working tree nor the repository is modified.
#pragma once

#include "base/error.h"

// Writes the files of `revision`, including those of initialized submodules, into the new directory `destination`.
// The repository is the one that contains `directory`. Returns the path of the copy of `directory`, which is created if
// the revision lacks it and which the caller frees, or nullptr on error. Both paths must be absolute.
[[nodiscard]] char *rf_revision_export(const char *directory, const char *revision, const char *destination,
                                       struct rf_error *error);
