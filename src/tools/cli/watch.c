#include "cli/watch.h"

#include <stdio.h>
#include <unistd.h>

#include "base/claim_table.h"
#include "base/input_log.h"
#include "base/system.h"
#include "options/device.h"
#include "process/resource_limits.h"

struct watch {
    const struct watch_desc *desc;
    struct job_worker worker; // has compile_jobs if the output is a still
    bool has_failed;          // the last render did
    size_t next_task_index;   // differs from the task's in a process that replaces a crashed one
};

static bool is_output_still(const struct watch_desc *desc) {
    struct shot_options shot = desc->arguments->options;
    enum output_kind kind = OUTPUT_DIRECTORY;
    struct rf_error error;
    return !desc->describes && rf_output_select_kind(desc->options, &shot, &kind, &error) && shot.is_still;
}

static bool compile_programs(void *context, size_t, struct watchdog *watchdog, struct byte_buffer *,
                             struct rf_error *error) {
    constexpr double timeout_seconds = 60;
    const struct watch *watch = context;
    struct shot_arguments *arguments = watch->desc->arguments;
    [[gnu::cleanup(rf_shot_finish)]] struct shot shot = {};
    enum output_kind kind = OUTPUT_DIRECTORY;
    arguments->options.input_log_fd = 0;
    if (!rf_output_select_kind(watch->desc->options, &arguments->options, &kind, error) ||
        !rf_shot_arguments_load_shot(arguments, &shot, watchdog, error))
        return false;
    rf_watchdog_arm(watchdog, timeout_seconds, RF_ERROR_DRIVER, "compiling shaders");
    rf_job_compile_still(&shot, watch->desc->options, watch->worker.compile_jobs);
    return true;
}

static bool serve_compile_jobs(void *context, struct rf_error *error) {
    const struct watch *watch = context;
    rf_claim_table_wait_for_work(watch->worker.compile_jobs);
    bool ok = rf_pool_run_single_task(compile_programs, context, &(struct byte_buffer){}, error);
    rf_claim_table_reset_wait(watch->worker.compile_jobs);
    return ok;
}

// The scene's output and errors are discarded, because the rendering process prints the same ones.
static void start_compile_server(struct watch *watch) {
    struct rf_error error;
    if (rf_pool_fork_child() != 0)
        return;
    if (!freopen("/dev/null", "w", stderr))
        _exit(0);
    while (true)
        (void)rf_memory_run_guarded(serve_compile_jobs, watch, &error);
}

// Renders in this process if `watchdog` is set, and otherwise in a new one.
static bool render_inputs(struct watch *watch, struct watchdog *watchdog, struct rf_error *error) {
    const struct watch_desc *desc = watch->desc;
    struct byte_buffer text = {};
    struct frame_size size = desc->arguments->options.size; // a camera file may replace it
    watch->worker.watchdog = watchdog;
    desc->options->worker = watchdog ? &watch->worker : nullptr;
    bool ok = watchdog ? desc->run_task(desc->context, 0, watchdog, &text, error)
                       : rf_pool_run_single_task(desc->run_task, desc->context, &text, error);
    desc->options->worker = nullptr;
    desc->arguments->options.size = size;
    ok = ok && rf_command_write_stdout(&text, error);
    LIST_FREE(text);
    watch->has_failed = !ok;
    return ok;
}

static void print_success(const struct watch *watch, double start_seconds) {
    fprintf(stderr, "%s: done in %.2f s; watching for changes\n", watch->desc->command->name,
            rf_system_get_monotonic_seconds() - start_seconds);
}

static bool render_next_change(void *context, size_t task_index, struct watchdog *watchdog, struct byte_buffer *,
                               struct rf_error *error) {
    struct watch *watch = context;
    rf_input_log_wait_for_change(watch->desc->arguments->options.input_log_fd,
                                 watch->has_failed || task_index != watch->next_task_index);
    watch->next_task_index = task_index + 1;
    double start_seconds = rf_system_get_monotonic_seconds();
    if (!render_inputs(watch, watch->worker.compile_jobs ? watchdog : nullptr, error))
        return false;
    print_success(watch, start_seconds);
    return true;
}

static bool report_failure(void *context, size_t, const struct byte_buffer *, const struct rf_error *failure,
                           struct rf_error *) {
    if (failure)
        rf_command_report_error(((const struct watch *)context)->desc->command, failure);
    return true;
}

bool rf_watch_run_loop(const struct watch_desc *desc, struct rf_error *error) {
    struct watch watch = {.desc = desc, .worker.worker_count = 1};
    int log_fd = desc->arguments->options.input_log_fd = rf_input_log_create(error);
    if (!log_fd)
        return false;
    rf_device_preload_driver(desc->options->device_index);
    double start_seconds = rf_system_get_monotonic_seconds();
    bool ok = render_inputs(&watch, nullptr, error);
    if (rf_input_log_is_empty(log_fd))
        return ok && FAIL(error, RF_ERROR_MISSING_VALUE,
                          "--watch: no file was read; name one with --scene, --model or --shader");
    if (ok)
        print_success(&watch, start_seconds);
    else
        rf_command_report_error(desc->command, error);
    watch.worker.compile_jobs = is_output_still(desc) ? rf_claim_table_create() : nullptr;
    int process_limit = desc->options->worker_count ? desc->options->worker_count : rf_system_get_core_count();
    if (watch.worker.compile_jobs && process_limit > 1)
        start_compile_server(&watch);
    return rf_pool_run_tasks(&(struct pool_desc){.task_count = SIZE_MAX / 2,
                                                 .worker_count = 1,
                                                 .context = &watch,
                                                 .run_task = render_next_change,
                                                 .collect_result = report_failure},
                             error);
}
