#include "suite/suite_script.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "suite/lua_values.h"

static constexpr char LIBRARY_REGISTRY_KEY[] = "suite library";

// In the order of enum image_producer and enum mutation_kind.
static const char *const producer_names[] = {"renderer", "images", "command", nullptr};
static const char *const mutation_kind_names[] = {"time", "parameter", "object", nullptr};

static const unsigned char properties_source[] = {
#embed "properties.lua" suffix(, 0)
};
static const unsigned char parameters_source[] = {
#embed "parameters.lua" suffix(, 0)
};
static const unsigned char capture_source[] = {
#embed "capture.lua" suffix(, 0)
};
static const unsigned char sources_source[] = {
#embed "sources.lua" suffix(, 0)
};
static const unsigned char library_source[] = {
#embed "library.lua" suffix(, 0)
};

// The inputs and outputs of one protected call.
struct script_call {
    size_t case_index;
    const void *input;
    void *output;
};

static void push_library_function(lua_State *lua, const char *name) {
    lua_getfield(lua, LUA_REGISTRYINDEX, LIBRARY_REGISTRY_KEY);
    lua_getfield(lua, -1, name);
}

static void call_with_case_index(lua_State *lua, const char *name, size_t case_index) {
    push_library_function(lua, name);
    lua_pushinteger(lua, (lua_Integer)case_index + 1);
    lua_call(lua, 1, 1);
}

