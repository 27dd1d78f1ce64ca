#include "script/script.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Starts the chunk name of built-in Lua source.
static constexpr char LIBRARY_PREFIX[] = "library ";

// Precedes each block, so that tables and functions can be ordered by serial number instead of by address.
struct allocation_header {
    alignas(max_align_t) size_t serial_number;
};

static void *reallocate_block(void *data, void *memory, size_t old_size, size_t size) {
    struct script *script = data;
    struct allocation_header *block = memory ? (struct allocation_header *)memory - 1 : nullptr;
    // For a new block, `old_size` is its Lua type. Other types get no serial number, because their allocations depend
    // on Lua's random hash seed.
    bool is_object = !memory && (old_size == LUA_TTABLE || old_size == LUA_TFUNCTION);
    old_size = memory ? old_size : 0;
    if (size == 0) {
        script->allocated_bytes -= old_size;
        free(block);
        return nullptr;
    }
    if (size > old_size && size - old_size > SCRIPT_MAX_MEMORY_BYTES - script->allocated_bytes)
        return nullptr;
    block = rf_memory_realloc(block, 1, sizeof *block + size);
    script->object_count += is_object;
    block->serial_number = script->object_count;
    script->allocated_bytes += size - old_size;
    return block + 1;
}

size_t rf_script_get_serial_number(const void *object) {
    return ((const struct allocation_header *)object - 1)->serial_number;
}

void rf_script_save_object_count(struct script *script) {
    script->saved_object_count = script->object_count;
}

void rf_script_restore_object_count(struct script *script) {
    script->object_count = script->saved_object_count;
}

struct script *rf_script_get_from_state(lua_State *lua) {
    void *script = nullptr;
    lua_getallocf(lua, &script);
    return script;
}

void rf_script_push_source_location(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "Sl", &frame) && frame.source[0] == '@') {
            lua_pushfstring(lua, "%s:%d", frame.source + 1, frame.currentline);
            return;
        }
    lua_pushliteral(lua, "?:0");
}

const char *rf_script_push_location_file(lua_State *lua, const char *location) {
    return lua_pushlstring(lua, location, (size_t)(strrchr(location, ':') - location));
}

void rf_script_raise_error(lua_State *lua, const struct rf_error *error) {
    rf_script_get_from_state(lua)->raised_error = *error;
    lua_pushstring(lua, error->message);
    lua_error(lua);
    unreachable();
}

void rf_script_raise_format(lua_State *lua, enum rf_error_code code, const char *format, ...) {
    struct rf_error *error = &rf_script_get_from_state(lua)->raised_error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    luaL_error(lua, "%s", error->message);
    unreachable();
}

