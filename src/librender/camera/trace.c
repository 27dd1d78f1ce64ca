#include "camera/trace.h"

static const char *const projection_names[] = {"perspective", "orthographic", nullptr};

static json_t *serialize_matrix(mat4s matrix) {
    json_t *rows = json_array();
    for (int row = 0; row < 4; row++) {
        json_t *numbers = json_array();
        for (int column = 0; column < 4; column++)
            json_array_append_new(numbers, rf_json_create_number(matrix.raw[column][row] + 0.0));
        json_array_append_new(rows, numbers);
    }
    return rows;
}

// Returns nullptr for a pinhole.
static json_t *serialize_distortion(const struct lens_distortion *lens) {
    if (!rf_lens_has_distortion(lens))
        return nullptr;
    json_t *object = json_object();
    for (size_t i = 0; i < DISTORTION_COEFFICIENT_COUNT; i++)
        json_object_set_new(object, rf_lens_coefficient_names[i], rf_json_create_number(lens->coefficients[i]));
    return object;
}

json_t *rf_trace_serialize_camera(const struct camera *camera, int width, int height) {
    struct camera_intrinsics intrinsics = rf_camera_compute_intrinsics(camera, width, height);
    mat4s projection = rf_camera_compute_projection(camera, (float)width / (float)height);
    return json_pack("{s:i, s:o, s:o, s:o, s:{s:s, s:i, s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o*}}", "crossings",
                     camera->crossing_count, "camera_to_world", serialize_matrix(camera->pose), "view",
                     serialize_matrix(rf_camera_compute_view_matrix(camera)), "projection",
                     serialize_matrix(projection), "intrinsics", "type",
                     projection_names[rf_camera_is_orthographic(camera)], "width", width, "height", height, "fx",
                     rf_json_create_number(intrinsics.fx), "fy", rf_json_create_number(intrinsics.fy), "cx",
                     rf_json_create_number(intrinsics.cx), "cy", rf_json_create_number(intrinsics.cy), "near",
                     rf_json_create_number(camera->near), "far", rf_json_create_number(camera->far), "distortion",
                     serialize_distortion(&camera->distortion));
}

bool rf_trace_is_line(const struct json_cursor *root) {
    return rf_json_cursor_get_member(root, "time").value && rf_json_cursor_get_member(root, "camera").value;
}

static bool read_world(const struct camera_reader *reader, const struct json_cursor *cursor,
                       const struct world **world) {
    *world = reader->request->world;
    if (*world)
        return true;
    if (!json_is_string(cursor->value))
        return rf_json_cursor_fail(cursor, "the name of a world", reader->error);
    *world = rf_scene_find_world(reader->scene, json_string_value(cursor->value), reader->error);
    if (!*world)
        return FAIL_WITH_CONTEXT(reader->error, "%s, which --world replaces", cursor->path);
    return true;
}

static bool read_intrinsics(const struct camera_reader *reader, const struct json_cursor *object,
                            struct camera *camera) {
    constexpr double min_focal_length = 1e-15;
    constexpr double limit = 1e15;
    struct rf_error *error = reader->error;
    struct camera_intrinsics intrinsics;
    double near = 0, far = 0;
    const struct {
        const char *key;
        double *value, min, max;
    } fields[] = {{"width", &intrinsics.width, 1, MAX_FILE_IMAGE_SIDE},
                  {"height", &intrinsics.height, 1, MAX_FILE_IMAGE_SIDE},
                  {"fx", &intrinsics.fx, min_focal_length, limit},
                  {"fy", &intrinsics.fy, min_focal_length, limit},
                  {"cx", &intrinsics.cx, -limit, limit},
                  {"cy", &intrinsics.cy, -limit, limit},
                  {"near", &near, 0, limit},
                  {"far", &far, 0, limit}};
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
        struct json_cursor member = rf_json_cursor_get_member(object, fields[i].key);
        if (!rf_json_cursor_read_number(&member, fields[i].min, fields[i].max, fields[i].value, error))
            return false;
    }
    struct json_cursor type = rf_json_cursor_get_member(object, "type");
    int is_orthographic =
        json_is_string(type.value) ? rf_string_find_choice(json_string_value(type.value), projection_names) : -1;
    if (is_orthographic < 0)
        return rf_json_cursor_fail(&type, "\"perspective\" or \"orthographic\"", error);
    camera->near = (float)near;
    camera->far = (float)far;
    if (!(camera->near < camera->far && (is_orthographic || camera->near > 0)))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "%s: near is %g and far is %g; expected 0 < near < far", object->path,
                    near, far);
    if (!is_orthographic && !rf_camera_intrinsics_validate(&intrinsics, error))
        return FAIL_WITH_CONTEXT(error, "%s", object->path);
    struct json_cursor distortion = rf_json_cursor_get_member(object, "distortion");
    if (!is_orthographic && !rf_json_cursor_read_distortion(&distortion, &camera->distortion, error))
        return false;
    rf_camera_set_intrinsics(camera, intrinsics, is_orthographic);
    if (!reader->recording->width) {
        reader->recording->width = (int)intrinsics.width;
        reader->recording->height = (int)intrinsics.height;
    }
    return true;
}

// The pose is kept to the last bit, with the scale of the portals that it has crossed.
static bool read_pose(const struct json_cursor *matrix, mat4s *pose, struct rf_error *error) {
    constexpr float tolerance = 0.01F;
    struct file_pose rows;
    if (!matrix->value)
        return rf_json_cursor_fail(matrix, "a matrix; write the trace again with this release", error);
    if (!rf_json_cursor_read_pose(matrix, &rows, error))
        return false;
    *pose = glms_mat4_identity();
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            pose->raw[column][row] = (float)rows.rows[row][column];
    if (!rf_mat4_is_similarity(*pose, tolerance))
        return rf_json_cursor_fail(matrix, "a rotation and a translation, with a uniform scale", error);
    return true;
}

