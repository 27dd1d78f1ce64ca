// Simulation of history-dependent state: local clocks, particles, trails and portal crossings. The simulation uses a
// fixed time step from time 0. A time between two steps is a partial step on a copy, so the state at a time does not
// depend on earlier queries. Times are in seconds.
#pragma once

#include "scene/actor.h"

constexpr int SIMULATION_STEPS_PER_SECOND = 120;
constexpr int MAX_SIMULATION_SECONDS = 86400;

struct simulation;

// `scene` and `path` must outlive the simulation. A scene can have only one simulation at a time.
[[nodiscard]] struct simulation *rf_simulation_create(struct scene *scene, const struct camera_path *path);
void rf_simulation_destroy(struct simulation *simulation);
// Returns the state at `time`, valid until the next call, or nullptr on error. Seeking forward costs only the new
// steps. A simulated time above MAX_SIMULATION_SECONDS fails with RF_ERROR_LIMIT_EXCEEDED.
[[nodiscard]] const struct simulation_state *rf_simulation_seek(struct simulation *simulation, double time,
                                                                struct rf_error *error);
// Returns true for an animated root node that portals teleport.
bool rf_simulation_can_teleport_node(const struct node *node);
