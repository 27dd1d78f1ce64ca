// Builds scenes in C, without Lua or GL, for the tests of scene/, view/ and shadow/. The camera is at the origin and
// looks along -Z with a 90° field of view, so one meter at depth 5 covers 20 pixels of the 400×200 frame.
#pragma once

#include "support.h"
#include "view/tree.h"

// Unlike assert_float_equal, both assertions fail on NaN.
#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_vec3_equal(actual, x, y, z) check_vec3(actual, VEC3(x, y, z), __FILE__, __LINE__)

// Owns all its members, and must not be moved after scene_fixture_init.
struct scene_fixture {
    struct scene *scene;
    struct world *world; // the camera's world, and that of each new node
    struct camera_path path;
    struct frame_options options;
    struct node *animated_node;
    vec3s (*get_position)(double time); // of animated_node
    struct simulation *simulation;
    struct snapshot snapshot;
    struct view_tree tree;
    struct rf_error error;
};

void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_vec3(vec3s actual, vec3s expected, const char *file, int line);

void scene_fixture_init(struct scene_fixture *fixture);
void scene_fixture_finish(struct scene_fixture *fixture);
struct world *scene_fixture_add_world(struct scene_fixture *fixture, const char *name);
// `name` is also the node's label and source location.
struct node *scene_fixture_add_node(struct scene_fixture *fixture, const char *name, enum node_kind kind,
                                    vec3s position);
// Adds an opaque mesh node with the default shape of this `kind`.
struct node *scene_fixture_add_shape(struct scene_fixture *fixture, const char *name, enum shape_kind kind,
                                     vec3s position);
// Adds a 1 m square portal that faces +Z and has no destination yet.
struct node *scene_fixture_add_portal(struct scene_fixture *fixture, const char *name, vec3s position);
// Only one node can be animated.
void scene_fixture_animate(struct scene_fixture *fixture, struct node *node, vec3s (*get_position)(double time));
// Captures fixture->snapshot. A failure fills fixture->error.
[[nodiscard]] bool scene_fixture_capture(struct scene_fixture *fixture, double time);
// Captures the snapshot at time 0, builds fixture->tree, and returns the camera's view.
const struct view *scene_fixture_build_views(struct scene_fixture *fixture);
// Returns the first surface of the node `name`, or nullptr.
const struct surface *find_surface(const struct view *view, const char *name);
