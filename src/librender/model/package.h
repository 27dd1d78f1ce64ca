// The set of files that a model may read: on disk, or in zip archives, which are read in memory. The path of an archive
// entry is the archive's path, a slash, and the entry's name.
#pragma once

#include <zip.h>

#include "base/file.h"
#include "scene/scene.h"

// Limit on the uncompressed size of all entries read for one model.
constexpr size_t MAX_ARCHIVE_BYTES = MAX_FILE_BYTES;
// Limit on the entry count of each archive.
constexpr size_t MAX_ARCHIVE_ENTRIES = 100'000;

// The only hidden entry that is listed. It names the model part of a 3MF file.
constexpr char PACKAGE_RELATIONSHIPS_ENTRY[] = "_rels/.rels";

struct package_file {
    char *path;
    zip_t *archive; // nullptr for a file on disk
    zip_uint64_t entry_index;
};

struct package {
    struct scene *scene;
    bool is_archive_only;            // opened from an archive: no file outside it is read
    LIST(struct package_file) files; // contents of the directory or archive; empty if opened from a model file
    LIST(zip_t *) archives;
    size_t extracted_bytes;
};

// Returns true if `path` has the extension of a model file or an archive, and is neither hidden nor a macOS resource
// fork.
bool rf_package_is_model_path(const char *path);
// Initializes `package`. `path` is a model file, or a directory or archive that contains one. Returns the model's path,
// which the caller frees, or nullptr on error. Call rf_package_finish in either case.
[[nodiscard]] char *rf_package_open(struct package *package, struct scene *scene, const char *path,
                                    struct rf_error *error);
// Adds the entries of the zip archive at `path`, which may itself be an entry.
[[nodiscard]] bool rf_package_add_archive(struct package *package, const char *path, struct rf_error *error);
void rf_package_finish(struct package *package);
// Returns true only for a regular file or an archive entry: not for a directory, a device or a pipe.
bool rf_package_has_file(const struct package *package, const char *path);
// Appends the names of the direct children of `directory` to `names`, and sorts the list.
void rf_package_list_directory(const struct package *package, const char *directory, struct string_list *names);
// Replaces `content`. Records a file on disk in the scene's inputs.
[[nodiscard]] bool rf_package_read_file(struct package *package, const char *path, struct byte_buffer *content,
                                        struct rf_error *error);
