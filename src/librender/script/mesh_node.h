// mesh { ... }: a triangle mesh from Lua lists of vertex attributes and 1-based indices.
#pragma once

#include "script/field.h"

extern const struct field rf_mesh_fields[];

// Sets node->mesh from the declaration on top of the stack. The scene owns the mesh, and nodes with the same lists
// share it.
void rf_mesh_node_build_mesh(struct loader *loader, struct node *node);
