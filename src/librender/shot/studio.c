#include "shot/studio.h"

#include "scene/contact_shadow.h"
#include "scene/model_fit.h"
#include "view/view.h"

// Returns nullptr if the shot has no studio.
static const struct node *find_model_node(const struct shot_options *options, const struct scene *scene) {
    for (size_t i = 0; options->model && i < scene->nodes.count; i++)
        if (scene->nodes.items[i]->model)
            return scene->nodes.items[i];
    return nullptr;
}

// Used if the visible parts have no size.
static bool fit_all_parts(struct model_instance *instance) {
    LIST(struct submesh *) hidden_submeshes = {};
    LIST_FOR_EACH (submesh, instance->submeshes)
        if (submesh->is_hidden) {
            submesh->is_hidden = false;
            LIST_PUSH(hidden_submeshes, submesh);
        }
    instance->is_still = false;
    bool has_size = rf_model_instance_fit_bounds(instance);
    LIST_FOR_EACH (submesh, hidden_submeshes)
        (*submesh)->is_hidden = true;
    LIST_FREE(hidden_submeshes);
    return has_size;
}

bool rf_studio_fit_model(const struct shot_options *options, const struct scene *scene, double start_time,
                         struct rf_error *error) {
    const struct node *node = find_model_node(options, scene);
    if (!node)
        return true;
    struct model_instance *instance = node->model;
    instance->is_still = rf_shot_options_fits_one_view(options);
    instance->still_time = start_time;
    LIST_FOR_EACH (submesh, instance->submeshes)
        submesh->is_hidden |= submesh->is_auxiliary && options->hides_ground_shadow;
    LIST_FOR_EACH (other, scene->nodes)
        (*other)->hidden |= rf_material_is_shadow_catcher(&(*other)->material) && options->hides_ground_shadow;
    if (!rf_model_instance_fit_bounds(instance) && !fit_all_parts(instance))
        return FAIL(error, RF_ERROR_EMPTY_INPUT, MODEL_HAS_NO_SIZE_FORMAT, options->model);
    return true;
}

void rf_studio_fade_ground_shadow(const struct shot_options *options, const struct scene *scene,
                                  const struct snapshot *snapshot, const struct frame_options *frame) {
    const struct node *node = find_model_node(options, scene);
    if (!node || !node->effective_visible || !node->model->contact_shadow || options->hides_ground_shadow)
        return;
    struct view view = rf_view_make_root(snapshot, frame);
    mat4s plane_to_world = glms_mat4_mul(node->matrix, rf_contact_shadow_compute_matrix(node->model->bounds));
    mat4s world_to_clip = glms_translate(view.view_projection, glms_vec3_negate(view.eye));
    rf_contact_shadow_fade_at_border(node->model->contact_shadow, glms_mat4_mul(world_to_clip, plane_to_world),
                                     VEC2((float)frame->width, (float)frame->height));
}
