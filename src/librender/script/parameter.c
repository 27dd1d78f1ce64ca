#include "script/parameter.h"

#include <string.h>

static const char *const boolean_names[] = {"off", "on"};

static void read_range_bound(struct loader *loader, const struct field *field, void *value) {
    if (lua_type(loader->lua, -1) != LUA_TNUMBER)
        rf_field_raise_value_error(loader, field, "a number");
    *(double *)value = lua_tonumber(loader->lua, -1);
}

static void read_choices(struct loader *loader, const struct field *field, void *value) {
    size_t count = rf_field_check_list_length(loader, field, 1, 1000, "a list of strings");
    for (size_t i = 1; i <= count; i++, lua_pop(loader->lua, 1)) {
        if (lua_rawgeti(loader->lua, -1, (lua_Integer)i) != LUA_TSTRING)
            rf_field_raise_value_error(loader, field, "a list of strings");
        rf_string_list_append(value, lua_tostring(loader->lua, -1));
    }
}

#define OFFSET(member) offsetof(struct parameter, member)
static const struct field parameter_fields[] = {
    {"default", rf_field_skip_value, .is_constant = true},
    {"min", read_range_bound, OFFSET(min), .is_constant = true},
    {"max", read_range_bound, OFFSET(max), .is_constant = true},
    {"choices", read_choices, OFFSET(choices), .is_constant = true},
    {"help", rf_field_read_string, OFFSET(help), .is_constant = true},
    {},
};
static const struct field integer_field[] = {{.name = "integer", .read = rf_field_read_boolean, .is_constant = true},
                                             {}};

static bool push_number(lua_State *lua, const struct parameter *parameter, const char *text, struct rf_error *error) {
    bool is_integer = parameter->kind == PARAMETER_INTEGER;
    double number = 0;
    if (!rf_string_parse_number_in_range(text, parameter->min, parameter->max, is_integer, &number, error))
        return false;
    if (is_integer)
        lua_pushinteger(lua, (lua_Integer)number);
    else
        lua_pushnumber(lua, number);
    return true;
}

static bool push_boolean(lua_State *lua, struct parameter *parameter, const char *text, struct rf_error *error) {
    int value = rf_parameter_parse_boolean(text);
    if (value < 0)
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "choose from: on, off");
    parameter->value = boolean_names[value];
    lua_pushboolean(lua, value);
    return true;
}

static bool push_choice(lua_State *lua, struct parameter *parameter, const char *text, struct rf_error *error) {
    struct suggestion suggestion = {.unknown_name = text};
    LIST_FOR_EACH (choice, parameter->choices) {
        if (strcasecmp(*choice, text) == 0) {
            parameter->value = *choice;
            lua_pushstring(lua, *choice);
            return true;
        }
        rf_suggestion_add_candidate(&suggestion, *choice);
    }
    return FAIL(error, RF_ERROR_UNKNOWN_NAME, "choose from: %s", suggestion.candidates);
}

// Parses `text` and pushes the result. For a boolean or a choice, also sets parameter->value to the canonical spelling.
static bool push_parameter_value(lua_State *lua, struct parameter *parameter, const char *text,
                                 struct rf_error *error) {
    switch (parameter->kind) {
    case PARAMETER_NUMBER:
    case PARAMETER_INTEGER:
        return push_number(lua, parameter, text, error);
    case PARAMETER_BOOLEAN:
        return push_boolean(lua, parameter, text, error);
    case PARAMETER_CHOICE:
        return push_choice(lua, parameter, text, error);
    case PARAMETER_STRING:
        break;
    }
    lua_pushstring(lua, text);
    return true;
}

