#include "scene/selection.h"

#include <string.h>

#include "scene/model_names.h"

static bool select_joints(struct selection *selection, const struct scene *scene, const struct node *node,
                          const char *name) {
    struct model_instance *instance = node->model;
    const struct model *model = instance->model;
    bool *is_selected = rf_memory_alloc_zeroed(model->joints.count, sizeof *is_selected);
    bool is_found = rf_model_select_joints(model, name, is_selected);
    for (size_t i = 0; i < model->joints.count; i++)
        if (is_selected[i])
            LIST_PUSH(selection->joint_hidden_flags, &instance->is_joint_hidden[i]);
    for (size_t i = 0; i < model->parts.count; i++)
        if (is_selected[model->parts.items[i].joint_index])
            LIST_PUSH(selection->submeshes, &instance->submeshes.items[i]);
    for (size_t i = 0; is_found && i < scene->nodes.count; i++) {
        struct node *child = scene->nodes.items[i];
        if (child->parent == node && child->follows_joint && is_selected[child->joint_index])
            LIST_PUSH(selection->nodes, child);
    }
    free(is_selected);
    return is_found;
}

static bool select_parts(struct selection *selection, struct model_instance *instance, const char *name) {
    size_t prefix_length = strlen(MATERIAL_NAME_PREFIX), previous_count = selection->submeshes.count;
    const char *material_name = strncmp(name, MATERIAL_NAME_PREFIX, prefix_length) == 0 ? name + prefix_length : name;
    for (size_t i = 0; i < instance->model->parts.count; i++) {
        const struct model_part *part = &instance->model->parts.items[i];
        if ((part->label && strcmp(part->label, name) == 0) ||
            (part->material->name && strcmp(part->material->name, material_name) == 0))
            LIST_PUSH(selection->submeshes, &instance->submeshes.items[i]);
    }
    return selection->submeshes.count > previous_count;
}

static bool select_in_model(struct selection *selection, const struct scene *scene, const struct node *node,
                            const char *name) {
    if (select_joints(selection, scene, node, name) || select_parts(selection, node->model, name))
        return true;
    size_t length = strlen(node->label);
    if (strncmp(name, node->label, length) != 0 || name[length] != '/')
        return false;
    return select_joints(selection, scene, node, name + length + 1) ||
           select_parts(selection, node->model, name + length + 1);
}

// Adds the names in the same form as the unknown one: with the model's label if that has a slash.
static void add_model_suggestions(struct suggestion *suggestion, const struct node *node) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    rf_model_list_material_names(node->model->model, &names);
    LIST_FOR_EACH (joint, node->model->model->joints)
        if (joint->name)
            rf_string_list_append(&names, joint->unique_name);
    LIST_FOR_EACH (name, names) {
        char *qualified_name = rf_string_format("%s/%s", node->label, *name);
        rf_suggestion_add_candidate(suggestion, strchr(suggestion->unknown_name, '/') ? qualified_name : *name);
        free(qualified_name);
    }
}

static bool report_unknown_name(const struct scene *scene, const char *name, struct rf_error *error) {
    struct suggestion suggestion = {.unknown_name = name};
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->name)
            rf_suggestion_add_candidate(&suggestion, (*node)->name);
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->model)
            add_model_suggestions(&suggestion, *node);
    return FAIL(error, RF_ERROR_UNKNOWN_NAME, "the scene has no object '%s'; %s", name,
                rf_suggestion_format_message(&suggestion));
}

bool rf_selection_add_name(struct selection *selection, const struct scene *scene, const char *name,
                           struct rf_error *error) {
    size_t previous_count = selection->nodes.count;
    LIST_FOR_EACH (node, scene->nodes) // the unnamed objects of one source line share a label
        if (strcmp((*node)->label, name) == 0)
            LIST_PUSH(selection->nodes, *node);
    if (selection->nodes.count > previous_count)
        return true;
    bool is_found = false;
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->model)
            is_found |= select_in_model(selection, scene, *node, name);
    return is_found ? true : report_unknown_name(scene, name, error);
}

void rf_selection_hide_objects(const struct selection *selection) {
    LIST_FOR_EACH (node, selection->nodes)
        (*node)->hidden = true;
    LIST_FOR_EACH (submesh, selection->submeshes)
        (*submesh)->is_hidden = true;
    LIST_FOR_EACH (is_hidden, selection->joint_hidden_flags)
        **is_hidden = true;
}

void rf_selection_finish(struct selection *selection) {
    LIST_FREE(selection->nodes);
    LIST_FREE(selection->submeshes);
    LIST_FREE(selection->joint_hidden_flags);
}
