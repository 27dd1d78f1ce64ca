// The filament settings in a 3MF project of PrusaSlicer, Bambu Studio or OrcaSlicer, which are outside the 3MF
// standard. Filament numbers start at 1, and 0 means inherited. A project owns its lists.
#pragma once

#include "model/threemf_part.h"

// A range of the triangles of one mesh.
struct threemf_volume {
    uint32_t mesh_id, first_triangle, last_triangle, filament;
    bool is_hidden; // a modifier, a support blocker or a negative volume
};

struct threemf_object_settings {
    uint32_t id, filament;
    LIST(struct threemf_volume) volumes;
};

struct threemf_project {
    LIST(vec4s) filament_colors; // linear
    LIST(struct threemf_object_settings) objects;
};

// Leaves `project` empty if the importer's archive is not a project.
void rf_threemf_project_init(struct threemf_project *project, struct importer *importer);
void rf_threemf_project_finish(struct threemf_project *project);
// Returns nullptr if the object `id` of the root model part has no settings.
const struct threemf_object_settings *rf_threemf_project_find_object(const struct threemf_project *project,
                                                                     uint32_t id);
// Returns the volume that contains a triangle of the mesh `mesh_id`, with the filament that it inherits. `object` may
// be nullptr.
struct threemf_volume rf_threemf_project_get_volume(const struct threemf_object_settings *object, uint32_t mesh_id,
                                                    uint32_t triangle_index);
// Returns true if the visible volumes do not all have the same filament.
bool rf_threemf_project_has_several_filaments(const struct threemf_project *project);
// Returns `default_color` if the project has no filament with that number.
vec4s rf_threemf_project_get_color(const struct threemf_project *project, uint32_t filament, vec4s default_color);
