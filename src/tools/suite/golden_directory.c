#include "suite/golden_directory.h"

#include <limits.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/hash.h"
#include "image/exr.h"
#include "image/png_chunk.h"
#include "report/result_entry.h"
#include "suite/golden.h"
#include "suite/source_output.h"
#include "video/video_reader.h"

// The name of a case's golden never contains it.
static constexpr char PLATFORM_MARKER = '@';

static char *format_directory_path(const char *suite_path) {
    const char *extension = rf_path_get_extension(suite_path);
    size_t stem_length = *extension ? (size_t)(extension - 1 - suite_path) : strlen(suite_path);
    return rf_string_format("%.*s-goldens", (int)stem_length, suite_path);
}

void rf_golden_directory_init(struct golden_directory *directory, const char *suite_path, const char *platform) {
    directory->platform_prefix =
        platform ? rf_string_format("%c%s/", PLATFORM_MARKER, platform) : rf_string_duplicate("");
    AUTO_STRING char *absolute_path = rf_path_make_absolute(suite_path);
    directory->path = format_directory_path(absolute_path);
    directory->suite_directory = rf_path_get_directory(absolute_path);
    AUTO_STRING char *parent = rf_path_join(directory->path, "..");
    AUTO_STRING char *relative_directory = rf_path_make_relative(parent, directory->suite_directory);
    directory->relative_suite_path =
        rf_path_join(relative_directory ? relative_directory : "", rf_path_get_basename(absolute_path));
}

void rf_golden_directory_finish(struct golden_directory *directory) {
    free(directory->platform_prefix);
    free(directory->path);
    free(directory->suite_directory);
    free(directory->relative_suite_path);
}

static enum golden_owner resolve_owner(const struct golden_directory *directory,
                                       const struct golden_metadata *metadata) {
    AUTO_STRING char *stored_path = rf_result_sanitize_utf8(rf_string_duplicate(directory->relative_suite_path));
    if (strcmp(metadata->suite_path, stored_path) == 0)
        return GOLDEN_OWNER_SELF;
    AUTO_STRING char *suite_path = rf_string_format("%s/../%s", directory->path, metadata->suite_path);
    if (rf_path_exists(suite_path)) {
        AUTO_STRING char *golden_path = format_directory_path(suite_path);
        return rf_path_is_same_file(golden_path, directory->path) ? GOLDEN_OWNER_OTHER : GOLDEN_OWNER_NONE;
    }
    if (!metadata->release)
        return GOLDEN_OWNER_UNKNOWN;
    AUTO_STRING char *suite_directory = rf_path_get_directory(suite_path);
    return rf_path_is_same_file(suite_directory, directory->suite_directory) ? GOLDEN_OWNER_SELF : GOLDEN_OWNER_NONE;
}

// Returns the path of the file that holds a golden's metadata: the golden itself, or a video's sidecar.
static char *format_metadata_path(const struct golden_directory *directory, const char *file_name) {
    AUTO_STRING char *name = rf_golden_format_file_name(file_name, rf_video_has_extension(file_name) ? ".json" : "");
    return rf_path_join(directory->path, name);
}

enum golden_owner rf_golden_directory_get_owner(const struct golden_directory *directory, const char *file_name) {
    AUTO_STRING char *path = format_metadata_path(directory, file_name);
    AUTO_BUFFER struct byte_buffer content = {};
    if (!rf_file_read(path, &content, &(struct rf_error){}))
        return GOLDEN_OWNER_NONE;
    [[gnu::cleanup(rf_golden_metadata_finish)]] struct golden_metadata metadata = {};
    if (!rf_golden_read_metadata(&content, &metadata))
        return GOLDEN_OWNER_NONE;
    return resolve_owner(directory, &metadata);
}

static bool is_link_to_other_format(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode))
        return false;
    uint8_t bytes[16];
    struct byte_buffer prefix = {.items = bytes};
    prefix.count = rf_file_read_prefix(path, bytes, sizeof bytes);
    return prefix.count && !rf_png_has_signature(&prefix) && !rf_exr_has_signature(&prefix);
}

