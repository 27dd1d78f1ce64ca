#include "compare/metadata_comparison.h"

#include "base/string_utils.h"
#include "compare/verdict_status.h"

// A verdict that already fails keeps its reason.
static void record_mismatch(struct rf_verdict *verdict, struct comparison_notes *notes, const char *description) {
    if (verdict->passed)
        rf_verdict_set_status(verdict, RF_VERDICT_METADATA_MISMATCH, "%s", description);
    else
        rf_notes_add_line(notes, "%s", description);
}

// Returns a phrase for layer `index`, which the caller frees.
static char *describe_layer(const struct image_metadata *metadata, size_t index) {
    struct byte_buffer text = {};
    if (index < metadata->layers.count)
        rf_layer_append_name(&text, &metadata->layers.items[index]);
    else
        rf_string_append_format(&text, "%s", index ? "none" : "unnamed");
    return (char *)text.items;
}

// A format without layer names, such as PNG, matches any single layer.
static void compare_layers(const struct image_metadata *expected, const struct image_metadata *actual,
                           struct rf_verdict *verdict, struct comparison_notes *notes) {
    size_t count = MAX(expected->layers.count, actual->layers.count);
    bool are_equal = true;
    for (size_t i = expected->layers.count && actual->layers.count ? 0 : 1; are_equal && i < count; i++) {
        char *expected_name = describe_layer(expected, i), *actual_name = describe_layer(actual, i);
        char *description =
            rf_string_format("the layers differ: layer %zu is %s in the expected image, and %s in the actual one",
                             i + 1, expected_name, actual_name);
        are_equal = strcmp(expected_name, actual_name) == 0;
        if (!are_equal && verdict->status == RF_VERDICT_SIZE_MISMATCH &&
            rf_metadata_get_layer_count(expected) != rf_metadata_get_layer_count(actual))
            rf_verdict_set_status(verdict, RF_VERDICT_SIZE_MISMATCH, "%s", description);
        else if (!are_equal)
            record_mismatch(verdict, notes, description);
        free(description);
        free(actual_name);
        free(expected_name);
    }
}

// One of the two attributes may be nullptr.
static void compare_attributes(const struct image_attribute *expected, const struct image_attribute *actual,
                               bool is_exact, struct rf_verdict *verdict, struct comparison_notes *notes) {
    const struct image_attribute *attribute = expected ? expected : actual;
    if (attribute->kind == ATTRIBUTE_WARNING || (expected && actual && strcmp(expected->value, actual->value) == 0))
        return;
    if (attribute->kind == ATTRIBUTE_COLOR_TAG) {
        rf_notes_add_line(notes, "the %s color tags differ; the samples were compared as stored", attribute->name);
        return;
    }
    char *description =
        rf_string_format("the %s differs: expected %s, actual %s", attribute->name,
                         expected ? expected->value : "the default", actual ? actual->value : "the default");
    if (attribute->kind == ATTRIBUTE_REQUIRED || (attribute->kind == ATTRIBUTE_EXACT && is_exact))
        record_mismatch(verdict, notes, description);
    else
        rf_notes_add_line(notes, "%s", description);
    free(description);
}

static void add_warnings(const struct image_metadata *metadata, const char *role, struct comparison_notes *notes) {
    if (!metadata)
        return;
    LIST_FOR_EACH (attribute, metadata->attributes)
        if (attribute->kind == ATTRIBUTE_WARNING)
            rf_notes_add_line(notes, "the %s file %s", role, attribute->value);
}

void rf_metadata_compare(const struct image *expected, const struct image *actual, bool is_exact,
                         struct rf_verdict *verdict, struct comparison_notes *notes) {
    add_warnings(expected->metadata, "expected", notes);
    add_warnings(actual->metadata, "actual", notes);
    if (!expected->metadata || !actual->metadata)
        return;
    compare_layers(expected->metadata, actual->metadata, verdict, notes);
    LIST_FOR_EACH (attribute, expected->metadata->attributes)
        compare_attributes(attribute, rf_metadata_find_attribute(actual->metadata, attribute->name), is_exact, verdict,
                           notes);
    LIST_FOR_EACH (attribute, actual->metadata->attributes)
        if (!rf_metadata_find_attribute(expected->metadata, attribute->name))
            compare_attributes(nullptr, attribute, is_exact, verdict, notes);
}
