#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cleanup.h"

char *rf_path_join(const char *directory, const char *name) {
    if (*name == '/' || !*directory || strcmp(directory, ".") == 0)
        return rf_string_duplicate(name);
    return rf_string_format("%s%s%s", directory, directory[strlen(directory) - 1] == '/' ? "" : "/", name);
}

char *rf_path_get_directory(const char *path) {
    int length = (int)(rf_path_get_basename(path) - path);
    return length ? rf_string_format("%.*s", MAX(length - 1, 1), path) : rf_string_duplicate(".");
}

char *rf_path_resolve_sibling(const char *path, const char *name) {
    return rf_string_format("%.*s%s", *name == '/' ? 0 : (int)(rf_path_get_basename(path) - path), path, name);
}

const char *rf_path_get_basename(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *rf_path_get_extension(const char *path) {
    const char *dot = strrchr(rf_path_get_basename(path), '.');
    return dot ? dot + 1 : "";
}

bool rf_path_has_extension(const char *path, const char *extension) {
    return strcasecmp(rf_path_get_extension(path), extension) == 0;
}

bool rf_path_has_media_extension(const char *path) {
    static const char *const extensions[] = {
        "apng", "avi",  "avif", "bmp",  "exr", "fbx",  "flac", "flv", "gif", "glb",  "gltf", "hdr",
        "heic", "jpeg", "jpg",  "jxl",  "m4a", "m4v",  "mkv",  "mov", "mp3", "mp4",  "mpeg", "mpg",
        "obj",  "ogg",  "ogv",  "pam",  "pdf", "pfm",  "pgm",  "ply", "png", "ppm",  "qoi",  "stl",
        "svg",  "tga",  "tif",  "tiff", "wav", "webm", "webp", "wmv", "y4m", nullptr};
    return rf_string_find_choice(rf_path_get_extension(path), extensions) >= 0;
}

bool rf_path_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool rf_path_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool rf_path_is_special_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

bool rf_path_is_same_file(const char *path_a, const char *path_b) {
    struct stat status_a, status_b;
    if (stat(path_a, &status_a) != 0 || stat(path_b, &status_b) != 0)
        return false;
    return status_a.st_dev == status_b.st_dev && status_a.st_ino == status_b.st_ino;
}

char *rf_path_make_absolute(const char *path) {
    char *working_directory = get_current_dir_name(),
         *absolute = rf_path_join(working_directory ? working_directory : "", path);
    free(working_directory);
    return absolute;
}

char *rf_path_make_relative(const char *base_directory, const char *target) {
    char *start = realpath(base_directory, nullptr), *end = realpath(target, nullptr), *relative = nullptr;
    if (start && end) {
        struct byte_buffer prefix = {};
        for (; !rf_path_is_within(end, start); rf_string_append_format(&prefix, "../"))
            start[MAX(rf_path_get_basename(start) - start - 1, 1)] = 0;
        const char *rest = end + MIN(strlen(start), strlen(end));
        relative = rf_string_format("%s%s", rf_string_from_buffer(&prefix), rest + (*rest == '/'));
        LIST_FREE(prefix);
    }
    free(start);
    free(end);
    return relative;
}

char *rf_path_get_sequence_pattern(const char *path) {
    int end = *rf_path_get_extension(path) ? (int)(rf_path_get_extension(path) - 1 - path) : 0, start = end;
    while (start && isdigit((unsigned char)path[start - 1]))
        start--;
    return start < end ? rf_string_format("%.*s*%s", start, path, path + end) : nullptr;
}

bool rf_path_is_within(const char *path, const char *ancestor) {
    if (rf_path_is_same_file(path, ancestor))
        return true;
    char *real_path = realpath(path, nullptr), *parent = rf_path_get_directory(real_path ? real_path : path);
    bool is_root = strcmp(parent, real_path ? real_path : path) == 0;
    bool is_within = !is_root && rf_path_is_within(parent, ancestor);
    free(parent);
    free(real_path);
    return is_within;
}

static enum rf_error_code get_read_error_code(int saved_errno) {
    return saved_errno == ENOENT || saved_errno == ENOTDIR ? RF_ERROR_FILE_NOT_FOUND : RF_ERROR_FILE_READ;
}

// Returns 0 or an errno value.
static int read_to_end(int descriptor, struct byte_buffer *content) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    for (size_t capacity = (size_t)status.st_size + 2; capacity <= MAX_FILE_BYTES; capacity = content->count + 2) {
        LIST_RESERVE(*content, capacity);
        ssize_t read_count = read(descriptor, content->items + content->count, content->capacity - content->count - 1);
        if (read_count < 0)
            return errno;
        content->count += (size_t)read_count;
        content->items[content->count] = 0;
        if (read_count == 0)
            return 0;
    }
    return EFBIG;
}

