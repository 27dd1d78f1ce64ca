// The public entry points for comparing two buffers or two files.
#include "api/arguments.h"
#include "compare/comparison.h"
#include "compare/verdict_status.h"
#include "image/image_file.h"

struct compare_call {
    const struct rf_image_view *expected, *actual;
    const char *expected_path, *actual_path;
    struct image images[2]; // owned; decoded from the paths
    const struct rf_compare_options *options;
    bool create_images;
    struct comparison comparison;
};

static bool compare_buffers(void *context, struct rf_error *error) {
    struct compare_call *call = context;
    struct rf_compare_options options;
    if (!rf_arguments_check_view(call->expected, "expected", error))
        return false;
    if (!rf_arguments_check_view(call->actual, "actual", error))
        return false;
    if (!rf_arguments_resolve_options(call->options, &options, error))
        return false;
    return rf_comparison_init(&call->comparison, call->expected, call->actual, &options, call->create_images, error);
}

static bool compare_files(void *context, struct rf_error *error) {
    struct compare_call *call = context;
    struct rf_compare_options options;
    if (!rf_arguments_check_path(call->expected_path, "expected_path", error) ||
        !rf_arguments_check_path(call->actual_path, "actual_path", error))
        return false;
    if (!rf_arguments_resolve_options(call->options, &options, error))
        return false;
    if (!rf_image_file_read(call->expected_path, &call->images[0], error) ||
        !rf_image_file_read(call->actual_path, &call->images[1], error))
        return false;
    if (!rf_comparison_init_from_images(&call->comparison, &call->images[0], &call->images[1], &options,
                                        call->create_images, error))
        return false;
    for (int i = 0; i < call->comparison.notes.count; i++)
        rf_verdict_append_reason(&call->comparison.verdict, call->comparison.notes.lines[i]);
    return true;
}

static bool run_call(guarded_fn *compare, struct compare_call *call, struct rf_verdict *verdict,
                     struct rf_image *difference, struct rf_error *error) {
    call->create_images = difference != nullptr;
    bool ok = rf_memory_run_guarded(compare, call, error);
    *verdict = ok ? call->comparison.verdict : (struct rf_verdict){};
    if (difference)
        *difference = ok ? rf_image_move_to_public(&call->comparison.difference_image) : (struct rf_image){};
    rf_comparison_finish(&call->comparison);
    rf_image_finish(&call->images[0]);
    rf_image_finish(&call->images[1]);
    return ok;
}

bool rf_compare_buffers(const struct rf_image_view *expected, const struct rf_image_view *actual,
                        const struct rf_compare_options *options, struct rf_verdict *verdict,
                        struct rf_image *difference, struct rf_error *error) {
    struct compare_call call = {.expected = expected, .actual = actual, .options = options};
    return run_call(compare_buffers, &call, verdict, difference, error);
}

bool rf_compare_files(const char *expected_path, const char *actual_path, const struct rf_compare_options *options,
                      struct rf_verdict *verdict, struct rf_image *difference, struct rf_error *error) {
    struct compare_call call = {.expected_path = expected_path, .actual_path = actual_path, .options = options};
    return run_call(compare_files, &call, verdict, difference, error);
}
