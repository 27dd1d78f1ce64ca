// The Lua fields of a struct material. The functions read the node declaration on top of the stack.
#pragma once

#include "script/field.h"

extern const struct field rf_material_fields[];
// Loads a GLSL file for field->stage. The destination is a const struct shader *, which the scene owns.
field_reader rf_field_read_shader;
// Reads the declaration's `material` table, except the fields that the declaration overrides.
void rf_material_read_shared(struct loader *loader, struct material *material);
// Derives the default blend mode, validates combinations of fields, and reads the uniforms.
void rf_material_resolve_fields(struct loader *loader, struct material *material);
// Reads the table on top of the stack into `material`, a copy of one of a model's, and keeps the fields that it lacks.
// A texture field that is false removes the map.
void rf_material_read_override(struct loader *loader, struct material *material);
// If the lens has ior, thickness, roughness or dispersion, gives its other fields the defaults of glass and returns
// true.
bool rf_material_apply_glass_defaults(struct loader *loader, struct node *lens);
