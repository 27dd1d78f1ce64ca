#include "suite/object_map.h"

#include "report/result_entry.h"
#include "scene/object_id.h"

// Pixel counts of one object, or of one run of its pixels.
struct object_change {
    const char *name;
    size_t order; // of first appearance, which breaks ties
    size_t changed_count, pixel_count;
};

struct object_changes {
    struct object_change *items;
    size_t count, capacity;
};

static int compare_ids(const void *left, const void *right) {
    const struct object_name *a = left, *b = right;
    return THREE_WAY_COMPARE(a->id, b->id);
}

void rf_object_names_sort(struct object_names *names) {
    LIST_SORT(*names, compare_ids);
}

void rf_object_names_finish(struct object_names *names) {
    LIST_FOR_EACH (item, *names)
        free(item->name);
    LIST_FREE(*names);
}

static const char *get_object_name(const struct object_names *names, uint32_t id) {
    const struct object_name *item =
        names->count ? bsearch(&(struct object_name){.id = id}, names->items, names->count, sizeof *item, compare_ids)
                     : nullptr;
    return item && *item->name ? item->name : "the sky";
}

static void mark_visible_ids(uint8_t *id_bits, const struct image *ids) {
    for (size_t i = 0; i < rf_image_get_pixel_count(ids); i++) {
        uint32_t id = rf_image_get_packed_rgb(ids, i);
        id_bits[id >> 3] |= (uint8_t)(1 << (id & 7));
    }
}

void rf_object_map_collect_names(struct object_map *map, const struct scene *scene) {
    uint8_t *id_bits = rf_memory_alloc_zeroed((1 << 24) / 8, 1);
    mark_visible_ids(id_bits, &map->ids);
    mark_visible_ids(id_bits, &map->portal_ids);
    struct object_label_list labels = {};
    rf_scene_list_object_labels(scene, &labels);
    LIST_FOR_EACH (label, labels) {
        uint32_t id = *label->id;
        uint8_t bit = (uint8_t)(1 << (id & 7));
        if (id_bits[id >> 3] & bit)
            LIST_PUSH(map->names, (struct object_name){
                                      .id = id, .name = rf_result_sanitize_utf8(rf_string_duplicate(label->text))});
        id_bits[id >> 3] &= (uint8_t)~bit;
    }
    LIST_FREE(labels);
    free(id_bits);
    rf_object_names_sort(&map->names);
}

void rf_object_map_finish(struct object_map *map) {
    rf_image_finish(&map->ids);
    rf_image_finish(&map->portal_ids);
    rf_object_names_finish(&map->names);
}

// Appends one item for each run of equal ids.
static void count_changed_pixels(struct object_changes *changes, const struct object_names *names,
                                 const struct image *ids, const struct image *difference_map) {
    constexpr int MAX_NOISE_LEVELS = 2;
    if (ids->width != difference_map->width || ids->height != difference_map->height)
        return;
    size_t pixel_count = rf_image_get_pixel_count(ids);
    for (size_t first = 0, end = 0; first < pixel_count; first = end) {
        uint32_t id = rf_image_get_packed_rgb(ids, first);
        struct object_change run = {.name = get_object_name(names, id), .order = changes->count};
        for (; end < pixel_count && rf_image_get_packed_rgb(ids, end) == id; end++)
            run.changed_count += difference_map->pixels[end] > MAX_NOISE_LEVELS;
        run.pixel_count = end - first;
        LIST_PUSH(*changes, run);
    }
}

static int compare_names(const void *left, const void *right) {
    const struct object_change *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static void merge_runs_by_name(struct object_changes *changes) {
    LIST_SORT(*changes, compare_names);
    size_t object_count = 0;
    LIST_FOR_EACH (run, *changes) {
        if (!object_count || compare_names(run, &changes->items[object_count - 1]) != 0) {
            changes->items[object_count++] = *run;
            continue;
        }
        struct object_change *object = &changes->items[object_count - 1];
        object->order = MIN(object->order, run->order);
        object->changed_count += run->changed_count;
        object->pixel_count += run->pixel_count;
    }
    changes->count = object_count;
}

// An object that moves also changes the background that it uncovers. Ranking by the changed fraction of each object's
// own pixels, and not by their count, puts that background last.
static double get_changed_fraction(const struct object_change *change) {
    return (double)change->changed_count / (double)change->pixel_count;
}

static int compare_fractions_descending(const void *left, const void *right) {
    const struct object_change *a = left, *b = right;
    int order = THREE_WAY_COMPARE(get_changed_fraction(b), get_changed_fraction(a));
    return order ? order : THREE_WAY_COMPARE(a->order, b->order);
}

void rf_object_map_describe_changes(struct byte_buffer *text, const struct object_map *expected,
                                    const struct object_map *actual, const struct image *difference_map,
                                    struct string_list *names) {
    constexpr size_t MAX_NAME_COUNT = 5;
    struct object_changes changes = {};
    // Portals come first, so that a portal is named before the objects that are seen through it.
    count_changed_pixels(&changes, &actual->names, &actual->portal_ids, difference_map);
    count_changed_pixels(&changes, &expected->names, &expected->ids, difference_map);
    count_changed_pixels(&changes, &actual->names, &actual->ids, difference_map);
    merge_runs_by_name(&changes);
    LIST_SORT(changes, compare_fractions_descending);
    for (size_t i = 0; i < MIN(changes.count, MAX_NAME_COUNT); i++) {
        double fraction = get_changed_fraction(&changes.items[i]);
        if (fraction == 0 || fraction < get_changed_fraction(&changes.items[0]) / 5)
            break;
        rf_string_list_append(names, changes.items[i].name);
        rf_string_append_format(text, "%s%s (%.*f%%)", i ? ", " : "", changes.items[i].name, fraction < 0.01 ? 2 : 0,
                                100 * fraction);
    }
    LIST_FREE(changes);
}
