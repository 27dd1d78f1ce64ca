#include "report/pairs.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "image/png_chunk.h"
#include "process/resource_limits.h"
#include "process/worker_pool.h"
#include "report/file_kind.h"
#include "report/images.h"
#include "report/pair_accept.h"
#include "report/pair_task.h"
#include "report/report.h"

struct pool_context {
    const struct pair_job *job;
    struct results *results;
};

static bool check_update_paths(const struct pair_job *job, struct rf_error *error) {
    const char *expected = job->request->expected_path, *actual = job->request->actual_path;
    const char *flag_name = job->request->update_expected ? "update" : "accept";
    if (job->compares_directories && (rf_path_is_within(expected, actual) || rf_path_is_within(actual, expected)))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "--%s: directories '%s' and '%s' must not be equal or nested",
                    flag_name, expected, actual);
    if (!job->compares_directories && !rf_path_is_directory(expected) &&
        !rf_path_has_extension(expected, rf_path_get_extension(actual)))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--%s copies files, so '%s' and '%s' must have the same extension", flag_name, expected, actual);
    return true;
}

static bool check_input_paths(const struct pair_job *job, struct rf_error *error) {
    const struct pairs_request *request = job->request;
    const char *expected = request->expected_path, *actual = request->actual_path;
    bool has_expected = rf_path_exists(expected);
    bool lacks_expected = !has_expected && !request->update_expected;
    if (lacks_expected || !rf_path_exists(actual))
        return FAIL(error, RF_ERROR_FILE_NOT_FOUND, "the file or directory %s does not exist",
                    lacks_expected ? expected : actual);
    if ((request->update_expected || request->accepted_files.count) && !check_update_paths(job, error))
        return false;
    if (has_expected && job->compares_directories != rf_path_is_directory(expected))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT,
                    "%s is a directory and %s is not; give two images or two directories",
                    job->compares_directories ? actual : expected, job->compares_directories ? expected : actual);
    return true;
}

static void remove_adjacent_duplicates(struct string_list *names) {
    size_t unique_count = 0;
    LIST_FOR_EACH (name, *names)
        if (unique_count && strcmp(*name, names->items[unique_count - 1]) == 0)
            free(*name);
        else
            names->items[unique_count++] = *name;
    names->count = unique_count;
}

// Returns nullptr if either side's file is an image or a video.
static const char *find_skip_reason(const struct pair_job *job, const char *name) {
    AUTO_STRING char *expected_path = rf_path_join(job->request->expected_path, name);
    AUTO_STRING char *actual_path = rf_path_join(job->request->actual_path, name);
    const char *expected_reason = rf_file_kind_find_skip_reason(expected_path);
    const char *actual_reason = rf_file_kind_find_skip_reason(actual_path);
    if (!expected_reason == !actual_reason)
        return actual_reason;
    if (expected_reason)
        return rf_path_exists(actual_path) ? nullptr : expected_reason;
    return rf_path_exists(expected_path) ? nullptr : actual_reason;
}

static void separate_skipped_files(struct pair_job *job) {
    size_t pair_count = 0;
    LIST_FOR_EACH (name, job->names) {
        const char *reason = find_skip_reason(job, *name);
        if (!reason) {
            job->names.items[pair_count++] = *name;
            continue;
        }
        LIST_PUSH(job->skipped_entries, rf_result_entry_create_skipped(*name, reason));
        free(*name);
    }
    job->names.count = pair_count;
}

static bool list_pairs(struct pair_job *job, struct rf_error *error) {
    const char *expected = job->request->expected_path, *actual = job->request->actual_path;
    if (!job->compares_directories) {
        rf_string_list_append(&job->names, rf_path_get_basename(actual));
        return true;
    }
    if (rf_path_exists(expected) && !rf_directory_list_entries(expected, &job->names, error))
        return false;
    if (!rf_directory_list_entries(actual, &job->names, error))
        return false;
    remove_adjacent_duplicates(&job->names); // rf_directory_list_entries sorted the whole list
    separate_skipped_files(job);
    if (!job->names.count)
        return FAIL(error, RF_ERROR_EMPTY_INPUT,
                    "there is nothing to compare: %s and %s contain no image or video files", expected, actual);
    return true;
}

// An output must neither replace an input nor become an input of the next run. `path` may be nullptr.
static bool check_output_path(const struct pair_job *job, const char *flag_name, const char *path,
                              struct rf_error *error) {
    if (!path)
        return true;
    const struct pairs_request *request = job->request;
    const char *inputs[] = {request->expected_path, request->actual_path, request->rules.mask_path};
    AUTO_STRING char *first_output = rf_path_join(path, job->names.items[0]);
    for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
        if (inputs[i] && (rf_path_is_within(path, inputs[i]) || rf_path_is_same_file(first_output, inputs[i]) ||
                          (path == request->report_directory && rf_report_contains_image(path, inputs[i]))))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                        "--%s %s would write over or into the input %s; choose another path", flag_name, path,
                        inputs[i]);
    return true;
}

