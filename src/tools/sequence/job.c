#include "sequence/job.h"

#include <string.h>

#include "process/resource_limits.h"
#include "process/worker_pool.h"
#include "sequence/compiler_pool.h"
#include "sequence/description.h"
#include "sequence/frame_writer.h"
#include "sequence/render_server.h"
#include "shot/frame.h"

// The dry run evaluates the scene at up to this many frames, to find script errors before anything is written.
static constexpr size_t MAX_DRY_RUN_FRAMES = 600;

struct job {
    struct shot *shot;
    const struct job_options *options;
    struct frame_writer writer;
    bool *is_frame_complete; // by output index
    struct device_options device;
    struct render_server *server; // renders the frames if set, and then the workers only encode
    // Used by the parent:
    struct atomic_file trace_file;
    // Used by a worker:
    struct gpu_context context;
    struct accumulator accumulator;
    struct image image;
};

// A worker's result is this header, `trace_size` bytes of the trace, and the encoded frame.
struct frame_header {
    char driver[sizeof(struct gpu_context){}.driver_description];
    size_t trace_size;
};

static double get_output_time(const struct job *job, size_t output_index) {
    return rf_shot_get_time(job->shot, rf_frame_writer_get_frame_index(&job->writer, output_index));
}

static bool validate_poses(struct job *job, struct watchdog *watchdog, struct rf_error *error) {
    size_t step_count = MIN(job->writer.output_count, MAX_DRY_RUN_FRAMES);
    for (size_t step = 1; step < step_count; step++) {
        double time = get_output_time(job, step * (job->writer.output_count - 1) / (step_count - 1));
        if (!rf_shot_evaluate_pose(job->shot, time, watchdog, error))
            return false;
    }
    return true;
}

static bool encode_frame(struct job *job, struct byte_buffer *result, struct rf_error *error) {
    enum rf_sample_type rendered_type = job->image.type;
    bool ok = rf_frame_writer_encode_frame(&job->writer, &job->image, result, error);
    if (job->image.type != rendered_type) // the next frame cannot reuse the converted image
        rf_image_finish(&job->image);
    return ok;
}

static bool append_trace_line(struct job *job, size_t output_index, struct watchdog *watchdog,
                              struct byte_buffer *result, struct rf_error *error) {
    if (!rf_shot_append_trace_line(job->shot, rf_frame_writer_get_frame_index(&job->writer, output_index), watchdog,
                                   result, error))
        return false;
    ((struct frame_header *)result->items)->trace_size = result->count - sizeof(struct frame_header);
    return true;
}

static bool render_frame(struct job *job, size_t output_index, struct watchdog *watchdog, struct rf_error *error) {
    if (job->server)
        return rf_render_server_fetch_frame(job->server, output_index, &job->image, error);
    if (!job->context.egl_context && !rf_device_create_context(&job->context, job->device, error))
        return false;
    return rf_frame_render(&job->accumulator, &job->context, job->shot, get_output_time(job, output_index), watchdog,
                           &job->image, error);
}

// Task 0 is the dry run. Results arrive in order, so nothing is written unless it succeeds.
static bool run_frame_task(void *context, size_t task_index, struct watchdog *watchdog, struct byte_buffer *result,
                           struct rf_error *error) {
    struct job *job = context;
    if (task_index == 0)
        return validate_poses(job, watchdog, error);
    size_t output_index = task_index - 1;
    bool is_complete = job->is_frame_complete[output_index];
    if (!is_complete && !render_frame(job, output_index, watchdog, error))
        return false;
    struct frame_header header = {};
    if (!is_complete)
        memcpy(header.driver, job->server ? rf_render_server_get_driver(job->server) : job->context.driver_description,
               sizeof header.driver);
    rf_byte_buffer_append(result, &header, sizeof header);
    if (job->options->trace_path && !append_trace_line(job, output_index, watchdog, result, error))
        return false;
    return is_complete ? true : encode_frame(job, result, error);
}

static bool collect_frame_result(void *context, size_t task_index, const struct byte_buffer *result,
                                 const struct rf_error *failure, struct rf_error *error) {
    struct job *job = context;
    const struct job_options *options = job->options;
    if (failure) {
        *error = *failure;
        return false;
    }
    if (task_index == 0)
        return true;
    size_t output_index = task_index - 1;
    if (output_index == 0) {
        options->on_warnings(&job->shot->scene->warnings);
        if (options->trace_path && !rf_atomic_file_init(&job->trace_file, options->trace_path, error))
            return false;
    }
    const struct frame_header *header = (const void *)result->items;
    const uint8_t *trace_line = result->items + sizeof *header, *frame = trace_line + header->trace_size;
    size_t frame_size = result->count - sizeof *header - header->trace_size;
    if (!job->is_frame_complete[output_index] &&
        !rf_frame_writer_write_frame(&job->writer, output_index, get_output_time(job, output_index), header->driver,
                                     frame, frame_size, error))
        return false;
    options->on_progress(task_index, job->writer.output_count);
    return options->trace_path ? rf_atomic_file_write(&job->trace_file, trace_line, header->trace_size, error) : true;
}

