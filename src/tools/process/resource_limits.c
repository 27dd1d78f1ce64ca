#include "process/resource_limits.h"

#include <math.h>
#include <sched.h>

#include "process/cgroup.h"

static double count_usable_cores(struct cgroup_limits limits) {
    cpu_set_t allowed_cores;
    int core_count = sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) == 0 ? CPU_COUNT(&allowed_cores) : 1;
    return fmax(1, fmin(core_count, ceil(limits.core_count)));
}

int rf_system_get_core_count(void) {
    return (int)count_usable_cores(rf_cgroup_read_limits("/proc/self"));
}

int rf_system_get_max_worker_count(size_t bytes_per_worker) {
    struct cgroup_limits limits = rf_cgroup_read_limits("/proc/self");
    double available_bytes =
        fmin(1024 * rf_cgroup_read_number("/proc", "meminfo", "MemAvailable:"), limits.memory_bytes);
    return (int)fmax(1, fmin(count_usable_cores(limits), floor(available_bytes / (double)bytes_per_worker)));
}
