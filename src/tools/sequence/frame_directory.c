#include "sequence/frame_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "image/image_file.h"
#include "shot/options.h"

static constexpr char MANIFEST_FILE_NAME[] = "manifest.json";
static constexpr int MIN_FRAME_NUMBER_DIGITS = 5;

char *rf_frame_directory_format_path(const char *directory_path, size_t frame_index, size_t frame_count,
                                     const char *extension) {
    int digit_count = snprintf(nullptr, 0, "%zu", frame_count - 1);
    char *name = rf_string_format("%0*zu.%s", MAX(digit_count, MIN_FRAME_NUMBER_DIGITS), frame_index, extension);
    char *path = rf_path_join(directory_path, name);
    free(name);
    return path;
}

size_t rf_manifest_get_frame_count(const json_t *manifest) {
    json_int_t count = json_integer_value(json_object_get(json_object_get(manifest, "flags"), "frames"));
    return count > 0 && count <= MAX_FRAME_COUNT ? (size_t)count : 0;
}

const char *rf_manifest_get_extension(const json_t *manifest) {
    return strcmp(rf_json_get_string_member(json_object_get(manifest, "flags"), "format"), "exr") == 0 ? "exr" : "png";
}

static bool read_manifest_file(const char *path, json_t **manifest, struct rf_error *error) {
    struct byte_buffer text = {};
    bool is_read = rf_file_read(path, &text, error);
    json_auto_t *json = is_read ? rf_json_parse(&text) : nullptr;
    LIST_FREE(text);
    if (!is_read)
        return false;
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    bool has_signature = strcmp(rf_json_get_string_member(json, "program"), FRAME_SIGNATURE) == 0;
    if (has_signature && format > MANIFEST_FORMAT_VERSION)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "%s has format %lld, from a later release of render-frames; this release reads format %d; upgrade, "
                    "or choose another --out",
                    path, (long long)format, MANIFEST_FORMAT_VERSION);
    if (!has_signature || !rf_manifest_get_frame_count(json))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "%s was not written by render-frames; move it, or choose another --out", path);
    *manifest = json_incref(json);
    return true;
}

bool rf_manifest_read(const char *directory_path, json_t **manifest, struct rf_error *error) {
    char *path = rf_path_join(directory_path, MANIFEST_FILE_NAME);
    *manifest = nullptr;
    bool ok = rf_path_exists(path) ? read_manifest_file(path, manifest, error) : true;
    free(path);
    return ok;
}

// Returns true if `name` is the file name of one of the manifest's frames.
static bool is_manifest_frame(const char *name, const json_t *manifest) {
    size_t frame_index = strtoul(name, nullptr, 10), frame_count = rf_manifest_get_frame_count(manifest);
    char *expected = rf_frame_directory_format_path("", frame_index, frame_count, rf_manifest_get_extension(manifest));
    bool matches = frame_index < frame_count && strcmp(expected, name) == 0;
    free(expected);
    return matches;
}

// Reads the stored manifest and lists its frames. Fails if any other file has the name of one of this job's frames.
static bool read_stored_job(const struct frame_directory *directory, json_t **stored_manifest,
                            struct string_list *frame_paths, struct rf_error *error) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    if (!rf_manifest_read(directory->path, stored_manifest, error))
        return false;
    if (!rf_directory_list_files(directory->path, rf_image_file_extensions, false, &names, error))
        return false;
    LIST_FOR_EACH (name, names) {
        char *path = rf_path_join(directory->path, *name);
        bool ok = true;
        if (is_manifest_frame(*name, *stored_manifest) && rf_image_file_has_software_tag(path, FRAME_SIGNATURE))
            rf_string_list_append(frame_paths, path);
        else if (is_manifest_frame(*name, directory->manifest))
            ok = FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                      "%s is not a frame that render-frames wrote there; move it, or choose another --out", path);
        free(path);
        if (!ok)
            return false;
    }
    return true;
}

// Compares only the keys of this job's manifest, which has no "driver" until the first frame has been rendered.
// "ids" follows from the inputs, and earlier releases did not write it.
static bool check_same_job(const struct frame_directory *directory, const json_t *stored_manifest,
                           struct rf_error *error) {
    const char *key = nullptr;
    json_t *value = nullptr;
    json_object_foreach (directory->manifest, key, value)
        if (strcmp(key, "ids") != 0 && !json_equal(value, json_object_get(stored_manifest, key)))
            return FAIL(error, RF_ERROR_STALE_INPUT,
                        "%s holds another job (with other %s%s); choose another --out, or render again without --shard "
                        "and --resume",
                        directory->path, key, key[strlen(key) - 1] == 's' ? "" : "s");
    return true;
}

static bool scan_directory(const struct frame_directory *directory, struct string_list *stored_frames,
                           struct rf_error *error) {
    json_auto_t *stored_manifest = nullptr;
    bool ok = read_stored_job(directory, &stored_manifest, stored_frames, error);
    // Another shard may write its manifest and a frame after the manifest was read and before the files were listed.
    if (!ok && !stored_manifest && directory->is_shared)
        ok = read_stored_job(directory, &stored_manifest, stored_frames, error);
    if (!ok)
        return false;
    return stored_manifest && directory->joins_existing_job ? check_same_job(directory, stored_manifest, error) : true;
}

