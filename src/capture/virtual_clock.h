// The virtual clock, in nanoseconds since the process started.
//
// Only the pacing thread advances it: the thread that last presented a frame, or else the main thread. It does so while
// all other threads are blocked, so that their work takes no virtual time. Their sleeps end when the clock reaches the
// deadline. A thread that would otherwise wait forever runs ahead, on a thread-local time.
#pragma once

#include "capture/real_time.h"

// A blocking call with a timeout.
struct timed_wait {
    // Waits for up to `timeout` of real time. Returns false if that elapsed.
    bool (*attempt)(void *context, int64_t timeout);
    void *context;
    bool is_repeatable; // false if an event between two attempts would be lost, as with a condition variable
};

bool rf_clock_is_pacing_thread(void);
// Returns the calling thread's time.
int64_t rf_clock_get_time(void);
// The same, for a read by the program. Many reads of one value are a busy wait, and advance the clock.
int64_t rf_clock_read_time(void);
// Returns the value of the POSIX clock `clock_id` at virtual time 0.
int64_t rf_clock_get_epoch(clockid_t clock_id);
// Converts an absolute time on a monotonic or a calendar clock to virtual time.
int64_t rf_clock_convert_deadline(struct timespec deadline);

// Returns 0, or EINTR if a signal handler ran.
int rf_clock_sleep(int64_t duration);
// Returns false if the clock reached `deadline` before an attempt succeeded.
bool rf_clock_wait_until(int64_t deadline, struct timed_wait wait);

// These bracket a frame's presentation. The second advances the clock to the next frame.
void rf_clock_begin_present(void);
void rf_clock_end_present(void);
