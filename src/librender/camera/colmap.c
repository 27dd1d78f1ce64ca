#include "camera/colmap.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"

static constexpr char SEPARATORS[] = " \t,;";
static constexpr double QUATERNION_TOLERANCE = 0.02; // of its length

// The parameters are one or two focal lengths, the principal point, and distortion coefficients.
static const struct camera_model {
    const char *name;
    int focal_length_count, coefficient_count;
} camera_models[] = {{"SIMPLE_PINHOLE", 1, 0}, {"PINHOLE", 2, 0}, {"SIMPLE_RADIAL", 1, 1},
                     {"RADIAL", 1, 2},         {"OPENCV", 2, 4},  {"FULL_OPENCV", 2, 8}};

struct colmap_camera {
    double id;
    struct camera_intrinsics intrinsics;
    struct lens_distortion distortion;
};

struct colmap_model {
    struct camera_reader *reader;
    LIST(struct colmap_camera) cameras;
    char *cameras_path, *images_path;
};

static void finish_model(struct colmap_model *model) {
    LIST_FREE(model->cameras);
    free(model->cameras_path);
    free(model->images_path);
}

bool rf_colmap_is_model_path(const char *path) {
    static const char *const names[] = {"images.txt",  "cameras.txt",  "points3D.txt", "images.bin",
                                        "cameras.bin", "points3D.bin", nullptr};
    return rf_path_is_directory(path) || rf_string_find_choice(rf_path_get_basename(path), names) >= 0;
}

// Returns the path of `name` in any letter case, which the caller frees, or nullptr.
static char *find_file(const char *directory, const char *name) {
    [[gnu::cleanup(rf_string_list_finish)]] struct string_list names = {};
    const char *const extensions[] = {rf_path_get_extension(name), nullptr};
    if (!rf_path_is_directory(directory) ||
        !rf_directory_list_files(directory, extensions, false, &names, &(struct rf_error){}))
        return nullptr;
    size_t index = rf_string_list_resolve_index(&names, name);
    return index < names.count ? rf_path_join(directory, names.items[index]) : nullptr;
}

// Returns true if the directory has a model, even an unusable one.
static bool search_directory(struct colmap_model *model, const char *directory, bool *is_binary) {
    char *binary_path = find_file(directory, "images.bin");
    *is_binary = binary_path != nullptr;
    free(binary_path);
    model->images_path = find_file(directory, "images.txt");
    model->cameras_path = model->images_path ? find_file(directory, "cameras.txt") : nullptr;
    return model->images_path || *is_binary;
}

static bool find_model_files(struct colmap_model *model) {
    static const char *const subdirectories[] = {"", "0", "sparse", "sparse/0"};
    const char *path = model->reader->request->path;
    bool is_directory = rf_path_is_directory(path), is_binary = false, is_found = false;
    for (size_t i = 0; i < (is_directory ? ARRAY_SIZE(subdirectories) : 1) && !is_found; i++) {
        char *directory = !is_directory ? rf_path_get_directory(path)
                          : i           ? rf_path_join(path, subdirectories[i])
                                        : rf_string_duplicate(path);
        is_found = search_directory(model, directory, &is_binary);
        free(directory);
    }
    if (rf_path_has_extension(path, "bin") || (is_binary && !model->images_path))
        return FAIL(model->reader->error, RF_ERROR_UNSUPPORTED_FORMAT,
                    "%s is a binary COLMAP model; convert it with colmap model_converter --output_type TXT", path);
    if (!model->cameras_path)
        return FAIL(model->reader->error, RF_ERROR_FILE_NOT_FOUND,
                    "%s: found no %s; a COLMAP text model has cameras.txt and images.txt in one directory", path,
                    model->images_path ? "cameras.txt" : "images.txt");
    return true;
}

// Returns the next field of `*line`, or "" at its end.
static char *read_field(char **line) {
    char *field = *line + strspn(*line, SEPARATORS);
    *line = field + strcspn(field, SEPARATORS);
    if (**line)
        *(*line)++ = 0;
    return rf_string_trim(field);
}

