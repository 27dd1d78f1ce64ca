#include "model/threemf_material.h"

#include "model/import_texture.h"

static bool load_map(struct importer *importer, const struct threemf_resource *texture, struct texture_request request,
                     const struct texture **map) {
    char *referrer_path = rf_string_format("%s/", importer->path);
    request.name = texture->part_name + (*texture->part_name == '/');
    request.referrer_path = referrer_path;
    bool ok = rf_import_texture(importer, request, map);
    free(referrer_path);
    return ok;
}

bool rf_threemf_load_color_map(struct importer *importer, const struct threemf_resource *texture,
                               struct material *material) {
    return load_map(importer, texture, (struct texture_request){.sampler = texture->sampler},
                    &material->maps[MAP_COLOR]);
}

// Two maps that share an image are in different channels. All maps use the sampler of the color map.
static bool load_display_maps(struct importer *importer, const struct threemf_part *part,
                              const struct threemf_display *display, struct material *material) {
    static const struct {
        enum material_map map;
        enum source_channel own_channel, shared_channel;
    } layouts[][2] = {
        [THREEMF_METALLIC] = {{MAP_METALNESS, SOURCE_RED, SOURCE_GREEN}, {MAP_ROUGHNESS, SOURCE_RED, SOURCE_RED}},
        [THREEMF_SPECULAR] = {{MAP_SPECULAR_COLOR}, {MAP_GLOSSINESS, SOURCE_RED, SOURCE_ALPHA}}};
    bool is_shared = display->texture_ids[0] == display->texture_ids[1];
    for (size_t i = 0; i < 2; i++) {
        if (display->texture_ids[i] == THREEMF_NONE)
            continue;
        const struct threemf_resource *texture = rf_threemf_find_resource(part, display->texture_ids[i]);
        if (!texture || !texture->part_name)
            return FAIL(importer->error, RF_ERROR_UNKNOWN_NAME, "the texture %u of a display property is not defined",
                        display->texture_ids[i]);
        auto layout = layouts[display->kind][i];
        struct texture_request request = {
            .usage = rf_material_map_is_color(layout.map) ? TEXTURE_USAGE_COLOR : TEXTURE_USAGE_DATA,
            .conversion.source_channel = is_shared ? layout.shared_channel : layout.own_channel,
            .sampler = material->maps[MAP_COLOR] ? material->maps[MAP_COLOR]->sampler : texture->sampler};
        if (!load_map(importer, texture, request, &material->maps[layout.map]))
            return false;
    }
    return true;
}

// By the Beer-Lambert law, the transmittance over a distance d is exp(-attenuation × d).
static void make_translucent(const struct threemf_display *display, float thickness, struct material *material) {
    float max_attenuation = glms_vec3_max(display->attenuation);
    material->transmission = 1;
    material->thickness = thickness;
    material->ior = display->ior;
    material->double_sided = false;
    if (max_attenuation <= 0)
        return;
    material->attenuation_distance = 1 / max_attenuation;
    for (int c = 0; c < 3; c++)
        material->attenuation_color.raw[c] = expf(-fmaxf(display->attenuation.raw[c], 0) / max_attenuation);
}

bool rf_threemf_apply_display(struct importer *importer, const struct threemf_part *part,
                              const struct threemf_display *display, float thickness, struct material *material) {
    material->roughness = display->roughness;
    if (display->kind == THREEMF_TRANSLUCENT) {
        make_translucent(display, thickness, material);
        return true;
    }
    material->color = display->color_factor;
    material->metalness = display->metalness;
    if (display->kind == THREEMF_SPECULAR) {
        material->ior = 0; // infinite, which makes F0 equal to the specular color
        material->specular_color = display->specular_color;
    }
    return load_display_maps(importer, part, display, material);
}
