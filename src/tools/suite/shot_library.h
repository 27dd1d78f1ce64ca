// The native functions of library.lua, through which a suite's properties load, render and query shots.
#pragma once

#include "script/script.h"
#include "suite/request.h"
#include "suite/shot_cache.h"
#include "suite/source_cache.h"

// The owner of its script, so it must not be moved after rf_shot_library_init.
struct shot_library {
    const struct suite_request *request; // borrowed
    struct script script;
    struct shot_cache cache;
    struct source_cache sources;
    bool is_running_case;    // false while the suite file is being loaded
    double deadline_seconds; // of the current case, on the monotonic clock
};

// An image that a property rendered or read. Lua owns both members.
struct property_image {
    const struct image *image; // nullptr if there is none
    const char *label;         // its time, and the fields that shot:with changed
};

void rf_shot_library_init(struct shot_library *library, const struct suite_request *request);
void rf_shot_library_finish(struct shot_library *library);
struct shot_library *rf_shot_library_get_from_state(lua_State *lua);
// Pushes the table of native functions.
void rf_shot_library_open(lua_State *lua);
// Resets the random state, the deadline and the recorded images, so that a case does not depend on earlier cases.
void rf_shot_library_begin_case(struct shot_library *library, struct watchdog *watchdog);
// Applies a case's `timeout` to its frames, and to the deadline of the case. 0 restores the default.
void rf_shot_library_set_case_timeout(struct shot_library *library, double timeout_seconds);
// Returns the last color image of the shot that the current case's properties used last, or with `index` 1 of the shot
// before that. If one of the two is the case's own shot, it has index 0.
struct property_image rf_shot_library_get_property_image(struct shot_library *library, int index);
// Returns the wall-clock timeout for Lua code. It ends a hang in a C function, which the script's CPU limit cannot.
double rf_shot_library_get_watchdog_seconds(const struct shot_library *library);
