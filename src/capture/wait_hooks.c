// Replaces the functions that block with a timeout. The kernel would compare an absolute deadline with the real clock,
// and a program that loops until a virtual deadline would never reach it.
#undef _FORTIFY_SOURCE // its inline wrappers would conflict with these definitions
#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "capture/scheduler.h"
#include "capture/virtual_clock.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's parameter names are reserved

static struct timespec make_real_deadline(int64_t timeout) {
    return rf_time_to_timespec(rf_time_read_real_clock(CLOCK_MONOTONIC) + timeout);
}

struct condition_call {
    pthread_cond_t *condition;
    pthread_mutex_t *mutex;
    int result;
};

static bool attempt_condition(void *context, int64_t timeout) {
    struct condition_call *call = context;
    struct timespec deadline = make_real_deadline(timeout);
    call->result = NEXT(pthread_cond_clockwait)(call->condition, call->mutex, CLOCK_MONOTONIC, &deadline);
    return call->result != ETIMEDOUT;
}

static int wait_for_condition(pthread_cond_t *condition, pthread_mutex_t *mutex, struct timespec deadline) {
    struct condition_call call = {.condition = condition, .mutex = mutex};
    rf_clock_wait_until(rf_clock_convert_deadline(deadline),
                        (struct timed_wait){.attempt = attempt_condition, .context = &call});
    return call.result;
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(pthread_cond_timedwait)(condition, mutex, deadline);
    return wait_for_condition(condition, mutex, *deadline);
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock_id,
                                  const struct timespec *deadline) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(pthread_cond_clockwait)(condition, mutex, clock_id, deadline);
    return wait_for_condition(condition, mutex, *deadline);
}

// In glibc, the C11 types are the POSIX types.
EXPORT int cnd_timedwait(cnd_t *restrict condition, mtx_t *restrict mutex, const struct timespec *restrict deadline) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(cnd_timedwait)(condition, mutex, deadline);
    int result = wait_for_condition((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, *deadline);
    return result == 0 ? thrd_success : result == ETIMEDOUT ? thrd_timedout : thrd_error;
}

// Repeats `attempt` until `deadline`. Returns false, with errno set to ETIMEDOUT, if none succeeded.
static bool repeat_until(int64_t deadline, bool (*attempt)(void *, int64_t), void *context) {
    if (rf_clock_wait_until(deadline,
                            (struct timed_wait){.attempt = attempt, .context = context, .is_repeatable = true}))
        return true;
    errno = ETIMEDOUT;
    return false;
}

struct semaphore_call {
    sem_t *semaphore;
    int result;
};

static bool attempt_semaphore(void *context, int64_t timeout) {
    struct semaphore_call *call = context;
    struct timespec deadline = make_real_deadline(timeout);
    call->result = NEXT(sem_clockwait)(call->semaphore, CLOCK_MONOTONIC, &deadline);
    return call->result == 0 || errno != ETIMEDOUT;
}

static int wait_for_semaphore(sem_t *semaphore, struct timespec deadline) {
    struct semaphore_call call = {.semaphore = semaphore};
    return repeat_until(rf_clock_convert_deadline(deadline), attempt_semaphore, &call) ? call.result : -1;
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    return IS_CALLED_BY_DRIVER() ? NEXT(sem_timedwait)(semaphore, deadline) : wait_for_semaphore(semaphore, *deadline);
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock_id, const struct timespec *deadline) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(sem_clockwait)(semaphore, clock_id, deadline);
    return wait_for_semaphore(semaphore, *deadline);
}

struct mutex_call {
    pthread_mutex_t *mutex;
    int result;
};

static bool attempt_lock(void *context, int64_t timeout) {
    struct mutex_call *call = context;
    struct timespec deadline = make_real_deadline(timeout);
    call->result = NEXT(pthread_mutex_clocklock)(call->mutex, CLOCK_MONOTONIC, &deadline);
    return call->result != ETIMEDOUT;
}

