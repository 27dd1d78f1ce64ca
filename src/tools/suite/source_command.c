#include "suite/source_command.h"

#include <unistd.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "capture/display.h"
#include "options/device.h"
#include "process/process.h"
#include "suite/argv.h"
#include "suite/source_capture.h"

#define OUTPUT_PLACEHOLDER "{out}"
#define DIRECTORY_PLACEHOLDER "{folder}"
#define MESA_VENDOR_FILE "/usr/share/glvnd/egl_vendor.d/50_mesa.json"

static constexpr int SKIP_EXIT_STATUS = 77; // as in Automake, Meson and CTest
static constexpr size_t MAX_OUTPUT_BYTES = 16384;
static constexpr size_t MAX_REASON_OUTPUT_BYTES = 800;

struct command_run {
    const struct image_source *source;
    struct source_output *output;
    struct string_list argv, environment;
    struct byte_buffer log;
    char *failure; // see rf_process_run
    int exit_status;
};

void rf_source_command_get_default_environment(struct string_list *overrides, bool forces_software_driver) {
    // Creating a GL context may set these variables, and a command must not depend on whether a scene was rendered
    // first.
    static const char *const driver_variables[] = {"EGL_LOG_LEVEL", "glsl_zero_init", "MESA_DEBUG", "LP_NUM_THREADS"};
    for (size_t i = 0; i < ARRAY_SIZE(driver_variables); i++)
        if (!getenv(driver_variables[i]))
            rf_string_list_append(overrides, driver_variables[i]);
    if (!forces_software_driver)
        return;
    rf_device_append_software_overrides(overrides);
    if (rf_path_exists(MESA_VENDOR_FILE)) // otherwise libglvnd tries a GPU vendor's driver first
        rf_string_list_append(overrides, "__EGL_VENDOR_LIBRARY_FILENAMES=" MESA_VENDOR_FILE);
}

static void add_expanded_argument(struct string_list *argv, const char *argument, const char *output_directory) {
    AUTO_STRING char *working_directory = get_current_dir_name();
    AUTO_BUFFER struct byte_buffer expanded = {};
    while (*argument)
        if (strncmp(argument, OUTPUT_PLACEHOLDER, strlen(OUTPUT_PLACEHOLDER)) == 0) {
            rf_string_append_format(&expanded, "%s", output_directory);
            argument += strlen(OUTPUT_PLACEHOLDER);
        } else if (working_directory && strncmp(argument, DIRECTORY_PLACEHOLDER, strlen(DIRECTORY_PLACEHOLDER)) == 0) {
            rf_string_append_format(&expanded, "%s", working_directory);
            argument += strlen(DIRECTORY_PLACEHOLDER);
        } else {
            rf_byte_buffer_append(&expanded, argument++, 1);
        }
    rf_string_list_append(argv, rf_string_from_buffer(&expanded));
}

const char *rf_source_command_get_log_tail(struct byte_buffer *log, size_t max_bytes) {
    LIST_FOR_EACH (byte, *log)
        *byte = *byte < ' ' && *byte != '\n' ? ' ' : *byte;
    while (log->count && log->items[log->count - 1] <= ' ')
        log->items[--log->count] = 0;
    const char *text = rf_string_from_buffer(log) + log->count - MIN(log->count, max_bytes);
    while ((*text & 0xC0) == 0x80) // a continuation byte of a truncated UTF-8 character
        text++;
    return text;
}

static bool has_display(const struct image_source *source) {
    LIST_FOR_EACH (variable, source->environment)
        if (strncmp(*variable, "DISPLAY=", strlen("DISPLAY=")) == 0)
            return true;
    return source->uses_display || source->capture.frame_indices.count;
}

// Without a display, some programs crash and print nothing.
static bool may_need_display(const struct command_run *run) {
    const char *log = rf_string_from_buffer(&run->log);
    if (has_display(run->source))
        return false;
    return getenv("DISPLAY") || (run->failure && strstr(run->failure, "crashed")) || strcasestr(log, "display") ||
           strcasestr(log, "X11") || strcasestr(log, "window");
}

static char *format_skip_reason(struct command_run *run) {
    const char *tail = rf_source_command_get_log_tail(&run->log, MAX_REASON_OUTPUT_BYTES);
    const char *last_line = strrchr(tail, '\n');
    return rf_string_format("%s %s%s%s", run->argv.items[0], run->failure, *tail ? ": " : "",
                            last_line ? last_line + 1 : tail);
}

