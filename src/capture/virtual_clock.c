#include "capture/virtual_clock.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/scheduler.h"
#include "capture/settings.h"

static constexpr int64_t CALENDAR_EPOCH = 1'577'880'000 * SECOND; // 2020-01-01 12:00 UTC
static constexpr int64_t MONOTONIC_EPOCH = 1000 * SECOND;
static constexpr int BUSY_WAIT_READ_COUNT = 10'000;
static constexpr int64_t BUSY_WAIT_STEP = MILLISECOND;
// After the first frame, a timed wait of the pacing thread up to this length is a frame limiter.
static constexpr int64_t MAX_FRAME_LIMITER_WAIT = 100 * MILLISECOND;
// The real time between two attempts of another thread's wait.
static constexpr int64_t MIN_POLL_INTERVAL = MILLISECOND;
static constexpr int64_t MAX_POLL_INTERVAL = 30 * MILLISECOND;
// The clock is stalled if the pacing thread is blocked for this real time on a futex, with no thread running; or for
// the second on anything else, such as a slow X server; or if the process uses the third in CPU time.
static constexpr int64_t FUTEX_STALL_TIMEOUT = 100 * MILLISECOND;
static constexpr int64_t BLOCKED_STALL_TIMEOUT = 5 * SECOND;
static constexpr int64_t BUSY_STALL_CPU_TIME = 10 * SECOND;
static constexpr int MAX_WAITERS = 256;

static _Atomic int64_t current_time, frame_start_time;
static _Atomic int64_t stalled_time = -1; // equals current_time during a stall
static _Atomic pid_t pacing_thread_id;    // 0 until it is first needed
static _Atomic bool has_presented, is_presenting, is_advancing, skips_next_sleep;
static _Atomic uint32_t step_count;                   // the futex on which other threads sleep
static _Atomic int64_t waiter_deadlines[MAX_WAITERS]; // 0 for a free slot

static thread_local struct {
    pid_t id;
    int64_t local_time;
    int64_t last_read_time, last_sleep_deadline, last_wake_time;
    int read_count;
} this_thread;

bool rf_clock_is_pacing_thread(void) {
    if (!this_thread.id)
        this_thread.id = gettid();
    if (!pacing_thread_id)
        pacing_thread_id = NEXT(getpid)();
    return this_thread.id == pacing_thread_id;
}

static void reset_after_fork(void) {
    this_thread.id = pacing_thread_id = 0;
    for (int i = 0; i < MAX_WAITERS; i++)
        waiter_deadlines[i] = 0;
}

[[gnu::constructor]] static void register_fork_handler(void) {
    pthread_atfork(nullptr, nullptr, reset_after_fork);
}

int64_t rf_clock_get_time(void) {
    return rf_time_get_max(current_time, this_thread.local_time);
}

int64_t rf_clock_get_epoch(clockid_t clock_id) {
    switch (clock_id) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
        return CALENDAR_EPOCH + rf_capture_get_settings()->seed * SECOND;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
        return 0;
    default:
        return MONOTONIC_EPOCH;
    }
}

int64_t rf_clock_convert_deadline(struct timespec deadline) {
    int64_t time = rf_time_from_timespec(deadline);
    return time - rf_clock_get_epoch(time >= CALENDAR_EPOCH ? CLOCK_REALTIME : CLOCK_MONOTONIC);
}

// The timeout releases the slot of a thread that was canceled while it waited.
static void wait_for_expired_waiters(void) {
    for (int i = 0; i < MAX_WAITERS; i++) {
        int64_t deadline = waiter_deadlines[i];
        if (!deadline || deadline > current_time)
            continue;
        int64_t real_deadline = rf_time_read_real_clock(CLOCK_MONOTONIC) + BLOCKED_STALL_TIMEOUT;
        while (waiter_deadlines[i] == deadline && rf_time_read_real_clock(CLOCK_MONOTONIC) < real_deadline)
            rf_time_sleep(MIN_POLL_INTERVAL / 10);
        atomic_compare_exchange_strong(&waiter_deadlines[i], &deadline, 0);
    }
}

static void advance_clock(int64_t time) {
    if (!rf_clock_is_pacing_thread()) {
        this_thread.local_time = rf_time_get_max(this_thread.local_time, time);
        return;
    }
    int saved_errno = errno;
    is_advancing = true;
    rf_scheduler_wait_until_idle();
    if (time > current_time) {
        current_time = time;
        step_count++;
        NEXT(syscall)(SYS_futex, &step_count, FUTEX_WAKE_PRIVATE, INT32_MAX);
        wait_for_expired_waiters();
        rf_scheduler_wait_until_idle();
    }
    is_advancing = false;
    errno = saved_errno;
}

int64_t rf_clock_read_time(void) {
    int64_t time = rf_clock_get_time();
    this_thread.read_count = time == this_thread.last_read_time ? this_thread.read_count + 1 : 0;
    this_thread.last_read_time = time;
    if (this_thread.read_count < BUSY_WAIT_READ_COUNT)
        return time;
    this_thread.read_count = 0;
    advance_clock(time + BUSY_WAIT_STEP);
    return rf_clock_get_time();
}

// A waiting thread's samples of a clock that stays at `observed_time`.
struct stall_detector {
    int64_t observed_time, start_cpu_time;
    int64_t last_running_time, last_progress_time; // in real time
};

