#include "model/threemf_part.h"

#include <string.h>

#include "image/image.h"

struct part_parser {
    struct importer *importer;
    struct threemf_part *part;
    struct threemf_resource *resource;        // the last one
    uint32_t default_group_id, default_index; // of the object's triangles
    LIST(vec4s) constituent_colors;           // of composite materials
    const char *root_name;
};

// Returns nullptr for an absent or empty attribute.
static const char *copy_text(const struct part_parser *parser, xml_attributes attributes, const char *name) {
    const char *text = rf_xml_get_text(attributes, name);
    return *text ? rf_scene_copy_string(parser->importer->scene, text) : nullptr;
}

// Advances `*cursor` past an integer of a list. Returns THREEMF_NONE if there is none.
static uint32_t parse_index(const char **cursor) {
    const char *start = *cursor;
    unsigned long index = strtoul(start, (char **)cursor, 10);
    return *cursor == start ? THREEMF_NONE : (uint32_t)MIN(index, THREEMF_NONE - 1);
}

uint32_t rf_threemf_get_index(xml_attributes attributes, const char *name, uint32_t default_index) {
    uint32_t index = parse_index(&(const char *){rf_xml_get_text(attributes, name)});
    return index == THREEMF_NONE ? default_index : index;
}

static bool read_floats(const struct part_parser *parser, xml_attributes attributes, const char *name, float *values,
                        size_t count) {
    const char *text = rf_xml_get_text(attributes, name), *cursor = text;
    bool is_valid = true;
    for (size_t i = 0; i < count; i++) {
        const char *start = cursor;
        values[i] = strtof(start, (char **)&cursor);
        is_valid &= cursor != start && isfinite(values[i]);
    }
    if (!is_valid || cursor[strspn(cursor, " \t\r\n")])
        return FAIL(parser->importer->error, RF_ERROR_FILE_CORRUPT, "'%s' is \"%.80s\"; expected %zu finite number%s",
                    name, text, count, count > 1 ? "s" : "");
    return true;
}

static bool check_extension(const struct part_parser *parser, xml_attributes attributes, const char *prefix) {
    static const char *const supported_names[] = {"/core/", "/material/", "/production/", "/slice/"};
    const char *uri = rf_xml_get_text(attributes, prefix); // of xmlns:PREFIX
    for (size_t i = 0; i < ARRAY_SIZE(supported_names); i++)
        if (strstr(uri, supported_names[i]))
            return true;
    return FAIL(parser->importer->error, RF_ERROR_UNSUPPORTED_FEATURE,
                "the required extension '%s' (%s) is not supported; export plain meshes", prefix, uri);
}

static bool handle_model(void *context, xml_attributes attributes) {
    static const char *const units[] = {"", "micron", "millimeter", "centimeter", "inch", "foot", "meter", nullptr};
    static const float meters_per_unit[] = {1e-3F, 1e-6F, 1e-3F, 1e-2F, 0.0254F, 0.3048F, 1};
    const struct part_parser *parser = context;
    int unit = rf_string_find_choice(rf_xml_get_text(attributes, "unit"), units);
    if (unit < 0)
        return FAIL(parser->importer->error, RF_ERROR_FILE_CORRUPT, "'%.40s' is not a 3MF unit",
                    rf_xml_get_text(attributes, "unit"));
    parser->part->meters_per_unit = meters_per_unit[unit];
    char *prefixes = rf_string_duplicate(rf_xml_get_text(attributes, "requiredextensions"));
    bool ok = true;
    for (char *rest = prefixes, *prefix = nullptr; ok && (prefix = strsep(&rest, " "));)
        if (*prefix)
            ok = check_extension(parser, attributes, prefix);
    free(prefixes);
    return ok;
}

