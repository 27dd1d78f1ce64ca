#include "process/worker_pool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "process/exit_status.h"

static constexpr size_t NO_TASK = SIZE_MAX;
// Backpressure: the parent stops reading from a worker that has this many bytes of undelivered results.
static constexpr size_t MAX_PENDING_BYTES = 8 << 20;
static constexpr int PIPE_BYTES = 1 << 20;
static constexpr int POLL_TIMEOUT_MILLISECONDS = 200;

struct shared_state {
    atomic_size_t next_task_index;
    struct watchdog watchdogs[];
};

struct result_header {
    size_t task_index, payload_bytes;
    bool failed; // the payload is a struct rf_error
};

struct task_result {
    struct result_header header;
    struct byte_buffer payload;
    int worker_index;
};

struct worker {
    pid_t pid; // 0 when not running
    size_t pending_bytes, last_task_index;
    bool timed_out;
};

struct pool_state {
    const struct pool_desc *desc;
    struct shared_state *shared;
    int worker_count;
    struct worker *workers;
    struct pollfd *pipes;
    LIST(struct task_result) pending_results;
    size_t next_result_index;
};

pid_t rf_pool_fork_child(void) {
    pid_t parent = getpid();
    fflush(nullptr);
    pid_t child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_STATUS_SYSTEM);
    return child;
}

struct task_call {
    const struct pool_desc *desc;
    size_t task_index;
    struct watchdog *watchdog;
    struct byte_buffer result;
};

static bool call_task(void *context, struct rf_error *error) {
    struct task_call *call = context;
    return call->desc->run_task(call->desc->context, call->task_index, call->watchdog, &call->result, error);
}

// Returns false if the worker must exit: the parent closed the pipe, or the task ran out of memory, which may have
// left the worker's state inconsistent.
static bool run_and_send_task(struct task_call *call, int pipe_fd) {
    struct rf_error error = {};
    struct result_header header;
    memset(&header, 0, sizeof header); // the padding is sent too
    call->watchdog->task_index = header.task_index = call->task_index;
    call->result.count = 0;
    header.failed = !rf_memory_run_guarded(call_task, call, &error);
    rf_watchdog_disarm(call->watchdog);
    header.payload_bytes = header.failed ? sizeof error : call->result.count;
    fflush(nullptr);
    if (!rf_file_write_all(pipe_fd, &header, sizeof header))
        return false;
    if (!rf_file_write_all(pipe_fd, header.failed ? (void *)&error : call->result.items, header.payload_bytes))
        return false;
    return !header.failed || error.code != RF_ERROR_OUT_OF_MEMORY;
}

[[noreturn]] static void run_worker_loop(const struct pool_state *pool, struct watchdog *watchdog, int pipe_fd) {
    struct task_call call = {.desc = pool->desc, .watchdog = watchdog};
    do
        call.task_index = atomic_fetch_add(&pool->shared->next_task_index, 1);
    while (call.task_index < pool->desc->task_count && run_and_send_task(&call, pipe_fd));
    if (call.task_index >= pool->desc->task_count && pool->desc->finish_worker)
        pool->desc->finish_worker(pool->desc->context);
    _exit(0);
}

static bool set_start_error(struct rf_error *error, int saved_errno) {
    return FAIL(error, RF_ERROR_SYSTEM, "cannot start a worker: %s; use fewer --jobs", strerror(saved_errno));
}

static bool start_worker(struct pool_state *pool, int index, struct rf_error *error) {
    struct watchdog *watchdog = &pool->shared->watchdogs[index];
    watchdog->task_index = NO_TASK;
    rf_watchdog_disarm(watchdog);
    int pipe_fds[2];
    if (pipe2(pipe_fds, O_CLOEXEC) != 0)
        return set_start_error(error, errno);
    fcntl(pipe_fds[1], F_SETPIPE_SZ, PIPE_BYTES);
    pid_t pid = rf_pool_fork_child();
    if (pid == 0)
        run_worker_loop(pool, watchdog, pipe_fds[1]);
    int saved_errno = errno;
    close(pipe_fds[1]);
    pool->pipes[index].fd = pipe_fds[0];
    pool->workers[index] = (struct worker){.pid = MAX(pid, 0),
                                           .pending_bytes = pool->workers[index].pending_bytes,
                                           .last_task_index = NO_TASK,
                                           .timed_out = false};
    if (pid < 0)
        return set_start_error(error, saved_errno);
    return true;
}

