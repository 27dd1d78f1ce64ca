#include "model/threemf_mesh.h"

#include "model/import_texture.h"
#include "model/threemf_material.h"
#include "model/threemf_paint.h"

// The distance between a surface and each decal above it, relative to the object's radius.
static constexpr float OVERLAY_SPACING = 5e-4F;

// The color of a triangle, or of a decal above it: its corners' colors times an optional texture.
struct surface_layer {
    const struct threemf_resource *texture;
    const struct threemf_display *display;
    bool has_properties, has_filament_color;
    vec4s colors[3];
    vec2s uvs[3];
};

struct mesh_converter {
    struct importer *importer;
    struct rf_error *error; // of the current triangle
    const struct threemf_part *part;
    const struct threemf_resource *object;
    const struct threemf_project *project;
    struct threemf_submesh_list *submeshes;
    float overlay_distance, thickness;
    bool has_warned;
    LIST(struct threemf_painted_triangle) painted_triangles; // of the submesh that has filament colors
    LIST(struct surface_layer) layers;                       // of the current triangle, from the lowest
};

// A display group has one entry for each value of `group`, or one for all.
static const struct threemf_display *find_display(const struct threemf_part *part, const struct threemf_resource *group,
                                                  uint32_t index) {
    uint32_t id = index < group->display_ids.count ? group->display_ids.items[index] : group->display_id;
    const struct threemf_resource *resource = id == THREEMF_NONE ? nullptr : rf_threemf_find_resource(part, id);
    if (!resource || !resource->displays.count)
        return nullptr;
    return &resource->displays.items[MIN(index, resource->displays.count - 1)];
}

static bool read_layer(const struct mesh_converter *converter, uint32_t group_id, const uint32_t indices[3],
                       struct surface_layer *layer) {
    const struct threemf_resource *group = rf_threemf_find_resource(converter->part, group_id);
    bool is_textured = group && group->kind == THREEMF_TEXTURE_GROUP;
    *layer = (struct surface_layer){
        .texture = is_textured ? rf_threemf_find_resource(converter->part, group->texture_id) : nullptr,
        .display = group ? find_display(converter->part, group, *indices) : nullptr,
        .has_properties = true};
    bool is_translucent = layer->display && layer->display->kind == THREEMF_TRANSLUCENT; // tinted by its attenuation
    if (is_textured && (!layer->texture || !layer->texture->part_name))
        return FAIL(converter->error, RF_ERROR_UNKNOWN_NAME, "the texture %u is not defined", group->texture_id);
    for (int corner = 0; corner < 3; corner++) {
        if (!group || indices[corner] >= group->values.count)
            return FAIL(converter->error, RF_ERROR_UNKNOWN_NAME,
                        "the material, color or UV %u of the property group %u is not defined", indices[corner],
                        group_id);
        vec4s value = group->values.items[indices[corner]];
        layer->colors[corner] = is_textured || is_translucent ? VEC4(1, 1, 1, 1) : value;
        layer->uvs[corner] = is_textured ? VEC2(value.x, value.y) : VEC2(0, 0);
        // Only a base material can make the lowest layer translucent. Some exporters write an alpha of 0 for opaque.
        if (!converter->layers.count && (group->kind != THREEMF_BASE_MATERIALS || value.w == 0))
            layer->colors[corner].w = 1;
    }
    return true;
}

static bool multiply_layer(struct mesh_converter *converter, const struct surface_layer *factor) {
    LIST_FOR_EACH (layer, converter->layers) {
        if (layer->texture && factor->texture)
            return FAIL(converter->error, RF_ERROR_UNSUPPORTED_FEATURE,
                        "the product of two textures is not supported; bake them into one");
        for (int corner = 0; corner < 3; corner++) {
            layer->colors[corner] =
                glms_vec4_mul(layer->colors[corner], glms_vec4(glms_vec3(factor->colors[corner]), 1));
            layer->uvs[corner] = factor->texture ? factor->uvs[corner] : layer->uvs[corner];
        }
        layer->texture = factor->texture ? factor->texture : layer->texture;
        layer->display = layer->display ? layer->display : factor->display;
    }
    return true;
}

