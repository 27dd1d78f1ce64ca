// The results.json format, which --json also prints and the HTML report embeds. docs/testing.md lists its keys.
#pragma once

#include "report/results.h"

constexpr int RESULTS_FORMAT_VERSION = 1;

// The fields of a stored entry that --accept and the removal of a report need. Its strings are untrusted.
struct stored_entry {
    char *name;
    char *image_names[IMAGE_ROLE_COUNT];
    char *video_name;
    struct golden_proposal proposal;
};

struct stored_results {
    char *suite_name;           // "" for the results of image-diff
    struct suite_origin origin; // its directory is nullptr in a report of release 0.1.0
    LIST(struct stored_entry) entries;
};

// Appends indented JSON with 9 significant digits, or compact JSON with full precision.
void rf_results_format_json(struct byte_buffer *text, const struct results *results, bool is_compact);
// Returns false, and leaves `results` empty, if `text` is not JSON results of format RESULTS_FORMAT_VERSION.
[[nodiscard]] bool rf_stored_results_parse(struct stored_results *results, const struct byte_buffer *text);
void rf_stored_results_finish(struct stored_results *results);
