// texture { ... } and cubemap { ... }: RGBA8 textures from image files or from a `paint` function.
#pragma once

#include "script/field.h"

// The destination is a const struct texture *. The scene owns the texture, which is cached by source and use.
field_reader rf_field_read_texture;
