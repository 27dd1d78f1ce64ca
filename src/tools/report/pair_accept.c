#include "report/pair_accept.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "image/image_file.h"
#include "report/file_copy.h"
#include "video/video_reader.h"

static constexpr char MISSING_CHECKSUM[] = "missing";
static constexpr size_t CHECKSUM_DIGIT_COUNT = 16;

struct accepted_file {
    const char *name; // borrowed
    char *expected_path, *actual_path;
    bool is_removal;
    uint64_t checksum;
};

// Other arguments follow the operands, so "--" cannot protect a leading dash.
static void append_operand(struct byte_buffer *command, const char *path) {
    AUTO_STRING char *operand = rf_string_format("%s%s", *path == '-' ? "./" : "", path);
    rf_string_append_shell_argument(command, operand);
}

void rf_pair_accept_set_command(struct result_entry *entry, const struct pairs_request *request, const char *name,
                                const uint64_t *actual_checksum) {
    AUTO_BUFFER struct byte_buffer prefix = {}, argument = {};
    AUTO_STRING char *value = actual_checksum ? rf_string_format("%016" PRIx64 ":%s", *actual_checksum, name)
                                              : rf_string_format("%s:%s", MISSING_CHECKSUM, name);
    rf_string_append_format(&prefix, "image-diff");
    append_operand(&prefix, request->expected_path);
    append_operand(&prefix, request->actual_path);
    rf_string_append_format(&argument, "--accept");
    rf_string_append_shell_argument(&argument, value);
    rf_result_entry_set_accept_command(entry, rf_string_from_buffer(&prefix), rf_string_from_buffer(&argument));
}

static void finish_file(struct accepted_file *file) {
    free(file->expected_path);
    free(file->actual_path);
}

static bool parse_value(const struct pair_job *job, const char *value, struct accepted_file *file,
                        struct rf_error *error) {
    size_t length = strcspn(value, ":");
    file->is_removal = length == strlen(MISSING_CHECKSUM) && strncmp(value, MISSING_CHECKSUM, length) == 0;
    bool has_checksum = length == CHECKSUM_DIGIT_COUNT && strspn(value, "0123456789abcdef") == length;
    if (!value[length] || (!has_checksum && !file->is_removal))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "--accept %s: expected CHECKSUM:NAME; copy the accept command from the report", value);
    file->checksum = strtoull(value, nullptr, 16);
    file->name = value + length + 1;
    if (!rf_string_list_contains(&job->names, file->name))
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "--accept %s: %s is not one of the compared files", value,
                    file->name);
    file->expected_path = rf_pair_job_format_input_path(job, job->request->expected_path, file->name);
    file->actual_path = rf_pair_job_format_input_path(job, job->request->actual_path, file->name);
    return true;
}

static bool check_samples(const char *path, struct rf_error *error) {
    [[gnu::cleanup(rf_image_finish)]] struct image image = {};
    if (rf_video_has_extension(path))
        return true;
    if (!rf_image_file_read(path, &image, error))
        return false;
    if (rf_image_has_nan(&image))
        return FAIL(error, RF_ERROR_NOT_PERMITTED, "%s contains NaN, so nothing was accepted; fix the renderer", path);
    return true;
}

static bool check_file(const struct accepted_file *file, struct rf_error *error) {
    uint64_t checksum = 0;
    bool exists = rf_path_exists(file->actual_path);
    if (!exists && file->is_removal)
        return true;
    if (exists && !rf_file_compute_checksum(file->actual_path, &checksum, error))
        return false;
    if (!exists || file->is_removal || checksum != file->checksum)
        return FAIL(error, RF_ERROR_STALE_INPUT,
                    "%s has changed since it was compared, so nothing was accepted; compare it again",
                    file->actual_path);
    return check_samples(file->actual_path, error);
}

static bool apply_file(const struct accepted_file *file, struct results *results, struct rf_error *error) {
    bool ok = file->is_removal ? rf_file_remove(file->expected_path, error)
                               : rf_file_copy(file->actual_path, file->expected_path, &file->checksum, error);
    if (!ok)
        return false;
    struct result_entry *entry = rf_result_entry_create(file->name, true, "accepted");
    rf_result_entry_add_note(entry, "%s %s", file->is_removal ? "deleted" : "wrote", file->expected_path);
    rf_results_add_entry(results, entry);
    return true;
}

bool rf_pair_accept_files(const struct pair_job *job, struct results *results, struct rf_error *error) {
    const struct string_list *values = &job->request->accepted_files;
    LIST(struct accepted_file) files = {};
    bool ok = true;
    for (size_t i = 0; ok && i < values->count; i++)
        ok = parse_value(job, values->items[i], LIST_ADD(files, (struct accepted_file){}), error);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = check_file(&files.items[i], error);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = apply_file(&files.items[i], results, error);
    LIST_FOR_EACH (file, files)
        finish_file(file);
    LIST_FREE(files);
    return ok;
}
