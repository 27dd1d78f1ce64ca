#include "model/ply.h"

#include <string.h>

#include "model/import_texture.h"
#include "model/ply_file.h"
#include "model/splat.h"
#include "scene/polygon.h"

enum property_semantic : int {
    SEMANTIC_X,
    SEMANTIC_Y,
    SEMANTIC_Z,
    SEMANTIC_NX,
    SEMANTIC_NY,
    SEMANTIC_NZ,
    SEMANTIC_U,
    SEMANTIC_V,
    SEMANTIC_RED,
    SEMANTIC_GREEN,
    SEMANTIC_BLUE,
    SEMANTIC_SPLAT_RED,
    SEMANTIC_SPLAT_GREEN,
    SEMANTIC_SPLAT_BLUE,
    SEMANTIC_SPLAT_OPACITY,
    SEMANTIC_SPLAT_SCALE_X,
    SEMANTIC_SPLAT_SCALE_Y,
    SEMANTIC_SPLAT_SCALE_Z,
    SEMANTIC_SPLAT_ROTATION_W,
    SEMANTIC_SPLAT_ROTATION_X,
    SEMANTIC_SPLAT_ROTATION_Y,
    SEMANTIC_SPLAT_ROTATION_Z,
    SEMANTIC_EDGE_START,
    SEMANTIC_EDGE_END,
    SEMANTIC_TEXTURE_INDEX,
    SEMANTIC_INDICES,
    SEMANTIC_CORNER_UVS,
    SEMANTIC_COUNT
};

static const char *const semantic_names[SEMANTIC_COUNT][5] = {{"x"},
                                                              {"y"},
                                                              {"z"},
                                                              {"nx", "normal_x"},
                                                              {"ny", "normal_y"},
                                                              {"nz", "normal_z"},
                                                              {"u", "s", "texture_u", "texture_s"},
                                                              {"v", "t", "texture_v", "texture_t"},
                                                              {"red", "r", "diffuse_red"},
                                                              {"green", "g", "diffuse_green"},
                                                              {"blue", "b", "diffuse_blue"},
                                                              {"f_dc_0"},
                                                              {"f_dc_1"},
                                                              {"f_dc_2"},
                                                              {"opacity"},
                                                              {"scale_0"},
                                                              {"scale_1"},
                                                              {"scale_2"},
                                                              {"rot_0"},
                                                              {"rot_1"},
                                                              {"rot_2"},
                                                              {"rot_3"},
                                                              {"vertex1"},
                                                              {"vertex2"},
                                                              {"texnumber"},
                                                              {"vertex_indices", "vertex_index"},
                                                              {"texcoord"}};

// The property values of one vertex, face or edge, indexed by semantic. The last slot receives unknown properties.
struct ply_row {
    bool present[SEMANTIC_COUNT + 1];
    double values[SEMANTIC_COUNT + 1];
    LIST(double) lists[2]; // vertex indices, and per-corner UVs
};

struct ply_importer {
    struct importer *importer;
    struct ply_file file;
    struct ply_row row;
    struct mesh source_mesh;    // the file's vertices and edges
    LIST(struct mesh *) meshes; // faces, indexed by texture; corners do not share vertices
    LIST(uint32_t) polygon_indices;
    LIST(struct splat_parameters) splats; // one for each vertex of a Gaussian splat file
    size_t finite_vertex_count;
    bool has_normals, has_colors, has_integer_colors, has_uvs;
};

bool rf_ply_probe_file(const struct importer *importer) {
    const char *text = rf_string_from_buffer(&importer->file);
    return strncasecmp(text, "ply", 3) == 0 && text[3] && strchr("\r\n ", text[3]);
}

static enum property_semantic get_property_semantic(const struct ply_property *property) {
    enum property_semantic semantic = 0;
    while (semantic < SEMANTIC_COUNT && rf_string_find_choice(property->name, semantic_names[semantic]) < 0)
        semantic++;
    return (semantic >= SEMANTIC_INDICES) == (property->count_type.size_bytes > 0) ? semantic : SEMANTIC_COUNT;
}

