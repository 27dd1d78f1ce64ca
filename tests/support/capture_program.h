// The frames of capture_program. Each of the top rows is one color, 0xRRGGBB, that states a value.
#pragma once

constexpr int CAPTURE_PROGRAM_WIDTH = 64;
constexpr int CAPTURE_PROGRAM_HEIGHT = 48;

enum capture_row : int {
    ROW_FRAME_INDEX,
    ROW_MILLISECONDS, // since the program started
    ROW_KEYSYM,       // of the key that is down, or 0
    ROW_POINTER,      // x << 12 | y
    ROW_BUTTON,       // that is down, or 0
    ROW_IS_LOADED,    // 1 after the background thread has finished
    // Sources of entropy:
    ROW_DATE,
    ROW_PID,
    ROW_GETRANDOM,
    ROW_URANDOM_OPEN,
    ROW_URANDOM_FOPEN,
    ROW_COUNT,
};
