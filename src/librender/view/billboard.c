#include "view/billboard.h"

#include "view/lens.h"

// Narrower soft sprites would flicker, so they are widened to this size and their opacity is reduced.
static constexpr float MIN_SPRITE_PIXELS = 2.5F;

// An orthographic view sizes points as a field of view of 45° does.
static constexpr float ORTHOGRAPHIC_POINT_DIVISOR = 2.4142F;

// The corners are counter-clockwise from UV (0, 0).
struct quad {
    struct vertex corners[4];
    float distance;
    size_t index;
};

static struct vertex make_vertex(const struct view *view, vec3s position, vec2s uv, vec4s color) {
    return (struct vertex){.position = position,
                           .normal = rf_vec3_normalize_safe(rf_mat4_get_axis(view->pose, 2)),
                           .uv = uv,
                           .color = color};
}

// Returns the world-space width of a pixel at `position`.
static float get_pixel_size(const struct view *view, vec3s position) {
    return 2 * rf_view_get_clip_w(view, rf_view_get_depth(view, position)) * view->scale /
           (view->projection.m11 * (float)view->options->height);
}

// Raises `size` to MIN_SPRITE_PIXELS, and returns the factor that compensates the opacity.
static float apply_min_size(const struct view *view, vec3s position, float *size) {
    float clamped_size = glm_max(*size, MIN_SPRITE_PIXELS * get_pixel_size(view, position)),
          opacity_scale = clamped_size > 0 ? *size / clamped_size : 0;
    *size = clamped_size;
    return opacity_scale;
}

// `has_margin` adds one pixel on each side, over which the UVs are extrapolated.
static void make_sprite_quad(const struct view *view, const struct node *node, struct sprite sprite, bool has_margin,
                             struct vertex quad[4]) {
    vec3s right = rf_vec3_normalize_safe(rf_mat4_get_axis(view->pose, 0)),
          up = rf_vec3_normalize_safe(rf_mat4_get_axis(view->pose, 1));
    if (node->particles.shape == PARTICLE_POINT)
        sprite.size /= view->is_orthographic ? ORTHOGRAPHIC_POINT_DIVISOR : view->projection.m11;
    if (node->particles.shape == PARTICLE_SOFT || node->particles.shape == PARTICLE_DISC)
        sprite.color.w *= glm_pow2(apply_min_size(view, sprite.position, &sprite.size));
    float uv_margin = has_margin && sprite.size > 0 ? get_pixel_size(view, sprite.position) / sprite.size : 0;
    for (int i = 0; i < 4; i++) {
        vec2s uv = VEC2(i == 1 || i == 2 ? 1 + uv_margin : -uv_margin, i >= 2 ? 1 + uv_margin : -uv_margin);
        vec3s position = rf_vec3_add_scaled(sprite.position, right, (uv.x - 0.5F) * sprite.size);
        quad[i] = make_vertex(view, rf_vec3_add_scaled(position, up, (uv.y - 0.5F) * sprite.size), uv, sprite.color);
    }
}

// Computes the two vertices at one end of a ribbon segment with the direction `tangent`.
static void make_ribbon_edge(const struct view *view, struct sprite sprite, vec3s tangent, float u, struct vertex *low,
                             struct vertex *high) {
    vec3s bitangent =
        rf_vec3_normalize_safe(glms_vec3_cross(tangent, rf_view_get_ray_direction(view, sprite.position)));
    sprite.color.w *= apply_min_size(view, sprite.position, &sprite.size);
    *low =
        make_vertex(view, rf_vec3_add_scaled(sprite.position, bitangent, -sprite.size / 2), VEC2(u, 0), sprite.color);
    *high =
        make_vertex(view, rf_vec3_add_scaled(sprite.position, bitangent, sprite.size / 2), VEC2(u, 1), sprite.color);
}

static struct sprite make_eye_relative(const struct view *view, const struct sprite *sprite) {
    struct sprite relative = *sprite;
    relative.position = glms_vec3_sub(sprite->position, view->eye);
    return relative;
}

// Only the built-in radial falloffs are known to reach alpha 0; a texture or a shader may not.
static bool has_transparent_border(const struct node *node) {
    return node->material.falloff == FALLOFF_GLOW || node->material.falloff == FALLOFF_DISC;
}

static void make_quad(const struct view *view, const struct sprite_batch *batch, size_t index, struct vertex quad[4]) {
    const struct sprite *sprites = view->contents->sprites.items + batch->first;
    struct sprite sprite = make_eye_relative(view, &sprites[index]);
    if (batch->node->particles.shape == PARTICLE_STREAK) {
        float length = glms_vec3_norm(sprite.tail_offset);
        sprite.color.w *= apply_min_size(view, sprite.position, &length);
        sprite.tail_offset = glms_vec3_scale_as(sprite.tail_offset, length);
        make_ribbon_edge(view, sprite, sprite.tail_offset, 1, &quad[1], &quad[2]);
        sprite.position = glms_vec3_add(sprite.position, sprite.tail_offset);
        make_ribbon_edge(view, sprite, sprite.tail_offset, 0, &quad[0], &quad[3]);
    } else if (batch->node->particles.shape == PARTICLE_RIBBON) {
        for (size_t end = 0; end < 2; end++) {
            size_t sprite_index = index + end;
            vec3s tangent = glms_vec3_sub(sprites[MIN(sprite_index + 1, batch->count - 1)].position,
                                          sprites[sprite_index ? sprite_index - 1 : 0].position);
            make_ribbon_edge(view, make_eye_relative(view, &sprites[sprite_index]), tangent,
                             (float)sprite_index / (float)(batch->count - 1), &quad[end], &quad[3 - end]);
        }
    } else {
        make_sprite_quad(view, batch->node, sprite, has_transparent_border(batch->node), quad);
    }
}

