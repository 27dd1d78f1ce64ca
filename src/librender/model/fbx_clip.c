#include "model/fbx_clip.h"

#include "model/fbx_constraint.h"
#include "model/fbx_curve.h"
#include "model/fbx_pose.h"

// A curve and the scalar that it animates.
struct curve_binding {
    struct fbx_curve curve;
    float *target;
};

// Samples the curves of one joint's transform or morph weights at a time.
struct clip_baker {
    const struct assimp_importer *assimp;
    const struct fbx_object *stack, *layer;
    struct animation_clip *clip;
    LIST(struct curve_binding) bindings;
    struct fbx_number_list times; // sample times in seconds, on the file's timeline
};

// Binds the curves that animate `property` of `object` to `components`.
static void bind_curves(struct clip_baker *baker, const struct fbx_object *object, enum fbx_property property,
                        float *components) {
    LIST_FOR_EACH (node, object->children) {
        if ((*node)->property != property || !rf_fbx_has_parent((*node)->child, baker->layer))
            continue;
        LIST_FOR_EACH (connection, (*node)->child->children) {
            enum fbx_property channel = (*connection)->property;
            bool is_component = property == FBX_DEFORM_PERCENT ? channel == FBX_CURVE_DEFORM_PERCENT
                                                               : channel >= FBX_CURVE_X && channel <= FBX_CURVE_Z;
            struct fbx_curve curve = is_component ? rf_fbx_curve_parse((*connection)->child) : (struct fbx_curve){};
            if (!curve.count)
                continue;
            float *target = components + (channel == FBX_CURVE_DEFORM_PERCENT ? 0 : channel - FBX_CURVE_X);
            LIST_PUSH(baker->bindings, (struct curve_binding){.curve = curve, .target = target});
        }
    }
}

static int compare_times(const void *left, const void *right) {
    return THREE_WAY_COMPARE(*(const double *)left, *(const double *)right);
}

// Samples at every keyframe. Where a value changes across a gap longer than MAX_KEY_GAP, adds samples at about
// SAMPLE_INTERVAL, and one STEP_EPSILON before the next keyframe to preserve a step.
static void compute_sample_times(struct clip_baker *baker) {
    constexpr int MAX_STEP_COUNT = 256;
    constexpr double MAX_KEY_GAP = 1 / 20.0; // seconds, as are the next two
    constexpr double SAMPLE_INTERVAL = 1 / 120.0;
    constexpr double STEP_EPSILON = 1e-4;
    struct fbx_number_list key_times = {};
    LIST_FOR_EACH (binding, baker->bindings)
        LIST_FOR_EACH (key, binding->curve)
            LIST_PUSH(key_times, key->time_seconds);
    LIST_SORT(key_times, compare_times);
    baker->times.count = 0;
    for (size_t i = 0; i < key_times.count; i++) {
        double gap = i ? key_times.items[i] - key_times.items[i - 1] : MAX_KEY_GAP;
        bool is_changing = false;
        LIST_FOR_EACH (binding, baker->bindings)
            for (int half = 1; gap > MAX_KEY_GAP && half <= 2; half++)
                is_changing =
                    is_changing || rf_fbx_curve_evaluate(&binding->curve, key_times.items[i] - gap * half / 2) !=
                                       rf_fbx_curve_evaluate(&binding->curve, key_times.items[i]);
        for (int step_count = is_changing ? (int)fmin(gap / SAMPLE_INTERVAL, MAX_STEP_COUNT) : 0,
                 remaining = step_count - 1;
             remaining >= 0; remaining--)
            LIST_PUSH(baker->times, key_times.items[i] - (remaining ? gap * remaining / step_count : STEP_EPSILON));
        if (gap > 0)
            LIST_PUSH(baker->times, key_times.items[i]);
    }
    LIST_FREE(key_times);
}

// Adds a track at the sample times, and returns its values for the caller to fill.
static float *add_track(const struct clip_baker *baker, enum track_kind kind, int joint_index, size_t component_count) {
    size_t key_count = baker->times.count;
    float *times = rf_import_add_track(
        baker->assimp->importer, baker->clip,
        (struct track){
            .kind = kind, .joint_index = joint_index, .keyframe_count = key_count, .component_count = component_count});
    for (size_t i = 0; i < key_count; i++)
        times[i] = (float)(baker->times.items[i] - baker->stack->start_ticks / FBX_TICKS_PER_SECOND);
    if (key_count && !(baker->stack->stop_ticks > baker->stack->start_ticks))
        baker->clip->duration = fmax(baker->clip->duration, times[key_count - 1]);
    return times + key_count;
}

static void evaluate_bindings(const struct clip_baker *baker, size_t key) {
    LIST_FOR_EACH (binding, baker->bindings)
        *binding->target = rf_fbx_curve_evaluate(&binding->curve, baker->times.items[key]);
}

