#include "model/gltf_material.h"

#include <string.h>

#include "model/gltf_buffer.h"
#include "model/import_texture.h"

// The maps of one material, whose images are decoded together.
struct map_requests {
    struct texture_request requests[MAP_COUNT];
    struct {
        enum material_map map;
        const json_t *image;
        char embedded_name[32];
    } sources[MAP_COUNT];
    size_t count;
};

struct material_reader {
    struct gltf_importer *gltf;
    const json_t *json;
    struct gltf_material *result;
    struct material *material;
    struct uv_mapping *uv_mappings;
    struct map_requests *maps;
};

static struct sampler read_sampler(struct gltf_importer *gltf, const json_t *texture) {
    enum gl_filter : unsigned {
        NEAREST = 9728,
        LINEAR,
        NEAREST_MIPMAP_NEAREST = 9984,
        LINEAR_MIPMAP_NEAREST,
        NEAREST_MIPMAP_LINEAR,
        LINEAR_MIPMAP_LINEAR
    };
    static const unsigned wraps[] = {[WRAP_REPEAT] = 10497, [WRAP_CLAMP] = 33071, [WRAP_MIRROR] = 33648, 0};
    // A linear and a nearest filter for each enum mipmap_mode.
    static const unsigned filters[] = {
        LINEAR_MIPMAP_LINEAR, NEAREST_MIPMAP_LINEAR, LINEAR_MIPMAP_NEAREST, NEAREST_MIPMAP_NEAREST, LINEAR, NEAREST, 0};
    const json_t *json = rf_gltf_get_root_element(
        gltf, "samplers", rf_gltf_get_index(gltf, texture, "sampler", rf_gltf_count_elements(gltf, "samplers")));
    int min_filter = rf_gltf_get_int_enum(gltf, json, "minFilter", filters, LINEAR_MIPMAP_LINEAR);
    int wrap_s = rf_gltf_get_int_enum(gltf, json, "wrapS", wraps, wraps[WRAP_REPEAT]);
    int wrap_t = rf_gltf_get_int_enum(gltf, json, "wrapT", wraps, wraps[WRAP_REPEAT]);
    int mag_filter = rf_gltf_get_int_enum(gltf, json, "magFilter", filters, LINEAR);
    return (struct sampler){.wrap = {(enum wrap_mode)wrap_s, (enum wrap_mode)wrap_t},
                            .mipmap_mode = (enum mipmap_mode)(min_filter / 2),
                            .mag_nearest = mag_filter % 2,
                            .min_nearest = min_filter % 2};
}

// Returns GLTF_NONE for a texture without an image.
static size_t get_image_index(struct gltf_importer *gltf, const json_t *texture) {
    const json_t *const owners[] = {rf_gltf_get_extension(gltf, texture, "EXT_texture_webp"),
                                    rf_gltf_get_extension(gltf, texture, "EXT_texture_avif"), texture};
    size_t image = GLTF_NONE;
    for (size_t i = 0; i < ARRAY_SIZE(owners) && image == GLTF_NONE; i++)
        image = rf_gltf_get_index(gltf, owners[i], "source", rf_gltf_count_elements(gltf, "images"));
    if (image == GLTF_NONE && rf_gltf_get_extension(gltf, texture, "KHR_texture_basisu"))
        rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FORMAT, texture, nullptr,
                     "the only image is KTX2, which is not supported; install KTX-Software, and convert the model "
                     "with: npx @gltf-transform/cli "
                     "ktxdecompress %s converted.glb",
                     rf_import_quote_path(gltf->importer));
    const json_t *extensions = rf_gltf_get_object(gltf, texture, "extensions");
    if (image == GLTF_NONE && json_object_size(extensions))
        rf_gltf_fail(gltf, RF_ERROR_UNSUPPORTED_FORMAT, texture, nullptr,
                     "the only image requires %s, which is not supported; export with PNG, JPEG, WebP or AVIF images",
                     json_object_iter_key(json_object_iter((json_t *)extensions)));
    return image;
}

