// batch-manifest.json: the files that batches have written into a directory, each with the inputs that produced it. An
// output is identified by its path relative to that directory.
#pragma once

#include "base/json.h"
#include "scene/scene.h"

struct batch_manifest {
    char *path;
    json_t *root, *records; // `records` is the member of `root` that maps each output to its record
    int lock_fd;
};

// Creates and locks `directory`, and reads its manifest if it has one. Call rf_batch_manifest_finish after a failure
// too.
[[nodiscard]] bool rf_batch_manifest_init(struct batch_manifest *manifest, const char *directory,
                                          struct rf_error *error);
// Accepts a zeroed manifest.
void rf_batch_manifest_finish(struct batch_manifest *manifest);
// Returns a borrowed record, or nullptr if no batch has written `output`.
const json_t *rf_batch_manifest_find_record(const struct batch_manifest *manifest, const char *output);
// Takes ownership of `record`. An empty object reserves an output that is about to be written.
void rf_batch_manifest_set_record(struct batch_manifest *manifest, const char *output, json_t *record);
[[nodiscard]] bool rf_batch_manifest_write(const struct batch_manifest *manifest, struct rf_error *error);

// One model's part of a batch. The strings are borrowed.
struct batch_record_desc {
    const char *model_path; // relative to the working directory, as are written_paths
    const struct string_list *written_paths;
    struct digest flags_digest; // of all that affects the output, except the input files
};

// Returns a new record of the output that was just rendered from `scene`. It has the scene's warnings in "warnings".
[[nodiscard]] json_t *rf_batch_record_create(const struct batch_record_desc *desc, const struct scene *scene);
// Returns true if the flags, the input files and the output all match `record`, which may be nullptr.
bool rf_batch_record_is_current(const json_t *record, const struct batch_record_desc *desc);