bool rf_file_read(const char *path, struct byte_buffer *content, struct rf_error *error) {
    content->count = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL(error, get_read_error_code(errno), "cannot read %s: %s", path, strerror(errno));
    int saved_errno = read_to_end(descriptor, content);
    close(descriptor);
    if (saved_errno == EFBIG)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED, "cannot read %s: its size exceeds the limit of %zu GB", path,
                    MAX_FILE_BYTES >> 30);
    if (saved_errno)
        return FAIL(error, RF_ERROR_FILE_READ, "cannot read %s: %s", path, strerror(saved_errno));
    if (strncmp(rf_string_from_buffer(content), "version https://git-lfs", 23) == 0)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "%s is a Git LFS pointer, not the file itself: run 'git lfs pull'", path);
    return true;
}

size_t rf_file_read_prefix(const char *path, void *buffer, size_t size) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return 0;
    ssize_t read_count = read(descriptor, buffer, size);
    close(descriptor);
    return (size_t)MAX(read_count, 0);
}

bool rf_file_write_all(int descriptor, const void *data, size_t size) {
    for (size_t offset = 0; offset < size;) {
        ssize_t write_count = write(descriptor, (const char *)data + offset, size - offset);
        if (write_count < 0 && errno != EINTR)
            return false;
        offset += (size_t)MAX(write_count, 0);
    }
    return true;
}

bool rf_file_read_all(int descriptor, void *data, size_t size) {
    for (size_t offset = 0; offset < size;) {
        ssize_t read_count = read(descriptor, (char *)data + offset, size - offset);
        if (read_count == 0 || (read_count < 0 && errno != EINTR))
            return false;
        offset += (size_t)MAX(read_count, 0);
    }
    return true;
}

void rf_file_close_descriptor(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool rf_file_write(const char *path, const void *data, size_t size, struct rf_error *error) {
    [[gnu::cleanup(rf_atomic_file_finish)]] struct atomic_file file = {};
    if (!rf_atomic_file_init(&file, path, error))
        return false;
    if (!rf_atomic_file_write(&file, data, size, error))
        return false;
    return rf_atomic_file_commit(&file, true, error);
}

bool rf_file_remove(const char *path, struct rf_error *error) {
    if (unlink(path) != 0 && errno != ENOENT)
        return FAIL(error, RF_ERROR_FILE_WRITE, "cannot remove %s: %s", path, strerror(errno));
    return true;
}

bool rf_create_directories(const char *path, struct rf_error *error) {
    if (rf_path_is_directory(path))
        return true;
    AUTO_STRING char *parent = rf_path_get_directory(path);
    if (strcmp(parent, path) != 0 && !rf_create_directories(parent, error))
        return false;
    if (mkdir(path, 0777) == 0)
        return true;
    if (errno != EEXIST)
        return FAIL(error, RF_ERROR_FILE_WRITE, "cannot create the directory %s: %s", path, strerror(errno));
    if (!rf_path_is_directory(path))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE, "%s is a file, but a directory is required", path);
    return true;
}

// A directory that is being listed, linked to its ancestors for cycle detection.
struct traversal_node {
    const char *path, *relative_path;
    const struct traversal_node *parent;
};

static bool is_directory_cycle(const char *path, const struct traversal_node *node) {
    return node && (rf_path_is_same_file(path, node->path) || is_directory_cycle(path, node->parent));
}

struct file_listing {
    const char *const *extensions;
    bool recursive, allows_special_files;
    struct string_list *names;
};

static bool list_directory(const struct file_listing *listing, const struct traversal_node *directory,
                           struct rf_error *error);

