#include "scene/object_id.h"

#include <string.h>

#include "scene/model.h"

static constexpr uint32_t MAX_OBJECT_ID = 0xFFFFFF;
// Further parts share the label of their node.
static constexpr size_t MAX_PART_LABELS = 4'000'000;
static_assert(MAX_SCENE_NODES + MAX_PART_LABELS < MAX_OBJECT_ID / 2, "rehashing must find an unused ID quickly");

static uint32_t hash_label(const char *label, uint64_t seed) {
    return (uint32_t)(rf_hash_compute_u64(label, strlen(label), seed) % MAX_OBJECT_ID) + 1;
}

static int compare_labels(const void *left, const void *right) {
    const struct object_label *a = left, *b = right;
    return *a->id == *b->id ? strcmp(a->text, b->text) : THREE_WAY_COMPARE(*a->id, *b->id);
}

// Sets the bit of `id`, and returns true if it was clear.
static bool reserve_id(uint8_t *used_bits, uint32_t id) {
    uint8_t bit = (uint8_t)(1 << (id & 7));
    bool is_unused = !(used_bits[id >> 3] & bit);
    used_bits[id >> 3] |= bit;
    return is_unused;
}

static uint32_t rehash_label(uint8_t *used_bits, const char *label) {
    for (uint64_t seed = 1;; seed++) {
        uint32_t id = hash_label(label, seed);
        if (reserve_id(used_bits, id))
            return id;
    }
}

static void label_submeshes(struct scene *scene, const struct node *node, size_t *label_count) {
    const struct model *model = node->model->model;
    LIST_FOR_EACH (submesh, node->model->submeshes)
        submesh->label = node->label;
    for (size_t i = 0; i < model->parts.count && *label_count < MAX_PART_LABELS; i++) {
        if (!model->parts.items[i].label)
            continue;
        char *label = rf_string_format("%s/%s", node->label, model->parts.items[i].label);
        node->model->submeshes.items[i].label = rf_scene_adopt_string(scene, label);
        ++*label_count;
    }
}

void rf_scene_list_object_labels(const struct scene *scene, struct object_label_list *labels) {
    LIST_FOR_EACH (node, scene->nodes) {
        LIST_PUSH(*labels, (struct object_label){.text = (*node)->label, .id = &(*node)->object_id});
        if (!(*node)->model)
            continue;
        LIST_FOR_EACH (submesh, (*node)->model->submeshes)
            LIST_PUSH(*labels, (struct object_label){.text = submesh->label, .id = &submesh->object_id});
    }
}

void rf_scene_assign_object_ids(struct scene *scene) {
    size_t part_label_count = 0;
    LIST_FOR_EACH (node, scene->nodes)
        if ((*node)->model)
            label_submeshes(scene, *node, &part_label_count);
    uint8_t *used_bits = rf_memory_alloc_zeroed(MAX_OBJECT_ID / 8 + 1, 1);
    struct object_label_list labels = {};
    rf_scene_list_object_labels(scene, &labels);
    LIST_FOR_EACH (label, labels) {
        *label->id = hash_label(label->text, 0);
        reserve_id(used_bits, *label->id);
    }
    LIST_SORT(labels, compare_labels);
    uint32_t previous_hash = 0;
    LIST_FOR_EACH (label, labels) {
        if (*label->id != previous_hash)
            previous_hash = *label->id;
        else if (strcmp(label->text, label[-1].text) == 0)
            *label->id = *label[-1].id;
        else
            *label->id = rehash_label(used_bits, label->text);
    }
    LIST_FREE(labels);
    free(used_bits);
}