static bool prepare_output(struct job *job, const struct shot_arguments *arguments, enum output_kind output_kind,
                           struct rf_error *error) {
    const struct shot *shot = job->shot;
    struct frame_writer *writer = &job->writer;
    struct frame_writer_desc desc = {.options = job->options,
                                     .output_kind = output_kind,
                                     .size = shot->options->size,
                                     .frame_rate = shot->frame_rate,
                                     .frame_count = shot->frame_count,
                                     .has_alpha = shot->settings.transparent,
                                     .is_linear = shot->options->linear_output,
                                     .is_color = shot->settings.frame.aov == AOV_COLOR,
                                     .is_looping = shot->camera_path->is_looping};
    json_auto_t *description = output_kind == OUTPUT_DIRECTORY ? rf_shot_serialize_job(shot, arguments) : nullptr;
    if (!rf_output_check_paths(job->options, output_kind, shot->scene, error) ||
        !rf_frame_writer_init(writer, desc, description, error))
        return false;
    job->is_frame_complete = rf_memory_alloc_zeroed(writer->output_count, sizeof *job->is_frame_complete);
    for (size_t i = 0; job->options->resume && i < writer->output_count; i++)
        job->is_frame_complete[i] =
            rf_frame_directory_has_frame(&writer->directory, rf_frame_writer_get_frame_index(writer, i));
    return true;
}

// Measured: below this many rendered pixels, disabling LLVM's optimizer saves more time than it costs with an empty
// shader cache, and about as much as it costs with a filled one.
static bool is_short_job(const struct job *job) {
    constexpr double MAX_SHORT_JOB_PIXELS = 4e6;
    const struct shot_options *options = job->shot->options;
    double renders_per_frame = options->shutter_seconds > 0 || options->sample_count_log4 > 1 ? 16 : 1;
    double pixel_count =
        renders_per_frame * (double)job->writer.output_count * options->size.width * options->size.height;
    return !job->shot->settings.image_shader && pixel_count < MAX_SHORT_JOB_PIXELS;
}

// Returns --jobs, or the number of processes that fit in the cores and the memory.
static int get_process_limit(const struct job *job, size_t extra_bytes) {
    if (job->options->worker_count)
        return job->options->worker_count;
    return rf_system_get_max_worker_count(rf_frame_estimate_memory(job->shot->options->size) + extra_bytes);
}

static int select_worker_count(const struct job *job) {
    const struct image_shader *shader = job->shot->settings.image_shader;
    if (shader && shader->has_feedback) // every worker would have to run every step of the buffers
        return 1;
    size_t limit = (size_t)get_process_limit(job, rf_shot_get_buffer_bytes(job->shot));
    return (int)CLAMP(job->writer.output_count, 1, limit);
}

// llvmpipe has one rasterizer per process, so its threads get only the cores that no other context uses.
static struct device_options select_device_options(const struct job *job, int context_count) {
    int cores_per_context = rf_system_get_core_count() / context_count;
    return (struct device_options){.device_index = job->options->device_index,
                                   .thread_count = cores_per_context > 1 ? cores_per_context : 0,
                                   .disable_llvm_optimization = is_short_job(job)};
}

// Mesa writes its shader cache from threads of the lowest priority, which get little time while the cores are busy.
// Terminating the display waits for them.
static void finish_worker(void *context) {
    struct job *job = context;
    rf_gpu_context_terminate_display(&job->context);
}

static bool run_worker_pool(struct job *job, int worker_count, struct rf_error *error) {
    struct pool_desc pool = {.task_count = job->writer.output_count + 1,
                             .worker_count = worker_count,
                             .context = job,
                             .run_task = run_frame_task,
                             .collect_result = collect_frame_result,
                             .finish_worker = finish_worker};
    return rf_pool_run_tasks(&pool, error);
}

// Only llvmpipe compiles slowly enough, and only a scene has several programs.
static bool can_divide_compilation(const struct job *job) {
    return job->options->device_index == DEVICE_SOFTWARE && !job->shot->settings.image_shader;
}

