#include "a.frag"
