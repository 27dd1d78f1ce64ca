#include "script/scene_file.h"

#include <string.h>

#include "base/file.h"
#include "scene/embedded_file.h"
#include "scene/object_id.h"
#include "script/lint.h"
#include "script/node.h"
#include "script/parameter.h"
#include "script/path.h"
#include "script/purity.h"
#include "script/sandbox.h"
#include "script/world.h"

// Pushes the script's first result. Keeps its source for the line numbers of errors.
static void run_file(struct loader *loader, const char *path) {
    lua_State *lua = loader->lua;
    struct rf_error error;
    if (!rf_input_read_file(loader->scene, path, &loader->file_buffer, &error))
        rf_script_raise_error(lua, &error);
    rf_loader_push_registry_table(loader, REGISTRY_SOURCES);
    lua_pushstring(lua, rf_string_from_buffer(&loader->file_buffer));
    lua_setfield(lua, -2, path);
    lua_pop(lua, 1);
    rf_script_compile_source(lua, path, rf_string_from_buffer(&loader->file_buffer), loader->file_buffer.count);
    lua_call(lua, 0, 1);
}

static struct loader *require_loading_phase(lua_State *lua) {
    if (rf_loader_get_from_state(lua)->is_loaded)
        rf_script_raise_format(lua, RF_ERROR_IMPURE_SCENE,
                               "a function of time cannot modify the scene; move this call to the top level");
    return rf_loader_get_from_state(lua);
}

// include(file) runs another script once, and returns its result.
static int include_script(lua_State *lua) {
    struct loader *loader = require_loading_phase(lua);
    const char *name = luaL_checkstring(lua, 1);
    rf_script_push_source_location(lua);
    loader->source_location = rf_scene_copy_string(loader->scene, lua_tostring(lua, -1));
    const char *path = rf_loader_push_resolved_path(loader, name);
    if (!rf_path_exists(path) && !rf_input_is_built_in(path)) {
        rf_input_watch_path(loader->scene, path);
        rf_loader_raise_error(loader, RF_ERROR_FILE_NOT_FOUND, nullptr, "cannot include %s: there is no such file",
                              path);
    }
    rf_loader_push_registry_table(loader, REGISTRY_INCLUDES);
    int includes_index = lua_gettop(lua);
    if (lua_getfield(lua, includes_index, path) == LUA_TNIL) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, includes_index, path);
        run_file(loader, path);
        if (lua_isnil(lua, -1))
            lua_pushboolean(lua, true);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, includes_index, path);
    }
    return 1;
}

// kind(name, { ... }), or kind { name = ..., ... }
static int declare_named(lua_State *lua, const char *kind, enum registry_table table) {
    struct loader *loader = require_loading_phase(lua);
    bool has_name = lua_type(lua, 1) == LUA_TSTRING;
    rf_declaration_push_table(lua, 1 + has_name, kind);
    if (has_name) {
        lua_pushvalue(lua, 1);
        lua_setfield(lua, -2, "name");
    }
    rf_loader_append_to_registry(loader, table);
    return 1;
}

static int declare_world(lua_State *lua) {
    return declare_named(lua, "world", REGISTRY_WORLDS);
}

static int declare_path(lua_State *lua) {
    return declare_named(lua, "path", REGISTRY_PATHS);
}

static int link_portals(lua_State *lua) {
    for (int i = 1; i <= 2; i++) {
        luaL_argexpected(lua, strcmp(rf_declaration_get_kind(lua, i), "portal") == 0, i, "portal");
        lua_pushvalue(lua, 3 - i);
        lua_setfield(lua, i, "to");
    }
    return 0;
}

