// The golden file format. An integer image is an ordinary PNG with two extra chunks: JSON metadata, and the frame's id
// pass as a nested PNG. A float image is an EXR with the metadata as an attribute. A video is a copy of the
// file, with its metadata in a JSON file beside it.
#pragma once

#include "suite/object_map.h"

constexpr int GOLDEN_FORMAT_VERSION = 1;

// Owns its strings.
struct golden_metadata {
    char *suite_path; // see golden_directory.relative_suite_path
    char *driver;     // nullptr for an image from another renderer
    char *release;    // nullptr in a golden of release 0.1.0
    struct object_names object_names;
};

// Appends the file's bytes to an empty `file`. `map` may be empty, and `driver` may be nullptr.
void rf_golden_encode(struct byte_buffer *file, const struct image *image, const struct object_map *map,
                      const char *suite_path, const char *driver);
// Appends the JSON metadata of a video to an empty `file`.
void rf_golden_encode_sidecar(struct byte_buffer *file, const char *suite_path);
// Returns false, and zeroes `metadata`, if `file` has no metadata.
bool rf_golden_read_metadata(const struct byte_buffer *file, struct golden_metadata *metadata);
void rf_golden_metadata_finish(struct golden_metadata *metadata);
// Leaves `map` empty if `file` has no id pass.
void rf_golden_read_object_map(const struct byte_buffer *file, struct object_map *map);
