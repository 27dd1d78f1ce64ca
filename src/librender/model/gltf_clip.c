#include "model/gltf_clip.h"

#include "model/gltf_accessor.h"

static struct track read_sampler(struct gltf_importer *gltf, const json_t *sampler, enum track_kind kind) {
    static const size_t component_counts[] = {
        [TRACK_POSITION] = 3, [TRACK_ROTATION] = 4, [TRACK_SCALE] = 3, [TRACK_WEIGHTS] = 1};
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", nullptr};
    struct accessor times = rf_gltf_get_float_accessor(gltf, sampler, "input", 1),
                    values = rf_gltf_get_float_accessor(gltf, sampler, "output", component_counts[kind]);
    int interpolation = rf_gltf_get_string_enum(gltf, sampler, "interpolation", interpolations, "LINEAR");
    struct track track = {.kind = kind,
                          .interpolation = (enum interpolation)interpolation,
                          .keyframe_count = times.count,
                          .times = times.floats,
                          .values = values.floats};
    size_t expected_count = times.count * (track.interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    if (!times.count)
        rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, sampler, "input",
                     "the accessor has 0 keyframes; expected at least 1");
    if (kind == TRACK_WEIGHTS ? values.count < expected_count || values.count % expected_count
                              : values.count != expected_count)
        rf_gltf_fail(gltf, RF_ERROR_SIZE_MISMATCH, sampler, "output",
                     "the accessor has %zu elements; the keyframes require %s%zu", values.count,
                     kind == TRACK_WEIGHTS ? "a multiple of " : "", expected_count);
    for (size_t i = 1; i < times.count; i++)
        if (times.floats[i] < times.floats[i - 1])
            rf_gltf_fail(gltf, RF_ERROR_FILE_CORRUPT, sampler, "input",
                         "keyframe %zu at %g s precedes the previous keyframe at %g s", i, times.floats[i],
                         times.floats[i - 1]);
    track.component_count = component_counts[kind] * (values.count / expected_count);
    return track;
}

static void add_channel(struct gltf_importer *gltf, const json_t *channel, const json_t *samplers,
                        struct animation_clip *clip) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", nullptr};
    const json_t *target = rf_gltf_require_object(gltf, channel, "target");
    const json_t *sampler =
        rf_gltf_get_element(gltf, samplers, rf_gltf_require_index(gltf, channel, "sampler", json_array_size(samplers)));
    size_t node_index = rf_gltf_get_index(gltf, target, "node", rf_gltf_count_elements(gltf, "nodes"));
    if (node_index == GLTF_NONE) // an extension defines the target
        return;
    struct track track =
        read_sampler(gltf, sampler, (enum track_kind)rf_gltf_get_string_enum(gltf, target, "path", paths, nullptr));
    track.joint_index = gltf->joint_indices[node_index];
    clip->duration = fmax(clip->duration, track.times[track.keyframe_count - 1]);
    LIST_PUSH(clip->tracks, track);
}

void rf_gltf_read_clips(struct gltf_importer *gltf) {
    for (size_t index = 0; index < rf_gltf_count_elements(gltf, "animations"); index++) {
        const json_t *json = rf_gltf_get_root_element(gltf, "animations", index),
                     *channels = rf_gltf_get_array(gltf, json, "channels");
        struct animation_clip *clip = rf_import_add_clip(gltf->importer, rf_gltf_get_string(gltf, json, "name", ""));
        for (size_t i = 0; i < json_array_size(channels); i++)
            add_channel(gltf, rf_gltf_get_element(gltf, channels, i), rf_gltf_get_array(gltf, json, "samplers"), clip);
    }
}
