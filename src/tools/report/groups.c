#include "report/groups.h"

#include <string.h>

#include "base/json.h"

// One change gets different diagnoses in different images, and changes different objects in different scenes. So each
// failure lists every cause that could explain it, and the cause that explains the most failures becomes a group first.
// On a tie the earlier, more specific one wins.
enum cause : int {
    CAUSE_SHIFT,
    CAUSE_ORIENTATION,
    CAUSE_COLOR_ENCODING,
    CAUSE_OBJECT, // one for each name
    CAUSE_TINT,
    CAUSE_NO_TINT,
    CAUSE_UNKNOWN,
    CAUSE_COUNT
};

static constexpr char UNKNOWN_CAUSE_NAME[] = "pixels differ";
static constexpr size_t MIN_OBJECT_FAILURES_PER_UNRELATED_FAILURE = 50;
// An object is a cause only if it explains at least one in this many of the remaining failures.
static constexpr size_t MAX_FAILURES_PER_OBJECT_FAILURE = 4;

struct ranked_failure {
    size_t entry_index;
    const struct result_entry *entry;
    double severity;
    bool has_cause[CAUSE_COUNT];
    char *group_name; // nullptr until it is assigned
};

struct failure_list {
    struct ranked_failure *items;
    size_t count, capacity;
};

struct candidate {
    enum cause cause;
    const char *object_name; // for CAUSE_OBJECT
    size_t failure_count;
};

// Returns true if a quarter of the image changed in one direction, in some channel.
static bool is_tinted(const struct fingerprint fingerprints[2]) {
    constexpr int PIXEL_COUNT = FINGERPRINT_HEIGHT * FINGERPRINT_WIDTH;
    const uint8_t *expected = (const uint8_t *)fingerprints[0].samples;
    const uint8_t *actual = (const uint8_t *)fingerprints[1].samples;
    for (int channel = 0; channel < 3; channel++) {
        int sign_sum = 0;
        for (int i = channel; i < 3 * PIXEL_COUNT; i += 3)
            sign_sum += (actual[i] > expected[i] + 1) - (actual[i] < expected[i] - 1);
        if (abs(sign_sum) >= PIXEL_COUNT / 4)
            return true;
    }
    return false;
}

static enum cause get_diagnosed_cause(enum rf_diagnosis diagnosis) {
    if (diagnosis >= RF_DIAGNOSIS_SHIFTED_LEFT && diagnosis <= RF_DIAGNOSIS_SHIFTED_DOWN_RIGHT)
        return CAUSE_SHIFT;
    if (diagnosis >= RF_DIAGNOSIS_FLIPPED_Y && diagnosis <= RF_DIAGNOSIS_ROTATED_180)
        return CAUSE_ORIENTATION;
    if (diagnosis >= RF_DIAGNOSIS_RED_BLUE_SWAPPED && diagnosis <= RF_DIAGNOSIS_SRGB_NOT_ENCODED)
        return CAUSE_COLOR_ENCODING;
    return CAUSE_UNKNOWN;
}

// A video with its frames, and a failure without pixels, have a fixed group.
static void find_causes(struct ranked_failure *failure) {
    const struct result_entry *entry = failure->entry;
    if (entry->frames.failure_count && (entry->is_video || entry->sequence_name)) {
        failure->group_name = rf_string_format("frames of %s", entry->is_video ? entry->name : entry->sequence_name);
        return;
    }
    if (!entry->metrics.is_measured && !entry->diagnosis) {
        failure->group_name = rf_string_format("%.*s", (int)strcspn(entry->reason, "\n"), entry->reason);
        return;
    }
    enum cause cause = get_diagnosed_cause(entry->diagnosis);
    bool has_tint = cause != CAUSE_SHIFT && is_tinted(entry->fingerprints);
    failure->has_cause[CAUSE_OBJECT] = cause != CAUSE_ORIENTATION;
    failure->has_cause[cause] = true;
    failure->has_cause[has_tint ? CAUSE_TINT : CAUSE_NO_TINT] = cause != CAUSE_ORIENTATION;
}

static struct candidate select_object(struct failure_list failures) {
    struct candidate best = {.cause = CAUSE_OBJECT};
    size_t remaining_count = 0;
    json_auto_t *counts = json_object(); // a hash table by name
    LIST_FOR_EACH (failure, failures) {
        if (failure->group_name || !failure->has_cause[CAUSE_OBJECT])
            continue;
        remaining_count++;
        LIST_FOR_EACH (name, failure->entry->changed_objects) {
            size_t count = (size_t)json_integer_value(json_object_get(counts, *name)) + 1;
            json_object_set_new(counts, *name, json_integer((json_int_t)count));
            if (!best.object_name || count > best.failure_count ||
                (count == best.failure_count && strcmp(*name, best.object_name) < 0))
                best = (struct candidate){.cause = CAUSE_OBJECT, .object_name = *name, .failure_count = count};
        }
    }
    return best.failure_count * MAX_FAILURES_PER_OBJECT_FAILURE >= remaining_count ? best : (struct candidate){};
}

