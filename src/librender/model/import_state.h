// State of one model import, and the functions that all format readers share. The scene owns everything that these
// functions add. Readers omit the model's path from errors: rf_import_model prepends it.
#pragma once

#include "model/package.h"
#include "scene/model.h"

struct import_request {
    const char *path;     // a model file, or a directory or zip archive that contains one
    const char *variant;  // name or 1-based index of a material variant, or nullptr
    bool ignores_up_axis; // skips the conversion from the up axis that the file declares
    bool allows_missing_textures;
    bool reads_only_cameras; // of a glTF file, with their nodes and animations
};

struct imported_texture {
    char *key;
    struct texture *texture; // has no pixels if the file is missing
};

struct importer {
    struct scene *scene;
    struct import_request request;
    struct rf_error *error;
    struct package package;
    char *path;              // the model file within the package; owned
    struct byte_buffer file; // content of the model file, without a byte order mark
    struct model *model;
    size_t primitive_count; // triangles, lines and points added so far
    LIST(struct imported_texture) textures;
};

void rf_import_warn(const struct importer *importer, const char *format, ...) PRINTF_LIKE(2);
// Returns the model's path as a shell argument, for a command that converts it. The scene owns the result.
const char *rf_import_quote_path(const struct importer *importer);
// Does nothing if `names` is empty.
void rf_import_warn_undefined_materials(const struct importer *importer, const struct string_list *names);
// Fails if `added_count` more primitives would exceed MAX_MESH_TRIANGLES.
[[nodiscard]] bool rf_import_check_primitive_limit(const struct importer *importer, size_t added_count);
// Skips a part that has no primitives.
[[nodiscard]] bool rf_import_add_part(struct importer *importer, struct model_part part);
// Returns a copy of the name of a joint or a material, or nullptr if it is empty.
const char *rf_import_copy_name(const struct importer *importer, const char *name);
// Returns the joint's index. `parent_index` is -1 for a root.
int rf_import_add_joint(struct importer *importer, int parent_index, mat4s rest_matrix);
// If `name` is empty, the clip is named after its 1-based index.
struct animation_clip *rf_import_add_clip(struct importer *importer, const char *name);
// Allocates the track's keyframe times, followed by its values, and returns that array for the caller to fill. Skips a
// track with no keyframes.
float *rf_import_add_track(struct importer *importer, struct animation_clip *clip, struct track track);
// The source of a mesh's normals. The first two modes serve glTF, which specifies one-pixel points. The last two also
// weld equal vertices, and size points to close the gaps between them.
enum normal_mode : int { NORMALS_FROM_FILE, NORMALS_FLAT, NORMALS_WELDED, NORMALS_SMOOTH };
// Validates positions and computes normals and derived data, once the vertices and indices are set.
[[nodiscard]] bool rf_import_finalize_mesh(struct importer *importer, struct mesh *mesh, enum normal_mode normal_mode,
                                           bool is_deformable);
// Converts vertex colors from sRGB to linear. The input range is [0, 65535] if a component exceeds 255, [0, 255] if
// `is_integer` or a component exceeds 2, and otherwise [0, 1].
void rf_import_decode_colors(struct mesh *mesh, bool is_integer);
// Adds the double-sided matte material for files without materials: gray, or white with `has_vertex_colors`.
struct material *rf_import_add_default_material(struct importer *importer, bool has_vertex_colors);
// Adds an unlit copy of `material`, for lines and points without normals.
const struct material *rf_import_add_unlit_material(struct importer *importer, const struct material *material);
