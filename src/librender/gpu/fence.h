// Waits for the device without using the CPU. glFinish and a blocking glClientWaitSync spin in NVIDIA's driver.
#pragma once

#include <GLES3/gl31.h>

// Returns a fence after the commands issued so far, and sends those to the device. The caller deletes the fence.
[[nodiscard]] GLsync rf_fence_insert(void);
// Sleeps until `fence` is signaled. On a failure it returns at once, and GL has raised an error.
void rf_fence_wait_until_signaled(GLsync fence);
// Waits for all commands. Sleeps if the device `is_asynchronous`; see device_profile.
void rf_fence_wait_until_idle(bool is_asynchronous);
