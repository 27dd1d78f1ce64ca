#include "camera/reader.h"

#include <stdio.h>
#include <string.h>

#include "base/utf16.h"
#include "scene/input.h"

void rf_camera_reader_finish(struct camera_reader *reader) {
    LIST_FOR_EACH (view, reader->views)
        free(view->name);
    LIST_FREE(reader->views);
    LIST_FREE(reader->text);
}

static void normalize_line_ends(struct byte_buffer *text) {
    size_t count = 0;
    for (size_t i = 0; i < text->count; i++)
        if (text->items[i] != '\r' || text->items[i + 1] != '\n')
            text->items[count++] = text->items[i] == '\r' ? '\n' : text->items[i];
    text->count = count;
    rf_byte_buffer_append(text, "", 0);
}

static void convert_legacy_text(struct byte_buffer *text) {
    char *converted = rf_string_convert_legacy_text(rf_string_from_buffer(text));
    text->count = 0;
    rf_byte_buffer_append(text, converted, strlen(converted));
    free(converted);
}

bool rf_camera_reader_read_text(struct camera_reader *reader, const char *path) {
    reader->file_path = rf_scene_copy_string(reader->scene, path);
    reader->line_offset = reader->line_number = 0;
    if (!rf_input_read_file(reader->scene, path, &reader->text, reader->error))
        return false;
    rf_utf16_convert_text(&reader->text);
    rf_string_remove_bom(&reader->text);
    normalize_line_ends(&reader->text);
    const char *text = rf_string_from_buffer(&reader->text);
    if (strlen(text) == reader->text.count) {
        convert_legacy_text(&reader->text);
        return true;
    }
    size_t line_number = 1;
    for (; *text; text++)
        line_number += *text == '\n';
    return FAIL(reader->error, RF_ERROR_UNSUPPORTED_FORMAT,
                "%s:%zu: found binary data; expected glTF, nerfstudio's JSON, a COLMAP text model, CSV or a trace; "
                "save a spreadsheet as CSV",
                path, line_number);
}

char *rf_camera_reader_read_line(struct camera_reader *reader) {
    while (reader->line_offset < reader->text.count) {
        char *line = (char *)reader->text.items + reader->line_offset;
        size_t length = strcspn(line, "\n");
        line[length] = 0;
        reader->line_offset += length + 1;
        reader->line_number++;
        const char *first = line + strspn(line, " \t,;\"");
        if (*first && *first != '#')
            return line;
    }
    return nullptr;
}

bool rf_camera_reader_fail_at_line(const struct camera_reader *reader) {
    return FAIL_WITH_CONTEXT(reader->error, "%s:%zu", reader->file_path, MAX(reader->line_number, 1));
}

// Returns the rotation from the file's coordinates to those of the model's file, or of the scene without a model. The
// two files share their axes, unless the model's format fixes its own.
static mat4s get_axis_rotation(const struct camera_reader *reader, enum up_axis default_axis) {
    const struct camera_file_request *request = reader->request;
    enum up_axis axis = request->up_axis == UP_AUTO ? default_axis : request->up_axis;
    if (!request->model)
        return rf_up_axis_get_rotation(axis);
    bool has_own_axes = request->model->model->declares_up_axis && request->model_up_axis == UP_AUTO;
    if (request->up_axis == UP_AUTO && !has_own_axes)
        return glms_mat4_identity();
    return glms_mat4_mul(glms_mat4_transpose(rf_up_axis_get_rotation(request->model_up_axis)),
                         rf_up_axis_get_rotation(axis));
}

mat4s rf_camera_reader_get_root_matrix(const struct camera_reader *reader, enum up_axis default_axis) {
    const struct model_instance *model = reader->request->model;
    mat4s rotation = get_axis_rotation(reader, default_axis);
    if (!model)
        return rotation;
    vec3s origin = glms_vec3_add(model->model->origin, model->joint_origin);
    return glms_mat4_mul(glms_translate(model->root_matrix, glms_vec3_negate(origin)), rotation);
}

static mat4s get_rotation_matrix(const struct file_pose *pose) {
    mat4s matrix = glms_mat4_identity();
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            matrix.raw[column][row] = (float)pose->rows[row][column];
    return matrix;
}

bool rf_file_pose_normalize(struct file_pose *pose, struct rf_error *error) {
    constexpr float tolerance = 0.01F; // accepts a rotation with two decimals
    mat4s matrix = get_rotation_matrix(pose);
    if (!rf_mat4_is_similarity(matrix, tolerance))
        return FAIL(error, RF_ERROR_FILE_CORRUPT,
                    "the first three columns are not perpendicular and of equal length; expected a camera-to-world "
                    "matrix with a rotation");
    if (rf_mat4_is_mirrored(matrix))
        return FAIL(error, RF_ERROR_FILE_CORRUPT,
                    "the matrix is a reflection; expected a right-handed camera-to-world matrix");
    matrix = rf_mat4_look_at(VEC3(0, 0, 0), glms_vec3_negate(rf_vec3_normalize_safe(rf_mat4_get_axis(matrix, 2))),
                             rf_vec3_normalize_safe(rf_mat4_get_axis(matrix, 1)));
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            pose->rows[row][column] = matrix.raw[column][row];
    return true;
}

