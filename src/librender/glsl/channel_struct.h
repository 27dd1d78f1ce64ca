// Shadertoy's structs iCh0 to iCh3, whose members `sampler`, `size`, `time` and `loaded` describe a channel.
#pragma once

#include "glsl/preprocessor.h"

// Replaces each member access by the equivalent uniform, unless the source declares that struct itself.
void rf_channel_struct_expand_members(struct preprocessed_source *source);