static bool read_number(char **line, const char *name, double min, double max, bool is_integer, double *number,
                        struct rf_error *error) {
    const char *field = read_field(line);
    if (!*field)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "the line ends before %s", name);
    if (!rf_string_parse_number_in_range(field, min, max, is_integer, number, error))
        return FAIL_WITH_CONTEXT(error, "%s is '%.40s'", name, field);
    return true;
}

static const struct camera_model *find_camera_model(const char *name, struct rf_error *error) {
    for (size_t i = 0; i < ARRAY_SIZE(camera_models); i++)
        if (strcasecmp(camera_models[i].name, name) == 0)
            return &camera_models[i];
    rf_error_set(error, RF_ERROR_UNSUPPORTED_FEATURE,
                 "MODEL is '%.40s'; expected SIMPLE_PINHOLE, PINHOLE, SIMPLE_RADIAL, RADIAL, OPENCV or FULL_OPENCV; "
                 "colmap image_undistorter converts other models",
                 name);
    return nullptr;
}

static const struct colmap_camera *find_camera(const struct colmap_model *model, double id) {
    size_t likely_index = (size_t)id - 1;
    if (likely_index < model->cameras.count && model->cameras.items[likely_index].id == id)
        return &model->cameras.items[likely_index];
    LIST_FOR_EACH (camera, model->cameras)
        if (camera->id == id)
            return camera;
    return nullptr;
}

static bool read_parameters(char *line, const struct camera_model *camera_model, struct colmap_camera *camera,
                            struct rf_error *error) {
    double parameters[12] = {};
    int count = camera_model->focal_length_count + 2 + camera_model->coefficient_count;
    for (int i = 0; i < count; i++) {
        char name[64];
        snprintf(name, sizeof name, "parameter %d of the %d of %s", i + 1, count, camera_model->name);
        if (!read_number(&line, name, -MAX_FILE_COORDINATE, MAX_FILE_COORDINATE, false, &parameters[i], error))
            return false;
    }
    if (*read_field(&line))
        return FAIL(error, RF_ERROR_FILE_CORRUPT, "the line has more than the %d parameters of %s", count,
                    camera_model->name);
    const double *rest = parameters + camera_model->focal_length_count;
    camera->intrinsics.fx = parameters[0];
    camera->intrinsics.fy = rest[-1];
    camera->intrinsics.cx = rest[0];
    camera->intrinsics.cy = rest[1];
    camera->distortion = (struct lens_distortion){.k1 = (float)rest[2],
                                                  .k2 = (float)rest[3],
                                                  .p1 = (float)rest[4],
                                                  .p2 = (float)rest[5],
                                                  .k3 = (float)rest[6],
                                                  .q1 = (float)rest[7],
                                                  .q2 = (float)rest[8],
                                                  .q3 = (float)rest[9]};
    return rf_camera_intrinsics_validate(&camera->intrinsics, error);
}

// CAMERA_ID MODEL WIDTH HEIGHT PARAMS...
static bool read_camera_line(struct colmap_model *model, char *line) {
    struct rf_error *error = model->reader->error;
    struct colmap_camera camera = {};
    if (!read_number(&line, "CAMERA_ID", 0, UINT32_MAX, true, &camera.id, error))
        return false;
    if (find_camera(model, camera.id))
        return FAIL(error, RF_ERROR_DUPLICATE_NAME, "CAMERA_ID %.0f is defined twice", camera.id);
    const struct camera_model *camera_model = find_camera_model(read_field(&line), error);
    if (!camera_model || !read_number(&line, "WIDTH", 1, MAX_FILE_IMAGE_SIDE, true, &camera.intrinsics.width, error) ||
        !read_number(&line, "HEIGHT", 1, MAX_FILE_IMAGE_SIDE, true, &camera.intrinsics.height, error) ||
        !read_parameters(line, camera_model, &camera, error))
        return false;
    LIST_PUSH(model->cameras, camera);
    return true;
}

static double get_quaternion_length(const double q[4]) {
    return hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
}