static int stop_worker(struct pool_state *pool, int index) {
    int status = 0;
    if (pool->workers[index].pid) {
        kill(pool->workers[index].pid, SIGKILL);
        waitpid(pool->workers[index].pid, &status, 0);
    }
    rf_file_close_descriptor(&pool->pipes[index].fd);
    pool->workers[index].pid = 0;
    return status;
}

static void enqueue_result(struct pool_state *pool, struct task_result result) {
    pool->workers[result.worker_index].pending_bytes += result.payload.count;
    pool->workers[result.worker_index].last_task_index = result.header.task_index;
    LIST_PUSH(pool->pending_results, result);
}

static void describe_worker_exit(const struct watchdog *watchdog, bool timed_out, int wait_status,
                                 struct rf_error *error) {
    const char *activity = watchdog->activity;
    if (timed_out)
        rf_error_set(error, RF_ERROR_TIMEOUT,
                     "%s timed out after %g s; check for an infinite loop or increase --time-limit", activity,
                     watchdog->timeout_seconds);
    else if (!WIFSIGNALED(wait_status))
        rf_error_set(error, RF_ERROR_SUBPROCESS, "%s exited with status %d", activity, WEXITSTATUS(wait_status));
    else if (WTERMSIG(wait_status) == SIGKILL || WTERMSIG(wait_status) == SIGTERM)
        rf_error_set(error, RF_ERROR_SUBPROCESS, "%s was killed; if memory ran out, use fewer --jobs", activity);
    else
        rf_error_set(error, watchdog->crash_error_code, "%s crashed (%s)", activity, strsignal(WTERMSIG(wait_status)));
}

// Fails the task whose result an exited worker did not send, and replaces the worker if tasks remain.
static bool reap_worker(struct pool_state *pool, int index, struct rf_error *error) {
    const struct watchdog *watchdog = &pool->shared->watchdogs[index];
    int wait_status = stop_worker(pool, index);
    if (watchdog->task_index != NO_TASK && watchdog->task_index != pool->workers[index].last_task_index) {
        struct rf_error failure;
        describe_worker_exit(watchdog, pool->workers[index].timed_out, wait_status, &failure);
        struct task_result result = {
            .header = {.task_index = watchdog->task_index, .payload_bytes = sizeof failure, .failed = true},
            .worker_index = index};
        rf_byte_buffer_append(&result.payload, &failure, sizeof failure);
        enqueue_result(pool, result);
    }
    if (pool->shared->next_task_index >= pool->desc->task_count)
        return true;
    return start_worker(pool, index, error);
}

static bool read_result(int pipe_fd, struct task_result *result) {
    if (!rf_file_read_all(pipe_fd, &result->header, sizeof result->header))
        return false;
    size_t size = result->header.payload_bytes;
    LIST_RESERVE(result->payload, size + 1);
    result->payload.count = size;
    result->payload.items[size] = 0;
    return rf_file_read_all(pipe_fd, result->payload.items, size);
}

static bool receive_result(struct pool_state *pool, int index, struct rf_error *error) {
    struct task_result result = {.worker_index = index};
    if (!read_result(pool->pipes[index].fd, &result)) {
        LIST_FREE(result.payload);
        return reap_worker(pool, index, error);
    }
    enqueue_result(pool, result);
    return true;
}

static bool deliver_results(struct pool_state *pool, struct rf_error *error) {
    for (size_t i = 0; i < pool->pending_results.count;) {
        struct task_result result = pool->pending_results.items[i++];
        if (result.header.task_index != pool->next_result_index)
            continue;
        pool->pending_results.items[i - 1] = pool->pending_results.items[--pool->pending_results.count];
        pool->workers[result.worker_index].pending_bytes -= result.payload.count;
        const struct rf_error *failure = result.header.failed ? (const void *)result.payload.items : nullptr;
        bool ok =
            pool->desc->collect_result(pool->desc->context, pool->next_result_index++, &result.payload, failure, error);
        LIST_FREE(result.payload);
        if (!ok)
            return false;
        i = 0;
    }
    return true;
}

