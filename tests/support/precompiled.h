// Precompiled in the sanitized builds, where it halves the time to compile a file. Other builds do without: clang-tidy
// cannot read GCC's precompiled headers, and they would hide a missing include.
#include <cglm/struct.h>