static int wait_for_mutex(pthread_mutex_t *mutex, struct timespec deadline) {
    struct mutex_call call = {.mutex = mutex};
    return repeat_until(rf_clock_convert_deadline(deadline), attempt_lock, &call) ? call.result : ETIMEDOUT;
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return IS_CALLED_BY_DRIVER() ? NEXT(pthread_mutex_timedlock)(mutex, deadline) : wait_for_mutex(mutex, *deadline);
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock_id, const struct timespec *deadline) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(pthread_mutex_clocklock)(mutex, clock_id, deadline);
    return wait_for_mutex(mutex, *deadline);
}

// For poll and select without descriptors.
static int sleep_without_descriptors(int64_t duration) {
    if (rf_clock_sleep(duration) == 0)
        return 0;
    errno = EINTR;
    return -1;
}

struct poll_call {
    struct pollfd *descriptors;
    nfds_t count;
    const sigset_t *signal_mask;
    int result;
};

static bool attempt_poll(void *context, int64_t timeout) {
    struct poll_call *call = context;
    struct timespec time = rf_time_to_timespec(timeout);
    call->result = NEXT(ppoll)(call->descriptors, call->count, &time, call->signal_mask);
    return call->result != 0;
}

static int wait_for_poll(struct poll_call call, int64_t timeout) {
    if (call.count == 0 && !call.signal_mask)
        return sleep_without_descriptors(timeout);
    return repeat_until(rf_clock_get_time() + timeout, attempt_poll, &call) ? call.result : 0;
}

EXPORT int poll(struct pollfd *descriptors, nfds_t count, int milliseconds) {
    if (milliseconds <= 0 || IS_CALLED_BY_DRIVER())
        return NEXT(poll)(descriptors, count, milliseconds);
    return wait_for_poll((struct poll_call){.descriptors = descriptors, .count = count}, milliseconds * MILLISECOND);
}

// What poll compiles to under _FORTIFY_SOURCE.
// NOLINTNEXTLINE(misc-use-internal-linkage): the dynamic loader resolves it
EXPORT int rf_wait_poll_checked(struct pollfd *descriptors, nfds_t count, int milliseconds,
                                size_t) __asm__("__poll_chk");
int rf_wait_poll_checked(struct pollfd *descriptors, nfds_t count, int milliseconds, size_t) {
    return (IS_CALLED_BY_DRIVER() ? NEXT(poll) : poll)(descriptors, count, milliseconds);
}

EXPORT int ppoll(struct pollfd *descriptors, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
    if (!timeout || IS_CALLED_BY_DRIVER())
        return NEXT(ppoll)(descriptors, count, timeout, mask);
    return wait_for_poll((struct poll_call){.descriptors = descriptors, .count = count, .signal_mask = mask},
                         rf_time_from_timespec(*timeout));
}

struct epoll_call {
    int descriptor;
    struct epoll_event *events;
    const sigset_t *signal_mask;
    int capacity, result;
};

static bool attempt_epoll(void *context, int64_t timeout) {
    struct epoll_call *call = context;
    call->result = NEXT(epoll_pwait)(call->descriptor, call->events, call->capacity, (int)(timeout / MILLISECOND),
                                     call->signal_mask);
    return call->result != 0;
}

static int wait_for_epoll(struct epoll_call call, int milliseconds) {
    return repeat_until(rf_clock_get_time() + milliseconds * MILLISECOND, attempt_epoll, &call) ? call.result : 0;
}

EXPORT int epoll_pwait(int descriptor, struct epoll_event *events, int capacity, int milliseconds,
                       const sigset_t *mask) {
    if (milliseconds <= 0 || IS_CALLED_BY_DRIVER())
        return NEXT(epoll_pwait)(descriptor, events, capacity, milliseconds, mask);
    return wait_for_epoll(
        (struct epoll_call){.descriptor = descriptor, .events = events, .signal_mask = mask, .capacity = capacity},
        milliseconds);
}

EXPORT int epoll_wait(int descriptor, struct epoll_event *events, int capacity, int milliseconds) {
    if (milliseconds <= 0 || IS_CALLED_BY_DRIVER())
        return NEXT(epoll_wait)(descriptor, events, capacity, milliseconds);
    return wait_for_epoll((struct epoll_call){.descriptor = descriptor, .events = events, .capacity = capacity},
                          milliseconds);
}

struct select_call {
    int count;
    fd_set *sets[3], initial_sets[3]; // select clears the sets when it times out
    const sigset_t *signal_mask;
    int result;
};

