#include "shadow/source.h"

#include "scene/link.h"
#include "view/lens.h"

// With more casters than this, rf_shadow_source_may_affect_receiver returns true without testing them.
static constexpr int MAX_TESTED_CASTERS = 256;

// A surface that is at least half transparent casts no shadow.
static bool is_occluder(const struct item *item) {
    const struct material *material = item->material;
    if (material->is_overlay || item->mesh->topology != TOPOLOGY_TRIANGLES || rf_item_is_lens(item) ||
        (rf_item_is_glass(item) && material->transmission > 0.5F))
        return false;
    return !rf_material_is_blended(material) ||
           (material->blend == BLEND_ALPHA && material->opacity > 0.5F && !material->is_shadow_overlay &&
            !material->is_decal && !item->node->is_billboard);
}

bool rf_shadow_caster_contains_point(const struct shadow_caster *caster, vec3s point) {
    if (glms_vec3_distance(point, caster->bounding_sphere.center) > caster->bounding_sphere.radius)
        return false;
    vec3s local = rf_mat4_transform_point(glms_mat4_inv(caster->matrix), point);
    return glms_vec3_eqv(local, glms_vec3_minv(glms_vec3_maxv(local, caster->box.min), caster->box.max));
}

// An emissive or unlit caster that encloses a punctual light is its bulb, and casts no shadow. Neither does a
// single-sided portal that is lit from behind.
static bool is_ignored_by_light(const struct shadow_caster *caster, const struct light *light) {
    const struct item *item = caster->item;
    const struct material *material = item->material;
    if (item->node->kind == NODE_PORTAL)
        return !material->double_sided && glms_vec4_dot(rf_mat4_get_xy_plane(caster->matrix),
                                                        glms_vec4(light->position, light->directional ? 0 : 1)) < 0;
    return !light->directional &&
           (material->shading_model != SHADING_MODEL_STANDARD || !glms_vec3_eq(material->emissive, 0)) &&
           rf_shadow_caster_contains_point(caster, light->position);
}

static uint64_t hash_shading(const struct item *item, double time, uint64_t hash) {
    const struct material *material = item->material;
    const struct shader *shaders[] = {material->shader, material->vertex_shader};
    const struct {
        vec3s color;
        float opacity, cutoff, displacement;
        struct uv_transform uv;
    } values = {.color = rf_item_get_color(item),
                .opacity = material->opacity,
                .cutoff = material->alpha_cutoff,
                .displacement = material->max_displacement,
                .uv = material->uv_transform};
    hash = rf_hash_compute_u64(&values, sizeof values, hash);
    LIST_FOR_EACH (uniform, material->uniforms)
        hash = rf_hash_compute_u64(
            uniform->floats, sizeof(float) * (size_t)uniform->component_count * (size_t)uniform->element_count, hash);
    for (size_t i = 0; i < ARRAY_SIZE(shaders); i++) // a fragment shader may read any animated material field
        if (shaders[i] && (i == STAGE_FRAGMENT || rf_string_list_contains(&shaders[i]->used_names, "scene_time")))
            hash = rf_hash_compute_u64(&time, sizeof time, hash);
    return hash;
}

static uint64_t hash_caster(const struct shadow_caster *caster, double time) {
    const struct item *item = caster->item;
    const struct material *material = item->material;
    const uintptr_t keys[] = {(uintptr_t)item->mesh, item->mesh->revision,  (uintptr_t)material,
                              item->is_clipped,      caster->behind_portal, caster->is_aperture};
    uint64_t hash =
        rf_hash_compute_u64(keys, sizeof keys,
                            rf_hash_compute_u64(&item->matrix, sizeof item->matrix,
                                                rf_hash_compute_u64(&item->clip_plane, sizeof item->clip_plane, 0)));
    bool depends_on_shading = material->blend != BLEND_OPAQUE || material->vertex_shader ||
                              (material->shader && material->shader->has_discard);
    return depends_on_shading ? hash_shading(item, time, hash) : hash;
}

