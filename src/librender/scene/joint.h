// The transform hierarchy of a model.
#pragma once

#include "base/memory.h"
#include "scene/vector_math.h"

// Scale, then rotation, then translation.
struct transform {
    vec3s position;
    vec4s rotation; // a quaternion, with w last
    vec3s scale;
};

// In FBX, a joint may inherit its parent's scale along its own axes, which avoids shear, or ignore that scale.
enum scale_inheritance : int { INHERIT_ALL, INHERIT_SCALE_BY_AXIS, INHERIT_NO_SCALE };

struct joint {
    const char *name;        // from the file, or nullptr
    const char *unique_name; // `name`, followed by "#N" if other joints share it
    int parent_index;        // -1 for a root; parents precede their children
    mat4s rest_matrix;
    struct transform rest_transform; // rest_matrix decomposed, so that a track can replace one component
    enum scale_inheritance inheritance;
};

mat4s rf_transform_to_matrix(struct transform transform);
// Requires a matrix without shear.
struct transform rf_transform_decompose_matrix(mat4s matrix);
// Converts `matrices` in place from local (joint to parent) to global (joint to model).
void rf_joint_compute_global_matrices(const struct joint *joints, size_t count, mat4s *matrices);
// The same, but relative to `origin`. Positions are summed in double precision, so they stay accurate near it.
void rf_joint_compute_relative_matrices(const struct joint *joints, size_t count, vec3s origin, mat4s *matrices);
