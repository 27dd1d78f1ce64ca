#include "model/gltf_mesh.h"

#include <string.h>

#include "model/gltf_draco.h"
#include "model/gltf_material.h"

enum primitive_mode : int {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_TRIANGLE_STRIP,
    MODE_TRIANGLE_FAN,
    MODE_COUNT
};

// Each JOINTS_n and WEIGHTS_n attribute has this many components.
static constexpr int INFLUENCES_PER_SET = 4;
static constexpr size_t ATTRIBUTE_NAME_SIZE = 32;

struct primitive_reader {
    struct gltf_importer *gltf;
    const json_t *json, *attributes;
    struct decoded_primitive decoded;
    const struct gltf_material *material;
    struct mesh *mesh;
    size_t source_vertex_count;                                 // element count of the POSITION accessor
    const uint32_t *source_indices;                             // accessor element of each mesh vertex
    char attribute_names[ATTRIBUTE_COUNT][ATTRIBUTE_NAME_SIZE]; // empty for an unused attribute
};

// `attributes` belongs to the primitive or to one of its morph targets.
static struct accessor get_named_accessor(const struct primitive_reader *reader, const json_t *attributes,
                                          const char *name, size_t min_components, size_t max_components) {
    struct accessor accessor = rf_gltf_get_accessor(reader->gltf, attributes, name, min_components, max_components);
    for (size_t i = 0; attributes == reader->attributes && i < reader->decoded.attribute_count; i++)
        if (strcmp(reader->decoded.attribute_names[i], name) == 0)
            accessor = reader->decoded.attributes[i];
    if (accessor.data && accessor.count < reader->source_vertex_count)
        rf_gltf_fail(reader->gltf, RF_ERROR_SIZE_MISMATCH, attributes, name,
                     "the accessor has %zu elements for %zu positions", accessor.count, reader->source_vertex_count);
    return accessor;
}

// Returns the offset, among `count` indices, of one corner of a point, line or triangle.
static size_t compute_index_offset(enum primitive_mode mode, size_t primitive_index, size_t corner, size_t count) {
    switch (mode) {
    case MODE_LINE_LOOP:
    case MODE_LINE_STRIP:
        return (primitive_index + corner) % count;
    case MODE_TRIANGLE_STRIP:
        return primitive_index + (primitive_index % 2 && corner ? 3 - corner : corner);
    case MODE_TRIANGLE_FAN:
        return corner == 2 ? 0 : primitive_index + 1 + corner;
    default:
        return primitive_index * (mode == MODE_TRIANGLES ? 3 : mode == MODE_LINES ? 2 : 1) + corner;
    }
}

static void read_indices(const struct primitive_reader *reader) {
    struct gltf_importer *gltf = reader->gltf;
    struct mesh *mesh = reader->mesh;
    struct accessor indices = reader->decoded.indices.data ? reader->decoded.indices
                                                           : rf_gltf_get_accessor(gltf, reader->json, "indices", 1, 1);
    size_t code = rf_gltf_get_uint(gltf, reader->json, "mode", MODE_TRIANGLES),
           count = indices.data ? indices.count : reader->source_vertex_count;
    if (code >= MODE_COUNT)
        rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, reader->json, "mode", "mode is %zu; expected 0 to %d", code,
                     MODE_COUNT - 1);
    if (indices.data)
        rf_gltf_require_unsigned(gltf, &indices);
    enum primitive_mode mode = reader->decoded.indices.data ? MODE_TRIANGLES : (enum primitive_mode)code;
    mesh->topology = mode == MODE_POINTS     ? TOPOLOGY_POINTS
                     : mode < MODE_TRIANGLES ? TOPOLOGY_LINES
                                             : TOPOLOGY_TRIANGLES;
    size_t corner_count = rf_mesh_get_primitive_size(mesh);
    size_t primitive_count = count < corner_count                           ? 0
                             : mode == MODE_LINE_LOOP                       ? count
                             : mode == MODE_LINES || mode == MODE_TRIANGLES ? count / corner_count
                                                                            : count + 1 - corner_count;
    rf_gltf_check_result(gltf, reader->json, rf_import_check_primitive_limit(gltf->importer, primitive_count));
    rf_gltf_track_allocation(gltf, reader->json, primitive_count * corner_count, sizeof(uint32_t));
    LIST_RESIZE(mesh->indices, primitive_count * corner_count);
    uint32_t *output = mesh->indices.items;
    for (size_t primitive_index = 0; primitive_index < primitive_count; primitive_index++)
        for (size_t corner = 0; corner < corner_count; corner++, output++) {
            size_t offset = compute_index_offset(mode, primitive_index, corner, count);
            *output = indices.data ? rf_accessor_read_uint(&indices, offset) : (uint32_t)offset;
            if (*output >= reader->source_vertex_count)
                rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, reader->json, "indices",
                             "index %u is out of range for %zu vertices", *output, reader->source_vertex_count);
        }
}

