#include "model/gltf_node.h"

#include <string.h>

#include "model/gltf_accessor.h"
#include "model/gltf_mesh.h"

static const struct transform identity_transform = {.rotation = {{0, 0, 0, 1}}, .scale = {{1, 1, 1}}};

// An unnamed node has the name of its mesh, or else "nodeN" after its index in the file, unless it is the only node.
static const char *read_node_name(struct gltf_importer *gltf, size_t node_index) {
    const json_t *node = rf_gltf_get_root_element(gltf, "nodes", node_index),
                 *mesh_index = json_object_get(node, "mesh");
    const char *name = rf_json_get_string_member(node, "name");
    if (!*name && json_is_integer(mesh_index))
        name = rf_json_get_string_member(
            json_array_get(json_object_get(gltf->root, "meshes"), (size_t)json_integer_value(mesh_index)), "name");
    char default_name[32];
    snprintf(default_name, sizeof default_name, "node%zu", node_index);
    return rf_import_copy_name(gltf->importer,
                               *name || rf_gltf_count_elements(gltf, "nodes") == 1 ? name : default_name);
}

static void add_joint(struct gltf_importer *gltf, size_t node_index, int parent_index) {
    const json_t *json = rf_gltf_get_root_element(gltf, "nodes", node_index);
    struct transform transform = identity_transform;
    rf_gltf_get_floats(gltf, json, "translation", transform.position.raw, 3);
    rf_gltf_get_floats(gltf, json, "rotation", transform.rotation.raw, 4);
    rf_gltf_get_floats(gltf, json, "scale", transform.scale.raw, 3);
    mat4s rest_matrix = rf_transform_to_matrix(transform);
    rf_gltf_get_floats(gltf, json, "matrix", (float *)&rest_matrix, sizeof rest_matrix / sizeof(float));
    rest_matrix.m03 = rest_matrix.m13 = rest_matrix.m23 = 0;
    rest_matrix.m33 = 1;
    gltf->joint_indices[node_index] = rf_import_add_joint(gltf->importer, parent_index, rest_matrix);
    struct joint *joint = &gltf->importer->model->joints.items[gltf->joint_indices[node_index]];
    joint->name = read_node_name(gltf, node_index);
    if (!rf_gltf_get_array(gltf, json, "matrix"))
        joint->rest_transform = transform;
}

// Adds joints with parents before children, and returns the node index of each joint.
static const size_t *add_joints(struct gltf_importer *gltf) {
    size_t node_count = rf_gltf_count_elements(gltf, "nodes"),
           *node_indices = rf_gltf_allocate_scratch(gltf, nullptr, node_count, sizeof *node_indices), joint_count = 0;
    bool *is_child = rf_gltf_allocate_scratch(gltf, nullptr, node_count, sizeof *is_child);
    gltf->joint_indices = rf_gltf_allocate_scratch(gltf, nullptr, node_count, sizeof *gltf->joint_indices);
    for (size_t node_index = 0; node_index < node_count; node_index++) {
        const json_t *children =
            rf_gltf_get_array(gltf, rf_gltf_get_root_element(gltf, "nodes", node_index), "children");
        gltf->joint_indices[node_index] = -1;
        for (size_t i = 0; i < json_array_size(children); i++) {
            size_t child_index = rf_gltf_get_index_at(gltf, children, i, node_count);
            if (is_child[child_index])
                rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, children, nullptr, "nodes[%zu] has more than one parent",
                             child_index);
            is_child[child_index] = true;
        }
    }
    for (size_t node_index = 0; node_index < node_count; node_index++)
        if (!is_child[node_index])
            add_joint(gltf, node_indices[joint_count++] = node_index, -1);
    for (size_t joint_index = 0; joint_index < joint_count; joint_index++) {
        const json_t *children =
            rf_gltf_get_array(gltf, rf_gltf_get_root_element(gltf, "nodes", node_indices[joint_index]), "children");
        for (size_t i = 0; i < json_array_size(children); i++)
            add_joint(gltf, node_indices[joint_count++] = rf_gltf_get_index_at(gltf, children, i, node_count),
                      (int)joint_index);
    }
    for (size_t node_index = 0; node_index < node_count; node_index++)
        if (gltf->joint_indices[node_index] < 0)
            rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, rf_gltf_get_root_element(gltf, "nodes", node_index), nullptr,
                         "the node or one of its ancestors is in a cycle");
    return node_indices;
}

