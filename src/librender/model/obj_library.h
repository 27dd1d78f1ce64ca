// Finds and reads the MTL files of an OBJ model.
#pragma once

#include "model/mtl.h"

struct obj_library {
    struct mtl_library materials;
    bool has_assignments; // the model has a usemtl statement
};

// Requires one statement on each line of the importer's file, without indentation. Turns the mtllib statements into
// comments, and warns about each file and material that is not found. The caller finishes `library->materials`.
[[nodiscard]] bool rf_obj_library_load(struct obj_library *library, struct importer *importer);
// Returns the material that assimp calls `name`, or nullptr.
const struct mtl_material *rf_obj_library_find_material(const struct obj_library *library, const char *name);
