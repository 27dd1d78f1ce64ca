// The simulated particles of one emitter, or the points of one trail. Positions are in world space, in meters, and
// times in seconds. A system owns its list, and a zero-initialized system is empty.
#pragma once

#include "base/error.h"
#include "scene/node.h"

constexpr int MAX_PARTICLES = 1000000;

struct particle {
    vec3s position, velocity;
    float age, lifetime; // in the particle's local time
    const struct world *world;
};

struct particle_system {
    LIST(struct particle) particles; // oldest first
    uint64_t random_state;
    double spawn_accumulator; // fractional particle count carried to the next step
};

// The active time field nodes.
struct time_field_list {
    const struct node **items;
    size_t count, capacity;
};

// Returns the rate of local time at `point`, relative to scene time.
float rf_time_field_list_get_scale(const struct time_field_list *fields, const struct world *world, vec3s point);

// One simulation step of an evaluated node.
struct time_step {
    double delta_seconds;   // in scene time
    double start_time;      // in the node's local time; the step ends at node->time
    vec3s start_position;   // world position of the node at start_time
    bool is_first;          // the step at time 0
    size_t particle_budget; // MAX_PARTICLES minus the particles of preceding emitters
};

// Advances and spawns particles. Fails with RF_ERROR_LIMIT_EXCEEDED if their count exceeds step.particle_budget.
[[nodiscard]] bool rf_particle_system_step_emitter(struct particle_system *system, const struct node *node,
                                                   const struct time_field_list *fields, struct time_step step,
                                                   struct rf_error *error);
void rf_particle_system_step_trail(struct particle_system *system, const struct node *node, struct time_step step);
