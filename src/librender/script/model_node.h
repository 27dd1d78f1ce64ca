// model { ... }: an instance of an imported model.
#pragma once

#include "script/field.h"

enum model_look : int { LOOK_SHADED, LOOK_CLAY, LOOK_WIREFRAME };

struct model_node_options {
    const char *file, *clip, *variant;
    int up_axis; // an index into the choices of `up`; 0 uses the axis that the file declares
    enum model_look look;
    float size; // the longest side in meters; 0 keeps the file's units and origin
    float time_offset;
    bool has_contact_shadow, has_occlusion, uses_lights;
};

// The fields of a struct model_node_options.
extern const struct field rf_model_fields[];
// Imports the model of the declaration on top of the stack, and sets node->model, which the scene owns.
void rf_model_node_load_model(struct loader *loader, struct node *node, const struct model_node_options *options);
// Returns the parent for the declaration on top of the stack: `parent`, or if the declaration has a `joint`, a new
// group that follows that joint of `parent`.
struct node *rf_model_node_resolve_parent(struct loader *loader, struct node *parent);