// The workers divide the compilation among themselves too, even if no core is left for a compiler.
static bool run_rendering_workers(struct job *job, struct rf_error *error) {
    int worker_count = select_worker_count(job);
    job->device = select_device_options(job, worker_count);
    struct claim_table *compile_jobs = can_divide_compilation(job) ? rf_claim_table_create() : nullptr;
    job->shot->settings.compile_jobs = compile_jobs;
    struct compiler_pool compilers;
    rf_compiler_pool_start(&compilers, job->shot, job->device,
                           rf_shot_get_time(job->shot, job->writer.first_frame_index),
                           get_process_limit(job, 0) - worker_count);
    bool ok = run_worker_pool(job, worker_count, error);
    rf_compiler_pool_stop(&compilers);
    job->shot->settings.compile_jobs = nullptr;
    rf_claim_table_destroy(compile_jobs);
    return ok;
}

void rf_job_compile_still(struct shot *shot, const struct job_options *options, struct claim_table *compile_jobs) {
    struct job job = {.shot = shot, .options = options, .writer.output_count = 1};
    struct compiler_pool compilers;
    shot->settings.compile_jobs = compile_jobs;
    rf_compiler_pool_start(&compilers, shot, select_device_options(&job, 1), rf_shot_get_time(shot, 0),
                           get_process_limit(&job, 0) - 1);
    rf_compiler_pool_wait(&compilers);
}

static double get_served_frame_time(const void *job, size_t output_index) {
    return get_output_time(job, output_index);
}

static bool run_encoding_workers(struct job *job, struct rf_error *error) {
    size_t limit = (size_t)get_process_limit(job, 0);
    int worker_count = (int)MIN(MIN(job->writer.output_count, limit), MAX_RENDER_CLIENTS);
    job->server = rf_render_server_start((struct render_server_desc){.shot = job->shot,
                                                                     .device = select_device_options(job, 1),
                                                                     .client_count = worker_count,
                                                                     .frame_count = job->writer.output_count,
                                                                     .is_skipped = job->is_frame_complete,
                                                                     .context = job,
                                                                     .get_time = get_served_frame_time},
                                         error);
    if (!job->server)
        return false;
    bool ok = run_worker_pool(job, worker_count, error);
    rf_render_server_stop(job->server, ok);
    return ok;
}

static bool run_tasks_in_order(struct job *job, struct watchdog *watchdog, struct rf_error *error) {
    struct byte_buffer result = {};
    bool ok = true;
    for (size_t task_index = 0; ok && task_index <= job->writer.output_count; task_index++) {
        result.count = 0;
        ok = run_frame_task(job, task_index, watchdog, &result, error);
        rf_watchdog_disarm(watchdog);
        ok = ok && collect_frame_result(job, task_index, &result, nullptr, error);
    }
    LIST_FREE(result);
    return ok;
}

static bool run_in_worker(struct job *job, struct job_worker *worker, struct rf_error *error) {
    job->device = select_device_options(job, worker->worker_count);
    job->shot->settings.compile_jobs = can_divide_compilation(job) ? worker->compile_jobs : nullptr;
    job->context = worker->context;
    job->accumulator = worker->accumulator;
    bool ok = run_tasks_in_order(job, worker->watchdog, error);
    rf_image_finish(&job->image);
    (ok ? rf_accumulator_release_scene : rf_accumulator_finish)(&job->accumulator);
    worker->context = job->context;
    worker->accumulator = job->accumulator;
    return ok;
}

void rf_job_worker_finish(struct job_worker *worker) {
    rf_gpu_context_terminate_display(&worker->context); // see finish_worker
}

static bool run_workers(struct job *job, struct rf_error *error) {
    if (job->options->worker)
        return run_in_worker(job, job->options->worker, error);
    bool uses_gpu_profile = false;
    if (job->writer.output_count > 1 && !rf_device_query_profile(job->options->device_index, &uses_gpu_profile, error))
        return false;
    return uses_gpu_profile ? run_encoding_workers(job, error) : run_rendering_workers(job, error);
}

static bool commit_output(struct job *job, struct rf_error *error) {
    const char *trace_path = job->options->trace_path;
    if (!rf_frame_writer_commit(&job->writer, error))
        return false;
    if (!trace_path)
        return true;
    // An empty shard has not opened its trace yet.
    if (!job->writer.output_count && !rf_atomic_file_init(&job->trace_file, trace_path, error))
        return false;
    return rf_atomic_file_commit(&job->trace_file, true, error);
}

