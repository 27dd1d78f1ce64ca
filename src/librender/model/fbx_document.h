// The FBX objects that determine poses and animation, which assimp drops or misreads; assimp supplies only geometry and
// materials. The document owns its objects and connections. Rotations are in degrees.
#pragma once

#include "model/fbx_record.h"
#include "scene/vector_math.h"

enum fbx_object_kind : int {
    FBX_OTHER,
    FBX_MODEL,
    FBX_GEOMETRY,
    FBX_SKIN,
    FBX_CLUSTER,
    FBX_BLEND_SHAPE,
    FBX_BLEND_CHANNEL,
    FBX_SHAPE,
    FBX_VERTEX_CACHE,
    FBX_NURBS_SURFACE,
    FBX_CONSTRAINT,
    FBX_ANIM_STACK,
    FBX_ANIM_LAYER,
    FBX_CURVE_NODE,
    FBX_CURVE,
    FBX_KIND_COUNT
};

enum fbx_constraint_type : int {
    FBX_CONSTRAINT_OTHER, // such as a parent constraint or a HumanIK character
    FBX_CONSTRAINT_POSITION,
    FBX_CONSTRAINT_ROTATION,
    FBX_CONSTRAINT_SCALE,
    FBX_CONSTRAINT_AIM,
    FBX_CONSTRAINT_IK,
};

// Each property has up to three components. Properties below FBX_ANIMATED_COUNT may be animated.
enum fbx_property : int {
    FBX_TRANSLATION,
    FBX_ROTATION,
    FBX_SCALING,
    FBX_ROTATION_OFFSET,
    FBX_ROTATION_PIVOT,
    FBX_PRE_ROTATION,
    FBX_POST_ROTATION,
    FBX_SCALING_OFFSET,
    FBX_SCALING_PIVOT,
    FBX_DEFORM_PERCENT,
    FBX_ANIMATED_COUNT,
    FBX_GEOMETRIC_TRANSLATION = FBX_ANIMATED_COUNT,
    FBX_GEOMETRIC_ROTATION,
    FBX_GEOMETRIC_SCALING,
    FBX_ROTATION_ORDER,
    FBX_ROTATION_ACTIVE,
    FBX_ROTATION_SPACE_FOR_LIMIT_ONLY,
    FBX_INHERIT_TYPE,
    FBX_ACTIVE,
    FBX_WEIGHT,
    FBX_CURVE_X,
    FBX_CURVE_Y,
    FBX_CURVE_Z,
    FBX_CURVE_DEFORM_PERCENT,
    FBX_PROPERTY_COUNT
};

enum fbx_array : int {
    FBX_KEY_TIMES,
    FBX_KEY_VALUES,
    FBX_KEY_FLAGS,
    FBX_KEY_DATA,
    FBX_KEY_RUN_LENGTHS,
    FBX_TRANSFORM,
    FBX_TRANSFORM_LINK,
    FBX_BLEND_WEIGHTS,
    FBX_FULL_WEIGHTS,
    FBX_INDICES,
    FBX_VERTICES, // decoded only for a mesh whose blend shapes have per-vertex weights
    FBX_ARRAY_COUNT
};

struct fbx_properties {
    vec3s values[FBX_PROPERTY_COUNT];
};

struct fbx_connection {
    int64_t child_id, parent_id;
    struct fbx_object *child, *parent;
    enum fbx_property property; // the parent's property, or FBX_PROPERTY_COUNT for none
    bool is_constraint_target;  // the parent, if it is a constraint, moves the child
};

struct fbx_object {
    int64_t id;
    enum fbx_object_kind kind;
    char *name;
    struct fbx_properties properties;
    struct fbx_number_list arrays[FBX_ARRAY_COUNT];
    struct fbx_record *vertex_record;                      // owned, but borrows the file
    double start_ticks, stop_ticks;                        // FBX_ANIM_STACK only
    enum fbx_constraint_type constraint_type;              // FBX_CONSTRAINT only
    bool uses_dual_quaternions;                            // FBX_SKIN only
    LIST(const struct fbx_connection *) children, parents; // in file order
    int joint_index;                                       // FBX_MODEL only; -1 until rf_fbx_fix_joints
};

struct fbx_document {
    unsigned version; // such as 7400; 0 if the file is not FBX
    bool is_from_maya, is_from_blender;
    bool has_subdivision;            // a mesh is displayed as a subdivision surface
    bool has_extrapolation;          // a curve has pre- or post-extrapolation
    LIST(struct fbx_object) objects; // the root, and then the objects in file order
    LIST(struct fbx_connection) connections;
};

// Parses as much of `file` as is valid. assimp reports the errors.
void rf_fbx_document_init(struct fbx_document *document, const struct byte_buffer *file);
void rf_fbx_document_finish(struct fbx_document *document);
// Returns the child at `index` among the children of `kind`, or nullptr. `object` may be nullptr.
struct fbx_object *rf_fbx_find_child(const struct fbx_object *object, enum fbx_object_kind kind, size_t index);
bool rf_fbx_has_parent(const struct fbx_object *object, const struct fbx_object *parent);
// Returns true if Blender has stored a vertex group's weights, from 0 to 100, in the blend shape `channel`.
bool rf_fbx_has_vertex_weights(const struct fbx_document *document, const struct fbx_object *channel);
// Returns the first object of `kind`, or nullptr.
const struct fbx_object *rf_fbx_find_object(const struct fbx_document *document, enum fbx_object_kind kind);
