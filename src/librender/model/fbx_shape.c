#include "model/fbx_shape.h"

// assimp splits and reorders vertices, so only its position identifies one.
struct weighted_vertex {
    vec3s position;
    float weight;
};

struct weighted_vertex_list {
    struct weighted_vertex *items;
    size_t count, capacity;
};

static int compare_positions(const void *left, const void *right) {
    const struct weighted_vertex *a = left, *b = right;
    for (int axis = 0; axis < 3; axis++)
        if (a->position.raw[axis] != b->position.raw[axis])
            return THREE_WAY_COMPARE(a->position.raw[axis], b->position.raw[axis]);
    return 0;
}

// Returns a list that is sorted by position, which the caller frees.
static struct weighted_vertex_list list_weighted_vertices(const struct fbx_object *geometry,
                                                          const struct fbx_object *shape,
                                                          const struct fbx_number_list *percents) {
    const struct fbx_number_list *indices = &shape->arrays[FBX_INDICES], *coordinates = &geometry->arrays[FBX_VERTICES];
    struct weighted_vertex_list vertices = {};
    for (size_t i = 0; i < MIN(indices->count, percents->count); i++) {
        if (!(indices->items[i] >= 0 && 3 * indices->items[i] + 3 <= (double)coordinates->count))
            continue;
        const double *position = coordinates->items + 3 * (size_t)indices->items[i];
        LIST_PUSH(vertices,
                  (struct weighted_vertex){.position = VEC3((float)position[0], (float)position[1], (float)position[2]),
                                           .weight = (float)(percents->items[i] / 100)});
    }
    LIST_SORT(vertices, compare_positions);
    return vertices;
}

static float find_weight(const struct weighted_vertex_list *vertices, vec3s position, float default_weight) {
    const struct weighted_vertex *vertex =
        vertices->count ? bsearch(&(struct weighted_vertex){.position = position}, vertices->items, vertices->count,
                                  sizeof *vertices->items, compare_positions)
                        : nullptr;
    return vertex ? vertex->weight : default_weight;
}

void rf_fbx_apply_full_weights(const struct assimp_importer *assimp, const struct fbx_object *model,
                               const struct fbx_object *channel, const struct mesh *mesh,
                               struct morph_attribute *morph) {
    const struct fbx_object *shape = rf_fbx_find_child(channel, FBX_SHAPE, 0);
    if (!shape)
        return;
    const struct fbx_number_list *percents = &channel->arrays[FBX_FULL_WEIGHTS];
    struct weighted_vertex_list vertices = {};
    float default_weight = 1;
    if (rf_fbx_has_vertex_weights(&assimp->fbx, channel))
        vertices = list_weighted_vertices(rf_fbx_find_child(model, FBX_GEOMETRY, 0), shape, percents);
    else if (percents->count == 1 && *percents->items != 100 && isnormal((float)*percents->items))
        default_weight = (float)(100 / *percents->items);
    else
        return;
    float *deltas = rf_scene_allocate(assimp->importer->scene, mesh->vertices.count * sizeof(vec3s), nullptr);
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        float weight = find_weight(&vertices, mesh->vertices.items[i].position, default_weight);
        for (size_t c = 3 * i; c < 3 * i + 3; c++)
            deltas[c] = weight * morph->deltas[c];
    }
    morph->deltas = deltas;
    LIST_FREE(vertices);
}