static void read_default_value(struct loader *loader, struct parameter *parameter, bool is_integer) {
    lua_State *lua = loader->lua;
    int type = lua_getfield(lua, -1, "default");
    char number[32];
    snprintf(number, sizeof number, "%.15g", lua_tonumber(lua, -1));
    if (strtod(number, nullptr) != lua_tonumber(lua, -1))
        snprintf(number, sizeof number, "%.17g", lua_tonumber(lua, -1));
    if (type == LUA_TNUMBER) {
        parameter->kind = is_integer ? PARAMETER_INTEGER : PARAMETER_NUMBER;
        parameter->default_value = rf_scene_copy_string(loader->scene, number);
    } else if (type == LUA_TBOOLEAN) {
        parameter->kind = PARAMETER_BOOLEAN;
        parameter->default_value = boolean_names[lua_toboolean(lua, -1)];
    } else if (type == LUA_TSTRING) {
        parameter->kind = parameter->choices.count ? PARAMETER_CHOICE : PARAMETER_STRING;
        parameter->default_value = rf_scene_copy_string(loader->scene, lua_tostring(lua, -1));
    } else {
        rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, nullptr,
                              "param '%s' needs a default: a number, a string, true or false", parameter->name);
    }
    struct rf_error error;
    if (!push_parameter_value(lua, parameter, parameter->default_value, &error))
        rf_loader_raise_error(loader, error.code, "default", "the default of '%s' is %s: %s", parameter->name,
                              parameter->default_value, error.message);
}

static void check_parameter_name(struct loader *loader, const char *name) {
    if (!*name || strpbrk(name, "= "))
        rf_loader_raise_error(loader, RF_ERROR_INVALID_ARGUMENT, nullptr,
                              "'%s' is not a valid parameter name: a name must not be empty, or contain '=' or a space",
                              name);
    LIST_FOR_EACH (other, loader->scene->parameters)
        if (strcmp(other->name, name) == 0)
            rf_loader_raise_error(loader, RF_ERROR_DUPLICATE_NAME, nullptr,
                                  "the parameter '%s' is declared twice; rename one", name);
}

// Pushes the value of the parameter's setting, or else its default. Errors name the setting, not the script.
static void push_effective_value(struct loader *loader, struct parameter *parameter) {
    const struct setting *setting = rf_settings_find(loader->request.settings, parameter->name);
    struct rf_error error;
    if (setting && !setting->value) {
        rf_error_set(&error, RF_ERROR_MISSING_VALUE, "--%s needs a value", parameter->name);
        rf_script_raise_error(loader->lua, &error);
    }
    parameter->value = setting ? rf_scene_copy_string(loader->scene, setting->value) : parameter->default_value;
    if (!push_parameter_value(loader->lua, parameter, parameter->value, &error)) {
        rf_error_add_context(&error, setting && setting->from_unknown_flag ? "--%s %s" : "--set %s=%s", parameter->name,
                             parameter->value);
        rf_script_raise_error(loader->lua, &error);
    }
}

int rf_parameter_declare(lua_State *lua) {
    struct loader *loader = rf_loader_get_from_state(lua);
    const char *name = luaL_checkstring(lua, 1);
    if (loader->is_loaded)
        rf_script_raise_format(lua, RF_ERROR_IMPURE_SCENE,
                               "param cannot be called from a function of time; declare '%s' at the top level", name);
    rf_declaration_push_table(lua, 2, "param");
    rf_declaration_enter_scope(loader);
    check_parameter_name(loader, name);
    const char *name_copy = rf_scene_copy_string(loader->scene, name);
    struct parameter *parameter =
        LIST_ADD(loader->scene->parameters,
                 (struct parameter){.name = name_copy, .help = "", .min = -INFINITY, .max = INFINITY});
    bool is_integer = false;
    const struct field_set sets[] = {{.fields = parameter_fields, .values = parameter},
                                     {.fields = integer_field, .values = &is_integer}};
    rf_field_read_table(loader, sets, ARRAY_SIZE(sets), false, 0);
    read_default_value(loader, parameter, is_integer);
    push_effective_value(loader, parameter);
    return 1;
}
