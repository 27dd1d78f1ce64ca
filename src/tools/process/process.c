#include "process/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"

static constexpr size_t DEFAULT_MAX_OUTPUT_BYTES = 800;
// Lets a server, such as Xvfb, remove its lock file and socket.
static constexpr double TERMINATION_GRACE_SECONDS = 2;
static const struct timespec POLL_INTERVAL = {.tv_nsec = 50000000};

// Mapped into the caller, the supervisor and the child.
struct process_status {
    int wait_status, start_errno;
    bool has_exited;
};

[[noreturn]] static void exec_program(const struct process_request *request, int output_fd,
                                      struct process_status *status) {
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, nullptr);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    setpgid(0, 0); // so that signals to the process group do not reach the supervisor
    for (const char *const *override = request->environment_overrides; *override; override++)
        putenv((char *)*override); // valid until execvp
    int null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (null_fd >= 0 && dup2(null_fd, STDIN_FILENO) >= 0 && dup2(output_fd, STDOUT_FILENO) >= 0 &&
        dup2(output_fd, STDERR_FILENO) >= 0 && (!request->working_directory || chdir(request->working_directory) == 0))
        execvp(request->argv[0], request->argv);
    status->start_errno = errno;
    _exit(1);
}

// Returns 0 if the process has been reaped.
static pid_t read_parent_pid(pid_t pid) {
    char path[32], line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    rf_file_read_prefix(path, line, sizeof line - 1);
    const char *name_end = strrchr(line, ')'); // the format is "PID (NAME) STATE PPID ..."
    return name_end ? (pid_t)strtol(name_end + strlen(") S "), nullptr, 10) : 0;
}

static bool is_descendant(pid_t pid) {
    do
        pid = read_parent_pid(pid);
    while (pid > 0 && pid != getpid());
    return pid > 0;
}

static void signal_descendants(int signal_number) {
    DIR *proc_directory = opendir("/proc");
    for (struct dirent *entry; proc_directory && (entry = readdir(proc_directory));) {
        pid_t pid = (pid_t)strtol(entry->d_name, nullptr, 10);
        if (pid > 0 && is_descendant(pid))
            kill(pid, signal_number);
    }
    if (proc_directory)
        closedir(proc_directory);
}

// Returns true if a child is still running.
static bool reap_exited_children(void) {
    pid_t reaped = 0;
    do
        reaped = waitpid(-1, nullptr, WNOHANG);
    while (reaped > 0);
    return reaped == 0;
}

static void terminate_descendants(const sigset_t *awaited_signals) {
    if (reap_exited_children())
        signal_descendants(SIGTERM);
    double deadline = rf_system_get_monotonic_seconds() + TERMINATION_GRACE_SECONDS;
    while (reap_exited_children()) {
        if (rf_system_get_monotonic_seconds() > deadline)
            signal_descendants(SIGKILL);
        sigtimedwait(awaited_signals, nullptr, &POLL_INTERVAL);
    }
}

// The supervisor is a subreaper: it inherits every orphaned descendant of the child, even one that called setsid.
[[noreturn]] static void run_supervisor(const struct process_request *request, pid_t caller, int output_fd,
                                        struct process_status *status) {
    sigset_t awaited_signals;
    sigemptyset(&awaited_signals);
    sigaddset(&awaited_signals, SIGCHLD);
    sigaddset(&awaited_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited_signals, nullptr);
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    pid_t program = getppid() == caller ? fork() : -1;
    if (program == 0)
        exec_program(request, output_fd, status);
    if (program < 0)
        status->start_errno = errno;
    double deadline = rf_system_get_monotonic_seconds() + request->timeout_seconds;
    while (program > 0 && !status->has_exited && rf_system_get_monotonic_seconds() < deadline &&
           sigtimedwait(&awaited_signals, nullptr, &POLL_INTERVAL) != SIGTERM)
        status->has_exited = waitpid(program, &status->wait_status, WNOHANG) == program;
    terminate_descendants(&awaited_signals);
    _exit(0);
}

// Appends one chunk, and keeps the tail. Returns false at the end of the output.
static bool read_output_chunk(const struct process_request *request, int descriptor, struct byte_buffer *output) {
    char chunk[1 << 16];
    ssize_t read_count = read(descriptor, chunk, sizeof chunk);
    if (read_count <= 0)
        return read_count < 0 && errno == EINTR;
    rf_byte_buffer_append(output, chunk, (size_t)read_count);
    size_t max_bytes = request->max_output_bytes ? request->max_output_bytes : DEFAULT_MAX_OUTPUT_BYTES;
    size_t excess = output->count - MIN(output->count, max_bytes);
    output->count -= excess;
    rf_memory_move(output->items, output->items + excess, output->count + 1);
    return true;
}

// Returns false if on_poll asks to end the program, and true at the end of the output.
static bool poll_program(const struct process_request *request, int descriptor, struct byte_buffer *output) {
    constexpr int POLL_TIMEOUT_MILLISECONDS = 100;
    while (true) {
        struct pollfd fds[] = {{.fd = descriptor, .events = POLLIN}, {.fd = request->watched_fd, .events = POLLIN}};
        poll(fds, ARRAY_SIZE(fds), POLL_TIMEOUT_MILLISECONDS);
        if (!request->on_poll(request->context))
            return false;
        if (fds[0].revents && !read_output_chunk(request, descriptor, output))
            return true;
    }
}

static char *format_failure(const struct process_status *status, double timeout_seconds) {
    if (status->start_errno)
        return rf_string_format("could not be started: %s", strerror(status->start_errno));
    if (!status->has_exited)
        return rf_string_format("timed out after %g s", timeout_seconds);
    if (WIFSIGNALED(status->wait_status))
        return rf_string_format("crashed (%s)", strsignal(WTERMSIG(status->wait_status)));
    return status->wait_status ? rf_string_format("exited with status %d", WEXITSTATUS(status->wait_status)) : nullptr;
}

static void supervise_process(const struct process_request *request, struct process_status *status,
                              struct byte_buffer *output) {
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0) {
        status->start_errno = errno;
        return;
    }
    pid_t caller = getpid(), supervisor = fork();
    if (supervisor == 0)
        run_supervisor(request, caller, pipe_fds[1], status);
    if (supervisor < 0)
        status->start_errno = errno;
    close(pipe_fds[1]);
    if (supervisor > 0 && request->on_poll && !poll_program(request, pipe_fds[0], output))
        kill(supervisor, SIGTERM);
    while (read_output_chunk(request, pipe_fds[0], output)) {
    }
    close(pipe_fds[0]);
    if (supervisor > 0)
        waitpid(supervisor, nullptr, 0);
}

char *rf_process_run(const struct process_request *request, struct byte_buffer *output) {
    if (request->exit_status)
        *request->exit_status = -1;
    struct process_status *status =
        mmap(nullptr, sizeof *status, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (status == MAP_FAILED)
        return format_failure(&(struct process_status){.start_errno = errno}, 0);
    supervise_process(request, status, output);
    char *failure = format_failure(status, request->timeout_seconds);
    if (request->exit_status && status->has_exited && !status->start_errno && WIFEXITED(status->wait_status))
        *request->exit_status = WEXITSTATUS(status->wait_status);
    munmap(status, sizeof *status);
    return failure;
}
