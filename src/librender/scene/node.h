// A scene graph node. Animated fields hold their values at the time of the last evaluation. Lengths are in meters,
// angles in radians and times in seconds. The scene owns each node and all that it points to.
#pragma once

#include "scene/material.h"
#include "scene/shape.h"

enum node_kind : int {
    NODE_GROUP,
    NODE_MESH,
    NODE_PORTAL,
    NODE_MODEL,
    NODE_SCREEN,
    NODE_HEMISPHERE_LIGHT,
    NODE_DIRECTIONAL_LIGHT,
    NODE_POINT_LIGHT,
    NODE_SPOT_LIGHT,
    NODE_PARTICLES,
    NODE_EMITTER,
    NODE_TRAIL,
    NODE_TIME_FIELD,
    NODE_AMBIENT_OCCLUSION,
};

// A range in the scene's list of animation functions.
struct animation_range {
    size_t first, count;
};

struct light_params {
    vec3s color, ground_color;
    float intensity, range;
    vec3s target; // of a spot light
    float angle, penumbra;
    bool casts_shadow;
    float shadow_softness; // in meters
};

enum portal_mapping : int { MAPPING_SCREEN, MAPPING_UV, MAPPING_LOOKAT };

struct portal {
    const struct node *exit;   // if nullptr, the portal leads to the same position in `world`
    const struct world *world; // if also nullptr, the portal is only an exit
    enum portal_mapping mapping;
    bool clips_at_exit; // clips the geometry between the virtual camera and the exit
    bool transmits_light;
    int max_depth; // recursion depth at which this portal closes
};

enum particle_shape : int {
    PARTICLE_SOFT,
    PARTICLE_DISC,
    PARTICLE_SQUARE,
    PARTICLE_POINT,
    PARTICLE_STREAK,
    PARTICLE_RIBBON
};

// Evenly spaced values over a particle's lifetime, or along a trail from its head.
struct ramp {
    int count;
    vec3s values[8];
};

struct burst {
    float time, interval_seconds;
    int count;
};

struct particle_params {
    enum particle_shape shape;
    struct ramp color, size, opacity;
    struct point_list positions; // of NODE_PARTICLES
    // Emitter parameters. A spread is the half-width of a uniform distribution.
    float rate, speed, drag, streak_seconds, warmup_seconds;
    vec2s lifetime_range; // minimum and maximum
    vec3s velocity, velocity_spread, position_spread, gravity;
    LIST(struct burst) bursts;
    // Trail parameters.
    float trail_seconds, break_distance;
};

enum effect_kind : int { EFFECT_NONE, EFFECT_BLOOM, EFFECT_DEPTH_OF_FIELD };

// A built-in post-processing effect of a screen node. Radii are fractions of the frame's height.
struct effect {
    enum effect_kind kind;
    float strength, threshold, radius;
    float focus_distance, blur_radius; // blur_radius is the circle of confusion at infinity
};

struct time_field {
    float radius, inner_fraction, outer_fraction, rate;
};

// A ray that hits a surface at distance d loses strength × (1 − d / radius) of its ambient light.
struct occlusion_params {
    float radius, strength;
};

enum clock_kind : int { CLOCK_PARENT, CLOCK_LOCAL, CLOCK_SCENE };

struct node {
    enum node_kind kind;
    const char *name;            // or nullptr
    const char *label;           // `name`, or else the nearest named ancestor's, or else the kind and source location
    const char *source_location; // file:line
    uint32_t object_id;          // its color in the id pass, as 0xRRGGBB
    struct node *parent;
    const struct world *initial_world;
    struct animation_range animations;

    vec3s position, rotation, scale;
    vec3s look_at, clock_position; // x is NaN if unset
    bool visible, is_billboard, crosses_portals;
    bool casts_shadow, receives_shadow; // false in an ancestor overrides these
    bool hidden;                        // set outside the scene file
    enum clock_kind clock;

    struct material material;
    struct shape shape;
    struct point_list outline;
    struct mesh *mesh;
    bool has_animated_shape;   // `shape` is animated, so `mesh` is not shared
    struct shape cached_shape; // the unit shape from which `mesh` was built
    LIST(mat4s) instances;
    LIST(vec3s) tints;        // indexed by instance; empty if all are white
    LIST(float) time_offsets; // of a model's animation, indexed by instance
    bool instanced;
    struct model_instance *model;
    bool follows_joint; // a group at a joint of its parent's model, whose children are the attached objects
    int joint_index;
    struct light_params light;
    struct portal portal;
    struct particle_params particles;
    struct time_field time_field;
    struct effect effect;
    struct occlusion_params occlusion;
    bool is_lens;
    bool is_solid_sphere;   // a glass lens that is a solid sphere
    vec4s reflection_plane; // in mesh space, with the front side positive

    int actor_index; // index in simulation_state.actors, or -1

    // Set by rf_scene_evaluate_node:
    const struct world *world;
    mat4s matrix;
    vec3s mesh_scale;
    double time;
    float time_scale;
    bool effective_visible, uses_local_time, effective_casts_shadow, effective_receives_shadow;
};

mat4s rf_node_compute_local_matrix(const struct node *node);

static inline bool rf_node_is_light(const struct node *node) {
    return node->kind >= NODE_HEMISPHERE_LIGHT && node->kind <= NODE_SPOT_LIGHT;
}

static inline size_t rf_node_get_instance_count(const struct node *node) {
    return node->instanced ? node->instances.count : 1;
}

static inline mat4s rf_node_get_instance_matrix(const struct node *node, size_t index) {
    return node->instanced ? glms_mat4_mul(node->matrix, node->instances.items[index]) : node->matrix;
}

static inline mat4s rf_node_get_mesh_matrix(const struct node *node) {
    return glms_scale(node->matrix, node->mesh_scale);
}

static inline vec3s rf_ramp_sample(const struct ramp *ramp, float fraction) {
    float position = glm_clamp_zo(fraction) * (float)(ramp->count - 1);
    int index = (int)position;
    return glms_vec3_lerp(ramp->values[index], ramp->values[MIN(index + 1, ramp->count - 1)], position - (float)index);
}