static bool list_entry(const struct file_listing *listing, const struct traversal_node *directory,
                       const struct dirent *entry, struct rf_error *error) {
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
        return true;
    AUTO_STRING char *name = rf_path_join(directory->relative_path, entry->d_name);
    AUTO_STRING char *path = rf_path_join(directory->path, entry->d_name);
    if (entry->d_type != DT_REG && rf_path_is_directory(path)) {
        if (!listing->recursive || is_directory_cycle(path, directory))
            return true;
        struct traversal_node subdirectory = {.path = path, .relative_path = name, .parent = directory};
        return list_directory(listing, &subdirectory, error);
    }
    if (listing->extensions && rf_string_find_choice(rf_path_get_extension(name), listing->extensions) < 0)
        return true;
    // Reading a FIFO could block forever.
    if (entry->d_type != DT_REG && !listing->allows_special_files && rf_path_is_special_file(path))
        return FAIL(error, RF_ERROR_FILE_READ, "%s is not a regular file", path);
    rf_string_list_append(listing->names, name);
    return true;
}

static bool list_directory(const struct file_listing *listing, const struct traversal_node *directory,
                           struct rf_error *error) {
    DIR *stream = opendir(directory->path);
    if (!stream)
        return FAIL(error, get_read_error_code(errno), "cannot read the directory %s: %s", directory->path,
                    strerror(errno));
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(stream));)
        ok = list_entry(listing, directory, entry, error);
    closedir(stream);
    return ok;
}

static bool list_root(const struct file_listing *listing, const char *directory, struct rf_error *error) {
    bool ok = list_directory(listing, &(struct traversal_node){.path = directory, .relative_path = ""}, error);
    rf_string_list_sort(listing->names);
    return ok;
}

bool rf_directory_list_files(const char *directory, const char *const *extensions, bool recursive,
                             struct string_list *names, struct rf_error *error) {
    return list_root(&(struct file_listing){.extensions = extensions, .recursive = recursive, .names = names},
                     directory, error);
}

bool rf_directory_list_entries(const char *directory, struct string_list *names, struct rf_error *error) {
    return list_root(&(struct file_listing){.recursive = true, .allows_special_files = true, .names = names}, directory,
                     error);
}

static bool set_write_error(const struct atomic_file *file, struct rf_error *error) {
    return FAIL(error, RF_ERROR_FILE_WRITE, "cannot write %s: %s", file->path, strerror(errno));
}

static char *create_temporary_path(const char *directory) {
    uint64_t random_id = 0;
    if (getrandom(&random_id, sizeof random_id, 0) < 0)
        random_id = (uint64_t)gettid();
    return rf_string_format("%s/.%016llx.part", directory, (unsigned long long)random_id);
}

bool rf_atomic_file_init(struct atomic_file *file, const char *path, struct rf_error *error) {
    *file = (struct atomic_file){.descriptor = -1};
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        file->path = realpath(path, nullptr);
    if (!file->path)
        file->path = rf_string_duplicate(path);
    AUTO_STRING char *directory = rf_path_get_directory(file->path);
    file->temporary_path = create_temporary_path(directory);
    if (rf_path_is_special_file(path))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE, "cannot write %s: it is not a regular file", path);
    if (!rf_create_directories(directory, error))
        return false;
    file->descriptor = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (file->descriptor >= 0)
        return true;
    // NFS has no O_TMPFILE.
    file->descriptor = open(file->temporary_path, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return set_write_error(file, error);
    file->has_temporary_link = true;
    return true;
}

bool rf_atomic_file_write(struct atomic_file *file, const void *data, size_t size, struct rf_error *error) {
    if (!rf_file_write_all(file->descriptor, data, size))
        return set_write_error(file, error);
    return true;
}

static bool create_hard_link(const struct atomic_file *file, const char *path) {
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, file->has_temporary_link ? file->temporary_path : source, AT_FDCWD, path,
                  AT_SYMLINK_FOLLOW) == 0;
}

bool rf_atomic_file_commit(struct atomic_file *file, bool replace, struct rf_error *error) {
    // Network file systems report a full disk only at fsync.
    if (file->has_temporary_link && fsync(file->descriptor) != 0)
        return set_write_error(file, error);
    if (create_hard_link(file, file->path))
        return true;
    if (!replace && rf_path_exists(file->path))
        return true;
    if (!file->has_temporary_link && !create_hard_link(file, file->temporary_path))
        return set_write_error(file, error);
    file->has_temporary_link = true;
    if (rename(file->temporary_path, file->path) != 0)
        return set_write_error(file, error);
    return true;
}

void rf_atomic_file_finish(struct atomic_file *file) {
    if (file->path && file->descriptor >= 0)
        close(file->descriptor);
    if (file->has_temporary_link)
        unlink(file->temporary_path);
    free(file->path);
    free(file->temporary_path);
    *file = (struct atomic_file){.descriptor = -1};
}
