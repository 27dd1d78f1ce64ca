// Keyboard and mouse events for a captured program.
#pragma once

#include "base/memory.h"

// `key` and `click` press before their frame, and release before the next one.
enum input_kind : int { INPUT_KEY_DOWN, INPUT_KEY_UP, INPUT_KEY, INPUT_MOUSE_MOVE, INPUT_CLICK };

// The names of the kinds, in order, and nullptr.
extern const char *const rf_input_kind_names[];

struct input_event {
    int frame_index; // the first frame that the event can affect; at least 1
    enum input_kind kind;
    uint32_t keysym;
    bool has_position;
    int x, y;   // in pixels from the top left of the program's window
    int button; // 1 is left, 2 middle and 3 right
};

struct input_event_list {
    struct input_event *items;
    size_t count, capacity;
};

// Validates an event and appends it. `value` is an X11 key name such as "Left", "a" or "space" for the key kinds, "X,Y"
// for mouse_move, and "X,Y", "left", "middle" or "right" for click.
[[nodiscard]] bool rf_input_event_append(struct input_event_list *events, int frame_index, const char *kind_name,
                                         const char *value, struct rf_error *error);
// A flag's `parse` callback that appends FRAME:KIND=VALUE to a struct input_event_list.
bool rf_input_event_parse_flag(const char *text, void *events, struct rf_error *error);