static bool read_property(struct ply_importer *ply, const struct ply_property *property,
                          enum property_semantic semantic) {
    struct ply_row *row = &ply->row;
    double count = 0, *value = &row->values[semantic];
    ply->has_integer_colors |= semantic == SEMANTIC_RED && !property->type.is_float;
    if (!property->count_type.size_bytes)
        return rf_ply_file_read_number(&ply->file, property->type, value);
    if (!rf_ply_file_read_number(&ply->file, property->count_type, &count) ||
        !(count >= 0 && count <= (double)(ply->file.end - ply->file.cursor)))
        return false;
    if (semantic < SEMANTIC_COUNT)
        LIST_RESIZE(row->lists[semantic - SEMANTIC_INDICES], (size_t)count);
    for (size_t i = 0; i < (size_t)count; i++)
        if (!rf_ply_file_read_number(&ply->file, property->type,
                                     semantic < SEMANTIC_COUNT ? &row->lists[semantic - SEMANTIC_INDICES].items[i]
                                                               : value))
            return false;
    return true;
}

static void read_color(struct ply_importer *ply, vec4s *color) {
    // A Gaussian splat's color is 0.5 + SH_C0 * f_dc, where SH_C0 is the degree-0 spherical harmonic.
    constexpr double SH_C0 = 0.28209479;
    const struct ply_row *row = &ply->row;
    for (size_t c = 0; c < 3 && (row->present[SEMANTIC_RED] || row->present[SEMANTIC_SPLAT_RED]); c++) {
        double level = row->present[SEMANTIC_RED] ? row->values[SEMANTIC_RED + c]
                                                  : 0.5 + SH_C0 * row->values[SEMANTIC_SPLAT_RED + c];
        color->raw[c] = (float)(row->present[SEMANTIC_RED] ? level : fmin(level, 1));
        ply->has_colors = true;
    }
}

// The surfels of 2D Gaussian splatting have no third scale.
static struct splat_parameters read_splat(const struct ply_row *row) {
    const double *scale = row->values + SEMANTIC_SPLAT_SCALE_X, *rotation = row->values + SEMANTIC_SPLAT_ROTATION_W;
    return (struct splat_parameters){
        .log_scale =
            VEC3((float)scale[0], (float)scale[1], row->present[SEMANTIC_SPLAT_SCALE_Z] ? (float)scale[2] : -INFINITY),
        .rotation = glms_quat_init((float)rotation[1], (float)rotation[2], (float)rotation[3], (float)rotation[0]),
        .opacity_logit = (float)row->values[SEMANTIC_SPLAT_OPACITY]};
}

static bool add_vertex(struct ply_importer *ply) {
    const double *values = ply->row.values;
    vec3s *origin = &ply->importer->model->origin;
    struct vertex vertex = {.uv = VEC2((float)values[SEMANTIC_U], (float)values[SEMANTIC_V]),
                            .color = VEC4(1, 1, 1, 1)};
    // Scanners mark missing samples with non-finite positions.
    if (!isfinite(values[SEMANTIC_X] + values[SEMANTIC_Y] + values[SEMANTIC_Z]))
        vertex.position.x = NAN;
    else if (!ply->finite_vertex_count++)
        *origin = VEC3((float)values[SEMANTIC_X], (float)values[SEMANTIC_Y], (float)values[SEMANTIC_Z]);
    for (size_t axis = 0; axis < 3; axis++) {
        vertex.position.raw[axis] += (float)(values[SEMANTIC_X + axis] - origin->raw[axis]);
        vertex.normal.raw[axis] = (float)values[SEMANTIC_NX + axis];
    }
    read_color(ply, &vertex.color);
    if (ply->row.present[SEMANTIC_SPLAT_OPACITY] && ply->row.present[SEMANTIC_SPLAT_SCALE_Y])
        LIST_PUSH(ply->splats, read_splat(&ply->row));
    ply->has_normals |= glms_vec3_norm2(vertex.normal) > 0;
    ply->has_uvs |= ply->row.present[SEMANTIC_U];
    LIST_PUSH(ply->source_mesh.vertices, vertex);
    return true;
}

static bool check_vertex_index(const struct ply_importer *ply, double index) {
    size_t vertex_count = ply->source_mesh.vertices.count;
    if (!(index >= 0 && index < (double)vertex_count))
        return FAIL(ply->importer->error, RF_ERROR_OUT_OF_RANGE, "vertex index %g is out of range for %zu vertices",
                    index, vertex_count);
    return true;
}

