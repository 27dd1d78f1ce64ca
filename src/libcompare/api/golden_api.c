// The public entry point for checking a buffer against a golden file.
#include <stdarg.h>
#include <stdio.h>

#include "api/arguments.h"
#include "base/file.h"
#include "compare/comparison.h"
#include "compare/verdict_status.h"
#include "image/image_file.h"
#include "image/image_writer.h"

#define UPDATE_VARIABLE "RENDER_FRAMES_UPDATE"

struct golden_call {
    const char *golden_path, *output_directory;
    const struct rf_image_view *actual;
    const struct rf_compare_options *options;
    struct rf_golden_result *result;
    // Owned, and freed outside the out-of-memory guard:
    char *actual_path, *difference_path;
    struct byte_buffer golden_file;
    struct image golden;
    struct comparison comparison;
};

// Starts a new clause of the message, which is truncated if it does not fit.
PRINTF_LIKE(2) static void append_message(struct rf_golden_result *result, const char *format, ...) {
    size_t length = strlen(result->message);
    if (length)
        length += (size_t)snprintf(result->message + length, sizeof result->message - length, "; ");
    if (length >= sizeof result->message)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->message + length, sizeof result->message - length, format, arguments);
    va_end(arguments);
}

static bool check_arguments(const struct golden_call *call, struct rf_compare_options *options,
                            struct rf_error *error) {
    if (!rf_arguments_check_path(call->golden_path, "golden_path", error))
        return false;
    if (call->output_directory && !rf_arguments_check_path(call->output_directory, "output_directory", error))
        return false;
    if (!rf_arguments_check_view(call->actual, "actual", error))
        return false;
    if (!rf_image_writer_check_extension(call->golden_path, call->actual->type, error))
        return false;
    return rf_arguments_resolve_options(call->options, options, error);
}

static void format_output_paths(struct golden_call *call) {
    char *path = call->output_directory ? rf_path_join(call->output_directory, rf_path_get_basename(call->golden_path))
                                        : rf_string_duplicate(call->golden_path);
    int stem_length = (int)(strlen(path) - strlen(".png"));
    bool is_float = call->actual->type == RF_SAMPLE_F32;
    call->actual_path = rf_string_format("%.*s.actual.%s", stem_length, path, is_float ? "exr" : "png");
    call->difference_path = rf_string_format("%.*s%s.diff.png", stem_length, path, is_float ? ".exr" : "");
    free(path);
}

// Keeps a file that another program wrote.
static bool remove_earlier_output(const char *path, struct rf_error *error) {
    if (!rf_image_file_has_software_tag(path, IMAGE_WRITER_SOFTWARE))
        return true;
    return rf_file_remove(path, error);
}

static bool is_update_requested(void) {
    const char *value = getenv(UPDATE_VARIABLE);
    return value && strcmp(value, "1") == 0;
}

static bool view_has_nan(const struct rf_image_view *view) {
    for (int y = 0; y < view->height; y++) {
        struct image row = rf_image_view_get_row(view, y);
        if (rf_image_has_nan(&row))
            return true;
    }
    return false;
}

// With `is_update`, a golden that cannot be decoded counts as missing.
static bool compare_with_golden(struct golden_call *call, const struct rf_compare_options *options, bool is_update,
                                struct rf_error *error) {
    struct rf_verdict *verdict = &call->comparison.verdict;
    if (!rf_path_exists(call->golden_path)) {
        rf_verdict_set_status(verdict, RF_VERDICT_GOLDEN_MISSING, "the golden does not exist");
        return true;
    }
    if (!rf_file_read(call->golden_path, &call->golden_file, error))
        return false;
    struct rf_error decode_error;
    if (!rf_image_file_decode(&call->golden_file, call->golden_path, &call->golden, &decode_error)) {
        if (!is_update || rf_error_is_system(decode_error.code)) {
            *error = decode_error;
            return false;
        }
        rf_verdict_set_status(verdict, RF_VERDICT_GOLDEN_MISSING, "the golden is corrupt");
        return true;
    }
    struct rf_image_view golden = rf_image_get_view(&call->golden);
    return rf_comparison_init(&call->comparison, &golden, call->actual, options, true, error);
}

static bool write_output(const struct golden_call *call, const char *path, const struct rf_image_view *view,
                         enum png_compression compression, struct rf_error *error) {
    if (!rf_image_writer_write_file(path, view, compression, error))
        return false;
    append_message(call->result, "wrote %s", path);
    return true;
}

static bool write_failure_images(const struct golden_call *call, struct rf_error *error) {
    if (!write_output(call, call->actual_path, call->actual, PNG_COMPRESSION_FAST, error))
        return false;
    if (!call->comparison.difference_image.pixels)
        return true;
    struct rf_image_view difference = rf_image_get_view(&call->comparison.difference_image);
    return write_output(call, call->difference_path, &difference, PNG_COMPRESSION_FAST, error);
}

static bool handle_failure(const struct golden_call *call, bool is_update, struct rf_error *error) {
    bool has_nan = view_has_nan(call->actual);
    if (is_update && !has_nan) {
        if (!write_output(call, call->golden_path, call->actual, PNG_COMPRESSION_SMALL, error))
            return false;
        rf_verdict_set_status(&call->result->verdict, RF_VERDICT_GOLDEN_UPDATED, "the golden was updated");
        return true;
    }
    if (!write_failure_images(call, error))
        return false;
    append_message(call->result, has_nan ? "an image that contains NaN cannot become a golden"
                                         : "to accept the actual image, run with " UPDATE_VARIABLE "=1");
    return true;
}

// Returns false only for an error.
static bool check_golden(void *context, struct rf_error *error) {
    struct golden_call *call = context;
    struct rf_compare_options options;
    if (!check_arguments(call, &options, error))
        return false;
    format_output_paths(call);
    if (!remove_earlier_output(call->actual_path, error) || !remove_earlier_output(call->difference_path, error))
        return false;
    bool is_update = is_update_requested();
    if (!compare_with_golden(call, &options, is_update, error))
        return false;
    call->result->verdict = call->comparison.verdict;
    append_message(call->result, "%s: %s", call->golden_path, call->result->verdict.reason);
    if (call->result->verdict.passed)
        return true;
    return handle_failure(call, is_update, error);
}

bool rf_golden_check(const char *golden_path, const struct rf_image_view *actual,
                     const struct rf_compare_options *options, const char *output_directory,
                     struct rf_golden_result *result) {
    struct golden_call call = {.golden_path = golden_path,
                               .output_directory = output_directory,
                               .actual = actual,
                               .options = options,
                               .result = result};
    *result = (struct rf_golden_result){};
    bool ok = rf_memory_run_guarded(check_golden, &call, &result->error);
    if (!ok)
        append_message(result, "%s", result->error.message);
    rf_comparison_finish(&call.comparison);
    rf_image_finish(&call.golden);
    LIST_FREE(call.golden_file);
    free(call.difference_path);
    free(call.actual_path);
    return ok && result->verdict.passed;
}