static void clear_bindings(struct clip_baker *baker) {
    LIST_FOR_EACH (binding, baker->bindings)
        LIST_FREE(binding->curve);
    baker->bindings.count = 0;
}

static void add_transform_tracks(struct clip_baker *baker, const struct fbx_object *model, int joint_index) {
    struct fbx_properties properties = model->properties;
    for (enum fbx_property property = 0; property < FBX_DEFORM_PERCENT; property++)
        bind_curves(baker, model, property, properties.values[property].raw);
    compute_sample_times(baker);
    float *positions = add_track(baker, TRACK_POSITION, joint_index, 3),
          *rotations = add_track(baker, TRACK_ROTATION, joint_index, 4),
          *scales = add_track(baker, TRACK_SCALE, joint_index, 3);
    for (size_t key = 0; key < baker->times.count; key++) {
        evaluate_bindings(baker, key);
        struct transform transform = rf_fbx_compute_local_transform(&properties);
        memcpy(positions + 3 * key, &transform.position, sizeof transform.position);
        memcpy(rotations + 4 * key, &transform.rotation, sizeof transform.rotation);
        memcpy(scales + 3 * key, &transform.scale, sizeof transform.scale);
    }
    clear_bindings(baker);
}

static void add_weight_track(struct clip_baker *baker, const struct fbx_object *model, const struct model_part *part) {
    float *percents = rf_memory_alloc_zeroed(part->morph_target_count, sizeof *percents);
    for (size_t target = 0; target < part->morph_target_count; target++) {
        percents[target] = 100 * part->morph_weights[target];
        if (rf_fbx_find_blend_channel(model, target))
            bind_curves(baker, rf_fbx_find_blend_channel(model, target), FBX_DEFORM_PERCENT, &percents[target]);
    }
    compute_sample_times(baker);
    float *weights = add_track(baker, TRACK_WEIGHTS, part->joint_index, part->morph_target_count);
    for (size_t key = 0; key < baker->times.count; key++) {
        evaluate_bindings(baker, key);
        for (size_t target = 0; target < part->morph_target_count; target++)
            *weights++ = percents[target] / 100;
    }
    clear_bindings(baker);
    free(percents);
}

static const char *describe_unbaked_constraint(const struct assimp_importer *assimp, const struct fbx_object *layer) {
    const struct fbx_object *constraint = rf_fbx_find_unbaked_constraint(assimp, layer);
    if (!constraint)
        return nullptr;
    return rf_scene_adopt_string(
        assimp->importer->scene,
        rf_string_format("the constraint '%s', which is not baked to keyframes", constraint->name));
}

// Skips a stack that animates nothing, which exporters often add.
static void add_clip(const struct assimp_importer *assimp, const struct fbx_object *stack) {
    struct model *model = assimp->importer->model;
    struct animation_clip *clip = rf_import_add_clip(assimp->importer, stack->name);
    struct clip_baker baker = {
        .assimp = assimp, .stack = stack, .layer = rf_fbx_find_child(stack, FBX_ANIM_LAYER, 0), .clip = clip};
    baker.clip->duration = fmax((stack->stop_ticks - stack->start_ticks) / FBX_TICKS_PER_SECOND, 0);
    for (size_t joint_index = 1; joint_index < assimp->fbx_models.count; joint_index++)
        if (assimp->fbx_models.items[joint_index])
            add_transform_tracks(&baker, assimp->fbx_models.items[joint_index], (int)joint_index);
    LIST_FOR_EACH (part, model->parts)
        if (part->morph_target_count && (part == model->parts.items || part[-1].joint_index != part->joint_index))
            add_weight_track(&baker, assimp->fbx_models.items[part->joint_index], part);
    if (rf_fbx_find_child(rf_fbx_find_child(stack, FBX_ANIM_LAYER, 1), FBX_CURVE_NODE, 0))
        model->animation_error = "multiple blended animation layers";
    clip->error = describe_unbaked_constraint(assimp, baker.layer);
    model->clips.count -= !clip->tracks.count && !clip->error && !model->animation_error;
    LIST_FREE(baker.bindings);
    LIST_FREE(baker.times);
}

void rf_fbx_read_clips(const struct assimp_importer *assimp) {
    struct model *model = assimp->importer->model;
    if (assimp->fbx.has_extrapolation)
        model->animation_error = "curve extrapolation beyond its keys";
    bool has_cache = rf_fbx_find_object(&assimp->fbx, FBX_VERTEX_CACHE);
    if (has_cache)
        model->animation_error = "geometry cache";
    LIST_FOR_EACH (object, assimp->fbx.objects)
        if (object->kind == FBX_ANIM_STACK)
            add_clip(assimp, object);
    if (has_cache && !model->clips.count) // a cache plays without an animation stack too
        rf_import_add_clip(assimp->importer, "cache");
}