static void request_map(const struct material_reader *reader, const json_t *texture_info, enum material_map map) {
    struct gltf_importer *gltf = reader->gltf;
    const json_t *json = rf_gltf_get_root_element(
        gltf, "textures", rf_gltf_require_index(gltf, texture_info, "index", rf_gltf_count_elements(gltf, "textures")));
    size_t index = get_image_index(gltf, json);
    const json_t *image = rf_gltf_get_root_element(gltf, "images", index);
    if (!image)
        return;
    struct texture_request *request = &reader->maps->requests[reader->maps->count];
    auto source = &reader->maps->sources[reader->maps->count++];
    source->map = map;
    source->image = image;
    snprintf(source->embedded_name, sizeof source->embedded_name, "%zu", index);
    *request =
        (struct texture_request){.name = source->embedded_name,
                                 .usage = rf_material_map_is_color(map) ? TEXTURE_USAGE_COLOR : TEXTURE_USAGE_DATA};
    request->sampler = read_sampler(gltf, json);
    request->embedded = json_object_get(image, "bufferView") ? rf_gltf_get_buffer_view(gltf, image)
                                                             : rf_gltf_resolve_uri(gltf, image, &request->name);
}

static void load_maps(const struct material_reader *reader) {
    struct map_requests *maps = reader->maps;
    struct importer *importer = reader->gltf->importer;
    rf_import_decode_textures(importer, maps->requests, maps->count);
    for (size_t i = 0; i < maps->count; i++)
        rf_gltf_check_result(
            reader->gltf, maps->sources[i].image,
            rf_import_texture(importer, maps->requests[i], &reader->material->maps[maps->sources[i].map]));
    maps->count = 0;
}

// Converts from glTF's top-left UV origin to a bottom-left origin.
static struct uv_transform read_uv_transform(struct gltf_importer *gltf, const json_t *json) {
    struct uv_transform transform = UV_IDENTITY;
    rf_gltf_get_floats(gltf, json, "scale", transform.scale.raw, 2);
    rf_gltf_get_floats(gltf, json, "offset", transform.offset.raw, 2);
    transform.rotation = rf_gltf_get_float(gltf, json, "rotation", 0);
    transform.offset = VEC2(transform.offset.x + sinf(transform.rotation) * transform.scale.y,
                            1 - transform.offset.y - cosf(transform.rotation) * transform.scale.y);
    return transform;
}

// Returns the textureInfo object, which may hold a scale or strength, or nullptr.
static const json_t *read_map(const struct material_reader *reader, const json_t *object, const char *key,
                              enum material_map map) {
    struct gltf_importer *gltf = reader->gltf;
    struct gltf_material *result = reader->result;
    const json_t *texture_info = rf_gltf_get_object(gltf, object, key),
                 *transform = rf_gltf_get_extension(gltf, texture_info, "KHR_texture_transform");
    if (!texture_info)
        return nullptr;
    size_t uv_set = rf_gltf_get_uint(gltf, transform, "texCoord", rf_gltf_get_uint(gltf, texture_info, "texCoord", 0)),
           slot = 0;
    while (slot < MIN(result->uv_set_count, ARRAY_SIZE(result->uv_sets)) && result->uv_sets[slot] != uv_set)
        slot++;
    if (slot == ARRAY_SIZE(result->uv_sets))
        rf_gltf_fail(gltf, RF_ERROR_LIMIT_EXCEEDED, texture_info, "texCoord",
                     "TEXCOORD_%zu is the material's third UV set; the limit is 2", uv_set);
    result->uv_sets[slot] = uv_set;
    result->uv_set_count = MAX(result->uv_set_count, slot + 1);
    reader->uv_mappings[map].transform = read_uv_transform(gltf, transform);
    reader->uv_mappings[map].uses_second_uv = slot;
    request_map(reader, texture_info, map);
    return texture_info;
}

static float read_unit_float(struct gltf_importer *gltf, const json_t *object, const char *key, float default_value) {
    return glm_clamp_zo(rf_gltf_get_float(gltf, object, key, default_value));
}

static float read_nonnegative_float(struct gltf_importer *gltf, const json_t *object, const char *key,
                                    float default_value) {
    return glm_max(rf_gltf_get_float(gltf, object, key, default_value), 0);
}