bool rf_camera_intrinsics_validate(const struct camera_intrinsics *intrinsics, struct rf_error *error) {
    constexpr double max_focal_ratio = 100;
    double fov = 360 / GLM_PI * atan2(intrinsics->height / 2, intrinsics->fy), ratio = intrinsics->fx / intrinsics->fy;
    if (!(fov >= MIN_FILE_FOV_DEGREES / 2 && fov <= (180 + MAX_FILE_FOV_DEGREES) / 2 && ratio >= 1 / max_focal_ratio &&
          ratio <= max_focal_ratio))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE,
                    "the focal lengths are %g and %g for a %gx%g image; expected pixels, for a field of view of %g to "
                    "%g degrees",
                    intrinsics->fx, intrinsics->fy, intrinsics->width, intrinsics->height, MIN_FILE_FOV_DEGREES,
                    MAX_FILE_FOV_DEGREES);
    if (!(fabs(intrinsics->cx / intrinsics->width - 0.5) <= 1 && fabs(intrinsics->cy / intrinsics->height - 0.5) <= 1))
        return FAIL(
            error, RF_ERROR_OUT_OF_RANGE,
            "the principal point is (%g, %g) in a %gx%g image; it may lie at most half the image's size outside",
            intrinsics->cx, intrinsics->cy, intrinsics->width, intrinsics->height);
    return true;
}

static int compare_views(const void *left, const void *right) {
    const struct file_view *a = left, *b = right;
    int order = strverscmp(a->name, b->name);
    return order ? order : THREE_WAY_COMPARE(a->index, b->index);
}

// The model's origin is subtracted in double precision, since survey coordinates do not fit in floats.
static mat4s transform_pose(const struct camera_reader *reader, mat4s rotation, const struct file_pose *pose) {
    const struct model_instance *model = reader->request->model;
    mat4s matrix = glms_mat4_mul(rotation, get_rotation_matrix(pose));
    for (int row = 0; row < 3; row++) {
        double coordinate = model ? -(double)model->model->origin.raw[row] - model->joint_origin.raw[row] : 0;
        for (int axis = 0; axis < 3; axis++)
            coordinate += rotation.raw[axis][row] * pose->rows[axis][3];
        matrix.raw[3][row] = (float)coordinate;
    }
    return model ? glms_mat4_mul(model->root_matrix, matrix) : matrix;
}

static void warn_about_image_sizes(const struct camera_reader *reader) {
    const struct camera_intrinsics *first = &reader->views.items[0].intrinsics;
    bool has_other_size = false;
    LIST_FOR_EACH (view, reader->views)
        has_other_size |= view->intrinsics.width != first->width || view->intrinsics.height != first->height;
    char text[1024];
    snprintf(text, sizeof text, "%s: the images differ in size; each frame shows the height of its image",
             reader->file_path);
    if (has_other_size)
        rf_scene_add_warning(reader->scene, text);
}

void rf_camera_reader_record_views(struct camera_reader *reader, enum up_axis default_axis) {
    constexpr float near_meters = 0.01F; // a reconstruction is often scaled to fit a unit cube
    constexpr float far_distance_ratio = 4;
    struct camera_recording *recording = reader->recording;
    bool has_names = true;
    LIST_FOR_EACH (view, reader->views) {
        view->index = (size_t)(view - reader->views.items);
        has_names &= view->name != nullptr;
    }
    if (has_names)
        LIST_SORT(reader->views, compare_views);
    mat4s rotation = get_axis_rotation(reader, default_axis);
    float far_meters = rf_camera_path_get_default().far;
    LIST_FOR_EACH (view, reader->views) {
        struct camera camera = {.pose = transform_pose(reader, rotation, &view->pose), .distortion = view->distortion};
        rf_camera_set_intrinsics(&camera, view->intrinsics, false);
        far_meters = glm_max(far_meters, far_distance_ratio * glms_vec3_norm(rf_mat4_get_translation(camera.pose)));
        LIST_PUSH(recording->cameras,
                  (struct recorded_camera){.time = (double)(view - reader->views.items), .camera = camera});
    }
    float scale = rf_mat4_get_max_scale(recording->cameras.items[0].camera.pose);
    LIST_FOR_EACH (recorded, recording->cameras) {
        recorded->camera.near = near_meters / scale;
        recorded->camera.far = far_meters / scale;
    }
    recording->has_view_indices = true;
    warn_about_image_sizes(reader);
}

void rf_camera_reader_record_image_size(const struct camera_reader *reader) {
    reader->recording->width = (int)lround(reader->views.items[0].intrinsics.width);
    reader->recording->height = (int)lround(reader->views.items[0].intrinsics.height);
}
