#include "model/import.h"

#include "base/file.h"
#include "base/utf16.h"
#include "model/assimp.h"
#include "model/gltf.h"
#include "model/ply.h"
#include "model/stl.h"
#include "model/threemf.h"
#include "scene/map_packing.h"
#include "scene/model_names.h"

static bool check_variant(const struct importer *importer) {
    const struct string_list *variants = &importer->model->variants;
    struct suggestion suggestion = {.unknown_name = importer->request.variant};
    if (!suggestion.unknown_name || rf_string_list_resolve_index(variants, suggestion.unknown_name) != SIZE_MAX)
        return true;
    LIST_FOR_EACH (name, *variants)
        rf_suggestion_add_candidate(&suggestion, *name);
    return FAIL(importer->error, RF_ERROR_UNKNOWN_NAME, "the model has no variant '%s'; %s", suggestion.unknown_name,
                variants->count ? rf_suggestion_format_message(&suggestion) : "the file defines no variants");
}

static bool dispatch_by_format(struct importer *importer) {
    if (rf_gltf_probe_file(importer))
        return rf_gltf_import(importer);
    if (rf_ply_probe_file(importer))
        return rf_ply_import(importer);
    if (rf_stl_probe_binary_file(importer))
        return rf_stl_import_binary(importer);
    if (rf_path_has_extension(importer->path, "3mf"))
        return rf_threemf_import(importer);
    return rf_assimp_import(importer);
}

static void pack_maps(const struct importer *importer) {
    LIST(const struct material *) materials = {};
    LIST(struct texture *) textures = {};
    LIST_FOR_EACH (part, importer->model->parts)
        if (!materials.count || materials.items[materials.count - 1] != part->material)
            LIST_PUSH(materials, part->material);
    LIST_FOR_EACH (entry, importer->textures)
        if (entry->texture->pixels)
            LIST_PUSH(textures, entry->texture);
    rf_map_packing_pack_materials(materials.items, materials.count, textures.items, textures.count);
    LIST_FREE(materials);
    LIST_FREE(textures);
}

static bool parse_model(struct importer *importer) {
    if (rf_path_has_extension(importer->path, "dae"))
        rf_utf16_convert_text(&importer->file);
    rf_string_remove_bom(&importer->file);
    if (!importer->file.count)
        return FAIL(importer->error, RF_ERROR_EMPTY_INPUT, "the file is empty");
    importer->model->declares_up_axis =
        rf_gltf_probe_file(importer) || rf_string_find_choice(rf_path_get_extension(importer->path),
                                                              (const char *const[]){"fbx", "dae", "3mf", nullptr}) >= 0;
    if (!dispatch_by_format(importer) || !check_variant(importer))
        return false;
    if (!importer->model->parts.count && !importer->model->cameras.count && !importer->request.reads_only_cameras)
        return FAIL(importer->error, RF_ERROR_EMPTY_INPUT, "the model has no triangles, lines or points to draw");
    pack_maps(importer);
    rf_model_assign_labels(importer->model, importer->scene);
    return true;
}

static void finish_model(void *model) {
    rf_model_finish(model);
}

static bool read_model(void *context, struct rf_error *error) {
    struct importer *importer = context;
    importer->model = rf_scene_allocate(importer->scene, sizeof *importer->model, finish_model);
    importer->path = rf_package_open(&importer->package, importer->scene, importer->request.path, error);
    if (!importer->path || !rf_package_read_file(&importer->package, importer->path, &importer->file, error))
        return false;
    if (!parse_model(importer))
        return FAIL_WITH_CONTEXT(error, "%s", importer->path);
    return true;
}

static void finish_importer(struct importer *importer) {
    LIST_FOR_EACH (texture, importer->textures)
        free(texture->key);
    LIST_FREE(importer->textures);
    LIST_FREE(importer->file);
    rf_package_finish(&importer->package);
    free(importer->path);
}

const struct model *rf_import_model(struct scene *scene, struct import_request request, struct rf_error *error) {
    [[gnu::cleanup(finish_importer)]] struct importer importer = {.scene = scene, .request = request, .error = error};
    // The guard also selects the "C" locale, which strtod, printf and tolower require here and in third-party parsers.
    if (!rf_memory_run_guarded(read_model, &importer, error))
        return nullptr;
    return importer.model;
}
