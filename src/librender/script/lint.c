#include "script/lint.h"

#include "scene/link.h"
#include "scene/model.h"
#include "script/declaration.h"

// The children of the unattached declaration on top of the stack need no warnings of their own.
static void mark_children_visited(struct loader *loader) {
    lua_State *lua = loader->lua;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        rf_declaration_enter_scope(loader);
}

static void warn_about_unattached_object(struct loader *loader) {
    lua_State *lua = loader->lua;
    rf_declaration_enter_scope(loader);
    const char *text =
        lua_pushfstring(lua, "this %s was never added to a world, so it is not rendered; wrap it in WORLD:add(...)",
                        rf_declaration_get_kind(lua, -1));
    rf_loader_add_warning(loader, nullptr, text);
    lua_pop(lua, 1);
}

// Calls `visit` with each unvisited node declaration on top of the stack.
static void visit_unattached_objects(struct loader *loader, void (*visit)(struct loader *loader)) {
    lua_State *lua = loader->lua;
    rf_loader_push_registry_table(loader, REGISTRY_OBJECTS);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        if (!rf_declaration_is_visited(lua, -1))
            visit(loader);
    }
    lua_pop(lua, 1);
}

static bool requires_lighting(const struct material *material) {
    return rf_material_is_lit(material) && !rf_material_is_transmissive(material) &&
           (material->shader || glms_vec3_eq(material->emissive, 0));
}

static bool is_lit(const struct node *node) {
    for (size_t i = 0; node->model && i < node->model->submeshes.count; i++)
        if (requires_lighting(node->model->submeshes.items[i].material))
            return true;
    return node->kind == NODE_MESH && requires_lighting(&node->material);
}

static bool is_light_source(const struct node *node) {
    return rf_node_is_light(node) || rf_link_transmits_light(node) ||
           (node->model && node->model->lights_enabled && node->model->model->lights.count);
}

static void check_worlds_without_lights(struct loader *loader) {
    const struct scene *scene = loader->scene;
    bool *world_has_light = rf_memory_alloc_zeroed(scene->worlds.count, sizeof *world_has_light);
    const struct node *black_node = nullptr;
    LIST_FOR_EACH (node, scene->nodes)
        world_has_light[(*node)->initial_world->index] |= is_light_source(*node) || (*node)->initial_world->environment;
    LIST_FOR_EACH (node, scene->nodes)
        if (!black_node && !world_has_light[(*node)->initial_world->index] && is_lit(*node))
            black_node = *node;
    free(world_has_light);
    if (!black_node)
        return;
    loader->source_location = black_node->source_location;
    rf_loader_add_warning(
        loader, nullptr,
        lua_pushfstring(loader->lua,
                        "this object is lit, but the world '%s' has no light, so it is black; add a light, or "
                        "use material = unlit { ... }",
                        black_node->initial_world->name));
    lua_pop(loader->lua, 1);
}

static void check_unused_shadow_fields(struct loader *loader) {
    bool has_shadow_light = false;
    LIST_FOR_EACH (node, loader->scene->nodes)
        has_shadow_light |= (*node)->light.casts_shadow;
    LIST_FOR_EACH (node, loader->scene->nodes) {
        loader->source_location = (*node)->source_location;
        if ((*node)->light.shadow_softness > 0 && !(*node)->light.casts_shadow)
            rf_loader_add_warning(loader, "softness", "'softness' does nothing without shadow = true");
        if ((*node)->portal.transmits_light && !has_shadow_light)
            rf_loader_add_warning(loader, "passes_light",
                                  "only lights with shadow = true pass through a portal, and the scene has none");
    }
}

void rf_lint_scene(struct loader *loader) {
    visit_unattached_objects(loader, mark_children_visited);
    visit_unattached_objects(loader, warn_about_unattached_object);
    check_worlds_without_lights(loader);
    check_unused_shadow_fields(loader);
}