// A layer becomes a decal, unless neither it nor the only one below has a texture or display properties.
static void mix_layer(struct mesh_converter *converter, const struct surface_layer *layer) {
    struct surface_layer *lowest = converter->layers.items;
    if (converter->layers.count != 1 || lowest->texture || layer->texture || lowest->display || layer->display) {
        LIST_PUSH(converter->layers, *layer);
        return;
    }
    for (int corner = 0; corner < 3; corner++)
        lowest->colors[corner] = glms_vec4_lerp(lowest->colors[corner], glms_vec4(glms_vec3(layer->colors[corner]), 1),
                                                layer->colors[corner].w);
}

static bool read_multi_property(struct mesh_converter *converter, const struct threemf_resource *group,
                                const struct threemf_triangle *triangle) {
    for (size_t layer_index = 0; layer_index < group->layers.count; layer_index++) {
        uint32_t indices[3];
        for (int corner = 0; corner < 3; corner++) {
            size_t offset = triangle->property_indices[corner] * group->layers.count + layer_index;
            if (offset >= group->layer_indices.count)
                return FAIL(converter->error, RF_ERROR_UNKNOWN_NAME,
                            "the multi-property %u of the group %u is not defined", triangle->property_indices[corner],
                            group->id);
            indices[corner] = group->layer_indices.items[offset];
        }
        struct surface_layer layer;
        if (!read_layer(converter, group->layers.items[layer_index].group_id, indices, &layer))
            return false;
        if (!group->layers.items[layer_index].is_multiplied)
            mix_layer(converter, &layer);
        else if (!multiply_layer(converter, &layer))
            return false;
    }
    return true;
}

static bool read_properties(struct mesh_converter *converter, const struct threemf_triangle *triangle) {
    struct surface_layer layer = {.colors = {VEC4(1, 1, 1, 1), VEC4(1, 1, 1, 1), VEC4(1, 1, 1, 1)}};
    converter->layers.count = 0;
    if (triangle->group_id != THREEMF_NONE) {
        const struct threemf_resource *group = rf_threemf_find_resource(converter->part, triangle->group_id);
        if (group && group->layers.count)
            return read_multi_property(converter, group, triangle);
        if (!read_layer(converter, triangle->group_id, triangle->property_indices, &layer))
            return false;
    }
    LIST_PUSH(converter->layers, layer);
    return true;
}

static struct threemf_submesh *ensure_submesh(const struct mesh_converter *converter, struct threemf_submesh key) {
    LIST_FOR_EACH (submesh, *converter->submeshes)
        if (submesh->texture == key.texture && submesh->overlay_index == key.overlay_index &&
            submesh->display == key.display && submesh->has_properties == key.has_properties &&
            submesh->has_filament_colors == key.has_filament_colors)
            return submesh;
    key.mesh = rf_scene_add_mesh(converter->importer->scene);
    key.material = rf_import_add_default_material(converter->importer, key.has_properties);
    return LIST_ADD(*converter->submeshes, key);
}

static void add_triangle(struct mesh_converter *converter, const struct threemf_triangle *triangle,
                         size_t overlay_index) {
    const struct surface_layer *layer = &converter->layers.items[overlay_index];
    struct threemf_submesh *submesh =
        ensure_submesh(converter, (struct threemf_submesh){.texture = layer->texture,
                                                           .overlay_index = overlay_index,
                                                           .display = layer->display,
                                                           .has_properties = layer->has_properties,
                                                           .has_filament_colors = layer->has_filament_color});
    vec3s positions[3];
    for (int corner = 0; corner < 3; corner++)
        positions[corner] = converter->object->positions.items[triangle->vertex_indices[corner]];
    vec3s normal = rf_vec3_normalize_safe(
        glms_vec3_cross(glms_vec3_sub(positions[1], positions[0]), glms_vec3_sub(positions[2], positions[0])));
    uint32_t first = (uint32_t)submesh->mesh->vertices.count;
    for (int corner = 0; corner < 3; corner++) {
        LIST_PUSH(submesh->mesh->vertices,
                  (struct vertex){.position = glms_vec3_muladds(
                                      normal, (float)overlay_index * converter->overlay_distance, positions[corner]),
                                  .uv = layer->uvs[corner],
                                  .color = layer->colors[corner]});
        if (layer->colors[corner].w < 1)
            submesh->material->blend = BLEND_ALPHA;
    }
    size_t index_count = submesh->mesh->indices.count;
    rf_mesh_add_triangle(submesh->mesh, first, first + 1, first + 2);
    if (layer->has_filament_color && triangle->paint_offset != THREEMF_NONE &&
        submesh->mesh->indices.count > index_count)
        LIST_PUSH(converter->painted_triangles,
                  (struct threemf_painted_triangle){.triangle_index = index_count / 3,
                                                    .is_prusa_code = converter->object->has_prusa_paint,
                                                    .code = (const char *)converter->object->paint_codes.items +
                                                            triangle->paint_offset});
}

