#include "gpu/fence.h"

#include <time.h>

#include "base/memory.h"

static constexpr long MIN_SLEEP_NANOSECONDS = 50'000;
static constexpr long MAX_SLEEP_NANOSECONDS = 2'000'000;

GLsync rf_fence_insert(void) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    return fence;
}

// Each sleep is longer by half, which bounds both the number of polls and the relative delay.
void rf_fence_wait_until_signaled(GLsync fence) {
    struct timespec delay = {.tv_nsec = MIN_SLEEP_NANOSECONDS};
    while (glClientWaitSync(fence, 0, 0) == GL_TIMEOUT_EXPIRED) {
        nanosleep(&delay, nullptr);
        delay.tv_nsec = MIN(delay.tv_nsec + delay.tv_nsec / 2, MAX_SLEEP_NANOSECONDS);
    }
}

void rf_fence_wait_until_idle(bool is_asynchronous) {
    if (!is_asynchronous) {
        glFinish();
        return;
    }
    GLsync fence = rf_fence_insert();
    rf_fence_wait_until_signaled(fence);
    glDeleteSync(fence);
}
