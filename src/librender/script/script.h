// A sandboxed, deterministic Lua state for untrusted scripts. A script cannot access files, processes or native code,
// and its CPU time and memory are limited. One thread at a time may use a script; separate scripts are independent.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "base/string_utils.h"
#include "script/host.h"

constexpr size_t SCRIPT_MAX_MEMORY_BYTES = (size_t)512 << 20;
constexpr double SCRIPT_DEFAULT_TIMEOUT_SECONDS = 10;

// The global environment of a script. Both functions may raise Lua errors.
struct script_environment {
    lua_CFunction open_libraries;
    void (*check_after_call)(lua_State *lua); // runs at the end of each protected call
};

struct script {
    lua_State *lua;
    void *owner;
    void (*check_after_call)(lua_State *lua);
    struct script_host host; // zeroed by rf_script_init; the owner may then set it
    uint64_t random_state;   // of math.random
    double timeout_seconds;  // thread CPU time for each protected call, or since rf_script_reset_timeout
    double deadline_seconds; // on the thread's CPU clock; 0 until the hook first runs
    bool timed_out, has_timer;
    timer_t timer;
    size_t allocated_bytes;
    bool exceeded_memory_limit;              // the last protected call failed at SCRIPT_MAX_MEMORY_BYTES
    size_t object_count, saved_object_count; // tables and functions, which get serial numbers in order of creation
    struct rf_error raised_error;            // the last error that was raised with a code in the current call
};

// Returns `timeout_seconds`, or the default if it is 0.
double rf_script_resolve_timeout(double timeout_seconds);
// The Lua state points to `script`, which therefore must not move. A `timeout_seconds` of 0 selects the default.
void rf_script_init(struct script *script, void *owner, double timeout_seconds, struct script_environment environment);
void rf_script_finish(struct script *script);
struct script *rf_script_get_from_state(lua_State *lua);

// Calls `function` with `data` as its only argument, and converts a Lua error into `error`. The code is the one that
// the error was raised with, or RF_ERROR_SCRIPT if it had none.
bool rf_script_call_protected(struct script *script, lua_CFunction function, void *data, struct rf_error *error);

// Restarts the time limit of the current call.
void rf_script_reset_timeout(struct script *script);
// Returns the calling thread's CPU time, which is the clock of the time limit.
double rf_script_get_cpu_seconds(void);
// Excludes the time since `start_seconds`, a result of rf_script_get_cpu_seconds, from the current call's time limit.
void rf_script_extend_timeout(struct script *script, double start_seconds);
// Enables the count hook that checks the time limit. Async-signal-safe on the thread that runs the script.
void rf_script_enable_hook(struct script *script);

// Each restore continues the serial numbers from the saved count, so that a call numbers its objects identically
// whichever calls preceded it.
void rf_script_save_object_count(struct script *script);
void rf_script_restore_object_count(struct script *script);
// `object` is the result of lua_topointer for a table or a closure.
size_t rf_script_get_serial_number(const void *object);

// The remaining functions raise Lua errors, so they must run inside rf_script_call_protected.

// Compiles the `size` bytes of `text`, which a null byte must follow, and pushes the function.
void rf_script_compile_source(lua_State *lua, const char *path, const char *text, size_t size);
// The same for built-in, null-terminated source. Error locations skip its stack frames.
void rf_script_compile_library(lua_State *lua, const char *name, const void *text);
// Raises `error` with its message unchanged.
[[noreturn]] void rf_script_raise_error(lua_State *lua, const struct rf_error *error);
// Like luaL_error, with an error code: the message gets the location of the Lua caller, if there is one.
[[noreturn]] [[gnu::format(printf, 3, 4)]] void rf_script_raise_format(lua_State *lua, enum rf_error_code code,
                                                                       const char *format, ...);
// Pushes "file:line" for the innermost stack frame in a user's file or a built-in scene.
void rf_script_push_source_location(lua_State *lua);
// Pushes and returns the file of a "file:line" location.
const char *rf_script_push_location_file(lua_State *lua, const char *location);
