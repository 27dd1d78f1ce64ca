#include "glsl/uniforms.h"

#include <GLES3/gl3.h> // only for the type constants that reflection reports
#include <string.h>

#include "glsl/emitter.h"
#include "glsl/front_end.h"

#define VECTOR_TYPES(type, scalar, prefix, GL)                                                                         \
    {GL, {scalar, type, 1}}, {GL##_VEC2, {prefix "vec2", type, 2}}, {GL##_VEC3, {prefix "vec3", type, 3}}, {           \
        GL##_VEC4, {prefix "vec4", type, 4}                                                                            \
    }
#define MATRIX_TYPE(shape, columns, rows)                                                                              \
    {                                                                                                                  \
        GL_FLOAT_MAT##shape, {                                                                                         \
            "mat" #shape, UNIFORM_FLOAT, (columns) * (rows), 1, columns                                                \
        }                                                                                                              \
    }
static const struct {
    unsigned gl_type;
    struct uniform uniform; // `name` is that of the GLSL type
} uniform_types[] = {
    VECTOR_TYPES(UNIFORM_FLOAT, "float", "", GL_FLOAT),
    VECTOR_TYPES(UNIFORM_INT, "int", "i", GL_INT),
    VECTOR_TYPES(UNIFORM_UINT, "uint", "u", GL_UNSIGNED_INT),
    VECTOR_TYPES(UNIFORM_BOOL, "bool", "b", GL_BOOL),
    MATRIX_TYPE(2, 2, 2),
    MATRIX_TYPE(3, 3, 3),
    MATRIX_TYPE(4, 4, 4),
    MATRIX_TYPE(2x3, 2, 3),
    MATRIX_TYPE(2x4, 2, 4),
    MATRIX_TYPE(3x2, 3, 2),
    MATRIX_TYPE(3x4, 3, 4),
    MATRIX_TYPE(4x2, 4, 2),
    MATRIX_TYPE(4x3, 4, 3),
    {GL_SAMPLER_2D, {"sampler2D", UNIFORM_TEXTURE}},
    {GL_SAMPLER_CUBE, {"samplerCube", UNIFORM_CUBE}},
    {GL_SAMPLER_3D, {"sampler3D", UNIFORM_VOLUME}},
};

bool rf_uniform_init_from_type_name(const char *type_name, struct uniform *uniform) {
    for (size_t i = 0; i < ARRAY_SIZE(uniform_types); i++)
        if (strcmp(uniform_types[i].uniform.name, type_name) == 0) {
            *uniform = uniform_types[i].uniform;
            uniform->element_count = 1;
            return true;
        }
    return false;
}

const char *rf_uniform_get_type_name(const struct uniform *uniform) {
    size_t i = 0;
    while (uniform_types[i].uniform.type != uniform->type ||
           uniform_types[i].uniform.component_count != uniform->component_count ||
           uniform_types[i].uniform.column_count != uniform->column_count)
        i++;
    return uniform_types[i].uniform.name;
}

void rf_uniform_allocate_values(struct scene *scene, struct uniform *uniform) {
    uniform->floats = rf_scene_allocate(
        scene, sizeof(float) * (size_t)uniform->component_count * (size_t)uniform->element_count, nullptr);
}

struct uniform_collector {
    struct scene *scene;
    struct shader *shader;
    struct rf_error *error;
    bool failed;
};

static const struct uniform *find_uniform_type(unsigned gl_type) {
    for (size_t i = 0; i < ARRAY_SIZE(uniform_types); i++)
        if (uniform_types[i].gl_type == gl_type)
            return &uniform_types[i].uniform;
    return nullptr;
}

static bool check_uniform(const struct uniform_collector *collector, const char *name, const struct uniform *type,
                          int array_length) {
    constexpr size_t MAX_UNIFORM_COUNT = 1024;
    if (!type)
        return FAIL(collector->error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "the uniform '%s' has an unsupported type; use scalars, vectors, matrices, sampler2D, samplerCube, "
                    "or structs and arrays of those",
                    name);
    int component_count = MAX(type->component_count, 1);
    if (array_length > MAX_UNIFORM_COMPONENTS / component_count)
        return FAIL(collector->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the uniform '%s' has %lld components, and the limit is %d; store the data in a texture", name,
                    (long long)array_length * component_count, MAX_UNIFORM_COMPONENTS);
    if (collector->shader->uniforms.count >= MAX_UNIFORM_COUNT)
        return FAIL(collector->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the uniform '%s' exceeds the limit of %zu uniforms; store the data in a texture", name,
                    MAX_UNIFORM_COUNT);
    return true;
}

