// Warnings about valid scenes that are probably mistakes.
#pragma once

#include "script/loader.h"

// Adds the warnings to the scene. Call this after rf_loader_read_worlds.
void rf_lint_scene(struct loader *loader);