// Primitives may each use part of one shared vertex array. Remaps the indices, and returns the used vertex count.
static size_t remove_unused_vertices(struct primitive_reader *reader) {
    struct mesh *mesh = reader->mesh;
    uint32_t min_index = UINT32_MAX, max_index = 0, used_count = 0;
    LIST_FOR_EACH (index, mesh->indices) {
        min_index = MIN(min_index, *index);
        max_index = MAX(max_index, *index);
    }
    size_t span = (size_t)max_index - min_index + 1;
    uint32_t *source_indices =
        rf_gltf_allocate_scratch(reader->gltf, reader->json, MIN(span, mesh->indices.count), sizeof *source_indices);
    uint32_t *remap = rf_memory_alloc_zeroed(span, sizeof *remap);
    LIST_FOR_EACH (index, mesh->indices)
        remap[*index - min_index] = true;
    for (size_t i = 0; i < span; i++)
        if (remap[i]) {
            source_indices[used_count] = min_index + (uint32_t)i;
            remap[i] = used_count++;
        }
    LIST_FOR_EACH (index, mesh->indices)
        *index = remap[*index - min_index];
    free(remap);
    reader->source_indices = source_indices;
    return used_count;
}

// Leaves components that `source` lacks unchanged. Flips UVs to a bottom-left origin: v = `v_origin` - v.
static void copy_attribute(const struct primitive_reader *reader, const struct accessor *source,
                           struct attribute_array destination, float v_origin) {
    for (size_t i = 0; i < reader->mesh->vertices.count; i++, destination.data += destination.stride) {
        rf_accessor_read_floats(source, reader->source_indices[i], destination.data);
        if (destination.component_count == 2)
            destination.data[1] = v_origin - destination.data[1];
    }
}

static struct accessor get_attribute_accessor(const struct primitive_reader *reader, const json_t *attributes,
                                              enum vertex_attribute attribute) {
    size_t component_count = rf_mesh_get_attribute(reader->mesh, attribute).component_count;
    bool may_lack_w =
        attribute == ATTRIBUTE_COLOR || (attribute == ATTRIBUTE_TANGENT && attributes != reader->attributes);
    return *reader->attribute_names[attribute]
               ? get_named_accessor(reader, attributes, reader->attribute_names[attribute],
                                    component_count - may_lack_w, component_count)
               : (struct accessor){};
}

