#include "model/package.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "scene/input.h"

// In order of preference, for a model that is present in several formats.
static const char *const model_extensions[] = {"glb", "gltf", "fbx", "dae", "obj", "ply", "stl", "3mf", nullptr};

static const struct package_file *find_archive_entry(const struct package *package, const char *path) {
    LIST_FOR_EACH (file, package->files)
        if (file->archive && strcmp(file->path, path) == 0)
            return file;
    return nullptr;
}

bool rf_package_has_file(const struct package *package, const char *path) {
    struct stat status;
    return find_archive_entry(package, path) ||
           (!package->is_archive_only && stat(path, &status) == 0 && S_ISREG(status.st_mode));
}

void rf_package_list_directory(const struct package *package, const char *directory, struct string_list *names) {
    size_t length = strlen(directory);
    LIST_FOR_EACH (file, package->files)
        if (file->archive && strncmp(file->path, directory, length) == 0 && file->path[length] == '/') {
            const char *name = file->path + length + 1;
            LIST_PUSH(*names, rf_string_format("%.*s", (int)strcspn(name, "/"), name));
        }
    DIR *stream = package->is_archive_only ? nullptr : opendir(directory);
    for (struct dirent *entry; stream && (entry = readdir(stream));)
        rf_string_list_append(names, entry->d_name);
    if (stream)
        closedir(stream);
    rf_string_list_sort(names);
}

static bool extract_entry(struct package *package, const struct package_file *file, struct byte_buffer *content,
                          struct rf_error *error) {
    zip_stat_t status;
    if (zip_stat_index(file->archive, file->entry_index, 0, &status) != 0)
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "cannot read %s: %s", file->path, zip_strerror(file->archive));
    if (status.size > MAX_ARCHIVE_BYTES - package->extracted_bytes)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "cannot read %s: its %zu bytes exceed the limit of %zu GB uncompressed for a model's archives; "
                    "extract the archive",
                    file->path, (size_t)status.size, MAX_ARCHIVE_BYTES >> 30);
    zip_file_t *stream = zip_fopen_index(file->archive, file->entry_index, 0);
    if (!stream)
        return FAIL(error, RF_ERROR_FILE_READ, "cannot read %s: %s", file->path, zip_strerror(file->archive));
    package->extracted_bytes += status.size;
    LIST_RESERVE(*content, status.size + 1);
    // Reading one more byte reaches the end of the entry, where libzip verifies the checksum.
    bool is_intact = zip_fread(stream, content->items, status.size) == (zip_int64_t)status.size &&
                     zip_fread(stream, content->items + status.size, 1) == 0;
    zip_fclose(stream);
    content->count = status.size;
    content->items[content->count] = 0;
    if (!is_intact)
        return FAIL(error, RF_ERROR_FILE_CORRUPT,
                    "cannot read %s: the entry's size or checksum is wrong; recreate the archive", file->path);
    return true;
}

bool rf_package_read_file(struct package *package, const char *path, struct byte_buffer *content,
                          struct rf_error *error) {
    const struct package_file *file = find_archive_entry(package, path);
    return file ? extract_entry(package, file, content, error)
                : rf_input_read_file(package->scene, path, content, error);
}

// Matches hidden files, macOS resource forks and directory entries.
static bool is_ignored_path(const char *name) {
    return *name == '.' || strstr(name, "/.") || strstr(name, "__MACOSX/") || !*rf_path_get_basename(name);
}

bool rf_package_is_model_path(const char *path) {
    return !is_ignored_path(path) && (rf_string_find_choice(rf_path_get_extension(path), model_extensions) >= 0 ||
                                      rf_path_has_extension(path, "zip"));
}

static void add_archive_entry(struct package *package, const char *path, zip_t *archive, zip_uint64_t index) {
    const char *entry_name = zip_get_name(archive, index, 0);
    char *name = rf_string_duplicate(entry_name ? entry_name : "");
    rf_string_replace_char(name, '\\', '/');
    const char *start = name + (strncmp(name, "./", 2) == 0 ? 2 : strspn(name, "/"));
    if (!is_ignored_path(start) || strcmp(start, PACKAGE_RELATIONSHIPS_ENTRY) == 0)
        LIST_PUSH(package->files, (struct package_file){.path = rf_string_format("%s/%s", path, start),
                                                        .archive = archive,
                                                        .entry_index = index});
    free(name);
}

