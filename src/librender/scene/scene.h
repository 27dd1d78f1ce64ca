// A loaded scene: worlds, nodes, camera paths and parameters. The scene owns all that they point to. Lengths are in
// meters and times in seconds.
#pragma once

#include "base/hash.h"
#include "scene/camera_path.h"
#include "scene/tone_mapping.h"

struct model;

constexpr int MAX_SCENE_NODES = 200000;
constexpr int MAX_SKY_STOPS = 8;

// SKY_GRADIENT is vertical in screen space and interpolated in sRGB. SKY_EXACT has the color of the first stop and the
// sky's alpha, without tone mapping.
#define SKY_KINDS(X)                                                                                                   \
    X(SKY_GRADIENT)                                                                                                    \
    X(SKY_CUBE)                                                                                                        \
    X(SKY_EXACT)                                                                                                       \
    X(SKY_PANORAMA)                                                                                                    \
    X(SKY_SHADER)
enum sky_kind : int { SKY_KINDS(AS_ENUMERATOR) };

struct sky {
    enum sky_kind kind;
    int stop_count;
    vec4s stops[MAX_SKY_STOPS]; // sRGB-encoded color in xyz; fraction of the frame's height from the top in w
    float alpha;
    const struct texture *texture;   // a cube map or a panorama
    bool is_environment;             // shows the panorama of the world's environment
    const struct material *material; // holds the shader and uniforms of SKY_SHADER
};

// Exponential fog: transmittance = exp(-density × distance).
struct fog {
    vec3s color;
    float density;
};

struct world {
    const char *name;
    size_t index;
    struct animation_range animations;
    struct sky sky;
    struct sky *sky_override; // replaces `sky` after its animations are evaluated, or nullptr
    struct fog fog;
    const struct environment *environment;
    float environment_intensity;
    float environment_rotation;        // about Y, in radians; also rotates a panorama sky
    float environment_rotation_offset; // added to it from outside the scene file
    bool environment_casts_shadow;     // applies to the environment's sun
    bool lights_follow_camera;
};

static inline float rf_world_get_environment_rotation(const struct world *world) {
    return world->environment_rotation + world->environment_rotation_offset;
}

enum parameter_kind : int {
    PARAMETER_NUMBER,
    PARAMETER_INTEGER,
    PARAMETER_BOOLEAN,
    PARAMETER_CHOICE,
    PARAMETER_STRING
};

struct parameter {
    const char *name, *help;
    const char *value, *default_value; // in command-line syntax
    enum parameter_kind kind;
    double min, max;
    struct string_list choices;
};

// Returns 1 for "on", "true", "yes" or "1", 0 for their opposites, and otherwise -1.
int rf_parameter_parse_boolean(const char *text);

// A file that was read to load the scene.
struct scene_input {
    const char *path;
    struct digest digest;
};

// The arguments of an animation function.
struct animation_time {
    double local_time; // the node's local time
    float time_scale;  // current rate of local time relative to scene time
    double scene_time;
};

struct scene_allocation {
    void *memory;
    void (*finish)(void *memory);
};

struct scene {
    LIST(struct world *) worlds;
    LIST(struct node *) nodes; // parents precede their children
    LIST(struct camera_path *) paths;
    LIST(struct parameter) parameters;
    LIST(struct scene_input) inputs;
    struct string_list warnings;
    int input_log_fd; // descriptor to which rf_input_read_file logs each path, or 0
    size_t texture_count;
    uint64_t seed;
    float exposure_stops;
    enum tone_mapping tone_mapping;
    // Calls the functions of `animations`, and stores each result in the field that the function animates.
    bool (*evaluate_animations)(void *script, struct animation_range animations, struct animation_time time,
                                struct rf_error *error);
    // Fails if an animation function has modified state that a later call could observe.
    bool (*check_purity)(void *script, struct rf_error *error);
    void *script;
    LIST(struct scene_allocation) allocations;
};

[[nodiscard]] struct scene *rf_scene_create(void);
void rf_scene_destroy(struct scene *scene);
// Returns zeroed memory that the scene owns. `finish`, unless nullptr, is called on the memory before it is freed.
[[gnu::returns_nonnull]] void *rf_scene_allocate(struct scene *scene, size_t size, void (*finish)(void *memory));
const char *rf_scene_copy_string(struct scene *scene, const char *text);
// Takes ownership of the allocated `text`, and returns it.
const char *rf_scene_adopt_string(struct scene *scene, char *text);
// Ignores a duplicate, and any warning after the first 100.
void rf_scene_add_warning(struct scene *scene, const char *text);
struct mesh *rf_scene_add_mesh(struct scene *scene);
// Returns a default opaque material.
struct material *rf_scene_add_material(struct scene *scene);
struct texture *rf_scene_add_texture(struct scene *scene);
struct node *rf_scene_add_node(struct scene *scene, enum node_kind kind);
// Returns an instance in the rest pose.
struct model_instance *rf_scene_add_model_instance(struct scene *scene, const struct model *model);
// Returns a default path, which is not yet in scene->paths.
struct camera_path *rf_scene_add_camera_path(struct scene *scene);
// Returns the first node with this `label`. Both functions return nullptr with RF_ERROR_UNKNOWN_NAME if there is no
// match.
[[nodiscard]] struct node *rf_scene_find_node(const struct scene *scene, const char *label, struct rf_error *error);
[[nodiscard]] const struct world *rf_scene_find_world(const struct scene *scene, const char *name,
                                                      struct rf_error *error);

// The simulated state of a node: its local time and its portal crossings.
struct node_state {
    double time;
    float time_scale;
    const struct world *world;
    mat4s portal_transform; // product of the matrices of the links crossed
};

// Evaluates `node` at `time`. Requires its parent to have been evaluated. `state` is nullptr for a node that is not
// simulated.
[[nodiscard]] bool rf_scene_evaluate_node(struct scene *scene, struct node *node, double time,
                                          const struct node_state *state, struct rf_error *error);
// Evaluates animation functions that use scene time.
[[nodiscard]] bool rf_scene_evaluate_animations(struct scene *scene, struct animation_range animations, double time,
                                                struct rf_error *error);