static void select_attribute_names(struct primitive_reader *reader) {
    const struct material *material = reader->material->material;
    bool has_normals = json_object_get(reader->attributes, "NORMAL");
    bool needs_tangents =
        material->maps[MAP_NORMAL] || material->maps[MAP_CLEARCOAT_NORMAL] || material->anisotropy > 0;
    const char *const names[] = {[ATTRIBUTE_POSITION] = "POSITION",
                                 [ATTRIBUTE_NORMAL] = "NORMAL",
                                 [ATTRIBUTE_COLOR] = "COLOR_0",
                                 [ATTRIBUTE_TANGENT] = has_normals && needs_tangents ? "TANGENT" : nullptr};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        snprintf(reader->attribute_names[i], ATTRIBUTE_NAME_SIZE, "%s", names[i] ? names[i] : "");
    snprintf(reader->attribute_names[ATTRIBUTE_UV], ATTRIBUTE_NAME_SIZE, "TEXCOORD_%zu", reader->material->uv_sets[0]);
    if (reader->material->uv_set_count > 1)
        snprintf(reader->attribute_names[ATTRIBUTE_SECOND_UV], ATTRIBUTE_NAME_SIZE, "TEXCOORD_%zu",
                 reader->material->uv_sets[1]);
    for (enum vertex_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        if (attribute != ATTRIBUTE_SECOND_UV && !get_attribute_accessor(reader, reader->attributes, attribute).data)
            *reader->attribute_names[attribute] = 0;
}

static void read_vertices(struct primitive_reader *reader) {
    struct mesh *mesh = reader->mesh;
    size_t count = remove_unused_vertices(reader);
    select_attribute_names(reader);
    mesh->has_tangents = *reader->attribute_names[ATTRIBUTE_TANGENT];
    size_t extra_count = mesh->has_tangents || *reader->attribute_names[ATTRIBUTE_SECOND_UV] ? count : 0;
    rf_gltf_track_allocation(reader->gltf, reader->json, count,
                             sizeof(struct vertex) + (extra_count ? sizeof(struct vertex_extra) : 0));
    LIST_RESIZE(mesh->vertices, count);
    LIST_RESIZE(mesh->extras, extra_count);
    LIST_FOR_EACH (vertex, mesh->vertices)
        *vertex = (struct vertex){.uv = VEC2(0, 1), .color = VEC4(1, 1, 1, 1)};
    LIST_FOR_EACH (extra, mesh->extras)
        *extra = (struct vertex_extra){.second_uv = VEC2(0, 1)};
    for (enum vertex_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        struct accessor accessor = get_attribute_accessor(reader, reader->attributes, attribute);
        if (accessor.data)
            copy_attribute(reader, &accessor, rf_mesh_get_attribute(mesh, attribute), 1);
    }
}

static void read_morphs(const struct primitive_reader *reader, struct model_part *part) {
    struct gltf_importer *gltf = reader->gltf;
    const json_t *targets = rf_gltf_get_array(gltf, reader->json, "targets");
    part->morph_target_count = json_array_size(targets);
    if (!part->morph_target_count)
        return;
    struct morph_attribute *morphs =
        rf_gltf_allocate_persistent(gltf, targets, part->morph_target_count * ATTRIBUTE_COUNT, sizeof *morphs);
    part->deformation.morphs = morphs;
    for (size_t target = 0; target < part->morph_target_count; target++)
        for (enum vertex_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
            struct accessor accessor =
                get_attribute_accessor(reader, rf_gltf_get_element(gltf, targets, target), attribute);
            if (!accessor.data)
                continue;
            size_t component_count = rf_mesh_get_attribute(reader->mesh, attribute).component_count,
                   float_count = reader->mesh->vertices.count * component_count;
            float *deltas = rf_gltf_allocate_persistent(gltf, accessor.json, float_count, sizeof *deltas);
            copy_attribute(
                reader, &accessor,
                (struct attribute_array){.data = deltas, .component_count = component_count, .stride = component_count},
                0);
            for (size_t i = 0; i < float_count; i++)
                if (!isfinite(deltas[i]))
                    rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, accessor.json, nullptr,
                                 "the morph target contains %g; expected finite numbers", deltas[i]);
            morphs[part->deformation.morph_count++] =
                (struct morph_attribute){.target_index = target, .attribute = attribute, .deltas = deltas};
        }
}

static struct accessor get_skin_accessor(const struct primitive_reader *reader, const char *prefix, size_t set) {
    char name[ATTRIBUTE_NAME_SIZE];
    snprintf(name, sizeof name, "%s_%zu", prefix, set);
    return get_named_accessor(reader, reader->attributes, name, INFLUENCES_PER_SET, INFLUENCES_PER_SET);
}

