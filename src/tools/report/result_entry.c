#include "report/result_entry.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"

const char *const rf_image_role_names[IMAGE_ROLE_COUNT] = {"expected", "actual", "difference", "flip"};

// Every string of an entry that is not in a list.
static constexpr size_t STRING_OFFSETS[] = {
    offsetof(struct result_entry, name),
    offsetof(struct result_entry, reason),
    offsetof(struct result_entry, rule_flags),
    offsetof(struct result_entry, sequence_name),
    offsetof(struct result_entry, render_command),
    offsetof(struct result_entry, reproduce_command),
    offsetof(struct result_entry, accept_command),
    offsetof(struct result_entry, image_names[IMAGE_ROLE_EXPECTED]),
    offsetof(struct result_entry, image_names[IMAGE_ROLE_ACTUAL]),
    offsetof(struct result_entry, image_names[IMAGE_ROLE_DIFFERENCE]),
    offsetof(struct result_entry, image_names[IMAGE_ROLE_FLIP]),
    offsetof(struct result_entry, image_labels[IMAGE_ROLE_EXPECTED]),
    offsetof(struct result_entry, image_labels[IMAGE_ROLE_ACTUAL]),
    offsetof(struct result_entry, image_labels[IMAGE_ROLE_DIFFERENCE]),
    offsetof(struct result_entry, image_labels[IMAGE_ROLE_FLIP]),
    offsetof(struct result_entry, video_name),
    offsetof(struct result_entry, accept_prefix),
    offsetof(struct result_entry, accept_argument),
    offsetof(struct result_entry, command_output),
    offsetof(struct result_entry, proposal.file_name),
};

static char **get_string_field(const struct result_entry *entry, size_t index) {
    return (char **)((const char *)entry + STRING_OFFSETS[index]);
}

struct result_entry *rf_result_entry_create(const char *name, bool passed, const char *reason) {
    struct result_entry *entry = rf_memory_alloc_zeroed(1, sizeof *entry);
    entry->name = rf_string_duplicate(name);
    entry->reason = rf_string_duplicate(reason);
    entry->passed = passed;
    return entry;
}

struct result_entry *rf_result_entry_create_skipped(const char *name, const char *reason) {
    struct result_entry *entry = rf_result_entry_create(name, true, reason);
    entry->is_skipped = true;
    return entry;
}

struct result_entry *rf_result_entry_create_from_error(const char *name, const struct rf_error *error) {
    struct result_entry *entry = rf_result_entry_create(name, false, error->message);
    entry->error_code = error->code;
    return entry;
}

struct result_entry *rf_result_entry_create_from_comparison(const char *name, const struct comparison *comparison,
                                                            const struct rule_settings *rules) {
    const struct rf_verdict *verdict = &comparison->verdict;
    struct result_entry *entry = rf_result_entry_create(name, verdict->passed, verdict->reason);
    entry->metrics = (struct entry_metrics){.is_measured = verdict->has_metrics,
                                            .has_flip = verdict->has_metrics && rules->options.compute_flip &&
                                                        isfinite(verdict->flip.mean) && isfinite(verdict->flip.max),
                                            .bounds = verdict->metrics.bounds,
                                            .worst_region = verdict->worst_region.width ? verdict->worst_region
                                                                                        : verdict->metrics.bounds,
                                            .ignored_fraction = verdict->ignored_fraction,
                                            .flip = verdict->flip};
    memcpy(entry->metrics.values, verdict->metrics.values, sizeof entry->metrics.values);
    memcpy(entry->fingerprints, comparison->fingerprints, sizeof entry->fingerprints);
    entry->diagnosis = verdict->diagnosis;
    for (int i = 0; i < comparison->notes.count; i++)
        rf_result_entry_add_note(entry, "%s", comparison->notes.lines[i]);
    if (verdict->has_metrics) {
        struct byte_buffer flags = {};
        rf_rule_settings_format_flags(rules, &flags);
        entry->rule_flags = rf_string_duplicate(rf_string_from_buffer(&flags));
        LIST_FREE(flags);
    }
    return entry;
}

void rf_result_entry_destroy(struct result_entry *entry) {
    if (!entry)
        return;
    rf_golden_proposal_finish(&entry->proposal);
    rf_string_list_finish(&entry->notes);
    rf_string_list_finish(&entry->changed_objects);
    for (size_t i = 0; i < ARRAY_SIZE(STRING_OFFSETS); i++)
        free(*get_string_field(entry, i));
    free(entry);
}

