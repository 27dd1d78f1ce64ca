// Finds a flash: a region that is brighter, or darker, in one frame than in the frames before and after it, and that
// motion does not explain. Levels are 8-bit display values. Pixel coordinates start at the top left.
#pragma once

#include "image/image.h"

// The frame that is searched is in the middle of a window of consecutive frames.
constexpr int FLICKER_WINDOW_SIZE = 5;
constexpr int FLICKER_CENTER_INDEX = FLICKER_WINDOW_SIZE / 2;

struct flicker_limits {
    float levels;        // the permitted change of a block's mean, in any channel, where the adjacent frames are equal
    float block_pixels;  // the side of the smallest block
    float motion_pixels; // the maximum displacement between consecutive frames
};

struct flash {
    float levels; // positive if brighter; 0 if there is no flash
    int x, y;     // the center of the block
    int block_pixels;
};

// Returns the strongest flash among the largest blocks that have one. The frames must be of one size and channel count.
// The first and the last may be nullptr.
struct flash rf_flicker_find_flash(const struct image *const frames[FLICKER_WINDOW_SIZE], struct flicker_limits limits);
