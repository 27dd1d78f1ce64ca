// The `materials` field of a model, which overrides fields of the file's materials by name.
#pragma once

#include "scene/model.h"
#include "script/field.h"

// Gives the instance's submeshes modified copies of their materials, from the declaration on top of the stack. `file`
// is for messages.
void rf_model_material_read_overrides(struct loader *loader, struct model_instance *instance, const char *file);
