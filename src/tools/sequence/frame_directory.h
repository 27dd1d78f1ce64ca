// An output directory of numbered frames and their manifest.json. It never mixes the frames of two jobs, and modifies
// no file that render-frames did not write. Frame indices start at 0.
#pragma once

#include "base/json.h"

constexpr int MANIFEST_FORMAT_VERSION = 1;
// The software tag in each frame file.
constexpr char FRAME_SIGNATURE[] = "render-frames";

struct frame_directory {
    const char *path; // borrowed
    json_t *manifest; // of this job
    size_t frame_count;
    bool joins_existing_job; // --shard or --resume: the directory must hold no job, or this one
    bool is_shared;          // other shards may write concurrently
    int lock_fd;
    bool is_acquired; // the manifest has been written
};

// Checks that the job can be written, and modifies no file. Takes ownership of `job`, from rf_shot_serialize_job.
// Call rf_frame_directory_finish after a failure too.
[[nodiscard]] bool rf_frame_directory_init(struct frame_directory *directory, const char *path, json_t *job,
                                           size_t frame_count, bool joins_existing_job, bool is_shared,
                                           struct rf_error *error);
void rf_frame_directory_finish(struct frame_directory *directory);
// Returns true if the job that this one joins has written the frame.
bool rf_frame_directory_has_frame(const struct frame_directory *directory, size_t frame_index);
// Replaces an earlier job's frames and manifest, and records `driver`.
[[nodiscard]] bool rf_frame_directory_acquire(struct frame_directory *directory, const char *driver,
                                              struct rf_error *error);
// Writes an encoded frame. The first call acquires the directory.
[[nodiscard]] bool rf_frame_directory_write_frame(struct frame_directory *directory, size_t frame_index,
                                                  const char *driver, const void *data, size_t size,
                                                  struct rf_error *error);

// Returns the path of a frame, which the caller frees.
[[nodiscard]] char *rf_frame_directory_format_path(const char *directory_path, size_t frame_index, size_t frame_count,
                                                   const char *extension);
// Sets `*manifest` to a new reference, or to nullptr on failure or if the directory has no manifest.
[[nodiscard]] bool rf_manifest_read(const char *directory_path, json_t **manifest, struct rf_error *error);
// Returns 0 if `manifest` is nullptr or has no valid count.
size_t rf_manifest_get_frame_count(const json_t *manifest);
// Returns "png" or "exr".
const char *rf_manifest_get_extension(const json_t *manifest);

// Opens and locks the directory `path`, unless `*lock_fd` is already open. The caller closes it, after a failure too.
[[nodiscard]] bool rf_output_directory_acquire_lock(const char *path, bool is_shared, int *lock_fd,
                                                    struct rf_error *error);
