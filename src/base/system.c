#include "base/system.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

double rf_system_get_monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool rf_system_start_thread(pthread_t *thread, void *(*function)(void *), void *context) {
    cpu_set_t other_cores;
    pthread_attr_t attributes;
    if (sched_getaffinity(0, sizeof other_cores, &other_cores) != 0 || pthread_attr_init(&attributes) != 0)
        return false;
    CPU_CLR((size_t)sched_getcpu(), &other_cores);
    int status = pthread_attr_setaffinity_np(&attributes, sizeof other_cores, &other_cores);
    if (status == 0)
        status = pthread_create(thread, &attributes, function, context);
    pthread_attr_destroy(&attributes);
    return status == 0;
}

struct parallel_loop {
    atomic_size_t next_index;
    size_t count;
    void (*function)(void *context, size_t index);
    void *context;
};

static void *run_iterations(void *context) {
    struct parallel_loop *loop = context;
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->function(loop->context, index);
    return nullptr;
}

void rf_system_run_in_parallel(size_t count, void (*function)(void *context, size_t index), void *context) {
    constexpr size_t max_thread_count = 3; // besides the caller's
    struct parallel_loop loop = {.count = count, .function = function, .context = context};
    cpu_set_t cores;
    size_t core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1,
           thread_count = 0;
    pthread_t threads[max_thread_count];
    while (thread_count < max_thread_count && thread_count + 1 < count && thread_count + 1 < core_count &&
           rf_system_start_thread(&threads[thread_count], run_iterations, &loop))
        thread_count++;
    run_iterations(&loop);
    for (size_t i = 0; i < thread_count; i++)
        pthread_join(threads[i], nullptr);
}