static bool poll_workers(struct pool_state *pool, struct rf_error *error) {
    bool has_running_worker = false;
    for (int i = 0; i < pool->worker_count; i++) {
        struct worker *worker = &pool->workers[i];
        has_running_worker |= worker->pid != 0;
        pool->pipes[i].events = worker->pending_bytes < MAX_PENDING_BYTES ? POLLIN : 0;
        if (worker->pid && rf_system_get_monotonic_seconds() > pool->shared->watchdogs[i].deadline_seconds) {
            worker->timed_out = true;
            kill(worker->pid, SIGKILL);
        }
    }
    if (!has_running_worker)
        return FAIL(error, RF_ERROR_SUBPROCESS, "a worker was killed; if memory ran out, use fewer --jobs");
    if (poll(pool->pipes, (nfds_t)pool->worker_count, POLL_TIMEOUT_MILLISECONDS) <= 0)
        return true;
    for (int i = 0; i < pool->worker_count; i++)
        if (pool->pipes[i].revents && !receive_result(pool, i, error))
            return false;
    return deliver_results(pool, error);
}

// A worker that has sent all its results closes its pipe only by exiting.
static void wait_for_workers(const struct pool_state *pool) {
    constexpr int timeout_milliseconds = 5000;
    for (int i = 0; i < pool->worker_count; i++)
        if (pool->workers[i].pid)
            poll(&(struct pollfd){.fd = pool->pipes[i].fd, .events = POLLIN}, 1, timeout_milliseconds);
}

static bool run_workers(void *context, struct rf_error *error) {
    struct pool_state *pool = context;
    for (int i = 0; i < pool->worker_count; i++)
        if (!start_worker(pool, i, error))
            return false;
    while (pool->next_result_index < pool->desc->task_count)
        if (!poll_workers(pool, error))
            return false;
    if (pool->desc->finish_worker)
        wait_for_workers(pool);
    return true;
}

static void finish_pool(struct pool_state *pool) {
    for (int i = 0; i < pool->worker_count; i++)
        stop_worker(pool, i);
    LIST_FOR_EACH (result, pool->pending_results)
        LIST_FREE(result->payload);
    LIST_FREE(pool->pending_results);
    free(pool->workers);
    free(pool->pipes);
}

bool rf_pool_run_tasks(const struct pool_desc *desc, struct rf_error *error) {
    size_t worker_count = MIN((size_t)desc->worker_count, desc->task_count);
    size_t shared_size = sizeof(struct shared_state) + worker_count * sizeof(struct watchdog);
    struct pool_state pool = {.desc = desc, .worker_count = (int)worker_count};
    pool.shared = mmap(nullptr, shared_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pool.shared == MAP_FAILED)
        return set_start_error(error, errno);
    pool.workers = rf_memory_alloc_zeroed(worker_count, sizeof *pool.workers);
    pool.pipes = rf_memory_alloc_zeroed(worker_count, sizeof *pool.pipes);
    for (size_t i = 0; i < worker_count; i++)
        pool.pipes[i].fd = -1;
    bool ok = rf_memory_run_guarded(run_workers, &pool, error); // so that the workers are always stopped
    finish_pool(&pool);
    munmap(pool.shared, shared_size);
    return ok;
}

struct single_task {
    pool_task_fn *run_task;
    void *context;
    struct byte_buffer *result;
};

static bool run_single_task(void *context, size_t task_index, struct watchdog *watchdog, struct byte_buffer *result,
                            struct rf_error *error) {
    const struct single_task *call = context;
    return call->run_task(call->context, task_index, watchdog, result, error);
}

static bool copy_result(void *context, size_t, const struct byte_buffer *result, const struct rf_error *failure,
                        struct rf_error *error) {
    if (failure)
        *error = *failure;
    else
        rf_byte_buffer_append(((struct single_task *)context)->result, result->items, result->count);
    return !failure;
}

bool rf_pool_run_single_task(pool_task_fn *run_task, void *context, struct byte_buffer *result,
                             struct rf_error *error) {
    return rf_pool_run_tasks(
        &(struct pool_desc){.task_count = 1,
                            .worker_count = 1,
                            .context =
                                &(struct single_task){.run_task = run_task, .context = context, .result = result},
                            .run_task = run_single_task,
                            .collect_result = copy_result},
        error);
}
