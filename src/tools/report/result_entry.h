// The result of one image pair, golden frame, property list or mutation. An entry owns all its strings and lists, and
// an optional string is nullptr when absent.
#pragma once

#include "base/hash.h"
#include "compare/comparison.h"
#include "options/rule_flags.h"
#include "report/message.h"

enum image_role : int {
    IMAGE_ROLE_EXPECTED,
    IMAGE_ROLE_ACTUAL,
    IMAGE_ROLE_DIFFERENCE,
    IMAGE_ROLE_FLIP,
    IMAGE_ROLE_COUNT,
};

// The JSON keys of the roles, which also appear in the names of a report's image files.
extern const char *const rf_image_role_names[IMAGE_ROLE_COUNT];

// Whether another run of a failing command gave other output. An entry that passed after a retry is FLAKINESS_FLAKY.
enum flakiness : int { FLAKINESS_UNTESTED, FLAKINESS_STABLE, FLAKINESS_FLAKY };

struct input_digest {
    char *path; // relative to the suite's directory
    struct digest digest;
};

// A golden that --accept may write from an entry's actual image.
struct golden_proposal {
    char *file_name;               // relative to the golden directory; nullptr if nothing is proposed
    struct digest replaced_digest; // of the golden file that the entry failed against; "" if there was none
    bool has_inputs;               // false for an image from another renderer
    LIST(struct input_digest) inputs;
};

// The numeric results of a comparison. Rectangles are in pixels from the top left, and empty if their width is 0.
struct entry_metrics {
    bool is_measured, has_flip;
    double values[RF_METRIC_COUNT];
    struct rf_image_rect bounds, worst_region;
    double ignored_fraction; // of the pixels, from 0 to 1
    struct rf_flip_error flip;
};

// The consecutive frames of a video that an entry represents. `count` is 0 for an entry that is not from a video.
struct frame_range {
    size_t first_index, count, failure_count;
    int frame_offset; // of the whole video: positive if the actual frames are ahead of the expected frames
};

struct result_entry {
    char *name, *reason;
    bool passed;
    bool is_skipped; // `passed` is true too, and `reason` says why it was skipped
    bool is_video;   // the entry is for a whole video file, and the entries of its frames follow it
    struct frame_range frames;
    double duration_seconds;       // 0 if it was not measured
    int attempt_count;             // 0 or 1 unless the test was retried
    size_t group_index;            // of a failure, in results->groups
    enum rf_error_code error_code; // RF_OK unless the test could not be run
    bool is_fatal;                 // the error sets the exit status of the run, even if it is an input error
    enum flakiness flakiness;
    struct entry_metrics metrics;
    enum rf_diagnosis diagnosis;
    char *rule_flags;                                          // the flags that reproduce the comparison
    char *sequence_name;                                       // equal in consecutive frames of one sequence
    char *render_command, *reproduce_command, *accept_command; // POSIX shell
    char *image_names[IMAGE_ROLE_COUNT];                       // relative to the report directory
    char *video_name;                      // of the copy of an actual video, relative to the report directory
    char *image_labels[IMAGE_ROLE_COUNT];  // what an image shows, if its role does not say so
    char *accept_prefix, *accept_argument; // entries with equal prefixes are accepted by one command with all arguments
    char *command_output;                  // the standard output and error of the command under test
    struct string_list changed_objects;    // the names of the scene objects whose pixels differ
    struct string_list notes;
    struct golden_proposal proposal;
    struct fingerprint fingerprints[2]; // expected, then actual; zero if no images were measured
};

// Owns the entries.
struct result_entry_list {
    struct result_entry **items;
    size_t count, capacity;
};

// The create functions copy their arguments.
[[nodiscard]] struct result_entry *rf_result_entry_create(const char *name, bool passed, const char *reason);
[[nodiscard]] struct result_entry *rf_result_entry_create_skipped(const char *name, const char *reason);
[[nodiscard]] struct result_entry *rf_result_entry_create_from_error(const char *name, const struct rf_error *error);
[[nodiscard]] struct result_entry *rf_result_entry_create_from_comparison(const char *name,
                                                                          const struct comparison *comparison,
                                                                          const struct rule_settings *rules);
// `entry` may be nullptr.
void rf_result_entry_destroy(struct result_entry *entry);
void rf_result_entry_list_finish(struct result_entry_list *entries);
// Sets accept_prefix, accept_argument and accept_command to copies. Both arguments must already be shell-quoted.
void rf_result_entry_set_accept_command(struct result_entry *entry, const char *prefix, const char *argument);
// Returns a value from 0 to 1 by which to sort failures: the average of the worst window's and the whole image's
// difference, as fractions of full scale. A failure without metrics has 1.
double rf_result_entry_compute_severity(const struct result_entry *entry);
bool rf_result_entry_is_flaky_pass(const struct result_entry *entry);
// A note is truncated to 1023 bytes.
void rf_result_entry_add_note(struct result_entry *entry, const char *format, ...) PRINTF_LIKE(2);
// Applies rf_result_sanitize_utf8 to every string, so that each output format is valid.
void rf_result_entry_sanitize_text(struct result_entry *entry);

// Appends the entry to a worker's message.
void rf_result_entry_serialize(const struct result_entry *entry, struct byte_buffer *message);
[[nodiscard]] struct result_entry *rf_result_entry_deserialize(struct message_reader *reader);

void rf_golden_proposal_finish(struct golden_proposal *proposal);
// If `text` is not valid UTF-8, replaces each non-ASCII byte by '?'. Returns `text`, which may be nullptr.
char *rf_result_sanitize_utf8(char *text);
