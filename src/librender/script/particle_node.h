// The fields of particles { ... }, emitter { ... } and trail { ... }.
#pragma once

#include "script/field.h"

extern const struct field rf_particles_fields[], rf_emitter_fields[], rf_trail_fields[];

// Sets the falloff and the default blend mode of the node's material from its particle shape.
void rf_particle_node_configure_material(struct node *node);
