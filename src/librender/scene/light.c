#include "scene/light.h"

#include "scene/environment.h"
#include "scene/link.h"
#include "scene/model_crowd.h"
#include "scene/scene.h"

void rf_light_list_clear(struct light_list *lights, float yaw) {
    lights->active_mask = lights->shadow_mask = lights->portal_mask = 0;
    lights->ambient = lights->ambient_gradient = VEC3(0, 0, 0);
    lights->yaw = yaw;
}

// `node` is the location that an error reports.
static bool add_light(struct light_list *lights, struct light light, bool casts_shadow, const struct node *node,
                      struct rf_error *error) {
    int count =
        rf_light_mask_count_bits(lights->active_mask & (light.directional ? ~POINT_LIGHT_MASK : POINT_LIGHT_MASK));
    const char *remedy =
        node->model ? "disable the model's lights with --lights off or lights = false"
        : light.portal
            ? "lights that shine through portals count too, so remove a light or stop a portal from transmitting light"
            : "remove or hide a light";
    if (count >= (light.directional ? MAX_DIRECTIONAL_LIGHTS : MAX_POINT_LIGHTS))
        return FAIL(
            error, RF_ERROR_LIMIT_EXCEEDED,
            "%s: the world has at least %d %s lights; the limits are %d directional lights and %d point lights; %s",
            node->model ? node->label : node->source_location, count + 1, light.directional ? "directional" : "point",
            MAX_DIRECTIONAL_LIGHTS, MAX_POINT_LIGHTS, remedy);
    if (casts_shadow && rf_light_mask_count_bits(lights->shadow_mask) == MAX_SHADOW_LIGHTS)
        return FAIL(error, RF_ERROR_LIMIT_EXCEEDED,
                    "%s: the world has at least %d shadow-casting lights; the limit is %d lights with shadows; %s",
                    node->source_location, MAX_SHADOW_LIGHTS + 1, MAX_SHADOW_LIGHTS,
                    light.portal ? remedy : "disable the shadow of a light");
    int index = count + (light.directional ? MAX_POINT_LIGHTS : 0);
    lights->items[index] = light;
    lights->active_mask |= (light_mask)1 << index;
    lights->shadow_mask |= (light_mask)casts_shadow << index;
    lights->portal_mask |= (light_mask)(light.portal != nullptr) << index;
    return true;
}

// Returns a cone with full intensity within the angle `inner` of −`z_axis`, and none beyond `outer`.
static vec4s compute_spot_cone(vec3s z_axis, float inner, float outer, float min_cosine_range) {
    return glms_vec4_scale(glms_vec4(z_axis, cosf(outer)), -1 / glm_max(cosf(inner) - cosf(outer), min_cosine_range));
}

// `matrix` transforms the whole model. Intensity and range scale with it, so that the model looks the same at any size.
static struct light convert_model_light(const struct model_light *light, mat4s matrix, mat4s joint) {
    constexpr float min_cosine_range = 1e-3F; // from KHR_lights_punctual
    float scale = rf_mat4_get_max_scale(matrix);
    matrix = glms_mat4_mul(matrix, joint);
    vec3s z_axis = rf_vec3_normalize_safe(rf_mat4_get_axis(matrix, 2));
    if (light->directional)
        return (struct light){.position = z_axis, .color = light->color, .directional = true};
    return (struct light){.position = rf_mat4_get_translation(matrix),
                          .color = glms_vec3_scale(light->color, scale * scale),
                          .range = light->range * scale,
                          .cone = light->cone_angles.y > 0 ? compute_spot_cone(z_axis, light->cone_angles.x,
                                                                               light->cone_angles.y, min_cosine_range)
                                                           : VEC4(0, 0, 0, 0)};
}

static bool add_model_lights(struct light_list *lights, const struct node *node, struct rf_error *error) {
    const struct model_instance *instance = node->model;
    for (size_t i = 0; instance->lights_enabled && i < rf_node_get_instance_count(node); i++)
        LIST_FOR_EACH (light, instance->model->lights) {
            mat4s matrix = glms_mat4_mul(rf_node_get_instance_matrix(node, i), instance->root_matrix);
            mat4s joint_matrix = rf_model_crowd_get_pose(node, i)->joint_matrices[light->joint_index];
            if (!instance->is_joint_hidden[light->joint_index] &&
                !add_light(lights, convert_model_light(light, matrix, joint_matrix), false, node, error))
                return false;
        }
    return true;
}

