#include "glsl/image_parameter.h"

#include <string.h>

#include "glsl/uniforms.h"
#include "scene/texture_file.h"

static bool parse_component(const struct uniform *uniform, const struct parameter *parameter, const char *text,
                            size_t index, struct rf_error *error) {
    double number = 0;
    if (uniform->type == UNIFORM_BOOL) {
        number = rf_parameter_parse_boolean(text);
        if (number < 0)
            return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "choose from: on, off");
    } else if (!rf_string_parse_number_in_range(text, parameter->min, parameter->max, rf_uniform_is_integer(uniform),
                                                &number, error)) {
        return false;
    }
    if (rf_uniform_is_integer(uniform))
        uniform->integers[index] = (uint32_t)(int64_t)number;
    else
        uniform->floats[index] = (float)number;
    return true;
}

// Parses comma-separated numbers. A single number sets all components, except of a matrix. A vec3 or vec4 may be
// #rrggbb.
static bool parse_components(const struct uniform *uniform, const struct parameter *parameter, struct rf_error *error) {
    size_t count = (size_t)uniform->component_count * (size_t)uniform->element_count, parsed_count = 0;
    if (uniform->type == UNIFORM_FLOAT && !uniform->column_count && uniform->element_count == 1 && count >= 3) {
        uniform->floats[count - 1] = 1;
        if (rf_srgb_parse_hex(parameter->value, uniform->floats))
            return true;
    }
    char *text = rf_string_duplicate(parameter->value), *rest = text;
    bool ok = true;
    for (; ok && rest && parsed_count < count; parsed_count++)
        ok = parse_component(uniform, parameter, rf_string_trim(strsep(&rest, ",")), parsed_count, error);
    bool has_excess = rest;
    free(text);
    if (!ok)
        return false;
    if (has_excess || (parsed_count < count && (parsed_count > 1 || uniform->column_count)))
        return FAIL(error, RF_ERROR_INVALID_ARGUMENT, "expected %zu %s", count,
                    count > 1 ? "comma-separated numbers" : "number");
    for (size_t i = parsed_count; i < count; i++)
        uniform->integers[i] = *uniform->integers; // copies the bits of a float too
    return true;
}

static bool load_texture(const struct image_shader_loader *loader, struct uniform *uniform, const char *path) {
    if (uniform->type != UNIFORM_TEXTURE)
        return FAIL(loader->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "only a sampler2D can be set, not a %s; read a cube map as iChannel0",
                    rf_uniform_get_type_name(uniform));
    struct texture *texture = rf_scene_add_texture(loader->scene);
    texture->is_linear = true;
    uniform->texture = texture;
    return rf_texture_load(loader->scene, path, texture, loader->error);
}

static struct parameter make_uniform_parameter(struct scene *scene, const struct uniform *uniform,
                                               struct uniform_defaults defaults) {
    static const enum parameter_kind kinds[] = {PARAMETER_NUMBER, PARAMETER_INTEGER, PARAMETER_INTEGER,
                                                PARAMETER_BOOLEAN};
    char help[64];
    snprintf(help, sizeof help, uniform->element_count > 1 ? "a uniform %s[%d]" : "a uniform %s",
             rf_uniform_get_type_name(uniform), uniform->element_count);
    struct parameter parameter = {.name = uniform->name,
                                  .help = rf_scene_copy_string(scene, help),
                                  .default_value = defaults.value ? defaults.value : "",
                                  .kind = uniform->component_count * uniform->element_count == 1 ? kinds[uniform->type]
                                                                                                 : PARAMETER_STRING,
                                  .min = defaults.min,
                                  .max = defaults.max};
    if (rf_uniform_is_integer(uniform)) {
        parameter.min = fmax(parameter.min, uniform->type == UNIFORM_UINT ? 0 : INT32_MIN);
        parameter.max = fmin(parameter.max, uniform->type == UNIFORM_UINT ? UINT32_MAX : INT32_MAX);
    }
    return parameter;
}

static bool report_missing_value(const char *shader_path, const struct uniform *uniform, struct rf_error *error) {
    int count = uniform->component_count * uniform->element_count;
    const char *placeholder = count == 0 ? "FILE" : count > 1 ? "N,N,..." : "VALUE";
    return FAIL(error, RF_ERROR_MISSING_VALUE, "%s: the uniform %s '%s' has no value; add --set %s=%s", shader_path,
                rf_uniform_get_type_name(uniform), uniform->name, uniform->name, placeholder);
}

bool rf_image_parameter_bind_uniform(const struct image_shader_loader *loader, const char *shader_path,
                                     struct uniform *uniform, struct uniform_defaults defaults) {
    struct scene *scene = loader->scene;
    const struct setting *setting = rf_settings_find(loader->request.settings, uniform->name);
    struct parameter parameter = make_uniform_parameter(scene, uniform, defaults);
    const struct parameter *existing = nullptr; // from another pass, or from the scene
    LIST_FOR_EACH (other, scene->parameters)
        if (strcmp(other->name, uniform->name) == 0)
            existing = other;
    parameter.value = setting && setting->value      ? rf_scene_copy_string(scene, setting->value)
                      : existing && *existing->value ? existing->value
                                                     : parameter.default_value;
    if (!existing)
        LIST_PUSH(scene->parameters, parameter);
    if (!*parameter.value) {
        if (uniform->used && !loader->request.describe_only)
            return report_missing_value(shader_path, uniform, loader->error);
        return true;
    }
    if (!setting) { // the range applies only to settings, not to the default
        parameter.min = rf_uniform_is_integer(uniform) ? (double)INT32_MIN : -INFINITY;
        parameter.max = rf_uniform_is_integer(uniform) ? (double)UINT32_MAX : INFINITY;
    }
    bool ok = uniform->component_count ? parse_components(uniform, &parameter, loader->error)
                                       : load_texture(loader, uniform, parameter.value);
    if (ok)
        return true;
    if (setting)
        return FAIL_WITH_CONTEXT(loader->error, "--set %s=%s", uniform->name, parameter.value);
    return FAIL_WITH_CONTEXT(loader->error, "%s: the default of '%s'", shader_path, uniform->name);
}
