// A private Xvfb server. It listens only on an abstract socket, requires a random cookie, and has no lock file or
// socket file. It exits when the process that started it does.
#pragma once

#include <sys/types.h>

#include "base/error.h"

#define DISPLAY_COOKIE_PROTOCOL "MIT-MAGIC-COOKIE-1"
constexpr int DISPLAY_COOKIE_BYTES = 16;

struct display {
    pid_t pid; // 0 when not running
    int authority_fd;
    char name[16]; // such as ":20417"
    char cookie[DISPLAY_COOKIE_BYTES];
    // "DISPLAY=..." and "XAUTHORITY=...", for the environment overrides of a process_request.
    char display_variable[32], authority_variable[64];
};

// Returns when the server accepts connections. The screen size is in pixels; 0 by 0 selects 1920x1080.
// Call rf_display_stop after a failure too.
[[nodiscard]] bool rf_display_start(struct display *display, int width, int height, struct rf_error *error);
// Waits for the server to exit. Accepts a zeroed display.
void rf_display_stop(struct display *display);
