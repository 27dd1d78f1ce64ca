#include "capture/scheduler.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/real_time.h"

// CPU time instead of real time, so that the machine's load does not change the result.
static constexpr int64_t MAX_WAIT_CPU_TIME = 5 * SECOND;
static constexpr int64_t MIN_POLL_INTERVAL = 50 * MICROSECOND;
static constexpr int64_t MAX_POLL_INTERVAL = 2 * MILLISECOND;
static constexpr size_t MAX_TEXT_BYTES = 64;
static constexpr int MAX_IGNORED_THREADS = 256;

static _Atomic pid_t ignored_threads[MAX_IGNORED_THREADS];
static _Atomic int ignored_count;

// Reads the start of a thread's file in /proc. Leaves `text` empty on failure.
static void read_thread_file(pid_t thread_id, const char *name, char text[static MAX_TEXT_BYTES]) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread_id, name);
    int descriptor = NEXT(open64)(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, MAX_TEXT_BYTES - 1);
    text[length > 0 ? length : 0] = 0;
    if (descriptor >= 0)
        close(descriptor);
}

bool rf_scheduler_is_thread_runnable(pid_t thread_id) {
    char line[MAX_TEXT_BYTES];
    read_thread_file(thread_id, "stat", line);
    const char *name_end = strrchr(line, ')'); // the format is "TID (NAME) STATE ..."
    // Mesa's shader cache writers have the lowest priority, so a busy machine delays them by seconds.
    return name_end && (name_end[2] == 'R' || name_end[2] == 'D') && !strstr(line, "disk$");
}

bool rf_scheduler_is_thread_in_futex(pid_t thread_id) {
    char line[MAX_TEXT_BYTES];
    read_thread_file(thread_id, "syscall", line);
    return strtol(line, nullptr, 10) == SYS_futex;
}

static bool is_thread_ignored(pid_t thread_id) {
    for (int i = 0; i < ignored_count; i++)
        if (ignored_threads[i] == thread_id)
            return true;
    return false;
}

// Returns 0 if there is none. Does not allocate, because an allocator may call a hook.
static pid_t find_runnable_thread(void) {
    int directory_fd = NEXT(open64)("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory_fd < 0)
        return 0;
    alignas(struct dirent64) char entries[2048];
    pid_t caller = gettid(), runnable = 0;
    for (ssize_t size; !runnable && (size = getdents64(directory_fd, entries, sizeof entries)) > 0;) {
        for (ssize_t offset = 0; !runnable && offset < size;) {
            const struct dirent64 *entry = (const void *)(entries + offset);
            pid_t thread_id = (pid_t)strtol(entry->d_name, nullptr, 10);
            if (thread_id && thread_id != caller && !is_thread_ignored(thread_id) &&
                rf_scheduler_is_thread_runnable(thread_id))
                runnable = thread_id;
            offset += entry->d_reclen;
        }
    }
    close(directory_fd);
    return runnable;
}

bool rf_scheduler_has_runnable_threads(void) {
    if (__libc_single_threaded)
        return false;
    // A scan is not atomic: a thread may wake one that was already scanned, and then block.
    for (int scan = 0; scan < 2; scan++)
        if (find_runnable_thread())
            return true;
    return false;
}

static int64_t get_cpu_time_of_other_threads(void) {
    return rf_time_read_real_clock(CLOCK_PROCESS_CPUTIME_ID) - rf_time_read_real_clock(CLOCK_THREAD_CPUTIME_ID);
}

static void ignore_runnable_threads(void) {
    for (pid_t thread_id; ignored_count < MAX_IGNORED_THREADS && (thread_id = find_runnable_thread()); ignored_count++)
        ignored_threads[ignored_count] = thread_id;
}

bool rf_scheduler_wait_until_idle(void) {
    if (!rf_scheduler_has_runnable_threads())
        return false;
    int64_t cpu_time_limit = get_cpu_time_of_other_threads() + MAX_WAIT_CPU_TIME, interval = MIN_POLL_INTERVAL;
    do {
        rf_time_sleep(interval);
        interval += interval < MAX_POLL_INTERVAL ? interval / 2 : 0;
        if (get_cpu_time_of_other_threads() > cpu_time_limit) {
            ignore_runnable_threads();
            break;
        }
    } while (rf_scheduler_has_runnable_threads());
    return true;
}
