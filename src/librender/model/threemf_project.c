#include "model/threemf_project.h"

#include <string.h>

#include "base/json.h"

static struct threemf_object_settings *get_last_object(const struct threemf_project *project) {
    return &project->objects.items[project->objects.count - 1];
}

static bool has_key(xml_attributes attributes, const char *key) {
    return strcmp(rf_xml_get_text(attributes, "key"), key) == 0;
}

static bool handle_object(void *context, xml_attributes attributes) {
    struct threemf_project *project = context;
    LIST_PUSH(project->objects,
              (struct threemf_object_settings){.id = rf_threemf_get_index(attributes, "id", THREEMF_NONE)});
    return true;
}

static bool handle_object_metadata(void *context, xml_attributes attributes) {
    if (has_key(attributes, "extruder"))
        get_last_object(context)->filament = rf_threemf_get_index(attributes, "value", 0);
    return true;
}

static bool is_hidden_type(const char *type) {
    static const char *const types[] = {"NegativeVolume",  "ParameterModifier", "SupportBlocker",
                                        "SupportEnforcer", "negative_part",     "modifier_part",
                                        "support_blocker", "support_enforcer",  nullptr};
    return rf_string_find_choice(type, types) >= 0;
}

// PrusaSlicer's <volume> is a range of the object's own mesh, and Bambu Studio's <part> is a whole component.
static bool handle_volume(void *context, xml_attributes attributes) {
    struct threemf_object_settings *object = get_last_object(context);
    LIST_PUSH(object->volumes,
              (struct threemf_volume){.mesh_id = rf_threemf_get_index(attributes, "id", object->id),
                                      .first_triangle = rf_threemf_get_index(attributes, "firstid", 0),
                                      .last_triangle = rf_threemf_get_index(attributes, "lastid", THREEMF_NONE),
                                      .is_hidden = is_hidden_type(rf_xml_get_text(attributes, "subtype"))});
    return true;
}

static bool handle_volume_metadata(void *context, xml_attributes attributes) {
    const struct threemf_object_settings *object = get_last_object(context);
    struct threemf_volume *volume = &object->volumes.items[object->volumes.count - 1];
    if (has_key(attributes, "extruder"))
        volume->filament = rf_threemf_get_index(attributes, "value", 0);
    if (has_key(attributes, "volume_type"))
        volume->is_hidden = is_hidden_type(rf_xml_get_text(attributes, "value"));
    return true;
}

static bool parse_objects(struct threemf_project *project, struct byte_buffer *content, struct rf_error *error) {
    static const struct xml_element_handler handlers[] = {{"", "config"},
                                                          {"config", "object", handle_object},
                                                          {"object", "metadata", handle_object_metadata},
                                                          {"object", "volume", handle_volume},
                                                          {"volume", "metadata", handle_volume_metadata},
                                                          {"object", "part", handle_volume},
                                                          {"part", "metadata", handle_volume_metadata},
                                                          {}};
    return rf_xml_read_elements(content, handlers, project, error);
}

// Replaces or appends the color at `index`, unless `text` is not a color.
static void set_filament_color(struct threemf_project *project, size_t index, const char *text) {
    vec4s color;
    if (index > project->filament_colors.count || !text || !rf_threemf_parse_color(text, &color))
        return;
    LIST_RESIZE(project->filament_colors, MAX(project->filament_colors.count, index + 1));
    project->filament_colors.items[index] = glms_vec4(glms_vec3(color), 1);
}

static bool parse_json_colors(struct threemf_project *project, struct byte_buffer *content, struct rf_error *error) {
    json_t *settings = rf_json_parse(content);
    if (!settings)
        return FAIL(error, RF_ERROR_SYNTAX, "invalid JSON");
    const json_t *colors = json_object_get(settings, "filament_colour");
    for (size_t i = 0; i < json_array_size(colors); i++)
        set_filament_color(project, i, json_string_value(json_array_get(colors, i)));
    json_decref(settings);
    return true;
}

