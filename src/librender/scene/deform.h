// Morph targets and skinning, applied in place to a mesh on the CPU.
#pragma once

#include "scene/joint.h"
#include "scene/mesh.h"

struct bone_influence {
    uint32_t vertex_index, bone_index;
    float weight;
};

struct bone {
    int joint_index;
    mat4s inverse_bind_matrix;
};

// The per-vertex deltas of one attribute for one morph target, at weight 1.
struct morph_attribute {
    size_t target_index;
    enum vertex_attribute attribute;
    const float *deltas;
};

// All arrays are borrowed.
struct deformation {
    const struct morph_attribute *morphs;
    const struct bone_influence *influences; // sorted by vertex_index
    const struct bone *bones;                // without bones, the influences are ignored
    size_t morph_count, influence_count, bone_count;
    bool uses_dual_quaternions; // dual quaternion skinning, which preserves volume under twist
};

// `weights` has one element for each morph target.
void rf_deform_apply_morphs(struct mesh *mesh, const struct deformation *deformation, const float *weights);
// Transforms the vertices into the target space of `joint_matrices`. A vertex without influences is transformed by
// `fallback_matrix`.
void rf_deform_apply_skin(struct mesh *mesh, const struct deformation *deformation, const mat4s *joint_matrices,
                          mat4s fallback_matrix);
