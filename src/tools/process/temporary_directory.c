#include "process/temporary_directory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

static int make_directory_writable(const char *path, const struct stat *status, int, struct FTW *) {
    if (S_ISDIR(status->st_mode))
        chmod(path, S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    constexpr int MAX_OPEN_DIRECTORIES = 16;
    nftw(path, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (!rf_path_exists(path))
        return;
    nftw(path, make_directory_writable, MAX_OPEN_DIRECTORIES, FTW_PHYS | FTW_MOUNT);
    nftw(path, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// Runs with all signals blocked. It closes the inherited descriptors, whose readers would otherwise wait for it.
[[noreturn]] static void run_cleanup_process(const char *path, const int pipe_fds[2]) {
    setsid();
    close(pipe_fds[1]);
    dup2(pipe_fds[0], STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    char byte = 0;
    if (read(STDIN_FILENO, &byte, 1) == 0)
        remove_tree(path);
    _exit(0);
}

static bool start_cleanup_process(struct temporary_directory *directory) {
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0)
        return false;
    sigset_t all_signals, previous_signals;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, &previous_signals);
    directory->cleanup_pid = fork();
    if (directory->cleanup_pid == 0)
        run_cleanup_process(directory->path, pipe_fds);
    sigprocmask(SIG_SETMASK, &previous_signals, nullptr);
    close(pipe_fds[0]);
    directory->pipe_fd = pipe_fds[1];
    return directory->cleanup_pid > 0;
}

bool rf_temporary_directory_init(struct temporary_directory *directory, const char *prefix, struct rf_error *error) {
    *directory = (struct temporary_directory){};
    const char *parent = getenv("TMPDIR");
    char *pattern = rf_string_format("%s/%s-XXXXXX", parent && *parent ? parent : P_tmpdir, prefix);
    if (mkdtemp(pattern))
        *directory = (struct temporary_directory){.path = rf_path_make_absolute(pattern), .pipe_fd = -1};
    else
        rf_error_set(error, RF_ERROR_FILE_WRITE, "cannot create the directory %s: %s; check TMPDIR", pattern,
                     strerror(errno));
    free(pattern);
    if (!directory->path)
        return false;
    if (start_cleanup_process(directory))
        return true;
    rf_error_set(error, RF_ERROR_SYSTEM, "cannot start a process: %s; use fewer --jobs", strerror(errno));
    rf_temporary_directory_finish(directory);
    return false;
}

void rf_temporary_directory_finish(struct temporary_directory *directory) {
    if (!directory->path)
        return;
    remove_tree(directory->path);
    if (directory->cleanup_pid > 0) {
        kill(directory->cleanup_pid, SIGKILL);
        waitpid(directory->cleanup_pid, nullptr, 0);
    }
    rf_file_close_descriptor(&directory->pipe_fd);
    free(directory->path);
    *directory = (struct temporary_directory){};
}
