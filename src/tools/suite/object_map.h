// The object that each pixel shows, by which a failure names the objects that changed. The images are the id pass:
// 8-bit RGB, top row first, with each object's 24-bit id as its color. A map owns its images and names.
#pragma once

#include "image/image.h"
#include "scene/scene.h"

struct object_name {
    uint32_t id; // 0xRRGGBB
    char *name;
};

// Sorted by id, without duplicates.
struct object_names {
    struct object_name *items;
    size_t count, capacity;
};

struct object_map {
    struct image ids;
    struct image portal_ids; // rendered with opaque portals; not stored in goldens
    struct object_names names;
};

void rf_object_names_sort(struct object_names *names);
void rf_object_names_finish(struct object_names *names);

// Fills map->names with the nodes of `scene` that appear in either image.
void rf_object_map_collect_names(struct object_map *map, const struct scene *scene);
void rf_object_map_finish(struct object_map *map);
// Appends up to five objects of either map, each with the percentage of its pixels that changed, highest first, and
// their bare names to `names`. `expected` may be empty. `difference_map` has one channel, in levels.
void rf_object_map_describe_changes(struct byte_buffer *text, const struct object_map *expected,
                                    const struct object_map *actual, const struct image *difference_map,
                                    struct string_list *names);
