#include "scene_fixture.h"

#include <string.h>

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("%s:%d: got %.9g, expected %.9g within %g", file, line, actual, expected, tolerance);
}

void check_vec3(vec3s actual, vec3s expected, const char *file, int line) {
    constexpr float tolerance = 1e-4F;
    if (!(glms_vec3_distance(actual, expected) <= tolerance))
        fail_msg("%s:%d: got (%g, %g, %g), expected (%g, %g, %g)", file, line, actual.x, actual.y, actual.z, expected.x,
                 expected.y, expected.z);
}

static bool evaluate_animations(void *script, struct animation_range, struct animation_time time, struct rf_error *) {
    struct scene_fixture *fixture = script;
    fixture->animated_node->position = fixture->get_position(time.local_time);
    return true;
}

static bool check_purity(void *, struct rf_error *) {
    return true;
}

void scene_fixture_init(struct scene_fixture *fixture) {
    *fixture = (struct scene_fixture){.options = {.width = 400, .height = 200, .enable_effects = true}};
    fixture->scene = rf_scene_create();
    fixture->scene->script = fixture;
    fixture->scene->evaluate_animations = evaluate_animations;
    fixture->scene->check_purity = check_purity;
    fixture->world = scene_fixture_add_world(fixture, "main");
    fixture->path = rf_camera_path_get_default();
    fixture->path.world = fixture->world;
    fixture->path.params = (struct camera_params){.target = VEC3(0, 0, -1), .fov = 90};
}

void scene_fixture_finish(struct scene_fixture *fixture) {
    rf_view_tree_finish(&fixture->tree);
    rf_snapshot_finish(&fixture->snapshot);
    rf_simulation_destroy(fixture->simulation);
    rf_scene_destroy(fixture->scene);
}

struct world *scene_fixture_add_world(struct scene_fixture *fixture, const char *name) {
    struct world *world = rf_scene_allocate(fixture->scene, sizeof *world, nullptr);
    *world = (struct world){.name = name, .index = fixture->scene->worlds.count};
    LIST_PUSH(fixture->scene->worlds, world);
    return world;
}

struct node *scene_fixture_add_node(struct scene_fixture *fixture, const char *name, enum node_kind kind,
                                    vec3s position) {
    struct node *node = rf_scene_add_node(fixture->scene, kind);
    node->name = node->label = node->source_location = name;
    node->initial_world = fixture->world;
    node->position = position;
    node->material.blend = BLEND_OPAQUE;
    return node;
}

struct node *scene_fixture_add_shape(struct scene_fixture *fixture, const char *name, enum shape_kind kind,
                                     vec3s position) {
    struct node *node = scene_fixture_add_node(fixture, name, NODE_MESH, position);
    node->shape = rf_shape_get_default(kind);
    node->mesh = rf_scene_add_mesh(fixture->scene);
    node->has_animated_shape = true; // the mesh is then built from `shape` at each evaluation
    return node;
}

struct node *scene_fixture_add_portal(struct scene_fixture *fixture, const char *name, vec3s position) {
    struct node *node = scene_fixture_add_shape(fixture, name, SHAPE_PLANE, position);
    node->kind = NODE_PORTAL;
    return node;
}

void scene_fixture_animate(struct scene_fixture *fixture, struct node *node, vec3s (*get_position)(double time)) {
    node->animations.count = 1;
    fixture->animated_node = node;
    fixture->get_position = get_position;
}

bool scene_fixture_capture(struct scene_fixture *fixture, double time) {
    if (!fixture->simulation)
        fixture->simulation = rf_simulation_create(fixture->scene, &fixture->path);
    return rf_snapshot_capture(&fixture->snapshot, fixture->scene, fixture->simulation, &fixture->path, time,
                               &fixture->error);
}

const struct view *scene_fixture_build_views(struct scene_fixture *fixture) {
    assert_success(scene_fixture_capture(fixture, 0), &fixture->error);
    rf_view_tree_build(&fixture->tree, &fixture->snapshot, &fixture->options);
    return fixture->tree.views;
}

const struct surface *find_surface(const struct view *view, const char *name) {
    LIST_FOR_EACH (surface, view->surfaces)
        if (strcmp(surface->item.node->label, name) == 0)
            return surface;
    return nullptr;
}
