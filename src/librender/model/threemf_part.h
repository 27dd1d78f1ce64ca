// One model part of a 3MF package: its resources and build items, with the Materials and Production extensions. A part
// owns its lists, and the scene owns its strings. References are not yet validated.
#pragma once

#include "model/import_state.h"
#include "model/xml_reader.h"

// An absent ID or index.
constexpr uint32_t THREEMF_NONE = UINT32_MAX;

enum threemf_kind : int {
    THREEMF_OBJECT,
    THREEMF_BASE_MATERIALS, // also composite materials, which are mixed while parsing
    THREEMF_COLOR_GROUP,
    THREEMF_TEXTURE,
    THREEMF_TEXTURE_GROUP,
    THREEMF_MULTI_PROPERTIES,
    THREEMF_DISPLAY_GROUP,
};

struct threemf_triangle {
    uint32_t vertex_indices[3], group_id, property_indices[3];
    uint32_t paint_offset; // in the object's paint_codes, or THREEMF_NONE
};

// A component of an object, or a build item.
struct threemf_instance {
    uint32_t object_id;
    const char *part_name; // nullptr for the part that holds the instance
    mat4s matrix;
};

// A layer of multi-properties.
struct threemf_layer {
    uint32_t group_id;
    bool is_multiplied; // otherwise mixed by its alpha
};

enum threemf_display_kind : int { THREEMF_METALLIC, THREEMF_SPECULAR, THREEMF_TRANSLUCENT };

// The display properties of one material. Colors are linear.
struct threemf_display {
    enum threemf_display_kind kind;
    vec3s color_factor, specular_color;
    vec3s attenuation; // in 1/m
    float metalness, roughness, ior;
    uint32_t texture_ids[2]; // metalness and roughness, or specular color and glossiness; or THREEMF_NONE
};

struct threemf_resource {
    uint32_t id;
    enum threemf_kind kind;
    // An object:
    const char *name; // or nullptr
    bool is_hidden;   // a slicer's modifier or negative volume
    LIST(vec3s) positions;
    LIST(struct threemf_triangle) triangles;
    LIST(struct threemf_instance) components;
    struct byte_buffer paint_codes; // NUL-terminated strings
    bool has_prusa_paint;           // the codes are from mmu_segmentation, and not from paint_color
    // A group of properties:
    LIST(vec4s) values;  // linear colors with alpha, or UVs
    uint32_t texture_id; // of UVs
    LIST(struct threemf_layer) layers;
    LIST(uint32_t) layer_indices; // for each multi-property, an index into each layer's group
    uint32_t display_id;          // or THREEMF_NONE
    LIST(uint32_t) display_ids;   // for each color, which may name a display group of its own
    // A display group:
    LIST(struct threemf_display) displays;
    // A texture:
    const char *part_name;
    struct sampler sampler;
};

struct threemf_part {
    const char *path; // of the archive's entry; borrowed
    float meters_per_unit;
    LIST(struct threemf_resource) resources;
    LIST(struct threemf_instance) build_items;
};

// Returns the path of the entry that `part_name`, such as "/3D/3dmodel.model", names in the importer's archive, which
// the package owns. Returns nullptr on error.
[[nodiscard]] const char *rf_threemf_find_entry(const struct importer *importer, const char *part_name);
// Likewise, but an absent entry is not an error.
const char *rf_threemf_find_optional_entry(const struct importer *importer, const char *part_name);
// Returns the path of the root model part, or nullptr on error.
[[nodiscard]] const char *rf_threemf_find_root_entry(struct importer *importer);
// Call rf_threemf_part_finish even on failure.
[[nodiscard]] bool rf_threemf_part_init(struct threemf_part *part, struct importer *importer, const char *path);
void rf_threemf_part_finish(struct threemf_part *part);
// Returns `default_index` if the attribute `name` is absent or not an integer.
uint32_t rf_threemf_get_index(xml_attributes attributes, const char *name, uint32_t default_index);
// Parses a leading #RRGGBB or #RRGGBBAA as a linear color. Returns false if `text` has none.
bool rf_threemf_parse_color(const char *text, vec4s *color);
// Returns nullptr if no resource has `id`.
const struct threemf_resource *rf_threemf_find_resource(const struct threemf_part *part, uint32_t id);