static void read_skin(struct gltf_importer *gltf, const json_t *skin, size_t min_bone_count,
                      struct deformation *deformation) {
    const json_t *joints = rf_gltf_get_array(gltf, skin, "joints");
    size_t count = json_array_size(joints), matrix_float_count = sizeof(mat4s) / sizeof(float);
    if (count < min_bone_count)
        rf_gltf_fail(gltf, RF_ERROR_OUT_OF_RANGE, skin, "joints",
                     "the skin has %zu joints, but a vertex uses joint index %zu", count, min_bone_count - 1);
    struct accessor matrices = json_object_get(skin, "inverseBindMatrices")
                                   ? rf_gltf_get_float_accessor(gltf, skin, "inverseBindMatrices", matrix_float_count)
                                   : (struct accessor){};
    if (matrices.floats && matrices.count < count)
        rf_gltf_fail(gltf, RF_ERROR_SIZE_MISMATCH, skin, "inverseBindMatrices",
                     "the accessor has %zu elements for %zu joints", matrices.count, count);
    struct bone *bones = rf_gltf_allocate_persistent(gltf, skin, count, sizeof *bones);
    for (size_t i = 0; i < count; i++) {
        size_t node_index = rf_gltf_get_index_at(gltf, joints, i, rf_gltf_count_elements(gltf, "nodes"));
        bones[i] =
            (struct bone){.joint_index = gltf->joint_indices[node_index], .inverse_bind_matrix = glms_mat4_identity()};
        if (matrices.floats)
            memcpy(&bones[i].inverse_bind_matrix, matrices.floats + i * matrix_float_count, sizeof(mat4s));
    }
    deformation->bones = bones;
    deformation->bone_count = count;
}

// Returns the instance count. For a node without instancing, returns 1 and leaves `*offsets` unchanged.
static size_t read_instances(struct gltf_importer *gltf, const json_t *node, const mat4s **offsets) {
    static const struct {
        const char *name;
        size_t component_count, offset;
    } fields[] = {{"TRANSLATION", 3, offsetof(struct transform, position)},
                  {"ROTATION", 4, offsetof(struct transform, rotation)},
                  {"SCALE", 3, offsetof(struct transform, scale)}};
    const json_t *attributes =
        rf_gltf_get_object(gltf, rf_gltf_get_extension(gltf, node, "EXT_mesh_gpu_instancing"), "attributes");
    struct accessor accessors[ARRAY_SIZE(fields)] = {};
    size_t count = GLTF_NONE;
    for (size_t field_index = 0; field_index < ARRAY_SIZE(fields); field_index++) {
        if (!json_object_get(attributes, fields[field_index].name))
            continue;
        accessors[field_index] =
            rf_gltf_get_float_accessor(gltf, attributes, fields[field_index].name, fields[field_index].component_count);
        if (count != GLTF_NONE && accessors[field_index].count != count)
            rf_gltf_fail(gltf, RF_ERROR_SIZE_MISMATCH, attributes, fields[field_index].name,
                         "the accessor has %zu elements for %zu instances", accessors[field_index].count, count);
        count = accessors[field_index].count;
    }
    if (count == GLTF_NONE)
        return 1;
    mat4s *matrices = rf_gltf_allocate_persistent(gltf, attributes, count, sizeof *matrices);
    for (size_t i = 0; i < count; i++) {
        struct transform transform = identity_transform;
        for (size_t field_index = 0; field_index < ARRAY_SIZE(fields); field_index++)
            if (accessors[field_index].floats)
                memcpy((char *)&transform + fields[field_index].offset,
                       accessors[field_index].floats + i * fields[field_index].component_count,
                       fields[field_index].component_count * sizeof(float));
        matrices[i] = rf_transform_to_matrix(transform);
    }
    *offsets = matrices;
    return count;
}

