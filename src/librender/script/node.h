// The Lua constructors of scene nodes, and their fields. Lengths are in meters, and angles in radians.
#pragma once

#include "script/field.h"

void rf_loader_register_node_types(struct loader *loader);
// Recursively adds the list items of the declaration on top of the stack to the scene. For a world, `parent` is nullptr
// and `depth` is 0.
void rf_loader_read_child_nodes(struct loader *loader, struct world *world, struct node *parent, int depth);
