// Callbacks that code one block of an EXR file. They replace OpenEXRCore's slowest steps, ZIP and unpacking, with ISA-L
// and SIMD code.
#pragma once

#include <openexr.h>

#include "base/deflate.h"
#include "image/image.h"

// Describes to OpenEXRCore how the float `image` stores `channel`.
void rf_exr_block_set_channel_layout(exr_coding_channel_info_t *channel, const struct image *image);
// Call both after OpenEXRCore has chosen its default routines. The encoder borrows `compressor`.
void rf_exr_block_set_decode_callbacks(exr_decode_pipeline_t *decoder, bool use_reference_path);
void rf_exr_block_set_encode_callbacks(exr_encode_pipeline_t *encoder, struct deflate_compressor *compressor);
