#include "batch/batch.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/system.h"
#include "batch/batch_manifest.h"
#include "batch/index_page.h"
#include "image/image_file.h"
#include "process/resource_limits.h"
#include "process/worker_pool.h"
#include "script/environment_cache.h"
#include "sequence/frame_directory.h"
#include "sequence/job.h"

// An allowance for one model's meshes and textures, when the worker count is chosen.
static constexpr size_t MODEL_MEMORY_BYTES = (size_t)400 << 20;

struct batch {
    const struct batch_desc *desc;
    struct batch_setup setup;
    struct model_list models;
    struct batch_item_list items;
    char *directory;
    struct batch_manifest manifest;
    // Used by the parent:
    size_t status_counts[BATCH_STATUS_COUNT];
    enum rf_error_code failure_code; // of the first system error, or else of the first error
    double next_save_seconds;
    // Used by a worker:
    struct job_worker worker;
    struct environment_cache environment_cache;
};

static void finish_batch(struct batch *batch) {
    LIST_FOR_EACH (item, batch->items) {
        free(item->output_path);
        rf_string_list_finish(&item->written_paths);
        rf_string_list_finish(&item->messages);
    }
    LIST_FREE(batch->items);
    rf_model_list_finish(&batch->models);
    rf_batch_manifest_finish(&batch->manifest);
    free(batch->directory);
}

// Output names are derived, so one may be a texture or another file of the user's. A directory of frames has its own
// check.
static bool is_foreign_output(const struct batch *batch, const char *path) {
    return batch->setup.output_kind != OUTPUT_DIRECTORY && rf_path_exists(path) &&
           !rf_batch_manifest_find_record(&batch->manifest, path + batch->setup.directory_length) &&
           !rf_image_file_has_software_tag(path, FRAME_SIGNATURE);
}

// Reserves the outputs in the manifest, so that those of an interrupted batch are not mistaken for the user's.
static void reserve_outputs(struct batch *batch, struct batch_item *item) {
    LIST_FOR_EACH (path, item->written_paths) {
        const char *relative_path = *path + batch->setup.directory_length;
        if (is_foreign_output(batch, *path))
            item->foreign_path = *path;
        else if (!rf_batch_manifest_find_record(&batch->manifest, relative_path))
            rf_batch_manifest_set_record(&batch->manifest, relative_path, json_object());
    }
}

static bool create_items(struct batch *batch, struct rf_error *error) {
    LIST_FOR_EACH (model, batch->models) {
        struct batch_item *item = LIST_ADD(batch->items, (struct batch_item){.model = model});
        item->output_path = rf_batch_format_output_path(batch->desc->options.output_path, model->name);
        rf_batch_list_written_paths(&batch->setup, &batch->desc->arguments->passes, item->output_path,
                                    &item->written_paths);
        item->relative_output = item->written_paths.items[0] + batch->setup.directory_length;
        reserve_outputs(batch, item);
    }
    return rf_batch_manifest_write(&batch->manifest, error);
}

static void ignore_warnings(const struct string_list *) {}
static void ignore_progress(size_t, size_t) {}

// Appends the output's record to `result`.
static bool render_model(struct batch *batch, const struct batch_item *item,
                         const struct batch_record_desc *record_desc, struct watchdog *watchdog,
                         struct byte_buffer *result, struct rf_error *error) {
    struct shot_arguments *arguments = batch->desc->arguments;
    struct job_options options = batch->setup.options;
    options.output_path = item->output_path;
    options.on_warnings = ignore_warnings;
    options.on_progress = ignore_progress;
    options.worker = &batch->worker;
    batch->worker.watchdog = watchdog;
    arguments->options.environment_cache = &batch->environment_cache;
    arguments->options.model = record_desc->model_path;
    [[gnu::cleanup(rf_shot_finish)]] struct shot shot = {};
    if (!rf_shot_arguments_load_shot(arguments, &shot, watchdog, error))
        return false;
    if (!rf_job_render_frames(&shot, arguments, &options, batch->setup.output_kind, error))
        return false;
    json_auto_t *record = rf_batch_record_create(record_desc, shot.scene);
    rf_json_serialize(result, record, JSON_COMPACT);
    return true;
}