// Reads the `time` and `camera` of a line or a subframe.
static bool read_timed_camera(const struct camera_reader *reader, const struct json_cursor *object, double *time) {
    struct rf_error *error = reader->error;
    struct json_cursor cursor = rf_json_cursor_get_member(object, "camera"),
                       world = rf_json_cursor_get_member(&cursor, "world"),
                       matrix = rf_json_cursor_get_member(&cursor, "camera_to_world"),
                       intrinsics = rf_json_cursor_get_member(&cursor, "intrinsics");
    struct camera camera = {};
    double crossing_count = 0;
    *time = NAN;
    if (!rf_json_cursor_read_member(object, "time", -2 * MAX_FILE_SECONDS, 2 * MAX_FILE_SECONDS, time, error) ||
        !read_pose(&matrix, &camera.pose, error) || !read_intrinsics(reader, &intrinsics, &camera) ||
        !read_world(reader, &world, &camera.world) ||
        !rf_json_cursor_read_member(&cursor, "crossings", 0, INT32_MAX, &crossing_count, error))
        return false;
    camera.crossing_count = (int)crossing_count;
    LIST_PUSH(reader->recording->cameras, (struct recorded_camera){.time = *time, .camera = camera});
    return true;
}

static bool read_shutter(const struct camera_reader *reader, const struct json_cursor *shutter,
                         struct recorded_frame *frame) {
    struct rf_error *error = reader->error;
    if (!rf_json_cursor_read_member(shutter, "seconds", 0, MAX_FILE_SECONDS, &frame->shutter_seconds, error) ||
        !rf_json_cursor_read_member(shutter, "open", -frame->shutter_seconds, 0, &frame->shutter.open, error) ||
        !rf_json_cursor_read_member(shutter, "close", 0, frame->shutter_seconds, &frame->shutter.close, error))
        return false;
    struct json_cursor subframes = rf_json_cursor_get_member(shutter, "subframes");
    for (size_t i = 0; i < json_array_size(subframes.value); i++) {
        struct json_cursor subframe = rf_json_cursor_get_element(&subframes, i);
        if (!read_timed_camera(reader, &subframe, &(double){}))
            return false;
    }
    return true;
}

static bool read_line(const struct camera_reader *reader, const char *line) {
    struct camera_recording *recording = reader->recording;
    json_error_t failure;
    json_auto_t *json = json_loads(line, JSON_DECODE_INT_AS_REAL, &failure);
    if (!json)
        return FAIL(reader->error, RF_ERROR_SYNTAX, "invalid JSON: %s", failure.text);
    struct json_cursor root = {.value = json}, shutter = rf_json_cursor_get_member(&root, "shutter"),
                       camera = rf_json_cursor_get_member(&root, "camera"),
                       world = rf_json_cursor_get_member(&camera, "initial_world");
    struct recorded_frame frame = {};
    if (!read_timed_camera(reader, &root, &frame.time) || !read_shutter(reader, &shutter, &frame))
        return false;
    if (recording->frames.count && frame.time <= recording->frames.items[recording->frames.count - 1].time)
        return FAIL(reader->error, RF_ERROR_INVALID_ARGUMENT,
                    "time: found %g after %g; expected increasing times; join the traces of shards in their order",
                    frame.time, recording->frames.items[recording->frames.count - 1].time);
    LIST_PUSH(recording->frames, frame);
    world = world.value ? world : rf_json_cursor_get_member(&camera, "world");
    return recording->frames.count == 1 ? read_world(reader, &world, &reader->path->world) : true;
}

static int compare_times(const void *left, const void *right) {
    return THREE_WAY_COMPARE(((const struct recorded_camera *)left)->time,
                             ((const struct recorded_camera *)right)->time);
}

// Times are rounded to microseconds, so the rate is snapped to an integer or an NTSC rate that explains them.
static double infer_frame_rate(double interval_count, double seconds) {
    constexpr double ntsc_ratio = 1.001;
    double rate = interval_count / seconds;
    const double candidates[] = {round(rate), round(rate * ntsc_ratio) / ntsc_ratio};
    for (size_t i = 0; i < ARRAY_SIZE(candidates); i++)
        if (fabs(candidates[i] * seconds - interval_count) <= 2 * FRAME_TIME_TOLERANCE * rate)
            return candidates[i];
    return rate;
}

bool rf_trace_read(struct camera_reader *reader) {
    struct camera_recording *recording = reader->recording;
    if (reader->request->up_axis != UP_AUTO)
        return FAIL(reader->error, RF_ERROR_CONFLICTING_OPTIONS,
                    "%s is a trace, which is in the scene's coordinates; remove its up axis", reader->file_path);
    for (const char *line; (line = rf_camera_reader_read_line(reader));)
        if (!read_line(reader, line))
            return rf_camera_reader_fail_at_line(reader);
    LIST_SORT(recording->cameras, compare_times);
    size_t count = recording->frames.count;
    double seconds = recording->frames.items[count - 1].time - recording->frames.items[0].time;
    recording->frames_per_second = count > 1 ? infer_frame_rate((double)(count - 1), seconds) : 0;
    if (isnan(reader->path->duration))
        reader->path->duration =
            (float)(count > 1 ? (double)count / recording->frames_per_second : 2 * FRAME_TIME_TOLERANCE);
    reader->path->crosses_portals = false;
    return true;
}
