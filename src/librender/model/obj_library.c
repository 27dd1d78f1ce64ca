#include "model/obj_library.h"

#include "base/json.h"
#include "model/repair.h"
#include "model/resolver.h"

struct library_loader {
    struct obj_library *library;
    struct importer *importer;
    struct string_list loaded_paths, missing_names;
    json_t *used_names; // the keys are the arguments of usemtl
};

static bool parse_library_file(struct library_loader *loader, const char *path, struct byte_buffer *content) {
    struct importer *importer = loader->importer;
    if (!rf_package_read_file(&importer->package, path, content, importer->error))
        return false;
    if (!rf_repair_require_text(content, importer->error))
        return FAIL_WITH_CONTEXT(importer->error, "%s", path);
    rf_mtl_parse_materials(&loader->library->materials, path, rf_string_skip_bom(rf_string_from_buffer(content)));
    rf_string_list_append(&loader->loaded_paths, path);
    return true;
}

// A missing file is not an error, and only leaves `*is_found` false.
static bool load_library(struct library_loader *loader, const char *name, bool *is_found) {
    struct byte_buffer content = {};
    char *path = rf_resolver_find_file(&loader->importer->package, loader->importer->path, name, false, nullptr);
    bool ok = true;
    *is_found = path;
    if (path && !rf_string_list_contains(&loader->loaded_paths, path))
        ok = parse_library_file(loader, path, &content);
    LIST_FREE(content);
    free(path);
    return ok;
}

// Returns the length of the first of several names. Exporters do not quote a name that contains spaces.
static size_t measure_first_name(const char *names) {
    for (const char *match = names; (match = strcasestr(match, ".mtl"));) {
        match += strlen(".mtl");
        match += *match == '"';
        if (strchr(" \t", *match))
            return (size_t)(match - names);
    }
    return strcspn(names, " \t");
}

static bool load_libraries(struct library_loader *loader, const char *names) {
    char *name = rf_string_trim(rf_string_duplicate(names));
    bool is_found = false, ok = load_library(loader, name, &is_found);
    free(name);
    for (const char *rest = is_found ? "" : names; ok && *(rest += strspn(rest, " \t")) && *rest != '#';) {
        size_t length = measure_first_name(rest);
        name = rf_string_trim(rf_string_format("%.*s", (int)length, rest));
        ok = load_library(loader, name, &is_found);
        if (!is_found && !rf_string_list_contains(&loader->missing_names, name))
            rf_string_list_append(&loader->missing_names, name);
        free(name);
        rest += length;
    }
    return ok;
}

// Returns the statement's argument, which the caller frees, or nullptr if `line` has another keyword.
static char *match_statement(const char *line, const char *keyword) {
    size_t length = strlen(keyword);
    if (*line != *keyword || strncmp(line, keyword, length) != 0 || (line[length] != ' ' && line[length] != '\t'))
        return nullptr;
    return rf_string_format("%.*s", (int)strcspn(line + length, "\n"), line + length);
}

static bool read_statements(struct library_loader *loader) {
    bool ok = true;
    for (char *line = (char *)loader->importer->file.items; ok && line; line = strchr(line, '\n')) {
        line += *line == '\n';
        char *library_names = match_statement(line, "mtllib"), *material_name = match_statement(line, "usemtl");
        if (library_names) {
            *line = '#';
            ok = load_libraries(loader, library_names);
        }
        if (material_name && *rf_string_trim(material_name))
            json_object_set_new_nocheck(loader->used_names, material_name, json_true());
        free(library_names);
        free(material_name);
    }
    loader->library->has_assignments = json_object_size(loader->used_names);
    return ok;
}

// A model and its library are often renamed together.
static bool load_default_library(struct library_loader *loader) {
    const char *model_name = rf_path_get_basename(loader->importer->path);
    if (loader->loaded_paths.count || (!loader->missing_names.count && !loader->library->has_assignments))
        return true;
    char *name = rf_string_format("%.*smtl", (int)(rf_path_get_extension(model_name) - model_name), model_name);
    bool is_found = false, ok = load_library(loader, name, &is_found);
    if (is_found && loader->missing_names.count == 1)
        rf_string_list_finish(&loader->missing_names);
    free(name);
    return ok;
}

static bool check_colors(const struct importer *importer, const struct mtl_material *material) {
    for (size_t i = 0; i < ARRAY_SIZE(material->is_spectral); i++)
        if (material->is_spectral[i])
            return FAIL(importer->error, RF_ERROR_UNSUPPORTED_FEATURE,
                        "%s: material '%s' has a spectral %s, which is not supported; write it as RGB or as CIE XYZ",
                        material->library_path, material->name, i ? "Ke" : "Kd");
    if (material->has_invalid_color)
        rf_import_warn(importer, "material '%s' has a color that is not a number; the default is used", material->name);
    return true;
}

static bool check_used_materials(const struct library_loader *loader) {
    struct string_list undefined_names = {};
    const struct mtl_material *implicit_material =
        loader->library->has_assignments ? nullptr : rf_obj_library_find_material(loader->library, "");
    bool ok = !implicit_material || check_colors(loader->importer, implicit_material);
    LIST_FOR_EACH (name, loader->missing_names)
        rf_import_warn(loader->importer, "material file '%s' not found", *name);
    for (void *iterator = json_object_iter(loader->used_names); iterator;
         iterator = json_object_iter_next(loader->used_names, iterator)) {
        const char *name = json_object_iter_key(iterator);
        const struct mtl_material *material = rf_mtl_find_material(&loader->library->materials, name);
        if (!material && strcmp(name, "(null)") != 0) // Blender's name for no material
            rf_string_list_append(&undefined_names, name);
        if (material && ok)
            ok = check_colors(loader->importer, material);
    }
    rf_import_warn_undefined_materials(loader->importer, &undefined_names);
    rf_string_list_finish(&undefined_names);
    return ok;
}

static void finish_loader(struct library_loader *loader) {
    rf_string_list_finish(&loader->loaded_paths);
    rf_string_list_finish(&loader->missing_names);
    json_decref(loader->used_names);
}

bool rf_obj_library_load(struct obj_library *library, struct importer *importer) {
    [[gnu::cleanup(finish_loader)]] struct library_loader loader = {
        .library = library, .importer = importer, .used_names = json_object()};
    if (!read_statements(&loader) || !load_default_library(&loader))
        return false;
    return check_used_materials(&loader);
}

const struct mtl_material *rf_obj_library_find_material(const struct obj_library *library, const char *name) {
    const struct mtl_library *materials = &library->materials;
    if (!library->has_assignments) // scanners write one material and never select it
        return materials->count ? &materials->items[materials->count - 1] : nullptr;
    char *trimmed_name = rf_string_trim(rf_string_duplicate(name));
    const struct mtl_material *material = rf_mtl_find_material(materials, trimmed_name);
    free(trimmed_name);
    return material;
}
