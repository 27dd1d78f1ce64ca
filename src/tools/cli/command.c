#include "cli/command.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "process/exit_status.h"

const struct flag rf_command_flags[] = {
    {"help", nullptr, "shows this text", FLAG_SWITCH, offsetof(struct command, show_help)},
    {"version", nullptr, "shows the version", FLAG_SWITCH, offsetof(struct command, show_version)},
    {},
};

int rf_command_report_error(const struct command *command, const struct rf_error *error) {
    const char *remedy = error->code == RF_ERROR_OUT_OF_MEMORY ? "; use a smaller --size or fewer --jobs" : "";
    fprintf(stderr, "%s%s: %s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", command->name, error->message, remedy);
    return rf_error_get_exit_status(error->code);
}

struct main_call {
    int (*run_tool)(char **argv);
    char **argv;
    int exit_status;
};

static bool call_main(void *context, struct rf_error *) {
    struct main_call *call = context;
    call->exit_status = call->run_tool(call->argv);
    return true;
}

int rf_command_run_main(const char *name, int (*run_tool)(char **argv), char **argv) {
    struct main_call call = {.run_tool = run_tool, .argv = argv};
    struct rf_error error;
    if (!rf_memory_run_guarded(call_main, &call, &error))
        return rf_command_report_error(&(struct command){.name = name}, &error);
    return call.exit_status;
}

bool rf_command_write_stdout(struct byte_buffer *text, struct rf_error *error) {
    bool ok = rf_file_write_all(STDOUT_FILENO, text->items, text->count);
    if (!ok)
        rf_error_set(error, RF_ERROR_FILE_WRITE, "cannot write to standard output: %s", strerror(errno));
    LIST_FREE(*text);
    return ok;
}

void rf_command_parse_arguments(struct command *command, const struct flag_group *groups, char *const *argv,
                                struct string_list *operands, struct settings *unknown_flags) {
    struct rf_error error;
    struct byte_buffer text = {};
    // Keeps freed image buffers for the next frame, instead of faulting their pages in again.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    // Ignoring these signals makes write() fail with EPIPE or EFBIG instead.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!rf_flags_parse(groups, argv + 1, operands, unknown_flags, &error))
        exit(rf_command_report_error(command, &error));
    if (!rf_flags_check_duplicates(groups, argv + 1, &error)) {
        if (!command->allows_repeated_flags)
            exit(rf_command_report_error(command, &error));
        fprintf(stderr, "%s: warning: %s; the last value is used\n", command->name, error.message);
    }
    if (command->show_help) {
        rf_string_append_format(&text, "Usage: %s %s", command->name, command->usage);
        rf_flags_format_help(groups, &text);
        rf_string_append_format(&text, "\nExamples:\n%s", command->examples);
    } else if (command->show_version) {
        rf_string_append_format(&text, "%s " VERSION "\n", command->name);
    }
    if (text.count)
        exit(rf_command_write_stdout(&text, &error) ? 0 : rf_command_report_error(command, &error));
}

void rf_command_print_progress(size_t done_count, size_t total_count) {
    constexpr int BAR_WIDTH = 30;
    static const char bar[] = "##############################                              ";
    static double start_seconds, last_draw_seconds;
    double now = rf_system_get_monotonic_seconds();
    start_seconds = done_count == 1 ? now : start_seconds;
    if ((done_count < total_count && now - last_draw_seconds < 0.1) || !isatty(STDERR_FILENO))
        return;
    last_draw_seconds = now;
    fputs("\r\033[K", stderr);
    double rate = (double)(done_count - 1) / (now - start_seconds);
    if (done_count > 1 && done_count < total_count)
        fprintf(stderr, "[%.*s] %zu/%zu, %.1f/s, %.0f s left", BAR_WIDTH,
                bar + BAR_WIDTH - BAR_WIDTH * done_count / total_count, done_count, total_count, rate,
                (double)(total_count - done_count) / rate);
}

void rf_command_print_buffer_progress(size_t done_count, size_t total_count) {
    constexpr double PRINT_INTERVAL_SECONDS = 2;
    static double last_print_seconds;
    double now = rf_system_get_monotonic_seconds();
    last_print_seconds = done_count == 1 ? now : last_print_seconds;
    if (isatty(STDERR_FILENO)) {
        rf_command_print_progress(done_count, total_count);
    } else if (done_count == 1 || now - last_print_seconds >= PRINT_INTERVAL_SECONDS) {
        fprintf(stderr, "stepping the buffers to the next frame: %zu/%zu\n", done_count, total_count);
        last_print_seconds = now;
    }
}
