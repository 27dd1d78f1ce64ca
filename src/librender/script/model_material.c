#include "script/model_material.h"

#include <string.h>

#include "scene/model_names.h"
#include "script/material.h"

static const struct field materials_field = {.name = "materials"};
static constexpr char MATERIALS_USAGE[] = "a table by material name, such as { Paint = { color = \"#c02020\" } }";

static void check_material_name(struct loader *loader, const struct model *model, const char *file, const char *name) {
    LIST_FOR_EACH (part, model->parts)
        if (part->material->name && strcmp(part->material->name, name) == 0)
            return;
    struct suggestion suggestion = {.unknown_name = name};
    struct string_list names = {};
    rf_model_list_material_names(model, &names);
    rf_suggestion_add_candidates(&suggestion, (const char *const *)rf_string_list_get_argv(&names));
    rf_string_list_finish(&names);
    rf_loader_raise_error(loader, RF_ERROR_UNKNOWN_NAME, materials_field.name, "%s has no material '%s'; %s", file,
                          name, rf_suggestion_format_message(&suggestion));
}

static void check_material_names(struct loader *loader, const struct model *model, const char *file) {
    lua_State *lua = loader->lua;
    if (!lua_istable(lua, -1))
        rf_field_raise_value_error(loader, &materials_field, MATERIALS_USAGE);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            rf_loader_raise_error(loader, RF_ERROR_INVALID_ARGUMENT, materials_field.name,
                                  "'materials' has a value without a name; it must be %s", MATERIALS_USAGE);
        check_material_name(loader, model, file, lua_tostring(lua, -2));
    }
}

// Reads the table on top of the stack.
static const struct material *create_override(struct loader *loader, const struct material *original,
                                              const char *name) {
    struct material *material = rf_scene_add_material(loader->scene);
    *material = *original;
    material->name = name;
    rf_material_read_override(loader, material);
    if (rf_material_reads_view(material) || rf_material_reads_mirror(material))
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, materials_field.name,
                              "the shader of the material '%s' reads a view or a mirror, which a model cannot; use a "
                              "shape",
                              name);
    if (material->has_reflection)
        rf_loader_raise_error(loader, RF_ERROR_UNSUPPORTED_FEATURE, materials_field.name,
                              "the material '%s' has 'reflection', which a model cannot; lay a plane on its surface",
                              name);
    return material;
}

// The stack holds the `materials` table, and above it the copies that were made, by the material of their part.
static void override_submesh(struct loader *loader, struct submesh *submesh, const struct material *part_material) {
    lua_State *lua = loader->lua;
    int top = lua_gettop(lua);
    if (lua_rawgetp(lua, top, part_material) != LUA_TNIL) {
        submesh->material = lua_touserdata(lua, -1);
    } else if (part_material->name && lua_getfield(lua, top - 1, part_material->name) != LUA_TNIL) {
        submesh->material = create_override(loader, submesh->material, part_material->name);
        lua_pushlightuserdata(lua, (void *)submesh->material);
        lua_rawsetp(lua, top, part_material);
    }
    lua_settop(lua, top);
}

void rf_model_material_read_overrides(struct loader *loader, struct model_instance *instance, const char *file) {
    lua_State *lua = loader->lua;
    int top = lua_gettop(lua);
    if (lua_getfield(lua, -1, materials_field.name) != LUA_TNIL) {
        check_material_names(loader, instance->model, file);
        lua_newtable(lua);
        for (size_t i = 0; i < instance->model->parts.count; i++)
            override_submesh(loader, &instance->submeshes.items[i], instance->model->parts.items[i].material);
    }
    lua_settop(lua, top);
}