bool rf_golden_directory_check_writable(const struct golden_directory *directory, const char *file_name,
                                        struct rf_error *error) {
    AUTO_STRING char *path = rf_path_join(directory->path, file_name);
    AUTO_STRING char *metadata_path = format_metadata_path(directory, file_name);
    if (is_link_to_other_format(path) || is_link_to_other_format(metadata_path))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "%s is a symbolic link to a file that is not a PNG or EXR image; remove the link", path);
    if (rf_golden_directory_get_owner(directory, file_name) == GOLDEN_OWNER_OTHER)
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "%s is a golden of another suite that shares the directory; update it from that suite, or rename "
                    "the case",
                    path);
    return true;
}

char *rf_golden_directory_get_platform_name(const struct golden_directory *directory, const char *file_name) {
    return rf_string_format("%s%s", directory->platform_prefix, file_name);
}

char *rf_golden_directory_resolve_name(const struct golden_directory *directory, const char *file_name) {
    AUTO_STRING char *platform_name = rf_golden_directory_get_platform_name(directory, file_name);
    AUTO_STRING char *path = rf_path_join(directory->path, platform_name);
    return rf_string_duplicate(rf_path_exists(path) ? platform_name : file_name);
}

bool rf_golden_directory_list_files(const struct golden_directory *directory, const char *subdirectory,
                                    struct string_list *names, struct rf_error *error) {
    [[gnu::cleanup(rf_source_output_finish)]] struct source_output listing = {
        .directory = rf_path_join(directory->path, subdirectory)};
    if (!rf_source_output_list_directory(&listing, error))
        return false;
    LIST_FOR_EACH (name, listing.image_names)
        rf_string_list_append(names, *name);
    return true;
}

bool rf_golden_directory_write_file(const struct golden_directory *directory, const char *file_name,
                                    const struct byte_buffer *content, struct rf_error *error) {
    if (!rf_golden_directory_check_writable(directory, file_name, error))
        return false;
    AUTO_STRING char *path = rf_path_join(directory->path, file_name);
    if (!rf_file_write(path, content->items, content->count, error))
        return false;
    if (!rf_video_has_extension(file_name))
        return true;
    AUTO_STRING char *sidecar_path = format_metadata_path(directory, file_name);
    AUTO_BUFFER struct byte_buffer sidecar = {};
    rf_golden_encode_sidecar(&sidecar, directory->relative_suite_path);
    return rf_file_write(sidecar_path, sidecar.items, sidecar.count, error);
}

bool rf_golden_directory_remove_file(const struct golden_directory *directory, const char *file_name,
                                     struct rf_error *error) {
    if (!rf_golden_directory_check_writable(directory, file_name, error))
        return false;
    AUTO_STRING char *path = rf_path_join(directory->path, file_name);
    AUTO_STRING char *metadata_path = format_metadata_path(directory, file_name);
    if (!rf_file_remove(path, error))
        return false;
    return rf_file_remove(metadata_path, error);
}

const char *rf_golden_get_shared_name(const char *file_name) {
    const char *slash = strchr(file_name, '/');
    return *file_name == PLATFORM_MARKER && slash ? slash + 1 : file_name;
}

char *rf_golden_format_file_name(const char *stem, const char *suffix) {
    constexpr int TRUNCATED_NAME_BYTES = 200;
    const char *base_name = rf_path_get_basename(stem);
    if (strlen(base_name) + strlen(suffix) <= NAME_MAX)
        return rf_string_format("%s%s", stem, suffix);
    int length = (int)(base_name - stem) + TRUNCATED_NAME_BYTES;
    while (length && (stem[length] & 0xC0) == 0x80) // a UTF-8 continuation byte
        length--;
    return rf_string_format("%.*s-%s%s", length, stem, rf_hash_compute_digest(stem, strlen(stem)).hex, suffix);
}