static struct threemf_resource *add_resource(struct part_parser *parser, xml_attributes attributes,
                                             enum threemf_kind kind) {
    parser->resource = LIST_ADD(
        parser->part->resources,
        (struct threemf_resource){.id = rf_threemf_get_index(attributes, "id", THREEMF_NONE),
                                  .kind = kind,
                                  .display_id = rf_threemf_get_index(attributes, "displaypropertiesid", THREEMF_NONE)});
    return parser->resource;
}

static bool handle_object(void *context, xml_attributes attributes) {
    struct part_parser *parser = context;
    struct threemf_resource *object = add_resource(parser, attributes, THREEMF_OBJECT);
    object->name = copy_text(parser, attributes, "name");
    object->is_hidden = strcmp(rf_xml_get_text(attributes, "type"), "other") == 0;
    parser->default_group_id = rf_threemf_get_index(attributes, "pid", THREEMF_NONE);
    parser->default_index = rf_threemf_get_index(attributes, "pindex", 0);
    return true;
}

static bool handle_vertex(void *context, xml_attributes attributes) {
    const struct part_parser *parser = context;
    static const char *const names[] = {"x", "y", "z"};
    vec3s *position = LIST_ADD(parser->resource->positions, (vec3s){});
    for (int axis = 0; axis < 3; axis++)
        if (!read_floats(parser, attributes, names[axis], &position->raw[axis], 1))
            return false;
    return true;
}

static uint32_t store_paint_code(struct threemf_resource *object, xml_attributes attributes) {
    const char *code = rf_xml_get_text(attributes, "paint_color");
    bool is_prusa_code = !*code;
    code = is_prusa_code ? rf_xml_get_text(attributes, "mmu_segmentation") : code;
    if (!*code)
        return THREEMF_NONE;
    object->has_prusa_paint = is_prusa_code;
    uint32_t offset = (uint32_t)object->paint_codes.count;
    rf_byte_buffer_append(&object->paint_codes, code, strlen(code) + 1);
    return offset;
}

static bool handle_triangle(void *context, xml_attributes attributes) {
    struct part_parser *parser = context;
    static const char *const vertex_names[] = {"v1", "v2", "v3"}, *const property_names[] = {"p1", "p2", "p3"};
    struct threemf_triangle triangle = {.group_id = rf_threemf_get_index(attributes, "pid", parser->default_group_id)};
    for (int corner = 0; corner < 3; corner++) {
        triangle.vertex_indices[corner] = rf_threemf_get_index(attributes, vertex_names[corner], THREEMF_NONE);
        triangle.property_indices[corner] = rf_threemf_get_index(
            attributes, property_names[corner], corner ? *triangle.property_indices : parser->default_index);
        if (triangle.vertex_indices[corner] >= parser->resource->positions.count)
            return FAIL(parser->importer->error, RF_ERROR_OUT_OF_RANGE,
                        "'%s' is \"%.20s\", but the mesh has %zu vertices", vertex_names[corner],
                        rf_xml_get_text(attributes, vertex_names[corner]), parser->resource->positions.count);
    }
    triangle.paint_offset = store_paint_code(parser->resource, attributes);
    LIST_PUSH(parser->resource->triangles, triangle);
    return rf_import_check_primitive_limit(parser->importer, parser->resource->triangles.count);
}

static bool handle_beam(void *context, xml_attributes) {
    const struct part_parser *parser = context;
    return FAIL(parser->importer->error, RF_ERROR_UNSUPPORTED_FEATURE,
                "beam lattices are not supported; export plain meshes");
}

static bool read_instance(const struct part_parser *parser, xml_attributes attributes,
                          struct threemf_instance *instance) {
    vec3s columns[4];
    *instance = (struct threemf_instance){.object_id = rf_threemf_get_index(attributes, "objectid", THREEMF_NONE),
                                          .part_name = copy_text(parser, attributes, "path"),
                                          .matrix = glms_mat4_identity()};
    if (!*rf_xml_get_text(attributes, "transform"))
        return true;
    if (!read_floats(parser, attributes, "transform", (float *)columns, 3 * ARRAY_SIZE(columns)))
        return false;
    for (int i = 0; i < 4; i++)
        instance->matrix.col[i] = glms_vec4(columns[i], i == 3 ? 1.0F : 0.0F);
    return true;
}

