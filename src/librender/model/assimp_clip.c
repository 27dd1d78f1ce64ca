#include "model/assimp_clip.h"

struct clip_reader {
    const struct assimp_importer *assimp;
    struct animation_clip *clip;
    double ticks_per_second;
};

// Returns the track's array of times, which the values follow.
static float *add_track(const struct clip_reader *reader, enum track_kind kind, int joint_index, size_t key_count,
                        size_t component_count) {
    return rf_import_add_track(
        reader->assimp->importer, reader->clip,
        (struct track){
            .kind = kind, .joint_index = joint_index, .keyframe_count = key_count, .component_count = component_count});
}

static void add_vector_track(const struct clip_reader *reader, enum track_kind kind, int joint_index,
                             const struct aiVectorKey *keys, size_t key_count) {
    float *times = add_track(reader, kind, joint_index, key_count, 3);
    for (size_t i = 0; i < key_count; i++) {
        times[i] = (float)(keys[i].mTime / reader->ticks_per_second);
        memcpy(times + key_count + 3 * i, &keys[i].mValue, sizeof(vec3s));
    }
}

static void add_rotation_track(const struct clip_reader *reader, int joint_index, const struct aiQuatKey *keys,
                               size_t key_count) {
    float *times = add_track(reader, TRACK_ROTATION, joint_index, key_count, 4);
    for (size_t i = 0; i < key_count; i++) {
        struct aiQuaternion rotation = keys[i].mValue;
        times[i] = (float)(keys[i].mTime / reader->ticks_per_second);
        memcpy(times + key_count + 4 * i, VEC4(rotation.x, rotation.y, rotation.z, rotation.w).raw, sizeof(vec4s));
    }
}

static void add_transform_tracks(const struct clip_reader *reader, const struct aiNodeAnim *channel) {
    const struct assimp_importer *assimp = reader->assimp;
    int joint_index = rf_assimp_find_joint(assimp, channel->mNodeName.data);
    if (joint_index < 0)
        return;
    add_vector_track(reader, TRACK_POSITION, joint_index, channel->mPositionKeys, channel->mNumPositionKeys);
    add_rotation_track(reader, joint_index, channel->mRotationKeys, channel->mNumRotationKeys);
    add_vector_track(reader, TRACK_SCALE, joint_index, channel->mScalingKeys, channel->mNumScalingKeys);
}

// A keyframe lists only some morph targets; the others have weight 0.
static void add_weight_track(const struct clip_reader *reader, const struct aiMeshMorphAnim *channel) {
    int joint_index = rf_assimp_find_joint(reader->assimp, channel->mName.data);
    size_t target_count = 0, key_count = channel->mNumKeys;
    LIST_FOR_EACH (part, reader->assimp->importer->model->parts)
        target_count = part->joint_index == joint_index ? MAX(target_count, part->morph_target_count) : target_count;
    float *times = target_count ? add_track(reader, TRACK_WEIGHTS, joint_index, key_count, target_count) : nullptr;
    for (size_t index = 0; target_count && index < key_count; index++) {
        const struct aiMeshMorphKey *key = &channel->mKeys[index];
        times[index] = (float)(key->mTime / reader->ticks_per_second);
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
            if (key->mValues[i] < target_count)
                times[key_count + index * target_count + key->mValues[i]] = (float)key->mWeights[i];
    }
}

void rf_assimp_read_clips(const struct assimp_importer *assimp) {
    constexpr double DEFAULT_TICKS_PER_SECOND = 25;
    for (unsigned index = 0; index < assimp->source->mNumAnimations; index++) {
        const struct aiAnimation *animation = assimp->source->mAnimations[index];
        struct animation_clip *clip = rf_import_add_clip(assimp->importer, animation->mName.data);
        struct clip_reader reader = {.assimp = assimp,
                                     .clip = clip,
                                     .ticks_per_second = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond
                                                                                        : DEFAULT_TICKS_PER_SECOND};
        reader.clip->duration = animation->mDuration / reader.ticks_per_second;
        for (unsigned i = 0; i < animation->mNumChannels; i++)
            add_transform_tracks(&reader, animation->mChannels[i]);
        for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++)
            add_weight_track(&reader, animation->mMorphMeshChannels[i]);
    }
}
