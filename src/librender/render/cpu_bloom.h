// A frame's final bloom, computed in C during readback. It mirrors filter.frag, for which llvmpipe takes three times as
// long and must compile three programs.
#pragma once

#include "image/image.h"
#include "pass/pass.h"

// Returns the index of the final bloom's first pass, or the pass count if the list does not end with a supported bloom.
size_t rf_cpu_bloom_find_first_pass(const struct pass_list *list);
// Runs the passes from that index on, into an 8-bit sRGB image of the frame's size with three channels. The bound
// framebuffer must hold the bloom's HDR input.
void rf_cpu_bloom_run_passes(const struct pass_list *list, struct image *image);
