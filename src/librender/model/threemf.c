#include "model/threemf.h"

#include "model/threemf_mesh.h"
#include "scene/snapshot.h"

static constexpr int MAX_COMPONENT_DEPTH = 64;

struct converted_object {
    struct threemf_submesh_list submeshes;
    const struct threemf_object_settings *settings;
};

struct loaded_part {
    struct threemf_part part;
    struct converted_object *objects; // by resource; instances with the same settings share a conversion
};

struct mesh_instance {
    struct loaded_part *owner;
    const struct threemf_resource *object;
    const struct threemf_object_settings *settings;
    int joint_index;
};

struct threemf_importer {
    struct importer *importer;
    struct threemf_project project;
    LIST(struct loaded_part *) parts; // the root is first
    LIST(struct mesh_instance) instances;
};

// `path` belongs to the package, and may be nullptr after an error. Returns nullptr on error.
static struct loaded_part *load_part(struct threemf_importer *threemf, const char *path) {
    if (!path)
        return nullptr;
    LIST_FOR_EACH (loaded, threemf->parts)
        if ((*loaded)->part.path == path)
            return *loaded;
    struct loaded_part *loaded = rf_memory_alloc_zeroed(1, sizeof *loaded);
    LIST_PUSH(threemf->parts, loaded);
    bool ok = rf_threemf_part_init(&loaded->part, threemf->importer, path);
    loaded->objects = rf_memory_alloc_zeroed(loaded->part.resources.count, sizeof *loaded->objects);
    return ok ? loaded : nullptr;
}

// `project` is nullptr unless its filament colors apply.
static bool add_mesh_parts(struct importer *importer, const struct threemf_project *project,
                           const struct mesh_instance *instance) {
    const struct threemf_part *part = &instance->owner->part;
    struct converted_object *converted = &instance->owner->objects[instance->object - part->resources.items];
    if (converted->settings != instance->settings)
        converted->submeshes.count = 0;
    converted->settings = instance->settings;
    struct threemf_mesh_source source = {
        .part = part, .object = instance->object, .project = project, .settings = instance->settings};
    if (!converted->submeshes.count && !rf_threemf_convert_mesh(importer, source, &converted->submeshes))
        return false;
    LIST_FOR_EACH (submesh, converted->submeshes)
        if (!rf_import_add_part(importer, (struct model_part){.joint_index = instance->joint_index,
                                                              .mesh = submesh->mesh,
                                                              .material = submesh->material}))
            return false;
    return true;
}

// The filament of a single-color project is a printer setting, and not the model's color.
static bool add_meshes(const struct threemf_importer *threemf) {
    bool is_painted = false;
    LIST_FOR_EACH (instance, threemf->instances)
        is_painted |= instance->object->paint_codes.count > 0;
    bool is_multicolor = is_painted || rf_threemf_project_has_several_filaments(&threemf->project),
         has_colors = threemf->project.filament_colors.count;
    if (is_painted && !has_colors)
        rf_import_warn(threemf->importer, "triangles are painted, but the file defines no filament colors; "
                                          "save it as a project of the slicer");
    LIST_FOR_EACH (instance, threemf->instances)
        if (!add_mesh_parts(threemf->importer, is_multicolor && has_colors ? &threemf->project : nullptr, instance))
            return false;
    return true;
}

// `settings` are those of the enclosing object, or nullptr.
static bool add_instance(struct threemf_importer *threemf, struct loaded_part *owner,
                         const struct threemf_instance *instance, const struct threemf_object_settings *settings,
                         int parent_index, int depth) {
    struct importer *importer = threemf->importer;
    struct loaded_part *loaded =
        instance->part_name ? load_part(threemf, rf_threemf_find_entry(importer, instance->part_name)) : owner;
    if (!loaded)
        return false;
    const struct threemf_resource *object = rf_threemf_find_resource(&loaded->part, instance->object_id);
    if (!object || object->kind != THREEMF_OBJECT)
        return FAIL(importer->error, RF_ERROR_UNKNOWN_NAME, "the object %u is not defined", instance->object_id);
    if (depth > MAX_COMPONENT_DEPTH || importer->model->joints.count > MAX_FRAME_ITEMS)
        return FAIL(importer->error, RF_ERROR_LIMIT_EXCEEDED,
                    "the object %u contains itself, or components exceed the limits of %d levels and %d instances",
                    object->id, MAX_COMPONENT_DEPTH, MAX_FRAME_ITEMS);
    if (object->is_hidden)
        return true;
    float scale = loaded->part.meters_per_unit / owner->part.meters_per_unit;
    int joint_index =
        rf_import_add_joint(importer, parent_index, glms_scale(instance->matrix, VEC3(scale, scale, scale)));
    importer->model->joints.items[joint_index].name = object->name;
    if (!settings && loaded == *threemf->parts.items)
        settings = rf_threemf_project_find_object(&threemf->project, object->id);
    LIST_FOR_EACH (component, object->components)
        if (!add_instance(threemf, loaded, component, settings, joint_index, depth + 1))
            return false;
    LIST_PUSH(
        threemf->instances,
        (struct mesh_instance){.owner = loaded, .object = object, .settings = settings, .joint_index = joint_index});
    return true;
}

static void finish_importer(struct threemf_importer *threemf) {
    LIST_FOR_EACH (loaded, threemf->parts) {
        for (size_t i = 0; i < (*loaded)->part.resources.count; i++)
            LIST_FREE((*loaded)->objects[i].submeshes);
        free((*loaded)->objects);
        rf_threemf_part_finish(&(*loaded)->part);
        free(*loaded);
    }
    LIST_FREE(threemf->parts);
    LIST_FREE(threemf->instances);
    rf_threemf_project_finish(&threemf->project);
}

bool rf_threemf_import(struct importer *importer) {
    static const mat4s z_up_to_y_up = {.m00 = 1, .m12 = -1, .m21 = 1, .m33 = 1};
    [[gnu::cleanup(finish_importer)]] struct threemf_importer threemf = {.importer = importer};
    LIST_FREE(importer->file);
    if (!rf_package_add_archive(&importer->package, importer->path, importer->error))
        return false;
    struct loaded_part *root = load_part(&threemf, rf_threemf_find_root_entry(importer));
    if (!root)
        return false;
    rf_threemf_project_init(&threemf.project, importer);
    int root_index =
        rf_import_add_joint(importer, -1,
                            glms_scale(importer->request.ignores_up_axis ? glms_mat4_identity() : z_up_to_y_up,
                                       glms_vec3_broadcast(root->part.meters_per_unit)));
    LIST_FOR_EACH (item, root->part.build_items)
        if (!add_instance(&threemf, root, item, nullptr, root_index, 0))
            return false;
    return add_meshes(&threemf);
}
