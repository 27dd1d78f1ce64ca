#include "scene/camera_recording.h"

void rf_camera_recording_finish(struct camera_recording *recording) {
    LIST_FREE(recording->cameras);
    LIST_FREE(recording->frames);
    LIST_FREE(recording->tracks);
}

struct camera rf_model_camera_evaluate(const struct model_camera *camera, mat4s joint_matrix, float scale) {
    mat4s pose =
        rf_mat4_look_at(VEC3(0, 0, 0), glms_vec3_negate(rf_vec3_normalize_safe(rf_mat4_get_axis(joint_matrix, 2))),
                        rf_vec3_normalize_safe(rf_mat4_get_axis(joint_matrix, 1)));
    pose.col[3] = joint_matrix.col[3];
    return (struct camera){.pose = pose,
                           .fov = camera->fov,
                           .half_height = camera->half_height * scale,
                           .near = camera->near * scale,
                           .far = camera->far * scale,
                           .focal_ratio = 1};
}

static mat4s sample_local_matrix(const struct camera_recording *recording, int joint_index, float time) {
    const struct joint *joint = &recording->model->joints.items[joint_index];
    struct transform transform = joint->rest_transform;
    float *const values[] = {[TRACK_POSITION] = transform.position.raw,
                             [TRACK_ROTATION] = transform.rotation.raw,
                             [TRACK_SCALE] = transform.scale.raw};
    bool is_animated = false;
    LIST_FOR_EACH (track, recording->tracks)
        if (track->joint_index == joint_index && track->kind != TRACK_WEIGHTS) {
            rf_track_sample(track, time, values[track->kind]);
            is_animated = true;
        }
    return is_animated ? rf_transform_to_matrix(transform) : joint->rest_matrix;
}

static struct camera evaluate_hierarchy(const struct camera_recording *recording, float time) {
    mat4s matrix = glms_mat4_identity();
    for (int index = recording->model_camera->joint_index; index >= 0;
         index = recording->model->joints.items[index].parent_index)
        matrix = glms_mat4_mul(sample_local_matrix(recording, index, time), matrix);
    struct camera camera = rf_model_camera_evaluate(recording->model_camera, matrix, 1);
    camera.pose = glms_mat4_mul(recording->root_matrix, camera.pose);
    return camera;
}

// The poses of a trace on the two sides of a portal are unrelated.
static bool can_interpolate(const struct camera *from, const struct camera *to) {
    return from->world == to->world && from->crossing_count == to->crossing_count &&
           rf_camera_is_orthographic(from) == rf_camera_is_orthographic(to);
}

struct camera rf_camera_recording_evaluate(const struct camera_recording *recording, double time, double tolerance,
                                           bool is_looping) {
    if (recording->model)
        return evaluate_hierarchy(recording, (float)time);
    const struct recorded_camera *cameras = recording->cameras.items;
    size_t low = 0, high = recording->cameras.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(cameras[middle].time <= time ? &low : &high) = middle;
    }
    struct recorded_camera from = cameras[low], to = cameras[high % recording->cameras.count];
    if (high == recording->cameras.count) {
        if (!is_looping || !recording->has_view_indices)
            return from.camera;
        to.time = from.time + 1;
    }
    if (fmin(time - from.time, to.time - time) <= tolerance)
        return time - from.time <= to.time - time ? from.camera : to.camera;
    if (!can_interpolate(&from.camera, &to.camera))
        return from.camera;
    return rf_camera_interpolate(&from.camera, &to.camera, (float)((time - from.time) / (to.time - from.time)));
}

static int compare_time_to_frame(const void *time, const void *frame) {
    double difference = *(const double *)time - ((const struct recorded_frame *)frame)->time;
    return fabs(difference) <= FRAME_TIME_TOLERANCE ? 0 : THREE_WAY_COMPARE(difference, 0);
}

const struct recorded_frame *rf_camera_recording_find_frame(const struct camera_recording *recording, double time) {
    if (!recording->frames.count)
        return nullptr;
    return bsearch(&time, recording->frames.items, recording->frames.count, sizeof *recording->frames.items,
                   compare_time_to_frame);
}
