// Thread creation and the monotonic clock.
#pragma once

#include <pthread.h>

// Starts a thread on any core but the caller's, where the scheduler would delay it by milliseconds. Returns false if
// there is no other core. If `function` allocates, it must use rf_memory_run_guarded, and so must the caller until it
// joins the thread.
[[nodiscard]] bool rf_system_start_thread(pthread_t *thread, void *(*function)(void *), void *context);
// Calls `function` with each index below `count`, on up to four cores, and returns when all calls have. If `function`
// allocates, it must use rf_memory_run_guarded.
void rf_system_run_in_parallel(size_t count, void (*function)(void *context, size_t index), void *context);
double rf_system_get_monotonic_seconds(void);
