// The directory of a suite's goldens: the file names in it, and the suite that owns each file. Several suites may share
// one directory through symbolic links. Each `file_name` is relative to the directory.
#pragma once

#include "base/string_utils.h"

// Owns its strings.
struct golden_directory {
    char *path;                // absolute
    char *suite_directory;     // absolute
    char *relative_suite_path; // the suite file, relative to the physical parent of `path`; stored in each golden
    char *platform_prefix;     // "@NAME/", the subdirectory of the platform's own goldens; "" without a platform
};

enum golden_owner : int {
    GOLDEN_OWNER_NONE,    // the file has no metadata, or was copied from another golden directory
    GOLDEN_OWNER_SELF,    // this suite, under its current file name or an earlier one
    GOLDEN_OWNER_UNKNOWN, // a missing suite, in metadata of release 0.1.0, which does not record the suite's directory
    GOLDEN_OWNER_OTHER,   // another suite that shares the directory
};

// `platform` may be nullptr.
void rf_golden_directory_init(struct golden_directory *directory, const char *suite_path, const char *platform);
void rf_golden_directory_finish(struct golden_directory *directory);
enum golden_owner rf_golden_directory_get_owner(const struct golden_directory *directory, const char *file_name);
// Fails with RF_ERROR_WOULD_OVERWRITE for another suite's golden, or for a symbolic link to a file that is no PNG or
// EXR.
[[nodiscard]] bool rf_golden_directory_check_writable(const struct golden_directory *directory, const char *file_name,
                                                      struct rf_error *error);
// Returns the name under which the platform's own version of a shared golden is stored, which the caller frees.
[[nodiscard]] char *rf_golden_directory_get_platform_name(const struct golden_directory *directory,
                                                          const char *file_name);
// Returns the platform's name for the golden if that file exists, and otherwise a copy of `file_name`.
[[nodiscard]] char *rf_golden_directory_resolve_name(const struct golden_directory *directory, const char *file_name);
// Lists the goldens in a subdirectory, at any depth. One that does not exist is empty.
[[nodiscard]] bool rf_golden_directory_list_files(const struct golden_directory *directory, const char *subdirectory,
                                                  struct string_list *names, struct rf_error *error);
// Calls rf_golden_directory_check_writable first.
[[nodiscard]] bool rf_golden_directory_write_file(const struct golden_directory *directory, const char *file_name,
                                                  const struct byte_buffer *content, struct rf_error *error);
[[nodiscard]] bool rf_golden_directory_remove_file(const struct golden_directory *directory, const char *file_name,
                                                   struct rf_error *error);
// Returns `file_name` without its platform prefix, if it has one.
const char *rf_golden_get_shared_name(const char *file_name);
// Returns `stem` followed by `suffix`, which the caller frees. A base name over NAME_MAX bytes is truncated, and the
// digest of `stem` is appended.
[[nodiscard]] char *rf_golden_format_file_name(const char *stem, const char *suffix);
