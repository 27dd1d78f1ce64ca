// The image files of a report's failures, in its images/ subdirectory. Each has a sample script beside it, which gives
// the page the stored sample values: a browser alters samples when it decodes them, cannot decode most formats, and
// lets a file:// page read no local file other than a script.
#pragma once

#include "report/result_entry.h"

// Appended to the name of an image file to name its sample script.
#define SAMPLE_SCRIPT_SUFFIX ".js"

// The inputs and the result of a failed comparison. Each side has an encoded file, whose path gives its format, or a
// decoded image, or both, which saves decoding the file again. All are borrowed.
struct failure_images {
    const char *expected_path, *actual_path;
    const struct byte_buffer *expected_file, *actual_file;
    const struct image *expected_image, *actual_image;
    const struct comparison *comparison;
};

// Returns true if `path` is in the images/ subdirectory, whose files a new report replaces.
bool rf_report_contains_image(const char *report_directory, const char *path);
// Stores the files and the comparison's images as the entry's images. `id` is unique to the entry, and consists of
// digits and dashes. An input file that is empty or cannot be decoded, such as a corrupt golden, is skipped.
[[nodiscard]] bool rf_report_add_failure_images(const char *report_directory, struct result_entry *entry,
                                                const char *id, const struct failure_images *images,
                                                struct rf_error *error);
// Stores `image` as PNG, or as EXR if it has float samples. An empty image is skipped.
[[nodiscard]] bool rf_report_add_decoded_image(const char *report_directory, struct result_entry *entry, const char *id,
                                               enum image_role role, const struct image *image, struct rf_error *error);
// Copies the video file at `path` into the report, and sets the entry's video_name.
[[nodiscard]] bool rf_report_add_video(const char *report_directory, struct result_entry *entry, const char *id,
                                       const char *path, struct rf_error *error);
// Appends to `image_names` the files in images/ that a run wrote, even an interrupted one: they are those with a sample
// script. Fails with RF_ERROR_WOULD_OVERWRITE if another file has a name that a run could write, unless `image_names`
// already has that name.
[[nodiscard]] bool rf_report_list_images(const char *report_directory, struct string_list *image_names,
                                         struct rf_error *error);
// Returns the path of one of an entry's image_names, which the caller frees. A stored report is untrusted, so the
// result is nullptr if `image_name` is nullptr or names anything but a file directly in images/.
[[nodiscard]] char *rf_report_get_image_path(const char *report_directory, const char *image_name);
