#include "script/mesh_node.h"

#define LIST_FIELD(name) {name, rf_field_skip_value, .is_constant = true}
const struct field rf_mesh_fields[] = {LIST_FIELD("positions"),
                                       LIST_FIELD("normals"),
                                       LIST_FIELD("uvs"),
                                       LIST_FIELD("colors"),
                                       LIST_FIELD("triangles"),
                                       LIST_FIELD("flat"),
                                       {}};

static void read_uv(struct loader *loader, const struct field *field, void *value) {
    rf_field_read_number_list(loader, field, value, 2, 2, "a list of { u, v }");
}

#define OFFSET(member) offsetof(struct vertex, member)
static const struct field attribute_fields[] = {
    {"positions", rf_field_read_vec3, OFFSET(position), .is_constant = true},
    {"normals", rf_field_read_vec3, OFFSET(normal), .is_constant = true},
    {"uvs", read_uv, OFFSET(uv), .is_constant = true},
    {"colors", rf_field_read_color, OFFSET(color), .is_constant = true}};

static void read_vertices(struct loader *loader, struct mesh *mesh) {
    lua_State *lua = loader->lua;
    for (const struct field *field = attribute_fields; field < attribute_fields + ARRAY_SIZE(attribute_fields);
         field++, lua_pop(lua, 1)) {
        if (lua_getfield(lua, -1, field->name) == LUA_TNIL && field != attribute_fields)
            continue;
        size_t count = field == attribute_fields
                           ? rf_field_check_list_length(loader, field, 3, MAX_MESH_TRIANGLES,
                                                        "a list of three or more points, each { x, y, z }")
                           : rf_field_check_list_length(loader, field, mesh->vertices.count, mesh->vertices.count,
                                                        "a list with one value for each position");
        rf_loader_reserve_memory(loader, count - mesh->vertices.count, sizeof(struct vertex));
        for (size_t i = 0; i < count; i++) {
            if (i == mesh->vertices.count)
                rf_mesh_add_vertex(mesh, VEC3(0, 0, 0), VEC3(0, 0, 0), VEC2(0, 0));
            lua_rawgeti(lua, -1, (lua_Integer)i + 1);
            rf_field_read_or_bind(loader, field, (char *)&mesh->vertices.items[i] + field->offset);
        }
    }
}

// Triangulates the face on top of the stack as a fan.
static void read_face(struct loader *loader, struct mesh *mesh) {
    const struct field field = {.name = "triangles",
                                .read = rf_field_read_integer,

                                .min = 1,
                                .max = (double)mesh->vertices.count,
                                .is_constant = true};
    size_t count = rf_field_check_list_length(loader, &field, 3, 4,
                                              "a list of faces such as { 1, 2, 3 }, of three or four positions");
    int corners[4];
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(loader->lua, -1, (lua_Integer)i + 1);
        rf_field_read_or_bind(loader, &field, &corners[i]);
        if (i >= 2)
            rf_mesh_add_triangle(mesh, (uint32_t)corners[0] - 1, (uint32_t)corners[i - 1] - 1,
                                 (uint32_t)corners[i] - 1);
    }
}

static void read_triangles(struct loader *loader, struct mesh *mesh) {
    lua_State *lua = loader->lua;
    if (lua_getfield(lua, -1, "triangles") == LUA_TNIL) {
        if (mesh->vertices.count % 3)
            rf_loader_raise_error(loader, RF_ERROR_INVALID_ARGUMENT, "positions",
                                  "the mesh has %zu positions and no 'triangles', so the count must be a multiple of 3",
                                  mesh->vertices.count);
        for (uint32_t i = 0; i < mesh->vertices.count; i += 3)
            rf_mesh_add_triangle(mesh, i, i + 1, i + 2);
    } else {
        size_t count = rf_field_check_list_length(loader, &(struct field){.name = "triangles"}, 1,
                                                  MAX_MESH_TRIANGLES / 2, "a list of faces such as { 1, 2, 3 }");
        rf_loader_reserve_memory(loader, count, 6 * sizeof(uint32_t));
        for (size_t i = 1; i <= count; i++, lua_pop(lua, 1)) {
            lua_rawgeti(lua, -1, (lua_Integer)i);
            read_face(loader, mesh);
        }
    }
    lua_pop(lua, 1);
}

// Sums the face normals, weighted by area.
static void accumulate_vertex_normals(struct mesh *mesh) {
    struct vertex *vertices = mesh->vertices.items;
    for (const uint32_t *corner = mesh->indices.items; corner < mesh->indices.items + mesh->indices.count;
         corner += 3) {
        vec3s origin = vertices[*corner].position,
              weighted_normal = glms_vec3_cross(glms_vec3_sub(vertices[corner[1]].position, origin),
                                                glms_vec3_sub(vertices[corner[2]].position, origin));
        for (int i = 0; i < 3; i++)
            vertices[corner[i]].normal = glms_vec3_add(vertices[corner[i]].normal, weighted_normal);
    }
}

static void build_mesh(struct loader *loader, struct mesh *mesh) {
    lua_State *lua = loader->lua;
    bool is_flat = false;
    read_vertices(loader, mesh);
    read_triangles(loader, mesh);
    if (!mesh->indices.count)
        rf_loader_raise_error(loader, RF_ERROR_EMPTY_INPUT, nullptr,
                              "all triangles of this mesh are degenerate; check 'positions' and 'triangles'");
    if (lua_getfield(lua, -1, "normals") == LUA_TNIL)
        accumulate_vertex_normals(mesh);
    if (lua_getfield(lua, -2, "flat") != LUA_TNIL)
        rf_field_read_boolean(loader, &(struct field){.name = "flat"}, &is_flat);
    lua_pop(lua, 2);
    LIST_FOR_EACH (vertex, mesh->vertices)
        vertex->normal = rf_vec3_normalize_safe(vertex->normal);
    rf_loader_reserve_memory(loader, is_flat ? mesh->indices.count : 0, sizeof(struct vertex));
    if (is_flat)
        rf_mesh_compute_flat_normals(mesh);
    else
        rf_mesh_repair_normals(mesh);
    rf_mesh_update_derived_data(mesh);
}

void rf_mesh_node_build_mesh(struct loader *loader, struct node *node) {
    lua_State *lua = loader->lua;
    // The cache key is the address of each list. Addresses of static tables tag the key and represent `flat = true`.
    const void *key[ARRAY_SIZE(rf_mesh_fields)] = {rf_mesh_fields};
    for (size_t i = 1; i < ARRAY_SIZE(key); i++, lua_pop(lua, 1)) {
        bool is_true = lua_getfield(lua, -1, rf_mesh_fields[i - 1].name) != LUA_TTABLE && lua_toboolean(lua, -1);
        key[i] = is_true ? attribute_fields : lua_topointer(lua, -1);
    }
    lua_pushlstring(lua, (const char *)key, sizeof key);
    node->mesh = rf_loader_get_cached(loader, -1);
    if (!node->mesh) {
        node->mesh = rf_scene_add_mesh(loader->scene);
        rf_loader_set_cached(loader, -1, node->mesh);
        lua_pushvalue(lua, -2);
        build_mesh(loader, node->mesh);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}
