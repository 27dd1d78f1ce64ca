// The global environment of a script: Lua's standard libraries as sandbox.lua restricts them, and its native functions.
#pragma once

#include "script/script.h"

// Calls rf_script_init with this environment. Each protected call then rejects __gc and __mode in the tables that it
// passed to setmetatable.
void rf_sandbox_init_script(struct script *script, void *owner, double timeout_seconds);
