#include "script/world.h"

#include <string.h>

#include "script/environment.h"
#include "script/node.h"
#include "script/sky.h"

static void read_fog(struct loader *loader, const struct field *field, void *value) {
    static const struct field fields[] = {
        {"color", rf_field_read_color, offsetof(struct fog, color)},
        {"density", rf_field_read_number, offsetof(struct fog, density), 0, 1000},
        {},
    };
    if (!lua_istable(loader->lua, -1))
        rf_field_raise_value_error(loader, field, "a table such as { color = \"#8899aa\", density = 0.05 }");
    *(struct fog *)value = (struct fog){};
    rf_field_read_table(loader, &(struct field_set){.fields = fields, .values = value}, 1, false, 0);
}

#define OFFSET(member) offsetof(struct world, member)
static const struct field world_fields[] = {
    {"name", rf_field_read_string, OFFSET(name), .is_constant = true},
    {"sky", rf_field_read_sky, OFFSET(sky)},
    {"fog", read_fog, OFFSET(fog)},
    {"environment", rf_field_read_environment, OFFSET(environment), .is_constant = true},
    {"environment_intensity", rf_field_read_number, OFFSET(environment_intensity), 0, 1e6},
    {"environment_rotation", rf_field_read_number, OFFSET(environment_rotation)},
    {"environment_shadow", rf_field_read_boolean, OFFSET(environment_casts_shadow)},
    {"lights_follow_camera", rf_field_read_boolean, OFFSET(lights_follow_camera), .is_constant = true},
    {},
};

void rf_field_read_world(struct loader *loader, const struct field *field, void *value) {
    lua_State *lua = loader->lua;
    const struct world **world = value;
    struct rf_error error;
    if (strcmp(rf_declaration_get_kind(lua, -1), "world") == 0) {
        *world = rf_loader_get_cached(loader, -1);
        return;
    }
    if (lua_type(lua, -1) != LUA_TSTRING)
        rf_field_raise_value_error(loader, field, "a world or its name");
    *world = rf_scene_find_world(loader->scene, lua_tostring(lua, -1), &error);
    if (!*world)
        rf_loader_forward_error(loader, field->name, &error);
}

static void link_portal(struct loader *loader, struct node *node) {
    static const struct field destination_field = {.name = "to"};
    lua_State *lua = loader->lua;
    loader->source_location = node->source_location;
    if (lua_getfield(lua, -1, "to") == LUA_TNIL)
        return;
    if (strcmp(rf_declaration_get_kind(lua, -1), "portal") != 0) {
        rf_field_read_world(loader, &destination_field, &node->portal.world);
        return;
    }
    node->portal.exit = rf_loader_get_cached(loader, -1);
    if (!node->portal.exit)
        rf_loader_raise_error(loader, RF_ERROR_INVALID_SCENE, destination_field.name,
                              "the exit of this portal was never added to a world; wrap it in WORLD:add(...)");
}

static void link_portals(struct loader *loader) {
    lua_State *lua = loader->lua;
    rf_loader_push_registry_table(loader, REGISTRY_CACHE);
    int cache_index = lua_gettop(lua);
    for (lua_pushnil(lua); lua_next(lua, cache_index); lua_settop(lua, cache_index + 1))
        if (strcmp(rf_declaration_get_kind(lua, -2), "portal") == 0) {
            lua_pushvalue(lua, -2);
            link_portal(loader, lua_touserdata(lua, -2));
        }
    lua_pop(lua, 1);
}

void rf_loader_read_worlds(struct loader *loader) {
    lua_State *lua = loader->lua;
    struct scene *scene = loader->scene;
    rf_loader_push_registry_table(loader, REGISTRY_WORLDS);
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        rf_declaration_enter_scope(loader);
        struct world *world = rf_scene_allocate(scene, sizeof *world, nullptr);
        *world = (struct world){.name = "",
                                .index = scene->worlds.count,
                                .animations.first = loader->bindings.count,
                                .sky = {.stop_count = 1, .alpha = 1},
                                .environment_intensity = 1,
                                .environment_casts_shadow = true};
        rf_field_read_table(loader, &(struct field_set){.fields = world_fields, .values = world}, 1, true, 0);
        if (world->sky.is_environment && !world->environment)
            rf_loader_raise_error(loader, RF_ERROR_MISSING_VALUE, "sky",
                                  "sky = \"environment\" requires the world to have an 'environment'");
        world->animations.count = loader->bindings.count - world->animations.first;
        if (rf_scene_find_world(scene, world->name, &(struct rf_error){}))
            rf_loader_raise_error(loader, RF_ERROR_DUPLICATE_NAME, nullptr,
                                  "there is already a world '%s'; names must be unique", world->name);
        LIST_PUSH(scene->worlds, world);
        rf_loader_set_cached(loader, -1, world);
        rf_loader_read_child_nodes(loader, world, nullptr, 0);
    }
    lua_pop(lua, 1);
    link_portals(loader);
}