static bool handle_component(void *context, xml_attributes attributes) {
    const struct part_parser *parser = context;
    return read_instance(parser, attributes, LIST_ADD(parser->resource->components, (struct threemf_instance){}));
}

static bool handle_build_item(void *context, xml_attributes attributes) {
    const struct part_parser *parser = context;
    return read_instance(parser, attributes, LIST_ADD(parser->part->build_items, (struct threemf_instance){}));
}

static bool handle_base_materials(void *context, xml_attributes attributes) {
    return add_resource(context, attributes, THREEMF_BASE_MATERIALS);
}

static bool handle_color_group(void *context, xml_attributes attributes) {
    return add_resource(context, attributes, THREEMF_COLOR_GROUP);
}

bool rf_threemf_parse_color(const char *text, vec4s *color) {
    size_t digit_count = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digit_count != 6 && digit_count != 8)
        return false;
    unsigned long bits = strtoul(text + 1, nullptr, 16);
    bits = digit_count == 6 ? bits << 8 | UINT8_MAX : bits;
    for (int c = 0; c < 4; c++) {
        float value = (float)(bits >> (24 - 8 * c) & UINT8_MAX) / UINT8_MAX;
        color->raw[c] = c < 3 ? rf_srgb_to_linear(value) : value;
    }
    return true;
}

static bool handle_color(void *context, xml_attributes attributes) {
    const struct part_parser *parser = context;
    struct threemf_resource *group = parser->resource;
    const char *text = rf_xml_get_text(attributes, group->kind == THREEMF_COLOR_GROUP ? "color" : "displaycolor");
    if (!rf_threemf_parse_color(text, LIST_ADD(group->values, (vec4s){})))
        return FAIL(parser->importer->error, RF_ERROR_FILE_CORRUPT,
                    "the color is \"%.20s\"; expected #RRGGBB or #RRGGBBAA", text);
    LIST_PUSH(group->display_ids, rf_threemf_get_index(attributes, "displaypropertiesid", group->display_id));
    return true;
}

static bool handle_composite_materials(void *context, xml_attributes attributes) {
    struct part_parser *parser = context;
    add_resource(parser, attributes, THREEMF_BASE_MATERIALS);
    const struct threemf_resource *base =
        rf_threemf_find_resource(parser->part, rf_threemf_get_index(attributes, "matid", THREEMF_NONE));
    const char *cursor = rf_xml_get_text(attributes, "matindices");
    parser->constituent_colors.count = 0;
    for (uint32_t index; (index = parse_index(&cursor)) != THREEMF_NONE;) {
        if (!base || index >= base->values.count)
            return FAIL(parser->importer->error, RF_ERROR_OUT_OF_RANGE, "the resource '%.20s' has no base material %u",
                        rf_xml_get_text(attributes, "matid"), index);
        LIST_PUSH(parser->constituent_colors, base->values.items[index]);
    }
    return true;
}

// The proportions are normalized, and equal if they are all 0.
static bool handle_composite(void *context, xml_attributes attributes) {
    constexpr float MIN_WEIGHT = 1e-20F;
    const struct part_parser *parser = context;
    const char *cursor = rf_xml_get_text(attributes, "values");
    vec4s sum = {};
    float weight_sum = 0;
    LIST_FOR_EACH (color, parser->constituent_colors) {
        float weight = fminf(fmaxf(strtof(cursor, (char **)&cursor), MIN_WEIGHT), 1);
        sum = glms_vec4_muladds(*color, weight, sum);
        weight_sum += weight;
    }
    LIST_PUSH(parser->resource->values, glms_vec4_divs(sum, fmaxf(weight_sum, MIN_WEIGHT)));
    return true;
}

