#include "capture/input_injector.h"

#include <X11/Xlib.h>
#include <X11/keysym.h>
#include <string.h>
#include <xcb/xtest.h>

struct key {
    xcb_keycode_t code; // 0 if the keyboard has no such key
    bool needs_shift;
};

static struct key find_key(const struct input_injector *injector, xcb_keysym_t keysym) {
    const xcb_get_keyboard_mapping_reply_t *mapping = injector->keyboard_mapping;
    const xcb_keysym_t *keysyms = xcb_get_keyboard_mapping_keysyms(mapping);
    int keysym_count = xcb_get_keyboard_mapping_keysyms_length(mapping), stride = mapping->keysyms_per_keycode;
    int min_keycode = xcb_get_setup(injector->connection)->min_keycode;
    for (int level = 0; level < 2; level++)
        for (int i = level; i < keysym_count; i += stride)
            if (keysyms[i] == keysym)
                return (struct key){.code = (xcb_keycode_t)(min_keycode + i / stride), .needs_shift = level == 1};
    return (struct key){};
}

static bool report_lost_connection(struct rf_error *error) {
    return FAIL(error, RF_ERROR_SUBPROCESS, "the connection to Xvfb failed; check that memory did not run out");
}

bool rf_input_injector_init(struct input_injector *injector, const struct display *display,
                            struct input_event_list events, struct rf_error *error) {
    xcb_auth_info_t authorization = {.namelen = sizeof DISPLAY_COOKIE_PROTOCOL - 1,
                                     .name = (char *)DISPLAY_COOKIE_PROTOCOL,
                                     .datalen = DISPLAY_COOKIE_BYTES,
                                     .data = (char *)display->cookie};
    char name[sizeof display->name + sizeof "unix/"] = "unix/"; // without a protocol, XCB falls back to TCP
    memcpy(name + strlen(name), display->name, sizeof display->name);
    xcb_connection_t *connection = xcb_connect_to_display_with_auth_info(name, &authorization, nullptr);
    *injector = (struct input_injector){.connection = connection, .events = events};
    if (xcb_connection_has_error(connection))
        return report_lost_connection(error);
    const xcb_setup_t *setup = xcb_get_setup(connection);
    injector->root_window = xcb_setup_roots_iterator(setup).data->root;
    uint8_t keycode_count = (uint8_t)(setup->max_keycode - setup->min_keycode + 1);
    injector->keyboard_mapping = xcb_get_keyboard_mapping_reply(
        connection, xcb_get_keyboard_mapping(connection, setup->min_keycode, keycode_count), nullptr);
    if (!injector->keyboard_mapping)
        return report_lost_connection(error);
    LIST_FOR_EACH (event, events)
        if (event->kind <= INPUT_KEY && !find_key(injector, event->keysym).code)
            return FAIL(error, RF_ERROR_UNKNOWN_NAME, "the input at frame %d: the US keyboard layout has no key '%s'",
                        event->frame_index, XKeysymToString(event->keysym));
    return true;
}

void rf_input_injector_finish(struct input_injector *injector) {
    free(injector->keyboard_mapping);
    xcb_disconnect(injector->connection);
    *injector = (struct input_injector){};
}

static bool is_window_visible(xcb_connection_t *connection, xcb_window_t window) {
    xcb_get_window_attributes_reply_t *attributes =
        xcb_get_window_attributes_reply(connection, xcb_get_window_attributes(connection, window), nullptr);
    bool is_visible = attributes && attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
                      attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;
    free(attributes);
    return is_visible;
}

// Returns XCB_NONE if no window is visible.
static xcb_window_t find_topmost_window(const struct input_injector *injector) {
    xcb_connection_t *connection = injector->connection;
    xcb_query_tree_reply_t *tree =
        xcb_query_tree_reply(connection, xcb_query_tree(connection, injector->root_window), nullptr);
    xcb_window_t topmost = XCB_NONE;
    for (int i = tree ? xcb_query_tree_children_length(tree) - 1 : -1; i >= 0 && !topmost; i--)
        if (is_window_visible(connection, xcb_query_tree_children(tree)[i]))
            topmost = xcb_query_tree_children(tree)[i];
    free(tree);
    return topmost;
}

// `type` is an X event type, and `detail` a keycode or a button.
static void send_press_or_release(const struct input_injector *injector, uint8_t type, uint8_t detail) {
    xcb_test_fake_input(injector->connection, type, detail, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

static void send_key(const struct input_injector *injector, xcb_keysym_t keysym, bool is_press) {
    struct key key = find_key(injector, keysym);
    if (key.needs_shift && is_press)
        send_key(injector, XK_Shift_L, true);
    send_press_or_release(injector, is_press ? XCB_KEY_PRESS : XCB_KEY_RELEASE, key.code);
    if (key.needs_shift && !is_press)
        send_key(injector, XK_Shift_L, false);
}

static void move_pointer(const struct input_injector *injector, const struct input_event *event) {
    xcb_connection_t *connection = injector->connection;
    xcb_translate_coordinates_cookie_t request = xcb_translate_coordinates(
        connection, injector->focused_window, injector->root_window, (int16_t)event->x, (int16_t)event->y);
    xcb_translate_coordinates_reply_t *position = xcb_translate_coordinates_reply(connection, request, nullptr);
    if (position)
        xcb_test_fake_input(connection, XCB_MOTION_NOTIFY, 0, XCB_CURRENT_TIME, injector->root_window, position->dst_x,
                            position->dst_y, 0);
    free(position);
}

static void begin_event(const struct input_injector *injector, const struct input_event *event) {
    if (event->has_position)
        move_pointer(injector, event);
    if (event->kind <= INPUT_KEY)
        send_key(injector, event->keysym, event->kind != INPUT_KEY_UP);
    else if (event->kind == INPUT_CLICK)
        send_press_or_release(injector, XCB_BUTTON_PRESS, (uint8_t)event->button);
}

static void end_event(const struct input_injector *injector, const struct input_event *event) {
    if (event->kind == INPUT_KEY)
        send_key(injector, event->keysym, false);
    else if (event->kind == INPUT_CLICK)
        send_press_or_release(injector, XCB_BUTTON_RELEASE, (uint8_t)event->button);
}

// The server flushes its clients in any order, so the first reply may overtake the program's events.
static bool wait_for_server(xcb_connection_t *connection, struct rf_error *error) {
    for (int i = 0; i < 2; i++)
        free(xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), nullptr));
    return xcb_connection_has_error(connection) ? report_lost_connection(error) : true;
}

bool rf_input_injector_send_events(struct input_injector *injector, size_t frame_index, struct rf_error *error) {
    xcb_window_t window = find_topmost_window(injector);
    if (window && window != injector->focused_window)
        xcb_set_input_focus(injector->connection, XCB_INPUT_FOCUS_POINTER_ROOT, window, XCB_CURRENT_TIME);
    injector->focused_window = window;
    LIST_FOR_EACH (event, injector->events)
        if ((size_t)event->frame_index + 1 == frame_index)
            end_event(injector, event);
    LIST_FOR_EACH (event, injector->events) {
        if ((size_t)event->frame_index != frame_index)
            continue;
        if (!window)
            return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                        "the program has no visible X11 window to receive the input at frame %zu", frame_index);
        begin_event(injector, event);
    }
    return wait_for_server(injector->connection, error);
}