// rgb(color, factor) returns the color times the factor, as linear { r, g, b }.
static int convert_to_linear_color(lua_State *lua) {
    struct loader *loader = rf_loader_get_from_state(lua);
    double factor = luaL_optnumber(lua, 2, 1);
    const char *outer_location = loader->source_location;
    vec3s color;
    lua_settop(lua, 1);
    rf_script_push_source_location(lua);
    loader->source_location = lua_tostring(lua, -1);
    lua_pushvalue(lua, 1);
    rf_field_read_color(loader, &(struct field){.name = "rgb", .is_constant = true}, &color);
    loader->source_location = outer_location;
    lua_createtable(lua, 3, 0);
    for (int i = 0; i < 3; i++) {
        lua_pushnumber(lua, color.raw[i] * factor);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int set_exposure(lua_State *lua) {
    double stops = luaL_checknumber(lua, 1);
    if (!(fabs(stops) <= 20))
        rf_script_raise_format(lua, RF_ERROR_OUT_OF_RANGE, "exposure must be from -20 to 20 stops, not %g", stops);
    require_loading_phase(lua)->scene->exposure_stops = (float)stops;
    return 0;
}

static int set_tone_mapping(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    int index = rf_string_find_choice(name, TONE_MAPPING_NAMES);
    if (index < 0)
        rf_script_raise_format(lua, RF_ERROR_UNKNOWN_NAME,
                               "tone_mapping must be \"neutral\", \"agx\", \"aces\" or \"none\", not \"%s\"", name);
    require_loading_phase(lua)->scene->tone_mapping = (enum tone_mapping)index;
    return 0;
}

static void register_scene_api(struct loader *loader) {
    static const luaL_Reg functions[] = {
        {"param", rf_parameter_declare}, {"world", declare_world},           {"path", declare_path},
        {"link", link_portals},          {"include", include_script},        {"rgb", convert_to_linear_color},
        {"exposure", set_exposure},      {"tone_mapping", set_tone_mapping}, {}};
    static const char *const value_kinds[] = {"standard", "unlit", "gradient", "texture", "cubemap"};
    lua_State *lua = loader->lua;
    for (int table = 0; table < REGISTRY_TABLE_COUNT; table++) {
        lua_newtable(lua);
        loader->registry_refs[table] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, functions, 0);
    lua_pop(lua, 1);
    rf_declaration_register_metatable(loader);
    rf_loader_register_node_types(loader);
    for (size_t i = 0; i < ARRAY_SIZE(value_kinds); i++)
        rf_declaration_register_constructor(loader, value_kinds[i], false);
}

static lua_Integer get_registry_table_length(struct loader *loader, enum registry_table table) {
    rf_loader_push_registry_table(loader, table);
    lua_Integer length = (lua_Integer)lua_rawlen(loader->lua, -1);
    lua_pop(loader->lua, 1);
    return length;
}

// Returns the index of the first camera path that the file declares.
static size_t run_path_file(struct loader *loader, const char *path) {
    lua_State *lua = loader->lua;
    lua_Integer previous_count = get_registry_table_length(loader, REGISTRY_PATHS);
    run_file(loader, path);
    if (get_registry_table_length(loader, REGISTRY_PATHS) == previous_count)
        rf_script_raise_format(lua, RF_ERROR_EMPTY_INPUT, "%s declares no path; write path(\"name\", { ... })", path);
    return (size_t)previous_count;
}

static uint64_t hash_script_state(struct loader *loader) {
    rf_loader_push_registry_table(loader, REGISTRY_FUNCTIONS);
    uint64_t hash = rf_purity_hash_reachable_state(loader->lua, -1);
    lua_pop(loader->lua, 1);
    return hash;
}

static int load_scene(lua_State *lua) {
    struct loader *loader = rf_loader_get_from_state(lua);
    struct scene *scene = loader->scene;
    const char *path = lua_touserdata(lua, 1);
    register_scene_api(loader);
    run_file(loader, path);
    if (!get_registry_table_length(loader, REGISTRY_WORLDS))
        rf_script_raise_format(lua, RF_ERROR_EMPTY_INPUT,
                               "%s declares no world; begin with local main = world(\"main\", { ... })", path);
    size_t default_path_index = loader->request.path_file ? run_path_file(loader, loader->request.path_file) : 0;
    rf_loader_read_worlds(loader);
    rf_scene_assign_object_ids(scene);
    rf_loader_read_camera_paths(loader);
    rf_lint_scene(loader);
    if (default_path_index) {
        struct camera_path *default_path = scene->paths.items[default_path_index];
        rf_memory_move(scene->paths.items + 1, scene->paths.items, default_path_index * sizeof(void *));
        scene->paths.items[0] = default_path;
    }
    loader->is_loaded = true;
    loader->state_hash = hash_script_state(loader);
    rf_script_save_object_count(&loader->script);
    return 0;
}

static void call_binding(struct loader *loader, size_t index) {
    const struct field_binding *binding = &loader->bindings.items[index];
    loader->source_location = binding->source_location;
    rf_script_restore_object_count(&loader->script);
    rf_loader_push_registry_table(loader, REGISTRY_FUNCTIONS);
    lua_rawgeti(loader->lua, -1, (lua_Integer)index + 1);
    rf_field_call_function(loader, index + 1);
    binding->field.read(loader, &binding->field, binding->value);
    lua_pop(loader->lua, 2);
}

static int call_bindings(lua_State *lua) {
    const struct animation_range *range = lua_touserdata(lua, 1);
    for (size_t i = 0; i < range->count; i++)
        call_binding(rf_loader_get_from_state(lua), range->first + i);
    return 0;
}

static bool evaluate_bindings(void *script, struct animation_range range, struct animation_time time_sample,
                              struct rf_error *error) {
    struct loader *loader = script;
    loader->time_sample = time_sample;
    return rf_script_call_protected(&loader->script, call_bindings, &range, error);
}

// Raises an error if the Lua state has changed since loading. To name the function that changes it, calls up to 1000
// bindings at another time.
static int find_impure_binding(lua_State *lua) {
    static const char remedy[] =
        "compute its result from the time arguments alone, and modify only its own local variables";
    struct loader *loader = rf_loader_get_from_state(lua);
    uint64_t current_hash = hash_script_state(loader);
    if (current_hash == loader->state_hash)
        return 0;
    loader->time_sample.scene_time = loader->time_sample.local_time += 0.123;
    for (size_t i = 0; i < MIN(loader->bindings.count, 1000); i++) {
        call_binding(loader, i);
        const char *name = loader->bindings.items[i].field.name;
        if (hash_script_state(loader) != current_hash)
            rf_loader_raise_error(loader, RF_ERROR_IMPURE_SCENE, name,
                                  "the function for '%s' keeps state between calls; %s", name, remedy);
    }
    rf_script_raise_format(lua, RF_ERROR_IMPURE_SCENE, "%s: a function of time keeps state between calls; %s",
                           loader->scene->inputs.items[0].path, remedy);
}

static bool check_purity(void *script, struct rf_error *error) {
    struct loader *loader = script;
    if (!loader->bindings.count)
        return true;
    return rf_script_call_protected(&loader->script, find_impure_binding, nullptr, error);
}

static void finish_loader(void *memory) {
    struct loader *loader = memory;
    rf_script_finish(&loader->script);
    LIST_FREE(loader->bindings);
    LIST_FREE(loader->file_buffer);
}

void rf_scene_file_list_builtins(struct string_list *names) {
    static const char directory[] = "scenes/";
    for (const struct embedded_file *file = rf_embedded_files; file->path; file++)
        if (strncmp(file->path, directory, strlen(directory)) == 0 && !strchr(file->path + strlen(directory), '/'))
            LIST_PUSH(*names, rf_string_format("%.*s", (int)strcspn(rf_path_get_basename(file->path), "."),
                                               rf_path_get_basename(file->path)));
}

const char *rf_scene_file_get_builtin_source(const char *name) {
    char *path = rf_string_format("scenes/%s.lua", name);
    const struct embedded_file *file = rf_embedded_file_find(path);
    free(path);
    return file ? file->text : nullptr;
}

static char *resolve_scene_path(const char *name, struct rf_error *error) {
    struct string_list names = {};
    struct suggestion suggestion = {.unknown_name = name};
    char *path = nullptr;
    rf_scene_file_list_builtins(&names);
    LIST_FOR_EACH (builtin_name, names) {
        rf_suggestion_add_candidate(&suggestion, *builtin_name);
        if (!path && strcasecmp(*builtin_name, name) == 0)
            path = rf_string_format(BUILT_IN_PREFIX "%s.lua", *builtin_name);
    }
    rf_string_list_finish(&names);
    if (!path && (rf_path_exists(name) || strpbrk(name, "./")))
        path = rf_string_duplicate(name);
    if (!path)
        rf_error_set(error, RF_ERROR_UNKNOWN_NAME, "--scene %s: there is no such built-in scene or file; %s", name,
                     rf_suggestion_format_message(&suggestion));
    return path;
}

struct load_call {
    const struct scene_request *request;
    struct scene *scene;
    char *path;
};

static bool run_loader(void *context, struct rf_error *error) {
    struct load_call *call = context;
    const struct scene_request *request = call->request;
    call->path = resolve_scene_path(request->scene, error);
    if (!call->path)
        return false;
    struct scene *scene = call->scene = rf_scene_create();
    struct loader *loader = rf_scene_allocate(scene, sizeof *loader, finish_loader);
    *loader = (struct loader){.scene = scene, .request = *request, .source_location = "?:0"};
    rf_sandbox_init_script(&loader->script, loader, request->timeout_seconds);
    loader->script.host = request->host;
    loader->lua = loader->script.lua;
    loader->script.random_state = scene->seed = request->seed;
    scene->input_log_fd = request->input_log_fd;
    scene->script = loader;
    scene->evaluate_animations = evaluate_bindings;
    scene->check_purity = check_purity;
    // The watchdog covers native functions, such as pattern matching, which the hook cannot interrupt.
    rf_watchdog_arm(request->watchdog, 3 * loader->script.timeout_seconds, RF_ERROR_SCRIPT, "loading %s", call->path);
    if (rf_script_call_protected(&loader->script, load_scene, call->path, error))
        return true;
    if (loader->script.exceeded_memory_limit)
        rf_error_add_context(error, "%s", call->path);
    return false;
}

struct scene *rf_scene_file_load(const struct scene_request *request, struct rf_error *error) {
    struct load_call call = {.request = request};
    bool ok = rf_memory_run_guarded(run_loader, &call, error);
    rf_watchdog_disarm(request->watchdog);
    free(call.path);
    if (ok)
        return call.scene;
    rf_scene_destroy(call.scene);
    return nullptr;
}