static enum wrap_mode get_wrap_mode(xml_attributes attributes, const char *name) {
    const char *style = rf_xml_get_text(attributes, name);
    return !*style || strcmp(style, "wrap") == 0 ? WRAP_REPEAT
           : strcmp(style, "mirror") == 0        ? WRAP_MIRROR
                                                 : WRAP_CLAMP;
}

static bool handle_texture(void *context, xml_attributes attributes) {
    struct threemf_resource *texture = add_resource(context, attributes, THREEMF_TEXTURE);
    texture->part_name = copy_text(context, attributes, "path");
    texture->sampler =
        (struct sampler){.wrap = {get_wrap_mode(attributes, "tilestyleu"), get_wrap_mode(attributes, "tilestylev")},
                         .mag_nearest = strcmp(rf_xml_get_text(attributes, "filter"), "nearest") == 0};
    return true;
}

static bool handle_texture_group(void *context, xml_attributes attributes) {
    add_resource(context, attributes, THREEMF_TEXTURE_GROUP)->texture_id =
        rf_threemf_get_index(attributes, "texid", THREEMF_NONE);
    return true;
}

static bool handle_uv(void *context, xml_attributes attributes) {
    const struct part_parser *parser = context;
    vec4s *uv = LIST_ADD(parser->resource->values, (vec4s){});
    if (!read_floats(parser, attributes, "u", &uv->x, 1))
        return false;
    return read_floats(parser, attributes, "v", &uv->y, 1);
}

// The first blend method belongs to the second layer.
static bool handle_multi_properties(void *context, xml_attributes attributes) {
    struct threemf_resource *group = add_resource(context, attributes, THREEMF_MULTI_PROPERTIES);
    const char *ids = rf_xml_get_text(attributes, "pids"), *methods = rf_xml_get_text(attributes, "blendmethods");
    for (struct threemf_layer layer = {}; (layer.group_id = parse_index(&ids)) != THREEMF_NONE;) {
        LIST_PUSH(group->layers, layer);
        methods += strspn(methods, " ");
        layer.is_multiplied = strncmp(methods, "multiply", strlen("multiply")) == 0;
        methods += strcspn(methods, " ");
    }
    return true;
}

static bool handle_multi_property(void *context, xml_attributes attributes) {
    struct threemf_resource *group = ((struct part_parser *)context)->resource;
    const char *cursor = rf_xml_get_text(attributes, "pindices");
    for (size_t i = 0; i < group->layers.count; i++) {
        uint32_t index = parse_index(&cursor);
        LIST_PUSH(group->layer_indices, index == THREEMF_NONE ? 0 : index);
    }
    return true;
}

static float get_fraction(xml_attributes attributes, const char *name, float default_value) {
    const char *text = rf_xml_get_text(attributes, name);
    return *text ? fminf(fmaxf(strtof(text, nullptr), 0), 1) : default_value;
}

static vec3s get_color(xml_attributes attributes, const char *name, float default_value) {
    vec4s color;
    return rf_threemf_parse_color(rf_xml_get_text(attributes, name), &color) ? glms_vec3(color)
                                                                             : glms_vec3_broadcast(default_value);
}

static bool handle_display_group(void *context, xml_attributes attributes) {
    return add_resource(context, attributes, THREEMF_DISPLAY_GROUP);
}

static struct threemf_display *add_display(const struct part_parser *parser, enum threemf_display_kind kind) {
    return LIST_ADD(parser->resource->displays, (struct threemf_display){.kind = kind,
                                                                         .color_factor = VEC3(1, 1, 1),
                                                                         .texture_ids = {THREEMF_NONE, THREEMF_NONE}});
}