// `uvs` holds one pair for each corner, or is nullptr.
static bool add_polygon(struct ply_importer *ply, const double *indices, const double *uvs, size_t count) {
    double texture_index = ply->row.values[SEMANTIC_TEXTURE_INDEX];
    size_t mesh_index = texture_index >= 0 && texture_index < (double)ply->meshes.count - 1 ? (size_t)texture_index
                                                                                            : ply->meshes.count - 1;
    struct mesh *mesh = ply->meshes.items[mesh_index];
    ply->polygon_indices.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!check_vertex_index(ply, indices[i]))
            return false;
        LIST_PUSH(ply->polygon_indices, (uint32_t)mesh->vertices.count);
        struct vertex *vertex = LIST_ADD(mesh->vertices, ply->source_mesh.vertices.items[(size_t)indices[i]]);
        vertex->uv = uvs ? VEC2((float)uvs[2 * i], (float)uvs[2 * i + 1]) : vertex->uv;
        read_color(ply, &vertex->color);
    }
    ply->has_uvs |= uvs != nullptr;
    rf_polygon_triangulate(mesh, ply->polygon_indices.items, count);
    if (mesh->vertices.count / 3 > MAX_MESH_TRIANGLES)
        return FAIL(ply->importer->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the model exceeds the limit of %d triangles; simplify the mesh", MAX_MESH_TRIANGLES);
    return true;
}

static bool add_face(struct ply_importer *ply) {
    size_t count = ply->row.lists[0].count;
    return add_polygon(ply, ply->row.lists[0].items,
                       count && ply->row.lists[1].count == 2 * count ? ply->row.lists[1].items : nullptr, count);
}

// A negative index restarts the strip.
static bool add_strips(struct ply_importer *ply) {
    const double *indices = ply->row.lists[0].items;
    for (size_t i = 0, length = 0; i < ply->row.lists[0].count; i++) {
        length = indices[i] < 0 ? 0 : length + 1;
        if (length >= 3 &&
            !add_polygon(ply, (double[]){indices[i - 1 - length % 2], indices[i - 2 + length % 2], indices[i]}, nullptr,
                         3))
            return false;
    }
    return true;
}

static bool add_edge(struct ply_importer *ply) {
    for (enum property_semantic semantic = SEMANTIC_EDGE_START; semantic <= SEMANTIC_EDGE_END; semantic++) {
        if (!check_vertex_index(ply, ply->row.values[semantic]))
            return false;
        LIST_PUSH(ply->source_mesh.indices, (uint32_t)ply->row.values[semantic]);
    }
    return true;
}

// Clears the row, and returns the semantic of each property in an array that the caller frees.
static enum property_semantic *assign_semantics(struct ply_row *row, const struct ply_element *element) {
    enum property_semantic *semantics = rf_memory_alloc_zeroed(element->properties.count, sizeof *semantics);
    memset(row->present, 0, sizeof row->present);
    memset(row->values, 0, sizeof row->values);
    row->lists[0].count = row->lists[1].count = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        semantics[i] = get_property_semantic(&element->properties.items[i]);
        row->present[semantics[i]] = true;
    }
    // If no list has a standard name, the first unknown list holds the indices.
    for (size_t i = 0; !row->present[SEMANTIC_INDICES] && i < element->properties.count; i++)
        if (semantics[i] == SEMANTIC_COUNT && element->properties.items[i].count_type.size_bytes) {
            semantics[i] = SEMANTIC_INDICES;
            row->present[SEMANTIC_INDICES] = true;
        }
    return semantics;
}

static bool read_row(struct ply_importer *ply, const struct ply_element *element,
                     const enum property_semantic *semantics) {
    for (size_t i = 0; i < element->properties.count; i++)
        if (!read_property(ply, &element->properties.items[i], semantics[i]))
            return FAIL(ply->importer->error, RF_ERROR_FILE_TRUNCATED,
                        "the file is truncated or corrupt at property '%s'", element->properties.items[i].name);
    return true;
}

static bool read_rows(struct ply_importer *ply, const struct ply_element *element,
                      const enum property_semantic *semantics) {
    static const char *const element_names[] = {"vertex", "face", "tristrips", "edge", nullptr};
    static bool (*const row_handlers[])(struct ply_importer *) = {add_vertex, add_face, add_strips, add_edge};
    int kind = rf_string_find_choice(element->name, element_names);
    if (kind == 0 && element->count > 3 * (size_t)MAX_MESH_TRIANGLES)
        return FAIL(ply->importer->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the model has %zu vertices; the limit is %d; simplify the mesh", element->count,
                    3 * MAX_MESH_TRIANGLES);
    for (size_t i = 0; element->properties.count && i < element->count; i++)
        if (!read_row(ply, element, semantics) || (kind >= 0 && !row_handlers[kind](ply)))
            return FAIL_WITH_CONTEXT(ply->importer->error, "%s %zu of %zu", element->name, i + 1, element->count);
    return true;
}

static bool read_element(struct ply_importer *ply, const struct ply_element *element) {
    enum property_semantic *semantics = assign_semantics(&ply->row, element);
    bool ok = read_rows(ply, element, semantics);
    free(semantics);
    return ok;
}

