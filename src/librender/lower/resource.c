#include "lower/resource.h"

#include "scene/texture_alpha.h"

// Each texture has a key for each texel_decode, and then this many for masks with different thresholds.
static constexpr texture_key MASK_KEY_COUNT = 13;

static_assert(ATTRIBUTE_COUNT <= MAX_VERTEX_ATTRIBUTES);

// Stream 0 holds struct vertex, and stream 1 holds struct vertex_extra.
static const struct vertex_layout mesh_layout = {
    .strides = {sizeof(struct vertex), sizeof(struct vertex_extra)},
    .attributes = {[ATTRIBUTE_POSITION] = {0, 3, offsetof(struct vertex, position)},
                   [ATTRIBUTE_NORMAL] = {0, 3, offsetof(struct vertex, normal)},
                   [ATTRIBUTE_UV] = {0, 2, offsetof(struct vertex, uv)},
                   [ATTRIBUTE_COLOR] = {0, 4, offsetof(struct vertex, color)},
                   [ATTRIBUTE_TANGENT] = {1, 4, offsetof(struct vertex_extra, tangent)},
                   [ATTRIBUTE_SECOND_UV] = {1, 2, offsetof(struct vertex_extra, second_uv)}}};

struct sampler_desc rf_resource_describe_sampler(struct sampler sampler) {
    static const enum sampler_wrap wraps[] = {
        [WRAP_REPEAT] = SAMPLER_REPEAT, [WRAP_CLAMP] = SAMPLER_CLAMP, [WRAP_MIRROR] = SAMPLER_MIRROR};
    static const enum mip_filter filters[] = {
        [MIPMAP_LINEAR] = MIP_FILTER_LINEAR, [MIPMAP_NEAREST] = MIP_FILTER_NEAREST, [MIPMAP_NONE] = MIP_FILTER_NONE};
    return (struct sampler_desc){.wrap_u = wraps[sampler.wrap[0]],
                                 .wrap_v = wraps[sampler.wrap[1]],
                                 .mip_filter = filters[sampler.mipmap_mode],
                                 .mag_nearest = sampler.mag_nearest,
                                 .min_nearest = sampler.min_nearest};
}

struct texture_desc rf_resource_describe_texture(const struct texture *texture, enum texel_decode decode) {
    return (struct texture_desc){.key = TEXTURE_KEY_FIRST_SCENE +
                                        (texture_key)texture->index * (TEXEL_DECODE_COUNT + MASK_KEY_COUNT) +
                                        (texture_key)decode,
                                 .version = texture->revision,
                                 .shape = texture->is_cube_map ? TEXTURE_SHAPE_CUBE
                                          : texture->depth     ? TEXTURE_SHAPE_3D
                                                               : TEXTURE_SHAPE_2D,
                                 .format = texture->is_hdr && !texture->depth ? PIXEL_RGB9_E5
                                           : decode != TEXEL_DECODE_NONE      ? PIXEL_SRGB8_ALPHA8
                                                                              : PIXEL_RGBA8,
                                 .sampler = rf_resource_describe_sampler(texture->sampler),
                                 .width = texture->width,
                                 .height = texture->height,
                                 .depth = texture->depth,
                                 .pixels = texture->pixels,
                                 .mip_source = texture->uses_driver_mipmaps ? nullptr : texture,
                                 .is_premultiplied = decode == TEXEL_DECODE_PREMULTIPLIED};
}

static bool is_texture_bound(const struct command_list *commands, texture_key key) {
    LIST_FOR_EACH (binding, commands->bindings)
        if (binding->texture == key)
            return true;
    return false;
}

struct texture_desc rf_resource_describe_mask(const struct command_list *commands, const struct texture *texture,
                                              uint8_t threshold) {
    struct texture_desc desc = rf_resource_describe_texture(texture, TEXEL_DECODE_PREMULTIPLIED);
    desc.mask_threshold = threshold;
    desc.version = desc.version << 8 | threshold;
    texture_key first = desc.key + 1, last = desc.key + MASK_KEY_COUNT;
    for (desc.key = first; desc.key <= last; desc.key++)
        if (desc.key >= commands->textures.count || !commands->textures.items[desc.key].key ||
            commands->textures.items[desc.key].version == desc.version)
            return desc;
    for (desc.key = first; desc.key < last && is_texture_bound(commands, desc.key);)
        desc.key++;
    return desc;
}

void *rf_resource_premultiply_alpha(const void *mip_source, uint8_t mask_threshold) {
    return rf_texture_premultiply_alpha(mip_source, mask_threshold);
}

void *rf_resource_downsample_level(const void *mip_source, const void *pixels, int width, int height) {
    return rf_texture_downsample_level(mip_source, pixels, width, height);
}

struct geometry_desc rf_resource_describe_mesh(const struct mesh *mesh, bool is_persistent) {
    static const enum primitive_type types[] = {[TOPOLOGY_TRIANGLES] = PRIMITIVE_TYPE_TRIANGLES,
                                                [TOPOLOGY_LINES] = PRIMITIVE_TYPE_LINES,
                                                [TOPOLOGY_POINTS] = PRIMITIVE_TYPE_POINTS};
    return (struct geometry_desc){.key = is_persistent ? (uintptr_t)mesh : 0,
                                  .version = mesh->revision,
                                  .layout = &mesh_layout,
                                  .streams = {mesh->vertices.items, mesh->extras.count ? mesh->extras.items : nullptr},
                                  .indices = mesh->indices.items,
                                  .vertex_count = (uint32_t)mesh->vertices.count,
                                  .index_count = (uint32_t)mesh->indices.count,
                                  .primitive_type = types[mesh->topology]};
}

struct geometry_desc rf_resource_describe_vertices(const struct vertex *vertices, size_t vertex_count) {
    return (struct geometry_desc){
        .layout = &mesh_layout, .streams = {vertices}, .vertex_count = (uint32_t)vertex_count};
}

struct geometry_desc rf_resource_describe_triangle(void) {
    static const uint32_t indices[] = {0, 1, 2};
    return (struct geometry_desc){.layout = &mesh_layout, .indices = indices, .vertex_count = 3, .index_count = 3};
}

struct uniform_shape rf_resource_describe_uniform(const struct uniform *uniform) {
    int column_count = MAX(uniform->column_count, 1);
    return (struct uniform_shape){.scalar_type = uniform->type == UNIFORM_FLOAT  ? SCALAR_FLOAT
                                                 : uniform->type == UNIFORM_UINT ? SCALAR_UINT
                                                                                 : SCALAR_INT,
                                  .row_count = (uint8_t)(uniform->component_count / column_count),
                                  .column_count = (uint8_t)column_count};
}

struct source_file_map rf_resource_describe_source_files(const struct shader *shader) {
    return (struct source_file_map){
        .files = &shader->files, .first_file_index = shader->first_file_index, .line_stride = SOURCE_LINE_STRIDE};
}
