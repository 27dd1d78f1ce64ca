// The IDs of the id pass.
#include <stdio.h>
#include <string.h>

#include "scene/object_id.h"
#include "support.h"

static struct node *add_labeled_node(struct scene *scene, const char *label) {
    struct node *node = rf_scene_add_node(scene, NODE_PORTAL);
    node->label = rf_scene_copy_string(scene, label);
    return node;
}

TEST(colliding_labels_get_distinct_ids_in_any_order) {
    static const char *const labels[] = {"tree-794", "tree-3091"};
    uint32_t ids[2][2];
    for (int first = 0; first < 2; first++) {
        struct scene *scene = rf_scene_create();
        for (int i = 0; i < 4; i++)
            add_labeled_node(scene, labels[(first + i) % 2]);
        rf_scene_assign_object_ids(scene);
        for (int i = 0; i < 2; i++) {
            ids[first][(first + i) % 2] = scene->nodes.items[i]->object_id;
            assert_int_equal(scene->nodes.items[i]->object_id, scene->nodes.items[i + 2]->object_id);
        }
        rf_scene_destroy(scene);
    }
    assert_int_not_equal(ids[0][0], ids[0][1]);
    assert_memory_equal(ids[0], ids[1], sizeof ids[0]);
    assert_int_equal(ids[0][1], rf_hash_compute_u64(labels[1], strlen(labels[1]), 0) % 0xFFFFFF + 1);
}

TEST(ids_are_unique_at_the_node_limit) {
    struct scene *scene = rf_scene_create();
    for (int i = 0; i < MAX_SCENE_NODES; i++) {
        char label[32];
        snprintf(label, sizeof label, "tree-%d", i);
        add_labeled_node(scene, label);
    }
    rf_scene_assign_object_ids(scene);
    bool *is_used = rf_memory_alloc_zeroed(1 << 24, sizeof *is_used);
    LIST_FOR_EACH (node, scene->nodes) {
        assert_in_range((*node)->object_id, 1, 0xFFFFFF);
        assert_false(is_used[(*node)->object_id]);
        is_used[(*node)->object_id] = true;
    }
    free(is_used);
    rf_scene_destroy(scene);
}

TEST_MAIN(TEST_ENTRY(colliding_labels_get_distinct_ids_in_any_order), TEST_ENTRY(ids_are_unique_at_the_node_limit))