// Each element of a sampler array becomes a separate uniform.
static void add_uniform(void *context, const char *name, unsigned gl_type, int array_length) {
    struct uniform_collector *collector = context;
    struct shader *shader = collector->shader;
    const struct uniform *type = find_uniform_type(gl_type);
    if (collector->failed || !check_uniform(collector, name, type, array_length)) {
        collector->failed = true;
        return;
    }
    struct uniform uniform = *type;
    char *root_name = rf_string_format("%.*s", (int)strcspn(name, ".["), name);
    uniform.used = rf_string_list_contains(&shader->used_names, root_name);
    free(root_name);
    uniform.element_count = uniform.component_count ? array_length : 1;
    int uniform_count = uniform.component_count ? 1 : array_length;
    for (int i = 0; i < uniform_count; i++) {
        char *element_name = uniform_count == 1 ? rf_string_duplicate(name) : rf_string_format("%s[%d]", name, i);
        uniform.name = rf_scene_adopt_string(collector->scene, element_name);
        LIST_PUSH(shader->uniforms, uniform);
    }
}

// Emits a shader with only the uniforms, and the structs and constants that they reference. Returns false if there are
// no uniforms.
static bool emit_reflection_shader(const struct symbol_table *symbols, struct byte_buffer *text) {
    bool *reached = rf_memory_alloc_zeroed(symbols->definitions.count, sizeof *reached);
    bool has_uniforms = false;
    json_t *names = json_object();
    for (size_t i = 0; i < symbols->definitions.count; i++)
        if (symbols->definitions.items[i].is_uniform)
            rf_symbol_table_mark_reachable(symbols, i, reached, names);
    rf_string_append_format(text, "precision highp float;\n");
    rf_glsl_emit_definitions(symbols, reached, text);
    rf_string_append_format(text, " void main() {");
    LIST_FOR_EACH (variable, symbols->variables)
        if (variable->storage == STORAGE_UNIFORM) {
            has_uniforms = true;
            rf_string_append_format(text, " %s;", symbols->tokens[variable->name_index].text);
        }
    rf_string_append_format(text, " }\n");
    json_decref(names);
    free(reached);
    return has_uniforms;
}

// The renderer binds no uniform buffers, so the members of a block would silently read as zero.
static bool reject_uniform_blocks(const struct preprocessed_source *source, const struct symbol_table *symbols,
                                  struct rf_error *error) {
    for (size_t index = 0; index + 2 < symbols->token_count; index++)
        if (strcmp(symbols->tokens[index].text, "uniform") == 0 && *symbols->tokens[index + 2].text == '{' &&
            strcmp(symbols->tokens[index + 1].text, "struct") != 0) {
            rf_error_set(error, RF_ERROR_UNSUPPORTED_FEATURE,
                         "the uniform block '%s' is not supported; declare each member as a uniform",
                         symbols->tokens[index + 1].text);
            return rf_preprocessed_source_fail_at_line(source, symbols->tokens[index].line, error);
        }
    return true;
}

bool rf_shader_reflect_uniforms(struct scene *scene, struct shader *shader, const struct preprocessed_source *source,
                                const struct symbol_table *symbols, struct rf_error *error) {
    if (!reject_uniform_blocks(source, symbols, error))
        return false;
    struct uniform_collector collector = {.scene = scene, .shader = shader, .error = error};
    const struct front_end_reflector reflector = {.add_uniform = add_uniform, .context = &collector};
    struct byte_buffer text = {};
    char *log = nullptr;
    bool ok = true;
    if (emit_reflection_shader(symbols, &text))
        ok = rf_front_end_reflect_uniforms(rf_string_from_buffer(&text), source->version, reflector, &log);
    if (!ok)
        rf_preprocessed_source_report_log(source, log, error);
    else if (collector.failed)
        ok = rf_preprocessed_source_fail_at_line(source, 0, error);
    free(log);
    LIST_FREE(text);
    return ok;
}
