#include "model/assimp.h"

#include "base/file.h"
#include "model/assimp_clip.h"
#include "model/assimp_io.h"
#include "model/assimp_material.h"
#include "model/dae_check.h"
#include "model/fbx_clip.h"
#include "model/fbx_pose.h"
#include "model/repair.h"

// Each assimp material is converted at most twice: for meshes without vertex colors, and for meshes with them.
struct converted_material {
    const struct material *material;
    struct uv_set_list uv_sets;
};

static mat4s convert_matrix(const struct aiMatrix4x4 *row_major) {
    mat4s matrix;
    memcpy(&matrix, row_major, sizeof matrix);
    return glms_mat4_transpose(matrix);
}

static vec3s get_vector(const struct aiVector3D *vectors, unsigned index) {
    return vectors ? VEC3(vectors[index].x, vectors[index].y, vectors[index].z) : VEC3(0, 0, 0);
}

// Exporters fill an unpainted color layer with black, so an all-black layer counts as absent.
static bool has_vertex_colors(const struct aiMesh *source) {
    for (unsigned i = 0; source->mColors[0] && i < source->mNumVertices; i++)
        if (source->mColors[0][i].r + source->mColors[0][i].g + source->mColors[0][i].b > 0)
            return true;
    return false;
}

static vec2s get_uv(const struct aiMesh *source, unsigned uv_set, unsigned index) {
    vec3s uv = get_vector(source->mTextureCoords[uv_set % AI_MAX_NUMBER_OF_TEXTURECOORDS], index);
    return VEC2(uv.x, uv.y);
}

static void fill_vertices(struct mesh *mesh, const struct aiMesh *source, struct uv_set_list uv_sets) {
    bool has_colors = has_vertex_colors(source);
    LIST_RESIZE(mesh->vertices, source->mNumVertices);
    for (unsigned i = 0; i < source->mNumVertices; i++) {
        mesh->vertices.items[i] = (struct vertex){.position = get_vector(source->mVertices, i),
                                                  .normal = get_vector(source->mNormals, i),
                                                  .uv = get_uv(source, uv_sets.indices[0], i),
                                                  .color = VEC4(1, 1, 1, 1)};
        if (uv_sets.count > 1)
            LIST_PUSH(mesh->extras, (struct vertex_extra){.second_uv = get_uv(source, uv_sets.indices[1], i)});
        if (has_colors)
            memcpy(&mesh->vertices.items[i].color, &source->mColors[0][i], sizeof(vec4s));
    }
    if (has_colors)
        rf_import_decode_colors(mesh, false);
}

// Returns true if every indexed vertex has a normal.
static bool fill_mesh(struct mesh *mesh, const struct aiMesh *source, struct uv_set_list uv_sets, bool is_deformable) {
    bool has_normals = true;
    size_t corner_count = source->mNumFaces ? source->mFaces->mNumIndices : 3;
    mesh->topology = corner_count == 1 ? TOPOLOGY_POINTS : corner_count == 2 ? TOPOLOGY_LINES : TOPOLOGY_TRIANGLES;
    fill_vertices(mesh, source, uv_sets);
    for (unsigned i = 0; i < source->mNumFaces; i++) {
        const struct aiFace *face = &source->mFaces[i];
        // rf_mesh_add_triangle drops degenerate triangles, which deformation may give an area.
        if (face->mNumIndices == 3 && corner_count == 3 && !is_deformable)
            rf_mesh_add_triangle(mesh, face->mIndices[0], face->mIndices[1], face->mIndices[2]);
        else if (face->mNumIndices == rf_mesh_get_primitive_size(mesh))
            for (unsigned corner = 0; corner < face->mNumIndices; corner++)
                LIST_PUSH(mesh->indices, face->mIndices[corner]);
    }
    LIST_FOR_EACH (index, mesh->indices)
        has_normals = has_normals && glms_vec3_norm2(mesh->vertices.items[*index].normal) > 0;
    return has_normals;
}

static int compare_influences(const void *left, const void *right) {
    const struct bone_influence *a = left, *b = right;
    return a->vertex_index != b->vertex_index ? THREE_WAY_COMPARE(a->vertex_index, b->vertex_index)
                                              : THREE_WAY_COMPARE(a->bone_index, b->bone_index);
}

