// Loads the libraries of rare formats on first use, so that they add nothing to a program's start-up.
#pragma once

#include "base/error.h"
#include "base/memory.h"

// For an X-macro list of function names. The first declares a struct's members, and the second lists their names.
#define LAZY_FUNCTION_MEMBER(name) typeof(&name) name;
#define LAZY_FUNCTION_NAME(name) #name,

// Fills `functions`, a struct of function pointers in the order of the nullptr-terminated `names`. The library stays
// loaded until the process exits. Fails with RF_ERROR_SYSTEM, and names the Debian `package` to install.
[[nodiscard]] bool rf_lazy_library_load(const char *file_name, const char *package, const char *const *names,
                                        void *functions, struct rf_error *error);
// Returns the path of a module that is built and installed with this project, which the caller frees.
[[nodiscard]] char *rf_lazy_library_find_module(const char *file_name);
