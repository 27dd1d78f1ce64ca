// A scene at one time, flattened to lists in world space. A snapshot owns its lists, borrows from the scene, and is
// valid until the scene is next evaluated. A zero-initialized snapshot is empty.
#pragma once

#include "scene/item.h"
#include "scene/light.h"
#include "scene/simulation.h"

constexpr int MAX_FRAME_ITEMS = 1000000;
constexpr int MAX_FRAME_TRIANGLES = 100000000;

struct sprite {
    vec3s position;
    vec3s tail_offset; // from `position` to the tail of a streak
    vec4s color;
    float size;
};

// The range of a world's sprites that belongs to one node.
struct sprite_batch {
    const struct node *node;
    size_t first, count;
};

// The part of a snapshot that belongs to one world.
struct world_snapshot {
    const struct world *world;
    LIST(struct item) items;
    LIST(struct sprite) sprites;
    LIST(struct sprite_batch) batches;
    LIST(const struct node *) screens;
    struct light_list lights;
    const struct node *ambient_occlusion; // or nullptr
};

struct snapshot {
    double time;
    float exposure_scale; // linear factor
    enum tone_mapping tone_mapping;
    struct camera camera;
    LIST(struct world_snapshot) worlds; // indexed by world->index
};

// Evaluates `scene` at `time` in seconds, and rebuilds `snapshot`, reusing its memory.
[[nodiscard]] bool rf_snapshot_capture(struct snapshot *snapshot, struct scene *scene, struct simulation *simulation,
                                       const struct camera_path *path, double time, struct rf_error *error);
void rf_snapshot_finish(struct snapshot *snapshot);
