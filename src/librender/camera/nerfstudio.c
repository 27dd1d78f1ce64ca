#include "camera/nerfstudio.h"

static constexpr double MIN_FOV_RADIANS = MIN_FILE_FOV_DEGREES * GLM_PI / 180;
static constexpr double MAX_FOV_RADIANS = MAX_FILE_FOV_DEGREES * GLM_PI / 180;

static bool check_pinhole_model(const struct json_cursor *model, const char *const *supported_names,
                                struct rf_error *error) {
    const char *name = json_string_value(model->value);
    if (model->value && !name)
        return rf_json_cursor_fail(model, "a string", error);
    if (name && rf_string_find_choice(name, supported_names) < 0)
        return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%s: '%s' is not a perspective projection; expected '%s'; undistort the data set, or export the "
                    "path with a perspective camera",
                    model->path, name, supported_names[0]);
    return true;
}

static bool read_view_pose(const struct json_cursor *frame, const char *key, struct file_view *view,
                           struct rf_error *error) {
    if (!json_is_object(frame->value))
        return rf_json_cursor_fail(frame, "an object", error);
    struct json_cursor matrix = rf_json_cursor_get_member(frame, key);
    if (!rf_json_cursor_read_pose(&matrix, &view->pose, error))
        return false;
    if (!rf_file_pose_normalize(&view->pose, error))
        return FAIL_WITH_CONTEXT(error, "%s", matrix.path);
    return true;
}

// nerfstudio spreads the frames over `seconds`, and reads `fps` only in its viewer.
static bool read_path_settings(struct camera_reader *reader, const struct json_cursor *root, size_t frame_count) {
    constexpr double min_rate = 1e-3;
    constexpr double max_rate = 1e5;
    struct camera_recording *recording = reader->recording;
    struct rf_error *error = reader->error;
    struct json_cursor type = rf_json_cursor_get_member(root, "camera_type");
    double width = 0, height = 0, seconds = 0, rate = 0;
    if (!check_pinhole_model(&type, (const char *const[]){"perspective", nullptr}, error) ||
        !rf_json_cursor_read_member(root, "render_width", 1, MAX_FILE_IMAGE_SIDE, &width, error) ||
        !rf_json_cursor_read_member(root, "render_height", 1, MAX_FILE_IMAGE_SIDE, &height, error) ||
        !rf_json_cursor_read_member(root, "seconds", (double)frame_count / max_rate, MAX_FILE_SECONDS, &seconds,
                                    error) ||
        !rf_json_cursor_read_member(root, "fps", min_rate, max_rate, &rate, error))
        return false;
    recording->width = height > 0 ? (int)width : 0;
    recording->height = width > 0 ? (int)height : 0;
    recording->frames_per_second = seconds > 0 ? (double)frame_count / seconds : rate;
    reader->path->is_looping |= json_is_true(rf_json_cursor_get_member(root, "is_cycle").value);
    return true;
}

// `fov` is vertical, in degrees.
static bool read_camera_path(struct camera_reader *reader, const struct json_cursor *root,
                             const struct json_cursor *frames) {
    if (!read_path_settings(reader, root, json_array_size(frames->value)))
        return false;
    for (size_t i = 0; i < json_array_size(frames->value); i++) {
        struct json_cursor frame = rf_json_cursor_get_element(frames, i);
        struct file_view *view = LIST_ADD(reader->views, (struct file_view){});
        double fov = NAN;
        if (!read_view_pose(&frame, "camera_to_world", view, reader->error) ||
            !rf_json_cursor_read_member(&frame, "fov", MIN_FILE_FOV_DEGREES, MAX_FILE_FOV_DEGREES, &fov, reader->error))
            return false;
        double focal_length = 1 / tan(fov * GLM_PI / 360);
        view->intrinsics = (struct camera_intrinsics){
            .width = 2, .height = 2, .fx = focal_length, .fy = focal_length, .cx = 1, .cy = 1};
    }
    return true;
}

// The values that transforms.json may have at its top and in each frame. An absent one is infinite, or 0 for
// distortion.
struct lens_values {
    struct camera_intrinsics intrinsics;
    double angle_x, angle_y;
    struct lens_distortion distortion;
};

// nerfstudio prefers the list `distortion_params` to the members k1, k2, k3, k4, p1 and p2, which are its order.
static bool read_distortion(const struct json_cursor *object, struct lens_distortion *lens, struct rf_error *error) {
    constexpr size_t PARAMETER_COUNT = 6;
    struct json_cursor list = rf_json_cursor_get_member(object, "distortion_params");
    if (!list.value)
        return rf_json_cursor_read_distortion(object, lens, error);
    if (json_array_size(list.value) != PARAMETER_COUNT)
        return rf_json_cursor_fail(&list, "a list of k1, k2, k3, k4, p1 and p2", error);
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        struct json_cursor element = rf_json_cursor_get_element(&list, i);
        double value = 0;
        if (!rf_json_cursor_read_number(&element, -MAX_FILE_COORDINATE, MAX_FILE_COORDINATE, &value, error))
            return false;
        lens->coefficients[i] = (float)value;
    }
    return true;
}

