// world(name, { ... }): a sky, fog, an environment and a tree of nodes.
#pragma once

#include "script/field.h"

// Adds each declaration in REGISTRY_WORLDS to the scene, and resolves the destinations of the portals.
void rf_loader_read_worlds(struct loader *loader);
// Accepts a world or its name. The destination is a const struct world *.
field_reader rf_field_read_world;
