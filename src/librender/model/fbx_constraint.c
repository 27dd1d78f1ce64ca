#include "model/fbx_constraint.h"

enum property_mask : unsigned {
    TRANSLATION = 1U << FBX_TRANSLATION,
    ROTATION = 1U << FBX_ROTATION,
    SCALING = 1U << FBX_SCALING,
    TRANSFORM = TRANSLATION | ROTATION | SCALING,
};

// The properties that a type of constraint reads from its sources and from their ancestors, and writes to its targets.
static const struct constraint_masks {
    unsigned source, ancestor, target;
} masks_by_type[] = {
    [FBX_CONSTRAINT_OTHER] = {.source = TRANSFORM, .ancestor = TRANSFORM, .target = TRANSFORM},
    [FBX_CONSTRAINT_POSITION] = {.source = TRANSLATION, .ancestor = TRANSFORM, .target = TRANSLATION},
    [FBX_CONSTRAINT_ROTATION] = {.source = ROTATION, .ancestor = ROTATION, .target = ROTATION},
    [FBX_CONSTRAINT_SCALE] = {.source = SCALING, .ancestor = SCALING, .target = SCALING},
    [FBX_CONSTRAINT_AIM] = {.source = TRANSLATION, .ancestor = TRANSFORM, .target = ROTATION},
    [FBX_CONSTRAINT_IK] = {.source = TRANSLATION, .ancestor = TRANSFORM, .target = ROTATION},
};

struct joint_state {
    unsigned keyed_mask, changed_mask; // the properties that have keyframes, and those that leave the rest pose
    bool affects_geometry;
};

struct layer_analysis {
    const struct model *model;
    const struct fbx_object *layer;
    struct joint_state *joints;
    LIST(int) sources; // joint indices, of the current constraint
};

static bool has_other_value(const struct fbx_object *curve, double reference) {
    constexpr double TOLERANCE = 1e-4;
    LIST_FOR_EACH (value, curve->arrays[FBX_KEY_VALUES])
        if (fabs(*value - reference) > TOLERANCE * fmax(fabs(reference), 1))
            return true;
    return false;
}

static struct joint_state analyze_curves(const struct fbx_object *model, const struct fbx_object *layer) {
    struct joint_state state = {};
    LIST_FOR_EACH (node, model->children) {
        enum fbx_property property = (*node)->property;
        if (property > FBX_SCALING || !rf_fbx_has_parent((*node)->child, layer))
            continue;
        LIST_FOR_EACH (curve, (*node)->child->children) {
            int axis = (int)(*curve)->property - FBX_CURVE_X;
            if (axis < 0 || axis > 2)
                continue;
            state.keyed_mask |= 1U << property;
            if (has_other_value((*curve)->child, model->properties.values[property].raw[axis]))
                state.changed_mask |= 1U << property;
        }
    }
    return state;
}

// Marks a joint and its ancestors. Returns false if they were marked already.
static bool mark_affects_geometry(const struct layer_analysis *analysis, int joint_index) {
    bool is_new = !analysis->joints[joint_index].affects_geometry;
    for (int i = joint_index; i >= 0 && !analysis->joints[i].affects_geometry;
         i = analysis->model->joints.items[i].parent_index)
        analysis->joints[i].affects_geometry = true;
    return is_new;
}

// Returns the joint index of a target, or -1 for any other connection.
static int get_target_joint(const struct fbx_connection *connection) {
    return connection->is_constraint_target ? connection->child->joint_index : -1;
}

// Returns true if the constraint is enabled, has a target that affects geometry, and has no target with keyframes.
static bool needs_evaluation(const struct layer_analysis *analysis, const struct fbx_object *constraint) {
    bool affects_geometry = false;
    LIST_FOR_EACH (connection, constraint->children) {
        int target = get_target_joint(*connection);
        if (target >= 0 && analysis->joints[target].keyed_mask & masks_by_type[constraint->constraint_type].target)
            return false;
        affects_geometry |= target >= 0 && analysis->joints[target].affects_geometry;
    }
    return affects_geometry && constraint->properties.values[FBX_ACTIVE].x != 0;
}