static bool read_lens_values(const struct json_cursor *object, struct lens_values *values, struct rf_error *error) {
    constexpr double limit = MAX_FILE_COORDINATE;
    const struct {
        const char *key;
        double *value, min, max;
    } fields[] = {{"w", &values->intrinsics.width, 1, MAX_FILE_IMAGE_SIDE},
                  {"h", &values->intrinsics.height, 1, MAX_FILE_IMAGE_SIDE},
                  {"fl_x", &values->intrinsics.fx, 0, limit},
                  {"fl_y", &values->intrinsics.fy, 0, limit},
                  {"cx", &values->intrinsics.cx, -limit, limit},
                  {"cy", &values->intrinsics.cy, -limit, limit},
                  {"camera_angle_x", &values->angle_x, MIN_FOV_RADIANS, MAX_FOV_RADIANS},
                  {"camera_angle_y", &values->angle_y, MIN_FOV_RADIANS, MAX_FOV_RADIANS}};
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        if (!rf_json_cursor_read_member(object, fields[i].key, fields[i].min, fields[i].max, fields[i].value, error))
            return false;
    if (!read_distortion(object, &values->distortion, error))
        return false;
    struct json_cursor model = rf_json_cursor_get_member(object, "camera_model"),
                       fisheye = rf_json_cursor_get_member(object, "is_fisheye");
    if (json_is_true(fisheye.value))
        return FAIL(error, RF_ERROR_UNSUPPORTED_FEATURE,
                    "%s: a fisheye lens is not a perspective projection; undistort the data set", fisheye.path);
    return check_pinhole_model(
        &model, (const char *const[]){"OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL", nullptr},
        error);
}

// Derives the absent intrinsics. Without an image size, the result is a square with the horizontal field of view.
static bool complete_intrinsics(const struct lens_values *values, struct camera_intrinsics *result,
                                struct rf_error *error) {
    struct camera_intrinsics intrinsics = values->intrinsics;
    if (isinf(intrinsics.width) || isinf(intrinsics.height)) {
        if (isinf(values->angle_x))
            return FAIL(error, RF_ERROR_MISSING_VALUE,
                        "the intrinsics are missing; expected w, h and fl_x, or camera_angle_x");
        intrinsics =
            (struct camera_intrinsics){.width = 2, .height = 2, .fx = 1 / tan(values->angle_x / 2), .cx = 1, .cy = 1};
        intrinsics.fy = intrinsics.fx;
    }
    if (isinf(intrinsics.fx) && isfinite(values->angle_x))
        intrinsics.fx = intrinsics.width / 2 / tan(values->angle_x / 2);
    if (isinf(intrinsics.fy) && isfinite(values->angle_y))
        intrinsics.fy = intrinsics.height / 2 / tan(values->angle_y / 2);
    if (isinf(intrinsics.fx) && isinf(intrinsics.fy))
        return FAIL(error, RF_ERROR_MISSING_VALUE, "the focal length is missing; expected fl_x or camera_angle_x");
    intrinsics.fx = isinf(intrinsics.fx) ? intrinsics.fy : intrinsics.fx;
    intrinsics.fy = isinf(intrinsics.fy) ? intrinsics.fx : intrinsics.fy;
    intrinsics.cx = isinf(intrinsics.cx) ? intrinsics.width / 2 : intrinsics.cx;
    intrinsics.cy = isinf(intrinsics.cy) ? intrinsics.height / 2 : intrinsics.cy;
    *result = intrinsics;
    return rf_camera_intrinsics_validate(result, error);
}

static bool read_transform_frame(struct camera_reader *reader, const struct json_cursor *frame,
                                 struct lens_values values) {
    struct rf_error *error = reader->error;
    struct file_view *view = LIST_ADD(reader->views, (struct file_view){});
    if (!read_view_pose(frame, "transform_matrix", view, error) || !read_lens_values(frame, &values, error))
        return false;
    if (!complete_intrinsics(&values, &view->intrinsics, error))
        return FAIL_WITH_CONTEXT(error, "%s", frame->path);
    bool has_size = isfinite(values.intrinsics.width) && isfinite(values.intrinsics.height);
    if (reader->views.count > 1 && has_size == reader->recording->has_horizontal_fov)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "%s: only some frames have w and h; set them for all", frame->path);
    reader->recording->has_horizontal_fov = !has_size;
    view->distortion = values.distortion;
    const char *name = json_string_value(rf_json_cursor_get_member(frame, "file_path").value);
    view->name = name ? rf_string_duplicate(name) : nullptr;
    return true;
}

static bool read_transforms(struct camera_reader *reader, const struct json_cursor *root,
                            const struct json_cursor *frames) {
    struct lens_values defaults = {
        .intrinsics =
            {.width = INFINITY, .height = INFINITY, .fx = INFINITY, .fy = INFINITY, .cx = INFINITY, .cy = INFINITY},
        .angle_x = INFINITY,
        .angle_y = INFINITY};
    if (!read_lens_values(root, &defaults, reader->error))
        return false;
    for (size_t i = 0; i < json_array_size(frames->value); i++) {
        struct json_cursor frame = rf_json_cursor_get_element(frames, i);
        if (!read_transform_frame(reader, &frame, defaults))
            return false;
    }
    return true;
}

bool rf_nerfstudio_read(struct camera_reader *reader, const struct json_cursor *root) {
    struct json_cursor frames = rf_json_cursor_get_member(root, "camera_path");
    bool is_path = frames.value != nullptr;
    if (!is_path)
        frames = rf_json_cursor_get_member(root, "frames");
    if (!frames.value)
        return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "the top level has neither camera_path nor frames; expected nerfstudio's camera_path.json or "
                    "transforms.json, or a trace");
    if (!json_array_size(frames.value))
        return rf_json_cursor_fail(&frames, "a list of at least one camera", reader->error);
    if (!(is_path ? read_camera_path : read_transforms)(reader, root, &frames))
        return false;
    rf_camera_reader_record_views(reader, UP_Z);
    if (!is_path && !reader->recording->has_horizontal_fov)
        rf_camera_reader_record_image_size(reader);
    return true;
}