static void read_influences(const struct primitive_reader *reader, struct model_part *part, size_t *min_bone_count) {
    size_t set_count = 0, count = 0;
    while (get_skin_accessor(reader, "JOINTS", set_count).data && get_skin_accessor(reader, "WEIGHTS", set_count).data)
        set_count++;
    if (!set_count)
        return;
    struct accessor *pairs = rf_gltf_allocate_scratch(reader->gltf, reader->json, 2 * set_count, sizeof *pairs);
    for (size_t i = 0; i < 2 * set_count; i++)
        pairs[i] = get_skin_accessor(reader, i % 2 ? "WEIGHTS" : "JOINTS", i / 2);
    struct bone_influence *influences = rf_gltf_allocate_persistent(
        reader->gltf, reader->json, reader->mesh->vertices.count * set_count, INFLUENCES_PER_SET * sizeof *influences);
    for (uint32_t vertex = 0; vertex < reader->mesh->vertices.count; vertex++)
        for (const struct accessor *pair = pairs; pair < pairs + 2 * set_count; pair += 2) {
            float bones[INFLUENCES_PER_SET], weights[INFLUENCES_PER_SET];
            rf_accessor_read_floats(pair, reader->source_indices[vertex], bones);
            rf_accessor_read_floats(pair + 1, reader->source_indices[vertex], weights);
            for (int i = 0; i < INFLUENCES_PER_SET; i++) {
                if (!(weights[i] > 0 && isfinite(weights[i]))) // a zero weight may have an arbitrary joint index
                    continue;
                if (!(bones[i] >= 0 && bones[i] <= UINT16_MAX))
                    rf_gltf_fail(reader->gltf, RF_ERROR_OUT_OF_RANGE, pair->json, nullptr,
                                 "joint index is %g; expected 0 to %d", bones[i], UINT16_MAX);
                influences[count++] = (struct bone_influence){
                    .vertex_index = vertex, .bone_index = (uint32_t)bones[i], .weight = weights[i]};
                *min_bone_count = MAX(*min_bone_count, (size_t)bones[i] + 1);
            }
        }
    part->deformation.influences = influences;
    part->deformation.influence_count = count;
}

// A blended material whose alpha is always 1 is drawn as opaque, which avoids sorting.
static const struct material *select_material(const struct primitive_reader *reader) {
    const struct material *material = reader->material->material;
    bool opaque = reader->material->has_unit_alpha;
    for (size_t i = 0; opaque && i < reader->mesh->vertices.count; i++)
        opaque = reader->mesh->vertices.items[i].color.w >= 1;
    if (opaque && !(*reader->attribute_names[ATTRIBUTE_COLOR] && json_object_get(reader->json, "targets"))) {
        struct material *copy = rf_scene_add_material(reader->gltf->importer->scene);
        *copy = *material;
        copy->blend = BLEND_OPAQUE;
        material = copy;
    }
    bool lit = reader->mesh->topology == TOPOLOGY_TRIANGLES || *reader->attribute_names[ATTRIBUTE_NORMAL];
    return lit ? material : rf_import_add_unlit_material(reader->gltf->importer, material);
}

static void add_primitive(struct gltf_importer *gltf, const json_t *json, struct gltf_mesh *result) {
    struct primitive_reader reader = {.gltf = gltf, .json = json};
    reader.attributes = rf_gltf_require_object(gltf, json, "attributes");
    reader.decoded = rf_gltf_decode_draco(gltf, json);
    reader.source_vertex_count = get_named_accessor(&reader, reader.attributes, "POSITION", 3, 3).count;
    if (!reader.source_vertex_count)
        return;
    reader.material = rf_gltf_get_material(gltf, json);
    reader.mesh = rf_scene_add_mesh(gltf->importer->scene);
    read_indices(&reader);
    if (!reader.mesh->indices.count)
        return;
    read_vertices(&reader);
    struct model_part part = {.mesh = reader.mesh};
    part.material = select_material(&reader);
    read_morphs(&reader, &part);
    read_influences(&reader, &part, &result->min_bone_count);
    rf_gltf_check_result(
        gltf, json,
        rf_import_finalize_mesh(gltf->importer, reader.mesh,
                                *reader.attribute_names[ATTRIBUTE_NORMAL] ? NORMALS_FROM_FILE : NORMALS_FLAT,
                                rf_model_part_is_deformable(&part)));
    result->morph_target_count = MAX(result->morph_target_count, part.morph_target_count);
    result->parts[result->part_count++] = part;
}

const struct gltf_mesh *rf_gltf_get_mesh(struct gltf_importer *gltf, size_t index) {
    const json_t *json = rf_gltf_get_root_element(gltf, "meshes", index),
                 *primitives = rf_gltf_get_array(gltf, json, "primitives");
    if (!gltf->meshes)
        gltf->meshes =
            rf_gltf_allocate_scratch(gltf, json, rf_gltf_count_elements(gltf, "meshes"), sizeof *gltf->meshes);
    struct gltf_mesh *result = &gltf->meshes[index];
    if (result->parts)
        return result;
    result->parts = rf_gltf_allocate_scratch(gltf, json, json_array_size(primitives), sizeof *result->parts);
    for (size_t i = 0; i < json_array_size(primitives); i++)
        add_primitive(gltf, rf_gltf_get_element(gltf, primitives, i), result);
    return result;
}
