// The limits that Linux control groups set on this process, in v1, v2 and hybrid hierarchies.
#pragma once

// Each is the minimum over the process's cgroup and its visible ancestors, or infinity.
struct cgroup_limits {
    double core_count; // the CPU quota divided by its period
    double memory_bytes;
};

// `process_directory` is /proc/self, except in tests. A file that cannot be read sets no limit.
struct cgroup_limits rf_cgroup_read_limits(const char *process_directory);
// Returns the positive number after `label` in a small procfs or cgroup file, or infinity if it is missing or "max".
double rf_cgroup_read_number(const char *directory, const char *name, const char *label);