// A triangle with an undefined property gets the default material.
static bool select_layers(struct mesh_converter *converter, struct threemf_triangle triangle, uint32_t filament) {
    if (converter->project && (triangle.group_id == THREEMF_NONE || triangle.paint_offset != THREEMF_NONE)) {
        vec4s color =
            rf_threemf_project_get_color(converter->project, filament, *converter->project->filament_colors.items);
        converter->layers.count = 0;
        LIST_PUSH(converter->layers, (struct surface_layer){.has_properties = true,
                                                            .has_filament_color = true,
                                                            .colors = {color, color, color}});
        return true;
    }
    while (!read_properties(converter, &triangle)) {
        if (converter->error->code != RF_ERROR_UNKNOWN_NAME)
            return FAIL(converter->importer->error, converter->error->code, "object %u: %s", converter->object->id,
                        converter->error->message);
        if (!converter->has_warned)
            rf_import_warn(converter->importer, "object %u: %s; the default gray is used", converter->object->id,
                           converter->error->message);
        converter->has_warned = true;
        triangle.group_id = THREEMF_NONE;
    }
    return true;
}

static bool convert_triangles(struct mesh_converter *converter, const struct threemf_object_settings *settings) {
    struct threemf_volume volume = {};
    for (uint32_t index = 0; index < converter->object->triangles.count; index++) {
        const struct threemf_triangle *triangle = &converter->object->triangles.items[index];
        if (!index || index > volume.last_triangle)
            volume = rf_threemf_project_get_volume(settings, converter->object->id, index);
        if (volume.is_hidden)
            continue;
        if (!select_layers(converter, *triangle, volume.filament))
            return false;
        for (size_t i = 0; i < converter->layers.count; i++)
            add_triangle(converter, triangle, i);
    }
    return true;
}

static bool finalize_submesh(const struct mesh_converter *converter, const struct threemf_submesh *submesh) {
    struct importer *importer = converter->importer;
    struct material *material = submesh->material;
    if (submesh->texture && !rf_threemf_load_color_map(importer, submesh->texture, material))
        return false;
    if (submesh->overlay_index && material->blend != BLEND_ALPHA)
        material->blend = rf_import_infer_blend_mode(material->maps[MAP_COLOR]);
    if (submesh->display &&
        !rf_threemf_apply_display(importer, converter->part, submesh->display, converter->thickness, material))
        return false;
    if (!submesh->has_filament_colors || !converter->painted_triangles.count)
        return rf_import_finalize_mesh(importer, submesh->mesh, NORMALS_SMOOTH, false);
    rf_mesh_compute_smooth_normals(submesh->mesh); // before the subdivision, whose vertices would be shaded flat
    if (!rf_threemf_apply_paint(importer, converter->project, submesh->mesh, converter->painted_triangles.items,
                                converter->painted_triangles.count))
        return false;
    return rf_import_finalize_mesh(importer, submesh->mesh, NORMALS_WELDED, false);
}

static void finish_converter(struct mesh_converter *converter) {
    LIST_FREE(converter->layers);
    LIST_FREE(converter->painted_triangles);
}

bool rf_threemf_convert_mesh(struct importer *importer, struct threemf_mesh_source source,
                             struct threemf_submesh_list *submeshes) {
    struct aabb bounds = AABB_EMPTY;
    LIST_FOR_EACH (position, source.object->positions)
        rf_aabb_add_point(&bounds, *position);
    [[gnu::cleanup(finish_converter)]] struct mesh_converter converter = {
        .importer = importer,
        .error = &(struct rf_error){},
        .part = source.part,
        .object = source.object,
        .project = source.project,
        .submeshes = submeshes,
        .overlay_distance = OVERLAY_SPACING * rf_aabb_get_bounding_sphere(bounds).radius,
        .thickness = glms_vec3_min(glms_vec3_sub(bounds.max, bounds.min))};
    if (!convert_triangles(&converter, source.settings))
        return false;
    LIST_FOR_EACH (submesh, *submeshes)
        if (!finalize_submesh(&converter, submesh))
            return false;
    return true;
}