static void read_base_color(const struct material_reader *reader, const json_t *object, const char *factor_key,
                            const char *texture_key) {
    vec4s color = VEC4(1, 1, 1, 1);
    rf_gltf_get_floats(reader->gltf, object, factor_key, color.raw, 4);
    reader->material->color = glms_vec3_clamp(glms_vec3(color), 0, FLT_MAX);
    reader->material->opacity = glm_clamp_zo(color.w);
    read_map(reader, object, texture_key, MAP_COLOR);
}

// An ior of 0 means infinity, which makes F0 equal to the specular color.
static void read_specular_glossiness(const struct material_reader *reader, const json_t *json) {
    struct material *material = reader->material;
    read_base_color(reader, json, "diffuseFactor", "diffuseTexture");
    material->ior = 0;
    material->roughness = 1 - read_unit_float(reader->gltf, json, "glossinessFactor", 1);
    rf_gltf_get_floats(reader->gltf, json, "specularFactor", material->specular_color.raw, 3);
    read_map(reader, json, "specularGlossinessTexture", MAP_SPECULAR_COLOR);
    load_maps(reader);
    material->maps[MAP_GLOSSINESS] = material->maps[MAP_SPECULAR_COLOR];
    reader->uv_mappings[MAP_GLOSSINESS] = reader->uv_mappings[MAP_SPECULAR_COLOR];
}

static void read_specular(const struct material_reader *reader, const json_t *json) {
    reader->material->specular = read_unit_float(reader->gltf, json, "specularFactor", 1);
    rf_gltf_get_floats(reader->gltf, json, "specularColorFactor", reader->material->specular_color.raw, 3);
    read_map(reader, json, "specularTexture", MAP_SPECULAR);
    read_map(reader, json, "specularColorTexture", MAP_SPECULAR_COLOR);
}

static void read_ior(const struct material_reader *reader, const json_t *json) {
    float ior = rf_gltf_get_float(reader->gltf, json, "ior", DEFAULT_IOR);
    reader->material->ior = ior == 0 ? 0 : glm_max(ior, 1);
}

static void read_emissive_strength(const struct material_reader *reader, const json_t *json) {
    reader->material->emissive_intensity = read_nonnegative_float(reader->gltf, json, "emissiveStrength", 1);
}

static void read_sheen(const struct material_reader *reader, const json_t *json) {
    rf_gltf_get_floats(reader->gltf, json, "sheenColorFactor", reader->material->sheen_color.raw, 3);
    reader->material->sheen_roughness = read_unit_float(reader->gltf, json, "sheenRoughnessFactor", 0);
    read_map(reader, json, "sheenColorTexture", MAP_SHEEN_COLOR);
    read_map(reader, json, "sheenRoughnessTexture", MAP_SHEEN_ROUGHNESS);
}

static void read_clearcoat(const struct material_reader *reader, const json_t *json) {
    struct material *material = reader->material;
    material->clearcoat = read_unit_float(reader->gltf, json, "clearcoatFactor", 0);
    material->clearcoat_roughness = read_unit_float(reader->gltf, json, "clearcoatRoughnessFactor", 0);
    read_map(reader, json, "clearcoatTexture", MAP_CLEARCOAT);
    read_map(reader, json, "clearcoatRoughnessTexture", MAP_CLEARCOAT_ROUGHNESS);
    material->clearcoat_normal_scale = rf_gltf_get_float(
        reader->gltf, read_map(reader, json, "clearcoatNormalTexture", MAP_CLEARCOAT_NORMAL), "scale", 1);
}

static void read_iridescence(const struct material_reader *reader, const json_t *json) {
    struct material *material = reader->material;
    vec2s *thickness = &material->iridescence_thickness;
    material->iridescence = read_unit_float(reader->gltf, json, "iridescenceFactor", 0);
    material->iridescence_ior =
        glm_max(rf_gltf_get_float(reader->gltf, json, "iridescenceIor", material->iridescence_ior), 1);
    *thickness = VEC2(read_nonnegative_float(reader->gltf, json, "iridescenceThicknessMinimum", thickness->x),
                      read_nonnegative_float(reader->gltf, json, "iridescenceThicknessMaximum", thickness->y));
    read_map(reader, json, "iridescenceTexture", MAP_IRIDESCENCE);
    read_map(reader, json, "iridescenceThicknessTexture", MAP_IRIDESCENCE_THICKNESS);
}

