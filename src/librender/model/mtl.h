// Parses Wavefront MTL files. assimp drops map options, indented materials and all but one library. A library owns its
// strings.
#pragma once

#include "model/import_texture.h"

struct mtl_map {
    char *file_name; // nullptr if the material has no such map
    struct uv_transform transform;
    float bump_scale; // the -bm option
    struct texel_conversion conversion;
    bool clamped;
};

// Colors are sRGB-encoded. A value that the file does not state is NaN.
struct mtl_material {
    char *name, *normalized_name, *library_path;
    vec3s color, emissive;
    float shininess, opacity, roughness, metalness;
    bool has_invalid_color; // Kd or Ke is not a number
    bool is_spectral[2];    // Kd and Ke: the color is a spectrum in another file
    struct mtl_map maps[MAP_COUNT];
};

struct mtl_library {
    struct mtl_material *items;
    size_t count, capacity;
};

// Appends the materials in `text`, the content of the MTL file `path`.
void rf_mtl_parse_materials(struct mtl_library *library, const char *path, const char *text);
// Prefers an exact match to one that differs in letter case, accents or encoding. Of equal matches, returns the last
// one in the first file, as the format specifies. Returns nullptr if there is none.
const struct mtl_material *rf_mtl_find_material(const struct mtl_library *library, const char *name);
void rf_mtl_library_finish(struct mtl_library *library);
