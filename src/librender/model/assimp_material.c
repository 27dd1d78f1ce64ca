#include "model/assimp_material.h"

#include "base/file.h"
#include "image/image.h"
#include "model/import_texture.h"

// The image of a material map, with its sampler and UV mapping.
struct map_source {
    struct aiString name; // empty if the material has no such map
    struct sampler sampler;
    struct uv_transform transform;
    unsigned uv_set;
    float bump_scale;
    struct texel_conversion conversion;
    const char *referrer_path;
};

// assimp stores the properties of FBX physical materials that it does not recognize under these prefixes.
#define ARNOLD_KEY_PREFIX "$raw.Maya|"
#define PHYSICAL_KEY_PREFIX "$raw.3dsMax|Parameters|"

// Leaves `*value` unchanged, and returns false, unless the property is a finite number.
static bool read_float(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, float *value) {
    ai_real property = 0;
    bool is_valid =
        aiGetMaterialFloatArray(source, key, type, index, &property, nullptr) == AI_SUCCESS && isfinite(property);
    *value = is_valid ? property : *value;
    return is_valid;
}

static bool read_color(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, vec3s *color) {
    struct aiColor4D property;
    bool is_valid = aiGetMaterialColor(source, key, type, index, &property) == AI_SUCCESS &&
                    isfinite(property.r + property.g + property.b);
    *color = is_valid ? glms_vec3_clamp(VEC3(property.r, property.g, property.b), 0, FLT_MAX) : *color;
    return is_valid;
}

// Phong materials store sRGB colors, whereas physically based materials store linear colors.
static vec3s decode_srgb_color(vec3s color) {
    return VEC3(rf_srgb_to_linear(color.x), rf_srgb_to_linear(color.y), rf_srgb_to_linear(color.z));
}

static enum wrap_mode convert_wrap_mode(enum aiTextureMapMode mode) {
    return mode == aiTextureMapMode_Wrap ? WRAP_REPEAT : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR : WRAP_CLAMP;
}

// assimp's UV transform rotates about the center of the image.
static struct uv_transform read_uv_transform(const struct aiMaterial *source, enum aiTextureType type) {
    struct aiUVTransform transform;
    unsigned count = sizeof transform / sizeof(ai_real);
    if (aiGetMaterialFloatArray(source, AI_MATKEY_UVTRANSFORM(type, 0), (ai_real *)&transform, &count) != AI_SUCCESS)
        return UV_IDENTITY;
    vec2s scale = VEC2(transform.mScaling.x, transform.mScaling.y), center = glms_vec2_scale(scale, 0.5F);
    vec2s offset = glms_vec2_add(VEC2(transform.mTranslation.x, transform.mTranslation.y),
                                 glms_vec2_sub(center, glms_vec2_rotate(center, -transform.mRotation)));
    return (struct uv_transform){.scale = scale, .offset = offset, .rotation = -transform.mRotation};
}