static void read_anisotropy(const struct material_reader *reader, const json_t *json) {
    reader->material->anisotropy = read_unit_float(reader->gltf, json, "anisotropyStrength", 0);
    reader->material->anisotropy_rotation = rf_gltf_get_float(reader->gltf, json, "anisotropyRotation", 0);
    read_map(reader, json, "anisotropyTexture", MAP_ANISOTROPY);
}

static void read_transmission(const struct material_reader *reader, const json_t *json) {
    reader->material->transmission = read_unit_float(reader->gltf, json, "transmissionFactor", 0);
    read_map(reader, json, "transmissionTexture", MAP_TRANSMISSION);
}

static void read_volume(const struct material_reader *reader, const json_t *json) {
    struct material *material = reader->material;
    float distance = rf_gltf_get_float(reader->gltf, json, "attenuationDistance", 0);
    material->thickness = read_nonnegative_float(reader->gltf, json, "thicknessFactor", 0);
    material->attenuation_distance = distance > 0 ? distance : INFINITY;
    rf_gltf_get_floats(reader->gltf, json, "attenuationColor", material->attenuation_color.raw, 3);
    read_map(reader, json, "thicknessTexture", MAP_THICKNESS);
}

static void read_dispersion(const struct material_reader *reader, const json_t *json) {
    reader->material->dispersion = read_nonnegative_float(reader->gltf, json, "dispersion", 0);
}

static const struct {
    const char *name;
    void (*read)(const struct material_reader *reader, const json_t *json);
} material_extensions[] = {
    {"KHR_materials_specular", read_specular},
    {"KHR_materials_ior", read_ior},
    {"KHR_materials_emissive_strength", read_emissive_strength},
    {"KHR_materials_sheen", read_sheen},
    {"KHR_materials_clearcoat", read_clearcoat},
    {"KHR_materials_iridescence", read_iridescence},
    {"KHR_materials_anisotropy", read_anisotropy},
    {"KHR_materials_transmission", read_transmission},
    {"KHR_materials_volume", read_volume},
    {"KHR_materials_dispersion", read_dispersion},
};

bool rf_gltf_supports_material_extension(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(material_extensions); i++)
        if (strcmp(material_extensions[i].name, name) == 0)
            return true;
    return false;
}

static void read_shading(const struct material_reader *reader) {
    struct gltf_importer *gltf = reader->gltf;
    struct material *material = reader->material;
    const json_t *json = reader->json, *pbr = rf_gltf_get_object(gltf, json, "pbrMetallicRoughness"),
                 *specular_glossiness = rf_gltf_get_extension(gltf, json, "KHR_materials_pbrSpecularGlossiness");
    if (specular_glossiness)
        read_specular_glossiness(reader, specular_glossiness);
    else
        read_base_color(reader, pbr, "baseColorFactor", "baseColorTexture");
    if (rf_gltf_get_extension(gltf, json, "KHR_materials_unlit")) {
        material->shading_model = SHADING_MODEL_UNLIT;
        return;
    }
    if (!specular_glossiness) {
        material->metalness = read_unit_float(gltf, pbr, "metallicFactor", 1);
        material->roughness = read_unit_float(gltf, pbr, "roughnessFactor", 1);
        read_map(reader, pbr, "metallicRoughnessTexture", MAP_METAL_ROUGHNESS);
    }
    material->normal_scale = rf_gltf_get_float(gltf, read_map(reader, json, "normalTexture", MAP_NORMAL), "scale", 1);
    material->occlusion_strength =
        read_unit_float(gltf, read_map(reader, json, "occlusionTexture", MAP_OCCLUSION), "strength", 1);
    rf_gltf_get_floats(gltf, json, "emissiveFactor", material->emissive.raw, 3);
    if (glms_vec3_max(material->emissive) > 0)
        read_map(reader, json, "emissiveTexture", MAP_EMISSIVE);
    for (size_t i = 0; i < ARRAY_SIZE(material_extensions); i++)
        if (rf_gltf_get_extension(gltf, json, material_extensions[i].name))
            material_extensions[i].read(reader, rf_gltf_get_extension(gltf, json, material_extensions[i].name));
}