static bool load_color_map(struct importer *importer, const char *raw_name, struct material *material) {
    char *name = rf_string_trim(rf_string_duplicate(raw_name));
    bool ok = rf_import_texture(importer, (struct texture_request){.name = name}, &material->maps[MAP_COLOR]);
    free(name);
    return ok;
}

// `texture_name` may be nullptr.
static bool add_mesh(struct ply_importer *ply, struct mesh *mesh, const char *texture_name) {
    struct importer *importer = ply->importer;
    if (!mesh->indices.count)
        return true;
    struct material *material = rf_import_add_default_material(importer, ply->has_colors);
    if (texture_name && ply->has_uvs && !load_color_map(importer, texture_name, material))
        return false;
    if (ply->has_colors)
        rf_import_decode_colors(mesh, ply->has_integer_colors);
    if (material->maps[MAP_COLOR]) { // vertex colors are then a low-resolution copy of the texture
        material->color = VEC3(1, 1, 1);
        material->ignores_vertex_colors = true;
    }
    if (mesh->topology != TOPOLOGY_TRIANGLES && !ply->has_normals)
        material->shading_model = SHADING_MODEL_UNLIT;
    if (!rf_import_finalize_mesh(importer, mesh, ply->has_normals ? NORMALS_WELDED : NORMALS_SMOOTH, false))
        return false;
    return rf_import_add_part(importer, (struct model_part){.mesh = mesh, .material = material});
}

// A file without faces is drawn as its Gaussians, or else its edges, or else as points.
static bool add_meshes(struct ply_importer *ply) {
    struct importer *importer = ply->importer;
    rf_import_add_joint(importer, -1, glms_mat4_identity());
    for (size_t i = 0; i < ply->meshes.count; i++)
        if (!add_mesh(ply, ply->meshes.items[i],
                      i < ply->file.texture_names.count ? ply->file.texture_names.items[i] : nullptr))
            return false;
    if (importer->model->parts.count)
        return true;
    if (ply->splats.count && ply->splats.count == ply->source_mesh.vertices.count) {
        rf_import_decode_colors(&ply->source_mesh, ply->has_integer_colors);
        return rf_splat_add_part(importer, &ply->source_mesh, ply->splats.items);
    }
    struct mesh *mesh = rf_scene_add_mesh(importer->scene);
    *mesh = ply->source_mesh;
    ply->source_mesh = (struct mesh){};
    mesh->topology = mesh->indices.count ? TOPOLOGY_LINES : TOPOLOGY_POINTS;
    for (size_t i = 0; mesh->topology == TOPOLOGY_POINTS && i < mesh->vertices.count; i++)
        if (!isnan(mesh->vertices.items[i].position.x)) {
            mesh->vertices.items[mesh->indices.count] = mesh->vertices.items[i];
            LIST_PUSH(mesh->indices, (uint32_t)mesh->indices.count);
        }
    mesh->vertices.count = mesh->topology == TOPOLOGY_POINTS ? mesh->indices.count : mesh->vertices.count;
    return add_mesh(ply, mesh, nullptr);
}

static void finish_importer(struct ply_importer *ply) {
    rf_ply_file_finish(&ply->file);
    rf_mesh_finish(&ply->source_mesh);
    LIST_FREE(ply->meshes);
    LIST_FREE(ply->splats);
    LIST_FREE(ply->polygon_indices);
    LIST_FREE(ply->row.lists[0]);
    LIST_FREE(ply->row.lists[1]);
}

bool rf_ply_import(struct importer *importer) {
    [[gnu::cleanup(finish_importer)]] struct ply_importer ply = {.importer = importer};
    if (!rf_ply_file_init(&ply.file, &importer->file, importer->error))
        return false;
    LIST_FOR_EACH (element, ply.file.elements)
        if (element->properties.count && strcmp(element->properties.items->name, "packed_position") == 0)
            return FAIL(importer->error, RF_ERROR_UNSUPPORTED_FORMAT,
                        "compressed Gaussian splats are not supported; convert the file with: npx "
                        "@playcanvas/splat-transform %s converted.ply",
                        rf_import_quote_path(importer));
    while (ply.meshes.count <= ply.file.texture_names.count)
        LIST_PUSH(ply.meshes, rf_scene_add_mesh(importer->scene));
    LIST_FOR_EACH (element, ply.file.elements)
        if (!read_element(&ply, element))
            return false;
    LIST_FREE(importer->file);
    return add_meshes(&ply);
}
