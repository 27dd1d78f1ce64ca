// The history-dependent state that scene/simulation.h computes for one time. The simulation owns it.
#pragma once

#include "scene/particle_system.h"
#include "scene/scene.h"

struct actor {
    struct node_state state;
    // The columns of state.portal_transform in double precision, which stays accurate over thousands of crossings.
    double precise_portal_transform[4][3];
    mat4s matrix; // after the last step
    const struct node *last_portal;
    int crossing_count;
    struct particle_system particle_system;
};

struct simulation_state {
    int64_t step_index;
    struct actor *actors; // indexed by node->actor_index
    struct actor camera;
};
