#include "capture/display.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static constexpr int DEFAULT_SCREEN_WIDTH = 1920;
static constexpr int DEFAULT_SCREEN_HEIGHT = 1080;
// Far above the numbers of desktop sessions and xvfb-run, whose clients would try the abstract socket first.
static constexpr unsigned MIN_DISPLAY_NUMBER = 20000;
static constexpr unsigned DISPLAY_NUMBER_COUNT = 30000;
static constexpr int MAX_START_ATTEMPTS = 4;
static constexpr int START_TIMEOUT_SECONDS = 60;
static constexpr int EXIT_STATUS_NOT_FOUND = 127;

// Writes an Xauthority record for any address and display to a file that exists only in memory.
static bool create_authority(struct display *display, struct rf_error *error) {
    static constexpr char RECORD_PREFIX[] = "\xFF\xFF\0\0\0\0\0\x12" DISPLAY_COOKIE_PROTOCOL "\0\x10";
    display->authority_fd = memfd_create("Xauthority", MFD_CLOEXEC);
    if (display->authority_fd < 0 || getrandom(display->cookie, DISPLAY_COOKIE_BYTES, 0) != DISPLAY_COOKIE_BYTES ||
        !rf_file_write_all(display->authority_fd, RECORD_PREFIX, sizeof RECORD_PREFIX - 1) ||
        !rf_file_write_all(display->authority_fd, display->cookie, DISPLAY_COOKIE_BYTES))
        return FAIL(error, RF_ERROR_SYSTEM, "cannot create the X display's cookie: %s", strerror(errno));
    snprintf(display->authority_variable, sizeof display->authority_variable, "XAUTHORITY=/proc/%d/fd/%d", getpid(),
             display->authority_fd);
    const char *path = strchr(display->authority_variable, '=') + 1;
    if (access(path, R_OK) != 0) // Xvfb would accept every local client
        return FAIL(error, RF_ERROR_SYSTEM, "cannot read the X display's cookie at %s: %s; mount /proc", path,
                    strerror(errno));
    return true;
}

// With -displayfd, Xvfb creates no lock file, and writes to `ready_fd` when it accepts connections.
[[noreturn]] static void exec_server(const struct display *display, const char *screen, pid_t parent, int ready_fd,
                                     int log_fd) {
    char ready_text[16];
    snprintf(ready_text, sizeof ready_text, "%d", ready_fd);
    sigset_t no_signals;
    sigemptyset(&no_signals);
    sigprocmask(SIG_SETMASK, &no_signals, nullptr);
    signal(SIGTERM, SIG_DFL);
    setsid();
    int null_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent || fcntl(ready_fd, F_SETFD, 0) != 0 ||
        null_fd < 0 || dup2(null_fd, STDIN_FILENO) < 0 || dup2(log_fd, STDOUT_FILENO) < 0 ||
        dup2(log_fd, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    // "unix" is the socket in /tmp/.X11-unix. -r disables key repeat, which follows the real clock.
    execlp("Xvfb", "Xvfb", display->name, "-displayfd", ready_text, "-auth",
           strchr(display->authority_variable, '=') + 1, "-screen", "0", screen, "-dpi", "96", "-nolisten", "tcp",
           "-nolisten", "unix", "-noreset", "-r", "-s", "0", (char *)nullptr);
    _exit(errno == ENOENT ? EXIT_STATUS_NOT_FOUND : EXIT_FAILURE);
}

// Reads through the newline, because Xvfb exits if it cannot write that.
static bool wait_until_ready(int ready_fd) {
    char character = 0;
    struct pollfd descriptor = {.fd = ready_fd, .events = POLLIN};
    while (character != '\n')
        if (TEMP_FAILURE_RETRY(poll(&descriptor, 1, START_TIMEOUT_SECONDS * 1000)) != 1 ||
            read(ready_fd, &character, 1) != 1)
            return false;
    return true;
}

// Returns the wait status.
static int stop_server(struct display *display, int signal_number) {
    int status = 0;
    if (display->pid > 0) {
        kill(display->pid, signal_number);
        TEMP_FAILURE_RETRY(waitpid(display->pid, &status, 0));
    }
    display->pid = 0;
    return status;
}

static bool report_start_failure(int wait_status, int log_fd, struct rf_error *error) {
    if (WIFEXITED(wait_status) && WEXITSTATUS(wait_status) == EXIT_STATUS_NOT_FOUND)
        return FAIL(error, RF_ERROR_SUBPROCESS, "Xvfb is not on the PATH; install the package xvfb");
    char log[800] = "";
    const char *text = pread(log_fd, log, sizeof log - 1, 0) > 0 ? rf_string_trim(log) : "it printed nothing";
    return FAIL(error, RF_ERROR_SUBPROCESS, "Xvfb did not start: %s", text);
}

static bool start_server(struct display *display, const char *screen, int log_fd, struct rf_error *error) {
    unsigned random_number = 0;
    int pipe_fds[2];
    if (getrandom(&random_number, sizeof random_number, 0) < 0 || pipe2(pipe_fds, O_CLOEXEC) != 0)
        return FAIL(error, RF_ERROR_SYSTEM, "cannot start Xvfb: %s", strerror(errno));
    snprintf(display->name, sizeof display->name, ":%u", MIN_DISPLAY_NUMBER + random_number % DISPLAY_NUMBER_COUNT);
    snprintf(display->display_variable, sizeof display->display_variable, "DISPLAY=%s", display->name);
    pid_t parent = getpid();
    display->pid = fork();
    if (display->pid == 0)
        exec_server(display, screen, parent, pipe_fds[1], log_fd);
    close(pipe_fds[1]);
    bool is_ready = wait_until_ready(pipe_fds[0]);
    close(pipe_fds[0]);
    return is_ready ? true : report_start_failure(stop_server(display, SIGKILL), log_fd, error);
}

bool rf_display_start(struct display *display, int width, int height, struct rf_error *error) {
    *display = (struct display){};
    if (!create_authority(display, error))
        return false;
    char screen[32];
    snprintf(screen, sizeof screen, "%dx%dx24", width ? width : DEFAULT_SCREEN_WIDTH,
             height ? height : DEFAULT_SCREEN_HEIGHT);
    int log_fd = memfd_create("Xvfb log", MFD_CLOEXEC);
    if (log_fd < 0)
        return FAIL(error, RF_ERROR_SYSTEM, "cannot start Xvfb: %s", strerror(errno));
    bool is_running = false; // an attempt fails if its display number is in use
    for (int attempt = 0; !is_running && attempt < MAX_START_ATTEMPTS; attempt++)
        is_running = start_server(display, screen, log_fd, error);
    close(log_fd);
    return is_running;
}

void rf_display_stop(struct display *display) {
    stop_server(display, SIGTERM);
    if (display->authority_fd > 0)
        close(display->authority_fd);
    *display = (struct display){};
}
