#include "capture/input_event.h"

#include <X11/Xlib.h>
#include <string.h>

#include "base/string_utils.h"

const char *const rf_input_kind_names[] = {"key_down", "key_up", "key", "mouse_move", "click", nullptr};

static const char *const BUTTON_NAMES[] = {"left", "middle", "right", nullptr};

static bool parse_key(const char *name, struct input_event *event, struct rf_error *error) {
    static const char *const common_names[] = {"Left",   "Right", "Up",        "Down",    "space",     "Return",
                                               "Escape", "Tab",   "BackSpace", "Shift_L", "Control_L", nullptr};
    // The keysym of a printable ASCII character is its code.
    bool is_character = name[0] >= ' ' && name[0] <= '~' && !name[1];
    event->keysym = is_character ? (uint32_t)name[0] : (uint32_t)XStringToKeysym(name);
    if (event->keysym != NoSymbol)
        return true;
    struct suggestion suggestion = {.unknown_name = name};
    rf_suggestion_add_candidates(&suggestion, common_names);
    return FAIL(error, RF_ERROR_UNKNOWN_NAME, "'%s' is not a character or an X11 key name; %s", name,
                rf_suggestion_format_message(&suggestion));
}

static bool parse_pointer_value(const char *text, struct input_event *event, struct rf_error *error) {
    int position[2], button_index = event->kind == INPUT_CLICK ? rf_string_find_choice(text, BUTTON_NAMES) : -1;
    event->button = MAX(button_index, 0) + 1;
    if (button_index >= 0)
        return true;
    if (!rf_string_parse_integers(text, ',', 2, position) || MAX(position[0], position[1]) > INT16_MAX)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "%s is '%s'; expected X,Y in pixels, each from 0 to %d%s",
                    rf_input_kind_names[event->kind], text, INT16_MAX,
                    event->kind == INPUT_CLICK ? ", or left, middle or right" : "");
    event->has_position = true;
    event->x = position[0];
    event->y = position[1];
    return true;
}

bool rf_input_event_append(struct input_event_list *events, int frame_index, const char *kind_name, const char *value,
                           struct rf_error *error) {
    int kind = rf_string_find_choice(kind_name, rf_input_kind_names);
    if (kind < 0) {
        struct suggestion suggestion = {.unknown_name = kind_name};
        rf_suggestion_add_candidates(&suggestion, rf_input_kind_names);
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "unknown input event '%s'; %s", kind_name,
                    rf_suggestion_format_message(&suggestion));
    }
    if (frame_index < 1)
        return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                    "the input's frame is %d; expected 1 or more, because the window is unknown until frame 0 is "
                    "presented",
                    frame_index);
    struct input_event event = {.frame_index = frame_index, .kind = kind};
    if (!(kind <= INPUT_KEY ? parse_key : parse_pointer_value)(value, &event, error))
        return false;
    LIST_PUSH(*events, event);
    return true;
}

bool rf_input_event_parse_flag(const char *text, void *events, struct rf_error *error) {
    char *copy = rf_string_duplicate(text), *value = copy;
    const char *frame_text = strsep(&value, ":"), *kind_name = strsep(&value, "=");
    int frame_index = 0;
    bool ok = value && rf_string_parse_integers(frame_text, 0, 1, &frame_index)
                  ? rf_input_event_append(events, frame_index, kind_name, value, error)
                  : FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected FRAME:EVENT=VALUE, such as 30:key_down=Left");
    free(copy);
    return ok;
}
