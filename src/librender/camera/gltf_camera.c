#include "camera/gltf_camera.h"

#include "model/import.h"

// Sets `*index` to that of `name`, which may be a 1-based number. `kind` is the noun for errors.
static bool find_name(const struct camera_reader *reader, const struct string_list *names, const char *kind,
                      const char *name, size_t *index) {
    *index = rf_string_list_resolve_index(names, name);
    if (*index < names->count)
        return true;
    struct suggestion hint = {.unknown_name = name};
    LIST_FOR_EACH (candidate, *names)
        rf_suggestion_add_candidate(&hint, *candidate);
    return FAIL(reader->error, RF_ERROR_UNKNOWN_NAME, "%s has no %s '%s'; %s", reader->request->path, kind, name,
                names->count ? rf_suggestion_format_message(&hint) : "it has none");
}

static bool select_camera(const struct camera_reader *reader) {
    const struct model *model = reader->recording->model;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    LIST_FOR_EACH (camera, model->cameras)
        rf_string_list_append(&names, camera->name);
    if (!names.count)
        return FAIL(reader->error, RF_ERROR_EMPTY_INPUT,
                    "%s: nodes: no node of the scene has a camera with a valid frustum; export it with its cameras",
                    reader->request->path);
    size_t index = 0;
    if (reader->request->camera_name && !find_name(reader, &names, "camera", reader->request->camera_name, &index))
        return false;
    reader->recording->model_camera = &model->cameras.items[index];
    return true;
}

static bool moves_camera(const struct camera_recording *recording, const struct track *track) {
    for (int index = recording->model_camera->joint_index; index >= 0;
         index = recording->model->joints.items[index].parent_index)
        if (index == track->joint_index)
            return track->kind != TRACK_WEIGHTS;
    return false;
}

static bool animates_same_joint(const struct camera_recording *recording, const struct animation_clip *clip) {
    LIST_FOR_EACH (track, clip->tracks)
        LIST_FOR_EACH (other, recording->tracks)
            if (track->joint_index == other->joint_index)
                return true;
    return false;
}

// Returns the clip's duration, or 0 if it does not move the camera.
static double add_clip(struct camera_recording *recording, const struct animation_clip *clip) {
    size_t previous_count = recording->tracks.count;
    LIST_FOR_EACH (track, clip->tracks)
        if (moves_camera(recording, track))
            LIST_PUSH(recording->tracks, *track);
    return recording->tracks.count > previous_count ? clip->duration : 0;
}

// Exporters write one animation for each object, so by default a camera and its parents each play their first one.
static bool select_clips(const struct camera_reader *reader) {
    struct camera_recording *recording = reader->recording;
    const char *name = reader->request->clip_name;
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    LIST_FOR_EACH (clip, recording->model->clips)
        rf_string_list_append(&names, clip->name);
    size_t index = 0;
    if (name && !find_name(reader, &names, "clip", name, &index))
        return false;
    double duration = 0;
    LIST_FOR_EACH (clip, recording->model->clips)
        if (name ? clip == &recording->model->clips.items[index] : !animates_same_joint(recording, clip))
            duration = fmax(duration, add_clip(recording, clip));
    if (isnan(reader->path->duration))
        reader->path->duration = duration > 0 ? (float)duration : DEFAULT_PATH_SECONDS;
    return true;
}

bool rf_gltf_camera_read(struct camera_reader *reader) {
    struct import_request request = {.path = reader->request->path, .reads_only_cameras = true};
    reader->recording->model = rf_import_model(reader->scene, request, reader->error);
    reader->recording->root_matrix = rf_camera_reader_get_root_matrix(reader, UP_Y);
    if (!reader->recording->model || !select_camera(reader))
        return false;
    return select_clips(reader);
}