// A line is "; KEY = #RRGGBB;#RRGGBB". An extruder's color is optional, and overrides that of its filament.
static bool parse_ini_colors(struct threemf_project *project, struct byte_buffer *content, struct rf_error *) {
    static const char *const prefixes[] = {"; filament_colour = ", "; extruder_colour = "};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
        const char *line = strstr(rf_string_from_buffer(content), prefixes[i]);
        const char *cursor = line ? line + strlen(prefixes[i]) : "";
        for (size_t index = 0; *cursor && *cursor != '\n'; index++) {
            set_filament_color(project, index, cursor + (*cursor == '"'));
            cursor += strcspn(cursor, ";\n");
            cursor += *cursor == ';';
        }
    }
    return true;
}

void rf_threemf_project_init(struct threemf_project *project, struct importer *importer) {
    static const struct {
        const char *part_name;
        bool (*parse_content)(struct threemf_project *project, struct byte_buffer *content, struct rf_error *error);
    } entries[] = {{"Metadata/model_settings.config", parse_objects},
                   {"Metadata/project_settings.config", parse_json_colors},
                   {"Metadata/Slic3r_PE_model.config", parse_objects},
                   {"Metadata/Slic3r_PE.config", parse_ini_colors}};
    *project = (struct threemf_project){};
    for (size_t i = 0; i < ARRAY_SIZE(entries); i++) {
        const char *path = rf_threemf_find_optional_entry(importer, entries[i].part_name);
        struct byte_buffer content = {};
        struct rf_error error;
        if (path && !(rf_package_read_file(&importer->package, path, &content, &error) &&
                      entries[i].parse_content(project, &content, &error)))
            rf_import_warn(importer, "the slicer's settings in %s are unreadable: %s", entries[i].part_name,
                           error.message);
        LIST_FREE(content);
    }
}

void rf_threemf_project_finish(struct threemf_project *project) {
    LIST_FOR_EACH (object, project->objects)
        LIST_FREE(object->volumes);
    LIST_FREE(project->objects);
    LIST_FREE(project->filament_colors);
}

const struct threemf_object_settings *rf_threemf_project_find_object(const struct threemf_project *project,
                                                                     uint32_t id) {
    LIST_FOR_EACH (object, project->objects)
        if (object->id == id)
            return object;
    return nullptr;
}

static uint32_t resolve_filament(const struct threemf_object_settings *object, uint32_t volume_filament) {
    return volume_filament ? volume_filament : object && object->filament ? object->filament : 1;
}

struct threemf_volume rf_threemf_project_get_volume(const struct threemf_object_settings *object, uint32_t mesh_id,
                                                    uint32_t triangle_index) {
    struct threemf_volume result = {.last_triangle = object ? triangle_index : THREEMF_NONE};
    for (size_t i = 0; object && i < object->volumes.count; i++) {
        const struct threemf_volume *volume = &object->volumes.items[i];
        if (volume->mesh_id == mesh_id && triangle_index >= volume->first_triangle &&
            triangle_index <= volume->last_triangle)
            result = *volume;
    }
    result.filament = resolve_filament(object, result.filament);
    return result;
}

bool rf_threemf_project_has_several_filaments(const struct threemf_project *project) {
    uint32_t previous = 0;
    LIST_FOR_EACH (object, project->objects)
        for (size_t i = 0; i < MAX(object->volumes.count, 1); i++) {
            struct threemf_volume volume = object->volumes.count ? object->volumes.items[i] : (struct threemf_volume){};
            if (volume.is_hidden)
                continue;
            uint32_t filament = resolve_filament(object, volume.filament);
            if (previous && filament != previous)
                return true;
            previous = filament;
        }
    return false;
}

vec4s rf_threemf_project_get_color(const struct threemf_project *project, uint32_t filament, vec4s default_color) {
    return filament && filament <= project->filament_colors.count ? project->filament_colors.items[filament - 1]
                                                                  : default_color;
}
