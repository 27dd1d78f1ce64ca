// State of one import through assimp. rf_assimp_import owns all members.
#pragma once

#include <assimp/scene.h>
#include <string.h>

#include "model/assimp_reader.h"
#include "model/fbx_document.h"
#include "model/import_state.h"
#include "model/obj_library.h"

struct assimp_importer {
    struct importer *importer;
    struct assimp_reader *reader;
    const struct aiScene *source;               // owned by `reader`
    struct obj_library obj_library;             // OBJ only
    bool has_io_error;                          // a file callback set the importer's error
    struct fbx_document fbx;                    // FBX only
    LIST(const struct aiNode *) nodes;          // indexed by joint
    LIST(const struct fbx_object *) fbx_models; // FBX only: indexed by joint; nullptr where no object matches
};

// Returns the index of the first joint called `name`, or -1.
static inline int rf_assimp_find_joint(const struct assimp_importer *assimp, const char *name) {
    LIST_FOR_EACH (node, assimp->nodes)
        if (strcmp((*node)->mName.data, name) == 0)
            return (int)(node - assimp->nodes.items);
    return -1;
}
