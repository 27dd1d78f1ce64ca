// The lights of one world at one time, in world space, with linear colors. A list borrows its portal nodes.
#pragma once

#include "base/error.h"
#include "scene/node.h"

constexpr int MAX_DIRECTIONAL_LIGHTS = 8;
constexpr int MAX_POINT_LIGHTS = 32;
constexpr int MAX_SHADOW_LIGHTS = 8;

struct light {
    vec3s position;       // for a directional light, the unit direction toward the light
    vec3s color;          // premultiplied by intensity
    float range;          // 0 for no limit
    vec4s cone;           // spot factor = saturate(dot(cone, (unit direction from the light, 1))); 0 for no cone
    bool has_smooth_cone; // smoothstep falloff as in three.js, instead of quadratic as in glTF
    bool directional;
    float shadow_softness;     // penumbra width in meters
    const struct node *portal; // the portal through which it shines from another world, or nullptr
    vec4s portal_plane;        // the plane of `portal`, with the lit side positive
};

// One bit for each light: point and spot lights from bit 0, and directional lights from bit MAX_POINT_LIGHTS.
typedef uint64_t light_mask;

// A zero-initialized list is empty.
struct light_list {
    struct light items[MAX_POINT_LIGHTS + MAX_DIRECTIONAL_LIGHTS + 1]; // the environment's sun is beyond the limit
    light_mask active_mask, shadow_mask, portal_mask;                  // each mask is a superset of the next
    vec3s ambient, ambient_gradient; // irradiance = ambient + ambient_gradient × normal.y
    float yaw;                       // rotation of the directional lights and the environment about Y, in radians
};

constexpr light_mask POINT_LIGHT_MASK = ((light_mask)1 << MAX_POINT_LIGHTS) - 1;
#define LIGHT_MASK_EACH(index, mask)                                                                                   \
    for (int index = rf_light_mask_find_next(mask, 0); index >= 0; index = rf_light_mask_find_next(mask, index + 1))

void rf_light_list_clear(struct light_list *lights, float yaw);
// Adds the light of `node`, or the lights of its posed model. Fails with RF_ERROR_LIMIT_EXCEEDED if the list is full,
// and with RF_ERROR_INVALID_SCENE for a spot light without a direction.
[[nodiscard]] bool rf_light_list_add_node(struct light_list *lights, const struct node *node, struct rf_error *error);
// Adds the sun of the world's environment, if it has one, after the world's other lights. It casts no shadow if they
// have reached MAX_SHADOW_LIGHTS.
void rf_light_list_add_environment_sun(struct light_list *lights, const struct world *world);
// Adds the shadow-casting lights of `destination_lights` that shine through the open `portal`. Both lists must already
// contain all the lights of their own worlds.
[[nodiscard]] bool rf_light_list_add_portal_lights(struct light_list *lights,
                                                   const struct light_list *destination_lights,
                                                   const struct node *portal, struct rf_error *error);
bool rf_light_list_has_spot_lights(const struct light_list *lights, light_mask mask);
// Returns false if `sphere`, whose center is relative to the light, is outside the light's range or cone.
bool rf_light_intersects_sphere(const struct light *light, struct bounding_sphere sphere);

static inline int rf_light_mask_count_bits(light_mask mask) {
    return __builtin_popcountll(mask);
}

// Returns the index of the first set bit at or above `start_index`, or -1.
static inline int rf_light_mask_find_next(light_mask mask, int start_index) {
    return mask >> start_index ? start_index + __builtin_ctzll(mask >> start_index) : -1;
}
