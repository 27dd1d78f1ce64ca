#include "model/stl.h"

#include <string.h>

struct stl_header {
    uint8_t comment[80];
    uint32_t facet_count;
};

struct [[gnu::packed]] stl_facet {
    vec3s normal, corners[3];
    uint16_t attribute; // three 5-bit color components, and a flag
};

static constexpr uint16_t COLOR_FLAG = 0x8000;

struct stl_colors {
    bool is_magics; // red is in the low bits, and the flag selects `default_color` instead of the facet's
    bool has_facet_colors;
    vec3s default_color; // sRGB-encoded
};

// The facet count of a binary file contains a zero byte.
bool rf_stl_probe_binary_file(const struct importer *importer) {
    const struct byte_buffer *file = &importer->file;
    return rf_path_has_extension(importer->path, "stl") && file->count >= sizeof(struct stl_header) &&
           memchr(file->items, 0, MIN(file->count, sizeof(struct stl_header) + sizeof(struct stl_facet)));
}

static struct stl_facet read_facet(const struct byte_buffer *file, size_t index) {
    struct stl_facet facet;
    memcpy(&facet, file->items + sizeof(struct stl_header) + index * sizeof facet, sizeof facet);
    return facet;
}

// Exporters that write no colors leave the attribute 0, so black facets alone do not count as colors.
static struct stl_colors detect_colors(const struct byte_buffer *file, const struct stl_header *header) {
    static constexpr char KEY[] = "COLOR=";
    const uint8_t *key = memmem(header->comment, sizeof header->comment - 3, KEY, strlen(KEY));
    struct stl_colors colors = {.is_magics = key, .default_color = VEC3(0.6F, 0.6F, 0.6F)};
    for (size_t c = 0; key && c < 3; c++)
        colors.default_color.raw[c] = (float)key[strlen(KEY) + c] / UINT8_MAX;
    for (size_t i = 0; i < header->facet_count && !colors.has_facet_colors; i++) {
        uint16_t attribute = read_facet(file, i).attribute;
        colors.has_facet_colors = (attribute >= COLOR_FLAG) != colors.is_magics && attribute % COLOR_FLAG;
    }
    return colors;
}

static vec3s get_facet_color(const struct stl_colors *colors, uint16_t attribute) {
    if (!colors->has_facet_colors)
        return colors->is_magics ? colors->default_color : VEC3(1, 1, 1);
    if ((attribute >= COLOR_FLAG) == colors->is_magics)
        return colors->default_color;
    vec3s color;
    for (int c = 0; c < 3; c++)
        color.raw[c] = (float)(attribute >> 5 * (colors->is_magics ? c : 2 - c) & 31) / 31;
    return color;
}

// Returns true if every triangle has a normal. Those are often wrong, so only the winding order is used.
static bool fill_mesh(struct mesh *mesh, const struct byte_buffer *file, size_t facet_count,
                      const struct stl_colors *colors) {
    bool has_normals = true;
    LIST_RESIZE(mesh->vertices, 3 * facet_count);
    for (uint32_t i = 0; i < facet_count; i++) {
        struct stl_facet facet = read_facet(file, i);
        vec4s color = glms_vec4(get_facet_color(colors, facet.attribute), 1);
        for (size_t corner = 0; corner < 3; corner++)
            mesh->vertices.items[3 * (size_t)i + corner] =
                (struct vertex){.position = facet.corners[corner], .color = color};
        size_t index_count = mesh->indices.count;
        rf_mesh_add_triangle(mesh, 3 * i, 3 * i + 1, 3 * i + 2);
        has_normals &= mesh->indices.count == index_count || glms_vec3_norm2(facet.normal) > 0;
    }
    return has_normals;
}

bool rf_stl_import_binary(struct importer *importer) {
    struct stl_header header;
    memcpy(&header, importer->file.items, sizeof header);
    uint32_t stored_count = (uint32_t)((importer->file.count - sizeof header) / sizeof(struct stl_facet));
    header.facet_count = header.facet_count ? header.facet_count : stored_count; // some exporters write 0
    if (header.facet_count > stored_count)
        return FAIL(importer->error, RF_ERROR_FILE_TRUNCATED, "the file is truncated: found %u of %u triangles",
                    stored_count, header.facet_count);
    if (!rf_import_check_primitive_limit(importer, header.facet_count))
        return false;
    struct stl_colors colors = detect_colors(&importer->file, &header);
    struct mesh *mesh = rf_scene_add_mesh(importer->scene);
    bool has_normals = fill_mesh(mesh, &importer->file, header.facet_count, &colors),
         has_colors = colors.is_magics || colors.has_facet_colors;
    LIST_FREE(importer->file);
    if (has_colors)
        rf_import_decode_colors(mesh, false);
    rf_import_add_joint(importer, -1, glms_mat4_identity());
    if (!rf_import_finalize_mesh(importer, mesh, has_normals ? NORMALS_WELDED : NORMALS_SMOOTH, false))
        return false;
    return rf_import_add_part(
        importer, (struct model_part){.mesh = mesh, .material = rf_import_add_default_material(importer, has_colors)});
}