// Inverts x_camera = R x_world + t, and turns the camera half a turn about its X axis. `q` is w, x, y, z.
static struct file_pose invert_pose(const double q[4], const double t[3]) {
    double length = get_quaternion_length(q), w = q[0] / length, x = q[1] / length, y = q[2] / length,
           z = q[3] / length;
    const double rotation[3][3] = {{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                                   {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                                   {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}};
    struct file_pose pose = {};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            pose.rows[row][column] = column ? -rotation[column][row] : rotation[column][row];
            pose.rows[row][3] -= rotation[column][row] * t[column];
        }
    return pose;
}

// IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME
static bool read_image_line(struct colmap_model *model, char *line) {
    static const char *const names[] = {"QW", "QX", "QY", "QZ", "TX", "TY", "TZ"};
    struct rf_error *error = model->reader->error;
    double id = 0, values[ARRAY_SIZE(names)];
    if (!read_number(&line, "IMAGE_ID", 0, UINT32_MAX, true, &id, error))
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (!read_number(&line, names[i], -MAX_FILE_COORDINATE, MAX_FILE_COORDINATE, false, &values[i], error))
            return false;
    if (!(fabs(get_quaternion_length(values) - 1) <= QUATERNION_TOLERANCE))
        return FAIL(error, RF_ERROR_OUT_OF_RANGE, "QW, QX, QY and QZ have the length %g; expected a unit quaternion",
                    get_quaternion_length(values));
    if (!read_number(&line, "CAMERA_ID", 0, UINT32_MAX, true, &id, error))
        return false;
    const struct colmap_camera *camera = find_camera(model, id);
    if (!camera)
        return FAIL(error, RF_ERROR_UNKNOWN_NAME, "CAMERA_ID %.0f is not in %s", id, model->cameras_path);
    const char *name = rf_string_trim(line + strspn(line, SEPARATORS));
    if (!*name)
        return FAIL(error, RF_ERROR_MISSING_VALUE, "the line ends before NAME");
    LIST_PUSH(model->reader->views, (struct file_view){.name = rf_string_duplicate(name),
                                                       .pose = invert_pose(values, values + 4),
                                                       .intrinsics = camera->intrinsics,
                                                       .distortion = camera->distortion});
    return true;
}

// An image's second line holds X Y POINT3D_ID for each keypoint. It may be blank, and editors remove or add blank
// lines, so it is recognized by its content. An image line that lacks its name has nine numbers too.
static bool is_keypoint_line(const char *line) {
    constexpr size_t UNNAMED_IMAGE_FIELD_COUNT = 9;
    double first_numbers[5] = {};
    size_t count = 0;
    for (char *end = nullptr; *(line += strspn(line, SEPARATORS)); line = end, count++) {
        double number = strtod(line, &end);
        if (end == line || !strchr(SEPARATORS, *end) || (count % 3 == 2 && number != floor(number)))
            return false;
        if (count < ARRAY_SIZE(first_numbers))
            first_numbers[count] = number;
    }
    return count % 3 == 0 && !(count == UNNAMED_IMAGE_FIELD_COUNT &&
                               fabs(get_quaternion_length(first_numbers + 1) - 1) <= QUATERNION_TOLERANCE);
}

bool rf_colmap_read(struct camera_reader *reader) {
    [[gnu::cleanup(finish_model)]] struct colmap_model model = {.reader = reader};
    if (!find_model_files(&model) || !rf_camera_reader_read_text(reader, model.cameras_path))
        return false;
    for (char *line; (line = rf_camera_reader_read_line(reader));)
        if (!read_camera_line(&model, line))
            return rf_camera_reader_fail_at_line(reader);
    if (!rf_camera_reader_read_text(reader, model.images_path))
        return false;
    bool follows_image = false;
    for (char *line; (line = rf_camera_reader_read_line(reader));) {
        follows_image = !(follows_image && is_keypoint_line(line));
        if (follows_image && !read_image_line(&model, line))
            return rf_camera_reader_fail_at_line(reader);
    }
    if (!reader->views.count) {
        rf_error_set(reader->error, RF_ERROR_EMPTY_INPUT, "the model has no images");
        return rf_camera_reader_fail_at_line(reader);
    }
    rf_camera_reader_record_views(reader, UP_Y);
    rf_camera_reader_record_image_size(reader);
    return true;
}
