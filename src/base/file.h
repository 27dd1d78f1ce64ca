// Path manipulation, whole-file reads, and atomic writes. The caller frees every returned `char *`.
// Read failures are input errors, and write failures are system errors.
#pragma once

#include "base/string_utils.h"

constexpr size_t MAX_FILE_BYTES = (size_t)2 << 30;

// An absolute `name` is returned unchanged.
[[nodiscard]] char *rf_path_join(const char *directory, const char *name);
// Returns "." for a path without a slash.
[[nodiscard]] char *rf_path_get_directory(const char *path);
// Resolves `name` against the directory of `path`. An absolute `name` is returned unchanged.
[[nodiscard]] char *rf_path_resolve_sibling(const char *path, const char *name);
const char *rf_path_get_basename(const char *path);
// Returns the text after the last dot of the basename, or "".
const char *rf_path_get_extension(const char *path);
// Case-insensitive. `extension` has no dot.
bool rf_path_has_extension(const char *path, const char *extension);
// Returns true for the extension of an image, video, audio or model file, which is unlikely to name a directory.
bool rf_path_has_media_extension(const char *path);
// Returns true for a dangling symbolic link too.
bool rf_path_exists(const char *path);
bool rf_path_is_directory(const char *path);
// Returns true if `path` exists and is not a regular file.
bool rf_path_is_special_file(const char *path);
bool rf_path_is_same_file(const char *path_a, const char *path_b);
// Returns true if `path`, which need not exist, is `ancestor` or is nested in it.
bool rf_path_is_within(const char *path, const char *ancestor);
[[nodiscard]] char *rf_path_make_absolute(const char *path);
// Returns `target` relative to `base_directory`, with symbolic links resolved: "" if they are the same, and nullptr if
// either does not exist.
[[nodiscard]] char *rf_path_make_relative(const char *base_directory, const char *target);
// Returns `path` with "*" for the frame number before its extension, or nullptr if it has no such number.
[[nodiscard]] char *rf_path_get_sequence_pattern(const char *path);

// Replaces `content` with the file's bytes, followed by a zero byte. Rejects Git LFS pointers.
[[nodiscard]] bool rf_file_read(const char *path, struct byte_buffer *content, struct rf_error *error);
// Reads up to `size` bytes without blocking. Returns their count, which is 0 on failure.
size_t rf_file_read_prefix(const char *path, void *buffer, size_t size);
// Creates or replaces the file atomically, as struct atomic_file does.
[[nodiscard]] bool rf_file_write(const char *path, const void *data, size_t size, struct rf_error *error);
// Succeeds if the file does not exist.
[[nodiscard]] bool rf_file_remove(const char *path, struct rf_error *error);
// Both retry after partial transfers and EINTR. On failure errno is set, except at the end of the file.
bool rf_file_write_all(int descriptor, const void *data, size_t size);
[[nodiscard]] bool rf_file_read_all(int descriptor, void *data, size_t size);
// Closes `*descriptor` unless it is negative, and sets it to -1.
void rf_file_close_descriptor(int *descriptor);
// Like `mkdir -p`.
[[nodiscard]] bool rf_create_directories(const char *path, struct rf_error *error);
// Appends the files' paths, relative to `directory`, to `names`, and sorts `names` in natural order.
// `extensions` is a nullptr-terminated filter, or nullptr for all files.
[[nodiscard]] bool rf_directory_list_files(const char *directory, const char *const *extensions, bool recursive,
                                           struct string_list *names, struct rf_error *error);
// As rf_directory_list_files for all files at any depth, but lists a FIFO, socket or device too instead of failing.
[[nodiscard]] bool rf_directory_list_entries(const char *directory, struct string_list *names, struct rf_error *error);

// A file that appears at `path` only when committed. With O_TMPFILE, a killed process leaves no temporary file.
struct atomic_file {
    int descriptor;
    char *path, *temporary_path;
    bool has_temporary_link;
};

// Creates the parent directories of `path`. If `path` is a symbolic link, its target is written.
// Call rf_atomic_file_finish even after a failure.
[[nodiscard]] bool rf_atomic_file_init(struct atomic_file *file, const char *path, struct rf_error *error);
[[nodiscard]] bool rf_atomic_file_write(struct atomic_file *file, const void *data, size_t size,
                                        struct rf_error *error);
// If `replace` is false, an existing file is kept, and the call succeeds.
[[nodiscard]] bool rf_atomic_file_commit(struct atomic_file *file, bool replace, struct rf_error *error);
// Discards the data unless it was committed. Accepts a zeroed struct.
void rf_atomic_file_finish(struct atomic_file *file);
