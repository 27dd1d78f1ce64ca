// A slicer's multi-material painting, which subdivides a triangle recursively and gives each leaf a filament.
#pragma once

#include "model/threemf_project.h"

struct threemf_painted_triangle {
    size_t triangle_index;
    const char *code;   // the value of paint_color or mmu_segmentation; borrowed
    bool is_prusa_code; // the latter
};

// Replaces each of `triangles`, which are in ascending order, with its leaves. They interpolate its normals, and keep
// its color where they are unpainted. `mesh` must be unwelded, and remains so.
[[nodiscard]] bool rf_threemf_apply_paint(struct importer *importer, const struct threemf_project *project,
                                          struct mesh *mesh, const struct threemf_painted_triangle *triangles,
                                          size_t triangle_count);
