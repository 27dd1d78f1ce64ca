// Sends input events to the topmost window of a private display, with the XTEST extension.
#pragma once

#include "capture/display.h"
#include "capture/input_event.h"

struct input_injector {
    struct xcb_connection_t *connection;
    struct xcb_get_keyboard_mapping_reply_t *keyboard_mapping;
    uint32_t root_window, focused_window;
    struct input_event_list events; // borrowed
};

// Fails if the keyboard lacks an event's key. Call rf_input_injector_finish after a failure too.
[[nodiscard]] bool rf_input_injector_init(struct input_injector *injector, const struct display *display,
                                          struct input_event_list events, struct rf_error *error);
void rf_input_injector_finish(struct input_injector *injector);
// Focuses the topmost window, as a window manager would, and sends the events that precede the frame. Returns when the
// server has written them to the program's connection.
[[nodiscard]] bool rf_input_injector_send_events(struct input_injector *injector, size_t frame_index,
                                                 struct rf_error *error);
