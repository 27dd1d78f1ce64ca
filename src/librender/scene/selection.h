// Resolves a name to the scene's nodes and to the parts of its models, for --hide and for the regions of a suite.
#pragma once

#include "scene/model.h"
#include "scene/scene.h"

// Owns the lists, and borrows their items from the scene. A zeroed selection is empty.
struct selection {
    LIST(struct node *) nodes; // without their descendants
    LIST(struct submesh *) submeshes;
    LIST(bool *) joint_hidden_flags; // elements of model_instance.is_joint_hidden
};

// Appends what `name` selects. That is the nodes with this label, or else, in every model: a node with its descendants
// and attached objects, or else the parts with this label or material. A prefix "LABEL/" restricts it to one model.
// Fails with RF_ERROR_UNKNOWN_NAME if nothing matches.
[[nodiscard]] bool rf_selection_add_name(struct selection *selection, const struct scene *scene, const char *name,
                                         struct rf_error *error);
void rf_selection_hide_objects(const struct selection *selection);
void rf_selection_finish(struct selection *selection);
