// The names of a model's nodes, materials and parts.
#pragma once

#include "scene/model.h"
#include "scene/scene.h"

// Selects a material even if a node has the same name.
constexpr char MATERIAL_NAME_PREFIX[] = "material:";

// Sets each joint's unique_name and each part's label, from the names that an importer has set.
void rf_model_assign_labels(struct model *model, struct scene *scene);
// Sets is_selected[i] for each joint that has `name`, with or without its number, and for its descendants. Returns
// false if no joint has the name.
bool rf_model_select_joints(const struct model *model, const char *name, bool *is_selected);
// Returns the index of the only joint with `name`, or -1 with RF_ERROR_UNKNOWN_NAME or RF_ERROR_DUPLICATE_NAME.
[[nodiscard]] int rf_model_find_joint(const struct model *model, const char *name, struct rf_error *error);
// Replaces `names` with the distinct names of the parts' materials, in natural order.
void rf_model_list_material_names(const struct model *model, struct string_list *names);