static void update_stall_state(struct stall_detector *detector) {
    int64_t time = current_time, real_time = rf_time_read_real_clock(CLOCK_MONOTONIC);
    int64_t cpu_time = rf_time_read_real_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (time != detector->observed_time || is_presenting || is_advancing) {
        *detector = (struct stall_detector){.observed_time = time,
                                            .start_cpu_time = cpu_time,
                                            .last_running_time = real_time,
                                            .last_progress_time = real_time};
        return;
    }
    if (stalled_time == time)
        return;
    if (rf_scheduler_is_thread_runnable(pacing_thread_id))
        detector->last_running_time = real_time;
    if (!rf_scheduler_is_thread_in_futex(pacing_thread_id) || rf_scheduler_has_runnable_threads())
        detector->last_progress_time = real_time;
    if (real_time - detector->last_progress_time > FUTEX_STALL_TIMEOUT ||
        real_time - detector->last_running_time > BLOCKED_STALL_TIMEOUT ||
        cpu_time - detector->start_cpu_time > BUSY_STALL_CPU_TIME)
        stalled_time = time;
}

// Returns nullptr if all slots are in use.
static _Atomic int64_t *register_waiter(int64_t deadline) {
    for (int i = 0; i < MAX_WAITERS; i++)
        if (atomic_compare_exchange_strong(&waiter_deadlines[i], &(int64_t){}, deadline))
            return &waiter_deadlines[i];
    return nullptr;
}

// Waits for a step of the clock. `context` points to the deadline.
static bool attempt_sleep(void *context, int64_t timeout) {
    uint32_t step = step_count;
    struct timespec time = rf_time_to_timespec(timeout);
    return current_time < *(const int64_t *)context &&
           NEXT(syscall)(SYS_futex, &step_count, FUTEX_WAIT_PRIVATE, step, &time) < 0 && errno == EINTR;
}

// A step of the clock ends only a sleep, so other waits poll more often as their deadline nears. The jitter keeps
// threads from sampling at the same moment, when they would see each other as running.
static int64_t select_poll_interval(int64_t remaining, struct timed_wait wait) {
    int64_t interval = wait.attempt == attempt_sleep ? MAX_POLL_INTERVAL : remaining / 32;
    interval = rf_time_get_max(rf_time_get_min(interval, MAX_POLL_INTERVAL), MIN_POLL_INTERVAL);
    return interval + rf_time_read_real_clock(CLOCK_MONOTONIC) % MICROSECOND * (interval / MICROSECOND) / 2;
}

// Follows the virtual clock, or real time during a stall.
static bool wait_on_worker_thread(int64_t deadline, struct timed_wait wait) {
    _Atomic int64_t *slot = register_waiter(deadline);
    struct stall_detector detector = {.observed_time = -1};
    bool has_succeeded = false;
    for (int64_t time; !has_succeeded && (time = rf_clock_get_time()) < deadline;) {
        update_stall_state(&detector);
        bool is_stalled = stalled_time == current_time;
        int64_t timeout = is_stalled ? rf_time_get_min(deadline - time, MAX_POLL_INTERVAL)
                                     : select_poll_interval(deadline - time, wait);
        has_succeeded = wait.attempt(wait.context, timeout);
        if (is_stalled && !has_succeeded)
            advance_clock(time + timeout);
    }
    if (slot)
        *slot = 0;
    return has_succeeded;
}

bool rf_clock_wait_until(int64_t deadline, struct timed_wait wait) {
    int64_t timeout = deadline - rf_clock_get_time();
    if (timeout <= 0)
        return wait.attempt(wait.context, 0);
    bool is_pacing = rf_clock_is_pacing_thread();
    if (!is_pacing && wait.is_repeatable)
        return wait_on_worker_thread(deadline, wait);
    if (is_pacing && has_presented && timeout <= MAX_FRAME_LIMITER_WAIT) {
        bool had_runnable_threads = rf_scheduler_wait_until_idle();
        // Another thread may need a condition variable's mutex, which only the wait releases.
        timeout = !wait.is_repeatable && had_runnable_threads ? timeout : 0;
    }
    if (wait.attempt(wait.context, timeout))
        return true;
    advance_clock(deadline);
    return false;
}

int rf_clock_sleep(int64_t duration) {
    int64_t time = rf_clock_get_time();
    if (rf_clock_is_pacing_thread()) {
        // A frame's first sleep is its frame limiter. A loop that waits for the clock sleeps again.
        advance_clock(atomic_exchange(&skips_next_sleep, false) ? time : time + duration);
        return 0;
    }
    // A step of the clock may span several consecutive sleeps.
    int64_t start_time = time == this_thread.last_wake_time ? this_thread.last_sleep_deadline : time;
    int64_t deadline = start_time + rf_time_get_max(duration, MILLISECOND);
    if (duration == 0)
        return rf_time_sleep(0);
    if (wait_on_worker_thread(deadline, (struct timed_wait){.attempt = attempt_sleep, .context = &deadline}))
        return EINTR;
    this_thread.last_sleep_deadline = deadline;
    this_thread.last_wake_time = rf_clock_get_time();
    return 0;
}

void rf_clock_begin_present(void) {
    pacing_thread_id = this_thread.id = gettid();
    is_presenting = true;
}

void rf_clock_end_present(void) {
    int64_t time = rf_clock_get_time(), start_time = has_presented ? frame_start_time : time;
    frame_start_time = rf_time_get_max(start_time + rf_capture_get_settings()->frame_nanoseconds, time);
    advance_clock(frame_start_time);
    has_presented = skips_next_sleep = true;
    is_presenting = false;
}