static struct map_source find_map(const struct aiMaterial *source, enum material_map map) {
    static const enum aiTextureType types[MAP_COUNT][3] = {
        [MAP_COLOR] = {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
        [MAP_EMISSIVE] = {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE},
        [MAP_NORMAL] = {aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS, aiTextureType_HEIGHT},
        [MAP_OCCLUSION] = {aiTextureType_AMBIENT_OCCLUSION},
        [MAP_OPACITY] = {aiTextureType_OPACITY},
        [MAP_ROUGHNESS] = {aiTextureType_DIFFUSE_ROUGHNESS},
        [MAP_METALNESS] = {aiTextureType_METALNESS}};
    struct map_source map_source = {.transform = UV_IDENTITY, .bump_scale = 1};
    if (map == MAP_ROUGHNESS && aiGetMaterialString(source, ARNOLD_KEY_PREFIX "specularRoughness|file",
                                                    aiTextureType_UNKNOWN, 0, &map_source.name) == AI_SUCCESS)
        return map_source;
    for (size_t i = 0; i < ARRAY_SIZE(*types) && types[map][i] && !map_source.name.length; i++) {
        enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
        if (aiGetMaterialTexture(source, types[map][i], 0, &map_source.name, nullptr, &map_source.uv_set, nullptr,
                                 nullptr, modes, nullptr) != AI_SUCCESS)
            continue;
        map_source.sampler = (struct sampler){.wrap = {convert_wrap_mode(modes[0]), convert_wrap_mode(modes[1])}};
        map_source.transform = read_uv_transform(source, types[map][i]);
    }
    return map_source;
}

static struct map_source find_mtl_map(const struct mtl_material *mtl, enum material_map map) {
    const struct mtl_map *mtl_map = &mtl->maps[map];
    if (!mtl_map->file_name)
        return (struct map_source){};
    enum wrap_mode wrap = mtl_map->clamped ? WRAP_CLAMP : WRAP_REPEAT;
    struct map_source map_source = {.sampler = {.wrap = {wrap, wrap}},
                                    .transform = mtl_map->transform,
                                    .bump_scale = mtl_map->bump_scale,
                                    .conversion = mtl_map->conversion,
                                    .referrer_path = mtl->library_path};
    snprintf(map_source.name.data, sizeof map_source.name.data, "%s", mtl_map->file_name);
    map_source.name.length = (uint32_t)strlen(map_source.name.data);
    return map_source;
}

static const struct aiTexture *find_embedded_texture(const struct aiScene *source, const char *name) {
    for (unsigned i = 0; i < source->mNumTextures; i++)
        if (*name == '*' ? strtoul(name + 1, nullptr, 10) == i
                         : strcmp(source->mTextures[i]->mFilename.data, name) == 0)
            return source->mTextures[i];
    return nullptr;
}

static bool load_map(const struct assimp_importer *assimp, const struct map_source *map_source, enum material_map map,
                     struct material *material) {
    struct importer *importer = assimp->importer;
    const struct aiTexture *embedded = find_embedded_texture(assimp->source, map_source->name.data);
    struct texture_request request = {.name = map_source->name.data,
                                      .referrer_path = map_source->referrer_path,
                                      .conversion = map_source->conversion,
                                      .sampler = map_source->sampler,
                                      .usage = map == MAP_OPACITY              ? TEXTURE_USAGE_OPACITY
                                               : map == MAP_NORMAL             ? TEXTURE_USAGE_BUMP
                                               : rf_material_map_is_color(map) ? TEXTURE_USAGE_COLOR
                                                                               : TEXTURE_USAGE_DATA};
    if (embedded && embedded->mHeight)
        return FAIL(importer->error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "embedded texture '%s' is uncompressed pixel data; export it as PNG or JPEG", request.name);
    if (embedded && embedded->mWidth)
        request.embedded = (struct byte_buffer){.items = (uint8_t *)embedded->pcData, .count = embedded->mWidth};
    if (map == MAP_NORMAL)
        material->normal_scale = map_source->bump_scale;
    if (rf_import_texture(importer, request, &material->maps[map]))
        return true;
    if (embedded)
        rf_error_add_context(importer->error, "texture %s", request.name);
    return false;
}

// Returns the position of `uv_set` in the list, after appending it if there is room.
static size_t ensure_uv_set(struct uv_set_list *uv_sets, unsigned uv_set) {
    size_t position = 0;
    while (position < MIN(uv_sets->count, ARRAY_SIZE(uv_sets->indices)) && uv_sets->indices[position] != uv_set)
        position++;
    if (position == uv_sets->count && position < ARRAY_SIZE(uv_sets->indices))
        uv_sets->indices[uv_sets->count++] = uv_set;
    return position;
}

// `mtl` replaces `source` unless it is nullptr.
static bool read_maps(const struct assimp_importer *assimp, const struct aiMaterial *source,
                      const struct mtl_material *mtl, struct material *material, struct uv_set_list *uv_sets) {
    struct uv_mapping *uv_mappings =
        rf_scene_allocate(assimp->importer->scene, MAP_COUNT * sizeof *uv_mappings, nullptr);
    struct aiString color_map_name = {};
    for (enum material_map map = 0; map < MAP_COUNT; map++) {
        struct map_source map_source = mtl ? find_mtl_map(mtl, map) : find_map(source, map);
        color_map_name = map == MAP_COLOR ? map_source.name : color_map_name;
        // Exporters repeat the color map as the opacity map to enable its alpha channel.
        if (!map_source.name.length || (map == MAP_OPACITY && !map_source.conversion.source_channel &&
                                        strcmp(map_source.name.data, color_map_name.data) == 0))
            continue;
        size_t uv_position = ensure_uv_set(uv_sets, map_source.uv_set);
        uv_mappings[map] = (struct uv_mapping){.transform = map_source.transform, .uses_second_uv = uv_position == 1};
        if (uv_position == uv_sets->count)
            return FAIL(assimp->importer->error, RF_ERROR_LIMIT_EXCEEDED,
                        "map '%s' uses its material's third UV set; the limit is 2; remove the map or merge the sets",
                        map_source.name.data);
        if (!load_map(assimp, &map_source, map, material))
            return false;
    }
    rf_material_set_uv_mappings(material, uv_mappings);
    return true;
}

static float convert_shininess_to_roughness(float shininess) {
    return powf(2 / (shininess + 2), 0.25F);
}

static void read_mtl_factors(const struct mtl_material *mtl, bool has_vertex_colors, struct material *material) {
    if (!isnan(mtl->color.x))
        material->color = decode_srgb_color(mtl->color);
    else if (!has_vertex_colors)
        material->color = decode_srgb_color(VEC3(0.6F, 0.6F, 0.6F)); // assimp's default
    if (!isnan(mtl->emissive.x))
        material->emissive = decode_srgb_color(mtl->emissive);
    if (mtl->shininess > 0)
        material->roughness = convert_shininess_to_roughness(mtl->shininess);
    material->roughness = isnan(mtl->roughness) ? material->roughness : mtl->roughness;
    material->metalness = isnan(mtl->metalness) ? material->metalness : mtl->metalness;
    material->opacity = isnan(mtl->opacity) ? material->opacity : mtl->opacity;
}

static void read_factors(const struct aiMaterial *source, struct material *material) {
    float shininess = 0;
    if (read_color(source, AI_MATKEY_COLOR_DIFFUSE, &material->color))
        material->color = decode_srgb_color(material->color);
    if (read_color(source, AI_MATKEY_COLOR_EMISSIVE, &material->emissive))
        material->emissive = decode_srgb_color(material->emissive);
    if (read_float(source, AI_MATKEY_SHININESS, &shininess) && shininess > 0)
        material->roughness = convert_shininess_to_roughness(shininess);
    read_color(source, AI_MATKEY_BASE_COLOR, &material->color);
    read_color(source, ARNOLD_KEY_PREFIX "baseColor", 0, 0, &material->color);
    read_color(source, PHYSICAL_KEY_PREFIX "base_color", 0, 0, &material->color);
    read_float(source, AI_MATKEY_ROUGHNESS_FACTOR, &material->roughness);
    read_float(source, ARNOLD_KEY_PREFIX "specularRoughness", 0, 0, &material->roughness);
    read_float(source, PHYSICAL_KEY_PREFIX "roughness", 0, 0, &material->roughness);
    read_float(source, AI_MATKEY_METALLIC_FACTOR, &material->metalness);
    read_float(source, ARNOLD_KEY_PREFIX "metalness", 0, 0, &material->metalness);
    read_float(source, PHYSICAL_KEY_PREFIX "metalness", 0, 0, &material->metalness);
    read_float(source, AI_MATKEY_EMISSIVE_INTENSITY, &material->emissive_intensity);
    read_float(source, AI_MATKEY_OPACITY, &material->opacity);
}

static void clamp_factors(struct material *material) {
    material->roughness = glm_clamp_zo(material->roughness);
    material->metalness = glm_clamp_zo(material->metalness);
    // Exporters disagree on whether 0 means transparent or opaque.
    material->opacity = material->opacity > 0 ? glm_min(material->opacity, 1) : 1;
}

// In these formats a map replaces its factor, instead of multiplying it.
static void apply_map_overrides(struct material *material) {
    material->color = material->maps[MAP_COLOR] ? VEC3(1, 1, 1) : material->color;
    material->emissive = material->maps[MAP_EMISSIVE] ? VEC3(1, 1, 1) : material->emissive;
    material->roughness = material->maps[MAP_ROUGHNESS] ? 1 : material->roughness;
    material->metalness = material->maps[MAP_METALNESS] ? 1 : material->metalness;
    material->blend = material->opacity < 1 ? BLEND_ALPHA
                                            : MAX(rf_import_infer_blend_mode(material->maps[MAP_COLOR]),
                                                  rf_import_infer_blend_mode(material->maps[MAP_OPACITY]));
}

const struct material *rf_assimp_convert_material(const struct assimp_importer *assimp, const struct aiMaterial *source,
                                                  bool has_vertex_colors, struct uv_set_list *uv_sets) {
    struct material *material = rf_import_add_default_material(assimp->importer, has_vertex_colors);
    struct aiString name = {};
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    bool is_named = name.length && strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0;
    const struct mtl_material *mtl = rf_obj_library_find_material(&assimp->obj_library, name.data);
    if (mtl || is_named)
        material->name = rf_import_copy_name(assimp->importer, mtl ? mtl->name : name.data);
    if (mtl)
        read_mtl_factors(mtl, has_vertex_colors, material);
    else if (is_named && !assimp->obj_library.has_assignments)
        read_factors(source, material);
    clamp_factors(material);
    if (!read_maps(assimp, source, mtl, material, uv_sets))
        return nullptr;
    apply_map_overrides(material);
    return material;
}