double rf_script_get_cpu_seconds(void) {
    struct timespec now = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// A hook halves Lua's speed. A long call therefore disables the hook, and the host's timer enables it again.
static void replace_hook_with_timer(struct script *script) {
    constexpr long TIMER_INTERVAL_NANOSECONDS = 20'000'000;
    if (!script->has_timer && script->host.create_timer)
        script->has_timer = script->host.create_timer(script, &script->timer);
    if (!script->has_timer)
        return;
    lua_sethook(script->lua, nullptr, 0, 0);
    timer_settime(script->timer, 0, &(struct itimerspec){.it_value.tv_nsec = TIMER_INTERVAL_NANOSECONDS}, nullptr);
}

// A forked process inherits no timers, so a timer must not outlive its call.
static void delete_timer(struct script *script) {
    if (script->has_timer)
        timer_delete(script->timer);
    script->has_timer = false;
}

static void check_timeout(lua_State *lua, lua_Debug *) {
    struct script *script = rf_script_get_from_state(lua);
    double now = rf_script_get_cpu_seconds();
    if (script->deadline_seconds == 0) // set here, so that short calls never read the clock
        script->deadline_seconds = now + script->timeout_seconds;
    if (now < script->deadline_seconds) {
        replace_hook_with_timer(script);
        return;
    }
    if (!script->timed_out) {
        script->timed_out = true;
        lua_sethook(lua, check_timeout, LUA_MASKCOUNT, 1); // raises at every instruction, so that pcall cannot continue
        rf_script_push_source_location(lua);
        rf_error_set(&script->raised_error, RF_ERROR_TIMEOUT,
                     "%s: the script timed out after %g s; check for an infinite loop or increase --time-limit",
                     lua_tostring(lua, -1), script->timeout_seconds);
    }
    lua_pushstring(lua, script->raised_error.message);
    lua_error(lua);
}

void rf_script_enable_hook(struct script *script) {
    constexpr int HOOK_INSTRUCTION_COUNT = 50'000;
    lua_sethook(script->lua, check_timeout, LUA_MASKCOUNT, HOOK_INSTRUCTION_COUNT);
}

void rf_script_reset_timeout(struct script *script) {
    if (!script->timed_out)
        script->deadline_seconds = 0;
}

void rf_script_extend_timeout(struct script *script, double start_seconds) {
    if (script->deadline_seconds > 0)
        script->deadline_seconds += rf_script_get_cpu_seconds() - start_seconds;
}

// The Lua arguments are a function and its argument.
static int call_and_check_state(lua_State *lua) {
    lua_call(lua, 1, 0);
    rf_script_get_from_state(lua)->check_after_call(lua);
    return 0;
}

// The message handler. Adds the user's source location to an error that is not a string, and substitutes that location
// for one in built-in Lua source.
static int add_location_to_message(lua_State *lua) {
    const char *message = luaL_tolstring(lua, 1, nullptr);
    bool is_string = lua_type(lua, 1) == LUA_TSTRING;
    if (is_string && strncmp(message, LIBRARY_PREFIX, strlen(LIBRARY_PREFIX)) != 0)
        return 1;
    const char *separator = is_string ? strstr(message, ": ") : nullptr;
    rf_script_push_source_location(lua);
    lua_pushfstring(lua, "%s: %s", lua_tostring(lua, -1), separator ? separator + 2 : message);
    return 1;
}

// A script may catch an error and then raise another. The caught code applies only if `message` quotes the caught
// message, or if the system is at fault.
static enum rf_error_code get_error_code(const struct script *script, const char *message) {
    const struct rf_error *raised = &script->raised_error;
    if (raised->code != RF_OK && (rf_error_is_system(raised->code) || strstr(message, raised->message)))
        return raised->code;
    return RF_ERROR_SCRIPT;
}

bool rf_script_call_protected(struct script *script, lua_CFunction function, void *data, struct rf_error *error) {
    lua_State *lua = script->lua;
    int top = lua_gettop(lua);
    rf_script_reset_timeout(script);
    script->raised_error.code = RF_OK;
    lua_pushcfunction(lua, add_location_to_message);
    lua_pushcfunction(lua, call_and_check_state);
    lua_pushcfunction(lua, function);
    lua_pushlightuserdata(lua, data);
    int status = lua_pcall(lua, 2, 0, top + 1);
    script->exceeded_memory_limit = status == LUA_ERRMEM;
    if (script->exceeded_memory_limit)
        rf_error_set(error, RF_ERROR_LIMIT_EXCEEDED,
                     "a script needs more than %zu MB of memory; check for a table or string that grows without bound",
                     SCRIPT_MAX_MEMORY_BYTES >> 20);
    else if (status != LUA_OK)
        rf_error_set(error, get_error_code(script, lua_tostring(lua, -1)), "%s", lua_tostring(lua, -1));
    lua_settop(lua, top);
    delete_timer(script);
    rf_script_enable_hook(script);
    script->timed_out = false;
    return status == LUA_OK;
}

// Raises the result of a failed luaL_loadbufferx, which is on top of the stack.
[[noreturn]] static void raise_syntax_error(lua_State *lua) {
    const char *message = lua_tostring(lua, -1);
    bool is_non_ascii = strstr(message, "near '<\\");
    struct rf_error error;
    rf_error_set(&error, RF_ERROR_SYNTAX, "%s%s%s", message, is_non_ascii ? "; " : "",
                 is_non_ascii ? NON_ASCII_HINT : "");
    rf_script_raise_error(lua, &error);
}

static void compile_chunk(lua_State *lua, const char *path, const char *text, size_t size, bool is_library) {
    const char *start = rf_string_skip_bom(text);
    const char *name =
        is_library ? lua_pushfstring(lua, "=%s%s", LIBRARY_PREFIX, path) : lua_pushfstring(lua, "@%s", path);
    if (*start == '#') // a shebang line
        start += strcspn(start, "\n");
    if (memchr(text, 0, size))
        rf_script_raise_format(lua, RF_ERROR_UNSUPPORTED_FORMAT, "%s contains a null byte; save it as UTF-8 text",
                               path);
    int status = luaL_loadbufferx(lua, start, size - (size_t)(start - text), name, "t");
    if (status == LUA_ERRSYNTAX)
        raise_syntax_error(lua);
    if (status != LUA_OK)
        lua_error(lua);
    lua_remove(lua, -2);
}

void rf_script_compile_source(lua_State *lua, const char *path, const char *text, size_t size) {
    compile_chunk(lua, path, text, size, false);
}

void rf_script_compile_library(lua_State *lua, const char *name, const void *text) {
    compile_chunk(lua, name, text, strlen(text), true);
}

double rf_script_resolve_timeout(double timeout_seconds) {
    return timeout_seconds > 0 ? timeout_seconds : SCRIPT_DEFAULT_TIMEOUT_SECONDS;
}

void rf_script_init(struct script *script, void *owner, double timeout_seconds, struct script_environment environment) {
    *script = (struct script){.check_after_call = environment.check_after_call,
                              .owner = owner,
                              .timeout_seconds = rf_script_resolve_timeout(timeout_seconds)};
    script->lua = lua_newstate(reallocate_block, script);
    lua_pushcfunction(script->lua, environment.open_libraries);
    lua_call(script->lua, 0, 0);
    rf_script_enable_hook(script);
}

void rf_script_finish(struct script *script) {
    delete_timer(script); // of a call that a failed allocation unwound
    if (script->lua)
        lua_close(script->lua);
    script->lua = nullptr;
}
