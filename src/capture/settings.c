#include "capture/settings.h"

#include <pthread.h>
#include <stdlib.h>

#include "capture/protocol.h"

static struct capture_settings settings;

static void parse_settings(void) {
    char *text = getenv(CAPTURE_VARIABLE);
    if (!text)
        return;
    settings.seed = strtoll(text, &text, 10);
    settings.frame_nanoseconds = strtoll(text + (*text == ','), &text, 10);
    strncpy(settings.socket_name, text + (*text == ','), sizeof settings.socket_name - 1);
}

const struct capture_settings *rf_capture_get_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_settings);
    return &settings;
}

// The program may clear its environment before its first frame.
[[gnu::constructor]] static void load_settings(void) {
    rf_capture_get_settings();
}