// A HumanIK character's source is a control rig or another character, whose children are the nodes.
static void list_sources(struct layer_analysis *analysis, const struct fbx_object *constraint) {
    analysis->sources.count = 0;
    LIST_FOR_EACH (connection, constraint->children) {
        const struct fbx_object *source = (*connection)->child;
        if (source->joint_index >= 0 && !(*connection)->is_constraint_target)
            LIST_PUSH(analysis->sources, source->joint_index);
        for (size_t i = 0; source->kind != FBX_MODEL && i < source->children.count; i++)
            if (source->children.items[i]->child->joint_index >= 0)
                LIST_PUSH(analysis->sources, source->children.items[i]->child->joint_index);
    }
}

// Returns true if `source` moves relative to the parent of `target`. Their common ancestors move both alike.
static bool has_relative_motion(const struct layer_analysis *analysis, struct constraint_masks masks, int source,
                                int target) {
    const struct joint *joints = analysis->model->joints.items;
    for (int a = source, b = joints[target].parent_index; a != b;) {
        int *descendant = a > b ? &a : &b; // a parent precedes its children
        if (analysis->joints[*descendant].changed_mask & (*descendant == source ? masks.source : masks.ancestor))
            return true;
        *descendant = joints[*descendant].parent_index;
    }
    return false;
}

// The parameters are a constraint's weights and offsets.
static bool has_animated_parameter(const struct fbx_object *constraint, const struct fbx_object *layer) {
    LIST_FOR_EACH (node, constraint->children)
        LIST_FOR_EACH (curve, (*node)->child->children) {
            const struct fbx_number_list *values = &(*curve)->child->arrays[FBX_KEY_VALUES];
            if (values->count && rf_fbx_has_parent((*node)->child, layer) &&
                has_other_value((*curve)->child, *values->items))
                return true;
        }
    return false;
}

static bool moves_target(const struct layer_analysis *analysis, const struct fbx_object *constraint) {
    if (has_animated_parameter(constraint, analysis->layer))
        return true;
    if (constraint->properties.values[FBX_WEIGHT].x == 0)
        return false;
    LIST_FOR_EACH (connection, constraint->children)
        for (size_t i = 0; get_target_joint(*connection) >= 0 && i < analysis->sources.count; i++)
            if (has_relative_motion(analysis, masks_by_type[constraint->constraint_type], analysis->sources.items[i],
                                    get_target_joint(*connection)))
                return true;
    return false;
}

// The source of one constraint may be the target of another, so the search repeats until it marks no further joint.
static const struct fbx_object *search_constraints(struct layer_analysis *analysis,
                                                   const struct fbx_document *document) {
    for (bool has_marked = true; has_marked;) {
        has_marked = false;
        LIST_FOR_EACH (object, document->objects) {
            if (object->kind != FBX_CONSTRAINT || !needs_evaluation(analysis, object))
                continue;
            list_sources(analysis, object);
            if (moves_target(analysis, object))
                return object;
            LIST_FOR_EACH (source, analysis->sources)
                has_marked |= mark_affects_geometry(analysis, *source);
        }
    }
    return nullptr;
}

const struct fbx_object *rf_fbx_find_unbaked_constraint(const struct assimp_importer *assimp,
                                                        const struct fbx_object *layer) {
    if (!rf_fbx_find_object(&assimp->fbx, FBX_CONSTRAINT))
        return nullptr;
    const struct model *model = assimp->importer->model;
    struct layer_analysis analysis = {
        .model = model, .layer = layer, .joints = rf_memory_alloc_zeroed(model->joints.count, sizeof *analysis.joints)};
    for (size_t i = 1; i < assimp->fbx_models.count; i++)
        if (assimp->fbx_models.items[i])
            analysis.joints[i] = analyze_curves(assimp->fbx_models.items[i], layer);
    LIST_FOR_EACH (part, model->parts) {
        mark_affects_geometry(&analysis, part->joint_index);
        for (size_t i = 0; i < part->deformation.influence_count; i++)
            mark_affects_geometry(&analysis,
                                  part->deformation.bones[part->deformation.influences[i].bone_index].joint_index);
    }
    const struct fbx_object *constraint = search_constraints(&analysis, &assimp->fbx);
    LIST_FREE(analysis.sources);
    free(analysis.joints);
    return constraint;
}
