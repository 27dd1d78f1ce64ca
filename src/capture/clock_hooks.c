// Replaces the functions that read a clock, or sleep.
#include <errno.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/times.h>
#include <threads.h>
#include <unistd.h>

#include "capture/virtual_clock.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's parameter names are reserved

static int64_t read_clock(clockid_t clock_id) {
    return rf_clock_get_epoch(clock_id) + rf_clock_read_time();
}

EXPORT int clock_gettime(clockid_t clock_id, struct timespec *time) {
    if (IS_CALLED_BY_DRIVER() || clock_id < 0 || clock_id > CLOCK_TAI)
        return NEXT(clock_gettime)(clock_id, time);
    *time = rf_time_to_timespec(read_clock(clock_id));
    return 0;
}

EXPORT int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(gettimeofday)(time, zone);
    int64_t now = read_clock(CLOCK_REALTIME);
    *time = (struct timeval){.tv_sec = now / SECOND, .tv_usec = now % SECOND / MICROSECOND};
    if (zone)
        *(struct timezone *)zone = (struct timezone){};
    return 0;
}

EXPORT time_t time(time_t *result) {
    time_t seconds = IS_CALLED_BY_DRIVER() ? NEXT(time)(nullptr) : read_clock(CLOCK_REALTIME) / SECOND;
    if (result)
        *result = seconds;
    return seconds;
}

EXPORT int timespec_get(struct timespec *time, int base) {
    if (IS_CALLED_BY_DRIVER() || base != TIME_UTC)
        return NEXT(timespec_get)(time, base);
    *time = rf_time_to_timespec(read_clock(CLOCK_REALTIME));
    return base;
}

EXPORT clock_t clock(void) {
    return IS_CALLED_BY_DRIVER() ? NEXT(clock)() : read_clock(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC);
}

EXPORT clock_t times(struct tms *usage) {
    int64_t tick_duration = SECOND / sysconf(_SC_CLK_TCK);
    if (usage)
        *usage = (struct tms){.tms_utime = rf_clock_get_time() / tick_duration};
    return read_clock(CLOCK_MONOTONIC) / tick_duration;
}

// Returns 0 or an errno value. `remaining` may be nullptr.
static int sleep_for(struct timespec duration, struct timespec *remaining) {
    if (duration.tv_sec < 0 || duration.tv_nsec < 0 || duration.tv_nsec >= SECOND)
        return EINVAL;
    int64_t deadline = rf_clock_get_time() + rf_time_from_timespec(duration);
    int result = rf_clock_sleep(rf_time_from_timespec(duration));
    if (result && remaining)
        *remaining = rf_time_to_timespec(rf_time_get_max(deadline - rf_clock_get_time(), 0));
    return result;
}

// Converts 0 or an errno value to 0 or -1.
static int set_errno(int result) {
    if (result)
        errno = result;
    return result ? -1 : 0;
}

EXPORT int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec *time, struct timespec *remaining) {
    if (IS_CALLED_BY_DRIVER())
        return NEXT(clock_nanosleep)(clock_id, flags, time, remaining);
    if (!(flags & TIMER_ABSTIME))
        return sleep_for(*time, remaining);
    return rf_clock_sleep(rf_time_get_max(rf_clock_convert_deadline(*time) - rf_clock_get_time(), 0));
}

EXPORT int nanosleep(const struct timespec *duration, struct timespec *remaining) {
    return IS_CALLED_BY_DRIVER() ? NEXT(nanosleep)(duration, remaining) : set_errno(sleep_for(*duration, remaining));
}

EXPORT int thrd_sleep(const struct timespec *duration, struct timespec *remaining) {
    return set_errno(sleep_for(*duration, remaining));
}

EXPORT int usleep(useconds_t microseconds) {
    return IS_CALLED_BY_DRIVER() ? NEXT(usleep)(microseconds) : set_errno(rf_clock_sleep(microseconds * MICROSECOND));
}

EXPORT unsigned sleep(unsigned seconds) {
    struct timespec remaining = {};
    sleep_for((struct timespec){.tv_sec = seconds}, &remaining);
    return (unsigned)remaining.tv_sec;
}

// A timer runs in real time, so an absolute expiration becomes a relative one.
EXPORT int timerfd_settime(int descriptor, int flags, const struct itimerspec *value, struct itimerspec *old_value) {
    if (IS_CALLED_BY_DRIVER() || !(flags & TFD_TIMER_ABSTIME) || !rf_time_from_timespec(value->it_value))
        return NEXT(timerfd_settime)(descriptor, flags, value, old_value);
    int64_t delay = rf_time_get_max(rf_clock_convert_deadline(value->it_value) - rf_clock_get_time(), 1);
    struct itimerspec relative = {.it_interval = value->it_interval, .it_value = rf_time_to_timespec(delay)};
    return NEXT(timerfd_settime)(descriptor, 0, &relative, old_value);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
