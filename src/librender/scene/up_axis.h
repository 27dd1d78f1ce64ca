// The axis that points up in a model file or a camera file. In a scene, +Y does.
#pragma once

#include "scene/vector_math.h"

enum up_axis : int { UP_AUTO, UP_Y, UP_Z, UP_X, UP_NEGATIVE_Y, UP_NEGATIVE_Z, UP_NEGATIVE_X };

// Indexed by enum up_axis, and terminated by nullptr.
#define UP_AXIS_NAMES ((const char *const[]){"auto", "y", "z", "x", "-y", "-z", "-x", nullptr})

// Returns the rotation that turns `axis` into +Y.
static inline mat4s rf_up_axis_get_rotation(enum up_axis axis) {
    static const vec3s quarter_turns[] = {[UP_Z] = {{-1, 0, 0}},
                                          [UP_X] = {{0, 0, 1}},
                                          [UP_NEGATIVE_Y] = {{2, 0, 0}},
                                          [UP_NEGATIVE_Z] = {{1, 0, 0}},
                                          [UP_NEGATIVE_X] = {{0, 0, -1}}};
    mat4s rotation =
        rf_mat4_compose_trs(VEC3(0, 0, 0), glms_vec3_scale(quarter_turns[axis], TWO_PI / 4), VEC3(1, 1, 1));
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            rotation.raw[column][row] = roundf(rotation.raw[column][row]);
    return rotation;
}
