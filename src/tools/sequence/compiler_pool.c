#include "sequence/compiler_pool.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/worker_pool.h"
#include "shot/frame.h"

struct compile_request {
    struct shot *shot;
    struct device_options device;
    double time;
};

static bool compile_programs(void *context, struct rf_error *error) {
    const struct compile_request *request = context;
    struct gpu_context gpu;
    if (!rf_device_create_context(&gpu, request->device, error))
        return false;
    bool ok = rf_frame_compile_programs(&gpu, request->shot, request->time, error);
    rf_gpu_context_terminate_display(&gpu);
    return ok;
}

// Errors and the scene's output are discarded, because a worker encounters and prints the same ones.
[[noreturn]] static void run_compiler_process(struct compile_request *request) {
    struct rf_error error;
    rf_claim_table_wait_for_work(request->shot->settings.compile_jobs);
    if (freopen("/dev/null", "w", stderr))
        (void)rf_memory_run_guarded(compile_programs, request, &error);
    _exit(0);
}

void rf_compiler_pool_start(struct compiler_pool *pool, struct shot *shot, struct device_options device, double time,
                            int process_count) {
    *pool = (struct compiler_pool){};
    if (!shot->settings.compile_jobs)
        return;
    struct compile_request request = {.shot = shot, .device = device, .time = time};
    request.device.thread_count = 0;
    for (int i = 0; i < MIN(process_count, MAX_COMPILER_PROCESSES); i++) {
        pool->pids[i] = rf_pool_fork_child();
        if (pool->pids[i] == 0)
            run_compiler_process(&request);
    }
}

void rf_compiler_pool_wait(const struct compiler_pool *pool) {
    for (int i = 0; i < MAX_COMPILER_PROCESSES; i++)
        if (pool->pids[i] > 0)
            waitpid(pool->pids[i], nullptr, 0);
}

void rf_compiler_pool_stop(struct compiler_pool *pool) {
    for (int i = 0; i < MAX_COMPILER_PROCESSES; i++)
        if (pool->pids[i] > 0)
            kill(pool->pids[i], SIGKILL);
    rf_compiler_pool_wait(pool);
}