// Calls `read_item` with each item of the array on top of the stack, and pops the array, which may be nil.
static void pop_array(lua_State *lua, void (*read_item)(lua_State *lua, void *context), void *context) {
    lua_Integer count = (lua_Integer)lua_rawlen(lua, -1);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(lua, -1, i);
        read_item(lua, context);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static int get_choice_field(lua_State *lua, const char *key, const char *const *choices) {
    lua_getfield(lua, -1, key);
    int index = luaL_checkoption(lua, -1, nullptr, choices);
    lua_pop(lua, 1);
    return index;
}

static void compile_file(lua_State *lua, const char *path) {
    struct byte_buffer text = {};
    struct rf_error error;
    bool is_read = rf_file_read(path, &text, &error);
    size_t size = text.count;
    const char *source = lua_pushlstring(lua, rf_string_from_buffer(&text), size); // Lua frees it after an error
    LIST_FREE(text);
    if (!is_read)
        rf_script_raise_error(lua, &error);
    rf_script_compile_source(lua, path, source, size);
}

// include(file): runs a file, whose path is relative to the calling file, and returns its result.
static int include_file(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    if (rf_shot_library_get_from_state(lua)->is_running_case)
        return luaL_error(lua, "include('%s') is not allowed in a property; call it at the top level of the suite",
                          name);
    rf_script_push_source_location(lua);
    char *resolved = rf_path_resolve_sibling(rf_script_push_location_file(lua, lua_tostring(lua, -1)), name);
    const char *path = lua_pushstring(lua, resolved);
    free(resolved);
    compile_file(lua, path);
    lua_call(lua, 0, 1);
    return 1;
}

// Runs a built-in file with two arguments: the native functions, and the result of the previous file.
static void run_builtin_file(lua_State *lua, const char *name, const unsigned char *source) {
    rf_script_compile_library(lua, name, source);
    rf_shot_library_open(lua);
    lua_pushvalue(lua, -3);
    lua_call(lua, 2, 1);
}

// A baseline may predate a parameter.
static void check_settings_declared(lua_State *lua, int declared_names_index) {
    const struct suite_request *request = rf_shot_library_get_from_state(lua)->request;
    LIST_FOR_EACH (setting, request->settings) {
        struct suggestion suggestion = {.unknown_name = lua_pushlstring(lua, *setting, strcspn(*setting, "="))};
        bool is_declared = request->is_baseline;
        for (lua_pushnil(lua); lua_next(lua, declared_names_index); lua_pop(lua, 1)) {
            is_declared |= strcmp(lua_tostring(lua, -2), suggestion.unknown_name) == 0;
            rf_suggestion_add_candidate(&suggestion, lua_tostring(lua, -2));
        }
        if (!is_declared)
            rf_script_raise_format(lua, RF_ERROR_UNKNOWN_NAME, "--set %s: the suite has no parameter '%s'; %s",
                                   *setting, suggestion.unknown_name,
                                   suggestion.candidate_count ? rf_suggestion_format_message(&suggestion)
                                                              : "declare it with param()");
        lua_pop(lua, 1);
    }
}

static int run_suite_file(lua_State *lua) {
    const struct script_call *call = lua_touserdata(lua, 1);
    lua_register(lua, "include", include_file);
    run_builtin_file(lua, "parameters.lua", parameters_source);
    int declared_names_index = lua_gettop(lua);
    run_builtin_file(lua, "properties.lua", properties_source);
    run_builtin_file(lua, "capture.lua", capture_source);
    run_builtin_file(lua, "sources.lua", sources_source);
    run_builtin_file(lua, "library.lua", library_source);
    lua_setfield(lua, LUA_REGISTRYINDEX, LIBRARY_REGISTRY_KEY);
    compile_file(lua, call->input);
    lua_call(lua, 0, 0);
    check_settings_declared(lua, declared_names_index);
    return 0;
}

static void read_frame(lua_State *lua, void *context) {
    struct test_case *test_case = context;
    size_t index = test_case->frames.count;
    struct golden_frame *frame = LIST_ADD(test_case->frames, (struct golden_frame){.index = index});
    frame->name = rf_lua_get_string_field(lua, "name");
    frame->file_name = rf_lua_get_string_field(lua, "file_name");
    frame->float_file_name = rf_lua_get_string_field(lua, "float_file_name");
    frame->is_directory = rf_lua_get_boolean_field(lua, "is_directory");
    frame->time = rf_lua_get_number_field(lua, "time", NAN);
    if (rf_lua_get_boolean_field(lua, "time") && !isfinite(frame->time))
        frame->time = 0;
}

static void read_case(lua_State *lua, void *context) {
    struct test_case_list *cases = context;
    struct test_case *test_case = LIST_ADD(*cases, (struct test_case){});
    test_case->name = rf_lua_get_string_field(lua, "name");
    test_case->must_fail_reason = rf_lua_get_string_field(lua, "must_fail");
    test_case->expected_message = rf_lua_get_string_field(lua, "fails_with");
    test_case->skip_reason = rf_lua_get_string_field(lua, "skip");
    rf_lua_get_string_list_field(lua, "tags", &test_case->tags);
    rf_lua_get_string_list_field(lua, "build", &test_case->build_command);
    test_case->retry_count = (int)rf_lua_get_number_field(lua, "retries", 0);
    test_case->timeout_seconds = rf_lua_get_number_field(lua, "timeout", 0);
    test_case->allows_flat = rf_lua_get_boolean_field(lua, "allows_flat");
    test_case->has_properties = rf_lua_get_boolean_field(lua, "has_properties");
    test_case->uses_other_goldens = rf_lua_get_boolean_field(lua, "uses_other_goldens");
    test_case->producer = get_choice_field(lua, "producer", producer_names);
    lua_getfield(lua, -1, "frames");
    pop_array(lua, read_frame, test_case);
}

static int list_cases(lua_State *lua) {
    const struct script_call *call = lua_touserdata(lua, 1);
    push_library_function(lua, "list_cases");
    lua_call(lua, 0, 1);
    pop_array(lua, read_case, call->output);
    return 0;
}

bool rf_suite_script_load(struct shot_library *library, const char *path, struct test_case_list *cases,
                          struct rf_error *error) {
    struct script_call call = {.input = path, .output = cases};
    if (!rf_script_call_protected(&library->script, run_suite_file, &call, error))
        return false;
    return rf_script_call_protected(&library->script, list_cases, &call, error);
}

static void read_source(lua_State *lua, void *context) {
    struct case_setup *setup = context;
    rf_lua_read_image_source(lua, LIST_ADD(setup->sources, (struct image_source){}));
}

static void read_image_rules(lua_State *lua, void *context) {
    struct case_setup *setup = context;
    struct image_rules *item = LIST_ADD(setup->image_rules, (struct image_rules){});
    item->pattern = rf_lua_get_string_field(lua, "pattern");
    rf_lua_get_string_list_field(lua, "argv", &item->argv);
}

static int get_setup(lua_State *lua) {
    const struct script_call *call = lua_touserdata(lua, 1);
    struct case_setup *setup = call->output;
    call_with_case_index(lua, "get_setup", call->case_index);
    rf_lua_get_string_list_field(lua, "rule_argv", &setup->rule_argv);
    rf_lua_get_string_list_field(lua, "shot_argv", &setup->shot_argv);
    setup->time_offset_seconds = rf_lua_get_number_field(lua, "time_offset", 0);
    lua_getfield(lua, -1, "sources");
    pop_array(lua, read_source, setup);
    lua_getfield(lua, -1, "image_rules");
    pop_array(lua, read_image_rules, setup);
    return 0;
}

bool rf_suite_script_get_setup(struct shot_library *library, size_t case_index, struct case_setup *setup,
                               struct rf_error *error) {
    struct script_call call = {.case_index = case_index, .output = setup};
    return rf_script_call_protected(&library->script, get_setup, &call, error);
}

static int check_properties(lua_State *lua) {
    const struct script_call *call = lua_touserdata(lua, 1);
    char **failure_reason = call->output;
    call_with_case_index(lua, "check_properties", call->case_index);
    *failure_reason = lua_type(lua, -1) == LUA_TSTRING ? rf_string_duplicate(lua_tostring(lua, -1)) : nullptr;
    return 0;
}

bool rf_suite_script_check_properties(struct shot_library *library, size_t case_index, char **failure_reason,
                                      struct rf_error *error) {
    struct script_call call = {.case_index = case_index, .output = failure_reason};
    return rf_script_call_protected(&library->script, check_properties, &call, error);
}

static void read_case_index(lua_State *lua, void *context) {
    struct mutation *mutation = context;
    LIST_PUSH(mutation->case_indices, (size_t)lua_tointeger(lua, -1) - 1);
}

static void read_mutation(lua_State *lua, void *context) {
    struct mutation_list *mutations = context;
    struct mutation *mutation = LIST_ADD(*mutations, (struct mutation){});
    mutation->name = rf_lua_get_string_field(lua, "name");
    mutation->subject = rf_lua_get_string_field(lua, "subject");
    mutation->kind = get_choice_field(lua, "kind", mutation_kind_names);
    mutation->target = rf_lua_get_string_field(lua, "target");
    mutation->justification = rf_lua_get_string_field(lua, "justification");
    lua_getfield(lua, -1, "case_indices");
    pop_array(lua, read_case_index, mutation);
}

static int list_mutations(lua_State *lua) {
    const struct script_call *call = lua_touserdata(lua, 1);
    const struct test_case_list *cases = call->input;
    push_library_function(lua, "list_mutations");
    lua_newtable(lua);
    for (size_t i = 0; i < cases->count; i++) {
        lua_pushboolean(lua, cases->items[i].is_selected);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_call(lua, 1, 1);
    pop_array(lua, read_mutation, call->output);
    return 0;
}

bool rf_suite_script_list_mutations(struct shot_library *library, const struct test_case_list *cases,
                                    struct mutation_list *mutations, struct rf_error *error) {
    struct script_call call = {.input = cases, .output = mutations};
    return rf_script_call_protected(&library->script, list_mutations, &call, error);
}

static int apply_mutation(lua_State *lua) {
    const struct script_call *call = lua_touserdata(lua, 1);
    const struct mutation *mutation = call->input;
    push_library_function(lua, "apply_mutation");
    lua_pushstring(lua, mutation->subject);
    lua_pushstring(lua, mutation_kind_names[mutation->kind]);
    lua_pushstring(lua, mutation->target);
    lua_call(lua, 3, 0);
    return 0;
}

bool rf_suite_script_apply_mutation(struct shot_library *library, const struct mutation *mutation,
                                    struct rf_error *error) {
    struct script_call call = {.input = mutation};
    return rf_script_call_protected(&library->script, apply_mutation, &call, error);
}