static void add_casters(struct shadow_source *source, const struct world_snapshot *contents, bool behind_portal,
                        double time) {
    const struct light *light = source->light;
    mat4s inverse_link = glms_mat4_inv(source->link_transform);
    LIST_FOR_EACH (item, contents->items) {
        struct shadow_caster caster = {.item = item,
                                       .behind_portal = behind_portal,
                                       .is_aperture = !behind_portal && light->portal && item->node == light->portal,
                                       .matrix =
                                           behind_portal ? glms_mat4_mul(inverse_link, item->matrix) : item->matrix};
        if (!caster.is_aperture && (!item->node->effective_casts_shadow || !is_occluder(item) ||
                                    (behind_portal && item->node == light->portal->portal.exit)))
            continue;
        caster.box = rf_item_compute_bounds(item);
        caster.bounding_sphere = rf_aabb_compute_world_sphere(caster.box, caster.matrix);
        if (item->node->is_billboard) { // a billboard turns toward the light
            caster.matrix = glms_translate_make(caster.bounding_sphere.center);
            caster.box = (struct aabb){.min = glms_vec3_broadcast(-caster.bounding_sphere.radius),
                                       .max = glms_vec3_broadcast(caster.bounding_sphere.radius)};
        }
        bool is_on_lit_side =
            !light->portal || rf_aabb_compute_max_plane_distance(caster.box, caster.matrix,
                                                                 behind_portal ? glms_vec4_negate(light->portal_plane)
                                                                               : light->portal_plane) > 0;
        if (!caster.is_aperture &&
            (!is_on_lit_side || is_ignored_by_light(&caster, light) ||
             !rf_light_intersects_sphere(
                 light,
                 (struct bounding_sphere){.center = glms_vec3_sub(caster.bounding_sphere.center, light->position),
                                          .radius = caster.bounding_sphere.radius + light->shadow_softness})))
            continue;
        caster.hash = hash_caster(&caster, time);
        LIST_PUSH(source->casters, caster);
    }
}

void rf_shadow_source_init(struct shadow_source *source, const struct snapshot *snapshot,
                           const struct world_snapshot *contents, const struct light *light) {
    source->contents = contents;
    source->light = light;
    source->link_transform = light->portal ? rf_link_compute_matrix(light->portal) : glms_mat4_identity();
    source->basis = glms_mat4_pick3(rf_mat4_look_at(light->position, VEC3(0, 0, 0), VEC3(0, 1, 0)));
    source->base_page_size =
        !light->directional
            ? 1
            : SHADOW_PAGE_INNER_SIZE * (light->shadow_softness > 0 ? light->shadow_softness / SHADOW_FILTER_TEXELS : 1);
    source->casters.count = 0;
    add_casters(source, contents, false, snapshot->time);
    if (light->portal)
        add_casters(source, &snapshot->worlds.items[rf_link_get_destination_world(light->portal)->index], true,
                    snapshot->time);
    for (size_t i = 0; source->casters.count <= MAX_TESTED_CASTERS && i < source->casters.count; i++)
        source->casters.items[i].world_to_local = glms_mat4_inv(source->casters.items[i].matrix);
}

// Must match shadow.glsl: faces 0 to 2 look along +X, +Y and +Z, with the next two axes as right and up. Faces 3 to 5
// look along the negative axes.
mat3s rf_shadow_source_get_basis(const struct shadow_source *source, int face) {
    mat3s basis = {};
    for (int column = 0; column < 3; column++)
        basis.raw[column][(face + 1 + column) % 3] = column == 2 && face >= 3 ? -1 : 1;
    return source->light->directional ? source->basis : basis;
}

void rf_shadow_source_get_page_bounds(const struct shadow_source *source, struct page_coordinates coordinates,
                                      double low[2], double high[2]) {
    double page_size = ldexp(source->base_page_size, coordinates.level),
           border = page_size * SHADOW_PAGE_BORDER / SHADOW_PAGE_INNER_SIZE;
    for (int axis = 0; axis < 2; axis++) {
        double start = (double)(axis ? coordinates.y : coordinates.x) * page_size - !source->light->directional;
        low[axis] = start - border;
        high[axis] = start + page_size + border;
    }
}

struct page_frustum rf_shadow_source_get_page_frustum(const struct shadow_source *source,
                                                      struct page_coordinates coordinates) {
    const struct light *light = source->light;
    struct page_frustum frustum;
    mat3s basis = rf_shadow_source_get_basis(source, coordinates.face);
    double edges[2][2];
    rf_shadow_source_get_page_bounds(source, coordinates, edges[0], edges[1]);
    for (int i = 0; i < 4; i++) {
        float edge = (float)edges[i / 2][i % 2];
        vec3s normal = light->directional
                           ? basis.col[i % 2]
                           : glms_vec3_normalize(rf_vec3_add_scaled(basis.col[i % 2], basis.col[2], -edge));
        frustum.planes[i] = glms_vec4_scale(
            glms_vec4(normal, light->directional ? -edge : -glms_vec3_dot(normal, light->position)), i / 2 ? -1 : 1);
    }
    return frustum;
}