static bool handle_metallic(void *context, xml_attributes attributes) {
    struct threemf_display *display = add_display(context, THREEMF_METALLIC);
    display->metalness = get_fraction(attributes, "metallicness", 0);
    display->roughness = get_fraction(attributes, "roughness", 1);
    return true;
}

static bool handle_metallic_texture(void *context, xml_attributes attributes) {
    add_resource(context, attributes, THREEMF_DISPLAY_GROUP);
    struct threemf_display *display = add_display(context, THREEMF_METALLIC);
    display->color_factor = get_color(attributes, "basecolorfactor", 1);
    display->metalness = get_fraction(attributes, "metallicfactor", 1);
    display->roughness = get_fraction(attributes, "roughnessfactor", 1);
    display->texture_ids[0] = rf_threemf_get_index(attributes, "metallictextureid", THREEMF_NONE);
    display->texture_ids[1] = rf_threemf_get_index(attributes, "roughnesstextureid", THREEMF_NONE);
    return true;
}

static bool handle_specular(void *context, xml_attributes attributes) {
    struct threemf_display *display = add_display(context, THREEMF_SPECULAR);
    display->specular_color = get_color(attributes, "specularcolor", DIELECTRIC_F0);
    display->roughness = 1 - get_fraction(attributes, "glossiness", 0);
    return true;
}

static bool handle_specular_texture(void *context, xml_attributes attributes) {
    add_resource(context, attributes, THREEMF_DISPLAY_GROUP);
    struct threemf_display *display = add_display(context, THREEMF_SPECULAR);
    display->color_factor = get_color(attributes, "diffusefactor", 1);
    display->specular_color = get_color(attributes, "specularfactor", 1);
    display->roughness = 1 - get_fraction(attributes, "glossinessfactor", 1);
    display->texture_ids[0] = rf_threemf_get_index(attributes, "speculartextureid", THREEMF_NONE);
    display->texture_ids[1] = rf_threemf_get_index(attributes, "glossinesstextureid", THREEMF_NONE);
    return true;
}

static bool handle_translucent(void *context, xml_attributes attributes) {
    struct threemf_display *display = add_display(context, THREEMF_TRANSLUCENT);
    vec3s indices = VEC3(1, 1, 1);
    if (*rf_xml_get_text(attributes, "refractiveindex") &&
        !read_floats(context, attributes, "refractiveindex", indices.raw, 3))
        return false;
    display->ior = fmaxf(indices.y, 1);
    display->roughness = get_fraction(attributes, "roughness", 0);
    return read_floats(context, attributes, "attenuation", display->attenuation.raw, 3);
}

static const struct xml_element_handler model_handlers[] = {
    {"vertices", "vertex", handle_vertex},
    {"triangles", "triangle", handle_triangle},
    {"", "model", handle_model},
    {"model", "resources"},
    {"model", "build"},
    {"build", "item", handle_build_item},
    {"resources", "object", handle_object},
    {"object", "mesh"},
    {"mesh", "vertices"},
    {"mesh", "triangles"},
    {"mesh", "beamlattice", handle_beam},
    {"object", "components"},
    {"components", "component", handle_component},
    {"resources", "basematerials", handle_base_materials},
    {"basematerials", "base", handle_color},
    {"resources", "colorgroup", handle_color_group},
    {"colorgroup", "color", handle_color},
    {"resources", "compositematerials", handle_composite_materials},
    {"compositematerials", "composite", handle_composite},
    {"resources", "texture2d", handle_texture},
    {"resources", "texture2dgroup", handle_texture_group},
    {"texture2dgroup", "tex2coord", handle_uv},
    {"resources", "multiproperties", handle_multi_properties},
    {"multiproperties", "multi", handle_multi_property},
    {"resources", "pbmetallicdisplayproperties", handle_display_group},
    {"pbmetallicdisplayproperties", "pbmetallic", handle_metallic},
    {"resources", "pbmetallictexturedisplayproperties", handle_metallic_texture},
    {"resources", "pbspeculardisplayproperties", handle_display_group},
    {"pbspeculardisplayproperties", "pbspecular", handle_specular},
    {"resources", "pbspeculartexturedisplayproperties", handle_specular_texture},
    {"resources", "translucentdisplayproperties", handle_display_group},
    {"translucentdisplayproperties", "translucent", handle_translucent},
    {},
};