// An unnamed material is "materialN" after its index in the file, and the default material is "default".
static const char *read_material_name(const struct gltf_importer *gltf, const json_t *json, size_t index) {
    const char *name = json ? rf_json_get_string_member(json, "name") : "default";
    char default_name[32];
    snprintf(default_name, sizeof default_name, "material%zu", index);
    return rf_import_copy_name(gltf->importer, *name ? name : default_name);
}

static void read_material(struct gltf_importer *gltf, size_t index, struct gltf_material *result) {
    static const char *const modes[] = {
        [BLEND_OPAQUE] = "OPAQUE", [BLEND_MASK] = "MASK", [BLEND_ALPHA] = "BLEND", nullptr};
    struct material *material = rf_scene_add_material(gltf->importer->scene);
    const json_t *json = rf_gltf_get_root_element(gltf, "materials", index);
    material->name = read_material_name(gltf, json, index);
    struct material_reader reader = {
        .gltf = gltf, .json = json, .result = result, .material = material, .maps = &(struct map_requests){}};
    reader.uv_mappings = rf_gltf_allocate_persistent(gltf, json, MAP_COUNT, sizeof *reader.uv_mappings);
    read_shading(&reader);
    load_maps(&reader);
    rf_material_set_uv_mappings(material, reader.uv_mappings);
    material->blend = (enum blend_mode)rf_gltf_get_string_enum(gltf, json, "alphaMode", modes, "OPAQUE");
    material->alpha_cutoff = read_nonnegative_float(gltf, json, "alphaCutoff", material->alpha_cutoff);
    material->double_sided = rf_gltf_get_bool(gltf, json, "doubleSided", false);
    result->material = material;
    result->has_unit_alpha = material->blend == BLEND_ALPHA && material->opacity == 1 &&
                             !(material->maps[MAP_COLOR] && rf_texture_has_transparency(material->maps[MAP_COLOR]));
}

// Returns the object whose "material" applies: the requested variant's mapping, or else `primitive`.
static const json_t *find_variant_mapping(struct gltf_importer *gltf, const json_t *primitive) {
    const json_t *mappings =
        rf_gltf_get_array(gltf, rf_gltf_get_extension(gltf, primitive, "KHR_materials_variants"), "mappings");
    for (size_t m = 0; gltf->variant_index != GLTF_NONE && m < json_array_size(mappings); m++) {
        const json_t *mapping = rf_gltf_get_element(gltf, mappings, m),
                     *variants = rf_gltf_get_array(gltf, mapping, "variants");
        for (size_t i = 0; i < json_array_size(variants); i++)
            if (rf_gltf_get_index_at(gltf, variants, i, gltf->importer->model->variants.count) == gltf->variant_index)
                return mapping;
    }
    return primitive;
}

const struct gltf_material *rf_gltf_get_material(struct gltf_importer *gltf, const json_t *primitive) {
    size_t count = rf_gltf_count_elements(gltf, "materials"),
           index = rf_gltf_get_index(gltf, find_variant_mapping(gltf, primitive), "material", count);
    if (!gltf->materials)
        gltf->materials = rf_gltf_allocate_scratch(gltf, primitive, count + 1, sizeof *gltf->materials);
    struct gltf_material *result = &gltf->materials[MIN(index, count)]; // the last slot is the default material
    if (!result->material)
        read_material(gltf, index, result);
    return result;
}

void rf_gltf_read_variants(struct gltf_importer *gltf) {
    const json_t *variants =
        rf_gltf_get_array(gltf, rf_gltf_get_extension(gltf, gltf->root, "KHR_materials_variants"), "variants");
    struct string_list *names = &gltf->importer->model->variants;
    for (size_t i = 0; i < json_array_size(variants); i++)
        rf_string_list_append(names, rf_gltf_get_string(gltf, rf_gltf_get_element(gltf, variants, i), "name", ""));
    const char *requested_name = gltf->importer->request.variant;
    gltf->variant_index = requested_name ? rf_string_list_resolve_index(names, requested_name) : GLTF_NONE;
}
