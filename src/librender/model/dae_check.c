#include "model/dae_check.h"

#include <string.h>

#include "base/json.h"

struct xml_attribute {
    const char *element, *name;
};

// The chain from a primitive to its material's effect.
static const struct xml_attribute definitions[] = {
    {"<instance_material", "symbol="}, {"<material", "id="}, {"<effect", "id="}};
static const struct xml_attribute references[] = {{"<triangles", "material="}, {"<polylist", "material="},
                                                  {"<polygons", "material="},  {"<tristrips", "material="},
                                                  {"<trifans", "material="},   {"<instance_material", "target="},
                                                  {"<instance_effect", "url="}};

// Adds each value of `attribute`, without a leading "#", to the keys of `values`.
static void collect_values(const char *text, struct xml_attribute attribute, json_t *values) {
    while ((text = strstr(text, attribute.element))) {
        text += strlen(attribute.element);
        const char *value = strchr(" \t\r\n", *text)
                                ? memmem(text, strcspn(text, "<>"), attribute.name, strlen(attribute.name))
                                : nullptr;
        if (!value || !strspn(value + strlen(attribute.name), "\"'"))
            continue;
        value += strlen(attribute.name) + 1;
        size_t length = strcspn(value, (char[]){value[-1], 0}), prefix_length = *value == '#';
        json_object_setn_new_nocheck(values, value + prefix_length, length - prefix_length, json_true());
    }
}

static void check_materials(const struct importer *importer, const char *text) {
    json_auto_t *defined_names = json_object(), *used_names = json_object();
    struct string_list undefined_names = {};
    for (size_t i = 0; i < ARRAY_SIZE(definitions); i++)
        collect_values(text, definitions[i], defined_names);
    for (size_t i = 0; i < ARRAY_SIZE(references); i++)
        collect_values(text, references[i], used_names);
    for (void *iterator = json_object_iter(used_names); iterator;
         iterator = json_object_iter_next(used_names, iterator))
        if (*json_object_iter_key(iterator) && !json_object_get(defined_names, json_object_iter_key(iterator)))
            rf_string_list_append(&undefined_names, json_object_iter_key(iterator));
    rf_import_warn_undefined_materials(importer, &undefined_names);
    rf_string_list_finish(&undefined_names);
}

static bool has_nonlinear_keyframes(const char *text) {
    static const char *const modes[] = {"BEZIER", "HERMITE", "BSPLINE", "STEP"};
    while ((text = strstr(text, "<Name_array")) && (text = strchr(text, '>')))
        for (size_t i = 0, length = strcspn(text, "<"); i < ARRAY_SIZE(modes); i++) {
            const char *match = memmem(text, length, modes[i], strlen(modes[i]));
            if (match && strchr("> \t\r\n", match[-1]) && strchr("< \t\r\n", match[strlen(modes[i])]))
                return true;
        }
    return false;
}

bool rf_dae_check_file(const struct importer *importer) {
    check_materials(importer, rf_string_from_buffer(&importer->file));
    return has_nonlinear_keyframes(rf_string_from_buffer(&importer->file));
}

// Returns true if the value changes only between keyframes that are at most one frame apart.
static bool is_baked_track(const struct track *track) {
    constexpr float max_interval_seconds = 1 / 23.0F;
    constexpr float tolerance = 1e-5F;
    for (size_t key = 1; key < track->keyframe_count; key++) {
        const float *value = track->values + key * track->component_count, *previous = value - track->component_count;
        bool is_sparse = track->times[key] - track->times[key - 1] > max_interval_seconds;
        for (size_t i = 0; is_sparse && i < track->component_count; i++)
            if (fabsf(value[i] - previous[i]) > tolerance * fmaxf(1, fabsf(value[i])))
                return false;
    }
    return true;
}

void rf_dae_require_baked_clips(struct model *model) {
    LIST_FOR_EACH (clip, model->clips)
        LIST_FOR_EACH (track, clip->tracks)
            if (!is_baked_track(track))
                model->animation_error = "BEZIER, HERMITE, BSPLINE or STEP keyframes that are not baked";
}