bool rf_light_list_add_node(struct light_list *lights, const struct node *node, struct rf_error *error) {
    constexpr float min_cosine_range = 1e-5F; // the smallest difference of cosines that floats resolve
    const struct light_params *params = &node->light;
    vec3s color = glms_vec3_scale(params->color, params->intensity);
    vec3s z_axis = node->kind == NODE_SPOT_LIGHT ? glms_vec3_sub(node->position, params->target) : node->position;
    struct light light = {.position = rf_mat4_get_translation(node->matrix),
                          .color = color,
                          .range = params->range,
                          .shadow_softness = params->shadow_softness};
    z_axis = node->parent ? rf_mat4_transform_direction(node->parent->matrix, z_axis) : z_axis;
    if (node->model)
        return add_model_lights(lights, node, error);
    if (node->kind == NODE_HEMISPHERE_LIGHT) {
        vec3s ground = glms_vec3_scale(params->ground_color, params->intensity);
        lights->ambient = rf_vec3_add_scaled(lights->ambient, glms_vec3_add(color, ground), 0.5F);
        lights->ambient_gradient = rf_vec3_add_scaled(lights->ambient_gradient, glms_vec3_sub(color, ground), 0.5F);
        return true;
    }
    light.directional = node->kind == NODE_DIRECTIONAL_LIGHT;
    light.has_smooth_cone = node->kind == NODE_SPOT_LIGHT;
    if (light.directional)
        light.position = glms_vec3_rotate(glms_vec3_normalize(z_axis), lights->yaw, VEC3(0, 1, 0));
    if (light.has_smooth_cone)
        light.cone = compute_spot_cone(rf_vec3_normalize_safe(z_axis), params->angle * (1 - params->penumbra),
                                       params->angle, min_cosine_range);
    if (light.has_smooth_cone && glms_vec3_eq(z_axis, 0))
        return FAIL(
            error, RF_ERROR_INVALID_SCENE,
            "%s: this spot_light is at its target, { %g, %g, %g }, so its direction is undefined; move one of them",
            node->source_location, params->target.x, params->target.y, params->target.z);
    return add_light(lights, light, params->casts_shadow, node, error);
}

void rf_light_list_add_environment_sun(struct light_list *lights, const struct world *world) {
    constexpr float caster_distance = 1;       // in meters; a penumbra has one width, whatever the true distance
    constexpr float min_soft_diameter = 0.05F; // in radians; a smaller sun gets the cheaper filter
    if (!world->environment || !world->environment->has_sun || world->environment_intensity == 0)
        return;
    const struct panorama_sun *sun = &world->environment->sun;
    int index = MAX_POINT_LIGHTS + rf_light_mask_count_bits(lights->active_mask & ~POINT_LIGHT_MASK);
    bool casts_shadow =
        world->environment_casts_shadow && rf_light_mask_count_bits(lights->shadow_mask) < MAX_SHADOW_LIGHTS;
    lights->items[index] = (struct light){
        .position =
            glms_vec3_rotate(sun->direction, lights->yaw + rf_world_get_environment_rotation(world), VEC3(0, 1, 0)),
        .color = glms_vec3_scale(sun->irradiance, world->environment_intensity),
        .directional = true,
        .shadow_softness = sun->angular_diameter < min_soft_diameter ? 0 : sun->angular_diameter * caster_distance};
    lights->active_mask |= (light_mask)1 << index;
    lights->shadow_mask |= (light_mask)casts_shadow << index;
}

// Returns the equivalent light at the other end of `link`.
static struct light transform_light(struct light light, mat4s link) {
    float scale = rf_mat4_get_max_scale(link);
    light.shadow_softness *= scale;
    if (light.directional) {
        light.position = rf_vec3_normalize_safe(rf_mat4_transform_direction(link, light.position));
        return light;
    }
    light.position = rf_mat4_transform_point(link, light.position);
    light.color = glms_vec3_scale(light.color, scale * scale);
    light.range *= scale;
    light.cone =
        glms_vec4(glms_vec3_divs(rf_mat4_transform_direction(link, glms_vec3(light.cone)), scale), light.cone.w);
    return light;
}

bool rf_light_list_add_portal_lights(struct light_list *lights, const struct light_list *destination_lights,
                                     const struct node *portal, struct rf_error *error) {
    mat4s inverse_link = glms_mat4_inv(rf_link_compute_matrix(portal));
    vec4s plane = rf_mat4_get_xy_plane(portal->matrix);
    struct bounding_sphere aperture =
        rf_aabb_compute_world_sphere(portal->mesh->bounds, rf_node_get_mesh_matrix(portal));
    light_mask native_mask = destination_lights->shadow_mask & ~destination_lights->portal_mask;
    LIGHT_MASK_EACH (index, native_mask) {
        struct light light = transform_light(destination_lights->items[index], inverse_link);
        float signed_distance = glms_vec4_dot(plane, glms_vec4(light.position, light.directional ? 0 : 1));
        light.portal = portal;
        light.portal_plane = signed_distance < 0 ? plane : glms_vec4_negate(plane);
        bool is_facing = signed_distance < 0 || (signed_distance > 0 && portal->material.double_sided);
        struct bounding_sphere relative = {.center = glms_vec3_sub(aperture.center, light.position),
                                           .radius = aperture.radius};
        if (!is_facing || !rf_light_intersects_sphere(&light, relative))
            continue;
        if (!add_light(lights, light, true, portal, error))
            return false;
    }
    return true;
}

bool rf_light_list_has_spot_lights(const struct light_list *lights, light_mask mask) {
    LIGHT_MASK_EACH (index, mask)
        if (!glms_vec4_eq(lights->items[index].cone, 0))
            return true;
    return false;
}

bool rf_light_intersects_sphere(const struct light *light, struct bounding_sphere sphere) {
    float distance = glms_vec3_norm(sphere.center), cone_scale = glms_vec3_norm(glms_vec3(light->cone));
    if (light->range > 0 && distance - sphere.radius >= light->range)
        return false;
    if (cone_scale == 0)
        return true;
    constexpr float tolerance = 1e-3F; // error of a sine whose cosine is nearly 1
    float axial_distance = glms_vec3_dot(glms_vec3(light->cone), sphere.center) / cone_scale,
          cosine = -light->cone.w / cone_scale;
    float radial_distance = sqrtf(glm_max(distance * distance - axial_distance * axial_distance, 0));
    return radial_distance * cosine - axial_distance * sqrtf(glm_max(1 - cosine * cosine, 0)) <
           sphere.radius + tolerance * distance;
}
