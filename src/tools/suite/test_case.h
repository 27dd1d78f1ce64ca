// The descriptions of a suite's cases and of the audit's mutations. Each struct owns its strings and lists.
#pragma once

#include "report/message.h"
#include "suite/image_source.h"

struct golden_frame {
    char *name;            // of its result entry
    char *file_name;       // relative to the golden directory
    char *float_file_name; // for a single TIFF file, replaces `file_name` if the samples are floats; otherwise nullptr
    double time;           // in seconds; NaN for the time of frame `index`
    size_t index;
    bool is_directory; // `file_name` is a directory with one golden for each image that the source produces
};

enum image_producer : int { PRODUCER_RENDERER, PRODUCER_FILES, PRODUCER_COMMAND };

struct test_case {
    char *name;
    char *must_fail_reason; // nullptr for a case that must pass
    char *expected_message; // a substring that the failure must contain; may be nullptr
    char *skip_reason;      // nullptr for a case that runs
    struct string_list tags, build_command;
    int retry_count;
    double timeout_seconds; // for one frame or command; 0 for the default
    bool allows_flat, has_properties, is_selected;
    bool uses_other_goldens; // it is compared with the goldens of another case
    enum image_producer producer;
    LIST(struct golden_frame) frames;
};

struct test_case_list {
    struct test_case *items;
    size_t count, capacity;
};

// An item of a case's `rules`.
struct image_rules {
    char *pattern;           // see glob.h
    struct string_list argv; // flags of image-diff
    bool is_used;            // it has matched an image
};

// The arguments of a case, with the current mutation applied.
struct case_setup {
    struct string_list rule_argv;         // flags of image-diff
    struct string_list shot_argv;         // flags of render-frames, for PRODUCER_RENDERER
    LIST(struct image_rules) image_rules; // in the order in which they apply
    double time_offset_seconds;
    LIST(struct image_source) sources; // one for each frame, for the other producers
};

// In the order of mutation_kind_names in suite_script.c.
enum mutation_kind : int { MUTATION_OFFSET_TIME, MUTATION_PERTURB_PARAMETER, MUTATION_HIDE_OBJECT };

// A small change to a scene, which some case should detect.
struct mutation {
    char *name;
    char *subject; // the scene, model or shader
    enum mutation_kind kind;
    char *target;              // the name of the parameter or object; nullptr for MUTATION_OFFSET_TIME
    char *justification;       // from survivor(); may be nullptr
    LIST(size_t) case_indices; // the cases that render `subject`, in the order in which to run them
};

struct mutation_list {
    struct mutation *items;
    size_t count, capacity;
};

static inline bool rf_test_case_will_run(const struct test_case *test_case) {
    return test_case->is_selected && !test_case->skip_reason;
}

// Returns true if `file_name`, relative to the golden directory, is the frame's golden or is in the frame's directory.
bool rf_golden_frame_contains_file(const struct golden_frame *frame, const char *file_name);
void rf_test_case_list_finish(struct test_case_list *cases);
void rf_case_setup_finish(struct case_setup *setup);

void rf_mutation_list_serialize(const struct mutation_list *mutations, struct byte_buffer *message);
// Appends the mutations of `message`.
void rf_mutation_list_deserialize(struct mutation_list *mutations, const struct byte_buffer *message);
void rf_mutation_list_finish(struct mutation_list *mutations);