void rf_result_entry_list_finish(struct result_entry_list *entries) {
    LIST_FOR_EACH (entry, *entries)
        rf_result_entry_destroy(*entry);
    LIST_FREE(*entries);
}

void rf_result_entry_set_accept_command(struct result_entry *entry, const char *prefix, const char *argument) {
    free(entry->accept_prefix);
    free(entry->accept_argument);
    free(entry->accept_command);
    entry->accept_prefix = rf_string_duplicate(prefix);
    entry->accept_argument = rf_string_duplicate(argument);
    entry->accept_command = rf_string_format("%s %s", prefix, argument);
}

double rf_result_entry_compute_severity(const struct result_entry *entry) {
    const double *values = entry->metrics.values;
    if (!entry->metrics.is_measured)
        return entry->passed ? 0 : 1;
    double window_levels = fmax(values[RF_METRIC_WINDOW], fmax(values[RF_METRIC_OUTLIER], values[RF_METRIC_BIAS]));
    return fmin((window_levels + values[RF_METRIC_MEAN]) / (2 * UINT8_MAX), 1);
}

bool rf_result_entry_is_flaky_pass(const struct result_entry *entry) {
    return entry->passed && entry->flakiness == FLAKINESS_FLAKY;
}

void rf_result_entry_add_note(struct result_entry *entry, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    rf_string_list_append(&entry->notes, text);
}

void rf_result_entry_sanitize_text(struct result_entry *entry) {
    for (size_t i = 0; i < ARRAY_SIZE(STRING_OFFSETS); i++)
        rf_result_sanitize_utf8(*get_string_field(entry, i));
    LIST_FOR_EACH (note, entry->notes)
        rf_result_sanitize_utf8(*note);
    LIST_FOR_EACH (object_name, entry->changed_objects)
        rf_result_sanitize_utf8(*object_name);
}

// The struct is copied whole, which carries the list counts. The data that it points to follows.
void rf_result_entry_serialize(const struct result_entry *entry, struct byte_buffer *message) {
    rf_byte_buffer_append(message, entry, sizeof *entry);
    for (size_t i = 0; i < ARRAY_SIZE(STRING_OFFSETS); i++)
        rf_message_write_string(message, *get_string_field(entry, i));
    LIST_FOR_EACH (note, entry->notes)
        rf_message_write_string(message, *note);
    LIST_FOR_EACH (object_name, entry->changed_objects)
        rf_message_write_string(message, *object_name);
    LIST_FOR_EACH (input, entry->proposal.inputs) {
        rf_message_write_string(message, input->path);
        rf_byte_buffer_append(message, &input->digest, sizeof input->digest);
    }
}

// `list` has the sender's count, and pointers that are invalid in this process.
static void read_string_list(struct message_reader *reader, struct string_list *list) {
    size_t count = list->count;
    *list = (struct string_list){};
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(*list, rf_message_read_string(reader));
}

struct result_entry *rf_result_entry_deserialize(struct message_reader *reader) {
    struct result_entry *entry = rf_memory_alloc_zeroed(1, sizeof *entry);
    rf_message_read_bytes(reader, entry, sizeof *entry);
    size_t input_count = entry->proposal.inputs.count;
    entry->proposal.inputs = (typeof(entry->proposal.inputs)){};
    for (size_t i = 0; i < ARRAY_SIZE(STRING_OFFSETS); i++)
        *get_string_field(entry, i) = rf_message_read_string(reader);
    read_string_list(reader, &entry->notes);
    read_string_list(reader, &entry->changed_objects);
    for (size_t i = 0; i < input_count; i++) {
        struct input_digest input = {};
        input.path = rf_message_read_string(reader);
        rf_message_read_bytes(reader, &input.digest, sizeof input.digest);
        LIST_PUSH(entry->proposal.inputs, input);
    }
    return entry;
}

void rf_golden_proposal_finish(struct golden_proposal *proposal) {
    LIST_FOR_EACH (input, proposal->inputs)
        free(input->path);
    LIST_FREE(proposal->inputs);
    free(proposal->file_name);
    *proposal = (struct golden_proposal){};
}

char *rf_result_sanitize_utf8(char *text) {
    if (!text)
        return nullptr;
    json_t *sanitized = rf_json_create_string(text); // has the length of `text`
    memcpy(text, json_string_value(sanitized), json_string_length(sanitized));
    json_decref(sanitized);
    return text;
}
