#include "report/results_json.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"

static void set_optional_string(json_t *object, const char *key, const char *text) {
    if (text)
        json_object_set_new(object, key, rf_json_create_string(text));
}

static json_t *serialize_rect(struct rf_image_rect rect) {
    return json_pack("{s:i, s:i, s:i, s:i}", "x", rect.x, "y", rect.y, "width", rect.width, "height", rect.height);
}

static void set_comparison_members(json_t *object, const struct result_entry *entry) {
    static const char *const keys[RF_METRIC_COUNT] = {"outlier_levels", "bias_levels",  "window_levels",
                                                      "mean_levels",    "pixel_levels", "changed_pixels"};
    const struct entry_metrics *metrics = &entry->metrics;
    for (int i = 0; i < RF_METRIC_COUNT && metrics->is_measured; i++)
        json_object_set_new(object, keys[i],
                            i < RF_METRIC_MAX_DIFFERENCE ? json_real(metrics->values[i])
                                                         : json_integer((json_int_t)metrics->values[i]));
    if (metrics->bounds.width) {
        json_object_set_new(object, "bounds", serialize_rect(metrics->bounds));
        json_object_set_new(object, "worst", serialize_rect(metrics->worst_region));
    }
    set_optional_string(object, "rules", entry->rule_flags);
    if (metrics->ignored_fraction > 0)
        json_object_set_new(object, "ignored", json_real(metrics->ignored_fraction));
    if (entry->diagnosis != RF_DIAGNOSIS_NONE)
        set_optional_string(object, "diagnosis", rf_diagnosis_get_description(entry->diagnosis));
    if (metrics->has_flip)
        json_object_set_new(object, "flip",
                            json_pack("{s:f, s:f}", "mean", metrics->flip.mean, "max", metrics->flip.max));
}

static void set_optional_string_list(json_t *object, const char *key, const struct string_list *strings) {
    if (!strings->count)
        return;
    json_t *array = json_array();
    LIST_FOR_EACH (text, *strings)
        json_array_append_new(array, rf_json_create_string(*text));
    json_object_set_new(object, key, array);
}

static void set_strings_by_role(json_t *object, const char *key, char *const strings[IMAGE_ROLE_COUNT]) {
    json_t *member = json_object();
    for (int role = 0; role < IMAGE_ROLE_COUNT; role++)
        set_optional_string(member, rf_image_role_names[role], strings[role]);
    if (json_object_size(member))
        json_object_set(object, key, member);
    json_decref(member);
}

static void set_execution_members(json_t *object, const struct result_entry *entry) {
    if (entry->is_skipped)
        json_object_set_new(object, "skipped", json_true());
    if (entry->duration_seconds > 0)
        json_object_set_new(object, "duration_seconds", json_real(entry->duration_seconds));
    if (entry->attempt_count > 1)
        json_object_set_new(object, "attempts", json_integer(entry->attempt_count));
    if (entry->flakiness != FLAKINESS_UNTESTED)
        json_object_set_new(object, "flaky", json_boolean(entry->flakiness == FLAKINESS_FLAKY));
    set_optional_string(object, "output", entry->command_output);
}

static void set_video_members(json_t *object, const struct result_entry *entry) {
    json_int_t count = (json_int_t)entry->frames.count, failure_count = (json_int_t)entry->frames.failure_count;
    if (entry->is_video)
        json_object_set_new(object, "video", json_pack("{s:I, s:I}", "frames", count, "failed_frames", failure_count));
    else if (count)
        json_object_set_new(object, "frames",
                            json_pack("{s:I, s:I, s:I}", "first", (json_int_t)entry->frames.first_index, "count", count,
                                      "failed", failure_count));
}

static json_t *serialize_proposal(const struct golden_proposal *proposal) {
    json_t *inputs = proposal->has_inputs ? json_object() : nullptr;
    LIST_FOR_EACH (input, proposal->inputs)
        rf_json_set_member(inputs, input->path, json_string(input->digest.hex));
    return json_pack("{s:o, s:s, s:o*}", "file", rf_json_create_string(proposal->file_name), "xxh128",
                     proposal->replaced_digest.hex, "inputs", inputs);
}

static json_t *serialize_entry(const struct result_entry *entry) {
    json_t *object = json_pack("{s:o, s:b, s:o}", "name", rf_json_create_string(entry->name), "pass", entry->passed,
                               "reason", rf_json_create_string(entry->reason));
    if (entry->error_code != RF_OK)
        json_object_set_new(object, "error", json_true());
    set_comparison_members(object, entry);
    set_optional_string(object, "render", entry->render_command);
    set_execution_members(object, entry);
    set_video_members(object, entry);
    set_optional_string_list(object, "notes", &entry->notes);
    set_optional_string_list(object, "objects", &entry->changed_objects);
    if (entry->proposal.file_name)
        json_object_set_new(object, "golden", serialize_proposal(&entry->proposal));
    set_strings_by_role(object, "images", entry->image_names);
    set_strings_by_role(object, "labels", entry->image_labels);
    set_optional_string(object, "video_file", entry->video_name);
    set_optional_string(object, "sequence", entry->sequence_name);
    set_optional_string(object, "reproduce", entry->reproduce_command);
    set_optional_string(object, "accept", entry->accept_command);
    set_optional_string(object, "accept_prefix", entry->accept_prefix);
    set_optional_string(object, "accept_argument", entry->accept_argument);
    return object;
}

