#include "camera/camera_file.h"

#include <string.h>

#include "base/file.h"
#include "camera/colmap.h"
#include "camera/csv.h"
#include "camera/gltf_camera.h"
#include "camera/nerfstudio.h"
#include "camera/trace.h"

// For a file of views without a rate, until a shot sets its own.
static constexpr double DEFAULT_VIEW_RATE = 60;

static bool is_gltf_path(const char *path) {
    return rf_path_has_extension(path, "gltf") || rf_path_has_extension(path, "glb");
}

bool rf_camera_file_is_path(const char *name) {
    static const char *const extensions[] = {"gltf", "glb", "json", "jsonl", "txt", "csv", "tsv", nullptr};
    return rf_path_exists(name) || strchr(name, '/') ||
           rf_string_find_choice(rf_path_get_extension(name), extensions) >= 0;
}

static bool read_json_document(struct camera_reader *reader, const char *text) {
    json_error_t failure;
    json_auto_t *first = json_loads(text, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &failure);
    struct json_cursor root = {.value = first};
    if (rf_trace_is_line(&root))
        return rf_trace_read(reader);
    json_auto_t *document = json_loads(text, JSON_DECODE_INT_AS_REAL, &failure);
    if (!document)
        return FAIL(reader->error, RF_ERROR_SYNTAX, "%s:%d: invalid JSON: %s", reader->file_path, failure.line,
                    failure.text);
    if (!rf_nerfstudio_read(reader, &root))
        return FAIL_WITH_CONTEXT(reader->error, "%s", reader->file_path);
    return true;
}

static bool read_by_format(struct camera_reader *reader) {
    const struct camera_file_request *request = reader->request;
    if (is_gltf_path(request->path))
        return rf_gltf_camera_read(reader);
    if (request->camera_name || request->clip_name)
        return FAIL(reader->error, RF_ERROR_CONFLICTING_OPTIONS,
                    "%s: '%s' selects a camera or a clip, which only a glTF file has; remove it", request->path,
                    request->camera_name ? request->camera_name : request->clip_name);
    if (rf_colmap_is_model_path(request->path))
        return rf_colmap_read(reader);
    if (!rf_camera_reader_read_text(reader, request->path))
        return false;
    const char *text = rf_string_from_buffer(&reader->text);
    char first = text[strspn(text, " \t\n")];
    if (!first)
        return FAIL(reader->error, RF_ERROR_EMPTY_INPUT, "%s:1: the file is empty", request->path);
    bool is_json =
        first == '{' || rf_path_has_extension(request->path, "json") || rf_path_has_extension(request->path, "jsonl");
    return is_json ? read_json_document(reader, text) : rf_csv_read_keyframes(reader);
}

static bool complete_recorded_path(const struct camera_reader *reader) {
    struct camera_path *path = reader->path;
    struct camera_recording *recording = reader->recording;
    path->recording = recording;
    path->aspect_ratio = 1;
    path->view_rate = DEFAULT_VIEW_RATE;
    LIST_FOR_EACH (recorded, recording->cameras)
        recording->has_distortion |= rf_lens_has_distortion(&recorded->camera.distortion);
    if (recording->has_view_indices) {
        double view_count = (double)recording->cameras.count;
        if (reader->request->view_rate > 0 || path->duration > 0)
            recording->frames_per_second =
                reader->request->view_rate > 0 ? reader->request->view_rate : view_count / path->duration;
        path->view_rate = recording->frames_per_second > 0 ? recording->frames_per_second : DEFAULT_VIEW_RATE;
        path->duration = isnan(path->duration) ? (float)(view_count / path->view_rate) : path->duration;
    }
    path->near = isnan(path->near) ? 0 : path->near;
    path->far = isnan(path->far) ? 0 : path->far;
    struct camera camera = rf_camera_recording_evaluate(recording, 0, 0, false);
    float near = path->near > 0 ? path->near : camera.near, far = path->far > 0 ? path->far : camera.far;
    if (!(near < far))
        return FAIL(reader->error, RF_ERROR_OUT_OF_RANGE, "%s: 'near' (%g) must be less than 'far' (%g); set both",
                    reader->request->path, (double)near, (double)far);
    return true;
}

static bool read_camera_file(void *context, struct rf_error *error) {
    struct camera_reader *reader = context;
    if (!read_by_format(reader))
        return false;
    if (reader->request->view_rate > 0 && !reader->recording->has_view_indices)
        return FAIL(error, RF_ERROR_CONFLICTING_OPTIONS, "%s has its own times, so 'fps' does not apply; remove it",
                    reader->request->path);
    return reader->path->keyframes.count ? true : complete_recorded_path(reader);
}

static void finish_recording(void *recording) {
    rf_camera_recording_finish(recording);
}

bool rf_camera_file_load(struct scene *scene, const struct camera_file_request *request, struct camera_path *path,
                         struct rf_error *error) {
    [[gnu::cleanup(rf_camera_reader_finish)]] struct camera_reader reader = {
        .scene = scene,
        .request = request,
        .path = path,
        .recording = rf_scene_allocate(scene, sizeof *reader.recording, finish_recording),
        .error = error};
    return rf_memory_run_guarded(read_camera_file, &reader, error); // for its "C" locale
}
