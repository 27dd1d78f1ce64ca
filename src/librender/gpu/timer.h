// Measures the device's own time with the timer queries of GL_EXT_disjoint_timer_query, without waiting for it.
#pragma once

#include "base/memory.h"

// A zeroed struct is ready for use. The timer owns its queries.
struct device_timer {
    LIST(unsigned) queries;
};

// Starts an interval, which must end before the next one starts.
void rf_device_timer_begin_interval(struct device_timer *timer);
void rf_device_timer_end_interval(void);
// Waits for all intervals, and returns their sum in seconds, or NaN if the driver reports it as unreliable. Leaves the
// timer zeroed.
double rf_device_timer_finish(struct device_timer *timer);
