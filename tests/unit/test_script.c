// The Lua sandbox: error codes, print, the time limit, determinism and the purity hash.
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "process/script_host.h"
#include "script/purity.h"
#include "script/sandbox.h"
#include "script/script.h"
#include "support.h"

static constexpr char INFINITE_LOOP[] = "while true do pcall(function() while true do end end) end";

// fail(code) raises an error with that code.
static int raise_code(lua_State *lua) {
    rf_script_raise_format(lua, (enum rf_error_code)luaL_checkinteger(lua, 1), "native failure");
}

// hash(value) returns the purity hash of the value.
static int hash_value(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)rf_purity_hash_reachable_state(lua, 1));
    return 1;
}

static int run_chunk(lua_State *lua) {
    const char *source = lua_touserdata(lua, 1);
    lua_register(lua, "fail", raise_code);
    lua_register(lua, "hash", hash_value);
    rf_script_compile_source(lua, "test.lua", source, strlen(source));
    lua_call(lua, 0, 0);
    return 0;
}

static bool run_source(const char *source, struct script_host host, double timeout_seconds, struct rf_error *error) {
    struct script script;
    rf_sandbox_init_script(&script, nullptr, timeout_seconds);
    script.host = host;
    bool ok = rf_script_call_protected(&script, run_chunk, (void *)source, error);
    rf_script_finish(&script);
    return ok;
}

static void expect_source_succeeds(const char *source) {
    struct rf_error error;
    assert_success(run_source(source, (struct script_host){}, 0, &error), &error);
}

TEST(errors_have_specific_codes) {
    static const struct {
        const char *source;
        enum rf_error_code code;
        const char *mention;
    } cases[] = {
        {"local x = ", RF_ERROR_SYNTAX, "test.lua:1:"},
        {"\nerror('custom')", RF_ERROR_SCRIPT, "test.lua:2: custom"},
        {"error({})", RF_ERROR_SCRIPT, "test.lua:1:"},
        {"for _ in pairs(1) do end", RF_ERROR_SCRIPT, "test.lua:1:"},
        {"return misspelled", RF_ERROR_UNKNOWN_NAME, "'misspelled'"},
        {"return os", RF_ERROR_UNSUPPORTED_FEATURE, "'os'"},
        {"setmetatable({}, { __gc = print })", RF_ERROR_UNSUPPORTED_FEATURE, "__gc"},
        {"return ('x'):rep(513 << 20)", RF_ERROR_LIMIT_EXCEEDED, "512 MB"},
        {"fail(2)", RF_ERROR_OUT_OF_RANGE, "test.lua:1: native failure"},
        {"local _, message = pcall(fail, 2) error('context: ' .. message)", RF_ERROR_OUT_OF_RANGE, "context"},
        {"pcall(fail, 2) error('unrelated')", RF_ERROR_SCRIPT, "unrelated"},
        {"pcall(fail, 103) error('unrelated')", RF_ERROR_DRIVER, "unrelated"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct rf_error error;
        assert_error_code(run_source(cases[i].source, (struct script_host){}, 0, &error), &error, cases[i].code);
        assert_error_mentions(&error, cases[i].mention);
    }
}

static void append_line(void *buffer, const char *line) {
    rf_string_append_format(buffer, "[%s]", line);
}

TEST(print_goes_to_the_host) {
    struct byte_buffer output = {};
    struct rf_error error;
    const struct script_host host = {.print = append_line, .context = &output};
    assert_success(run_source("print(1, 'a', nil) print(math.sin)", host, 0, &error), &error);
    assert_string_equal(rf_string_from_buffer(&output), "[1\ta\tnil][function: math.sin]");
    LIST_FREE(output);
    expect_source_succeeds("print('discarded')");
}

TEST(timeout_needs_no_signal_handler) {
    struct sigaction action, previous_action;
    struct rf_error error;
    assert_int_equal(sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = SIG_DFL}, &previous_action), 0);
    assert_error_code(run_source(INFINITE_LOOP, (struct script_host){}, 0.05, &error), &error, RF_ERROR_TIMEOUT);
    assert_error_mentions(&error, "0.05 s");
    assert_int_equal(sigaction(SIGVTALRM, &previous_action, &action), 0);
    assert_true(action.sa_handler == SIG_DFL);
}

