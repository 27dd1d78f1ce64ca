// Image-based lighting for a world: "studio", or a panorama file that scene/texture_file.h loads.
// The scene owns the results.
#pragma once

#include "script/field.h"

// The destination is a const struct environment *.
field_reader rf_field_read_environment;
// Loads the panorama whose file name is on top of the stack, without prefiltering it.
const struct texture *rf_environment_read_panorama(struct loader *loader, const struct field *field);
