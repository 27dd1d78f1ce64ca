// Conversions between time representations, and the clocks and the sleep that the hooks hide. Times are in nanoseconds.
#pragma once

#include <stdint.h>
#include <time.h>

#include "capture/interpose.h"

constexpr int64_t MICROSECOND = 1000;
constexpr int64_t MILLISECOND = 1000 * MICROSECOND;
constexpr int64_t SECOND = 1000 * MILLISECOND;

// Saturates at 126 years, so that the sum of two results cannot overflow.
static inline int64_t rf_time_from_timespec(struct timespec time) {
    constexpr int64_t MAX_SECONDS = 4'000'000'000;
    return time.tv_sec < 0 ? 0 : (time.tv_sec < MAX_SECONDS ? time.tv_sec : MAX_SECONDS) * SECOND + time.tv_nsec;
}

static inline struct timespec rf_time_to_timespec(int64_t time) {
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}

static inline int64_t rf_time_get_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t rf_time_get_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t rf_time_read_real_clock(clockid_t clock_id) {
    struct timespec time = {};
    NEXT(clock_gettime)(clock_id, &time);
    return rf_time_from_timespec(time);
}

// Returns 0, or EINTR if a signal handler ran.
static inline int rf_time_sleep(int64_t duration) {
    struct timespec time = rf_time_to_timespec(duration);
    return NEXT(clock_nanosleep)(CLOCK_MONOTONIC, 0, &time, nullptr);
}