TEST(script_is_usable_after_a_timeout) {
    struct script script;
    struct rf_error error;
    rf_sandbox_init_script(&script, nullptr, 0.05);
    script.host = rf_tool_script_host;
    assert_error_code(rf_script_call_protected(&script, run_chunk, (void *)INFINITE_LOOP, &error), &error,
                      RF_ERROR_TIMEOUT);
    script.timeout_seconds = SCRIPT_DEFAULT_TIMEOUT_SECONDS;
    assert_success(rf_script_call_protected(&script, run_chunk, (void *)"for _ = 1, 200000 do end", &error), &error);
    rf_script_finish(&script);
}

struct thread_case {
    struct script_host host;
    pthread_t thread;
    bool ok;
    struct rf_error error;
};

static void *run_infinite_loop(void *context) {
    struct thread_case *thread_case = context;
    thread_case->ok = run_source(INFINITE_LOOP, thread_case->host, 0.05, &thread_case->error);
    return nullptr;
}

TEST(scripts_time_out_on_separate_threads) {
    struct thread_case cases[] = {{}, {}, {.host = rf_tool_script_host}, {.host = rf_tool_script_host}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_int_equal(pthread_create(&cases[i].thread, nullptr, run_infinite_loop, &cases[i]), 0);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_int_equal(pthread_join(cases[i].thread, nullptr), 0);
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_error_code(cases[i].ok, &cases[i].error, RF_ERROR_TIMEOUT);
}

TEST(iteration_and_sorting_are_deterministic) {
    expect_source_succeeds("local keys = '' for key in pairs { c = 1, a = 1, b = 1 } do keys = keys .. key end\n"
                           "assert(keys == 'abc' and next({ z = 1, y = 1 }) == 'y')");
    expect_source_succeeds("local list = {} for i = 1, 200 do list[i] = i end\n"
                           "table.sort(list, function(a, b) return a % 2 < b % 2 end)\n"
                           "for i = 1, 100 do assert(list[i] == 2 * i and list[100 + i] == 2 * i - 1) end");
}

TEST(math_functions_return_documented_values) {
    expect_source_succeeds("assert(clamp(5, 0, 2) == 2 and mix(2, 4, 0.25) == 2.5 and smoothstep(0, 4, 1) == 0.15625)");
    expect_source_succeeds("for i = 1, 100 do local n = noise(i / 7, i / 3) assert(n >= 0 and n <= 1) end\n"
                           "assert(math.abs(noise(0.5) - (noise(0) + noise(1)) / 2) < 1e-12)");
    expect_source_succeeds("math.randomseed(3) local first = math.random()\n"
                           "math.randomseed(3) assert(math.random() == first and math.random(7, 7) == 7)");
}

TEST(purity_hash_detects_reachable_changes) {
    expect_source_succeeds("local state = { nested = { count = 0 } }\n"
                           "local function read() return state.nested.count end\n"
                           "local initial = hash(read)\n"
                           "read() assert(hash(read) == initial)\n"
                           "state.nested.count = 1 assert(hash(read) ~= initial)\n"
                           "state.nested.count = 0 assert(hash(read) == initial)");
}

TEST_MAIN(TEST_ENTRY(errors_have_specific_codes), TEST_ENTRY(print_goes_to_the_host),
          TEST_ENTRY(timeout_needs_no_signal_handler), TEST_ENTRY(script_is_usable_after_a_timeout),
          TEST_ENTRY(scripts_time_out_on_separate_threads), TEST_ENTRY(iteration_and_sorting_are_deterministic),
          TEST_ENTRY(math_functions_return_documented_values), TEST_ENTRY(purity_hash_detects_reachable_changes))