bool rf_shadow_caster_intersects_frustum(const struct shadow_caster *caster, const struct page_frustum *frustum) {
    float min_distance = INFINITY,
          tolerance = 8 * FLT_EPSILON *
                      (glms_vec3_max(glms_vec3_abs(caster->bounding_sphere.center)) + caster->bounding_sphere.radius);
    for (size_t i = 0; i < ARRAY_SIZE(frustum->planes); i++)
        min_distance =
            glm_min(min_distance, rf_plane_compute_distance(frustum->planes[i], caster->bounding_sphere.center));
    for (size_t i = 0; min_distance < 0 && i < ARRAY_SIZE(frustum->planes); i++)
        if (min_distance + caster->bounding_sphere.radius < -tolerance ||
            rf_aabb_compute_max_plane_distance(caster->box, caster->matrix, frustum->planes[i]) < -tolerance)
            return false;
    return true;
}

// Slab test. Returns true if `sphere`, swept from 0 to `t_max` times `direction`, may intersect the caster's box.
static bool intersects_swept_sphere(const struct shadow_caster *caster, struct bounding_sphere sphere, vec3s direction,
                                    float t_max) {
    vec3s origin = rf_mat4_transform_point(caster->world_to_local, sphere.center),
          local_direction = rf_mat4_transform_direction(caster->world_to_local, direction);
    mat3s rows = glms_mat3_transpose(glms_mat4_pick3(caster->world_to_local));
    float t_min = 0;
    for (int axis = 0; axis < 3; axis++) {
        float local_radius = sphere.radius * glms_vec3_norm(rows.col[axis]),
              inverse_direction = 1 / (local_direction.raw[axis] + FLT_MIN);
        float t_low = (caster->box.min.raw[axis] - local_radius - origin.raw[axis]) * inverse_direction,
              t_high = (caster->box.max.raw[axis] + local_radius - origin.raw[axis]) * inverse_direction;
        t_min = glm_max(t_min, glm_min(t_low, t_high));
        t_max = glm_min(t_max, glm_max(t_low, t_high));
    }
    return t_min <= t_max;
}

// Separating axis test. Seen from a directional light, a box has three pairs of parallel silhouette edges. Returns true
// if `receiver` lies outside one of the pairs.
static bool has_separating_axis(const struct shadow_caster *caster, const struct shadow_receiver *receiver,
                                vec3s direction) {
    for (int edge = 0; edge < 3; edge++) {
        vec3s axis = glms_vec3_cross(direction, rf_mat4_get_axis(caster->matrix, edge));
        float min_projection = INFINITY, max_projection = -INFINITY, margin = receiver->margin * glms_vec3_norm(axis);
        for (size_t i = 0; i < receiver->corner_count; i++) {
            min_projection = glm_min(min_projection, glms_vec3_dot(axis, receiver->corners[i]));
            max_projection = glm_max(max_projection, glms_vec3_dot(axis, receiver->corners[i]));
        }
        vec4s plane = glms_vec4(axis, -glms_vec3_dot(axis, receiver->origin));
        if (rf_aabb_compute_max_plane_distance(caster->box, caster->matrix, plane) < min_projection - margin ||
            -rf_aabb_compute_max_plane_distance(caster->box, caster->matrix, glms_vec4_negate(plane)) >
                max_projection + margin)
            return true;
    }
    return false;
}

bool rf_shadow_source_may_affect_receiver(const struct shadow_source *source, const struct shadow_receiver *receiver) {
    const struct light *light = source->light;
    struct bounding_sphere sphere = {.center = receiver->bounding_sphere.center,
                                     .radius = receiver->bounding_sphere.radius + receiver->margin};
    vec3s direction = light->directional ? light->position : glms_vec3_sub(light->position, sphere.center);
    if (source->casters.count > MAX_TESTED_CASTERS)
        return true;
    LIST_FOR_EACH (caster, source->casters) {
        vec3s offset = glms_vec3_sub(caster->bounding_sphere.center, sphere.center);
        if (glms_vec3_norm2(glms_vec3_cross(offset, direction)) >
                glm_pow2(sphere.radius + caster->bounding_sphere.radius) * glms_vec3_norm2(direction) ||
            (light->portal && !caster->is_aperture) ||
            !intersects_swept_sphere(caster, sphere, direction, light->directional ? INFINITY : 1) ||
            (light->directional && has_separating_axis(caster, receiver, direction)))
            continue;
        if (caster->is_aperture || rf_aabb_compute_max_plane_distance(caster->box, caster->matrix, receiver->plane) > 0)
            return true;
    }
    return false;
}