static bool parse_entry(struct part_parser *parser, const char *path, const struct xml_element_handler *handlers) {
    struct importer *importer = parser->importer;
    struct byte_buffer content = {};
    bool ok = rf_package_read_file(&importer->package, path, &content, importer->error);
    if (ok && !rf_xml_read_elements(&content, handlers, parser, importer->error))
        ok = FAIL_WITH_CONTEXT(importer->error, "%s", path + strlen(importer->path) + 1);
    LIST_FREE(content);
    return ok;
}

bool rf_threemf_part_init(struct threemf_part *part, struct importer *importer, const char *path) {
    struct part_parser parser = {.importer = importer, .part = part};
    *part = (struct threemf_part){.path = path};
    bool ok = parse_entry(&parser, path, model_handlers);
    LIST_FREE(parser.constituent_colors);
    return ok;
}

void rf_threemf_part_finish(struct threemf_part *part) {
    LIST_FOR_EACH (resource, part->resources) {
        LIST_FREE(resource->positions);
        LIST_FREE(resource->triangles);
        LIST_FREE(resource->components);
        LIST_FREE(resource->paint_codes);
        LIST_FREE(resource->values);
        LIST_FREE(resource->display_ids);
        LIST_FREE(resource->displays);
        LIST_FREE(resource->layers);
        LIST_FREE(resource->layer_indices);
    }
    LIST_FREE(part->resources);
    LIST_FREE(part->build_items);
}

const struct threemf_resource *rf_threemf_find_resource(const struct threemf_part *part, uint32_t id) {
    size_t usual_index = id - 1; // most exporters number their resources from 1
    if (usual_index < part->resources.count && part->resources.items[usual_index].id == id)
        return &part->resources.items[usual_index];
    LIST_FOR_EACH (resource, part->resources)
        if (resource->id == id)
            return resource;
    return nullptr;
}

// Part names are case-insensitive.
const char *rf_threemf_find_optional_entry(const struct importer *importer, const char *part_name) {
    char *path = rf_string_format("%s/%s", importer->path, part_name + (*part_name == '/'));
    const char *entry_path = nullptr;
    LIST_FOR_EACH (file, importer->package.files)
        entry_path = strcasecmp(file->path, path) == 0 ? file->path : entry_path;
    free(path);
    return entry_path;
}

const char *rf_threemf_find_entry(const struct importer *importer, const char *part_name) {
    const char *entry_path = rf_threemf_find_optional_entry(importer, part_name);
    if (!entry_path)
        rf_error_set(importer->error, RF_ERROR_FILE_CORRUPT, "the 3MF package has no part '%s'", part_name);
    return entry_path;
}

static bool handle_relationship(void *context, xml_attributes attributes) {
    struct part_parser *parser = context;
    if (strcmp(rf_path_get_basename(rf_xml_get_text(attributes, "Type")), "3dmodel") == 0)
        parser->root_name = copy_text(parser, attributes, "Target");
    return true;
}

const char *rf_threemf_find_root_entry(struct importer *importer) {
    static const struct xml_element_handler handlers[] = {
        {"", "Relationships"}, {"Relationships", "Relationship", handle_relationship}, {}};
    struct part_parser parser = {.importer = importer};
    const char *path = rf_threemf_find_entry(importer, PACKAGE_RELATIONSHIPS_ENTRY);
    if (path && !parse_entry(&parser, path, handlers))
        return nullptr;
    return rf_threemf_find_entry(importer, parser.root_name ? parser.root_name : "/3D/3dmodel.model");
}
