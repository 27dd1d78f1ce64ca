// The state of reading one camera file, and the functions that the formats share.
#pragma once

#include "camera/request.h"
#include "scene/camera_recording.h"

// Inclusive limits of the values in a file.
constexpr double MAX_FILE_COORDINATE = 1e12;
constexpr double MAX_FILE_SECONDS = 1e7;
constexpr double MIN_FILE_FOV_DEGREES = 0.1;
constexpr double MAX_FILE_FOV_DEGREES = 179;
constexpr double MAX_FILE_IMAGE_SIDE = 1e6;

// A pose in the file's coordinates: the first three rows of a camera-to-world matrix, for a camera that looks along −Z.
struct file_pose {
    double rows[3][4];
};

// One image of a data set, or one frame of a list.
struct file_view {
    char *name; // owned, or nullptr. If all views have one, they are sorted by it
    size_t index;
    struct file_pose pose;
    struct camera_intrinsics intrinsics;
    struct lens_distortion distortion;
};

struct camera_reader {
    struct scene *scene;
    const struct camera_file_request *request;
    struct camera_path *path;
    struct camera_recording *recording;
    struct rf_error *error;
    LIST(struct file_view) views;
    // The file that is being read. Its text is UTF-8 with LF line ends, and without a byte order mark.
    const char *file_path;
    struct byte_buffer text;
    size_t line_offset, line_number; // of the next line, and of the last one from 1
};

void rf_camera_reader_finish(struct camera_reader *reader);
// Makes `path` the file that is being read.
[[nodiscard]] bool rf_camera_reader_read_text(struct camera_reader *reader, const char *path);
// Returns the next line that is neither blank nor a # comment, or nullptr. The caller may modify it.
char *rf_camera_reader_read_line(struct camera_reader *reader);
// Adds the current file and line to reader->error, and returns false.
bool rf_camera_reader_fail_at_line(const struct camera_reader *reader);
// Returns the transform from the file's coordinates to the scene's, except for the model's origin. `default_axis` is
// the format's up axis.
mat4s rf_camera_reader_get_root_matrix(const struct camera_reader *reader, enum up_axis default_axis);

// Fails unless `pose` is a rotation and a translation, times a uniform scale, which it removes.
[[nodiscard]] bool rf_file_pose_normalize(struct file_pose *pose, struct rf_error *error);
// Fails if the field of view or the principal point is outside what can be rendered.
[[nodiscard]] bool rf_camera_intrinsics_validate(const struct camera_intrinsics *intrinsics, struct rf_error *error);
// Turns reader->views, of which there must be at least one, into the cameras of reader->recording.
void rf_camera_reader_record_views(struct camera_reader *reader, enum up_axis default_axis);
// Sets the size of reader->recording to that of its first view.
void rf_camera_reader_record_image_size(const struct camera_reader *reader);