static const float *read_morph_weights(struct gltf_importer *gltf, const json_t *node, const json_t *mesh,
                                       size_t target_count) {
    const json_t *owner = json_array_size(rf_gltf_get_array(gltf, node, "weights")) ? node : mesh;
    size_t weight_count = json_array_size(rf_gltf_get_array(gltf, owner, "weights"));
    float *weights = target_count
                         ? rf_gltf_allocate_persistent(gltf, owner, MAX(target_count, weight_count), sizeof *weights)
                         : nullptr;
    if (weights)
        rf_gltf_get_floats(gltf, owner, "weights", weights, weight_count);
    return weights;
}

static void add_mesh(struct gltf_importer *gltf, const json_t *node, int joint_index) {
    size_t index = rf_gltf_get_index(gltf, node, "mesh", rf_gltf_count_elements(gltf, "meshes"));
    if (index == GLTF_NONE)
        return;
    const struct gltf_mesh *mesh = rf_gltf_get_mesh(gltf, index);
    const json_t *skin = rf_gltf_get_root_element(
        gltf, "skins", rf_gltf_get_index(gltf, node, "skin", rf_gltf_count_elements(gltf, "skins")));
    const float *weights =
        read_morph_weights(gltf, node, rf_gltf_get_root_element(gltf, "meshes", index), mesh->morph_target_count);
    const mat4s *offsets = nullptr;
    struct deformation skinning = {};
    if (skin)
        read_skin(gltf, skin, mesh->min_bone_count, &skinning);
    for (size_t instance = 0, count = read_instances(gltf, node, &offsets); instance < count; instance++)
        for (size_t i = 0; i < mesh->part_count; i++) {
            struct model_part part = mesh->parts[i];
            part.joint_index = joint_index;
            part.offset = offsets ? &offsets[instance] : nullptr;
            part.morph_weights = weights;
            part.deformation.bones = skinning.bones;
            part.deformation.bone_count = skinning.bone_count;
            rf_gltf_check_result(gltf, node, rf_import_add_part(gltf->importer, part));
        }
}

static void add_light(struct gltf_importer *gltf, const json_t *node, int joint_index) {
    enum light_type : int { DIRECTIONAL, POINT, SPOT };
    const json_t *extension = rf_gltf_get_extension(gltf, node, "KHR_lights_punctual");
    if (!extension)
        return;
    const json_t *lights =
        rf_gltf_get_array(gltf, rf_gltf_get_extension(gltf, gltf->root, "KHR_lights_punctual"), "lights");
    const json_t *json =
        rf_gltf_get_element(gltf, lights, rf_gltf_require_index(gltf, extension, "light", json_array_size(lights)));
    int type = rf_gltf_get_string_enum(gltf, json, "type",
                                       (const char *const[]){"directional", "point", "spot", nullptr}, nullptr);
    struct model_light light = {.joint_index = joint_index, .directional = type == DIRECTIONAL, .color = VEC3(1, 1, 1)};
    light.range = glm_max(rf_gltf_get_float(gltf, json, "range", 0), 0);
    rf_gltf_get_floats(gltf, json, "color", light.color.raw, 3);
    light.color =
        glms_vec3_scale(glms_vec3_clamp(light.color, 0, 1), glm_max(rf_gltf_get_float(gltf, json, "intensity", 1), 0));
    if (type == SPOT) {
        const json_t *spot = rf_gltf_get_object(gltf, json, "spot");
        light.cone_angles = VEC2(rf_gltf_get_float(gltf, spot, "innerConeAngle", 0),
                                 glm_max(rf_gltf_get_float(gltf, spot, "outerConeAngle", TWO_PI / 8), FLT_MIN));
    }
    if (glms_vec3_max(light.color) > 0)
        LIST_PUSH(gltf->importer->model->lights, light);
}

