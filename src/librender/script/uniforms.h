// The `uniforms` field of a material: the values for the uniforms that its shaders declare.
#pragma once

#include "script/field.h"

// Fills material->uniforms from the table, or nil, on top of the stack.
void rf_material_read_uniforms(struct loader *loader, struct material *material);