// Also sets the members of each failure in `pairs` that refer to its group.
static json_t *serialize_groups(const struct results *results, json_t *pairs) {
    json_t *groups = json_array();
    LIST_FOR_EACH (group, results->groups) {
        json_t *indices = json_array();
        LIST_FOR_EACH (index, group->entry_indices) {
            const struct result_entry *entry = results->entries.items[*index];
            json_t *pair = json_array_get(pairs, *index);
            json_object_set_new(pair, "severity", json_real(rf_result_entry_compute_severity(entry)));
            json_object_set_new(pair, "group", json_integer((json_int_t)entry->group_index));
            json_array_append_new(indices, json_integer((json_int_t)*index));
        }
        json_array_append_new(groups, json_pack("{s:o, s:I, s:f, s:o}", "name", rf_json_create_string(group->name),
                                                "count", (json_int_t)group->entry_indices.count, "severity",
                                                group->severity, "pairs", indices));
    }
    return groups;
}

static json_t *serialize_sequence(const struct results *results, const struct result_sequence *sequence) {
    json_t *object = json_pack("{s:o, s:I, s:I}", "name",
                               rf_json_create_string(results->entries.items[sequence->first_index]->sequence_name),
                               "first", (json_int_t)sequence->first_index, "count", (json_int_t)sequence->entry_count);
    if (sequence->reason) {
        set_optional_string(object, "first_bad", results->entries.items[sequence->first_failure_index]->name);
        json_object_set_new(object, "offset_frames", json_integer(sequence->frame_offset));
        set_optional_string(object, "reason", sequence->reason);
    }
    return object;
}

void rf_results_format_json(struct byte_buffer *text, const struct results *results, bool is_compact) {
    json_t *checked = json_array(), *pairs = json_array(), *sequences = json_array();
    LIST_FOR_EACH (item, results->checked_items)
        json_array_append_new(checked, json_pack("[s, o]", item->label, rf_json_create_string(item->value)));
    LIST_FOR_EACH (entry, results->entries)
        json_array_append_new(pairs, serialize_entry(*entry));
    LIST_FOR_EACH (sequence, results->sequences)
        json_array_append_new(sequences, serialize_sequence(results, sequence));
    json_t *root =
        json_pack("{s:s, s:i, s:b, s:o, s:o, s:o}", "program", results->program, "format", RESULTS_FORMAT_VERSION,
                  "pass", !results->failure_count, "checked", checked, "pairs", pairs, "sequences", sequences);
    json_object_set_new(root, "groups", serialize_groups(results, pairs));
    set_optional_string(root, "suite", results->suite_name);
    if (results->origin.directory)
        json_object_set_new(root, "origin",
                            json_pack("{s:o, s:s}", "place", rf_json_create_string(results->origin.directory), "xxh128",
                                      results->origin.digest.hex));
    rf_json_serialize(text, root, is_compact ? JSON_COMPACT : JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    json_decref(root);
}

static char *copy_optional_string(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? rf_string_duplicate(text) : nullptr;
}

// A missing value gives "", and one that is too long gives a value that matches no file.
static struct digest parse_digest(const json_t *value) {
    struct digest digest = {};
    if (json_is_string(value))
        snprintf(digest.hex, sizeof digest.hex, "%s",
                 json_string_length(value) < sizeof digest.hex ? json_string_value(value) : "invalid");
    return digest;
}

static void parse_proposal(struct golden_proposal *proposal, const json_t *object) {
    json_t *inputs = json_object_get(object, "inputs"), *digest = nullptr;
    const char *path = nullptr;
    proposal->file_name = copy_optional_string(object, "file");
    proposal->replaced_digest = parse_digest(json_object_get(object, "xxh128"));
    proposal->has_inputs = inputs != nullptr;
    json_object_foreach (inputs, path, digest)
        LIST_PUSH(proposal->inputs,
                  (struct input_digest){.path = rf_string_duplicate(path), .digest = parse_digest(digest)});
}

static void parse_entry(struct stored_entry *entry, const json_t *object) {
    entry->name = rf_string_duplicate(rf_json_get_string_member(object, "name"));
    for (int role = 0; role < IMAGE_ROLE_COUNT; role++)
        entry->image_names[role] = copy_optional_string(json_object_get(object, "images"), rf_image_role_names[role]);
    entry->video_name = copy_optional_string(object, "video_file");
    parse_proposal(&entry->proposal, json_object_get(object, "golden"));
}

bool rf_stored_results_parse(struct stored_results *results, const struct byte_buffer *text) {
    *results = (struct stored_results){};
    json_t *root = rf_json_parse(text);
    const json_t *pairs = json_object_get(root, "pairs"), *origin = json_object_get(root, "origin");
    if (!json_is_array(pairs) || json_integer_value(json_object_get(root, "format")) != RESULTS_FORMAT_VERSION) {
        json_decref(root);
        return false;
    }
    results->suite_name = rf_string_duplicate(rf_json_get_string_member(root, "suite"));
    if (origin) {
        results->origin.directory = rf_string_duplicate(rf_json_get_string_member(origin, "place"));
        results->origin.digest = parse_digest(json_object_get(origin, "xxh128"));
    }
    for (size_t i = 0; i < json_array_size(pairs); i++)
        parse_entry(LIST_ADD(results->entries, (struct stored_entry){}), json_array_get(pairs, i));
    json_decref(root);
    return true;
}

void rf_stored_results_finish(struct stored_results *results) {
    LIST_FOR_EACH (entry, results->entries) {
        free(entry->name);
        free(entry->video_name);
        for (int role = 0; role < IMAGE_ROLE_COUNT; role++)
            free(entry->image_names[role]);
        rf_golden_proposal_finish(&entry->proposal);
    }
    LIST_FREE(results->entries);
    free(results->suite_name);
    free(results->origin.directory);
    *results = (struct stored_results){};
}
