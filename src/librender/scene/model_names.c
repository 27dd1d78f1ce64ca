#include "scene/model_names.h"

#include <string.h>

static bool are_names_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static int compare_joint_names(const void *left, const void *right) {
    const struct joint *a = *(const struct joint *const *)left, *b = *(const struct joint *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : THREE_WAY_COMPARE(a, b);
}

static void assign_unique_names(struct model *model, struct scene *scene) {
    LIST(struct joint *) sorted = {};
    LIST_FOR_EACH (joint, model->joints)
        if (joint->name)
            LIST_PUSH(sorted, joint);
    LIST_SORT(sorted, compare_joint_names);
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        const char *name = sorted.items[first]->name;
        while (end < sorted.count && strcmp(sorted.items[end]->name, name) == 0)
            end++;
        for (size_t i = first; i < end; i++)
            sorted.items[i]->unique_name =
                end - first == 1 ? name : rf_scene_adopt_string(scene, rf_string_format("%s#%zu", name, i - first + 1));
    }
    LIST_FREE(sorted);
}

// The parts that one named joint owns: its own, and those of its unnamed descendants.
struct joint_summary {
    int owner_index; // the joint itself or its nearest named ancestor; the joint count if there is none
    const struct model_part *first_part;
    bool has_several_materials;
};

static struct joint_summary *summarize_joints(const struct model *model) {
    struct joint_summary *summaries = rf_memory_alloc_zeroed(model->joints.count + 1, sizeof *summaries);
    for (int i = 0; i < (int)model->joints.count; i++) {
        const struct joint *joint = &model->joints.items[i];
        summaries[i].owner_index = joint->name                ? i
                                   : joint->parent_index >= 0 ? summaries[joint->parent_index].owner_index
                                                              : (int)model->joints.count;
    }
    LIST_FOR_EACH (part, model->parts) {
        struct joint_summary *owner = &summaries[summaries[part->joint_index].owner_index];
        owner->first_part = owner->first_part ? owner->first_part : part;
        owner->has_several_materials |= !are_names_equal(owner->first_part->material->name, part->material->name);
    }
    return summaries;
}

void rf_model_assign_labels(struct model *model, struct scene *scene) {
    assign_unique_names(model, scene);
    struct joint_summary *summaries = summarize_joints(model);
    LIST_FOR_EACH (part, model->parts) {
        size_t owner_index = (size_t)summaries[part->joint_index].owner_index;
        const char *node_name =
            owner_index < model->joints.count ? model->joints.items[owner_index].unique_name : nullptr;
        const char *material_name = summaries[owner_index].has_several_materials ? part->material->name : nullptr;
        if (node_name && material_name)
            part->label = rf_scene_adopt_string(scene, rf_string_format("%s/%s", node_name, material_name));
        else
            part->label = node_name ? node_name : material_name;
    }
    free(summaries);
}

static bool has_name(const struct joint *joint, const char *name) {
    return are_names_equal(joint->name, name) || are_names_equal(joint->unique_name, name);
}

bool rf_model_select_joints(const struct model *model, const char *name, bool *is_selected) {
    bool is_found = false;
    for (size_t i = 0; i < model->joints.count; i++) {
        const struct joint *joint = &model->joints.items[i];
        is_selected[i] = has_name(joint, name) || (joint->parent_index >= 0 && is_selected[joint->parent_index]);
        is_found |= is_selected[i];
    }
    return is_found;
}

int rf_model_find_joint(const struct model *model, const char *name, struct rf_error *error) {
    const struct joint *match = nullptr;
    LIST_FOR_EACH (joint, model->joints) {
        if (!has_name(joint, name))
            continue;
        if (match) {
            rf_error_set(error, RF_ERROR_DUPLICATE_NAME, "the model has several nodes named '%s'; write '%s' or '%s'",
                         name, match->unique_name, joint->unique_name);
            return -1;
        }
        match = joint;
    }
    if (match)
        return (int)(match - model->joints.items);
    struct suggestion suggestion = {.unknown_name = name};
    LIST_FOR_EACH (joint, model->joints)
        if (joint->name)
            rf_suggestion_add_candidate(&suggestion, joint->unique_name);
    rf_error_set(error, RF_ERROR_UNKNOWN_NAME, "the model has no node '%s'; %s", name,
                 suggestion.candidate_count ? rf_suggestion_format_message(&suggestion) : "its nodes have no names");
    return -1;
}

void rf_model_list_material_names(const struct model *model, struct string_list *names) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list sorted = {};
    LIST_FOR_EACH (part, model->parts)
        if (part->material->name)
            rf_string_list_append(&sorted, part->material->name);
    rf_string_list_sort(&sorted);
    rf_string_list_finish(names);
    LIST_FOR_EACH (name, sorted)
        if (name == sorted.items || strcmp(name[-1], *name) != 0)
            rf_string_list_append(names, *name);
}
