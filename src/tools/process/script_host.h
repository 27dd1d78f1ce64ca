// The script host of the tools: Lua's print goes to standard error, and SIGVTALRM drives the time limit.
#pragma once

#include "script/host.h"

extern const struct script_host rf_tool_script_host;