static void finish_job(struct job *job) {
    rf_atomic_file_finish(&job->trace_file);
    rf_frame_writer_finish(&job->writer);
    free(job->is_frame_complete);
}

// One job for each pass. If they write directories, the directory that holds those has a manifest too.
struct pass_jobs {
    struct job jobs[MAX_PASS_COUNT];
    struct job_options options[MAX_PASS_COUNT];
    struct string_list output_paths;
    struct frame_directory parent;
};

static void finish_pass_jobs(struct pass_jobs *passes) {
    for (size_t i = 0; i < MAX_PASS_COUNT; i++)
        finish_job(&passes->jobs[i]);
    rf_string_list_finish(&passes->output_paths);
    rf_frame_directory_finish(&passes->parent);
}

static void ignore_warnings(const struct string_list *) {}

static bool prepare_parent_directory(struct pass_jobs *passes, const struct shot *shot,
                                     const struct shot_arguments *arguments, const struct job_options *options,
                                     struct rf_error *error) {
    json_t *description = rf_shot_serialize_job(shot, arguments);
    struct byte_buffer names = {};
    for (size_t i = 0; i < arguments->passes.count; i++) {
        rf_string_append_format(&names, "%s%s", i ? "," : "", rf_pass_names[arguments->passes.items[i]]);
        json_object_set(description, "ids", json_object_get(passes->jobs[i].writer.directory.manifest, "ids"));
    }
    json_object_set_new(json_object_get(description, "flags"), "pass", json_string(rf_string_from_buffer(&names)));
    LIST_FREE(names);
    bool is_sharded = options->shard.count > 0;
    return rf_frame_directory_init(&passes->parent, options->output_path, description, shot->frame_count,
                                   is_sharded || options->resume, is_sharded, error);
}

static bool prepare_pass_jobs(struct pass_jobs *passes, struct shot *shot, const struct shot_arguments *arguments,
                              const struct job_options *options, enum output_kind output_kind, struct rf_error *error) {
    if (output_kind == OUTPUT_STREAM)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS,
                    "--out - holds one pass, but --pass names %zu; name a file or a directory",
                    arguments->passes.count);
    for (size_t i = 0; i < arguments->passes.count; i++) {
        enum aov pass = arguments->passes.items[i];
        struct job_options *pass_options = &passes->options[i];
        *pass_options = *options;
        pass_options->output_path =
            *LIST_ADD(passes->output_paths, rf_output_format_pass_path(options->output_path, output_kind, pass));
        pass_options->trace_path = i ? nullptr : options->trace_path;
        pass_options->on_warnings = i ? ignore_warnings : options->on_warnings;
        passes->jobs[i] = (struct job){.shot = shot, .options = pass_options};
        if (!rf_shot_set_output(shot, pass, shot->options->linear_output, error) ||
            !prepare_output(&passes->jobs[i], arguments, output_kind, error))
            return false;
    }
    if (!rf_output_check_paths(options, output_kind, shot->scene, error))
        return false;
    return output_kind == OUTPUT_DIRECTORY ? prepare_parent_directory(passes, shot, arguments, options, error) : true;
}

// All outputs are checked before any is written.
static bool render_passes(struct shot *shot, const struct shot_arguments *arguments, const struct job_options *options,
                          enum output_kind output_kind, struct rf_error *error) {
    [[gnu::cleanup(finish_pass_jobs)]] struct pass_jobs passes = {};
    if (!prepare_pass_jobs(&passes, shot, arguments, options, output_kind, error))
        return false;
    const char *driver = nullptr;
    for (size_t i = 0; i < arguments->passes.count; i++) {
        struct job *job = &passes.jobs[i];
        if (!rf_shot_set_output(shot, arguments->passes.items[i], shot->options->linear_output, error) ||
            !run_workers(job, error) || !commit_output(job, error))
            return false;
        if (driver || !job->writer.directory.is_acquired)
            continue;
        driver = rf_json_get_string_member(job->writer.directory.manifest, "driver");
        if (!rf_frame_directory_acquire(&passes.parent, driver, error))
            return false;
    }
    return true;
}

bool rf_job_render_frames(struct shot *shot, const struct shot_arguments *arguments, const struct job_options *options,
                          enum output_kind output_kind, struct rf_error *error) {
    if (arguments->passes.count > 1)
        return render_passes(shot, arguments, options, output_kind, error);
    [[gnu::cleanup(finish_job)]] struct job job = {.shot = shot, .options = options};
    if (!prepare_output(&job, arguments, output_kind, error) || !run_workers(&job, error))
        return false;
    return commit_output(&job, error);
}
