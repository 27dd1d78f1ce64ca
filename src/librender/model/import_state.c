#include "model/import_state.h"

#include <stdarg.h>
#include <stdio.h>

#include "image/image.h"
#include "scene/snapshot.h"

void rf_import_warn(const struct importer *importer, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    char *utf8_message = rf_string_convert_legacy_text(message),
         *warning = rf_string_format("%s: %s", importer->path, utf8_message);
    rf_scene_add_warning(importer->scene, warning);
    free(warning);
    free(utf8_message);
}

const char *rf_import_quote_path(const struct importer *importer) {
    struct byte_buffer text = {};
    rf_string_append_shell_argument(&text, importer->path);
    const char *argument = rf_scene_copy_string(importer->scene, rf_string_from_buffer(&text));
    LIST_FREE(text);
    return argument;
}

void rf_import_warn_undefined_materials(const struct importer *importer, const struct string_list *names) {
    constexpr size_t MAX_LISTED_COUNT = 8;
    struct byte_buffer list = {};
    for (size_t i = 0; i < MIN(names->count, MAX_LISTED_COUNT); i++)
        rf_string_append_format(&list, "%s'%.80s'", i ? ", " : "", names->items[i]);
    if (names->count > MAX_LISTED_COUNT)
        rf_string_append_format(&list, " and %zu more", names->count - MAX_LISTED_COUNT);
    if (names->count)
        rf_import_warn(importer, "no definition found for the material%s %s; the default gray is used",
                       names->count > 1 ? "s" : "", rf_string_from_buffer(&list));
    LIST_FREE(list);
}

bool rf_import_check_primitive_limit(const struct importer *importer, size_t added_count) {
    if (added_count > MAX_MESH_TRIANGLES - importer->primitive_count)
        return FAIL(importer->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the model has at least %zu triangles, lines and points; the limit is %d; simplify the meshes",
                    importer->primitive_count + added_count, MAX_MESH_TRIANGLES);
    return true;
}

bool rf_import_add_part(struct importer *importer, struct model_part part) {
    size_t primitive_count = part.mesh->indices.count / rf_mesh_get_primitive_size(part.mesh);
    if (!rf_import_check_primitive_limit(importer, primitive_count))
        return false;
    if (importer->model->parts.count == MAX_FRAME_ITEMS)
        return FAIL(importer->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the model exceeds the limit of %d parts and instances; merge meshes", MAX_FRAME_ITEMS);
    importer->primitive_count += primitive_count;
    if (primitive_count)
        LIST_PUSH(importer->model->parts, part);
    return true;
}

const char *rf_import_copy_name(const struct importer *importer, const char *name) {
    return *name ? rf_scene_adopt_string(importer->scene, rf_string_convert_legacy_text(name)) : nullptr;
}

int rf_import_add_joint(struct importer *importer, int parent_index, mat4s rest_matrix) {
    LIST_PUSH(importer->model->joints, (struct joint){.parent_index = parent_index,
                                                      .rest_matrix = rest_matrix,
                                                      .rest_transform = rf_transform_decompose_matrix(rest_matrix)});
    return (int)importer->model->joints.count - 1;
}

struct animation_clip *rf_import_add_clip(struct importer *importer, const char *name) {
    char default_name[32];
    snprintf(default_name, sizeof default_name, "%zu", importer->model->clips.count + 1);
    const char *stored_name = rf_scene_copy_string(importer->scene, *name ? name : default_name);
    return LIST_ADD(importer->model->clips, (struct animation_clip){.name = stored_name});
}

float *rf_import_add_track(struct importer *importer, struct animation_clip *clip, struct track track) {
    float *keyframe_data = rf_scene_allocate(
        importer->scene, track.keyframe_count * (1 + track.component_count) * sizeof *keyframe_data, nullptr);
    track.times = keyframe_data;
    track.values = keyframe_data + track.keyframe_count;
    if (track.keyframe_count)
        LIST_PUSH(clip->tracks, track);
    return keyframe_data;
}

bool rf_import_finalize_mesh(struct importer *importer, struct mesh *mesh, enum normal_mode normal_mode,
                             bool is_deformable) {
    LIST_FOR_EACH (vertex, mesh->vertices)
        if (!isfinite(vertex->position.x + vertex->position.y + vertex->position.z))
            return FAIL(importer->error, RF_ERROR_FILE_CORRUPT,
                        "vertex %td has the position (%g, %g, %g); expected finite coordinates",
                        vertex - mesh->vertices.items, vertex->position.x, vertex->position.y, vertex->position.z);
    if (mesh->topology == TOPOLOGY_POINTS && mesh->vertices.count && normal_mode >= NORMALS_WELDED)
        rf_mesh_estimate_point_size(mesh);
    bool lacks_normals = normal_mode == NORMALS_FLAT || normal_mode == NORMALS_SMOOTH;
    mesh->needs_flat_normals = lacks_normals && is_deformable;
    if (lacks_normals && !is_deformable)
        (normal_mode == NORMALS_FLAT ? rf_mesh_compute_flat_normals : rf_mesh_compute_smooth_normals)(mesh);
    rf_mesh_repair_normals(mesh);
    if (normal_mode >= NORMALS_WELDED && !is_deformable && mesh->topology == TOPOLOGY_TRIANGLES && !mesh->extras.count)
        rf_mesh_weld_vertices(mesh);
    if (!is_deformable)
        rf_mesh_update_derived_data(mesh);
    return true;
}

void rf_import_decode_colors(struct mesh *mesh, bool is_integer) {
    constexpr float MAX_FLOAT_COMPONENT = 2; // allows for overshoot from rounding and filters
    float max_component = 0;
    LIST_FOR_EACH (vertex, mesh->vertices)
        max_component = fmaxf(max_component, glms_vec3_max(glms_vec3(vertex->color)));
    float white_level = max_component > UINT8_MAX                           ? (float)UINT16_MAX
                        : is_integer || max_component > MAX_FLOAT_COMPONENT ? (float)UINT8_MAX
                                                                            : 1;
    LIST_FOR_EACH (vertex, mesh->vertices)
        for (int c = 0; c < 3; c++)
            vertex->color.raw[c] = rf_srgb_to_linear(fminf(fmaxf(vertex->color.raw[c] / white_level, 0), 1));
}

struct material *rf_import_add_default_material(struct importer *importer, bool has_vertex_colors) {
    struct material *material = rf_scene_add_material(importer->scene);
    material->name = "default";
    material->color = has_vertex_colors ? VEC3(1, 1, 1) : VEC3(0.52F, 0.5F, 0.47F);
    material->roughness = 0.7F;
    material->double_sided = true;
    return material;
}

const struct material *rf_import_add_unlit_material(struct importer *importer, const struct material *material) {
    struct material *copy = rf_scene_add_material(importer->scene);
    *copy = *material;
    copy->shading_model = SHADING_MODEL_UNLIT;
    return copy;
}