static void add_camera(struct gltf_importer *gltf, const json_t *node, int joint_index) {
    constexpr float DEFAULT_DEPTH_RATIO = 1e6F; // far / near, for a camera without zfar
    static const char *const types[] = {"perspective", "orthographic", nullptr};
    struct model *model = gltf->importer->model;
    const json_t *json = rf_gltf_get_root_element(
        gltf, "cameras", rf_gltf_get_index(gltf, node, "camera", rf_gltf_count_elements(gltf, "cameras")));
    if (!json)
        return;
    bool orthographic = rf_gltf_get_string_enum(gltf, json, "type", types, nullptr);
    const json_t *projection = rf_gltf_require_object(gltf, json, types[orthographic]);
    char default_name[32];
    snprintf(default_name, sizeof default_name, "%zu", model->cameras.count + 1);
    const char *name = rf_gltf_get_string(gltf, node, "name", "");
    name = *name ? name : rf_gltf_get_string(gltf, json, "name", "");
    struct model_camera camera = {.joint_index = joint_index};
    camera.name = rf_scene_copy_string(gltf->importer->scene, *name ? name : default_name);
    camera.near = rf_gltf_get_float(gltf, projection, "znear", NAN);
    *(orthographic ? &camera.half_height : &camera.fov) =
        fabsf(rf_gltf_get_float(gltf, projection, orthographic ? "ymag" : "yfov", NAN));
    camera.far = rf_gltf_get_float(gltf, projection, "zfar", DEFAULT_DEPTH_RATIO * camera.near);
    if (camera.far > camera.near &&
        (orthographic ? camera.half_height > 0 : camera.near > 0 && camera.fov > 0 && camera.fov < GLM_PIf))
        LIST_PUSH(model->cameras, camera);
    else
        rf_import_warn(gltf->importer, "camera '%s' has an empty view frustum and is ignored", camera.name);
}

// Returns a flag for each joint: whether it is in the scene and, unless `includes_hidden`, visible. A file without
// scenes is a library, and all its root nodes are drawn.
static const bool *find_visible_joints(struct gltf_importer *gltf, const size_t *node_indices, bool includes_hidden) {
    const struct model *model = gltf->importer->model;
    size_t scene_count = rf_gltf_count_elements(gltf, "scenes"),
           scene_index = rf_gltf_get_index(gltf, gltf->root, "scene", MAX(scene_count, 1));
    const json_t *roots =
        scene_count
            ? rf_gltf_get_array(
                  gltf, rf_gltf_get_root_element(gltf, "scenes", scene_index == GLTF_NONE ? 0 : scene_index), "nodes")
            : nullptr;
    bool *is_visible = rf_gltf_allocate_scratch(gltf, nullptr, model->joints.count, sizeof *is_visible);
    for (size_t i = 0; i < json_array_size(roots); i++)
        is_visible[gltf->joint_indices[rf_gltf_get_index_at(gltf, roots, i, model->joints.count)]] = true;
    for (size_t joint_index = 0; joint_index < model->joints.count; joint_index++) {
        int parent_index = model->joints.items[joint_index].parent_index;
        const json_t *visibility = rf_gltf_get_extension(
            gltf, rf_gltf_get_root_element(gltf, "nodes", node_indices[joint_index]), "KHR_node_visibility");
        is_visible[joint_index] =
            (is_visible[joint_index] || (parent_index < 0 ? !scene_count : is_visible[parent_index])) &&
            (includes_hidden || rf_gltf_get_bool(gltf, visibility, "visible", true));
    }
    return is_visible;
}

void rf_gltf_read_nodes(struct gltf_importer *gltf) {
    const size_t *node_indices = add_joints(gltf);
    const bool *is_visible = find_visible_joints(gltf, node_indices, false),
               *is_in_scene = find_visible_joints(gltf, node_indices, true);
    for (size_t index = 0; index < gltf->importer->model->joints.count; index++) {
        const json_t *node = rf_gltf_get_root_element(gltf, "nodes", index);
        int joint_index = gltf->joint_indices[index];
        if (is_in_scene[joint_index]) // KHR_node_visibility does not affect cameras
            add_camera(gltf, node, joint_index);
        if (!is_visible[joint_index] || gltf->importer->request.reads_only_cameras)
            continue;
        add_mesh(gltf, node, joint_index);
        add_light(gltf, node, joint_index);
    }
}