static void read_skin(const struct assimp_importer *assimp, const struct aiMesh *source,
                      struct deformation *deformation) {
    size_t max_influence_count = 0, influence_count = 0;
    for (unsigned index = 0; index < source->mNumBones; index++)
        max_influence_count += source->mBones[index]->mNumWeights;
    struct bone *bones = rf_scene_allocate(assimp->importer->scene, source->mNumBones * sizeof *bones, nullptr);
    struct bone_influence *influences =
        rf_scene_allocate(assimp->importer->scene, max_influence_count * sizeof *influences, nullptr);
    for (unsigned index = 0; index < source->mNumBones; index++) {
        const struct aiBone *bone = source->mBones[index];
        int joint_index = rf_assimp_find_joint(assimp, bone->mName.data);
        bones[index] = (struct bone){.joint_index = MAX(joint_index, 0),
                                     .inverse_bind_matrix = convert_matrix(&bone->mOffsetMatrix)};
        for (unsigned i = 0; joint_index >= 0 && i < bone->mNumWeights; i++)
            if (bone->mWeights[i].mVertexId < source->mNumVertices && bone->mWeights[i].mWeight > 0)
                influences[influence_count++] = (struct bone_influence){.vertex_index = bone->mWeights[i].mVertexId,
                                                                        .bone_index = index,
                                                                        .weight = bone->mWeights[i].mWeight};
    }
    qsort(influences, influence_count, sizeof *influences, compare_influences);
    deformation->bones = bones;
    deformation->bone_count = source->mNumBones;
    deformation->influences = influences;
    deformation->influence_count = influence_count;
}

static void read_morphs(const struct assimp_importer *assimp, const struct aiMesh *source,
                        struct deformation *deformation) {
    struct morph_attribute *morphs =
        rf_scene_allocate(assimp->importer->scene, 2 * sizeof *morphs * source->mNumAnimMeshes, nullptr);
    deformation->morphs = morphs;
    for (unsigned index = 0; index < source->mNumAnimMeshes; index++)
        for (enum vertex_attribute attribute = ATTRIBUTE_POSITION; attribute <= ATTRIBUTE_NORMAL; attribute++) {
            const struct aiAnimMesh *target = source->mAnimMeshes[index];
            const struct aiVector3D *base_vectors =
                                        attribute == ATTRIBUTE_NORMAL ? source->mNormals : source->mVertices,
                                    *target_vectors =
                                        attribute == ATTRIBUTE_NORMAL ? target->mNormals : target->mVertices;
            if (!target_vectors)
                continue;
            vec3s *deltas = rf_scene_allocate(assimp->importer->scene, source->mNumVertices * sizeof *deltas, nullptr);
            for (unsigned i = 0; i < MIN(source->mNumVertices, target->mNumVertices); i++)
                deltas[i] = glms_vec3_sub(get_vector(target_vectors, i), get_vector(base_vectors, i));
            morphs[deformation->morph_count++] =
                (struct morph_attribute){.target_index = index, .attribute = attribute, .deltas = deltas->raw};
        }
}

static bool convert_mesh(const struct assimp_importer *assimp, const struct aiMesh *source,
                         struct converted_material *materials, struct model_part *part) {
    struct importer *importer = assimp->importer;
    bool has_colors = has_vertex_colors(source);
    struct converted_material *material = &materials[2 * source->mMaterialIndex + has_colors];
    if (!material->material)
        material->material = rf_assimp_convert_material(assimp, assimp->source->mMaterials[source->mMaterialIndex],
                                                        has_colors, &material->uv_sets);
    if (!material->material)
        return false;
    struct mesh *mesh = rf_scene_add_mesh(importer->scene);
    *part =
        (struct model_part){.mesh = mesh, .material = material->material, .morph_target_count = source->mNumAnimMeshes};
    read_skin(assimp, source, &part->deformation);
    read_morphs(assimp, source, &part->deformation);
    bool has_normals = fill_mesh(mesh, source, material->uv_sets, rf_model_part_is_deformable(part));
    // STL normals are often wrong, and are redundant with the winding order.
    for (size_t i = 0; has_normals && rf_path_has_extension(importer->path, "stl") && i < mesh->vertices.count; i++)
        mesh->vertices.items[i].normal = VEC3(0, 0, 0);
    if (!has_normals && mesh->topology != TOPOLOGY_TRIANGLES)
        part->material = rf_import_add_unlit_material(importer, part->material);
    return rf_import_finalize_mesh(importer, mesh, has_normals ? NORMALS_WELDED : NORMALS_SMOOTH,
                                   rf_model_part_is_deformable(part));
}

static bool add_part(const struct assimp_importer *assimp, const struct aiMesh *source, struct model_part part,
                     int joint_index) {
    float *weights = part.morph_target_count ? rf_scene_allocate(assimp->importer->scene,
                                                                 part.morph_target_count * sizeof *weights, nullptr)
                                             : nullptr;
    part.joint_index = joint_index;
    part.morph_weights = weights;
    for (size_t i = 0; i < part.morph_target_count; i++)
        weights[i] = assimp->fbx.version ? 0 : source->mAnimMeshes[i]->mWeight;
    if (assimp->fbx.version && !rf_fbx_fix_part(assimp, source, &part, weights))
        return false;
    return rf_import_add_part(assimp->importer, part);
}

