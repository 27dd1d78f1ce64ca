#include "glsl/shader.h"

#include <string.h>

#include "glsl/emitter.h"
#include "glsl/uniforms.h"

// A material's program may be compiled as GLSL ES 3.10, so identifiers that only that version reserves are renamed.
// clang-format off
#define ES_310_RESERVED_NAMES(X) \
    X(buffer) X(shared) X(precise) X(frexp) X(ldexp) X(packUnorm4x8) X(packSnorm4x8) X(unpackUnorm4x8) \
    X(unpackSnorm4x8) X(bitfieldExtract) X(bitfieldInsert) X(bitfieldReverse) X(bitCount) X(findLSB) X(findMSB) \
    X(uaddCarry) X(usubBorrow) X(umulExtended) X(imulExtended) X(textureGather) X(textureGatherOffset) \
    X(imageSize) X(imageLoad) X(imageStore)
// clang-format on
#define RENAME_PAIR(name) #name, "rf_own_" #name,
static const char *const material_renames[] = {"gl_FragCoord", "rf_frag_coord", "gl_FrontFacing", "rf_front_facing",
                                               ES_310_RESERVED_NAMES(RENAME_PAIR) nullptr};

static void finish_shader(void *memory) {
    struct shader *shader = memory;
    free(shader->source);
    free(shader->extensions);
    rf_string_list_finish(&shader->files);
    rf_string_list_finish(&shader->defined_names);
    rf_string_list_finish(&shader->used_names);
    LIST_FREE(shader->uniforms);
}

static void list_keys(json_t *object, struct string_list *keys) {
    for (void *iterator = json_object_iter(object); iterator; iterator = json_object_iter_next(object, iterator))
        rf_string_list_append(keys, json_object_iter_key(iterator));
}

static void analyze_symbol_usage(struct shader *shader, const struct symbol_table *symbols, const char *entry_point) {
    bool *reached = rf_memory_alloc_zeroed(symbols->definitions.count, sizeof *reached);
    json_t *names = json_object(), *definition = nullptr;
    size_t i = 0;
    json_array_foreach (json_object_get(symbols->globals, entry_point), i, definition)
        rf_symbol_table_mark_reachable(symbols, (size_t)json_integer_value(definition), reached, names);
    list_keys(symbols->globals, &shader->defined_names);
    list_keys(names, &shader->used_names);
    shader->has_discard = json_object_get(names, "discard");
    shader->has_loops = json_object_get(names, "for") || json_object_get(names, "while");
    shader->calls_lit = json_object_get(names, "lit");
    shader->reads_view_depth = json_object_get(names, "view_depth");
    shader->reads_mirror_depth = json_object_get(names, "mirror_depth");
    shader->reads_view = shader->reads_view_depth || json_object_get(names, "view_color");
    shader->uses_view_blur = shader->reads_view && rf_symbol_table_has_multi_argument_call(symbols, "view_color");
    shader->reads_mirror = shader->reads_mirror_depth || json_object_get(names, "mirror_color");
    json_decref(names);
    free(reached);
}

struct shader *rf_shader_create(struct scene *scene, const struct preprocessed_source *source,
                                const struct symbol_table *symbols, const char *entry_point, const char *const *renames,
                                struct rf_error *error) {
    struct shader *shader = rf_scene_allocate(scene, sizeof *shader, finish_shader);
    struct byte_buffer text = {};
    bool is_within_limit = rf_glsl_emit_shader(symbols, renames, &text);
    *shader = (struct shader){.source = (char *)text.items,
                              .extensions = rf_string_duplicate(rf_string_from_buffer(&source->extensions)),
                              .version = source->version,
                              .first_file_index = source->first_file_index};
    LIST_FOR_EACH (file, source->files)
        rf_string_list_append(&shader->files, *file);
    analyze_symbol_usage(shader, symbols, entry_point);
    if (!is_within_limit) {
        rf_error_set(error, RF_ERROR_LIMIT_EXCEEDED,
                     "%s: zero-initializing its structs takes more than %zu MB of GLSL; reduce their nesting",
                     shader->files.items[0], MAX_EMITTED_SHADER_BYTES >> 20);
        return nullptr;
    }
    if (!rf_shader_reflect_uniforms(scene, shader, source, symbols, error))
        return nullptr;
    return shader;
}

const struct shader *rf_shader_load(struct scene *scene, const char *path, const char *entry_point,
                                    enum shader_stage stage, struct rf_error *error) {
    // The two stages use disjoint file indices, so that a line in the driver's log identifies its file.
    struct preprocessed_source source = {.version = 300,
                                         .first_file_index = 1 + (stage == STAGE_VERTEX) * MAX_SHADER_FILES};
    struct symbol_table symbols;
    const struct shader *shader = nullptr;
    if (rf_preprocess_sources(scene, &source, &(struct shader_source){.name = path}, 1, error)) {
        rf_symbol_table_init(&symbols, &source);
        shader = rf_shader_create(scene, &source, &symbols, entry_point, material_renames, error);
        rf_symbol_table_finish(&symbols);
    }
    rf_preprocessed_source_finish(&source);
    return shader;
}

char *rf_shader_mangle_uniform_name(const char *name) {
    struct byte_buffer text = {};
    for (size_t length = 0; *name; name += length) {
        length = MAX(strcspn(name, ".["), 1);
        const char *const *pair = material_renames;
        while (*pair && (strlen(*pair) != length || strncmp(name, *pair, length) != 0))
            pair += 2;
        rf_byte_buffer_append(&text, *pair ? pair[1] : name, *pair ? strlen(pair[1]) : length);
    }
    return (char *)text.items;
}