static char *format_failure_reason(struct command_run *run) {
    const char *tail = rf_source_command_get_log_tail(&run->log, MAX_REASON_OUTPUT_BYTES);
    return rf_string_format(
        "%s %s%s%s%s", run->argv.items[0], run->failure ? run->failure : "wrote no image into " OUTPUT_PLACEHOLDER,
        *tail ? "; its output ended:\n" : "", tail,
        may_need_display(run)
            ? "\nDISPLAY was unset: if the program opens a window, add display = true or capture to the case"
            : "");
}

static bool record_result(struct command_run *run, struct rf_error *error) {
    struct source_output *output = run->output;
    const char *log = rf_source_command_get_log_tail(&run->log, MAX_OUTPUT_BYTES);
    output->command_output = *log ? rf_string_duplicate(log) : nullptr;
    output->is_skipped = run->failure && run->exit_status == SKIP_EXIT_STATUS;
    if (output->is_skipped) {
        output->failure_reason = format_skip_reason(run);
        return true;
    }
    if (!rf_source_output_list_directory(output, error))
        return false;
    if (run->failure || !output->image_names.count)
        output->failure_reason = format_failure_reason(run);
    return true;
}

// The case's variables come last, so that they override the others.
static struct process_request prepare_request(struct command_run *run, double timeout_seconds) {
    const struct image_source *source = run->source;
    LIST_FOR_EACH (argument, source->command)
        add_expanded_argument(&run->argv, *argument, run->output->directory);
    LIST_FOR_EACH (variable, source->environment)
        add_expanded_argument(&run->environment, *variable, run->output->directory);
    return (struct process_request){
        .argv = rf_string_list_get_argv(&run->argv),
        .environment_overrides = (const char *const *)rf_string_list_get_argv(&run->environment),
        .timeout_seconds = source->timeout_seconds > 0 ? source->timeout_seconds : timeout_seconds,
        .max_output_bytes = MAX_OUTPUT_BYTES,
        .exit_status = &run->exit_status};
}

static void run_headless(struct command_run *run, double timeout_seconds) {
    rf_string_list_append(&run->environment, "DISPLAY");
    if (!has_display(run->source))
        rf_string_list_append(&run->environment, "EGL_PLATFORM=surfaceless");
    const struct process_request request = prepare_request(run, timeout_seconds);
    run->failure = rf_process_run(&request, &run->log);
}

static bool run_with_display(struct command_run *run, double timeout_seconds, struct rf_error *error) {
    [[gnu::cleanup(rf_display_stop)]] struct display display = {};
    if (!rf_display_start(&display, 0, 0, error))
        return false;
    rf_string_list_append(&run->environment, display.display_variable);
    rf_string_list_append(&run->environment, display.authority_variable);
    const struct process_request request = prepare_request(run, timeout_seconds);
    run->failure = rf_process_run(&request, &run->log);
    return true;
}

static bool run_captured(struct command_run *run, double timeout_seconds, struct rf_error *error) {
    const struct process_request request = prepare_request(run, timeout_seconds);
    [[gnu::cleanup(rf_capture_result_finish)]] struct capture_result result = {};
    if (!rf_source_capture_run(&run->source->capture, &request, run->output, &result, error))
        return false;
    run->failure = result.failure ? rf_string_duplicate(result.failure) : nullptr;
    run->exit_status = result.exit_status;
    rf_byte_buffer_append(&run->log, result.output.items, result.output.count);
    return true;
}

static bool run_program(struct command_run *run, double timeout_seconds, struct rf_error *error) {
    if (run->source->capture.frame_indices.count)
        return run_captured(run, timeout_seconds, error);
    if (run->source->uses_display)
        return run_with_display(run, timeout_seconds, error);
    run_headless(run, timeout_seconds);
    return true;
}

static void finish_run(struct command_run *run) {
    rf_string_list_finish(&run->argv);
    rf_string_list_finish(&run->environment);
    LIST_FREE(run->log);
    free(run->failure);
}

bool rf_source_command_run(const struct image_source *source, const struct string_list *default_environment,
                           double timeout_seconds, struct source_output *output, struct rf_error *error) {
    [[gnu::cleanup(finish_run)]] struct command_run run = {
        .source = source, .output = output, .environment = rf_argv_copy(default_environment)};
    rf_string_list_append(&run.environment, "WAYLAND_DISPLAY");
    if (!run_program(&run, timeout_seconds, error))
        return false;
    return record_result(&run, error);
}