// `parts` caches converted meshes by mesh index, because several nodes may instance one mesh.
static bool add_node_parts(const struct assimp_importer *assimp, struct model_part *parts,
                           struct converted_material *materials) {
    LIST_FOR_EACH (node, assimp->nodes)
        for (unsigned i = 0; i < (*node)->mNumMeshes; i++) {
            const struct aiMesh *mesh = assimp->source->mMeshes[(*node)->mMeshes[i]];
            struct model_part *part = &parts[(*node)->mMeshes[i]];
            if (!rf_import_check_primitive_limit(assimp->importer, mesh->mNumFaces))
                return false;
            if (!part->mesh && !convert_mesh(assimp, mesh, materials, part))
                return false;
            if (!add_part(assimp, mesh, *part, (int)(node - assimp->nodes.items)))
                return false;
        }
    return true;
}

static bool add_parts(const struct assimp_importer *assimp) {
    struct model_part *parts = rf_memory_alloc_zeroed(assimp->source->mNumMeshes, sizeof *parts);
    struct converted_material *materials = rf_memory_alloc_zeroed(assimp->source->mNumMaterials, 2 * sizeof *materials);
    bool ok = add_node_parts(assimp, parts, materials);
    free(parts);
    free(materials);
    return ok;
}

static void add_joint(struct assimp_importer *assimp, const struct aiNode *node, int parent_index) {
    LIST_PUSH(assimp->nodes, node);
    int index = rf_import_add_joint(assimp->importer, parent_index, convert_matrix(&node->mTransformation));
    // assimp invents the root, and the object of an OBJ file that declares none.
    if (parent_index >= 0 && strcmp(node->mName.data, "defaultobject") != 0)
        assimp->importer->model->joints.items[index].name = rf_import_copy_name(assimp->importer, node->mName.data);
}

static bool convert_scene(struct assimp_importer *assimp) {
    add_joint(assimp, assimp->source->mRootNode, -1);
    for (size_t joint_index = 0; joint_index < assimp->nodes.count; joint_index++)
        for (unsigned i = 0; i < assimp->nodes.items[joint_index]->mNumChildren; i++)
            add_joint(assimp, assimp->nodes.items[joint_index]->mChildren[i], (int)joint_index);
    if (assimp->fbx.version)
        rf_fbx_fix_joints(assimp);
    if (!add_parts(assimp))
        return false;
    (assimp->fbx.version ? rf_fbx_read_clips : rf_assimp_read_clips)(assimp);
    return true;
}

static bool check_format(const struct assimp_importer *assimp) {
    constexpr unsigned MIN_FBX_VERSION = 7100;
    const struct importer *importer = assimp->importer;
    if (assimp->fbx.version && assimp->fbx.version < MIN_FBX_VERSION)
        return FAIL(importer->error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "FBX %.1f is not supported; assimp requires 7.1 (2011) or later; export as glTF or a later FBX",
                    assimp->fbx.version / 1000.0);
    if (rf_fbx_find_object(&assimp->fbx, FBX_NURBS_SURFACE))
        return FAIL(importer->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "NURBS surfaces are not supported; convert them to polygons before the export");
    if (assimp->fbx.has_subdivision)
        rf_import_warn(importer, "a subdivision surface is drawn as its control mesh; apply it before the export");
    return true;
}

static void finish_importer(struct assimp_importer *assimp) {
    rf_assimp_reader_destroy(assimp->reader);
    rf_fbx_document_finish(&assimp->fbx);
    rf_mtl_library_finish(&assimp->obj_library.materials);
    LIST_FREE(assimp->nodes);
    LIST_FREE(assimp->fbx_models);
}

bool rf_assimp_import(struct importer *importer) {
    [[gnu::cleanup(finish_importer)]] struct assimp_importer assimp = {.importer = importer};
    if (rf_path_has_extension(importer->path, "fbx"))
        rf_fbx_document_init(&assimp.fbx, &importer->file);
    bool has_nonlinear_keyframes = rf_path_has_extension(importer->path, "dae") && rf_dae_check_file(importer);
    if (!check_format(&assimp) || !rf_repair_file(importer))
        return false;
    if (rf_path_has_extension(importer->path, "obj") && !rf_obj_library_load(&assimp.obj_library, importer))
        return false;
    if (!rf_assimp_read_scene(&assimp))
        return false;
    if (!assimp.source->mRootNode)
        return true;
    if (!convert_scene(&assimp))
        return false;
    if (has_nonlinear_keyframes)
        rf_dae_require_baked_clips(importer->model);
    return true;
}
