#include "batch/batch_manifest.h"

#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "scene/input.h"
#include "sequence/frame_directory.h"

static constexpr char FILE_NAME[] = "batch-manifest.json";
static constexpr int FORMAT_VERSION = 1;

static bool read_manifest(struct batch_manifest *manifest, struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer content = {};
    if (!rf_file_read(manifest->path, &content, error))
        return false;
    manifest->root = rf_json_parse(&content);
    if (strcmp(rf_json_get_string_member(manifest->root, "program"), FRAME_SIGNATURE) != 0 ||
        !json_is_object(json_object_get(manifest->root, "outputs")))
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "%s is damaged, or render-frames did not write it; remove it, or choose another --out",
                    manifest->path);
    json_int_t format = json_integer_value(json_object_get(manifest->root, "format"));
    if (format != FORMAT_VERSION)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "%s has format %lld, and this version reads format %d; upgrade, or choose another --out",
                    manifest->path, format, FORMAT_VERSION);
    return true;
}

bool rf_batch_manifest_init(struct batch_manifest *manifest, const char *directory, struct rf_error *error) {
    *manifest = (struct batch_manifest){.path = rf_path_join(directory, FILE_NAME), .lock_fd = -1};
    if (!rf_create_directories(directory, error) ||
        !rf_output_directory_acquire_lock(directory, false, &manifest->lock_fd, error))
        return false;
    if (!rf_path_exists(manifest->path))
        manifest->root = json_pack("{s:s, s:i, s:{}}", "program", FRAME_SIGNATURE, "format", FORMAT_VERSION, "outputs");
    else if (!read_manifest(manifest, error))
        return false;
    manifest->records = json_object_get(manifest->root, "outputs");
    return true;
}

void rf_batch_manifest_finish(struct batch_manifest *manifest) {
    if (manifest->path && manifest->lock_fd >= 0)
        close(manifest->lock_fd);
    json_decref(manifest->root);
    free(manifest->path);
    *manifest = (struct batch_manifest){};
}

// A path need not be valid UTF-8, which JSON requires.
static char *encode_path(const char *path) {
    json_auto_t *string = json_string(path);
    if (string)
        return rf_string_duplicate(path);
    return rf_string_format("xxh128:%s", rf_hash_compute_digest(path, strlen(path)).hex);
}

const json_t *rf_batch_manifest_find_record(const struct batch_manifest *manifest, const char *output) {
    AUTO_STRING char *key = encode_path(output);
    return json_object_get(manifest->records, key);
}

void rf_batch_manifest_set_record(struct batch_manifest *manifest, const char *output, json_t *record) {
    AUTO_STRING char *key = encode_path(output);
    json_object_set_new(manifest->records, key, record);
}

bool rf_batch_manifest_write(const struct batch_manifest *manifest, struct rf_error *error) {
    AUTO_BUFFER struct byte_buffer text = {};
    rf_json_serialize(&text, manifest->root, JSON_INDENT(1));
    return rf_file_write(manifest->path, text.items, text.count, error);
}

// Returns an empty digest if the file cannot be read.
static struct digest hash_file(const char *path) {
    AUTO_BUFFER struct byte_buffer content = {};
    if (rf_path_is_special_file(path) || !rf_file_read(path, &content, &(struct rf_error){}))
        return (struct digest){};
    return rf_hash_compute_digest(content.items, content.count);
}

// A directory of frames is identified by the names and contents of its files.
static struct digest hash_path(const char *path) {
    if (!rf_path_is_directory(path))
        return hash_file(path);
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    if (!rf_directory_list_files(path, nullptr, true, &names, &(struct rf_error){}))
        return (struct digest){};
    AUTO_BUFFER struct byte_buffer listing = {};
    LIST_FOR_EACH (name, names) {
        AUTO_STRING char *file_path = rf_path_join(path, *name);
        rf_string_append_format(&listing, "%s %s\n", hash_file(file_path).hex, *name);
    }
    return rf_hash_compute_digest(rf_string_from_buffer(&listing), listing.count);
}

// Returns an empty digest if one of the paths cannot be read.
static struct digest hash_output(const struct string_list *paths) {
    struct digest result = hash_path(paths->items[0]);
    for (size_t i = 1; *result.hex && i < paths->count; i++) {
        const struct digest pair[] = {result, hash_path(paths->items[i])};
        result = *pair[1].hex ? rf_hash_compute_digest(pair, sizeof pair) : pair[1];
    }
    return result;
}

// Built-in inputs are the same for all models, so they are part of flags_digest.
json_t *rf_batch_record_create(const struct batch_record_desc *desc, const struct scene *scene) {
    json_t *inputs = json_object(), *warnings = json_array();
    LIST_FOR_EACH (input, scene->inputs)
        if (!rf_input_is_built_in(input->path))
            rf_json_set_member(inputs, input->path, json_string(input->digest.hex));
    LIST_FOR_EACH (warning, scene->warnings)
        json_array_append_new(warnings, rf_json_create_string(*warning));
    return json_pack("{s:o, s:s, s:s, s:o, s:o}", "model", rf_json_create_string(desc->model_path), "flags",
                     desc->flags_digest.hex, "xxh128", hash_output(desc->written_paths).hex, "inputs", inputs,
                     "warnings", warnings);
}

static bool is_digest_equal(struct digest digest, const char *hex) {
    return *digest.hex && hex && strcmp(digest.hex, hex) == 0;
}

bool rf_batch_record_is_current(const json_t *record, const struct batch_record_desc *desc) {
    json_t *inputs = json_object_get(record, "inputs");
    if (!json_object_size(inputs) || strcmp(rf_json_get_string_member(record, "model"), desc->model_path) != 0 ||
        !is_digest_equal(desc->flags_digest, rf_json_get_string_member(record, "flags")))
        return false;
    for (void *input = json_object_iter(inputs); input; input = json_object_iter_next(inputs, input))
        if (!is_digest_equal(hash_file(json_object_iter_key(input)), json_string_value(json_object_iter_value(input))))
            return false;
    return is_digest_equal(hash_output(desc->written_paths), rf_json_get_string_member(record, "xxh128"));
}