// A texture that was missing may have been added since, which no recorded input shows.
static bool can_keep_output(const struct batch *batch, const struct batch_item *item,
                            const struct batch_record_desc *record_desc) {
    const json_t *record = rf_batch_manifest_find_record(&batch->manifest, item->relative_output);
    bool may_lack_textures =
        batch->desc->arguments->options.allows_missing_textures && json_array_size(json_object_get(record, "warnings"));
    return batch->desc->options.resume && !may_lack_textures && rf_batch_record_is_current(record, record_desc);
}

// The result is empty if the output is unchanged.
static bool run_model_task(void *context, size_t index, struct watchdog *watchdog, struct byte_buffer *result,
                           struct rf_error *error) {
    struct batch *batch = context;
    const struct batch_item *item = &batch->items.items[index];
    struct batch_record_desc record_desc = {.model_path = item->model->path,
                                            .written_paths = &item->written_paths,
                                            .flags_digest = batch->setup.flags_digest};
    if (item->foreign_path)
        return FAIL(error, RF_ERROR_WOULD_OVERWRITE,
                    "%s exists, and render-frames did not write it; remove it, or choose another --out",
                    item->foreign_path);
    if (rf_path_is_special_file(item->model->path))
        return FAIL(error, RF_ERROR_FILE_READ, "%s is not a regular file", item->model->path);
    if (can_keep_output(batch, item, &record_desc))
        return true;
    bool is_rendered = render_model(batch, item, &record_desc, watchdog, result, error);
    // The kept programs pin the heap between the freed textures, so free() alone returns none of those pages.
    malloc_trim(0);
    return is_rendered;
}

static void record_failure(struct batch *batch, struct batch_item *item, const struct rf_error *failure) {
    item->status = BATCH_FAILED;
    bool names_model = strstr(failure->message, item->model->path) != nullptr;
    LIST_PUSH(item->messages, rf_string_format("%s%s%s", names_model ? "" : item->model->path, names_model ? "" : ": ",
                                               failure->message));
    if (!batch->failure_code || (rf_error_is_system(failure->code) && !rf_error_is_system(batch->failure_code)))
        batch->failure_code = failure->code;
}