// The user does not choose the names in an output directory, so only earlier difference images may be replaced there.
static bool check_difference_paths(const struct pair_job *job, struct rf_error *error) {
    const char *output_path = job->request->output_path;
    if (!output_path || rf_pair_job_has_output_file(job))
        return true;
    if (rf_path_has_media_extension(output_path))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "--out %s: expected a directory%s", output_path,
                    job->compares_directories ? "" : " or a .png file");
    LIST_FOR_EACH (name, job->names) {
        AUTO_STRING char *path = rf_pair_job_format_difference_path(job, *name);
        if (rf_path_exists(path) && !rf_png_has_software_tag(path, DIFFERENCE_SOFTWARE_TAG))
            return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                        "%s is not a difference image; move it, or choose another --out", path);
    }
    return true;
}

static bool remove_difference_images(const struct pair_job *job, struct rf_error *error) {
    if (!job->request->output_path)
        return true;
    LIST_FOR_EACH (name, job->names) {
        AUTO_STRING char *path = rf_pair_job_format_difference_path(job, *name);
        if (rf_png_has_software_tag(path, DIFFERENCE_SOFTWARE_TAG) && !rf_file_remove(path, error))
            return false;
    }
    return true;
}

// Validates every output path before it removes the outputs of an earlier run.
static bool prepare_outputs(const struct pair_job *job, struct rf_error *error) {
    const struct pairs_request *request = job->request;
    if (!check_output_path(job, "out", request->output_path, error))
        return false;
    if (!check_output_path(job, "report", request->report_directory, error))
        return false;
    if (!check_difference_paths(job, error))
        return false;
    if (request->report_directory && !rf_report_prepare_directory(request->report_directory, error))
        return false;
    return remove_difference_images(job, error);
}

static bool run_pair_task(void *context, size_t pair_index, struct watchdog *, struct byte_buffer *message,
                          struct rf_error *error) {
    const struct pool_context *pool = context;
    [[gnu::cleanup(rf_result_entry_list_finish)]] struct result_entry_list entries = {};
    if (!rf_pair_job_run_task(pool->job, pair_index, &entries, error))
        return false;
    LIST_FOR_EACH (entry, entries)
        rf_result_entry_serialize(*entry, message);
    return true;
}

static bool collect_pair_result(void *context, size_t pair_index, const struct byte_buffer *message,
                                const struct rf_error *failure, struct rf_error *) {
    const struct pool_context *pool = context;
    rf_results_add_worker_output(pool->results, pool->job->names.items[pair_index], message, failure);
    pool->job->request->on_progress(pair_index + 1, pool->job->names.count);
    return true;
}

// A fork would cost more than it saves for one pair.
static void run_single_pair(const struct pair_job *job, struct results *results) {
    struct rf_error error;
    struct result_entry_list entries = {};
    if (!rf_pair_job_run_task(job, 0, &entries, &error)) {
        rf_result_entry_list_finish(&entries);
        LIST_PUSH(entries, rf_result_entry_create_from_error(job->names.items[0], &error));
    }
    rf_results_move_entries(results, &entries);
    job->request->on_progress(1, 1);
}

static bool run_pairs(struct pair_job *job, struct results *results, struct rf_error *error) {
    int worker_count = job->request->worker_count ? job->request->worker_count : rf_system_get_core_count();
    job->cores_per_pair = (int)MAX((size_t)worker_count / job->names.count, 1);
    if (job->names.count == 1) {
        run_single_pair(job, results);
        return true;
    }
    return rf_pool_run_tasks(&(struct pool_desc){.task_count = job->names.count,
                                                 .worker_count = worker_count,
                                                 .context = &(struct pool_context){.job = job, .results = results},
                                                 .run_task = run_pair_task,
                                                 .collect_result = collect_pair_result},
                             error);
}

static void finish_job(struct pair_job *job) {
    rf_string_list_finish(&job->names);
    rf_result_entry_list_finish(&job->skipped_entries);
}

bool rf_pairs_compare_images(const struct pairs_request *request, struct results *results, struct rf_error *error) {
    [[gnu::cleanup(finish_job)]] struct pair_job job = {
        .request = request, .compares_directories = rf_path_is_directory(request->actual_path)};
    if (request->accepted_files.count &&
        (request->update_expected || request->output_path || request->report_directory))
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--accept compares nothing, so it cannot be combined with --update, --out or --report");
    if (!check_input_paths(&job, error))
        return false;
    if (!list_pairs(&job, error))
        return false;
    if (request->accepted_files.count)
        return rf_pair_accept_files(&job, results, error);
    if (!prepare_outputs(&job, error))
        return false;
    rf_results_add_checked_item(results, "expected", request->expected_path);
    rf_results_add_checked_item(results, "actual", request->actual_path);
    if (!run_pairs(&job, results, error))
        return false;
    rf_results_move_entries(results, &job.skipped_entries);
    return true;
}