static bool attempt_select(void *context, int64_t timeout) {
    struct select_call *call = context;
    struct timespec time = rf_time_to_timespec(timeout);
    for (int i = 0; i < 3; i++)
        if (call->sets[i])
            *call->sets[i] = call->initial_sets[i];
    call->result = NEXT(pselect)(call->count, call->sets[0], call->sets[1], call->sets[2], &time, call->signal_mask);
    return call->result != 0;
}

static int wait_for_select(struct select_call *call, int64_t timeout) {
    if (call->count == 0 && !call->signal_mask)
        return sleep_without_descriptors(timeout);
    for (int i = 0; i < 3; i++)
        if (call->sets[i])
            call->initial_sets[i] = *call->sets[i];
    return repeat_until(rf_clock_get_time() + timeout, attempt_select, call) ? call->result : 0;
}

EXPORT int select(int count, fd_set *read_set, fd_set *write_set, fd_set *except_set, struct timeval *timeout) {
    if (!timeout || (!timeout->tv_sec && !timeout->tv_usec) || count > FD_SETSIZE || IS_CALLED_BY_DRIVER())
        return NEXT(select)(count, read_set, write_set, except_set, timeout);
    int64_t duration = rf_time_from_timespec((struct timespec){.tv_sec = timeout->tv_sec}) + timeout->tv_usec * 1000;
    int result =
        wait_for_select(&(struct select_call){.count = count, .sets = {read_set, write_set, except_set}}, duration);
    if (result == 0)
        *timeout = (struct timeval){};
    return result;
}

EXPORT int pselect(int count, fd_set *read_set, fd_set *write_set, fd_set *except_set, const struct timespec *timeout,
                   const sigset_t *mask) {
    if (!timeout || count > FD_SETSIZE || IS_CALLED_BY_DRIVER())
        return NEXT(pselect)(count, read_set, write_set, except_set, timeout, mask);
    return wait_for_select(
        &(struct select_call){.count = count, .sets = {read_set, write_set, except_set}, .signal_mask = mask},
        rf_time_from_timespec(*timeout));
}

// The new thread runs until it blocks, so that it does not race with its creator.
EXPORT int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                          void *(*function)(void *), void *restrict argument) {
    int result = NEXT(pthread_create)(thread, attributes, function, argument);
    if (result == 0 && !IS_CALLED_BY_DRIVER() && rf_clock_is_pacing_thread())
        rf_scheduler_wait_until_idle();
    return result;
}

union syscall_argument {
    long integer;
    void *pointer;
};

struct futex_call {
    const union syscall_argument *arguments;
    long result;
};

static bool attempt_futex(void *context, int64_t timeout) {
    struct futex_call *call = context;
    const union syscall_argument *arguments = call->arguments;
    struct timespec deadline = make_real_deadline(timeout);
    call->result = NEXT(syscall)(SYS_futex, arguments[0].pointer, arguments[1].integer & ~FUTEX_CLOCK_REALTIME,
                                 arguments[2].integer, &deadline, nullptr, arguments[5].integer);
    return call->result >= 0 || errno != ETIMEDOUT;
}

// The C++ and Rust runtimes make these system calls directly.
EXPORT long syscall(long number, ...) {
    union syscall_argument arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i].integer = va_arg(list, long);
    va_end(list);
    bool has_deadline = number == SYS_futex && ((int)arguments[1].integer & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET &&
                        arguments[3].pointer;
    if (has_deadline && !IS_CALLED_BY_DRIVER()) {
        struct futex_call call = {.arguments = arguments};
        int64_t deadline = rf_clock_convert_deadline(*(const struct timespec *)arguments[3].pointer);
        return repeat_until(deadline, attempt_futex, &call) ? call.result : -1;
    }
    if (number == SYS_getrandom && !IS_CALLED_BY_DRIVER())
        return getrandom(arguments[0].pointer, (size_t)arguments[1].integer, 0);
    if (number == SYS_clock_gettime && !IS_CALLED_BY_DRIVER())
        return clock_gettime((clockid_t)arguments[0].integer, arguments[1].pointer);
    return NEXT(syscall)(number, arguments[0].integer, arguments[1].integer, arguments[2].integer, arguments[3].integer,
                         arguments[4].integer, arguments[5].integer);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