static int compare_back_to_front(const void *lhs, const void *rhs) {
    const struct quad *a = lhs, *b = rhs;
    return a->distance != b->distance ? THREE_WAY_COMPARE(b->distance, a->distance)
                                      : THREE_WAY_COMPARE(a->index, b->index);
}

static void add_quad(struct mesh *mesh, const struct quad *quad) {
    static const uint32_t triangles[] = {0, 1, 2, 0, 2, 3};
    for (size_t i = 0; i < ARRAY_SIZE(triangles); i++)
        LIST_PUSH(mesh->indices, (uint32_t)mesh->vertices.count + triangles[i]);
    for (size_t i = 0; i < ARRAY_SIZE(quad->corners); i++) {
        rf_aabb_add_point(&mesh->bounds, LIST_ADD(mesh->vertices, quad->corners[i])->position);
        mesh->color_bounds[1] = glms_vec4_maxv(mesh->color_bounds[1], quad->corners[i].color);
    }
}

void rf_billboard_build_mesh(struct mesh *mesh, const struct view *view, const struct sprite_batch *batch) {
    LIST(struct quad) quads = {};
    bool needs_sort = batch->node->material.blend == BLEND_ALPHA;
    mesh->vertices.count = mesh->indices.count = 0;
    mesh->bounds = AABB_EMPTY;
    mesh->has_vertex_colors = true;
    mesh->color_bounds[0] = mesh->color_bounds[1] = VEC4(0, 0, 0, 0);
    for (size_t i = 0; i + (batch->node->particles.shape == PARTICLE_RIBBON) < batch->count; i++) {
        struct quad quad = {.index = i};
        make_quad(view, batch, i, quad.corners);
        vec3s low = quad.corners[0].position, high = quad.corners[2].position;
        struct bounding_sphere sphere = {.center = glms_vec3_center(low, high),
                                         .radius = glms_vec3_distance(low, high) / 2};
        quad.distance = rf_view_get_ray_length(view, sphere.center);
        if (!isfinite(sphere.radius) || rf_lens_is_behind_sphere(view, sphere))
            continue;
        if (needs_sort)
            LIST_PUSH(quads, quad);
        else
            add_quad(mesh, &quad);
    }
    LIST_SORT(quads, compare_back_to_front);
    LIST_FOR_EACH (quad, quads)
        add_quad(mesh, quad);
    LIST_FREE(quads);
}

vec3s rf_billboard_compute_center(const struct view *view, const struct sprite_batch *batch) {
    vec3s sum = VEC3(0, 0, 0);
    for (size_t i = 0; i < batch->count; i++)
        sum = glms_vec3_add(sum, make_eye_relative(view, &view->contents->sprites.items[batch->first + i]).position);
    return glms_vec3_divs(sum, (float)batch->count);
}

// In the space where the Gaussian is a unit sphere, returns the direction to the eye. The adjugate stands in for the
// inverse, because a flat Gaussian has none.
static vec3s compute_splat_view_direction(mat3s axes, vec3s to_eye) {
    axes = glms_mat3_scale(axes, 1 / fmaxf(glms_vec3_norm(axes.col[0]), FLT_MIN));
    vec3s direction;
    for (int i = 0; i < 3; i++)
        direction.raw[i] = glms_vec3_dot(glms_vec3_cross(axes.col[(i + 1) % 3], axes.col[(i + 2) % 3]), to_eye);
    return rf_vec3_normalize_safe(direction);
}

void rf_billboard_build_splat_mesh(struct mesh *mesh, const struct item *item) {
    vec3s eye = rf_mat4_get_translation(glms_mat4_inv(item->matrix));
    LIST_COPY(mesh->vertices, item->mesh->vertices);
    LIST_COPY(mesh->indices, item->mesh->indices);
    for (size_t i = 0; i < mesh->vertices.count / 3; i++) {
        struct vertex *corners = mesh->vertices.items + 3 * i;
        mat3s axes = item->mesh->splat_axes[i];
        vec3s center = glms_vec3_muladds(axes.col[1], -rf_splat_get_corner(0).y, corners->position);
        vec3s normal = compute_splat_view_direction(axes, rf_vec3_normalize_safe(glms_vec3_sub(eye, center)));
        vec3s tangent = rf_vec3_normalize_safe(
                  glms_vec3_cross(fabsf(normal.y) < 0.9F ? VEC3(0, 1, 0) : VEC3(1, 0, 0), normal)),
              bitangent = glms_vec3_cross(normal, tangent);
        for (int corner = 0; corner < 3; corner++) {
            vec2s offset = glms_vec2_scale(rf_splat_get_corner(corner), SPLAT_RADIUS_SIGMAS);
            corners[corner].position = glms_vec3_add(
                center,
                glms_mat3_mulv(axes, glms_vec3_muladds(bitangent, offset.y, glms_vec3_scale(tangent, offset.x))));
        }
    }
    mesh->faces.count = 0;
    mesh->bounds = item->mesh->bounds;
    mesh->color_bounds[0] = item->mesh->color_bounds[0];
    mesh->color_bounds[1] = item->mesh->color_bounds[1];
    mesh->has_vertex_colors = true;
    mesh->revision++;
}