static void record_success(struct batch *batch, struct batch_item *item, const struct byte_buffer *result) {
    item->status = result->count ? BATCH_RENDERED : BATCH_UNCHANGED;
    if (result->count)
        rf_batch_manifest_set_record(&batch->manifest, item->relative_output, rf_json_parse(result));
    const json_t *warnings =
        json_object_get(rf_batch_manifest_find_record(&batch->manifest, item->relative_output), "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            rf_string_list_append(&item->messages, json_string_value(json_array_get(warnings, i)));
}

// A terminal gets a progress bar, and a log gets a line for each model.
static void print_result(const struct batch *batch, const struct batch_item *item) {
    static const char *const status_names[] = {
        [BATCH_RENDERED] = "rendered", [BATCH_UNCHANGED] = "unchanged", [BATCH_FAILED] = "failed"};
    FILE *log = batch->desc->log;
    bool is_terminal = isatty(fileno(log));
    size_t completed_count = (size_t)(item - batch->items.items) + 1;
    if (!is_terminal)
        fprintf(log, "[%zu/%zu] %s: %s\n", completed_count, batch->items.count, item->model->name,
                status_names[item->status]);
    LIST_FOR_EACH (message, item->messages)
        fprintf(log, "%srender-frames: %s%s\n", is_terminal ? "\r\033[K" : "",
                item->status == BATCH_FAILED ? "" : "warning: ", *message);
    batch->desc->options.on_progress(completed_count, batch->items.count);
}

// Saves the manifest at intervals that keep the cost of saving below 5% of the time.
static bool save_progress(struct batch *batch, struct rf_error *error) {
    double start_seconds = rf_system_get_monotonic_seconds();
    if (start_seconds < batch->next_save_seconds)
        return true;
    bool is_written = rf_batch_manifest_write(&batch->manifest, error);
    batch->next_save_seconds = start_seconds + 20 * (rf_system_get_monotonic_seconds() - start_seconds);
    return is_written;
}

static bool collect_model_result(void *context, size_t index, const struct byte_buffer *result,
                                 const struct rf_error *failure, struct rf_error *error) {
    struct batch *batch = context;
    struct batch_item *item = &batch->items.items[index];
    // These would fail every other model too.
    if (failure && (failure->code == RF_ERROR_NO_DEVICE || failure->code == RF_ERROR_CONFLICTING_OPTIONS)) {
        *error = *failure;
        return false;
    }
    if (failure)
        record_failure(batch, item, failure);
    else
        record_success(batch, item, result);
    batch->status_counts[item->status]++;
    print_result(batch, item);
    return item->status == BATCH_RENDERED ? save_progress(batch, error) : true;
}

static void finish_worker(void *context) {
    struct batch *batch = context;
    rf_job_worker_finish(&batch->worker);
    rf_environment_cache_finish(&batch->environment_cache);
}

static bool run_workers(struct batch *batch, struct rf_error *error) {
    int limit = batch->desc->options.worker_count;
    if (!limit)
        limit = rf_system_get_max_worker_count(rf_frame_estimate_memory(batch->desc->arguments->options.size) +
                                               MODEL_MEMORY_BYTES);
    batch->worker.worker_count = (int)MIN((size_t)limit, batch->items.count);
    struct pool_desc pool = {.task_count = batch->items.count,
                             .worker_count = batch->worker.worker_count,
                             .context = batch,
                             .run_task = run_model_task,
                             .collect_result = collect_model_result,
                             .finish_worker = finish_worker};
    return rf_pool_run_tasks(&pool, error);
}

static bool write_summary(const struct batch *batch, struct rf_error *error) {
    const size_t *counts = batch->status_counts;
    AUTO_STRING char *summary = rf_string_format("%zu rendered, %zu unchanged, %zu failed", counts[BATCH_RENDERED],
                                                 counts[BATCH_UNCHANGED], counts[BATCH_FAILED]);
    AUTO_STRING char *page_path = rf_index_page_select_path(batch->directory);
    if (!rf_batch_manifest_write(&batch->manifest, error) ||
        !rf_index_page_write(page_path, &batch->items, summary, error))
        return false;
    fprintf(batch->desc->log, "%s; see %s\n", summary, page_path);
    return true;
}

static bool check_failures(const struct batch *batch, struct rf_error *error) {
    constexpr size_t MAX_LISTED_COUNT = 10;
    size_t failure_count = batch->status_counts[BATCH_FAILED], listed_count = 0;
    if (!failure_count)
        return true;
    AUTO_BUFFER struct byte_buffer paths = {};
    LIST_FOR_EACH (item, batch->items)
        if (item->status == BATCH_FAILED && listed_count++ < MAX_LISTED_COUNT)
            rf_string_append_format(&paths, "%s%s", paths.count ? ", " : "", item->model->path);
    return FAIL(error, batch->failure_code, "%zu of %zu models failed: %s%s", failure_count, batch->items.count,
                rf_string_from_buffer(&paths), failure_count > MAX_LISTED_COUNT ? ", ..." : "");
}

bool rf_batch_render_models(const struct batch_desc *desc, struct rf_error *error) {
    [[gnu::cleanup(finish_batch)]] struct batch batch = {.desc = desc};
    if (!rf_model_list_init(&batch.models, desc->patterns, nullptr, error))
        return FAIL_WITH_CONTEXT(error, "--models");
    if (!rf_batch_setup_init(&batch.setup, desc, error))
        return false;
    AUTO_STRING char *prefix =
        rf_string_format("%.*sname", (int)batch.setup.directory_length, desc->options.output_path);
    batch.directory = rf_path_get_directory(prefix);
    if (!rf_batch_manifest_init(&batch.manifest, batch.directory, error) || !create_items(&batch, error))
        return false;
    if (!run_workers(&batch, error) || !write_summary(&batch, error))
        return false;
    return check_failures(&batch, error);
}