bool rf_output_directory_acquire_lock(const char *path, bool is_shared, int *lock_fd, struct rf_error *error) {
    if (*lock_fd >= 0)
        return true;
    *lock_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock_fd < 0)
        return FAIL(error, RF_ERROR_FILE_WRITE, "cannot open the directory %s: %s", path, strerror(errno));
    // On a file system without locks, flock fails with another errno, and only the manifest separates jobs.
    if (flock(*lock_fd, LOCK_NB | (is_shared ? LOCK_SH : LOCK_EX)) != 0 && errno == EWOULDBLOCK)
        return FAIL(error, RF_ERROR_OUTPUT_LOCKED, "another job is writing to %s; wait for it, or choose another --out",
                    path);
    return true;
}

bool rf_frame_directory_init(struct frame_directory *directory, const char *path, json_t *job, size_t frame_count,
                             bool joins_existing_job, bool is_shared, struct rf_error *error) {
    *directory = (struct frame_directory){.path = path,
                                          .frame_count = frame_count,
                                          .joins_existing_job = joins_existing_job,
                                          .is_shared = is_shared,
                                          .lock_fd = -1};
    directory->manifest =
        json_pack("{s:s, s:i, s:s}", "program", FRAME_SIGNATURE, "format", MANIFEST_FORMAT_VERSION, "version", VERSION);
    json_object_update_new(directory->manifest, job);
    if (!rf_path_is_directory(path)) {
        if (rf_path_exists(path))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE, "--out %s is a file; expected a directory for the frames",
                        path);
        return true;
    }
    if (!rf_output_directory_acquire_lock(directory->path, directory->is_shared, &directory->lock_fd, error))
        return false;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list stored_frames = {};
    return scan_directory(directory, &stored_frames, error);
}

void rf_frame_directory_finish(struct frame_directory *directory) {
    if (directory->manifest && directory->lock_fd >= 0)
        close(directory->lock_fd);
    json_decref(directory->manifest);
    *directory = (struct frame_directory){};
}

static char *format_frame_path(const struct frame_directory *directory, size_t frame_index) {
    return rf_frame_directory_format_path(directory->path, frame_index, directory->frame_count,
                                          rf_manifest_get_extension(directory->manifest));
}

bool rf_frame_directory_has_frame(const struct frame_directory *directory, size_t frame_index) {
    char *path = format_frame_path(directory, frame_index);
    bool exists = rf_image_file_has_software_tag(path, FRAME_SIGNATURE);
    free(path);
    return exists;
}

// Writes the manifest to `file`, without committing it.
static bool stage_manifest(const struct frame_directory *directory, struct atomic_file *file, struct rf_error *error) {
    char *path = rf_path_join(directory->path, MANIFEST_FILE_NAME);
    bool is_open = rf_atomic_file_init(file, path, error);
    free(path);
    if (!is_open)
        return false;
    struct byte_buffer text = {};
    rf_json_serialize(&text, directory->manifest, JSON_INDENT(2));
    bool ok = rf_atomic_file_write(file, text.items, text.count, error);
    LIST_FREE(text);
    return ok;
}

bool rf_frame_directory_acquire(struct frame_directory *directory, const char *driver, struct rf_error *error) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list stored_frames = {};
    [[gnu::cleanup(rf_atomic_file_finish)]] struct atomic_file manifest_file = {};
    json_object_set_new(directory->manifest, "driver", rf_json_create_string(driver));
    if (!rf_create_directories(directory->path, error) ||
        !rf_output_directory_acquire_lock(directory->path, directory->is_shared, &directory->lock_fd, error))
        return false;
    if (!scan_directory(directory, &stored_frames, error) || !stage_manifest(directory, &manifest_file, error))
        return false;
    if (directory->joins_existing_job) {
        // If two shards start concurrently, the first manifest stays, and the second shard must match it.
        if (!rf_atomic_file_commit(&manifest_file, false, error))
            return false;
        return scan_directory(directory, &stored_frames, error);
    }
    // The old frames are removed before the old manifest, so that a manifest describes every frame at all times.
    LIST_FOR_EACH (path, stored_frames)
        if (!rf_file_remove(*path, error))
            return false;
    return rf_atomic_file_commit(&manifest_file, true, error);
}

bool rf_frame_directory_write_frame(struct frame_directory *directory, size_t frame_index, const char *driver,
                                    const void *data, size_t size, struct rf_error *error) {
    if (!directory->is_acquired && !rf_frame_directory_acquire(directory, driver, error))
        return false;
    directory->is_acquired = true;
    char *path = format_frame_path(directory, frame_index);
    bool ok = rf_file_write(path, data, size, error);
    free(path);
    return ok;
}
