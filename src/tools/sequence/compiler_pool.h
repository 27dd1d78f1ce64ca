// Shader compiler processes on the cores that no worker uses. They sleep until a worker needs a program that is not
// in Mesa's cache, and then compile a part of one frame's programs into that cache.
#pragma once

#include <sys/types.h>

#include "options/device.h"
#include "shot/shot.h"

constexpr int MAX_COMPILER_PROCESSES = 7;

struct compiler_pool {
    pid_t pids[MAX_COMPILER_PROCESSES];
};

// Forks up to `process_count` compilers for the frame at `time`, in seconds. They take their jobs from
// shot->settings.compile_jobs.
void rf_compiler_pool_start(struct compiler_pool *pool, struct shot *shot, struct device_options device, double time,
                            int process_count);
// Returns when the compilers have run out of jobs, which they do only once a worker has claimed one.
void rf_compiler_pool_wait(const struct compiler_pool *pool);
// Kills the compilers.
void rf_compiler_pool_stop(struct compiler_pool *pool);
