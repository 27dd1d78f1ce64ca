// Validates `reflection = true` on a node.
#pragma once

#include "script/field.h"

// Sets node->reflection_plane, after the node's mesh is built. Raises an error unless the node is a flat shape with the
// standard material.
void rf_reflection_configure_node(struct loader *loader, struct node *node);