bool rf_package_add_archive(struct package *package, const char *path, struct rf_error *error) {
    struct byte_buffer content = {};
    if (!rf_package_read_file(package, path, &content, error)) {
        LIST_FREE(content);
        return false;
    }
    zip_error_t zip_error;
    zip_error_init(&zip_error);
    zip_source_t *source = zip_source_buffer_create(content.items, content.count, true, &zip_error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &zip_error) : nullptr;
    if (!archive) {
        rf_error_set(error, RF_ERROR_FILE_CORRUPT, "cannot read %s: %s", path, zip_error_strerror(&zip_error));
        zip_source_free(source);
    }
    zip_error_fini(&zip_error);
    if (!archive)
        return false;
    LIST_PUSH(package->archives, archive);
    zip_uint64_t count = (zip_uint64_t)zip_get_num_entries(archive, 0);
    if (count > MAX_ARCHIVE_ENTRIES)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED, "%s has %zu entries; the limit is %zu; extract the archive", path,
                    (size_t)count, MAX_ARCHIVE_ENTRIES);
    for (zip_uint64_t i = 0; i < count; i++)
        add_archive_entry(package, path, archive, i);
    return true;
}

static bool add_directory(struct package *package, const char *path, struct rf_error *error) {
    struct string_list names = {};
    bool ok = rf_directory_list_files(path, nullptr, true, &names, error);
    LIST_FOR_EACH (name, names)
        if (!is_ignored_path(*name))
            LIST_PUSH(package->files, (struct package_file){.path = rf_path_join(path, *name)});
    rf_string_list_finish(&names);
    return ok;
}

static bool have_same_stem(const char *a, const char *b) {
    size_t length = (size_t)(rf_path_get_extension(a) - rf_path_get_basename(a));
    return length == (size_t)(rf_path_get_extension(b) - rf_path_get_basename(b)) &&
           strncasecmp(rf_path_get_basename(a), rf_path_get_basename(b), length) == 0;
}

// Sets `*selected_path` to the file with the earliest of `extensions`, if there is one. Fails if several files match,
// unless they are one model in different formats.
static bool select_by_extension(const struct package *package, const char *const *extensions,
                                const char **selected_path, struct rf_error *error) {
    int best_rank = 0;
    LIST_FOR_EACH (file, package->files) {
        int rank = rf_string_find_choice(rf_path_get_extension(file->path), extensions);
        if (rank >= 0 && (!*selected_path || rank < best_rank)) {
            *selected_path = file->path;
            best_rank = rank;
        }
    }
    LIST_FOR_EACH (file, package->files) {
        int rank = rf_string_find_choice(rf_path_get_extension(file->path), extensions);
        if (rank >= 0 && file->path != *selected_path &&
            (rank == best_rank || !have_same_stem(file->path, *selected_path)))
            return FAIL(error, RF_ERROR_DUPLICATE_NAME,
                        "found more than one model, such as %s and %s; %spass the path of one", *selected_path,
                        file->path, file->archive ? "extract the archive and " : "");
    }
    return true;
}

// Sets `*model_path` if there is a model. Some asset sites nest the author's archive inside their own.
static bool find_model(struct package *package, const char **model_path, struct rf_error *error) {
    if (!select_by_extension(package, model_extensions, model_path, error))
        return false;
    if (*model_path)
        return true;
    const char *nested_archive = nullptr;
    if (!select_by_extension(package, (const char *const[]){"zip", nullptr}, &nested_archive, error))
        return false;
    if (!nested_archive)
        return true;
    if (!rf_package_add_archive(package, nested_archive, error))
        return false;
    return select_by_extension(package, model_extensions, model_path, error);
}

char *rf_package_open(struct package *package, struct scene *scene, const char *path, struct rf_error *error) {
    bool is_directory = rf_path_is_directory(path);
    *package = (struct package){.scene = scene, .is_archive_only = !is_directory && rf_path_has_extension(path, "zip")};
    if (!is_directory && !package->is_archive_only)
        return rf_string_duplicate(path);
    const char *model_path = nullptr;
    if (!(is_directory ? add_directory : rf_package_add_archive)(package, path, error) ||
        !find_model(package, &model_path, error))
        return nullptr;
    if (model_path)
        return rf_string_duplicate(model_path);
    rf_error_set(error, RF_ERROR_FILE_NOT_FOUND, "%s contains no glTF, GLB, FBX, DAE, OBJ, PLY, STL or 3MF model%s%s",
                 path, package->files.count ? ", only files such as " : "",
                 package->files.count ? rf_path_get_basename(package->files.items->path) : "");
    return nullptr;
}

void rf_package_finish(struct package *package) {
    LIST_FOR_EACH (file, package->files)
        free(file->path);
    LIST_FOR_EACH (archive, package->archives)
        zip_discard(*archive);
    LIST_FREE(package->files);
    LIST_FREE(package->archives);
}
