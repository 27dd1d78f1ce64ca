// param(name, { ... }): declares a parameter and returns its value.
#pragma once

#include "script/field.h"

// A lua_CFunction. The value comes from the settings of the request, or else from the `default` field.
int rf_parameter_declare(lua_State *lua);