static bool is_explained(const struct ranked_failure *failure, struct candidate candidate) {
    if (failure->group_name || !failure->has_cause[candidate.cause])
        return false;
    return !candidate.object_name || rf_string_list_contains(&failure->entry->changed_objects, candidate.object_name);
}

static struct candidate select_cause(struct failure_list failures) {
    struct candidate best = {};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        struct candidate candidate = {.cause = cause};
        if (cause == CAUSE_OBJECT)
            candidate = select_object(failures);
        else
            LIST_FOR_EACH (failure, failures)
                candidate.failure_count += is_explained(failure, candidate);
        // An object also wins against a cause that adds only a few failures, which are probably unrelated.
        size_t margin = best.object_name && cause != CAUSE_TINT
                            ? best.failure_count / MIN_OBJECT_FAILURES_PER_UNRELATED_FAILURE
                            : 0;
        if (candidate.failure_count > best.failure_count + margin)
            best = candidate;
    }
    return best;
}

// Returns the diagnosis that more than half of the explained failures have, or RF_DIAGNOSIS_NONE.
static enum rf_diagnosis find_majority_diagnosis(struct failure_list failures, struct candidate candidate) {
    size_t counts[UINT8_MAX] = {};
    LIST_FOR_EACH (failure, failures)
        if (is_explained(failure, candidate) && 2 * ++counts[failure->entry->diagnosis] > candidate.failure_count)
            return failure->entry->diagnosis;
    return RF_DIAGNOSIS_NONE;
}

static void assign_group_names(struct failure_list failures) {
    for (struct candidate candidate; (candidate = select_cause(failures)).failure_count;) {
        const char *description = rf_diagnosis_get_description(find_majority_diagnosis(failures, candidate));
        description = description ? description : UNKNOWN_CAUSE_NAME;
        LIST_FOR_EACH (failure, failures)
            if (is_explained(failure, candidate))
                failure->group_name = candidate.object_name
                                          ? rf_string_format("%s: %s", description, candidate.object_name)
                                          : rf_string_duplicate(description);
    }
}

// `group_indices` is a hash table by group name.
static void add_to_group(struct results *results, struct ranked_failure failure, json_t *group_indices) {
    const char *name = failure.group_name;
    const json_t *existing_index = json_object_get(group_indices, name);
    size_t group_index = existing_index ? (size_t)json_integer_value(existing_index) : results->groups.count;
    if (!existing_index) {
        json_object_set_new(group_indices, name, json_integer((json_int_t)group_index));
        LIST_PUSH(results->groups,
                  (struct result_group){.name = rf_string_duplicate(name), .severity = failure.severity});
    }
    results->entries.items[failure.entry_index]->group_index = group_index;
    LIST_PUSH(results->groups.items[group_index].entry_indices, failure.entry_index);
}

static int compare_severity_descending(const void *a, const void *b) {
    const struct ranked_failure *first = a, *second = b;
    int order = THREE_WAY_COMPARE(second->severity, first->severity);
    return order ? order : THREE_WAY_COMPARE(first->entry_index, second->entry_index);
}

void rf_results_find_groups(struct results *results) {
    struct failure_list failures = {};
    for (size_t i = 0; i < results->entries.count; i++)
        if (!results->entries.items[i]->passed)
            LIST_PUSH(failures,
                      (struct ranked_failure){.entry_index = i,
                                              .entry = results->entries.items[i],
                                              .severity = rf_result_entry_compute_severity(results->entries.items[i])});
    LIST_SORT(failures, compare_severity_descending);
    LIST_FOR_EACH (failure, failures)
        find_causes(failure);
    assign_group_names(failures);
    json_auto_t *group_indices = json_object();
    LIST_FOR_EACH (failure, failures) {
        add_to_group(results, *failure, group_indices);
        free(failure->group_name);
    }
    LIST_FREE(failures);
}

const struct result_group *rf_results_find_large_group(const struct results *results,
                                                       const struct result_entry *entry) {
    constexpr size_t MAX_SMALL_GROUP_COUNT = 20;
    if (entry->passed || !results->groups.count)
        return nullptr;
    const struct result_group *group = &results->groups.items[entry->group_index];
    return group->entry_indices.count > MAX_SMALL_GROUP_COUNT ? group : nullptr;
}
