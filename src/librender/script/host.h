// Services that the embedding program provides to scripts. A zeroed host is valid.
#pragma once

#include <time.h>

struct script;

struct script_host {
    // Receives each line of Lua's print, without its newline. nullptr discards the lines.
    void (*print)(void *context, const char *line);
    void *context;
    // Creates a disarmed timer on the calling thread's CPU clock, whose expiry calls rf_script_enable_hook(script) on
    // that thread. The host provides this because it needs a signal handler, which a library may not install. The
    // script arms and deletes the timer. With nullptr, or after a failure, the count hook stays enabled: the time limit
    // still holds, but a long call runs at about half speed.
    bool (*create_timer)(struct script *script, timer_t *timer);
};
