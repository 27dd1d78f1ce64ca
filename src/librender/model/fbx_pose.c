#include "model/fbx_pose.h"

#include "model/fbx_shape.h"

static int32_t get_metadata_int(const struct aiScene *source, const char *key, int32_t default_value) {
    const struct aiMetadata *metadata = source->mMetaData;
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (strcmp(metadata->mKeys[i].data, key) == 0 && metadata->mValues[i].mType == AI_INT32)
            return *(const int32_t *)metadata->mValues[i].mData;
    return default_value;
}

// Returns the matrix from the file's declared axes to Y up and Z front.
static mat4s compute_axis_conversion(const struct aiScene *source) {
    static const char *const keys[][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    mat4s matrix = {.m33 = 1};
    for (int row = 0; row < 3; row++)
        matrix.raw[(uint32_t)get_metadata_int(source, keys[row][0], row) % 3][row] =
            get_metadata_int(source, keys[row][1], 1) < 0 ? -1 : 1;
    return glms_mat4_det(matrix) != 0 ? matrix : glms_mat4_identity();
}

// `order` indexes FBX's rotation orders, first axis first: XYZ, XZY, YZX, YXZ, ZXY and ZYX.
static mat4s make_euler_rotation(vec3s degrees, float order) {
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    const int *axes = orders[order >= 0 && order <= 5 ? (size_t)order : 0];
    mat4s matrix = glms_mat4_identity();
    for (int i = 2; i >= 0; i--)
        matrix = glms_rotate(matrix, glm_rad(fmodf(degrees.raw[axes[i]], 360)),
                             rf_mat4_get_axis(glms_mat4_identity(), axes[i]));
    return matrix;
}

struct transform rf_fbx_compute_local_transform(const struct fbx_properties *properties) {
    const vec3s *values = properties->values;
    bool is_rotation_active = values[FBX_ROTATION_ACTIVE].x != 0 && values[FBX_ROTATION_SPACE_FOR_LIMIT_ONLY].x == 0;
    mat4s rotation = make_euler_rotation(values[FBX_ROTATION], is_rotation_active ? values[FBX_ROTATION_ORDER].x : 0);
    if (is_rotation_active)
        rotation = glms_mat4_mul(glms_mat4_mul(make_euler_rotation(values[FBX_PRE_ROTATION], 0), rotation),
                                 glms_mat4_transpose(make_euler_rotation(values[FBX_POST_ROTATION], 0)));
    // Scaling and rotation each have their own pivot, and each is followed by an offset.
    vec3s origin =
        glms_vec3_add(values[FBX_SCALING_OFFSET],
                      glms_vec3_mul(values[FBX_SCALING_PIVOT], glms_vec3_sub(VEC3(1, 1, 1), values[FBX_SCALING])));
    origin = glms_vec3_add(rf_mat4_transform_direction(rotation, glms_vec3_sub(origin, values[FBX_ROTATION_PIVOT])),
                           values[FBX_ROTATION_PIVOT]);
    return (struct transform){
        .position = glms_vec3_add(glms_vec3_add(origin, values[FBX_ROTATION_OFFSET]), values[FBX_TRANSLATION]),
        .rotation = rf_transform_decompose_matrix(rotation).rotation,
        .scale = values[FBX_SCALING]};
}

// Matches nodes by position: assimp keeps children in the order of the file's connections, but may rename them.
void rf_fbx_fix_joints(struct assimp_importer *assimp) {
    static const enum scale_inheritance modes[] = {INHERIT_SCALE_BY_AXIS, INHERIT_ALL, INHERIT_NO_SCALE};
    struct importer *importer = assimp->importer;
    struct joint *joints = importer->model->joints.items;
    // The root has no transform in the file. Only later assimp versions give it the axis and unit conversion.
    joints[0].rest_matrix =
        importer->request.ignores_up_axis ? glms_mat4_identity() : compute_axis_conversion(assimp->source);
    LIST_PUSH(assimp->fbx_models, assimp->fbx.objects.items);
    for (size_t index = 1, child_index = 0; index < assimp->nodes.count; index++) {
        struct joint *joint = &joints[index];
        const struct fbx_object *parent = assimp->fbx_models.items[joint->parent_index];
        struct fbx_object *model = nullptr;
        for (child_index = joint->parent_index == joint[-1].parent_index ? child_index : 0;
             parent && !model && child_index < parent->children.count; child_index++)
            model = parent->children.items[child_index]->child->kind == FBX_MODEL
                        ? parent->children.items[child_index]->child
                        : nullptr;
        LIST_PUSH(assimp->fbx_models, model);
        if (!model)
            continue;
        model->joint_index = (int)index;
        joint->rest_transform = rf_fbx_compute_local_transform(&model->properties);
        joint->rest_matrix = rf_transform_to_matrix(joint->rest_transform);
        joint->inheritance = modes[(size_t)glm_clamp(model->properties.values[FBX_INHERIT_TYPE].x, 0, 2)];
    }
}

// Each shape of each channel is one morph target.
static const struct fbx_connection *find_shape_connection(const struct fbx_object *model, size_t target_index) {
    const struct fbx_object *geometry = rf_fbx_find_child(model, FBX_GEOMETRY, 0), *blend_shape = nullptr;
    for (size_t b = 0; (blend_shape = rf_fbx_find_child(geometry, FBX_BLEND_SHAPE, b)); b++)
        LIST_FOR_EACH (channel, blend_shape->children)
            LIST_FOR_EACH (shape, (*channel)->child->children)
                if ((*shape)->child->kind == FBX_SHAPE && !target_index--)
                    return *shape;
    return nullptr;
}

const struct fbx_object *rf_fbx_find_blend_channel(const struct fbx_object *model, size_t target_index) {
    const struct fbx_connection *shape = find_shape_connection(model, target_index);
    return shape ? shape->parent : nullptr;
}

// assimp names a morph target after its shape, its channel, or both.
static bool matches_shape_name(const struct fbx_connection *shape, const char *name) {
    char *qualified_name = rf_string_format("%s.%s", shape->parent->name, shape->child->name);
    bool matches = strcmp(name, shape->child->name) == 0 || strcmp(name, shape->parent->name) == 0 ||
                   strcmp(name, qualified_name) == 0;
    free(qualified_name);
    return matches;
}

// Since version 5.3, assimp orders morph targets by address. Restores the file order, and returns the part's new array.
static struct morph_attribute *sort_morph_targets(struct scene *scene, const struct fbx_object *model,
                                                  const struct aiMesh *source, struct deformation *deformation) {
    struct morph_attribute *morphs = rf_scene_allocate(scene, deformation->morph_count * sizeof *morphs, nullptr),
                           *next = morphs;
    LIST(unsigned) remaining = {};
    for (unsigned i = 0; i < source->mNumAnimMeshes; i++)
        LIST_PUSH(remaining, i);
    for (unsigned target_index = 0; target_index < remaining.count; target_index++) {
        const struct fbx_connection *shape = find_shape_connection(model, target_index);
        size_t match_index = target_index;
        while (shape && match_index < remaining.count &&
               !matches_shape_name(shape, source->mAnimMeshes[remaining.items[match_index]]->mName.data))
            match_index++;
        match_index = match_index < remaining.count ? match_index : target_index;
        unsigned source_index = remaining.items[match_index];
        rf_memory_move(remaining.items + target_index + 1, remaining.items + target_index,
                       (match_index - target_index) * sizeof *remaining.items);
        for (size_t i = 0; i < deformation->morph_count; i++)
            if (deformation->morphs[i].target_index == source_index)
                *next++ = (struct morph_attribute){.target_index = target_index,
                                                   .attribute = deformation->morphs[i].attribute,
                                                   .deltas = deformation->morphs[i].deltas};
    }
    deformation->morphs = morphs;
    LIST_FREE(remaining);
    return morphs;
}

static const mat4s *store_matrix(struct scene *scene, mat4s matrix) {
    return memcpy(rf_scene_allocate(scene, sizeof matrix, nullptr), &matrix, sizeof matrix);
}

static mat4s read_matrix(const struct fbx_number_list *array) {
    mat4s matrix = glms_mat4_identity();
    for (size_t i = 0; array->count == 16 && i < array->count; i++)
        matrix.raw[i / 4][i % 4] = (float)array->items[i];
    return matrix;
}

// Returns the ancestor that is a direct child of the root.
static int find_top_level_ancestor(const struct model *model, int joint_index) {
    while (model->joints.items[joint_index].parent_index > 0)
        joint_index = model->joints.items[joint_index].parent_index;
    return joint_index;
}

// Only in Maya does a skinned mesh follow a transform applied after binding. Under the skeleton's own ancestor the
// transform would apply twice, so riggers disable it there.
static void apply_maya_bind_offset(const struct assimp_importer *assimp, const struct fbx_object *cluster,
                                   struct model_part *part) {
    const struct model *model = assimp->importer->model;
    mat4s bind_matrix =
        glms_mat4_mul(read_matrix(&cluster->arrays[FBX_TRANSFORM_LINK]), read_matrix(&cluster->arrays[FBX_TRANSFORM]));
    if (!assimp->fbx.is_from_maya || !isnormal(glms_mat4_det(bind_matrix)) ||
        find_top_level_ancestor(model, part->joint_index) ==
            find_top_level_ancestor(model, part->deformation.bones->joint_index))
        return;
    part->offset = store_matrix(assimp->importer->scene,
                                glms_mat4_inv(glms_mat4_mul(model->joints.items->rest_matrix, bind_matrix)));
    part->follows_joint = true;
}

static void fix_skin(const struct assimp_importer *assimp, const struct fbx_object *skin, mat4s geometric_matrix,
                     struct model_part *part) {
    struct deformation *deformation = &part->deformation;
    struct bone *bones = rf_scene_allocate(assimp->importer->scene, deformation->bone_count * sizeof *bones, nullptr);
    for (size_t i = 0; i < deformation->bone_count; i++) {
        bones[i] = deformation->bones[i];
        const struct fbx_object *cluster = nullptr;
        LIST_FOR_EACH (connection, skin->children) {
            const struct fbx_object *bone = rf_fbx_find_child((*connection)->child, FBX_MODEL, 0);
            cluster =
                bone && bone->joint_index == bones[i].joint_index && (*connection)->child->arrays[FBX_TRANSFORM].count
                    ? (*connection)->child
                    : cluster;
        }
        if (cluster)
            bones[i].inverse_bind_matrix =
                glms_mat4_mul(read_matrix(&cluster->arrays[FBX_TRANSFORM]), geometric_matrix);
        if (cluster && !i)
            apply_maya_bind_offset(assimp, cluster, part);
    }
    double min_weight = skin->arrays[FBX_BLEND_WEIGHTS].count ? 1 : 0, max_weight = 0;
    LIST_FOR_EACH (weight, skin->arrays[FBX_BLEND_WEIGHTS]) {
        min_weight = fmin(min_weight, *weight);
        max_weight = fmax(max_weight, *weight);
    }
    deformation->bones = bones;
    deformation->uses_dual_quaternions = skin->uses_dual_quaternions || min_weight > 0;
    if (max_weight > min_weight && !skin->uses_dual_quaternions)
        assimp->importer->model->animation_error = "blended linear and dual-quaternion skinning";
}

bool rf_fbx_fix_part(const struct assimp_importer *assimp, const struct aiMesh *source, struct model_part *part,
                     float *weights) {
    const struct importer *importer = assimp->importer;
    const struct fbx_object *model = assimp->fbx_models.items[part->joint_index],
                            *skin = rf_fbx_find_child(rf_fbx_find_child(model, FBX_GEOMETRY, 0), FBX_SKIN, 0);
    if (!model)
        return true;
    const vec3s *values = model->properties.values;
    mat4s geometric_matrix = glms_scale(glms_mat4_mul(glms_translate_make(values[FBX_GEOMETRIC_TRANSLATION]),
                                                      make_euler_rotation(values[FBX_GEOMETRIC_ROTATION], 0)),
                                        values[FBX_GEOMETRIC_SCALING]);
    if (skin && part->deformation.influence_count)
        fix_skin(assimp, skin, geometric_matrix, part);
    else
        part->offset = store_matrix(importer->scene, geometric_matrix);
    struct morph_attribute *morphs = sort_morph_targets(importer->scene, model, source, &part->deformation);
    for (size_t i = 0; i < part->deformation.morph_count; i++)
        rf_fbx_apply_full_weights(assimp, model, rf_fbx_find_blend_channel(model, morphs[i].target_index), part->mesh,
                                  &morphs[i]);
    const struct fbx_object *channel = nullptr;
    for (size_t target_index = 0; (channel = rf_fbx_find_blend_channel(model, target_index)); target_index++) {
        float weight = channel->properties.values[FBX_DEFORM_PERCENT].x / 100;
        const char *unsupported_feature = target_index >= part->morph_target_count
                                              ? "blend shapes that this assimp version drops"
                                          : rf_fbx_find_child(channel, FBX_SHAPE, 1) ? "in-between blend shapes"
                                                                                     : nullptr;
        if (unsupported_feature && weight != 0)
            return FAIL(importer->error, RF_ERROR_UNSUPPORTED_FEATURE,
                        "unsupported FBX rig feature: %s; export as glTF", unsupported_feature);
        if (unsupported_feature && rf_fbx_find_child(channel, FBX_CURVE_NODE, 0))
            importer->model->animation_error = unsupported_feature;
        if (target_index < part->morph_target_count)
            weights[target_index] = weight;
    }
    return true;
}
