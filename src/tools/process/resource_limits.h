// The CPU and memory limits of this process, from which the tools choose their worker counts.
#pragma once

#include <stddef.h>

// Returns the number of usable cores, limited by the affinity mask and the cgroup quota.
int rf_system_get_core_count(void);
// Returns how many workers fit in the usable cores and the available memory; at least 1.
int rf_system_get_max_worker_count(size_t bytes_per_worker);
