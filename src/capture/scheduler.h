// The scheduling state of this process's threads, from /proc.
#pragma once

#include <sys/types.h>

bool rf_scheduler_is_thread_runnable(pid_t thread_id);
// Returns true if the thread is blocked on a mutex, a condition variable, a semaphore or a join.
bool rf_scheduler_is_thread_in_futex(pid_t thread_id);
// Returns true if any thread is runnable, except the caller and those that rf_scheduler_wait_until_idle ignores.
bool rf_scheduler_has_runnable_threads(void);
// Waits until all other threads are blocked. Threads that exceed a CPU time limit are ignored from then on.
// Returns false if no thread was runnable.
bool rf_scheduler_wait_until_idle(void);
