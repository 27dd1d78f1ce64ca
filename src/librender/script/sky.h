// The `sky` field of a world: a color, gradient, cube map, panorama or shader.
#pragma once

#include "script/field.h"

// The destination is a struct sky.
field_reader rf_field_read_sky;
