// An imported model: a joint hierarchy with meshes, lights and cameras, and its animation clips. Lengths are in meters,
// angles in radians and times in seconds. A model and an instance own their lists; the scene owns the meshes, materials
// and keyframes.
#pragma once

#include "scene/deform.h"
#include "scene/material.h"
#include "scene/playback.h"
#include "scene/shape.h"

struct model_part {
    const char *label; // its node's unique name, and "/MATERIAL" if that has several; or nullptr
    int joint_index;
    const mat4s *offset;     // relative to the joint, or nullptr
    const struct mesh *mesh; // has derived data only if the part is not deformable
    const struct material *material;
    struct deformation deformation;
    const float *morph_weights; // the default weight of each morph target
    size_t morph_target_count;
    bool follows_joint; // the joint's matrix applies even after skinning
};

// A light that points along its joint's −Z.
struct model_light {
    int joint_index;
    bool directional;
    vec3s color;       // premultiplied by intensity
    float range;       // 0 for no limit
    vec2s cone_angles; // inner and outer half angle; 0 for no cone
};

// A camera that looks along its joint's −Z.
struct model_camera {
    const char *name;
    int joint_index;
    float fov;         // vertical
    float half_height; // of an orthographic camera, which has no fov
    float near, far;
};

struct model {
    LIST(struct joint) joints;
    LIST(struct model_part) parts;
    LIST(struct animation_clip) clips;
    LIST(struct model_light) lights;
    LIST(struct model_camera) cameras;
    struct string_list variants; // names of the material variants
    vec3s origin;                // offset subtracted from all positions to preserve precision
    bool declares_up_axis;       // the format fixes the up axis, or the file names it
    const char *animation_error; // the reason why the clips cannot be played, or nullptr
};

struct submesh {
    const struct model_instance *instance; // which contains it
    const struct mesh *mesh;
    const struct material *material;
    mat4s matrix;
    bool is_auxiliary; // added by the renderer: the contact shadow
    bool is_hidden;    // set outside the scene file
    float skin_scale;  // scale that skinning applied to the mesh
    const char *label; // the node's label, and then "/" and the part's label if it has one
    uint32_t object_id;
};

// The posed model of one node. The first submeshes correspond to the model's parts. It must not be moved.
struct model_instance {
    const struct model *model;
    struct playback_list playbacks; // empty for the rest pose
    double time_offset;             // added to the node's time
    mat4s root_matrix;
    vec3s joint_origin;  // subtracted from joint_matrices, to keep a distant skeleton precise
    float size;          // of the longest side; 0 for the file's units and origin
    bool is_wireframe;   // meshes get barycentric UVs for the wireframe shader
    bool lights_enabled; // the model's own lights are used
    bool is_still;       // only the pose at still_time is rendered, so only that is measured
    double still_time;
    LIST(struct submesh) submeshes;
    struct mesh *deformed_meshes; // indexed by part
    mat4s *joint_matrices;        // global matrices at joint_time, without root_matrix
    bool *is_joint_hidden;
    double joint_time, pose_time; // results of rf_playback_list_reduce_time, or NaN
    // See model_crowd.h:
    LIST(struct model_instance *) crowd_copies, crowd_poses;
    // Optional data derived from the pose:
    struct aabb bounds; // see model_fit.h
    struct texture *contact_shadow, *occlusion;
    mat4s occlusion_matrix; // node space to the texel coordinates of `occlusion`
    double bake_time;
    uint64_t bake_material_hash; // of the submeshes that were transmissive
};

void rf_model_finish(struct model *model);
// `clip` loops, and is nullptr for the rest pose.
void rf_model_instance_init(struct model_instance *instance, const struct model *model,
                            const struct animation_clip *clip);
void rf_model_instance_finish(struct model_instance *instance);
// Sets joint_origin if the skins of the first pose are far from the origin for their size. The caller compensates in
// root_matrix.
void rf_model_instance_recenter_joints(struct model_instance *instance);
void rf_model_instance_set_root_matrix(struct model_instance *instance, mat4s root_matrix);
// Updates joint_matrices and the submeshes. In this and the next function, `time` is the node's.
void rf_model_instance_update_pose(struct model_instance *instance, double time);
// Returns the matrix from a joint to the node. Updates joint_matrices, but deforms no mesh.
mat4s rf_model_instance_compute_joint_matrix(struct model_instance *instance, int joint_index, double time);
// Returns the mean scale from a joint to the node in the rest pose.
float rf_model_instance_compute_rest_scale(const struct model_instance *instance, int joint_index);
// Appends the vertex positions of the parts that are not hidden, transformed by `matrix`: at still_time, or for poses
// sampled across the whole animation.
void rf_model_instance_collect_points(struct model_instance *instance, mat4s matrix, struct point_list *points);

static inline bool rf_model_part_is_deformable(const struct model_part *part) {
    return part->deformation.morph_count || part->deformation.influence_count;
}
